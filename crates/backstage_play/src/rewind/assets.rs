//! Records the assets that change in a Play, such as a material that the game makes flash.
//!
//! Without their type, Bevy tells only that some asset of a kind has changed, so all of that kind
//! are compared with their last copies. Images and meshes are too large for that: they are named.

use std::collections::HashMap;

use backstage_core::capture::{Kept, Loss, LossKind, Moment, Versions, bytes_of};
use backstage_scene::reflection::is_same;
use bevy::{
    asset::UntypedAssetId,
    ecs::{change_detection::Tick, message::MessageCursor},
    prelude::*,
};

use crate::assets::{self, SavedAssets, SavedType};

/// Comparing more than these in every frame would slow the game.
const MOST_COMPARED: usize = 2000;

pub(super) struct AssetTape {
    /// Each copy with its bytes.
    copies: HashMap<UntypedAssetId, Versions<(Box<dyn Reflect>, usize)>>,
    /// When the assets changed that are not copied.
    missed: HashMap<Miss, Versions<()>>,
    images: MessageCursor<AssetEvent<Image>>,
    meshes: MessageCursor<AssetEvent<Mesh>>,
    looked: Tick,
    bytes: usize,
}

#[derive(PartialEq, Eq, Hash)]
enum Miss {
    Large(UntypedAssetId),
    Type(LossKind, String),
}

fn is_large(saved: &SavedType) -> bool {
    [Image::type_path(), Mesh::type_path()].contains(&saved.name)
}

impl AssetTape {
    pub fn new(world: &World, start: Moment) -> Self {
        Self {
            copies: HashMap::new(),
            missed: HashMap::new(),
            images: assets::cursor(world),
            meshes: assets::cursor(world),
            looked: start.tick(),
            bytes: 0,
        }
    }

    pub fn record(&mut self, world: &World, before: Moment, now: Moment) {
        let Some(saved) = world.get_resource::<SavedAssets>() else {
            return;
        };
        let mut large = assets::modified(world, &mut self.images);
        large.extend(assets::modified(world, &mut self.meshes));
        let mut missed: Vec<_> = large.into_iter().map(Miss::Large).collect();
        let mut eventful = assets::types_with_events(world, self.looked);
        self.looked = now.tick();
        let has_branched = self.copies.values().any(|it| it.goes_past(before));
        for kind in &saved.types {
            let has_events = eventful.remove(kind.name);
            if is_large(kind) || !(has_events || has_branched) {
                continue;
            }
            if kind.access.len(world) <= MOST_COMPARED {
                self.compare(world, kind, now);
            } else if has_events {
                missed.push(Miss::Type(LossKind::LargeAsset, kind.name.to_owned()));
            }
        }
        let unreflected = eventful
            .into_iter()
            .filter(|it| assets::is_the_games(world, it));
        missed.extend(unreflected.map(|it| Miss::Type(LossKind::Asset, it)));
        for miss in missed {
            let versions = self.missed.entry(miss).or_default();
            if !versions.has_one_from(now) {
                versions.push(now, ());
            }
        }
    }

    fn compare(&mut self, world: &World, kind: &SavedType, now: Moment) {
        // A recorded handle keeps its asset alive, so no frame needs one that is gone.
        self.copies.retain(|id, versions| {
            let is_needed = id.type_id() != kind.type_id
                || kind.copies.contains_key(id)
                || kind.access.get(world, *id).is_some();
            self.bytes -= if is_needed {
                0
            } else {
                versions.values().map(|it| it.1).sum()
            };
            is_needed
        });
        for id in kind.access.ids(world) {
            let last = (self
                .copies
                .get(&id)
                .and_then(Versions::last)
                .map(|it| &it.0))
            .or_else(|| kind.copies.get(&id));
            if let Some(live) = kind.access.get(world, id)
                && !last.is_some_and(|it| is_same(live, &**it))
                && let Ok(copy) = live.reflect_clone()
            {
                let bytes = bytes_of(world, live);
                self.bytes += bytes;
                self.copies.entry(id).or_default().push(now, (copy, bytes));
            }
        }
    }

    pub fn seek(&mut self, world: &mut World, from: Moment, to: Moment) -> Vec<Loss> {
        let losses = world.try_resource_scope(|world, saved: Mut<SavedAssets>| {
            for (&id, versions) in self.copies.iter().filter(|it| it.1.differs(from, to)) {
                let kind = saved.types.iter().find(|it| it.type_id == id.type_id());
                if let Some(kind) = kind.filter(|_| !saved.stays(world, id))
                    && let Some(copy) = (versions.at(to).map(|it| &it.0)).or(kind.copies.get(&id))
                    && let Ok(copy) = copy.reflect_clone()
                {
                    assets::write(world, &kind.access, id, copy);
                }
            }
            let missed = self.missed.iter().filter(|it| it.1.differs(from, to));
            (missed.filter_map(|(miss, _)| match miss {
                Miss::Large(id) if saved.stays(world, *id) => None,
                Miss::Large(id) => Some(Loss::new(
                    LossKind::LargeAsset,
                    &assets::describe(world, *id),
                )),
                Miss::Type(kind, name) => Some(Loss::new(*kind, name)),
            }))
            .collect()
        });
        losses.unwrap_or_default()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn retain(&mut self, kept: &Kept) {
        self.copies.retain(|_, versions| {
            versions.retain(kept, |it| self.bytes -= it.1);
            !versions.is_empty()
        });
        self.missed.retain(|_, versions| {
            versions.retain(kept, |()| ());
            !versions.is_empty()
        });
    }
}
