//! The Animation panel: its state, and how its parts are laid out.
//!
//! Each part edits a copy of the timeline. What then differs is previewed, and becomes one step when
//! the pointer and the keyboard let go.

mod axes;
mod bar;
mod curves;
mod dopesheet;
mod pointer;
mod rows;
mod ruler;

use std::collections::BTreeSet;

use backstage_core::{
    action::ActionWorldExt, entities::describe, notices::Notices, selection::Selection,
};
use backstage_runtime::animation::{SET_EXTENSION, TIMELINE_EXTENSION, Timeline};
use backstage_ui::{AssetKind, DockSlot, Panel, UiAppExt, icons, invoke, theme, widgets};
use backstage_undo::{cancel_gesture, preview};
use bevy::prelude::*;
use egui::Ui;
use serde_json::json;

use crate::{
    keys::{self, KeySet, Lane},
    session::{ClipFile, Preview, Session, clips_on, selected_line},
};
use axes::Axes;

pub(crate) const PANEL: &str = "animation";

const LIST_WIDTH: f32 = 260.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum View {
    #[default]
    Dopesheet,
    Curves,
}

#[derive(Default)]
struct State {
    view: View,
    axes: Axes,
    list: rows::List,
    drag: Option<pointer::Drag>,
    /// The selected entity, when the panel last looked for its clip.
    followed: Option<Entity>,
}

/// What the parts of the panel work on in one frame.
struct Work {
    timeline: Timeline,
    selected: KeySet,
    chosen: BTreeSet<Lane>,
    time: f32,
    /// Whether the user has moved the playhead.
    has_sought: bool,
    /// What the user has done to `timeline`, as in "Move keys of".
    verb: Option<&'static str>,
    is_cancelled: bool,
    /// An action to run once the panel is drawn.
    asked: Option<&'static str>,
}

impl Work {
    fn seek(&mut self, time: f32) {
        (self.time, self.has_sought) = (keys::snap(&self.timeline, time).max(0.0), true);
    }

    /// The playhead's frame, which it is not on while it plays.
    fn key_time(&self) -> f32 {
        keys::snap(&self.timeline, self.time)
    }
}

impl State {
    /// Opens the clip of an entity that has just been selected.
    fn follow_selection(&mut self, world: &mut World) {
        let selected = Selection::primary(world);
        if std::mem::replace(&mut self.followed, selected) == selected {
            return;
        }
        let (root, is_posed) = (
            Session::root(world),
            Session::of(world).preview() != Preview::Off,
        );
        if is_posed && selected_line(world).any(|it| Some(it) == root) {
            return;
        }
        let nearest =
            selected_line(world).find(|it| Some(*it) == root || !clips_on(world, *it).is_empty());
        if let Some(entity) = nearest.filter(|it| Some(*it) != root)
            && let Some(path) = clips_on(world, entity).iter().find_map(|it| it.clip.path())
        {
            match ClipFile::open(world, &path.to_string().replace('\\', "/")) {
                Ok(file) => Session::open(world, file, Some(entity)),
                Err(error) => world.resource_mut::<Notices>().error(error),
            }
        }
    }

    fn show(&mut self, ui: &mut Ui, world: &mut World) {
        self.follow_selection(world);
        world.resource_mut::<Session>().hidden_frames = 0;
        if Session::of(world)
            .file
            .as_ref()
            .is_some_and(|it| !it.exists(world))
        {
            Session::set_preview(world, Preview::Off);
            world.resource_mut::<Session>().file = None;
        }
        if Session::has_clip(world).is_err() {
            return show_invitation(ui, world);
        }
        widgets::header(ui, |ui| bar::show(ui, world, self));
        let Some(file) = Session::of(world).file.clone() else {
            return;
        };
        let timeline = file.value(world);
        let mut session = world.resource_mut::<Session>();
        if std::mem::take(&mut session.wants_fit) {
            (self.axes, self.drag) = (Axes::around(&timeline), None);
        }
        if session.preview() == Preview::Playing {
            ui.ctx().request_repaint();
        }
        let mut work = Work {
            timeline,
            selected: std::mem::take(&mut session.selected),
            chosen: std::mem::take(&mut session.chosen),
            time: session.time,
            has_sought: false,
            verb: None,
            is_cancelled: false,
            asked: None,
        };
        self.show_body(ui, world, &file, &mut work);

        let mut session = world.resource_mut::<Session>();
        (session.selected, session.chosen) = (work.selected, work.chosen);
        if work.has_sought {
            Session::seek(world, work.time);
        }
        if work.is_cancelled {
            cancel_gesture(world);
        } else if let Some(change) = work.verb.map(|it| file.change(world, it, work.timeline))
            && let Err(error) = preview(world, change)
        {
            world.resource_mut::<Notices>().error(error);
        }
        work.asked.inspect(|it| invoke(world, it));
    }

    fn show_body(&mut self, ui: &mut Ui, world: &World, file: &ClipFile, work: &mut Work) {
        let room = ui.available_rect_before_wrap();
        if room.size().min_elem() < theme::ROW + 1.0 {
            return;
        }
        let (left, right) =
            room.split_left_right_at_x(room.left() + LIST_WIDTH.min(room.width() / 2.0));
        let (ruler, area) = right.split_top_bottom_at_y(room.top() + theme::ROW);
        let chosen = work.chosen.clone();
        let rows = match &file.timeline {
            Some(_) => self
                .list
                .show(&mut widgets::part(ui, "tracks", left), world, work),
            None => Vec::new(),
        };
        let ui = &mut widgets::part(ui, "keys", right);
        ui.painter().rect_filled(area, 0, theme::colors().chrome);
        self.axes.area = area;
        if chosen != work.chosen {
            self.axes.values = None;
        }
        let response = ui.interact(
            area,
            ui.id().with("area"),
            egui::Sense::CLICK | egui::Sense::DRAG,
        );
        widgets::label_for_tools(&response, "Keys");
        let is_curves = self.view == View::Curves;
        self.axes.navigate(ui, &response, is_curves);
        ruler::show(ui, ruler, &self.axes, work);

        let surface: &dyn pointer::Surface = match is_curves {
            true => &curves::Curves::new(&rows, work, &mut self.axes),
            false => &dopesheet::Dopesheet(&rows),
        };
        pointer::follow(ui, &response, surface, &self.axes, &mut self.drag, work);
        surface.paint(&ui.painter_at(area), &self.axes, work);
        pointer::paint_box(ui, area, self.drag.as_ref());
        ruler::paint_playhead(ui, ruler, &self.axes, work, Session::of(world).is_recording);
        match (&file.timeline, work.timeline.tracks.is_empty()) {
            (None, _) => advise(ui, area, "A model's clip can be previewed, and not edited"),
            (_, true) => advise(
                ui,
                area,
                "Add a property, or switch Record on and edit the entity",
            ),
            _ => _ = response.context_menu(|ui| pointer::show_menu(ui, world, work)),
        }
    }
}

fn advise(ui: &mut Ui, area: egui::Rect, advice: &str) {
    widgets::empty_state(&widgets::part(ui, "advice", area), icons::DIAMOND, advice);
}

fn show_invitation(ui: &mut Ui, world: &mut World) {
    let Some(entity) = Selection::primary(world) else {
        let advice = "Select an entity to animate, or double-click a clip in Assets";
        return widgets::empty_state(ui, icons::PERSON_SIMPLE_RUN, advice);
    };
    let text = format!("Animate {}", describe(world, entity));
    let place = egui::Rect::from_center_size(ui.max_rect().center(), egui::vec2(180.0, theme::BAR));
    if ui
        .put(place, widgets::primary_button(&text).truncate())
        .clicked()
    {
        invoke(world, "animation.new");
    }
}

fn follow_move(world: &mut World, from: &str, to: &str) {
    if Session::of(world)
        .file
        .as_ref()
        .is_some_and(|it| it.path == from)
    {
        world.resource_mut::<Session>().file = ClipFile::open(world, to).ok();
    }
}

pub(crate) fn plugin(app: &mut App) {
    let open = |world: &mut World, path: &str| {
        world.run_action_or_notify("animation.open", json!({ "path": path }));
    };
    let mut state = State::default();
    let show = move |ui: &mut Ui, world: &mut World| state.show(ui, world);
    let icon = icons::PERSON_SIMPLE_RUN;
    app.add_asset_kind(
        AssetKind::new("Timeline", [TIMELINE_EXTENSION])
            .with_icon(icon)
            .with_parts("Animation")
            .given_by("animation.bind")
            .on_open(open)
            .on_move(follow_move),
    )
    .add_asset_kind(
        AssetKind::new("Animation set", [SET_EXTENSION])
            .with_icon(icons::PLAYLIST)
            .given_by("animation.bind"),
    )
    .add_panel(Panel::new(PANEL, "Animation", icon, DockSlot::Bottom, show).closed_at_first());
}
