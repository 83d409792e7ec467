//! Keeps the last good shader of each graph, and has materials draw with it.

use std::{collections::HashMap, sync::Arc};

use bevy::prelude::*;

use super::{
    GraphMaterial, Program, ShaderGraph, ShaderNodes,
    material::{Compiled, STAND_IN},
};
use crate::{graph::InputSource, images::can_bind};

/// What each graph last compiled to.
#[derive(Resource, Debug, Default)]
pub struct ShaderPrograms(HashMap<AssetId<ShaderGraph>, Compiled>);

impl ShaderPrograms {
    /// None for a graph that has not compiled yet.
    pub fn get(&self, graph: impl Into<AssetId<ShaderGraph>>) -> Option<&Program> {
        self.0.get(&graph.into()).map(|it| &*it.0)
    }

    /// A graph keeps its shader's handle, so that Bevy replaces its pipelines and adds none.
    fn keep(
        &mut self,
        graph: AssetId<ShaderGraph>,
        program: Program,
        shaders: &mut Assets<Shader>,
    ) {
        let old = self.0.get(&graph);
        if old.is_some_and(|it| *it.0 == program) {
            return;
        }
        let shader = old.map_or_else(|| shaders.reserve_handle(), |it| it.1.clone());
        if old.is_none_or(|it| it.0.wgsl != program.wgsl) {
            // The handle is strong, so its id is valid.
            let _ = shaders.insert(
                &shader,
                Shader::from_wgsl(program.wgsl.clone(), format!("shader graph {graph}")),
            );
        }
        self.0.insert(graph, (Arc::new(program), shader));
    }
}

fn follow_assets(
    mut events: MessageReader<AssetEvent<ShaderGraph>>,
    (graphs, images, library): (
        Res<Assets<ShaderGraph>>,
        Res<Assets<Image>>,
        Res<ShaderNodes>,
    ),
    server: Res<AssetServer>,
    mut programs: ResMut<ShaderPrograms>,
    mut shaders: ResMut<Assets<Shader>>,
    mut materials: ResMut<Assets<GraphMaterial>>,
    mut complaints: Local<HashMap<AssetId<ShaderGraph>, String>>,
) {
    for event in events.read() {
        let (AssetEvent::Added { id } | AssetEvent::Modified { id } | AssetEvent::Removed { id }) =
            *event
        else {
            continue;
        };
        let last = complaints.remove(&id);
        match graphs
            .get(id)
            .map(|it| it.compile(&library).map_err(|it| it.to_string()))
        {
            Some(Ok(program)) => programs.keep(id, program, &mut shaders),
            Some(Err(why)) => {
                if last.as_ref() != Some(&why) {
                    let name = server
                        .get_path(id)
                        .map_or("A shader graph".into(), |it| format!("`{it}`"));
                    warn!("{name} does not compile: {why}");
                }
                complaints.insert(id, why);
            }
            None => _ = programs.0.remove(&id),
        }
    }
    let bound = materials.iter().filter_map(|(id, material)| {
        let can_bind = |it: &Handle<Image>| can_bind(it, &images, &server);
        Some((
            id,
            material.bound_to(programs.0.get(&material.shader.id()), can_bind)?,
        ))
    });
    for (id, material) in Vec::from_iter(bound) {
        // It was there a moment ago.
        let _ = materials.insert(id, material);
    }
}

pub(super) fn plugin(app: &mut App) {
    let mut plain = ShaderGraph {
        is_lit: false,
        ..default()
    };
    plain.graph.nodes[0].set(
        "Color",
        Some(InputSource::Value(Vec4::new(1.0, 0.0, 1.0, 1.0))),
    );
    if let Ok(program) = plain.compile(&default()) {
        let shader = Shader::from_wgsl(program.wgsl, "shader graph stand-in");
        let _ = app
            .world_mut()
            .resource_mut::<Assets<Shader>>()
            .insert(&STAND_IN, shader);
    }
    let is_in_use = |graphs: Res<Assets<ShaderGraph>>, programs: Res<ShaderPrograms>| {
        !graphs.is_empty() || !programs.0.is_empty()
    };
    // An editor keeps this schedule running while the game is frozen.
    app.init_resource::<ShaderPrograms>()
        .add_systems(SpawnScene, follow_assets.run_if(is_in_use));
}
