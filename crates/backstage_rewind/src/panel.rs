//! The Rewind panel: the controls above the timeline, and the checkpoints below.

use backstage_core::{
    action::ActionWorldExt,
    preferences::save_preferences,
    state::{Mode, PlayState},
};
use backstage_play::rewind::{Rewind, RewindPreferences};
use backstage_ui::{
    action_button, icons, theme,
    widgets::{self, IconButton},
};
use backstage_undo::History;
use bevy::prelude::*;
use egui::{Align, Layout, RichText, Ui};
use serde_json::{Value, json};

use crate::timeline;

const NEVER_REWOUND: &str = "Never rewound: a system's Local values, messages in flight, how far a \
    sound has played, and what the game has written to disk or to the network";

#[derive(Default)]
pub(crate) struct View {
    /// The name of the next checkpoint.
    name: String,
}

impl View {
    pub fn show(&mut self, ui: &mut Ui, world: &mut World) {
        widgets::header(ui, |ui| show_header(ui, world));
        let Some(rewind) = world.get_resource::<Rewind>() else {
            let advice = "Press Play. Each frame is recorded, and you can go back to any of them";
            return widgets::empty_state(ui, icons::REWIND, advice);
        };
        let mut request = None;
        let area = egui::ScrollArea::vertical().auto_shrink(false);
        area.min_scrolled_height(0.0).show(ui, |ui| {
            let is_playing = Mode::of(world).play == PlayState::Playing;
            let frame =
                timeline::show(ui, rewind).filter(|it| is_playing || *it != rewind.position());
            request = frame.map(|it| ("rewind.seek", json!({ "frame": it })));
            let margin = egui::Margin::symmetric(theme::PADDING, 6);
            egui::Frame::NONE.inner_margin(margin).show(ui, |ui| {
                ui.horizontal_wrapped(|ui| self.show_marks(ui, rewind, &mut request));
                let edits = world.get_resource().map_or(0, History::rewound_steps);
                if edits > 0 {
                    let edits = widgets::count(edits, "edit", "edits");
                    ui.weak(format!(
                        "Rewound past {edits} of yours. Redo brings each back"
                    ));
                }
                for loss in rewind.losses() {
                    let text = format!("{}  {loss}", icons::WARNING);
                    widgets::label_for_tools(
                        &ui.colored_label(theme::colors().warning, text),
                        &loss.to_string(),
                    );
                }
            });
        });
        if let Some((action, params)) = request {
            world.run_action_or_notify(action, params);
        }
    }

    fn show_marks(&mut self, ui: &mut Ui, rewind: &Rewind, request: &mut Option<(&str, Value)>) {
        ui.spacing_mut().item_spacing.x = 4.0;
        let field = egui::TextEdit::singleline(&mut self.name).hint_text("New checkpoint");
        let response = ui.add(
            field
                .desired_width(130.0)
                .char_limit(80)
                .margin(egui::Margin::symmetric(6, 3)),
        );
        widgets::label_for_tools(&response, "Checkpoint name");
        let is_entered = response.lost_focus() && ui.input(|it| it.key_pressed(egui::Key::Enter));
        let add = ui.add(IconButton::new(icons::PLUS, "Add checkpoint").small());
        if add
            .on_hover_text("Set a checkpoint at this frame")
            .clicked()
            || is_entered
        {
            let name = Some(std::mem::take(&mut self.name)).filter(|it| !it.trim().is_empty());
            *request = Some(("rewind.set_checkpoint", json!({ "name": name })));
        }
        let mut marks: Vec<_> = rewind.marks().iter().collect();
        let next = marks.last().map(|it| it.name());
        marks.sort_by_key(|it| (it.frame(), it.name()));
        for mark in marks {
            ui.add_space(theme::GAP);
            let (name, params) = (mark.name(), json!({ "name": mark.name() }));
            let text = format!("{}  {name}", icons::FLAG);
            let button = if next == Some(name) {
                widgets::primary_button(&text)
            } else {
                egui::Button::new(&text)
            };
            let retry = ui.add(button.sense(egui::Sense::CLICK));
            widgets::label_for_tools(&retry, &format!("Retry {name}"));
            if retry
                .on_hover_text(format!("Play again from frame {}", mark.frame()))
                .clicked()
            {
                *request = Some(("rewind.retry", params));
            } else if ui
                .add(IconButton::new(icons::X, &format!("Remove {name}")).small())
                .clicked()
            {
                *request = Some(("rewind.remove_checkpoint", params));
            }
        }
    }
}

fn show_header(ui: &mut Ui, world: &mut World) {
    action_button(ui, world, "rewind.step_back", icons::CARET_LEFT);
    action_button(ui, world, "rewind.step_forward", icons::CARET_RIGHT);
    action_button(ui, world, "rewind.set_checkpoint", icons::FLAG);
    action_button(ui, world, "rewind.retry", icons::ARROW_COUNTER_CLOCKWISE);
    if let Some(rewind) = world.get_resource::<Rewind>() {
        let (frame, (_, last)) = (rewind.position(), rewind.range());
        ui.add_space(theme::GAP);
        ui.label(
            RichText::new(format!("Frame {frame}"))
                .monospace()
                .color(theme::colors().text_strong),
        );
        if let Some((then, now)) = rewind
            .elapsed(frame)
            .zip(rewind.elapsed(last))
            .filter(|_| frame < last)
        {
            ui.weak(format!(
                "({:.2} s ago)",
                now.saturating_sub(then).as_secs_f32()
            ));
            ui.add_space(theme::GAP);
            let resume =
                ui.add(widgets::primary_button("Resume from here").sense(egui::Sense::CLICK));
            if resume
                .on_hover_text("Play on from this frame. The later ones are dropped")
                .clicked()
            {
                backstage_ui::invoke(world, "play.start");
            }
        }
    }
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        ui.weak(icons::INFO).on_hover_text(NEVER_REWOUND);
        let mut preferences = world.resource::<RewindPreferences>().clone();
        if widgets::checkbox(ui, &mut preferences.record, "Record").changed() {
            world.insert_resource(preferences.clone());
            save_preferences(world);
        }
        if let Some(rewind) = world.get_resource::<Rewind>() {
            ui.add_space(theme::GAP);
            ui.weak(format!(
                "{} of {} MiB",
                widgets::memory(rewind.bytes()),
                preferences.memory
            ))
            .on_hover_text("At the cap, the oldest frames are dropped. It is in the preferences");
        }
    });
}
