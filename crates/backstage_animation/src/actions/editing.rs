//! Adding tracks, and the commands on the selected keys.

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Effect, NoParams},
    entities::{EntityRef, describe},
};
use backstage_runtime::{
    animation::{Timeline, Track},
    curves::Tangent,
    scene::ComponentType,
};
use backstage_undo::commit;
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{has_keyboard, is_shown};
use crate::{
    keys::{self, KeySet},
    properties,
    session::Session,
};

/// The keys that were copied last.
#[derive(Resource, Default)]
struct Copied(Timeline);

/// Commits what `change` does to the open timeline, and selects the keys that it returns.
fn edit(
    world: &mut World,
    verb: &str,
    change: impl FnOnce(&mut Timeline, &Session) -> KeySet,
) -> Result<(), ActionError> {
    let session = Session::of(world);
    let file = session
        .file
        .as_ref()
        .ok_or_else(|| ActionError::failed("no clip is open"))?;
    let mut timeline = file.value(world);
    let selected = change(&mut timeline, session);
    let step = file.change(world, verb, timeline);
    commit(world, step)?;
    world.resource_mut::<Session>().selected = selected;
    Ok(())
}

/// Adds a track with its base as a key at the playhead, unless there is one for its field.
pub(crate) fn add_track(timeline: &mut Timeline, track: &Track, time: f32) -> KeySet {
    let index = keys::ensure_track(timeline, track);
    let lanes = Vec::from_iter(keys::lanes_of(timeline, index));
    keys::pin(timeline, &lanes, time)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct TrackParams {
    /// The entity that the clip is on, or a named one below it.
    entity: EntityRef,
    /// A reflected component of that.
    component: String,
    /// A reflection path to a number, a vector, a colour, a rotation or a flag. Empty for the whole.
    #[serde(default)]
    path: String,
}

fn add_property(world: &mut World, params: TrackParams) -> Result<(), ActionError> {
    let (entity, path) = (params.entity.find(world)?, params.path);
    let root =
        Session::root(world).ok_or_else(|| ActionError::failed("the clip is on no entity"))?;
    let target = properties::target(world, root, entity).map_err(ActionError::failed)?;
    let kind = ComponentType::by_name(world, &params.component).map_err(ActionError::failed)?;
    let name = kind.short_name();
    let whole = properties::animatable(world, entity, kind.type_id()).ok_or_else(|| {
        let who = describe(world, entity);
        ActionError::failed(format!("{who} has no `{name}` that a clip can change"))
    })?;
    let track = properties::track_for(world, &target, whole, &path).ok_or_else(|| {
        let known = properties::paths_in(whole.as_partial_reflect()).join(", ");
        ActionError::failed(format!(
            "no track can hold `{path}`; those of `{name}` are: {known}"
        ))
    })?;
    edit(world, "Add a track to", |timeline, session| {
        add_track(timeline, &track, session.time)
    })
}

fn add_key(world: &mut World) -> Result<(), ActionError> {
    edit(world, "Add keys to", |timeline, session| {
        let is_meant = |it: &_| session.chosen.is_empty() || session.chosen.contains(it);
        let lanes = Vec::from_iter(keys::lanes(timeline).filter(is_meant));
        keys::pin(timeline, &lanes, keys::snap(timeline, session.time))
    })
}

fn select_all(world: &mut World) -> Result<(), ActionError> {
    let timeline = Session::timeline(world);
    world.resource_mut::<Session>().selected = keys::all_in(&timeline, keys::lanes(&timeline));
    Ok(())
}

fn copy(world: &mut World) -> Result<(), ActionError> {
    let copied = keys::copy(&Session::timeline(world), &Session::of(world).selected);
    if !copied.tracks.is_empty() {
        world.insert_resource(Copied(copied));
    }
    Ok(())
}

fn delete(world: &mut World) -> Result<(), ActionError> {
    edit(world, "Delete keys of", |timeline, session| {
        keys::remove(timeline, &session.selected);
        KeySet::new()
    })
}

fn paste(world: &mut World) -> Result<(), ActionError> {
    let copied = world.resource::<Copied>().0.clone();
    edit(world, "Paste keys into", |timeline, session| {
        keys::paste(timeline, &copied, keys::snap(timeline, session.time))
    })
}

fn duplicate(world: &mut World) -> Result<(), ActionError> {
    edit(world, "Duplicate keys of", |timeline, session| {
        keys::duplicate(timeline, &session.selected)
    })
}

fn fit(world: &mut World) -> Result<(), ActionError> {
    world.resource_mut::<Session>().wants_fit = true;
    Ok(())
}

fn on_keys(
    id: &str,
    label: &str,
    description: &str,
    run: impl Fn(&mut World) -> Result<(), ActionError> + Send + Sync + 'static,
) -> Action {
    Action::new(
        format!("animation.{id}"),
        label,
        move |world, _: NoParams| run(world),
    )
    .description(description)
    .taking_precedence()
    .available_if(Session::has_timeline)
    .offered_if(has_keyboard)
}

fn tangents(name: &str, description: &str, choose: fn([f32; 2]) -> Tangent) -> Action {
    let run = move |world: &mut World| {
        edit(world, "Set tangents of", |timeline, session| {
            keys::set_tangents(timeline, &session.selected, choose);
            session.selected.clone()
        })
    };
    let id = format!("{}_tangents", name.to_lowercase());
    on_keys(&id, &format!("{name} tangents"), description, run).offered_if(is_shown)
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Copied>();
    let cut = |world: &mut World| copy(world).and_then(|()| delete(world));
    let free = |[incoming, outgoing]: [f32; 2]| Tangent::Free { incoming, outgoing };
    for action in [
        Action::new("animation.add_track", "Add a track", add_property)
            .description("Has the open clip animate a field, with its present value as a key at the playhead")
            .effect(Effect::Edits)
            .available_if(Session::has_timeline),
        on_keys("add_key", "Add keys", "Keys the selected tracks, or all, at the playhead", add_key)
            .shortcut("K")
            .effect(Effect::Edits)
            .offered_if(is_shown),
        on_keys("select_keys", "Select all keys", "Selects every key of the open clip", select_all).shortcut("Ctrl+A"),
        on_keys("copy_keys", "Copy keys", "Copies the selected keys", copy).shortcut("Ctrl+C"),
        on_keys("cut_keys", "Cut keys", "Copies the selected keys, and deletes them", cut).shortcut("Ctrl+X"),
        on_keys("paste_keys", "Paste keys", "Puts the copied keys at the playhead, with any track that they need", paste)
            .shortcut("Ctrl+V"),
        on_keys("duplicate_keys", "Duplicate keys", "Repeats the selected keys after the last of them", duplicate)
            .shortcut("Ctrl+D"),
        on_keys("delete_keys", "Delete keys", "Deletes the selected keys", delete)
            .shortcut("Delete")
            .shortcut("Ctrl+Backspace"),
        on_keys("fit", "Fit to keys", "Zooms the timeline to the whole clip", fit)
            .shortcut("F")
            .available_if(Session::has_clip),
        tangents("Auto", "Has the curves pass smoothly through the selected keys", |_| Tangent::Auto),
        tangents("Linear", "Has the curves run straight to and from the selected keys", |_| Tangent::Linear),
        tangents("Stepped", "Has the selected keys hold their values until the next", |_| Tangent::Stepped),
        tangents("Free", "Fixes the slopes at the selected keys, which their handles then change", free),
    ] {
        app.add_action(action);
    }
}
