//! Puts back the assets that the game changed in a Play.
//!
//! Bevy tells of a change only after it is made, so assets are copied at the checkpoint. Images and
//! meshes are copied within a budget, and the rest of them are only watched.

use std::{
    any::TypeId,
    collections::{HashMap, HashSet},
    fs,
    time::SystemTime,
};

use backstage_core::{
    asset_folder::AssetFolder,
    capture::{Loss, LossKind},
    ownership::{Owner, Ownership},
};
use bevy::{
    asset::{ReflectAsset, RenderAssetUsages, UntypedAssetId},
    ecs::{change_detection::Tick, message::MessageCursor},
    prelude::*,
    text::FontAtlasSet,
};

/// A 1024 by 1024 texture fits, with its mipmaps.
const MAX_ASSET_BYTES: usize = 6 << 20;
const MAX_TOTAL_BYTES: usize = 128 << 20;

const EVENTS: &str = "bevy_ecs::message::messages::Messages<bevy_asset::event::AssetEvent<";

/// The tests for assets that Stop leaves as they are.
#[derive(Resource, Default)]
pub(crate) struct KeptAssets(pub Vec<fn(&World, UntypedAssetId) -> bool>);

#[derive(Resource)]
pub(crate) struct SavedAssets {
    tick: Tick,
    time: SystemTime,
    pub types: Vec<SavedType>,
    /// The assets that were not copied, and whether each has changed since.
    watched: HashMap<UntypedAssetId, bool>,
    images: MessageCursor<AssetEvent<Image>>,
    meshes: MessageCursor<AssetEvent<Mesh>>,
}

pub(crate) struct SavedType {
    pub name: &'static str,
    pub type_id: TypeId,
    pub access: ReflectAsset,
    pub copies: HashMap<UntypedAssetId, Box<dyn Reflect>>,
}

/// The bytes that a copy would take, or none if the data is the GPU's alone.
fn size_of_copy(asset: &dyn Reflect) -> Option<usize> {
    if let Some(image) = asset.downcast_ref::<Image>() {
        let stays_here = image.asset_usage.contains(RenderAssetUsages::MAIN_WORLD);
        image.data.as_ref().filter(|_| stays_here).map(Vec::len)
    } else if let Some(mesh) = asset.downcast_ref::<Mesh>() {
        let attributes = mesh.try_attributes().ok()?;
        let vertices: usize = attributes.map(|(_, it)| it.get_bytes().len()).sum();
        Some(
            vertices
                + mesh
                    .try_indices()
                    .map_or(0, |it| it.len() * size_of::<u32>()),
        )
    } else {
        Some(0)
    }
}

fn is_equal(a: &dyn Reflect, b: &dyn Reflect) -> Option<bool> {
    fn typed<A: Reflect + PartialEq>(a: &dyn Reflect, b: &dyn Reflect) -> Option<bool> {
        Some(a.downcast_ref::<A>()? == b.downcast_ref::<A>()?)
    }
    (typed::<Image>(a, b).or_else(|| typed::<Mesh>(a, b)))
        .or_else(|| a.reflect_partial_eq(b.as_partial_reflect()))
}

pub(crate) fn cursor<A: Asset>(world: &World) -> MessageCursor<AssetEvent<A>> {
    (world.get_resource()).map_or_else(default, Messages::get_cursor_current)
}

impl SavedAssets {
    pub fn take(world: &World, tick: Tick) -> Self {
        let mut saved = Self {
            tick,
            time: SystemTime::now(),
            types: Vec::new(),
            watched: HashMap::new(),
            images: cursor(world),
            meshes: cursor(world),
        };
        let mut budget = MAX_TOTAL_BYTES;
        let registry = world.resource::<AppTypeRegistry>().read();
        for (registration, access) in registry.iter_with_data::<ReflectAsset>() {
            let name = registration.type_info().type_path();
            let store = (world.components()).get_resource_id(access.assets_resource_type_id());
            if !store.is_some_and(|id| world.contains_resource_by_id(id))
                || world.resource::<Ownership>().of_name(name) == Owner::Editor
            {
                continue;
            }
            let mut copies = HashMap::new();
            for (id, asset) in
                (access.ids(world)).filter_map(|id| Some((id, access.get(world, id)?)))
            {
                let size = size_of_copy(asset).filter(|it| *it <= MAX_ASSET_BYTES.min(budget));
                budget -= size.unwrap_or(0);
                match size.and_then(|_| asset.reflect_clone().ok()) {
                    Some(copy) => _ = copies.insert(id, copy),
                    None => _ = saved.watched.insert(id, false),
                }
            }
            let access = access.clone();
            saved.types.push(SavedType {
                name,
                type_id: registration.type_id(),
                access,
                copies,
            });
        }
        saved
    }

    /// Whether an asset is left as it is.
    pub fn stays(&self, world: &World, id: UntypedAssetId) -> bool {
        font_atlases(world).contains(&id) || stays(world, id, self.time)
    }

    pub fn restore(self, world: &mut World) -> Vec<Loss> {
        let mut eventful = types_with_events(world, self.tick);
        let atlases = font_atlases(world);
        let stays = |world: &World, id| atlases.contains(&id) || stays(world, id, self.time);
        let mut losses = Vec::new();
        for saved in self.types {
            let had_events = eventful.contains(saved.name);
            for (id, copy) in saved.copies {
                let live = saved.access.get(world, id);
                // Where reflection cannot compare, the events of the type have to do.
                let is_same = live.is_some_and(|it| is_equal(it, &*copy).unwrap_or(!had_events));
                if !is_same && !stays(world, id) {
                    write(world, &saved.access, id, copy);
                }
            }
            if saved
                .access
                .ids(world)
                .all(|id| !self.watched.contains_key(&id))
            {
                eventful.remove(saved.name);
            }
        }
        for (id, has_changed) in self.watched {
            if has_changed && !stays(world, id) {
                losses.push(Loss::new(LossKind::LargeAsset, &describe(world, id)));
            }
        }
        let uncopied = eventful.iter().filter(|it| is_the_games(world, it));
        losses.extend(uncopied.map(|name| Loss::new(LossKind::Asset, name)));
        losses
    }
}

pub(crate) fn write(
    world: &mut World,
    access: &ReflectAsset,
    id: UntypedAssetId,
    copy: Box<dyn Reflect>,
) {
    // If it cannot be inserted, its last handle is gone and nobody will miss it.
    if access.get(world, id).is_some()
        || access.insert(world, id, copy.as_partial_reflect()).is_ok()
    {
        let _ = access.get_mut(world, id).map(|live| live.set(copy));
    }
}

/// Whether an asset outlives the Play: it is the editor's, or its file has been written since.
fn stays(world: &World, id: UntypedAssetId, checkpoint: SystemTime) -> bool {
    let path = world.resource::<AssetServer>().get_path(id);
    let file = path.map(|it| world.resource::<AssetFolder>().root().join(it.path()));
    let written = file.and_then(|it| fs::metadata(it).ok()?.modified().ok());
    let image = (id.try_typed::<Image>().ok())
        .and_then(|id| world.get_resource::<Assets<Image>>()?.get(id));
    // The flag's type is the renderer's, on which this crate does not depend.
    let is_render_target = image.is_some_and(|image| {
        (image.texture_descriptor.usage.iter_names()).any(|(name, _)| name == "RENDER_ATTACHMENT")
    });
    is_render_target
        || written.is_some_and(|it| it > checkpoint)
        || world
            .resource::<KeptAssets>()
            .0
            .iter()
            .any(|it| it(world, id))
}

/// The engine adds glyphs to these as text needs them, and keeps its own index of them.
fn font_atlases(world: &World) -> HashSet<UntypedAssetId> {
    let sets = world.get_resource::<FontAtlasSet>().into_iter();
    (sets.flat_map(|set| set.values().flatten()))
        .flat_map(|it| [it.texture.id().untyped(), it.texture_atlas.id().untyped()])
        .collect()
}

/// The full names of the asset types that have had any event since `tick`.
pub(crate) fn types_with_events(world: &World, tick: Tick) -> HashSet<String> {
    let now = world.read_change_tick();
    let has_changed =
        |id| (world.get_resource_change_ticks_by_id(id)).is_some_and(|it| it.is_changed(tick, now));
    (world.iter_resources())
        .filter(|(info, _)| has_changed(info.id()))
        .filter_map(|(it, _)| Some(it.name().strip_prefix(EVENTS)?.strip_suffix(">>")?.into()))
        .collect()
}

pub(crate) fn describe(world: &World, id: UntypedAssetId) -> String {
    match world.resource::<AssetServer>().get_path(id) {
        Some(path) => path.to_string(),
        None if id.try_typed::<Image>().is_ok() => "Image".into(),
        None => "Mesh".into(),
    }
}

pub(crate) fn is_the_games(world: &World, type_name: &str) -> bool {
    world.resource::<Ownership>().of_name(type_name) == Owner::Game
}

/// The assets that have been changed since the cursor last read.
pub(crate) fn modified<A: Asset>(
    world: &World,
    cursor: &mut MessageCursor<AssetEvent<A>>,
) -> Vec<UntypedAssetId> {
    let id_of = |event: &AssetEvent<A>| match event {
        AssetEvent::Modified { id } => Some(id.untyped()),
        _ => None,
    };
    (world.get_resource()).map_or(Vec::new(), |it| cursor.read(it).filter_map(id_of).collect())
}

/// Notes which of the watched assets have changed in this frame.
pub(crate) fn note_changes(world: &mut World) {
    world.try_resource_scope(|world, mut saved: Mut<SavedAssets>| {
        let images = modified(world, &mut saved.images);
        for id in images.into_iter().chain(modified(world, &mut saved.meshes)) {
            saved.watched.entry(id).and_modify(|it| *it = true);
        }
    });
}
