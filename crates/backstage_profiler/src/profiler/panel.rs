//! The Profiler panel's header, and the choice of what is below it.

use backstage_core::state::Mode;
use backstage_play::probe::Probes;
use backstage_ui::{action_button, icons, theme, widgets};
use bevy::prelude::*;
use egui::{Align, Layout, Ui};

use super::{Profile, diagnostics, graph, memory::Usage, ranking::Grouping, table, timeline};

const MEMORY_REFRESH_SECONDS: f64 = 1.0;
const GROUPINGS: [(Grouping, &str); 3] = [
    (Grouping::None, "Ungrouped"),
    (Grouping::Schedule, "By schedule"),
    (Grouping::Crate, "By crate"),
];

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Systems,
    Timeline,
    Memory,
    Diagnostics,
}

const TABS: [(Tab, &str); 4] = [
    (Tab::Systems, "Systems"),
    (Tab::Timeline, "Timeline"),
    (Tab::Memory, "Memory"),
    (Tab::Diagnostics, "Diagnostics"),
];

#[derive(Default)]
pub(super) struct View {
    tab: Tab,
    table: table::View,
    timeline: timeline::View,
    /// With when it was worked out.
    memory: Option<(f64, Usage)>,
}

impl View {
    pub fn show(&mut self, ui: &mut Ui, world: &mut World) {
        let now = ui.input(|it| it.time);
        (self.memory).take_if(|it| now > it.0 + MEMORY_REFRESH_SECONDS);
        widgets::header(ui, |ui| self.show_header(ui, world, now));
        match (self.tab, &self.memory) {
            (Tab::Memory, Some((_, usage))) => usage.show(ui),
            (Tab::Diagnostics, _) => diagnostics::show(ui, world),
            _ => self.show_frames(ui, world),
        }
    }

    fn show_header(&mut self, ui: &mut Ui, world: &mut World, now: f64) {
        widgets::tabs(ui, &mut self.tab, &TABS);
        ui.separator();
        if self.tab == Tab::Memory {
            let (_, usage) = self.memory.get_or_insert_with(|| (now, Usage::of(world)));
            ui.add(egui::Label::new(usage.summary()).truncate());
        }
        if !matches!(self.tab, Tab::Systems | Tab::Timeline) {
            return;
        }
        let mut profile = world.resource_mut::<Profile>();
        if profile.selected.is_some() {
            let live = ui.add(widgets::primary_button("Back to live").sense(egui::Sense::CLICK));
            if live
                .on_hover_text("Let go of the selected frame, and go on timing")
                .clicked()
            {
                profile.selected = None;
            }
        }
        let choices = &mut self.table.choices;
        if self.tab == Tab::Systems && ui.available_width() > 520.0 {
            choices.owners.show(ui);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            action_button(ui, world, "profiler.export", icons::EXPORT);
            action_button(ui, world, "profiler.clear", icons::BROOM);
            action_button(ui, world, "profiler.record", icons::RECORD);
            if self.tab == Tab::Systems {
                let button = widgets::IconButton::new(icons::TREE_VIEW, "Group and filter");
                let button = ui.add(button.lit(choices.grouping != Grouping::None));
                egui::Popup::menu(&button.on_hover_text("Group and filter")).show(|ui| {
                    for (grouping, text) in GROUPINGS {
                        ui.selectable_value(&mut choices.grouping, grouping, text);
                    }
                    ui.separator();
                    choices.owners.show(ui);
                    widgets::checkbox(ui, &mut choices.lists_renderer, "The renderer's systems");
                });
                widgets::search_field(ui, &mut choices.search, "Search the profile", 180.0);
            }
        });
    }

    fn show_frames(&mut self, ui: &mut Ui, world: &mut World) {
        let (probes, mode) = (world.resource::<Probes>().clone(), Mode::of(world));
        let profile = world.resource_mut::<Profile>().into_inner();
        if profile.selected.is_none() {
            probes.time_next_frame();
        }
        if profile.frames.is_empty() {
            let advice = if mode.has_checkpoint {
                "Frames are timed while the game runs and this panel shows"
            } else {
                "Timing the first frames…"
            };
            return widgets::empty_state(ui, icons::GAUGE, advice);
        }
        let room = ui.available_rect_before_wrap();
        let (bars, rest) = match room.height() < 10.0 * theme::BAR {
            true => room.split_left_right_at_fraction(0.3),
            false => room.split_top_bottom_at_y(room.top() + 4.0 * theme::BAR),
        };
        graph::show(&mut widgets::part(ui, "bars", bars), profile);
        let ui = &mut widgets::part(ui, "rest", rest);
        match profile.current().filter(|_| self.tab == Tab::Timeline) {
            Some(frame) => self.timeline.show(ui, frame, || probes.plans()),
            None => self.table.show(ui, profile),
        }
    }
}
