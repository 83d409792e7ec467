//! Opening a graph, exporting its WGSL, and making a material of it.

use std::fs;

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, ActionWorldExt, Effect},
    asset_folder::{AssetFolder, write_atomically},
    naming::numbered,
    notices::Notices,
    selection::Selection,
};
use backstage_runtime::{
    MATERIAL_EXTENSION,
    shader::{GraphMaterial, Program, SHADER_EXTENSION},
};
use backstage_ui::AssetSelection;
use backstage_undo::{Documents, create_asset_file};
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    file::{self, ShaderFile},
    panel,
};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Graph {
    /// A `*.shader.ron`. Left out, the one in the Shader panel.
    path: Option<String>,
}

impl Graph {
    fn find(self, world: &mut World) -> Result<ShaderFile, ActionError> {
        match self.path {
            Some(path) => file::open(world, &path),
            None => panel::open_file(world)
                .ok_or_else(|| ActionError::failed("no shader graph is open")),
        }
    }
}

fn compile(world: &World, file: &ShaderFile) -> Result<Program, ActionError> {
    (file.value(world).compile(world.resource()))
        .map_err(|why| ActionError::failed(format!("`{}` does not compile: {why}", file.path)))
}

/// Its path without the extensions.
fn stem(file: &ShaderFile) -> &str {
    let end = file.path.len().saturating_sub(SHADER_EXTENSION.len() + 1);
    let has_extension = file.path.to_ascii_lowercase().ends_with(SHADER_EXTENSION);
    file.path
        .get(..end)
        .filter(|_| has_extension)
        .unwrap_or(&file.path)
}

fn open(world: &mut World, graph: Graph) -> Result<(), ActionError> {
    let file = graph.find(world)?;
    panel::open(world, file);
    Ok(())
}

fn wgsl(world: &mut World, graph: Graph) -> Result<Value, ActionError> {
    let file = graph.find(world)?;
    Ok(json!({ "wgsl": compile(world, &file)?.wgsl }))
}

/// The first line of an export. Its checksum tells whether the rest is still as it was written for this graph.
fn export_header(file: &ShaderFile, wgsl: &str) -> String {
    let mut sum = blake3::Hasher::new();
    sum.update(stem(file).rsplit('/').next().unwrap_or_default().as_bytes());
    // Git may have changed the ends of lines.
    for line in wgsl.lines() {
        sum.update(line.as_bytes()).update(b"\n");
    }
    let sum = &sum.finalize().to_hex()[..16];
    format!(
        "// Exported from a shader graph, and replaced by the next export unless it is changed. {sum}"
    )
}

fn export(world: &mut World, graph: Graph) -> Result<Value, ActionError> {
    let file = graph.find(world)?;
    let (program, folder) = (compile(world, &file)?, world.resource::<AssetFolder>());
    let is_replaceable = |path: &String| {
        let is_export = fs::read_to_string(folder.locate(path)).is_ok_and(|it| {
            it.split_once('\n')
                .is_some_and(|(first, rest)| first.trim_end() == export_header(&file, rest))
        });
        is_export || Documents::free_path(world, path).is_ok()
    };
    let path = numbered(stem(&file))
        .map(|it| format!("{it}.wgsl"))
        .find(is_replaceable);
    let path = path.ok_or_else(|| ActionError::failed("no name for its WGSL is free"))?;
    let text = format!("{}\n{}", export_header(&file, &program.wgsl), program.wgsl);
    write_atomically(&folder.locate(&path), text.as_bytes())
        .map_err(|error| ActionError::failed(format!("cannot save `{path}`: {error}")))?;
    world
        .resource_mut::<Notices>()
        .info(format!("Exported {path}"));
    Ok(json!({ "path": path }))
}

fn new_material(world: &mut World, graph: Graph) -> Result<Value, ActionError> {
    let file = graph.find(world)?;
    let path = Documents::free_path_like(world, stem(&file), &format!(".{MATERIAL_EXTENSION}"))?;
    create_asset_file(world, &path, &GraphMaterial::new(file.handle.clone()))?;
    if Selection::entities(world).any(|it| world.get::<Mesh3d>(it).is_some()) {
        world.run_action_or_notify("material.assign", json!({ "path": path }));
    } else {
        AssetSelection::set(world, [path.clone()]);
    }
    Ok(json!({ "path": path }))
}

pub(crate) fn plugin(app: &mut App) {
    let is_open = |world: &World| {
        panel::open_file(world)
            .map(drop)
            .ok_or("no shader graph is open")
    };
    for action in [
        Action::new("shader.open", "Open shader graph", open)
            .description("Shows a shader graph in the Shader panel")
            .for_programs(),
        Action::new("shader.wgsl", "WGSL of a shader graph", wgsl)
            .description("Returns the `wgsl` that a graph compiles to")
            .effect(Effect::Reads)
            .for_programs(),
        Action::new("shader.export", "Export WGSL", export)
            .description("Writes a graph's shader beside it, in the place of its last export"),
        Action::new(
            "shader.new_material",
            "New material from graph",
            new_material,
        )
        .description("Makes a material beside a graph, and gives it to the selected meshes"),
    ] {
        app.add_action(action.offered_if(is_open));
    }
}
