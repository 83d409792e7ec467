//! The system that is open, the time of its preview, and the actions on both.

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Availability, NoParams},
    schedule::{EditorFrame, EditorSystems},
    state::{Mode, PlayState},
};
use backstage_runtime::particles::{ParticlePreview, ParticleSystem};
use backstage_ui::reveal_panel;
use backstage_undo::AssetFile;
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::panel::PANEL;

/// How long a system that does not loop rests before its preview starts again.
const REST_SECONDS: f32 = 0.3;

pub(crate) type SystemFile = AssetFile<ParticleSystem>;

#[derive(Resource, Default)]
pub(crate) struct Transport {
    pub file: Option<SystemFile>,
    pub time: f32,
    pub is_playing: bool,
    /// Whether the panel has been drawn in this frame.
    pub was_drawn: bool,
}

pub(crate) fn open_file(world: &mut World, typed: &str) -> Result<SystemFile, ActionError> {
    AssetFile::open(world, typed, "particle system")
}

/// The span that the preview's slider covers. For a system that loops, it has one whole cycle in full flow.
pub(crate) fn span(system: &ParticleSystem) -> f32 {
    system.length().max(if system.is_looping {
        system.duration.min(3600.0)
    } else {
        0.0
    })
}

/// While the game is edited, its own emitters of the system show the preview too.
fn advance(world: &mut World) {
    let (seconds, is_editing) = (
        world.resource::<Time<Real>>().delta_secs(),
        Mode::of(world).play == PlayState::Editing,
    );
    let was_drawn = std::mem::take(&mut world.resource_mut::<Transport>().was_drawn);
    let Some(file) = world
        .resource::<Transport>()
        .file
        .clone()
        .filter(|_| was_drawn)
    else {
        world.remove_resource::<ParticlePreview>();
        return;
    };
    let (system, mut transport) = (file.value(world), world.resource_mut::<Transport>());
    if transport.is_playing {
        transport.time += seconds;
        if !system.is_looping && transport.time > span(&system) + REST_SECONDS {
            transport.time = 0.0;
        }
    }
    let (system, time) = (file.handle.id(), transport.time);
    match is_editing {
        true => world.insert_resource(ParticlePreview { system, time }),
        false => _ = world.remove_resource::<ParticlePreview>(),
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct OpenParams {
    /// A `*.particle.ron`.
    path: String,
}

fn open(world: &mut World, params: OpenParams) -> Result<(), ActionError> {
    let file = Some(open_file(world, &params.path)?);
    world.insert_resource(Transport {
        file,
        is_playing: true,
        ..default()
    });
    reveal_panel(world, PANEL);
    Ok(())
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SeekParams {
    /// From the start of the system.
    seconds: f32,
}

fn seek(world: &mut World, SeekParams { seconds }: SeekParams) -> Result<(), ActionError> {
    if !(0.0..=3600.0).contains(&seconds) {
        return Err(ActionError::failed("`seconds` must be from 0 to 3600"));
    }
    let mut transport = world.resource_mut::<Transport>();
    (transport.time, transport.is_playing) = (seconds, false);
    Ok(())
}

fn play(world: &mut World, _: NoParams) -> Result<(), ActionError> {
    world.resource_mut::<Transport>().is_playing ^= true;
    Ok(())
}

fn restart(world: &mut World, _: NoParams) -> Result<(), ActionError> {
    let mut transport = world.resource_mut::<Transport>();
    (transport.time, transport.is_playing) = (0.0, true);
    Ok(())
}

fn is_open(world: &World) -> Availability {
    let file = world.resource::<Transport>().file.as_ref();
    file.map(drop).ok_or("no particle system is open")
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Transport>()
        .add_systems(EditorFrame, advance.in_set(EditorSystems::Apply))
        .add_action(
            Action::new("particles.open", "Open particle system", open)
                .description("Shows a particle system in the Particles panel"),
        );
    for action in [
        Action::new("particles.play", "Play particles", play)
            .description("Plays or pauses the preview of the open particle system")
            .checked_if(|world| world.resource::<Transport>().is_playing),
        Action::new("particles.restart", "Restart particles", restart)
            .description("Plays that preview from its start"),
        Action::new("particles.seek", "Seek particles", seek)
            .description("Pauses that preview at a time"),
    ] {
        app.add_action(action.available_if(is_open));
    }
}
