//! Keeps documents tied to the scenes that are in the world, whoever spawned them.

use std::collections::HashSet;

use backstage_core::{
    ids::{RuntimeId, RuntimeIds},
    notices::Notices,
    state::{Mode, PlayState},
};
use backstage_format::SceneText;
use backstage_scene::{
    Problem, RecordLink, SceneDocument, SceneFile, SceneFileInstance, SharedFiles, refresh_scene,
    spawn_scene,
};
use bevy::{
    asset::{AssetPath, io::AssetSourceId},
    prelude::*,
};

use super::{Document, DocumentId, Documents, FileKind};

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
        (id, Self::spawned(world, id))
    }

    /// The root of a document, which is made now if it has none.
    pub(crate) fn spawned(world: &mut World, id: DocumentId) -> Entity {
        Self::live_root(world, id).unwrap_or_else(|| {
            let root = add_own_root(world, id);
            respawn(world, id, root);
            root
        })
    }

    /// Spawns a document again if the root that the editor gave it has gone.
    pub(crate) fn revive(world: &mut World, id: DocumentId) {
        if (world.resource::<Self>().get(id)).is_some_and(Document::has_own_root) {
            Self::spawned(world, id);
        }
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
    remember_all(world);
    spawn_scene(world, root, &text);
    rebind(world, id, root);
    if let Some(document) = world.resource_mut::<Documents>().get_mut(id) {
        document.reported.clear();
    }
    report(world, id);
}

/// Notes which record each entity with an id stands for, before some of them are despawned.
fn remember_all(world: &mut World) {
    let linked = world
        .resource::<RuntimeIds>()
        .iter()
        .filter_map(|(id, entity)| {
            let link = world.get::<RecordLink>(entity)?;
            Some((
                Documents::of_root(world, link.root())?,
                id,
                link.id().to_owned(),
            ))
        });
    for (document, id, record) in linked.collect::<Vec<_>>() {
        if let Some(document) = world.resource_mut::<Documents>().get_mut(document) {
            document.known.insert(id, record);
        }
    }
}

fn text_of(world: &World, id: DocumentId) -> Option<SceneText> {
    Some(world.resource::<Documents>().get(id)?.text().clone())
}

/// Changes the entities under a root in place, so that they stand for a document's records.
pub(crate) fn refresh(world: &mut World, id: DocumentId, root: Entity) {
    if let Some(text) = text_of(world, id) {
        remember_all(world);
        refresh_scene(world, root, &text);
        rebind(world, id, root);
    }
}

/// Notes that they do already.
pub(crate) fn mark_refreshed(world: &mut World, id: DocumentId, root: Entity) {
    if let Some(text) = text_of(world, id) {
        backstage_scene::mark_refreshed(world, root, &text);
    }
}

/// Has the scenes that use a document's file see its text. Returns whether it is such a file.
pub(crate) fn publish(world: &mut World, id: DocumentId) -> bool {
    let document = world.resource::<Documents>().get(id);
    let is_used = |(it, path): &(&Document, &str)| {
        it.kind() != FileKind::Scene || SharedFiles::paths(world).iter().any(|it| it == path)
    };
    let used = document
        .and_then(|it| Some((it, it.path()?)))
        .filter(is_used);
    used.inspect(|(it, path)| SharedFiles::replace(world, path, it.text()))
        .is_some()
}

/// Brings the instances of prefabs up to date. Without `has_news`, only one that an undo has
/// brought back can be behind.
pub(crate) fn refresh_instances(world: &mut World, has_news: bool) {
    if has_news {
        remember_all(world);
    }
    for root in backstage_scene::refresh_instances(world) {
        if let Some(id) = Documents::of_root(world, root) {
            rebind(world, id, root);
        }
    }
    if has_news && Mode::of(world).play == PlayState::Editing {
        backstage_scene::bake_outdated(world);
    }
}

/// After documents have got other texts than through an edit.
pub(crate) fn show_all(world: &mut World) {
    if publish_edited(world) {
        refresh_instances(world, true);
    }
}

/// [Publishes](publish) every edited document. Returns whether scenes use any.
pub(super) fn publish_edited(world: &mut World) -> bool {
    let edited = world
        .resource::<Documents>()
        .iter()
        .filter(|(_, it)| it.was_edited);
    let edited: Vec<_> = edited.map(|(id, _)| id).collect();
    edited.into_iter().filter(|id| publish(world, *id)).count() > 0
}

/// Tells the user what is newly wrong in a spawned document.
fn report(world: &mut World, id: DocumentId) -> Option<()> {
    let problems = world
        .get::<SceneFileInstance>(Documents::live_root(world, id)?)?
        .problems();
    let document = world.resource::<Documents>().get(id)?;
    let key = |it: &Problem| (it.message().to_owned(), it.record().map(String::from));
    if problems.len() == document.reported.len()
        && problems.last().map(key).as_ref() == document.reported.last()
    {
        return None;
    }
    let old: HashSet<_> = document.reported.iter().collect();
    let new = problems.iter().filter(|it| !old.contains(&key(it)));
    let new: Vec<_> = new
        .map(|it| it.clone().or_in_file(document.path()).to_string())
        .collect();
    let (all, title) = (
        problems.iter().map(key).collect(),
        document.title().to_owned(),
    );
    world.resource_mut::<Documents>().get_mut(id)?.reported = all;
    if !new.is_empty() {
        world.resource_mut::<Notices>().warn(format!(
            "Parts of {title} did not load. They stay in the file as they are.\n{}",
            new.join("\n")
        ));
    }
    Some(())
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

/// Does so in every scene. After Stop, what was edited in a level that the game had respawned thus
/// means the level that is back.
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
            documents.switches.forget(exists);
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
    for root in super::switches::follow(world) {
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
    super::stage::check(world);
    choose_active(world);
    // The nodes of a model come, and their problems with them, only once it has loaded.
    let links = RecordLink::count_made(world);
    if std::mem::replace(&mut world.resource_mut::<Documents>().links_seen, links) != links {
        rebind_all(world);
    }
    let ids: Vec<_> = world
        .resource::<Documents>()
        .iter()
        .map(|(id, _)| id)
        .collect();
    for id in ids {
        report(world, id);
    }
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
    // The game may have loaded the file long ago.
    super::watch::look_again(world, &path);

    let mut documents = world.resource_mut::<Documents>();
    let known = documents.with_path(&path);
    let id = known.unwrap_or_else(|| documents.add(Document::from_file(path, text.clone())));
    let document = documents.get_mut(id)?;
    if !document.was_edited {
        document.refresh(text);
    }
    document.roots.insert(root_id);
    // The game's copy takes the place of the one that the editor opened.
    let own = document
        .own_root
        .filter(|_| document.kind() == FileKind::Scene);
    if let Some(own) = own.and_then(|it| it.entity(world)) {
        world.despawn(own);
    }
    rebind(world, id, root);
    Some(())
}

/// A scene in the world takes over from a blank one, or from one that the game has despawned.
fn choose_active(world: &mut World) {
    let documents = world.resource::<Documents>();
    let is_live =
        |id| documents[id].kind() == FileKind::Scene && Documents::live_root(world, id).is_some();
    let active = &documents[documents.active];
    if is_live(documents.active)
        || active.is_homeless()
        || (active.has_own_root() && !active.is_blank() && active.kind() == FileKind::Scene)
        || Documents::isolated(world).is_some()
    {
        return;
    }
    let ids = documents
        .stage
        .left()
        .into_iter()
        .chain(documents.iter().map(|(id, _)| id));
    let live = ids
        .filter(|id| documents.get(*id).is_some())
        .find(|id| is_live(*id));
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
