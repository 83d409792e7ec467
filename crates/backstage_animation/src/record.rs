//! What becomes of edits while the scene is posed.
//!
//! One that starts from a posed value would carry the pose into the scene's file. So it becomes a
//! key while recording, and is refused otherwise.

use std::{any::TypeId, collections::HashMap};

use backstage_core::entities::{ancestors, describe};
use backstage_runtime::{
    animation::Timeline,
    scene::reflection::{copy, is_finite, is_same},
};
use backstage_undo::{Edit, EditError, Submit, Transaction, values::set_field};
use bevy::prelude::*;

use crate::{
    keys, pose,
    properties::{self, animatable, overlap},
    session::{Preview, Session},
};

pub(crate) fn divert(
    world: &mut World,
    transaction: Transaction,
    submit: Submit,
) -> Result<(), EditError> {
    let was_posed = pose::is_on(world);
    pose::apply(world);
    let rewritten = rewrite(world, transaction);
    pose::withdraw(world);
    let result = rewritten.and_then(|(transaction, keyed_at)| {
        keyed_at.inspect(|it| Session::seek(world, *it));
        submit(world, transaction)
    });
    if was_posed {
        pose::apply(world);
    }
    result
}

/// An edit that gives a field of a component a value.
struct Setting<'a> {
    entity: Entity,
    component: TypeId,
    path: &'a str,
    value: &'a dyn Reflect,
}

impl<'a> Setting<'a> {
    fn of(world: &World, edit: &'a Edit) -> Option<Self> {
        let (entity, component, path, value) = match edit {
            Edit::Set {
                entity,
                component,
                path,
                value,
            } => (entity, component, &path[..], value),
            Edit::Insert {
                entity,
                component,
                value,
            } => (entity, component, "", value),
            _ => return None,
        };
        Some(Self {
            entity: entity.entity(world)?,
            component: *component,
            path,
            value: &**value,
        })
    }
}

/// Also returns the time of the keys that it sets, if any.
fn rewrite(
    world: &mut World,
    mut transaction: Transaction,
) -> Result<(Transaction, Option<f32>), EditError> {
    let session = Session::of(world);
    let (Some(file), Some(root)) = (&session.file, Session::root(world)) else {
        return Ok((transaction, None));
    };
    let timeline = file.value(world);
    let mut take = Take {
        time: match session.preview() {
            Preview::Playing => keys::snap(&timeline, session.time),
            _ => session.time,
        },
        root,
        timeline,
        components: HashMap::new(),
        recorded: session.last_recorded.clone(),
    };
    let mut has_keyed = false;
    for edit in std::mem::take(&mut transaction.edits) {
        match Setting::of(world, &edit) {
            Some(it) if session.is_recording && take.key(world, &it)? => has_keyed = true,
            Some(it) if pose::covers(world, it.entity, it.component, it.path) => {
                let way_out = match session.is_recording || file.timeline.is_none() {
                    true => "switch Preview off first",
                    false => "switch Record on to key it, or Preview off to edit the scene",
                };
                let (who, clip) = (describe(world, it.entity), file.stem());
                return Err(EditError::new(format!(
                    "that field of {who} is posed by {clip}; {way_out}"
                )));
            }
            _ => transaction.edits.push(edit),
        }
    }
    if has_keyed {
        transaction
            .edits
            .extend(file.change(world, "", take.timeline).edits);
    }
    world.resource_mut::<Session>().last_recorded = take.recorded;
    Ok((transaction, has_keyed.then_some(take.time)))
}

/// The recording of one transaction.
struct Take {
    root: Entity,
    time: f32,
    timeline: Timeline,
    /// As they would be after the edits so far.
    components: HashMap<(Entity, TypeId), Box<dyn Reflect>>,
    recorded: HashMap<usize, Vec4>,
}

impl Take {
    /// Sets the keys that stand for an edit. Returns false, and sets none, if no keys can.
    fn key(&mut self, world: &World, edit: &Setting) -> Result<bool, EditError> {
        let mut line = [edit.entity]
            .into_iter()
            .chain(ancestors(world, edit.entity));
        let live = animatable(world, edit.entity, edit.component);
        let Some(live) = live.filter(|_| line.any(|it| it == self.root)) else {
            return Ok(false);
        };
        if !is_finite(edit.value.as_partial_reflect()) {
            return Err(EditError::new(format!(
                "`{}` must be a finite number",
                edit.path
            )));
        }
        let (place, types) = (
            (edit.entity, edit.component),
            world.resource::<AppTypeRegistry>().clone(),
        );
        let old = self.components.get(&place).map_or(live, |it| &**it);
        let clone = || copy(old.as_partial_reflect(), &types.read());
        let Some((mut new, mut keyed)) = clone().zip(clone()) else {
            return Ok(false);
        };
        set_field(&mut *new, edit.path, edit.value, &types.read())?;
        if let Some(why) = pose::objection(world, edit.entity, &*new) {
            return Err(EditError::new(why));
        }
        let mut paths = properties::paths_in(old.as_partial_reflect());
        paths.retain(|it| overlap(it, edit.path));
        let is_animatable = !paths.is_empty();
        paths.retain(
            |path| match (keyed.reflect_path_mut(&**path), new.reflect_path(&**path)) {
                (Ok(field), Ok(value)) => !is_same(field, value) && field.try_apply(value).is_ok(),
                _ => false,
            },
        );
        // Such as another variant of an enum.
        if !is_animatable || !is_same(keyed.as_partial_reflect(), new.as_partial_reflect()) {
            return Ok(false);
        }
        let target = properties::target(world, self.root, edit.entity).map_err(EditError::new)?;
        for path in paths {
            let track = |whole| properties::track_for(world, &target, whole, &path);
            let Some((before, after)) = track(old).zip(track(&*new)) else {
                continue;
            };
            let index = keys::ensure_track(&mut self.timeline, &before);
            let lanes = Vec::from_iter(keys::lanes_of(&self.timeline, index));
            // So that a first key makes a motion, from what the scene has.
            if !self.timeline.tracks[index].has_keys() {
                self.timeline.tracks[index].base = before.base;
                keys::pin(&mut self.timeline, &lanes, 0.0);
            }
            let near = self.timeline.tracks[index].sample(self.time);
            let near = self.recorded.entry(index).or_insert(near);
            let values = properties::nearest(after.kind, after.base, *near);
            *near = values;
            for lane in lanes {
                keys::set(&mut self.timeline, lane, self.time, values[lane.channel]);
            }
        }
        self.components.insert(place, new);
        Ok(true)
    }
}
