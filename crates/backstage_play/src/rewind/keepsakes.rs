//! What a frame keeps beside the world's values.

use std::{any::Any, sync::Arc};

use bevy::prelude::*;

use crate::freeze::{self, LastRuns};

type Keepsake = Box<dyn Any + Send + Sync>;

struct Keeper {
    /// It also returns the bytes.
    take: Box<dyn Fn(&mut World) -> (Keepsake, usize) + Send + Sync>,
    put_back: Box<dyn Fn(&mut World, &Keepsake) + Send + Sync>,
}

#[derive(Resource, Default, Clone)]
struct Keepers(Vec<Arc<Keeper>>);

/// Has each recorded frame keep what `take` returns, for state that is not in the world's values.
///
/// A rewind to that frame calls `put_back` with it, just before `OnRewind`.
pub fn keep_with_frames<T: Send + Sync + 'static>(
    app: &mut App,
    take: fn(&mut World) -> Vec<T>,
    put_back: fn(&mut World, &[T]),
) {
    let keeper = Keeper {
        take: Box::new(move |world| {
            let items = take(world).into_boxed_slice();
            let bytes = size_of_val(&*items);
            (Box::new(items), bytes)
        }),
        put_back: Box::new(move |world, items| {
            (items.downcast_ref::<Box<[T]>>()).inspect(|it| put_back(world, it));
        }),
    };
    let mut keepers = app.world_mut().get_resource_or_init::<Keepers>();
    keepers.0.push(Arc::new(keeper));
}

pub(super) struct Keepsakes {
    pub last_runs: LastRuns,
    others: Vec<(Arc<Keeper>, Keepsake)>,
    bytes: usize,
}

impl Keepsakes {
    pub fn take(world: &mut World) -> Self {
        let last_runs = freeze::last_runs(world);
        let mut bytes = 2 * size_of::<super::Frame>() + size_of::<Self>() + last_runs.bytes();
        let keepers = world.get_resource::<Keepers>().cloned().unwrap_or_default();
        let take = |keeper: Arc<Keeper>| {
            let (keepsake, more) = (keeper.take)(world);
            bytes += more;
            (keeper, keepsake)
        };
        let others = keepers.0.into_iter().map(take).collect();
        Self {
            last_runs,
            others,
            bytes,
        }
    }

    pub fn put_back(&self, world: &mut World) {
        for (keeper, keepsake) in &self.others {
            (keeper.put_back)(world, keepsake);
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }
}
