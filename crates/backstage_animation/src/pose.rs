//! Shows the open clip on the scene, and takes it off again.
//!
//! The pose is on only while panels are drawn and while the frame is rendered. Each action and each
//! edit takes it off first, so no file, copy or checkpoint ever holds it.

use std::{any::TypeId, collections::HashMap};

use backstage_core::{
    guest::on_withdraw,
    schedule::{EditorFrame, EditorReveal, EditorSystems},
};
use backstage_runtime::{
    animation::{Timeline, Track, targets_below},
    scene::{ComponentLimits, reflection::copy},
};
use bevy::{
    animation::{AnimatedBy, AnimationEntityMut, AnimationTargetId},
    mesh::morph::MorphWeights,
    prelude::*,
    reflect::Typed,
};

use crate::{
    properties::{component_of, overlap},
    session::{ClipFile, Preview, Session},
};

/// A component, and a path into it.
type Field = (TypeId, String);

#[derive(Resource, Default)]
struct Pose {
    is_on: bool,
    /// What each posed field holds otherwise.
    rests: Vec<(Entity, Field, Box<dyn Reflect>)>,
    /// The game's players, which would overwrite the pose.
    players: Vec<(Entity, AnimationPlayer)>,
}

/// The field that a curve sets. A clip that has yet to follow its timeline may have a curve of no track.
fn field_of(world: &World, curve: &VariableCurve, tracks: &[&Track]) -> Option<Field> {
    let EvaluatorId::ComponentField(id) = curve.0.evaluator_id() else {
        return Some((TypeId::of::<MorphWeights>(), "weights".to_owned()));
    };
    let (component, number) = **id;
    let own = Transform::type_info().as_struct().ok()?.field_at(number);
    let path = match own.filter(|_| component == TypeId::of::<Transform>()) {
        Some(field) => field.name(),
        None => {
            let is_its = |it: &&&Track| {
                it.field_number() == number && component_of(world, it) == Some(component)
            };
            &tracks.iter().find(is_its)?.field
        }
    };
    Some((component, path.to_owned()))
}

fn tracks_by_target<'a>(
    world: &'a World,
    file: &ClipFile,
) -> HashMap<AnimationTargetId, Vec<&'a Track>> {
    let timelines = world.resource::<Assets<Timeline>>();
    let timeline = file
        .timeline
        .as_ref()
        .and_then(|it| timelines.get(&it.handle));
    let mut tracks = HashMap::<_, Vec<_>>::new();
    for track in timeline.into_iter().flat_map(|it| &it.tracks) {
        tracks.entry(track.target_id()).or_default().push(track);
    }
    tracks
}

/// Poses the scene afresh, if the preview is on.
pub(crate) fn apply(world: &mut World) {
    withdraw(world);
    let session = Session::of(world);
    let is_wanted = session.preview() != Preview::Off && Session::can_pose(world).is_ok();
    let (Some(file), Some(root), true) = (&session.file, Session::root(world), is_wanted) else {
        return;
    };
    let Some(clip) = world.resource::<Assets<AnimationClip>>().get(&file.clip) else {
        return;
    };
    let (time, tracks) = (session.time, tracks_by_target(world, file));
    let (mut rests, mut work) = (Vec::new(), Vec::new());
    let types = world.resource::<AppTypeRegistry>().clone();
    for (entity, id) in targets_below(world, root) {
        let tracks = tracks.get(&id).map_or(&[][..], Vec::as_slice);
        // Only what can be taken off again is put on.
        for curve in clip.curves_for_target(id).into_iter().flatten() {
            if let Some(field) = field_of(world, curve, tracks)
                && let Ok(whole) = world.get_reflect(entity, field.0)
                && let Ok(rest) = whole.reflect_path(&*field.1)
                && let Some(rest) = copy(rest, &types.read())
            {
                rests.push((entity, field, rest));
                work.push((entity, curve.clone()));
            }
        }
    }
    let mut pose = world.resource_mut::<Pose>();
    (pose.is_on, pose.rests) = (true, rests);
    // As Bevy's player does for a single clip.
    let mut entities = world.query::<AnimationEntityMut>();
    for (entity, VariableCurve(curve)) in work {
        let mut evaluator = curve.create_evaluator();
        if curve.apply(&mut *evaluator, time, 1.0, default()).is_ok()
            && let Ok(entity) = entities.get_mut(world, entity)
        {
            let _ = evaluator.commit(entity);
        }
    }
    // Keys can be typed too, and a curve can pass through what no key holds.
    world.resource_scope(|world, pose: Mut<Pose>| {
        for (entity, field, rest) in &pose.rests {
            let posed = world.get_reflect(*entity, field.0);
            if posed.is_ok_and(|it| objection(world, *entity, it).is_some()) {
                put_back(world, *entity, field, &**rest);
            }
        }
    });
}

/// Why Bevy would not survive this value of a component.
pub(crate) fn objection(
    world: &World,
    entity: Entity,
    value: &dyn Reflect,
) -> Option<&'static str> {
    world.get_resource::<ComponentLimits>()?.0(world, entity, value)
}

fn put_back(world: &mut World, entity: Entity, (component, path): &Field, rest: &dyn Reflect) {
    if let Ok(mut whole) = world.get_reflect_mut(entity, *component)
        && let Ok(field) = whole.reflect_path_mut(&**path)
    {
        // Fails only if something has given the field another type since.
        let _ = field.try_apply(rest.as_partial_reflect());
    }
}

fn apply_for_rendering(world: &mut World) {
    apply(world);
    let posed = world.resource::<Pose>().rests.iter();
    let players = Vec::from_iter(posed.filter_map(|it| world.get::<AnimatedBy>(it.0).copied()));
    for AnimatedBy(entity) in players {
        if let Some(mut player) = world.get_mut::<AnimationPlayer>(entity) {
            let player = std::mem::take(player.bypass_change_detection());
            world.resource_mut::<Pose>().players.push((entity, player));
        }
    }
}

pub(crate) fn withdraw(world: &mut World) {
    if !is_on(world) {
        return;
    }
    let Pose { rests, players, .. } = std::mem::take(&mut *world.resource_mut());
    for (entity, field, rest) in rests {
        put_back(world, entity, &field, &*rest);
    }
    // A player is listed once for each field, and only the first has its animations.
    for (entity, player) in players.into_iter().rev() {
        if let Some(mut slot) = world.get_mut::<AnimationPlayer>(entity) {
            *slot.bypass_change_detection() = player;
        }
    }
}

pub(crate) fn is_on(world: &World) -> bool {
    world.resource::<Pose>().is_on
}

/// Whether the pose has a part in a field.
pub(crate) fn covers(world: &World, entity: Entity, component: TypeId, path: &str) -> bool {
    let mut rests = world.resource::<Pose>().rests.iter();
    rests.any(|(posed, field, _)| {
        (*posed, field.0) == (entity, component) && overlap(&field.1, path)
    })
}

pub(crate) fn plugin(app: &mut App) {
    let around_panels = (
        apply.after(EditorSystems::Input).before(EditorSystems::Ui),
        withdraw
            .after(EditorSystems::Ui)
            .before(EditorSystems::Apply),
    );
    app.init_resource::<Pose>()
        .add_systems(EditorFrame, around_panels)
        .add_systems(EditorReveal, apply_for_rendering);
    on_withdraw(app, withdraw);
}
