//! Keeps the game's debug lines on screen while it is frozen.
//!
//! Bevy's immediate gizmos last for one frame, and the systems that draw them stop with the game.
//! So the lines of its last frame are held as retained gizmos, less those that are still being drawn.

use std::{any::TypeId, collections::HashSet};

use backstage_core::{
    guest::{despawn_editor_only, spawn_editor_only},
    schedule::{EditorFrame, EditorSystems, OnCheckpoint, OnRestore},
    state::editor_is_awake,
};
use backstage_play::game_runs_this_frame;
use backstage_undo::{DocumentId, Documents};
use bevy::{gizmos::GizmoHandles, prelude::*};

/// The lines of each group of gizmos.
type Lines = Vec<(TypeId, GizmoAsset)>;

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Running,
    /// The first frozen frame shows which lines come from systems that go on running.
    JustFrozen,
    Frozen,
}

#[derive(Resource, Default)]
struct Held {
    stage: Stage,
    lines: Lines,
    at_checkpoint: Lines,
    /// The lines go with the scene in which they were drawn.
    scene: Option<DocumentId>,
    entities: Vec<Entity>,
}

fn last_frame(world: &World) -> Lines {
    let groups = world
        .get_resource::<GizmoHandles>()
        .into_iter()
        .flat_map(|it| it.handles());
    let lines = groups.filter_map(|(group, handle)| {
        let assets = world.get_resource::<Assets<GizmoAsset>>()?;
        Some((*group, assets.get(handle.as_ref()?)?.clone()))
    });
    lines.collect()
}

/// Takes out of `held` each line and each strip that is also in `live`.
fn subtract(held: &mut GizmoAsset, live: &GizmoAsset) {
    fn keep(
        points: &mut Vec<Vec3>,
        colors: &mut Vec<LinearRgba>,
        live: &[Vec3],
        split: fn(&[Vec3]) -> Vec<&[Vec3]>,
    ) {
        let key = |piece: &[Vec3]| -> Vec<_> {
            piece
                .iter()
                .map(|it| it.to_array().map(f32::to_bits))
                .collect()
        };
        let live: HashSet<_> = split(live).into_iter().map(key).collect();
        let stays = |piece: &[Vec3]| std::iter::repeat_n(!live.contains(&key(piece)), piece.len());
        let kept: Vec<_> = split(points).into_iter().flat_map(stays).collect();
        let (mut of_points, mut of_colors) = (kept.iter(), kept.iter());
        points.retain(|_| of_points.next() == Some(&true));
        colors.retain(|_| of_colors.next() == Some(&true));
    }
    let held = &mut **held;
    keep(
        &mut held.list_positions,
        &mut held.list_colors,
        &live.list_positions,
        |it| it.chunks(2).collect(),
    );
    keep(
        &mut held.strip_positions,
        &mut held.strip_colors,
        &live.strip_positions,
        |it| it.split_inclusive(|point| point.is_nan()).collect(),
    );
}

impl Held {
    fn hide(&mut self, world: &mut World) {
        self.entities
            .drain(..)
            .for_each(|it| despawn_editor_only(world, it));
    }

    fn show(&mut self, world: &mut World) {
        for (group, lines) in &self.lines {
            let store = world.get_resource::<GizmoConfigStore>();
            let config = store.and_then(|it| Some(it.get_config_dyn(group)?.0.clone()));
            if let Some(config) = config.filter(|it| it.enabled) {
                let gizmo = Gizmo {
                    handle: world.add_asset(lines.clone()),
                    line_config: config.line,
                    depth_bias: config.depth_bias,
                };
                self.entities
                    .push(spawn_editor_only(world, (gizmo, config.render_layers)));
            }
        }
    }

    fn follow(&mut self, world: &mut World) {
        let scene = world.resource::<Documents>().active_scene();
        match self.stage {
            _ if game_runs_this_frame(world) => (self.stage, self.lines) = default(),
            Stage::Running => (self.stage, self.lines) = (Stage::JustFrozen, last_frame(world)),
            Stage::JustFrozen => {
                for (group, live) in last_frame(world) {
                    let held = self.lines.iter_mut().filter(|(it, _)| *it == group);
                    held.for_each(|(_, held)| subtract(held, &live));
                }
                self.lines.retain(|(_, it)| {
                    !it.list_positions.is_empty() || !it.strip_positions.is_empty()
                });
                (self.stage, self.scene) = (Stage::Frozen, Some(scene));
                self.hide(world);
            }
            Stage::Frozen => {
                let scene = *self.scene.get_or_insert(scene);
                if world.resource::<Documents>().get(scene).is_none() {
                    self.lines.clear();
                }
            }
        }
        if self.lines.is_empty() || Documents::isolated(world).is_some() {
            self.hide(world);
        } else if self.entities.is_empty() {
            self.show(world);
        }
    }
}

fn follow(world: &mut World) {
    world.resource_scope(|world, mut held: Mut<Held>| held.follow(world));
}

fn remember(mut held: ResMut<Held>) {
    held.at_checkpoint = held.lines.clone();
}

fn restore(world: &mut World) {
    world.resource_scope(|world, mut held: Mut<Held>| {
        held.hide(world);
        held.lines = std::mem::take(&mut held.at_checkpoint);
        (held.stage, held.scene) = (Stage::Frozen, None);
    });
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Held>()
        .add_systems(
            EditorFrame,
            follow.run_if(editor_is_awake).after(EditorSystems::Freeze),
        )
        .add_systems(OnCheckpoint, remember)
        .add_systems(OnRestore, restore);
}
