//! The questions that the editor asks before it needs a file name or would lose work.
//!
//! Actions never prompt. These dialogs stand between the user and the action, and then run it.

mod files;
mod layout_name;
mod questions;
mod recovery;
mod requests;

use std::collections::BTreeSet;

use backstage_core::{
    action::{Action, ActionAppExt, ActionWorldExt, Effect, NoParams},
    state::Mode,
};
use backstage_undo::{
    DocumentId, Documents, FileKind, History, PlayEdits, lost_at_restart, play_changes::PlayChanges,
};
use bevy::{
    prelude::*,
    window::{PrimaryWindow, WindowCloseRequested},
};
use serde_json::{Value, json};

pub(crate) use requests::create_instance;

use crate::{GameInput, theme};

/// What the user set out to do, to be done once the questions are answered.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Goal {
    Save,
    New,
    Open(String),
    /// The parameters name a document: its path, or none for the active one.
    Close(Option<String>),
    Quit,
    Restart,
}

enum Dialog {
    Choose(files::ChooseDialog),
    Name(files::NameDialog),
    LayoutName(layout_name::LayoutNameDialog),
    Revert(DocumentId),
    Conflict(DocumentId),
    SpawnLine(String, Vec<String>),
    Unsaved(Goal),
    ChangedOnDisk(Vec<DocumentId>, Goal),
    PlayEdits(Goal),
    BeyondSaving(Vec<String>, Goal),
    Recovery(recovery::RecoveryDialog),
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
    crate::palette::close(world);
}

/// Whether a dialog waits for the user.
pub fn is_open(world: &World) -> bool {
    world.resource::<Dialogs>().open.is_some()
}

/// How many edits of a Play the user has neither kept nor discarded.
pub fn play_edit_count(world: &World) -> usize {
    let history = world.resource::<History>();
    history.temporary_steps()
        + history.rewound_steps()
        + world.resource::<PlayEdits>().labels().len()
        + world.resource::<PlayChanges>().chosen_besides_edits()
}

/// The document with this path, or with none the active one.
fn document_at(world: &World, path: Option<&str>) -> Option<DocumentId> {
    let documents = world.resource::<Documents>();
    path.map_or(Some(documents.active()), |it| documents.with_path(it))
}

/// The titles of the scenes whose unsaved edits `goal` would lose.
fn at_stake(world: &World, goal: &Goal) -> Vec<String> {
    let documents = world.resource::<Documents>();
    let is_replaced = |id| match goal {
        Goal::Save | Goal::Restart => false,
        Goal::New => id == documents.active_scene(),
        Goal::Close(path) => Some(id) == document_at(world, path.as_deref()),
        Goal::Open(path) if FileKind::of(path) == Some(FileKind::Prefab) => false,
        Goal::Open(path) => id == Documents::replaced_by_opening(world, path),
        Goal::Quit => true,
    };
    let lost = documents
        .iter()
        .filter(|(id, it)| it.is_unsaved() && is_replaced(*id));
    lost.map(|(_, it)| it.title().to_owned()).collect()
}

/// The edits that `goal` would lose and that no Save could keep.
fn beyond_saving(world: &World, goal: &Goal) -> Vec<String> {
    match goal {
        Goal::Restart => lost_at_restart(world),
        Goal::Quit => BTreeSet::from_iter(world.resource::<History>().unstored())
            .into_iter()
            .map(String::from)
            .collect(),
        _ => Vec::new(),
    }
}

/// Sets out for a goal, with every question that applies.
fn pursue(world: &mut World, goal: Goal) {
    if matches!(goal, Goal::Save | Goal::Quit | Goal::Restart) && play_edit_count(world) > 0 {
        ask(world, Dialog::PlayEdits(goal));
    } else {
        protect_scenes(world, goal);
    }
}

fn protect_scenes(world: &mut World, goal: Goal) {
    let lost = beyond_saving(world, &goal);
    if goal == Goal::Save {
        save(world, goal);
    } else if !at_stake(world, &goal).is_empty() {
        ask(world, Dialog::Unsaved(goal));
    } else if !lost.is_empty() {
        ask(world, Dialog::BeyondSaving(lost, goal));
    } else {
        reach(world, goal);
    }
}

fn save(world: &mut World, goal: Goal) {
    if world
        .resource::<Documents>()
        .iter()
        .any(|(_, it)| it.is_homeless())
    {
        world.run_action_or_notify("scene.activate", json!({ "path": null }));
    }
    let documents = world.resource::<Documents>();
    let active = &documents[documents.active()];
    let unsaved: Vec<_> = documents.iter().filter(|(_, it)| it.is_unsaved()).collect();
    let changed = unsaved
        .iter()
        .filter(|(id, _)| Documents::changed_on_disk(world, *id));
    let changed: Vec<_> = changed.map(|(id, _)| *id).collect();
    if active.path().is_none() && (active.is_unsaved() || unsaved.is_empty()) {
        requests::save_as(world, goal);
    } else if !changed.is_empty() {
        ask(world, Dialog::ChangedOnDisk(changed, goal));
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
        Goal::Close(path) => ("scene.close", json!({ "path": path })),
        Goal::Quit => {
            // Whatever is still unsaved, the user has been asked about.
            backstage_undo::discard_journal(world);
            ("editor.quit", Value::Null)
        }
        Goal::Restart => ("editor.restart", Value::Null),
    };
    world.run_action_or_notify(action, params);
}

/// Takes over an action that the user invoked, if it needs a dialog.
pub(crate) fn intercept(world: &mut World, action: &str) -> bool {
    match action {
        "scene.new" => pursue(world, Goal::New),
        "scene.save" => pursue(world, Goal::Save),
        "editor.quit" => pursue(world, Goal::Quit),
        "editor.restart" => pursue(world, Goal::Restart),
        "layout.save" => ask(world, Dialog::LayoutName(default())),
        "scene.close" => close_document(world, None),
        "scene.revert" => revert_document(world, None),
        "recovery.recover" => {
            let dialog = recovery::RecoveryDialog::new(world);
            ask(world, Dialog::Recovery(dialog));
        }
        _ => return requests::ask_for_file(world, action),
    }
    true
}

/// Opens a scene for the user, asking first if that would lose unsaved edits.
pub fn open_scene(world: &mut World, path: &str) {
    pursue(world, Goal::Open(path.to_owned()));
}

/// Closes a document for the user, or with no path the active one, asking first if it is unsaved.
pub fn close_document(world: &mut World, path: Option<&str>) {
    pursue(world, Goal::Close(path.map(String::from)));
}

/// Reads a document's file again for the user, asking first if it is unsaved.
pub fn revert_document(world: &mut World, path: Option<&str>) {
    match document_at(world, path).filter(|it| world.resource::<Documents>()[*it].is_unsaved()) {
        Some(id) => ask(world, Dialog::Revert(id)),
        None => drop(world.run_action_or_notify("scene.revert", json!({ "path": path }))),
    }
}

/// Whether a window may close without a question.
pub(crate) fn may_close(world: &mut World) -> impl Fn(Entity) -> bool + use<> {
    let is_answered = std::mem::take(&mut world.resource_mut::<Dialogs>().may_quit);
    let is_asked = !is_answered
        && !world
            .resource::<Messages<WindowCloseRequested>>()
            .is_empty();
    if is_asked {
        backstage_undo::finish_gesture(world);
    }
    let would_lose =
        is_asked && (play_edit_count(world) > 0 || Documents::has_unsaved_edits(world));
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
    if !is_open(world)
        && let Some(id) = Documents::take_conflict(world)
    {
        ask(world, Dialog::Conflict(id));
    }
    recovery::offer_once(world);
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
                Dialog::Choose(dialog) => dialog.show(ui, world),
                Dialog::Name(dialog) => dialog.show(ui, world),
                Dialog::LayoutName(dialog) => dialog.show(ui, world),
                Dialog::Revert(id) => questions::revert(ui, world, *id),
                Dialog::Conflict(id) => questions::conflict(ui, world, *id),
                Dialog::SpawnLine(code, left_out) => questions::spawn_line(ui, code, left_out),
                Dialog::Unsaved(goal) => questions::unsaved(ui, world, goal),
                Dialog::ChangedOnDisk(changed, goal) => {
                    questions::changed_on_disk(ui, world, changed, goal)
                }
                Dialog::PlayEdits(goal) => questions::play_edits(ui, world, goal),
                Dialog::BeyondSaving(lost, goal) => questions::beyond_saving(ui, world, lost, goal),
                Dialog::Recovery(dialog) => dialog.show(ui, world),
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
    buttons_or(ui, "Cancel", choices)
}

/// The same, with another word for Cancel.
fn buttons_or<'a>(ui: &mut egui::Ui, cancel: &'a str, choices: &[&'a str]) -> Option<&'a str> {
    ui.add_space(4.0);
    let mut chosen = None;
    let size = egui::vec2(ui.available_width(), theme::BAR);
    ui.allocate_ui_with_layout(
        size,
        egui::Layout::right_to_left(egui::Align::Center),
        |ui| {
            for (index, label) in choices.iter().rev().chain(&[cancel]).enumerate() {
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
        .effect(Effect::Risky("ends the game"))
        .description("Closes the game's window")
        .shortcut("Ctrl+Q")
        .menu("File", 900),
    );
}
