//! Puts the view where a camera is, and a camera where the view is.

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Availability},
    entities::{EntityRef, describe, parent, world_from_local},
    ids::RuntimeId,
    marks::Mark,
    selection::Selection,
};
use backstage_undo::{Documents, Edit, Transaction, commit};
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Orbit, SceneView, camera::game_cameras};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Params {
    /// The entity. Left out, the selected camera or light, or else the game's main camera.
    entity: Option<EntityRef>,
}

impl Params {
    fn find(&self, world: &World) -> Result<Entity, ActionError> {
        let entity = match &self.entity {
            Some(named) => named.find(world)?,
            None => subject(world).map_err(ActionError::failed)?,
        };
        match world.get::<Transform>(entity) {
            Some(_) => Ok(entity),
            None => Err(ActionError::failed(format!(
                "{} has no Transform",
                describe(world, entity)
            ))),
        }
    }
}

fn subject(world: &World) -> Result<Entity, &'static str> {
    let looks = |it: &Entity| {
        let it = world.entity(*it);
        it.contains::<Camera>()
            || it.contains::<SpotLight>()
            || it.contains::<DirectionalLight>()
            || it.contains::<PointLight>()
    };
    let is_2d = world.resource::<SceneView>().is_2d;
    (Selection::primary(world).filter(looks))
        .or_else(|| game_cameras(world, is_2d).first().copied())
        .ok_or(if is_2d {
            "the game has no 2D camera"
        } else {
            "the game has no 3D camera"
        })
}

fn has_subject(world: &World) -> Availability {
    if world.resource::<SceneView>().is_ui {
        return Err("the Scene view shows the UI");
    }
    subject(world).map(drop)
}

fn may_move(world: &World, entity: Entity) -> Availability {
    match () {
        _ if Mark::Locked.covers(world, entity) => Err("it is locked"),
        _ if !Documents::is_in_sight(world, entity) => Err("it is not part of this prefab"),
        _ => Ok(()),
    }
}

/// Shows what the player was seeing.
pub(super) fn start_from_game_camera(world: &mut World) {
    let cameras = [false, true]
        .into_iter()
        .flat_map(|is_2d| game_cameras(world, is_2d));
    if let Some(camera) = { cameras }.next() {
        look_through(world, camera);
    }
}

/// Returns false, and leaves the view where it is, if the entity has no usable place.
fn look_through(world: &mut World, entity: Entity) -> bool {
    let place = world_from_local(world, entity);
    let area = match world.get::<Projection>(entity) {
        Some(Projection::Orthographic(it)) => Some(it.area),
        _ => None,
    };
    let is_2d = world.get::<Camera2d>(entity).is_some();
    let mut view = world.resource_mut::<SceneView>();
    view.is_2d = is_2d;
    if !place.affine().matrix3.determinant().is_normal() {
        return false;
    }
    let centre = place.transform_point(area.unwrap_or_default().center().extend(0.0));
    let eye = place.compute_transform().with_translation(centre);
    let size = view.size();
    let seen = area.map_or(size, |it| it.size() * eye.scale.truncate().abs());
    if !eye.is_finite() || !seen.is_finite() {
        return false;
    }
    let units_per_px = (seen / size).max_element();
    if is_2d {
        let factor = units_per_px / view.flat.units_per_px;
        view.flat.zoom(factor, Vec2::ZERO);
        view.flat.centre = centre.truncate();
    } else if area.is_some() {
        view.orbit = Orbit::from_eye(eye).flattened(units_per_px * size.y);
    } else {
        view.orbit = Orbit::from_eye(eye);
    }
    true
}

fn align_view(world: &mut World, params: Params) -> Result<(), ActionError> {
    let entity = params.find(world)?;
    let was_2d = world.resource::<SceneView>().is_2d;
    if !look_through(world, entity) {
        world.resource_mut::<SceneView>().is_2d = was_2d;
        let name = describe(world, entity);
        return Err(ActionError::failed(format!(
            "{name} has no direction to look in: check its scale"
        )));
    }
    let mut view = world.resource_mut::<SceneView>();
    (view.is_ui, view.was_moved) = (false, true);
    Ok(())
}

fn align_camera(world: &mut World, params: Params) -> Result<(), ActionError> {
    let entity = params.find(world)?;
    let name = describe(world, entity);
    may_move(world, entity)
        .map_err(|why| ActionError::failed(format!("cannot move {name}: {why}")))?;
    let view = world.resource::<SceneView>();
    let sight = view
        .sight()
        .ok_or_else(|| ActionError::failed("the Scene view has not been shown yet"))?;
    let mut eye = sight.eye();
    if sight.is_2d() {
        // Its depth decides which sprites it sees.
        eye.translation.z = world_from_local(world, entity).translation().z;
    }
    let above = parent(world, entity)
        .map(|it| world_from_local(world, it))
        .unwrap_or_default();
    if !above.affine().matrix3.determinant().is_normal() {
        return Err(ActionError::failed(format!(
            "{name} cannot be moved under a parent of zero scale"
        )));
    }
    let from = world.get::<Transform>(entity).copied().unwrap_or_default();
    let local_from_world = above.affine().inverse();
    let to = from
        .with_translation(local_from_world.transform_point3(eye.translation))
        .looking_to(
            local_from_world.transform_vector3(*eye.forward()),
            local_from_world.transform_vector3(*eye.up()),
        );
    let edits = Edit::transform(RuntimeId::of(world, entity), from, to);
    commit(
        world,
        Transaction::new(format!("Align {name} to the view"), edits),
    )?;
    Ok(())
}

pub(super) fn plugin(app: &mut App) {
    app.add_action(
        Action::new("view.align_to_camera", "Align view to camera", align_view)
            .description("Has the Scene view look from where a camera or a light is")
            .shortcut("0")
            .menu("View", 1)
            .offered_if(has_subject),
    )
    .add_action(
        Action::new("view.align_camera", "Align camera to view", align_camera)
            .description("Moves and turns a camera or a light to where the Scene view looks from")
            .shortcut("Ctrl+Shift+F")
            .menu("View", 2)
            .offered_if(has_subject),
    );
}
