//! Adds each component that can be added, with its defaults, to each kind of entity in a rendered world.

use backstage_scene::ComponentType;
use backstage_testing::Harness;
use bevy::{camera::RenderTarget, prelude::*, render::render_resource::TextureFormat};
use bevy_backstage::{json, prelude::*};

use crate::{
    checks::{Checks, SUMMARY},
    games::Game,
};

const HOLDERS: [&str; 5] = ["Eye", "Box", "Lamp", "Label", "Nothing"];

fn spawn_holders(world: &mut World) {
    let picture = world.add_asset(Image::new_target_texture(
        32,
        32,
        TextureFormat::Rgba8UnormSrgb,
        None,
    ));
    let mesh = Mesh3d(world.add_asset(Cuboid::default()));
    let material = MeshMaterial3d(world.add_asset::<StandardMaterial>(Color::WHITE));
    let [eye, cube, lamp, label, nothing] = HOLDERS.map(Name::new);
    let target = RenderTarget::Image(picture.into());
    let eye = world
        .spawn((
            eye,
            Camera3d::default(),
            target,
            Transform::from_xyz(0.0, 0.0, 3.0),
        ))
        .id();
    world.spawn((cube, mesh, material));
    world.spawn((lamp, DirectionalLight::default()));
    world.spawn((label, Text::new("a"), UiTargetCamera(eye)));
    world.spawn((nothing, Transform::IDENTITY));
}

/// Leaves out so many components, in the order of their names.
pub fn run(skipped: usize) {
    let mut editor = Harness::builder()
        .in_folder(".")
        .rendering()
        .start_without_editor(|app| Game::Extend.add_to(app));
    spawn_holders(editor.world_mut());
    editor.wait_for("the editor", |it| {
        **it.resource::<State<EditorState>>() == EditorState::Open
    });
    let mut kinds = ComponentType::all(editor.world());
    kinds.sort_by_key(ComponentType::full_name);
    let (mut checks, mut added) = (Checks::default(), 0);
    for (index, kind) in kinds.iter().enumerate().skip(skipped) {
        println!("component {index}: {}", kind.full_name());
        let add = |holder: &&&str| {
            let params = json!({ "entity": holder, "component": kind.full_name() });
            editor
                .world_mut()
                .run_action("entity.add_component", params)
                .is_ok()
        };
        let count = HOLDERS.iter().filter(add).count();
        if count > 0 {
            editor.frames(4);
            for position in [0, count, 0] {
                editor.act("history.jump", json!({ "position": position }));
            }
            checks.after_frame(editor.world());
        }
        added += count;
    }
    assert!(added > 500 || skipped > 0, "only {added} could be added");
    println!("\n{SUMMARY} {added} additions");
}
