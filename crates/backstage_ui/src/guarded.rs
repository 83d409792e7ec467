//! Draws a part of the editor so that, if it panics, its error shows in its place.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use backstage_core::{
    guard::{Panic, contain},
    notices::Notices,
};
use backstage_undo::{finish_gesture, note_selection};
use bevy::prelude::*;
use egui::{RichText, Ui};

use crate::{icons, theme, widgets};

/// A closure that draws, shared by the clones of what it belongs to.
#[derive(Clone)]
pub(crate) struct Draw(Arc<Mutex<dyn FnMut(&mut Ui, &mut World) + Send>>);

impl Draw {
    pub fn new(draw: impl FnMut(&mut Ui, &mut World) + Send + 'static) -> Self {
        Self(Arc::new(Mutex::new(draw)))
    }

    pub fn call(&self, ui: &mut Ui, world: &mut World) {
        // Poisoned by a panic, after which the user has asked to try again.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)(ui, world);
    }
}

impl std::fmt::Debug for Draw {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Draw")
    }
}

/// The parts that have panicked. They are not drawn again until the user asks for it.
#[derive(Resource, Default)]
pub(crate) struct Broken(HashMap<egui::Id, Panic>);

/// Does a piece of the user interface's work. After a panic it tells the user, and ends whatever
/// the part that is called `name` was in the middle of.
pub(crate) fn run<R>(
    context: &egui::Context,
    world: &mut World,
    name: &str,
    work: impl FnOnce(&mut World) -> R,
) -> Result<R, Panic> {
    let result = contain(world, work);
    note_selection(world);
    if let Err(panic) = &result {
        (world.resource_mut::<Notices>()).error(format!("{name} has panicked\n{panic}"));
        // As a step, so that the user can keep it or undo it.
        finish_gesture(world);
        egui::Popup::close_all(context);
        egui::DragAndDrop::clear_payload(context);
        context.stop_dragging();
        context.request_repaint();
    }
    result
}

/// Draws a part, or else with `explain` its panic. That returns whether to try again.
fn show(
    ui: &mut Ui,
    world: &mut World,
    (id, name): (egui::Id, &str),
    contents: impl FnOnce(&mut Ui, &mut World),
    explain: fn(&mut Ui, &str, &Panic) -> bool,
) {
    if let Some(panic) = world.resource::<Broken>().0.get(&id) {
        if explain(ui, name, panic) {
            world.resource_mut::<Broken>().0.remove(&id);
        }
        return;
    }
    let context = ui.ctx().clone();
    if let Err(panic) = run(&context, world, name, |world| contents(ui, world)) {
        world.resource_mut::<Broken>().0.insert(id, panic);
    }
}

/// For the body of a panel.
pub(crate) fn panel(ui: &mut Ui, world: &mut World, title: &str, draw: &Draw) {
    let name = format!("The {title} panel");
    let contents = |ui: &mut Ui, world: &mut World| draw.call(ui, world);
    show(ui, world, (ui.id(), &name), contents, explain_in_full);
}

/// For a bar, or something in a bar or a menu.
pub(crate) fn strip(
    ui: &mut Ui,
    world: &mut World,
    (id, name): (egui::Id, &str),
    contents: impl FnOnce(&mut Ui, &mut World),
) {
    show(ui, world, (id, name), contents, |ui, name, panic| {
        let text = RichText::new(format!("{}  Retry", icons::BUG)).color(theme::colors().error);
        let button = ui.button(text);
        widgets::label_for_tools(&button, "Retry");
        let button = button.on_hover_text(format!("{name} has panicked\n{panic}"));
        button.clicked()
    });
}

fn explain_in_full(ui: &mut Ui, name: &str, panic: &Panic) -> bool {
    let colors = theme::colors();
    // A see-through panel has no background.
    ui.painter().rect_filled(ui.max_rect(), 0, colors.panel);
    let contents = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.y = theme::GAP;
        let heading = format!("{name} has panicked");
        widgets::icon_label(ui, icons::BUG, &heading, colors.error);
        let retries = ui.horizontal_wrapped(|ui| {
            let retries = ui.add(widgets::primary_button("Retry")).clicked();
            if ui.button("Copy error").clicked() {
                ui.ctx().copy_text(format!("{heading}\n{panic}"));
            }
            retries
        });
        let message = RichText::new(widgets::shorten(&panic.message, 2000)).monospace();
        ui.add(egui::Label::new(message.color(colors.text_strong)).selectable(true));
        if let Some(location) = &panic.location {
            ui.label(RichText::new(location).monospace().color(colors.text_dim));
        }
        ui.weak("The rest of the editor goes on, and can still save.");
        retries.inner
    };
    let frame = egui::Frame::NONE.inner_margin(theme::PADDING);
    let area = egui::ScrollArea::vertical().id_salt("panic");
    area.show(ui, |ui| frame.show(ui, contents).inner).inner
}
