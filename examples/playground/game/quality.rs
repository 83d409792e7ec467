//! Cheaper graphics where there is no GPU, as on a build server.

use backstage_runtime::prelude::*;
use bevy::{
    anti_alias::fxaa::Fxaa,
    light::{DirectionalLightShadowMap, ShadowFilteringMethod},
    prelude::*,
    render::renderer::RenderAdapterInfo,
};

/// What the drivers that draw on the CPU call themselves.
const SOFTWARE_RENDERERS: [&str; 3] = ["llvmpipe", "SwiftShader", "Microsoft Basic Render"];

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, shrink_shadows.run_if(draws_in_software))
        .add_observer(simplify_camera);
}

fn draws_in_software(adapter: Option<Res<RenderAdapterInfo>>) -> bool {
    adapter.is_some_and(|adapter| {
        SOFTWARE_RENDERERS
            .iter()
            .any(|name| adapter.name.contains(name))
    })
}

fn shrink_shadows(mut shadow_map: ResMut<DirectionalLightShadowMap>) {
    shadow_map.size = 1024;
}

/// Multisampling alone takes two thirds of a frame that is drawn on the CPU.
fn simplify_camera(
    ready: On<SceneFileReady>,
    mut commands: Commands,
    adapter: Option<Res<RenderAdapterInfo>>,
    scenes: Query<&SceneFileInstance>,
    cameras: Query<Entity, With<Camera3d>>,
) {
    if draws_in_software(adapter)
        && let Ok(scene) = scenes.get(ready.entity)
    {
        for camera in cameras.iter_many(scene.entities()) {
            commands.entity(camera).insert((
                Msaa::Off,
                Fxaa::default(),
                ShadowFilteringMethod::Hardware2x2,
            ));
        }
    }
}
