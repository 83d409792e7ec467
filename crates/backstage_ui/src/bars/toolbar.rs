//! Tools on the left, and the play controls in the middle.

use backstage_core::{
    action::{ActionWorldExt, Actions},
    state::Mode,
};
use backstage_play::TimeScale;
use backstage_undo::{History, PlayEdits};
use bevy::prelude::*;
use serde_json::json;

use crate::{
    commands::action_button,
    guarded::{self, Draw},
    icons, invoke, theme, widgets,
};

const PLAY_CONTROLS_WIDTH: f32 = 170.0;

/// A button of the toolbar, which runs an action, or any other widget there.
#[derive(Clone, Debug)]
pub struct ToolbarButton {
    draw: Draw,
    starts_group: bool,
}

impl ToolbarButton {
    /// A button for the action with this id.
    pub fn new(action: impl Into<String>, icon: &'static str) -> Self {
        let action = action.into();
        Self::custom(move |ui, world| action_button(ui, world, &action, icon))
    }

    /// Whatever `draw` adds, such as a dropdown or a number.
    pub fn custom(draw: impl FnMut(&mut egui::Ui, &mut World) + Send + 'static) -> Self {
        Self {
            draw: Draw::new(draw),
            starts_group: false,
        }
    }

    /// Draws a line before it.
    #[must_use]
    pub fn starting_a_group(mut self) -> Self {
        self.starts_group = true;
        self
    }
}

#[derive(Resource, Default)]
pub(crate) struct Tools(pub Vec<ToolbarButton>);

pub(super) fn show(ui: &mut egui::Ui, world: &mut World) {
    let centre = ui.max_rect().center().x;
    ui.spacing_mut().item_spacing.x = 2.0;
    action_button(ui, world, "scene.save", icons::FLOPPY_DISK);
    action_button(ui, world, "edit.undo", icons::ARROW_U_UP_LEFT);
    action_button(ui, world, "edit.redo", icons::ARROW_U_UP_RIGHT);
    for (index, tool) in world.resource::<Tools>().0.clone().iter().enumerate() {
        if tool.starts_group {
            ui.add(egui::Separator::default().spacing(14.0).shrink(7.0));
        }
        let part = (egui::Id::new(("tool", index)), "A tool of the toolbar");
        guarded::strip(ui, world, part, |ui, world| tool.draw.call(ui, world));
    }

    ui.add_space((centre - PLAY_CONTROLS_WIDTH / 2.0 - ui.cursor().left()).max(theme::GAP));
    if Mode::of(world).has_checkpoint {
        action_button(ui, world, "play.stop", icons::STOP);
    } else {
        action_button(ui, world, "play.start", icons::PLAY);
    }
    action_button(ui, world, "play.pause", icons::PAUSE);
    action_button(ui, world, "play.step", icons::SKIP_FORWARD);
    ui.add_space(theme::GAP);
    time_scale(ui, world);

    ui.spacing_mut().item_spacing.x = theme::GAP;
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
        play_edits(ui, world)
    });
}

fn time_scale(ui: &mut egui::Ui, world: &mut World) {
    let Some(mut scale) = world.get_resource::<TimeScale>().map(|it| it.get()) else {
        return;
    };
    let field = egui::DragValue::new(&mut scale)
        .range(0.05..=10.0)
        .clamp_existing_to_range(false)
        .update_while_editing(false)
        .speed(0.01)
        .fixed_decimals(2)
        .suffix("×");
    let response = ui
        .add(field)
        .on_hover_text("Time scale: how fast the game's clock runs");
    widgets::label_for_tools(&response, "Time scale");
    if response.changed() {
        world.run_action_or_notify("play.time_scale", json!({ "scale": scale }));
    }
}

/// Says that edits are temporary while playing, and offers them back after Stop.
fn play_edits(ui: &mut egui::Ui, world: &mut World) {
    let note = |text: String| {
        egui::Label::new(egui::RichText::new(text).color(theme::colors().warning)).truncate()
    };
    if Mode::of(world).has_checkpoint {
        let count = world.resource::<History>().temporary_steps();
        if count > 0 {
            ui.add(note(widgets::count(
                count,
                "temporary edit",
                "temporary edits",
            )))
            .on_hover_text("Stop takes them back, and then offers to keep them");
        }
        return;
    }
    let labels: Vec<_> = world
        .resource::<PlayEdits>()
        .labels()
        .map(String::from)
        .collect();
    if labels.is_empty() {
        return;
    }
    if ui.button("Discard").clicked() {
        invoke(world, "play.discard_edits");
    }
    let can_review = (world.resource::<Actions>().get("play.review_changes")).is_some();
    if can_review && ui.button("Review…").clicked() {
        invoke(world, "play.review_changes");
    }
    if ui.add(widgets::primary_button("Keep")).clicked() {
        invoke(world, "play.keep_edits");
    }
    let edits = widgets::count(labels.len(), "edit", "edits");
    ui.add(note(format!("Stop took back {edits}")))
        .on_hover_text(labels.join("\n"));
}
