//! The questions that the editor asks before it needs a file name or would lose work.
//!
//! Actions never prompt. These dialogs stand between the user and the action, and then run it.

mod questions;
mod scene_files;

use backstage_core::{
    action::{Action, ActionAppExt, ActionWorldExt, NoParams},
    state::Mode,
};
use backstage_undo::{Documents, History, PlayEdits};
use bevy::{
    prelude::*,
    window::{PrimaryWindow, WindowCloseRequested},
};
use serde_json::{Value, json};

use crate::{GameInput, theme};

/// What the user set out to do, to be done once the questions are answered.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Goal {
    Save,
    New,
    Open(String),
    Quit,
}

enum Dialog {
    Open(scene_files::OpenDialog),
    SaveAs(scene_files::SaveAsDialog, Goal),
    Unsaved(Goal),
    ChangedOnDisk(Goal),
    PlayEdits(Goal),
}

#[derive(Resource, Default)]
struct Dialogs {
    open: Option<Dialog>,
    /// The user has answered, so the next request to close the window goes through.
    may_quit: bool,
}

fn ask(world: &mut World, dialog: Dialog) {
    world.resource_mut::<Dialogs>().open = Some(dialog);
    world.resource_mut::<GameInput>().set_focus(false);
}

pub(crate) fn is_open(world: &World) -> bool {
    world.resource::<Dialogs>().open.is_some()
}

fn play_edit_count(world: &World) -> usize {
    world.resource::<History>().temporary_steps() + world.resource::<PlayEdits>().labels().len()
}

/// The titles of the scenes whose unsaved edits `goal` would lose.
fn at_stake(world: &World, goal: &Goal) -> Vec<String> {
    let documents = world.resource::<Documents>();
    let is_replaced = |id, path| match goal {
        Goal::Save => false,
        Goal::New => id == documents.active(),
        Goal::Open(opened) => id == documents.active() || path == Some(opened.as_str()),
        Goal::Quit => true,
    };
    (documents.iter())
        .filter(|(id, it)| it.is_unsaved() && is_replaced(*id, it.path()))
        .map(|(_, it)| it.title().to_owned())
        .collect()
}

/// Sets out for a goal, with every question that applies.
fn pursue(world: &mut World, goal: Goal) {
    if matches!(goal, Goal::Save | Goal::Quit) && play_edit_count(world) > 0 {
        ask(world, Dialog::PlayEdits(goal));
    } else {
        protect_scenes(world, goal);
    }
}

fn protect_scenes(world: &mut World, goal: Goal) {
    if goal == Goal::Save {
        save(world, goal);
    } else if at_stake(world, &goal).is_empty() {
        reach(world, goal);
    } else {
        ask(world, Dialog::Unsaved(goal));
    }
}

fn save(world: &mut World, goal: Goal) {
    let documents = world.resource::<Documents>();
    let active = documents.active();
    let unsaved = documents
        .iter()
        .filter(|(_, it)| it.is_unsaved() && it.path().is_some());
    let unsaved: Vec<_> = unsaved.map(|(id, _)| id).collect();
    if documents[active].path().is_none() && (!documents[active].is_blank() || unsaved.is_empty()) {
        let dialog = scene_files::SaveAsDialog::new(world);
        ask(world, Dialog::SaveAs(dialog, goal));
    } else if unsaved
        .iter()
        .chain([&active])
        .any(|id| Documents::changed_on_disk(world, *id))
    {
        ask(world, Dialog::ChangedOnDisk(goal));
    } else if world
        .run_action_or_notify("scene.save", Value::Null)
        .is_some()
    {
        after_saving(world, goal);
    }
}

/// A scene that could not be written is still at stake, and is asked about again.
fn after_saving(world: &mut World, goal: Goal) {
    if goal != Goal::Save {
        protect_scenes(world, goal);
    }
}

fn reach(world: &mut World, goal: Goal) {
    let (action, params) = match goal {
        Goal::Save => return,
        Goal::New => ("scene.new", Value::Null),
        Goal::Open(path) => ("scene.open", json!({ "path": path })),
        Goal::Quit => ("editor.quit", Value::Null),
    };
    world.run_action_or_notify(action, params);
}

/// Takes over an action that the user invoked, if it needs a dialog.
pub(crate) fn intercept(world: &mut World, action: &str) -> bool {
    match action {
        "scene.new" => pursue(world, Goal::New),
        "scene.save" => pursue(world, Goal::Save),
        "editor.quit" => pursue(world, Goal::Quit),
        "scene.open" => {
            let dialog = scene_files::OpenDialog::new(world);
            ask(world, Dialog::Open(dialog));
        }
        "scene.save_as" => {
            let dialog = scene_files::SaveAsDialog::new(world);
            ask(world, Dialog::SaveAs(dialog, Goal::Save));
        }
        _ => return false,
    }
    true
}

/// Opens a scene for the user, asking first if that would lose unsaved edits.
pub fn open_scene(world: &mut World, path: &str) {
    pursue(world, Goal::Open(path.to_owned()));
}

/// Whether a window may close without a question.
pub(crate) fn may_close(world: &mut World) -> impl Fn(Entity) -> bool + use<> {
    let is_answered = std::mem::take(&mut world.resource_mut::<Dialogs>().may_quit);
    let would_lose =
        !is_answered && (play_edit_count(world) > 0 || !at_stake(world, &Goal::Quit).is_empty());
    let guarded = would_lose.then(|| primary_window(world)).flatten();
    move |window| guarded != Some(window)
}

pub(crate) fn ask_before_quitting(world: &mut World) {
    if !Mode::of(world).is_open() {
        world.run_action_or_notify("editor.toggle", Value::Null);
    }
    pursue(world, Goal::Quit);
}

fn primary_window(world: &mut World) -> Option<Entity> {
    world
        .query_filtered::<Entity, With<PrimaryWindow>>()
        .single(world)
        .ok()
}

pub(crate) fn show(context: &egui::Context, world: &mut World) {
    let Some(mut dialog) = world.resource_mut::<Dialogs>().open.take() else {
        return;
    };
    let frame = egui::Frame::popup(&context.style()).inner_margin(16);
    let modal = egui::Modal::new("dialog".into())
        .frame(frame)
        .show(context, |ui| {
            ui.set_width(420.0);
            ui.spacing_mut().item_spacing.y = theme::GAP;
            match &mut dialog {
                Dialog::Open(dialog) => dialog.show(ui, world),
                Dialog::SaveAs(dialog, goal) => dialog.show(ui, world, goal),
                Dialog::Unsaved(goal) => questions::unsaved(ui, world, goal),
                Dialog::ChangedOnDisk(goal) => questions::changed_on_disk(ui, world, goal),
                Dialog::PlayEdits(goal) => questions::play_edits(ui, world, goal),
            }
        });
    let is_answered = modal.inner;
    if !is_answered && !modal.should_close() {
        world.resource_mut::<Dialogs>().open = Some(dialog);
    }
}

/// The row of buttons at the foot of a dialog: Cancel, and then `choices` with the suggested one
/// last. Returns the label that was chosen.
fn buttons<'a>(ui: &mut egui::Ui, choices: &[&'a str]) -> Option<&'a str> {
    ui.add_space(4.0);
    let mut chosen = None;
    let size = egui::vec2(ui.available_width(), theme::BAR);
    ui.allocate_ui_with_layout(
        size,
        egui::Layout::right_to_left(egui::Align::Center),
        |ui| {
            for (index, label) in choices.iter().rev().chain(&["Cancel"]).enumerate() {
                let button = if index == 0 {
                    crate::widgets::primary_button(label)
                } else {
                    egui::Button::new(*label)
                };
                let response = ui.add(button.min_size(egui::vec2(76.0, theme::BAR - 2.0)));
                if response.clicked() {
                    chosen = Some(*label);
                }
            }
        },
    );
    chosen
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Dialogs>().add_action(
        Action::new("editor.quit", "Quit", |world, _: NoParams| {
            // As if the window were closed, so that a game with a farewell of its own still has it.
            world.resource_mut::<Dialogs>().may_quit = true;
            match primary_window(world) {
                Some(window) => drop(world.write_message(WindowCloseRequested { window })),
                None => drop(world.write_message(AppExit::Success)),
            }
            Ok(())
        })
        .description("Closes the game's window")
        .shortcut("Ctrl+Q")
        .menu("File", 900),
    );
}
