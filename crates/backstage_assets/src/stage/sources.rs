//! The [`Exhibit`] of a model, of a material, and of a scene or a prefab.

use std::collections::HashMap;

use backstage_core::asset_folder::split_label;
use backstage_scene::Sketch;
use bevy::{ecs::entity::EntityHashMap, mesh::skinning::SkinnedMesh, prelude::*};
use serde_json::Value;

use super::{Exhibit, exhibit::Clip, material_component, piece::Piece};
use crate::parts;

/// Records and nodes beyond these are left out, since they are read within one frame.
const MOST_PIECES: usize = 10_000;

impl Exhibit {
    /// A glTF, or the part of it that `path` names.
    pub(super) fn of_model(
        world: &mut World,
        model: &Handle<Gltf>,
        json: &Value,
        path: &str,
    ) -> Result<Self, String> {
        let server = world.resource::<AssetServer>().clone();
        let part = |label: &str| {
            server.get_handle_untyped(model.path()?.clone().with_label(label.to_owned()))
        };
        let label = split_label(path).1.unwrap_or_default();
        let missing = || format!("it has no `{label}`, or its import settings leave that out");
        let mut exhibit = Self::default();
        if label.starts_with("Material") {
            return Ok(Self::of_material(world, part(label).ok_or_else(missing)?));
        } else if label.starts_with("Texture") {
            let image = part(label)
                .and_then(|it| it.try_typed().ok())
                .ok_or_else(missing)?;
            exhibit.pieces.push(Piece {
                sprite: Some(Sprite::from_image(image)),
                ..default()
            });
        } else if label.starts_with("Mesh") {
            let material =
                parts::material_of(json, label).and_then(|it| part(&format!("Material{it}")));
            exhibit.pieces.push(Piece {
                mesh: Some(
                    part(label)
                        .and_then(|it| it.try_typed().ok())
                        .ok_or_else(missing)?,
                ),
                material: material.or_else(|| plain_material(world)),
                ..default()
            });
        } else {
            let gltf = world
                .resource::<Assets<Gltf>>()
                .get(model)
                .ok_or("it has not loaded")?;
            let scene = match label.starts_with("Scene") {
                true => part(label).and_then(|it| it.try_typed().ok()),
                false => gltf.default_scene.as_ref().or(gltf.scenes.first()).cloned(),
            };
            exhibit.add_model(world, &scene.ok_or("it has no scene")?, None);
            let named = parts::parts_of(json)
                .into_iter()
                .filter(|it| it.kind == "Clip");
            for (part, clip) in named.zip(&gltf.animations) {
                let seconds = world
                    .get_resource::<Assets<AnimationClip>>()
                    .and_then(|it| it.get(clip));
                exhibit.clips.extend(seconds.map(|it| Clip {
                    name: part.name,
                    label: part.label,
                    handle: clip.clone(),
                    seconds: it.duration(),
                }));
            }
        }
        Ok(exhibit)
    }

    /// A sphere with a material, or a disc if that is for 2D. Of any other asset, nothing.
    pub fn of_material(world: &mut World, material: UntypedHandle) -> Self {
        let is_2d = material_component(world, &material, false).is_none();
        let mut mesh = match is_2d {
            true => Circle::new(64.0).mesh().resolution(64).build(),
            // With its poles above and below.
            false => Sphere::new(1.0)
                .mesh()
                .uv(48, 24)
                .rotated_by(Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2)),
        };
        // For normal maps.
        let _ = mesh.generate_tangents();
        let is_material = material_component(world, &material, is_2d).is_some();
        let mesh = world
            .get_resource_mut::<Assets<Mesh>>()
            .filter(|_| is_material)
            .map(|mut it| it.add(mesh));
        Self {
            pieces: vec![Piece {
                mesh,
                is_2d,
                material: Some(material),
                ..default()
            }],
            is_material: true,
            ..default()
        }
    }

    pub(super) fn of_sketch(world: &mut World, sketch: &mut Sketch) -> Self {
        let mut exhibit = Self {
            is_cut: sketch.entities().len() > MOST_PIECES,
            ..default()
        };
        let entities = Vec::from_iter(sketch.entities().take(MOST_PIECES));
        let mut children: HashMap<Option<&str>, Vec<usize>> = HashMap::new();
        for (index, entity) in entities.iter().enumerate() {
            children
                .entry(entity.parent.as_deref())
                .or_default()
                .push(index);
        }
        // The pieces of each model's nodes, by the piece of the model and their name paths.
        let mut nodes = HashMap::new();
        let tops = children.remove(&None).unwrap_or_default();
        let mut waiting = Vec::from_iter(tops.into_iter().rev().map(|it| (it, None)));
        while let Some((index, parent)) = waiting.pop() {
            let entity = &entities[index];
            let at = match &entity.node {
                Some(node) => match nodes.get(&(parent, node.clone())) {
                    Some(at) => *at,
                    None => continue,
                },
                None => {
                    let piece = Piece::named(entity.name.as_deref().unwrap_or_default());
                    exhibit.pieces.push(Piece { parent, ..piece });
                    exhibit.pieces.len() - 1
                }
            };
            let piece = &mut exhibit.pieces[at];
            for value in sketch.components(world, index, piece.transform, Piece::wants) {
                piece.take(&*value);
            }
            if entity.is_removed {
                piece.visibility = Visibility::Hidden;
            }
            if let Some(model) = piece.model.take() {
                let added = exhibit.add_model(world, &model, Some(at));
                nodes.extend(added.into_iter().map(|(path, it)| ((Some(at), path), it)));
            }
            let below = children
                .remove(&Some(entity.id.as_str()))
                .unwrap_or_default();
            waiting.extend(below.into_iter().rev().map(|it| (it, Some(at))));
        }
        exhibit
    }

    /// Returns the name path and the position of each node.
    fn add_model(
        &mut self,
        world: &World,
        model: &Handle<Scene>,
        parent: Option<usize>,
    ) -> Vec<(String, usize)> {
        let Some(scene) = world
            .get_resource::<Assets<Scene>>()
            .and_then(|it| it.get(model))
        else {
            return Vec::new();
        };
        let room = MOST_PIECES.saturating_sub(self.pieces.len());
        let mut nodes = if room > 0 {
            Sketch::nodes_of(scene)
        } else {
            Vec::new()
        };
        self.is_cut |= room == 0 || nodes.len() > room;
        nodes.truncate(room);
        let places: EntityHashMap<_> = nodes
            .iter()
            .map(|it| it.1)
            .zip(self.pieces.len()..)
            .collect();
        for (_, entity) in &nodes {
            let node = scene.world.entity(*entity);
            let skin = node.get::<SkinnedMesh>().and_then(|skin| {
                let joints = skin.joints.iter().map(|it| places.get(it).copied());
                Some((
                    skin.inverse_bindposes.clone(),
                    joints.collect::<Option<_>>()?,
                ))
            });
            let own_parent = node
                .get::<ChildOf>()
                .and_then(|it| places.get(&it.parent()).copied());
            self.pieces.push(Piece {
                parent: own_parent.or(parent),
                skin,
                ..Piece::of_node(node)
            });
        }
        nodes
            .into_iter()
            .map(|(path, it)| (path, places[&it]))
            .collect()
    }
}

fn plain_material(world: &mut World) -> Option<UntypedHandle> {
    let mut materials = world.get_resource_mut::<Assets<StandardMaterial>>()?;
    Some(materials.add(StandardMaterial::default()).untyped())
}
