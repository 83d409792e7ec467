//! Keeps a scale of zero away from Rapier.
//!
//! Rapier takes a body's rotation from its `GlobalTransform`, which has none at a scale of zero,
//! and writes the resulting NaN back into the `Transform`. Dragging a scale handle passes through
//! zero. So for the length of each frame, such a scale is replaced by a very small one.

use backstage_core::{
    entities, guest,
    schedule::{EditorFrame, EditorSystems},
};
use bevy::{ecs::entity::EntityHashSet, prelude::*};
use bevy_rapier3d::prelude::*;

/// Rapier rounds scales to a tenth of this.
const SMALLEST: f32 = 1e-3;

#[derive(Resource, Default)]
struct Flattened {
    /// The entities whose scale was too small when last seen while the editor was in use.
    entities: EntityHashSet,
    /// The real scales of those that have a stand-in for this frame.
    real_scales: Vec<(Entity, Vec3)>,
}

fn is_flat(scale: Vec3) -> bool {
    scale.abs().min_element() < SMALLEST
}

fn stand_in(scale: Vec3) -> Vec3 {
    scale.abs().max(Vec3::splat(SMALLEST)).copysign(scale)
}

fn find_flat_entities(
    mut flattened: ResMut<Flattened>,
    changed: Query<
        (Entity, &Transform),
        (
            // Passes over the archetypes that can have nothing to do with physics.
            Or<(With<Collider>, With<RigidBody>, With<Children>)>,
            Or<(
                Changed<Transform>,
                Added<Collider>,
                Added<RigidBody>,
                Added<Children>,
            )>,
        ),
    >,
) {
    let flat = changed.iter().filter(|(_, it)| is_flat(it.scale));
    flattened.entities.extend(flat.map(|(entity, _)| entity));
}

fn inflate(world: &mut World) {
    let mut flattened = std::mem::take(&mut *world.resource_mut::<Flattened>());
    (flattened.entities).retain(|it| {
        world
            .get::<Transform>(*it)
            .is_some_and(|it| is_flat(it.scale))
    });
    for &entity in &flattened.entities {
        let is_simulated =
            |it| world.get::<Collider>(it).is_some() || world.get::<RigidBody>(it).is_some();
        if entities::tree(world, entity).into_iter().any(is_simulated)
            && let Some(mut transform) = world.get_mut::<Transform>(entity)
        {
            flattened.real_scales.push((entity, transform.scale));
            transform.bypass_change_detection().scale = stand_in(transform.scale);
        }
    }
    *world.resource_mut::<Flattened>() = flattened;
}

fn deflate(world: &mut World) {
    for (entity, scale) in std::mem::take(&mut world.resource_mut::<Flattened>().real_scales) {
        if let Some(mut transform) = world.get_mut::<Transform>(entity)
            && transform.scale == stand_in(scale)
        {
            transform.bypass_change_detection().scale = scale;
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Flattened>().add_systems(
        EditorFrame,
        (find_flat_entities.run_if(crate::is_in_use), inflate)
            .chain()
            .after(EditorSystems::Freeze),
    );
    app.add_systems(Last, deflate.after(crate::follow::follow_edits));
    guest::on_withdraw(app, deflate);
}
