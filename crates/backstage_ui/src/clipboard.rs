//! Cut, copy and paste of entities, as the text of a scene on the system's clipboard.

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, ActionWorldExt, Effect, NoParams},
    entities::{EntityRef, topmost},
    ids::RuntimeId,
    notices::Notices,
    selection::{Selection, Targets},
};
use backstage_undo::{Edit, Transaction, commit, copy_as_text, paste_text, step_label};
use bevy::{prelude::*, window::RawHandleWrapper};
use bevy_egui::EguiClipboard;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

/// What was copied last, for a system without a clipboard.
#[derive(Resource, Default)]
struct LastCopy(String);

/// An app without a window on a desktop has none. It would log an error, or share that of whoever runs its tests.
fn system_clipboard(world: &mut World) -> Option<Mut<'_, EguiClipboard>> {
    world.query::<&RawHandleWrapper>().iter(world).next()?;
    world.get_resource_mut()
}

/// Puts a text on the system's clipboard, at once.
pub fn set_clipboard_text(world: &mut World, text: String) {
    if let Some(mut clipboard) = system_clipboard(world) {
        clipboard.set_text(&text);
    }
    world.insert_resource(LastCopy(text));
}

fn write(world: &mut World, text: String) -> Value {
    let result = json!({ "text": text });
    set_clipboard_text(world, text);
    result
}

/// The text on the system's clipboard.
pub fn clipboard_text(world: &mut World) -> String {
    let text = system_clipboard(world).and_then(|mut it| it.get_text());
    text.unwrap_or_else(|| world.resource::<LastCopy>().0.clone())
}

fn list(sentences: &[String]) -> String {
    sentences[..sentences.len().min(8)].join("\n")
}

fn copy(world: &mut World, targets: Targets) -> Result<Value, ActionError> {
    let entities = targets.find(world)?;
    let (text, left_out) = copy_as_text(world, &entities)?;
    if !left_out.is_empty() {
        let notice = format!("Copied, but not everything:\n{}", list(&left_out));
        world.resource_mut::<Notices>().warn(notice);
    }
    Ok(write(world, text))
}

fn cut(world: &mut World, targets: Targets) -> Result<Value, ActionError> {
    let entities = topmost(world, &targets.find(world)?);
    let (text, left_out) = copy_as_text(world, &entities)?;
    let label = step_label(world, "Cut", &entities);
    let edits = entities.iter().map(|it| Edit::Despawn {
        entity: RuntimeId::of(world, *it),
    });
    let transaction = Transaction::new(label, edits);
    commit(world, transaction)?;
    if !left_out.is_empty() {
        let notice = format!("Only Undo brings this back:\n{}", list(&left_out));
        world.resource_mut::<Notices>().warn(notice);
    }
    Ok(write(world, text))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PasteParams {
    /// The text of a scene. Left out, what is on the clipboard.
    text: Option<String>,
    /// Their parent. Left out, they go beside the selected entity, or else into the active scene.
    parent: Option<EntityRef>,
}

fn paste(world: &mut World, params: PasteParams) -> Result<Value, ActionError> {
    let parent = params.parent.map(|it| it.find(world)).transpose()?;
    let text = params.text.unwrap_or_else(|| clipboard_text(world));
    let made = paste_text(world, &text, parent)?;
    Ok(json!({ "entities": Vec::from_iter(made.iter().map(|it| it.to_bits())) }))
}

pub(crate) fn plugin(app: &mut App) {
    let paste_as_child = |world: &mut World, _: NoParams| {
        let parent = Selection::primary(world).map(Entity::to_bits);
        world.run_action("entity.paste", json!({ "parent": parent }))
    };
    app.init_resource::<LastCopy>()
        .add_action(
            Action::new("entity.cut", "Cut", cut)
                .description("Copies entities with their children, and deletes them")
                .shortcut("Ctrl+X")
                .menu("Edit", 110)
                .in_context_menu(100)
                .offered_if(Selection::is_not_empty),
        )
        .add_action(
            Action::new("entity.copy", "Copy", copy)
                .description("Puts entities with their children on the clipboard as the text of a scene, and returns that `text`")
                .shortcut("Ctrl+C")
                .menu("Edit", 111)
                .in_context_menu(101)
                .offered_if(Selection::is_not_empty),
        )
        .add_action(
            Action::new("entity.paste", "Paste", paste)
                .effect(Effect::Edits)
                .description("Makes the entities that are on the clipboard, beside the selected one, and selects them")
                .shortcut("Ctrl+V")
                .menu("Edit", 112)
                .in_context_menu(102),
        )
        .add_action(
            Action::new("entity.paste_as_child", "Paste as child", paste_as_child)
                .description("Makes the entities that are on the clipboard, under the selected one")
                .shortcut("Ctrl+Shift+V")
                .menu("Edit", 113)
                .in_context_menu(103)
                .available_if(Selection::is_not_empty),
        );
}
