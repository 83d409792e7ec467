//! The messages of one type that arrived since the last frame, and a way to withhold some.

use bevy::{ecs::message::MessageCursor, prelude::*};

#[derive(Resource)]
pub(super) struct Inbox<M: Message> {
    cursor: MessageCursor<M>,
    arrived: Vec<M>,
}

impl<M: Message> Default for Inbox<M> {
    fn default() -> Self {
        Self {
            cursor: default(),
            arrived: Vec::new(),
        }
    }
}

impl<M: Message + Clone> Inbox<M> {
    pub fn of(world: &World) -> &[M] {
        world
            .get_resource::<Self>()
            .map_or(&[], |inbox| &inbox.arrived)
    }

    /// Adds the messages that are new to those that wait to be [sifted](Self::sift).
    pub fn collect(world: &mut World) {
        world.init_resource::<Self>();
        world.resource_scope(|world, inbox: Mut<Self>| {
            let Self { cursor, arrived } = inbox.into_inner();
            if let Some(messages) = world.get_resource::<Messages<M>>() {
                arrived.extend(cursor.read(messages).cloned());
            }
        });
    }

    /// Sends the game messages of the editor's own making.
    pub fn send(world: &mut World, messages: impl IntoIterator<Item = M>) {
        world.write_message_batch(messages);
        Self::sift(world, |_| true);
    }

    /// The same for one, also while others wait to be sifted.
    pub fn slip_in(world: &mut World, message: M) {
        Self::collect(world);
        let waiting = world.resource::<Self>().arrived.len();
        world.write_message(message);
        Self::collect(world);
        world.resource_mut::<Self>().arrived.truncate(waiting);
    }

    /// Leaves the game only the new messages that pass.
    pub fn sift(world: &mut World, passes: impl FnMut(&M) -> bool) {
        Self::collect(world);
        world.resource_scope(|world, inbox: Mut<Self>| {
            let Self { cursor, arrived } = inbox.into_inner();
            let Some(mut messages) = world.get_resource_mut::<Messages<M>>() else {
                return;
            };
            let count = arrived.len();
            arrived.retain(passes);
            // Bevy cannot take out single messages, so the buffer is only rewritten where it must be.
            if arrived.len() < count {
                messages.clear();
                messages.write_batch(arrived.iter().cloned());
            }
            arrived.clear();
            cursor.clear(&messages);
        });
    }
}
