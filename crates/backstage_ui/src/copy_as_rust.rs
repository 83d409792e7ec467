//! The action that puts an entity's components on the clipboard as Rust source.

use backstage_core::{
    action::{Action, ActionAppExt, ActionError},
    entities::EntityRef,
    notices::Notices,
    selection::{Selection, Targets},
};
use backstage_undo::{finish_gesture, rust_source, step_label};
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Params {
    /// The entities. Left out, the selection.
    entities: Option<Vec<EntityRef>>,
    /// Every reflected component, and not only the edited ones.
    #[serde(default)]
    all: bool,
}

fn copy(world: &mut World, params: Params) -> Result<Value, ActionError> {
    let entities = Targets::from(params.entities).find(world)?;
    if entities.is_empty() {
        return Err(ActionError::failed("no entity is named"));
    }
    // A value that is still being typed counts as edited.
    finish_gesture(world);
    let bundles = entities
        .iter()
        .map(|it| rust_source(world, *it, params.all));
    let source = bundles.collect::<Vec<_>>().join("\n\n");
    crate::copy_text(world, &source);
    let text = format!("{} as Rust", step_label(world, "Copied", &entities));
    world.resource_mut::<Notices>().info(text);
    Ok(json!({ "source": source }))
}

pub(crate) fn plugin(app: &mut App) {
    app.add_action(
        Action::new("entity.copy_as_rust", "Copy as Rust", copy)
            .description("Copies the edited components of entities as source for their spawn calls, and returns that `source`")
            .menu("Edit", 210)
            .in_context_menu(503)
            .offered_if(Selection::is_not_empty),
    );
}
