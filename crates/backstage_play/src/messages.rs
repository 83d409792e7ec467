//! Keeps the game's messages over a freeze, and lets all others age. Leans on Bevy's internals.
//!
//! Bevy swaps its message buffers only after a fixed tick, so on a stopped clock they would grow,
//! and each click in the editor would reach the game on Play. So the swap is asked for on every
//! frozen frame. It passes over a buffer that looks unchanged, after one last turn, and that is how
//! the game's buffers are held.

use backstage_core::ownership::Ownership;
use bevy::{
    ecs::{
        change_detection::Tick,
        component::ComponentId,
        message::{MessageRegistry, ShouldUpdateMessages},
    },
    input::{gamepad, keyboard, mouse},
    picking::{backend::PointerHits, pointer::PointerInput},
    prelude::*,
    window::{self, WindowEvent},
};

const BUFFERS: &str = "bevy_ecs::message::messages::Messages<";

/// A transition may write to a held buffer once or twice. One that is written to more often has a
/// writer that never stops, and would pile up.
const MAX_WRITES_WHILE_HELD: u8 = 4;

#[derive(Resource, Default)]
struct Buffers {
    /// When the last two swaps took place, the older first.
    swaps: [Tick; 2],
    hold: Hold,
}

#[derive(Default)]
enum Hold {
    #[default]
    None,
    /// These buffers are made to look unchanged. Each has its count of writes.
    Game(Vec<(ComponentId, u8)>),
    /// The game froze between two fixed ticks, and even one last swap would drop messages that its
    /// fixed systems have yet to read.
    All,
    /// The game has had one frame to read these, and now they age again.
    Releasing(Vec<(ComponentId, u8)>),
    /// After Stop, this many swaps are still needed to empty the game's buffers.
    Flushing(u8),
}

fn game_buffers(world: &World) -> Vec<ComponentId> {
    let ownership = world.resource::<Ownership>();
    (world.iter_resources().map(|(info, _)| info))
        .filter(|info| {
            let name = info.name();
            // The engine itself relies on asset events, whoever's asset it is.
            (name.strip_prefix(BUFFERS)).is_some_and(|it| !it.starts_with("bevy_asset::"))
                && ownership.of_arguments(&name).any(|it| it.is_gameplay())
        })
        .map(|info| info.id())
        .collect()
}

fn touch(world: &mut World, buffers: impl IntoIterator<Item = ComponentId>) {
    for id in buffers {
        if let Some(mut buffer) = world.get_resource_mut_by_id(id) {
            buffer.set_changed();
        }
    }
}

/// Makes the buffers look unchanged, counting the writes that come after `since`.
fn keep(world: &mut World, buffers: &mut [(ComponentId, u8)], since: Tick) {
    let now = world.change_tick();
    for (id, writes) in buffers {
        if let Some(mut buffer) = world.get_resource_mut_by_id(*id)
            && *writes <= MAX_WRITES_WHILE_HELD
        {
            *writes += u8::from(buffer.last_changed().is_newer_than(since, now));
            buffer.set_last_changed(Tick::new(now.get().wrapping_sub(Tick::MAX.get())));
        }
    }
}

fn begin_hold(world: &mut World, swaps: [Tick; 2]) -> Hold {
    let (buffers, now) = (game_buffers(world), world.change_tick());
    let is_in_flight = |id: &ComponentId| {
        (world.get_resource_change_ticks_by_id(*id)).is_some_and(|it| it.is_changed(swaps[0], now))
    };
    if !is_swap_due(world) && buffers.iter().any(is_in_flight) {
        Hold::All
    } else {
        Hold::Game(to_hold(world))
    }
}

fn is_swap_due(world: &World) -> bool {
    world.resource::<MessageRegistry>().should_update != ShouldUpdateMessages::Waiting
}

fn ask_for_swap(world: &mut World) {
    if !is_swap_due(world) {
        world.resource_mut::<MessageRegistry>().should_update = ShouldUpdateMessages::Ready;
    }
}

pub(crate) fn begin_frame(world: &mut World, is_frozen: bool) {
    let Buffers { swaps, hold } = std::mem::take(&mut *world.resource_mut::<Buffers>());
    let hold = match hold {
        Hold::None | Hold::Releasing(_) if is_frozen => begin_hold(world, swaps),
        Hold::Flushing(0) if is_frozen => Hold::Game(to_hold(world)),
        hold => hold,
    };
    let hold = match hold {
        Hold::None | Hold::Flushing(0) => Hold::None,
        Hold::Game(mut buffers) => {
            keep(world, &mut buffers, swaps[1]);
            ask_for_swap(world);
            if is_frozen {
                Hold::Game(buffers)
            } else {
                Hold::Releasing(buffers)
            }
        }
        Hold::All => {
            age_input(world);
            if is_frozen { Hold::All } else { Hold::None }
        }
        Hold::Releasing(buffers) => {
            touch(world, buffers.into_iter().map(|(id, _)| id));
            Hold::None
        }
        Hold::Flushing(swaps) => {
            ask_for_swap(world);
            Hold::Flushing(swaps - 1)
        }
    };
    let swaps = if is_swap_due(world) {
        [swaps[1], world.change_tick()]
    } else {
        swaps
    };
    *world.resource_mut::<Buffers>() = Buffers { swaps, hold };
}

fn to_hold(world: &World) -> Vec<(ComponentId, u8)> {
    game_buffers(world).into_iter().map(|id| (id, 0)).collect()
}

/// Sees to it that the game never reads a message from the Play that has been stopped.
pub(crate) fn flush(world: &mut World) {
    touch(world, game_buffers(world));
    world.resource_mut::<Buffers>().hold = Hold::Flushing(2);
}

/// Swaps by hand the buffers that fill while someone works in the editor.
fn age_input(world: &mut World) {
    macro_rules! age {
        ($($message:ty),* $(,)?) => {$(
            if let Some(mut buffer) = world.get_resource_mut::<Messages<$message>>() {
                buffer.update();
            }
        )*};
    }
    age!(
        keyboard::KeyboardInput,
        keyboard::KeyboardFocusLost,
        TouchInput
    );
    age!(
        mouse::MouseButtonInput,
        mouse::MouseMotion,
        mouse::MouseWheel
    );
    age!(gamepad::GamepadEvent, gamepad::RawGamepadEvent);
    age!(
        gamepad::GamepadAxisChangedEvent,
        gamepad::RawGamepadAxisChangedEvent
    );
    age!(
        gamepad::GamepadButtonChangedEvent,
        gamepad::RawGamepadButtonChangedEvent
    );
    age!(gamepad::GamepadButtonStateChangedEvent);
    age!(
        WindowEvent,
        CursorMoved,
        CursorEntered,
        CursorLeft,
        Ime,
        FileDragAndDrop
    );
    age!(
        WindowMoved,
        window::WindowResized,
        window::WindowFocused,
        window::RequestRedraw
    );
    age!(
        PointerInput,
        PointerHits,
        Pointer<Over>,
        Pointer<Out>,
        Pointer<Move>,
        Pointer<Scroll>
    );
    age!(
        Pointer<Press>,
        Pointer<Release>,
        Pointer<Click>,
        Pointer<Cancel>
    );
    age!(
        Pointer<DragStart>,
        Pointer<Drag>,
        Pointer<DragEnd>,
        Pointer<DragDrop>
    );
    age!(Pointer<DragEnter>, Pointer<DragOver>, Pointer<DragLeave>);
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Buffers>();
}
