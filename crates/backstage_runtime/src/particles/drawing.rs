//! Gives each emitter an entity that draws its particles.
//!
//! That is an entity of its own, since the renderer lets go of an effect's buffers only with its
//! entity. It also keeps bevy_hanabi's components out of copies, checkpoints and files.

use std::collections::HashMap;

use backstage_scene::Scaffolding;
use bevy::{
    camera::visibility::RenderLayers,
    ecs::{entity::EntityHashSet, entity_disabling::Disabled},
    prelude::*,
};
use bevy_hanabi::{EffectAsset, EffectMaterial, EffectProperties, EffectSpawner, ParticleEffect};

use super::{
    ParticleEmitter, ParticlePreview, ParticleSystem,
    effect::{Build, CLOCK, SILENCES},
    emitter,
};
use crate::images::can_bind;

/// The effects that have been made, which all emitters share.
#[derive(Resource, Debug, Default)]
pub struct ParticleEffects(HashMap<Build, Handle<EffectAsset>>);

/// How long a drawing waits for another emitter. bevy_hanabi leaks a little with each that ends.
const MOST_IDLE_FRAMES: u32 = 600;

#[derive(Component)]
struct Drawing {
    idle_frames: u32,
    /// If these change, it is made anew.
    made_for: (Build, Option<Handle<Image>>, RenderLayers),
    /// What its properties hold.
    system: Option<ParticleSystem>,
    time: f32,
    place: GlobalTransform,
}

/// An editor's own emitters are disabled at this point of the frame.
type Emitters<'w, 's> = Query<
    'w,
    's,
    (
        Entity,
        &'static ParticleEmitter,
        Option<&'static RenderLayers>,
        &'static GlobalTransform,
    ),
    Allow<Disabled>,
>;

fn keep_drawings(
    mut commands: Commands,
    emitters: Emitters,
    mut drawings: Query<(
        Entity,
        &mut Scaffolding,
        &mut Drawing,
        &mut EffectProperties,
        Option<&mut EffectSpawner>,
    )>,
    (systems, images, server): (
        Res<Assets<ParticleSystem>>,
        Res<Assets<Image>>,
        Res<AssetServer>,
    ),
    preview: Option<Res<ParticlePreview>>,
    (mut effects, mut assets): (ResMut<ParticleEffects>, ResMut<Assets<EffectAsset>>),
) {
    let wanted = |system: &ParticleSystem, layers: Option<&RenderLayers>| {
        let texture = system
            .texture
            .clone()
            .filter(|it| can_bind(it, &images, &server));
        (
            Build::of(system, texture.is_some()),
            texture,
            layers.cloned().unwrap_or_default(),
        )
    };
    let (mut served, mut idle) = (EntityHashSet::new(), Vec::new());
    for (entity, mut role, mut drawing, mut properties, spawner) in &mut drawings {
        if !emitters.contains(role.owner) && drawing.idle_frames < MOST_IDLE_FRAMES {
            // With this time, its next emitter counts as placed.
            (role.owner, drawing.time) = (Entity::PLACEHOLDER, f32::MAX);
            drawing.idle_frames += 1;
            properties.set(SILENCES[0], Vec4::new(f32::MIN, f32::MAX, 0.0, 0.0).into());
            idle.push((role, drawing));
            continue;
        }
        let found = emitters
            .get(role.owner)
            .ok()
            .and_then(|it| Some((it, systems.get(&it.1.system)?)));
        let Some(((_, emitter, _, place), system)) =
            found.filter(|(it, system)| wanted(system, it.2) == drawing.made_for)
        else {
            commands.entity(entity).try_despawn();
            continue;
        };
        served.insert(role.owner);
        if drawing.system.as_ref() != Some(system) {
            (system.properties().into_iter())
                .for_each(|(name, it)| properties.set(&name, it.into()));
            drawing.system = Some(system.clone());
        }
        let previewed = preview
            .as_ref()
            .filter(|it| it.system == emitter.system.id());
        let time = Some(previewed.map_or(emitter.time, |it| it.time))
            .filter(|it| it.is_finite())
            .unwrap_or_default();
        // An emitter that is moved while its time stands still is being placed, and leaves no trail.
        let is_placed = time < drawing.time
            || (*place != drawing.place && (time == drawing.time || previewed.is_some()));
        let clock = Vec4::new(
            time,
            (emitter.seed % (1 << 24)) as f32,
            (system.follows_emitter || is_placed).into(),
            0.0,
        );
        properties.set(CLOCK, clock.into());
        let silences = previewed.map_or_else(|| emitter.silences(system), |_| default());
        for (name, two) in SILENCES.into_iter().zip(silences.chunks(2)) {
            properties.set(name, Vec4::from((two[0], two[1])).into());
        }
        (drawing.time, drawing.place) = (time, *place);
        // No frame tells whether the GPU has filled the slots, and with all filled this does nothing.
        spawner.into_iter().for_each(|mut it| it.reset());
    }
    for (entity, emitter, layers, place) in emitters.iter().filter(|it| !served.contains(&it.0)) {
        let Some(made_for) = systems.get(&emitter.system).map(|it| wanted(it, layers)) else {
            continue;
        };
        if let Some(at) = idle.iter().position(|it| it.1.made_for == made_for) {
            let (mut role, mut drawing) = idle.swap_remove(at);
            (role.owner, drawing.idle_frames) = (entity, 0);
            continue;
        }
        let (build, texture, layers) = made_for.clone();
        let effect = effects
            .0
            .entry(build)
            .or_insert_with(|| assets.add(build.effect()));
        let material = EffectMaterial {
            images: Vec::from_iter(texture),
        };
        let drawing = Drawing {
            idle_frames: 0,
            made_for,
            system: None,
            time: 0.0,
            place: *place,
        };
        commands.spawn((
            Scaffolding { owner: entity },
            drawing,
            ParticleEffect::new(effect.clone()),
            EffectProperties::default(),
            material,
            layers,
        ));
    }
}

/// A drawing is no child of its emitter, where a game would come across it.
fn follow_emitters(
    mut drawings: Query<(&Scaffolding, &mut GlobalTransform, &mut Visibility), With<Drawing>>,
    emitters: Query<(&GlobalTransform, &InheritedVisibility), Without<Drawing>>,
) {
    for (role, mut place, mut visibility) in &mut drawings {
        let emitter = emitters.get(role.owner).ok();
        let shown = emitter.filter(|it| it.1.get());
        visibility.set_if_neq(shown.map_or(Visibility::Hidden, |_| Visibility::Inherited));
        emitter.inspect(|it| _ = place.set_if_neq(*it.0));
    }
}

pub(super) fn add_to(app: &mut App) {
    app.init_resource::<ParticleEffects>()
        .add_systems(SpawnScene, keep_drawings.after(emitter::advance))
        .add_systems(
            PostUpdate,
            follow_emitters.after(TransformSystems::Propagate),
        );
}
