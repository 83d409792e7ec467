//! A map from ids whose copies are cheap to change.
//!
//! Each edit changes a scene's text while its entities still hold the text as it was. A plain map
//! would be copied whole for that.

use std::{collections::HashMap, hash::BuildHasher, sync::Arc};

use rustc_hash::FxBuildHasher;

const SHARDS: usize = 64;

type Shard<V> = Arc<HashMap<Arc<str>, V>>;

/// A change to a clone copies only the shard that it falls into.
#[derive(Clone, Debug)]
pub(crate) struct Index<V>(Arc<[Option<Shard<V>>; SHARDS]>);

impl<V> Default for Index<V> {
    fn default() -> Self {
        Self(Arc::new([const { None }; SHARDS]))
    }
}

fn shard_of(key: &str) -> usize {
    FxBuildHasher.hash_one(key) as usize % SHARDS
}

impl<V: Clone> Index<V> {
    pub fn get(&self, key: &str) -> Option<&V> {
        self.0[shard_of(key)].as_ref()?.get(key)
    }

    fn shard_mut(&mut self, key: &str) -> &mut HashMap<Arc<str>, V> {
        Arc::make_mut(Arc::make_mut(&mut self.0)[shard_of(key)].get_or_insert_default())
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut V> {
        self.shard_mut(key).get_mut(key)
    }

    pub fn insert(&mut self, key: Arc<str>, value: V) -> Option<V> {
        self.shard_mut(&key).insert(key, value)
    }

    pub fn remove(&mut self, key: &str) {
        self.shard_mut(key).remove(key);
    }
}
