//! Gamepads follow the keyboard: they are the game's only while it has that.
//!
//! Their events come from a system in `PreUpdate`, too late for the gate that sifts the rest.

use std::collections::HashMap;

use backstage_core::state::Mode;
use bevy::{
    input::{
        InputSystems,
        gamepad::{
            GamepadInput, RawGamepadAxisChangedEvent, RawGamepadButtonChangedEvent,
            RawGamepadEvent, gamepad_event_processing_system,
        },
    },
    prelude::*,
};

use super::{GameInput, Inbox};

/// While the game is not told, where each stick and button really is.
#[derive(Resource, Default)]
struct Withheld(Option<HashMap<(Entity, GamepadInput), f32>>);

fn event(((gamepad, input), value): ((Entity, GamepadInput), f32)) -> RawGamepadEvent {
    match input {
        GamepadInput::Axis(axis) => RawGamepadAxisChangedEvent::new(gamepad, axis, value).into(),
        GamepadInput::Button(button) => {
            RawGamepadButtonChangedEvent::new(gamepad, button, value).into()
        }
    }
}

fn sift_gamepads(world: &mut World, gamepads: &mut QueryState<(Entity, &Gamepad)>) {
    let known = world.resource_mut::<Withheld>().0.take();
    let is_first_frame = known.is_none();
    let mut positions = known.unwrap_or_else(|| {
        let inputs = gamepads.iter(world).flat_map(|(entity, gamepad)| {
            gamepad
                .analog()
                .all_axes_and_values()
                .map(move |(input, value)| ((entity, *input), value))
        });
        inputs.filter(|(_, value)| *value != 0.0).collect()
    });
    let at_rest: Vec<_> = positions
        .keys()
        .filter(|_| is_first_frame)
        .map(|it| event((*it, 0.0)))
        .collect();

    Inbox::sift(world, |event: &RawGamepadEvent| {
        match event {
            RawGamepadEvent::Axis(it) => positions.insert((it.gamepad, it.axis.into()), it.value),
            RawGamepadEvent::Button(it) => {
                positions.insert((it.gamepad, it.button.into()), it.value)
            }
            RawGamepadEvent::Connection(_) => return true,
        };
        false
    });
    Inbox::sift(world, |_: &RawGamepadAxisChangedEvent| false);
    Inbox::sift(world, |_: &RawGamepadButtonChangedEvent| false);
    Inbox::send(world, at_rest);
    if world.resource::<GameInput>().has_keyboard(Mode::of(world)) {
        Inbox::send(world, positions.into_iter().map(event));
    } else {
        world.resource_mut::<Withheld>().0 = Some(positions);
    }
}

pub(super) fn plugin(app: &mut App) {
    let is_needed = |mode: Res<Mode>, game: Res<GameInput>, withheld: Res<Withheld>| {
        withheld.0.is_some() || !game.has_keyboard(*mode)
    };
    app.init_resource::<Withheld>().add_systems(
        PreUpdate,
        sift_gamepads
            .run_if(is_needed)
            .in_set(InputSystems)
            .before(gamepad_event_processing_system),
    );
}
