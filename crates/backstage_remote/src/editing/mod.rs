//! The tools that edit, each as one step of the history.

pub(crate) mod batch;
mod material;
mod placing;

use backstage_core::action::{ActionAppExt, Effect};
use bevy::prelude::*;

use crate::jobs::action;

pub(crate) fn plugin(app: &mut App) {
    app.add_action(
        action(("entity.build", "Build entity"), Effect::Edits, placing::build)
            .description("Makes an entity with a place, a coloured shape, tags and components, and returns its `id`"),
    )
    .add_action(
        action(("entity.spawn_model", "Spawn model"), Effect::Edits, placing::spawn_model)
            .description("Places a model, a prefab or an image without selecting it, and returns its `id`"),
    )
    .add_action(
        action(("entity.set_transform", "Set transform"), Effect::Edits, placing::set_transform)
            .description("Moves, turns or scales an entity, with angles in degrees"),
    )
    .add_action(
        action(("entity.set_material", "Set material"), Effect::Edits, material::set)
            .description("Gives an entity's meshes a material file, or a colour and surface of their own"),
    )
    .add_action(
        action(("edit.batch", "Batch"), Effect::Other, batch::run)
            .description("Runs edits as one step, all or none, and returns their `results`"),
    );
}
