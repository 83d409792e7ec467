//! The Scene view's cameras, picking and drawing, its UI mode, and the Game view's screens.

mod drawing;
mod navigation;
mod picking;
mod screens;
mod ui_mode;

use backstage_core::{guest::EditorOnly, marks::Mark};
use backstage_testing::Harness;
use backstage_viewport::{SceneView, Sight};
use bevy::{camera::visibility::VisibleEntities, prelude::*};

fn sight(editor: &Harness) -> Sight {
    editor.world().resource::<SceneView>().sight().unwrap()
}

fn mark(editor: &mut Harness, mark: Mark, name: &str, is_on: bool) {
    let entity = editor.entity(name);
    mark.set(editor.world_mut(), entity, is_on);
    editor.frames(2);
}

/// The editor's active cameras that draw to a texture: that of the view, and then that of the outline.
fn scene_cameras(editor: &mut Harness) -> Vec<Entity> {
    let mut cameras = (editor.world_mut())
        .query_filtered::<(Entity, &Camera, &bevy::camera::RenderTarget), With<EditorOnly>>();
    let mut cameras: Vec<_> = (cameras.iter(editor.world()))
        .filter(|(_, camera, target)| camera.is_active && target.as_image().is_some())
        .map(|(entity, camera, _)| (camera.order, entity))
        .collect();
    cameras.sort();
    cameras.into_iter().map(|(_, entity)| entity).collect()
}

/// The names of the meshes and sprites that the renderer is to draw for a camera.
fn seen_by(editor: &Harness, camera: Entity) -> Vec<String> {
    let world = editor.world();
    let seen = world
        .get::<VisibleEntities>(camera)
        .unwrap()
        .entities
        .values()
        .flatten();
    let is_drawn =
        |it: &&Entity| world.get::<Mesh3d>(**it).is_some() || world.get::<Sprite>(**it).is_some();
    let mut names: Vec<_> = seen
        .filter(is_drawn)
        .filter_map(|it| world.get::<Name>(*it))
        .map(Name::to_string)
        .collect();
    names.sort();
    names
}
