//! Keeps documents tied to the scenes that are in the world, whoever spawned them.

use backstage_core::{
    ids::{RuntimeId, RuntimeIds},
    notices::Notices,
};
use backstage_scene::{SceneDocument, SceneFile, SceneFileInstance, spawn_scene};
use bevy::{
    asset::{AssetPath, io::AssetSourceId},
    prelude::*,
};

use super::{Document, DocumentId, Documents};

impl Documents {
    /// The document that is spawned under this root.
    pub fn of_root(world: &World, root: Entity) -> Option<DocumentId> {
        let root = world.resource::<RuntimeIds>().get(root)?;
        let mut documents = world.resource::<Self>().iter();
        documents
            .find(|(_, it)| it.roots.contains(&root))
            .map(|(id, _)| id)
    }

    /// The active document and its root, which is made now if it has none.
    pub(crate) fn spawned_active(world: &mut World) -> (DocumentId, Entity) {
        let id = world.resource::<Self>().active;
        let root = Self::live_root(world, id).unwrap_or_else(|| {
            let root = add_own_root(world, id);
            respawn(world, id, root);
            root
        });
        (id, root)
    }
}

pub(super) fn add_own_root(world: &mut World, id: DocumentId) -> Entity {
    let entity = world.spawn_empty().id();
    let root = RuntimeId::of(world, entity);
    if let Some(document) = world.resource_mut::<Documents>().get_mut(id) {
        document.roots.insert(root);
        document.own_root = Some(root);
    }
    entity
}

/// Replaces what is under a root by a document's records. Selection and history carry over.
pub(crate) fn respawn(world: &mut World, id: DocumentId, root: Entity) {
    let text = world.resource::<Documents>()[id].text().clone();
    if let Some(instance) = world.get::<SceneFileInstance>(root) {
        let ids = world.resource::<RuntimeIds>();
        let known = text.records().filter_map(|record| {
            Some((
                ids.get(instance.entity(record.id())?)?,
                record.id().to_owned(),
            ))
        });
        let known: Vec<_> = known.collect();
        if let Some(document) = world.resource_mut::<Documents>().get_mut(id) {
            document.known.extend(known);
        }
    }
    let problems = spawn_scene(world, root, &text);
    rebind(world, id, root);
    report(
        world,
        id,
        problems.iter().map(ToString::to_string).collect(),
    );
}

fn report(world: &mut World, id: DocumentId, problems: Vec<String>) {
    if !problems.is_empty() {
        let title = world.resource::<Documents>()[id].title().to_owned();
        world.resource_mut::<Notices>().warn(format!(
            "Parts of {title} did not load. They stay in the file as they are.\n{}",
            problems.join("\n")
        ));
    }
}

/// Hands the ids of entities that are gone to those that their records have spawned anew.
fn rebind(world: &mut World, id: DocumentId, root: Entity) {
    let Some(instance) = world.get::<SceneFileInstance>(root) else {
        return;
    };
    let known = world.resource::<Documents>()[id].known.iter();
    let found: Vec<_> = known
        .filter(|(id, _)| id.entity(world).is_none())
        .filter_map(|(id, record)| Some((*id, instance.entity(record)?)))
        .collect();
    let mut ids = world.resource_mut::<RuntimeIds>();
    for (id, entity) in found {
        ids.bind(id, entity);
    }
}

/// After Stop: what was edited in a level that the game had respawned now means the level that is back.
pub(crate) fn rebind_all(world: &mut World) {
    let documents = world.resource::<Documents>().iter();
    let live: Vec<_> = documents
        .filter_map(|(id, _)| Some((id, Documents::live_root(world, id)?)))
        .collect();
    for (id, root) in live {
        rebind(world, id, root);
    }
}

/// Lets go of the roots that are despawned, once no Stop can bring them back.
fn forget_despawned_roots(world: &mut World) {
    world.resource_scope(|world, mut documents: Mut<Documents>| {
        let ids = world.resource::<RuntimeIds>();
        let exists = |root: &RuntimeId| {
            ids.bound_to(*root)
                .is_some_and(|it| world.get_entity(it).is_ok())
        };
        if documents.active_before_play.is_none() {
            documents
                .open
                .values_mut()
                .for_each(|it| it.roots.retain(exists));
        }
    });
}

/// The path of an asset that is a plain file in the asset folder.
pub(super) fn file_of(path: &AssetPath) -> Option<String> {
    let is_plain = *path.source() == AssetSourceId::Default && path.label().is_none();
    let file = path
        .path()
        .to_str()
        .filter(|_| is_plain)?
        .replace('\\', "/");
    Some(file.trim_start_matches("./").to_owned())
}

/// Opens the scenes that the game has spawned, and makes sure that the active one can be seen.
pub(crate) fn sync(world: &mut World) {
    let mut roots = world.query_filtered::<Entity, (With<SceneFile>, With<SceneFileInstance>)>();
    let mut new: Vec<Entity> = roots.iter(world).collect();
    new.retain(|root| Documents::of_root(world, *root).is_none());
    new.sort_by_key(|root| root.index_u32());
    for root in new {
        if adopt(world, root).is_none() && world.resource_mut::<Documents>().unopened.insert(root) {
            let problems = world
                .get::<SceneFileInstance>(root)
                .map_or(&[][..], SceneFileInstance::problems);
            if let Some(text) = problems
                .iter()
                .map(ToString::to_string)
                .reduce(|all, one| format!("{all}\n{one}"))
            {
                world.resource_mut::<Notices>().error(text);
            }
        }
    }
    forget_despawned_roots(world);
    choose_active(world);
}

fn adopt(world: &mut World, root: Entity) -> Option<()> {
    let handle = &world.get::<SceneFile>(root)?.0;
    let path = file_of(handle.path()?)?;
    let text = world
        .resource::<Assets<SceneDocument>>()
        .get(handle)?
        .text()
        .clone();
    let root_id = RuntimeId::of(world, root);

    let mut documents = world.resource_mut::<Documents>();
    let is_playing = documents.active_before_play.is_some();
    let id = documents.with_path(&path).unwrap_or_else(|| {
        let mut document = Document::from_file(path, text.clone());
        if is_playing {
            document.begin_play();
        }
        documents.add(document)
    });
    let document = documents.get_mut(id)?;
    if !document.was_edited {
        document.refresh(text);
    }
    document.roots.insert(root_id);
    // The game's copy takes the place of the one that the editor opened.
    if let Some(own) = document.own_root.and_then(|it| it.entity(world)) {
        world.despawn(own);
    }
    rebind(world, id, root);
    let problems = world.get::<SceneFileInstance>(root)?.problems();
    report(
        world,
        id,
        problems.iter().map(ToString::to_string).collect(),
    );
    Some(())
}

/// A scene in the world takes over from a blank one, or from one that the game has despawned.
fn choose_active(world: &mut World) {
    let documents = world.resource::<Documents>();
    let is_live = |id| Documents::live_root(world, id).is_some();
    let active = &documents[documents.active];
    if is_live(documents.active)
        || active.is_homeless()
        || (active.has_own_root() && !active.is_blank())
    {
        return;
    }
    let live = documents.iter().map(|(id, _)| id).find(|id| is_live(*id));
    let blank = documents
        .iter()
        .find(|(_, it)| it.is_blank())
        .map(|(id, _)| id);
    let next = live.or(blank);
    if next != Some(documents.active) {
        let mut documents = world.resource_mut::<Documents>();
        documents.active = next.unwrap_or_else(|| documents.add(Document::untitled()));
    }
}
