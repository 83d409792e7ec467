//! The list of tracks, with the value of each channel at the playhead.

use std::collections::{HashMap, HashSet};

use backstage_core::selection::Selection;
use backstage_runtime::animation::{Timeline, Track, TrackKind, path_from, targets_below};
use backstage_ui::{
    icons, theme,
    widgets::{self, IconButton, ListRow},
};
use bevy::{animation::AnimationTargetId, prelude::*};
use egui::{Color32, Popup, PopupCloseBehavior, Rangef, Sense, Ui};

use super::Work;
use crate::{
    actions::add_track,
    keys::{self, Lane},
    properties,
    session::Session,
};

const VALUE_WIDTH: f32 = 56.0;

/// A row that is in sight.
pub(super) struct Row {
    /// None for the row of all keys.
    pub track: Option<usize>,
    pub is_channel: bool,
    pub lanes: Vec<Lane>,
    pub ys: Rangef,
}

#[derive(Default)]
pub(super) struct List {
    /// The labels of the tracks that show their channels.
    unfolded: HashSet<String>,
    search: String,
}

pub(super) fn lane_color(timeline: &Timeline, lane: Lane) -> Color32 {
    let has_axes = timeline
        .tracks
        .get(lane.track)
        .is_some_and(|it| it.kind.channels().len() > 1);
    let axis = theme::colors().axes.get(lane.channel).filter(|_| has_axes);
    axis.copied().unwrap_or(theme::colors().text)
}

impl List {
    pub fn show(&mut self, ui: &mut Ui, world: &World, work: &mut Work) -> Vec<Row> {
        ui.spacing_mut().item_spacing.y = 0.0;
        self.show_add_button(ui, world, work);
        let mut all = vec![(None, None)];
        for (index, track) in work.timeline.tracks.iter().enumerate() {
            all.push((Some(index), None));
            if !self.unfolded.is_empty() && self.unfolded.contains(&properties::label(track)) {
                all.extend((0..track.kind.channels().len()).map(|it| (Some(index), Some(it))));
            }
        }
        let targets = Session::root(world).map(|it| targets_below(world, it).into_iter());
        let targets = targets.map(|all| HashMap::from_iter(all.map(|(entity, id)| (id, entity))));
        let (mut rows, mut removed) = (Vec::new(), None);
        let count = if work.timeline.tracks.is_empty() {
            0
        } else {
            all.len()
        };
        let area = egui::ScrollArea::vertical()
            .auto_shrink(false)
            .min_scrolled_height(0.0);
        area.show_rows(ui, theme::ROW, count, |ui, range| {
            for &(track, channel) in &all[range] {
                let lanes = match track {
                    Some(track) => Vec::from_iter(keys::lanes_of(&work.timeline, track)),
                    None => Vec::from_iter(keys::lanes(&work.timeline)),
                };
                let top = ui.cursor().top();
                let row = Row {
                    track,
                    is_channel: channel.is_some(),
                    lanes: channel.map_or(&lanes[..], |it| &lanes[it..=it]).to_vec(),
                    ys: Rangef::new(top, top + theme::ROW),
                };
                if self.show_row(ui, world, work, &row, targets.as_ref()) {
                    removed = track;
                }
                rows.push(row);
            }
        });
        if let Some(track) = removed {
            work.timeline.tracks.remove(track);
            (work.selected, work.chosen, work.verb) =
                (default(), default(), Some("Remove a track of"));
        }
        rows
    }

    /// Returns whether its track is to be removed.
    fn show_row(
        &mut self,
        ui: &mut Ui,
        world: &World,
        work: &mut Work,
        row: &Row,
        targets: Option<&HashMap<AnimationTargetId, Entity>>,
    ) -> bool {
        let id = ui
            .id()
            .with((row.track, row.is_channel.then(|| row.lanes[0].channel)));
        let Some(index) = row.track else {
            if ListRow::new(icons::STACK, "All keys")
                .dim(true)
                .show(ui, id, Sense::CLICK)
                .0
                .clicked()
            {
                work.chosen.clear();
            }
            return false;
        };
        let track = &work.timeline.tracks[index];
        let (name, kind) = (properties::label(track), track.kind);
        let fault = targets
            .and_then(|it| properties::fault(world, track, it.get(&track.target_id()).copied()));
        let (label, icon) = match (row.is_channel, &fault) {
            (true, _) => (kind.channels()[row.lanes[0].channel], ""),
            (false, Some(_)) => (&name[..], icons::WARNING),
            (false, None) => (&name[..], icon_of(kind)),
        };
        let tint = match row.is_channel {
            true => Some(lane_color(&work.timeline, row.lanes[0])),
            false => fault.as_ref().map(|_| theme::colors().warning),
        };
        let has_value = row.lanes.len() == 1;
        let is_chosen = row.lanes.iter().all(|it| work.chosen.contains(it));
        let (response, is_toggled) = ListRow::new(icon, label)
            .in_tree(
                row.is_channel.into(),
                (!has_value).then(|| self.unfolded.contains(&name)),
            )
            .selected(is_chosen)
            .tinted(tint)
            .reserving(theme::FIELD + if has_value { VALUE_WIDTH } else { 0.0 })
            .show(ui, id, Sense::CLICK);
        let full_name = match (row.is_channel, &fault) {
            (true, _) => format!("{name} {label}"),
            (false, Some(_)) => format!("{name} (missing)"),
            (false, None) => name.clone(),
        };
        widgets::label_for_tools(&response, &full_name);
        if is_toggled && !self.unfolded.remove(&name) {
            self.unfolded.insert(name);
        }
        if response.clicked() {
            let toggles = ui.input(|it| it.modifiers.command || it.modifiers.shift);
            work.chosen.retain(|it| toggles && !row.lanes.contains(it));
            work.chosen
                .extend(row.lanes.iter().filter(|_| !(toggles && is_chosen)));
        }
        let layout = egui::Layout::right_to_left(egui::Align::Center);
        let place = egui::UiBuilder::new().id_salt(id).layout(layout);
        let mut end = ui.new_child(place.max_rect(response.rect.shrink2(egui::vec2(8.0, 0.0))));
        show_controls(&mut end, work, row, kind, &full_name);

        let mut is_removed = false;
        response.context_menu(|ui| is_removed = show_menu(ui, world, work, index));
        if let Some(fault) = fault {
            response.on_hover_text(format!("{fault}. The track is kept, and does nothing."));
        }
        is_removed
    }

    fn show_add_button(&mut self, ui: &mut Ui, world: &World, work: &mut Work) {
        let root = Session::root(world);
        let button =
            egui::Button::new(format!("{}  Add property", icons::PLUS)).frame_when_inactive(false);
        let size = egui::vec2(ui.available_width(), theme::ROW);
        let response = ui
            .add_enabled_ui(root.is_some(), |ui| ui.add_sized(size, button))
            .inner;
        widgets::label_for_tools(&response, "Add property");
        let Some(root) = root else {
            return;
        };
        let popup = Popup::menu(&response).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        popup.width(300.0).show(|ui| {
            let field =
                widgets::search_field(ui, &mut self.search, "Search properties to key", 300.0);
            if response.clicked() {
                self.search.clear();
                field.request_focus();
            }
            let selected =
                Selection::primary(world).and_then(|it| Some((it, path_from(world, root, it)?)));
            let (entity, target) = selected.unwrap_or((root, Vec::new()));
            let mut offers = properties::tracks_for(world, &target, entity);
            offers.retain(|it| keys::track_like(&work.timeline, it).is_none());
            offers.retain(|it| widgets::matches_search(&properties::label(it), &self.search));
            let is_entered = field.lost_focus() && ui.input(|it| it.key_pressed(egui::Key::Enter));
            if let Some(track) = show_offers(ui, &offers).or(offers.first().filter(|_| is_entered))
            {
                let time = work.key_time();
                work.selected = add_track(&mut work.timeline, track, time);
                work.verb = Some("Add a track to");
                ui.close();
            }
            ui.weak("Select a child to key its properties");
        });
    }
}

fn icon_of(kind: TrackKind) -> &'static str {
    match kind {
        TrackKind::Color => icons::PALETTE,
        TrackKind::Rotation | TrackKind::Angle => icons::ARROW_CLOCKWISE,
        TrackKind::Flag => icons::TOGGLE_LEFT,
        TrackKind::Number => icons::HASH,
        _ => icons::ARROWS_OUT_CARDINAL,
    }
}

fn show_offers<'a>(ui: &mut Ui, offers: &'a [Track]) -> Option<&'a Track> {
    ui.spacing_mut().item_spacing.y = 0.0;
    let height = 9.0 * theme::ROW;
    let area = egui::ScrollArea::vertical()
        .auto_shrink(false)
        .max_height(height);
    let mut chosen = None;
    area.min_scrolled_height(height)
        .show_rows(ui, theme::ROW, offers.len(), |ui, range| {
            for index in range {
                let (track, id) = (&offers[index], ui.id().with(index));
                if ListRow::new(icon_of(track.kind), &properties::label(track))
                    .show(ui, id, Sense::CLICK)
                    .0
                    .clicked()
                {
                    chosen = Some(track);
                }
            }
        });
    chosen
}

/// The button that keys a row at the playhead, and the value that a single lane has there.
fn show_controls(ui: &mut Ui, work: &mut Work, row: &Row, kind: TrackKind, name: &str) {
    let time = work.key_time();
    let here = row
        .lanes
        .iter()
        .filter_map(|it| Some(it.at(it.key_at(&work.timeline, time)?.time)));
    let here = keys::KeySet::from_iter(here);
    let (is_keyed, label) = (here.len() == row.lanes.len(), format!("Key {name}"));
    let button = ui.add(
        IconButton::new(icons::DIAMOND, &label)
            .small()
            .lit(is_keyed),
    );
    let advice = if is_keyed {
        "Delete the key at the playhead"
    } else {
        "Add a key at the playhead"
    };
    if button.on_hover_text(advice).clicked() {
        if is_keyed {
            keys::remove(&mut work.timeline, &here);
            work.verb = Some("Delete keys of");
        } else {
            work.selected = keys::pin(&mut work.timeline, &row.lanes, time);
            work.verb = Some("Add keys to");
        }
    }
    let [lane] = row.lanes[..] else {
        return;
    };
    let old = work.timeline.tracks[lane.track].sample_channel(lane.channel, work.time);
    let mut value = old;
    let response = if kind == TrackKind::Flag {
        let mut is_on = value >= 0.5;
        let response = widgets::checkbox(ui, &mut is_on, "");
        value = if response.changed() {
            is_on.into()
        } else {
            old
        };
        response
    } else {
        let is_angle = matches!(kind, TrackKind::Rotation | TrackKind::Angle);
        let speed = if is_angle {
            0.5
        } else {
            0.01_f32.max(0.002 * old.abs())
        };
        ui.spacing_mut().interact_size = egui::vec2(VALUE_WIDTH, theme::FIELD - 2.0);
        widgets::number_field(ui, &mut value, speed, 3, "").0
    };
    widgets::label_for_tools(&response, &format!("Value of {name}"));
    if value != old {
        work.selected = keys::set(&mut work.timeline, lane, time, value);
        work.verb = Some("Set a key of");
        work.seek(time);
    }
}

/// Returns whether the track is to be removed.
fn show_menu(ui: &mut Ui, world: &World, work: &mut Work, index: usize) -> bool {
    ui.spacing_mut().item_spacing.y = 0.0;
    if ui.add(widgets::menu_button("Select its keys")).clicked() {
        work.selected = keys::all_in(&work.timeline, keys::lanes_of(&work.timeline, index));
    }
    let pair = Session::root(world).zip(Selection::primary(world));
    let target = pair.and_then(|(root, entity)| path_from(world, root, entity));
    let target = target.filter(|target| {
        let mut moved = work.timeline.tracks[index].clone();
        moved.target.clone_from(target);
        keys::track_like(&work.timeline, &moved).is_none()
    });
    let button = ui.add_enabled(
        target.is_some(),
        widgets::menu_button("Point at the selected entity"),
    );
    if let Some(target) = target.filter(|_| button.clicked()) {
        work.timeline.tracks[index].target = target;
        work.verb = Some("Retarget a track of");
    }
    ui.add(widgets::menu_button("Remove track")).clicked()
}
