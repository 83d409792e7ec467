//! Keeps the game's messages over a freeze, and lets all others age. Leans on Bevy's internals.
//!
//! Bevy swaps its message buffers only after a fixed tick, so on a stopped clock they would grow,
//! and each click in the editor would reach the game on Play. So the swap is asked for on every
//! frozen frame. It passes over a buffer that looks unchanged, after one last turn, and that is how
//! the game's buffers are held.
//!
//! Between two fixed ticks, that last turn would drop messages which a fixed system has yet to
//! read. Then there is no swap, and the other buffers are aged [by hand](by_hand).

mod by_hand;

use backstage_core::{notices::Notices, ownership::Ownership};
use bevy::{
    ecs::{
        change_detection::Tick,
        component::ComponentId,
        message::{MessageRegistry, ShouldUpdateMessages},
    },
    prelude::*,
};

use crate::freeze;
pub(crate) use by_hand::Aging;
use by_hand::Watch;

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
    All(Watch),
    /// The game has had one frame to read these, and now they age again.
    Releasing(Vec<(ComponentId, u8)>),
    /// After Stop, this many swaps are still needed to empty the game's buffers.
    Flushing(u8),
}

fn game_buffers(world: &World) -> Vec<ComponentId> {
    let ownership = world.resource::<Ownership>();
    by_hand::unnamed(world)
        .filter(|(_, name)| {
            // The engine itself relies on asset events, whoever's asset it is.
            !name[BUFFERS.len()..].starts_with("bevy_asset::")
                && ownership.of_arguments(name).any(|it| it.is_gameplay())
        })
        .map(|(id, _)| id)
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
    let is_awaited = |id: &ComponentId| is_in_flight(id) && freeze::is_read_in_ticks(world, *id);
    if !is_swap_due(world) && buffers.iter().any(is_awaited) {
        Hold::All(Watch::begin(world))
    } else {
        Hold::Game(to_hold(world))
    }
}

/// A buffer that grows for as long as the freeze lasts is the greater harm.
fn give_way(world: &mut World, pile: ComponentId) -> Hold {
    let name = (world.components().get_name(pile)).map(|it| it.shortname().to_string());
    let name = (name.as_deref()).and_then(|it| it.strip_prefix("Messages<")?.strip_suffix('>'));
    let name = name.unwrap_or_default();
    world.resource_mut::<Notices>().warn(format!(
        "`{name}` was piling up, so the game's fixed systems may miss messages from just before \
         the freeze. To keep them, call `app.age_while_frozen::<{name}>()`"
    ));
    Hold::Game(to_hold(world))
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
        Hold::All(mut watch) if is_frozen => match watch.find_pile(world) {
            Some(pile) => give_way(world, pile),
            None => Hold::All(watch),
        },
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
        Hold::All(watch) => {
            by_hand::age(world);
            if is_frozen {
                Hold::All(watch)
            } else {
                Hold::Releasing(to_hold(world))
            }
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

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Buffers>().add_plugins(by_hand::plugin);
}
