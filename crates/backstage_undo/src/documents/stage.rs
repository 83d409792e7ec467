//! Editing a prefab in isolation.
//!
//! The prefab is spawned in the game's world, on a root of the editor's own, and the panels show
//! nothing else. It is never there while the game runs.

use backstage_core::{
    action::ActionError,
    entities::{ancestors, content, is_scene_holder},
    selection::Selection,
    state::{EditorState, Mode},
};
use backstage_scene::{RecordLink, SceneFileInstance};
use bevy::prelude::*;

use super::{DocumentId, Documents, FileKind, files, respawn, roots::add_own_root};

#[derive(Default)]
pub(super) struct Stage {
    /// The prefabs that were opened one from within the other. The last is spawned.
    prefabs: Vec<DocumentId>,
    /// The scene that was active before the first, and what was selected in it.
    left: Option<(DocumentId, Selection)>,
}

impl Stage {
    pub fn left(&self) -> Option<DocumentId> {
        self.left.as_ref().map(|(scene, _)| *scene)
    }
}

impl Documents {
    /// The prefab that is being edited in isolation.
    pub fn isolated(world: &World) -> Option<DocumentId> {
        stage_root(world).map(|(id, _)| id)
    }

    /// Whether the panels show an entity: any, unless a prefab is being edited in isolation.
    pub fn is_in_sight(world: &World, entity: Entity) -> bool {
        stage_root(world).is_none_or(|(_, root)| {
            let mut line = std::iter::once(entity).chain(ancestors(world, entity));
            line.any(|it| {
                world
                    .get::<RecordLink>(it)
                    .is_some_and(|it| it.root() == root)
            })
        })
    }

    /// The entities that the user can choose from: the game's content that is [in sight](Self::is_in_sight).
    pub fn entities_in_sight(world: &World) -> impl Iterator<Item = Entity> {
        content(world).filter(|it| !is_scene_holder(world, *it) && Self::is_in_sight(world, *it))
    }

    /// The active document or, while that is a prefab, the scene that it was opened from.
    pub fn active_scene(&self) -> DocumentId {
        let is_away = self.stage.prefabs.contains(&self.active);
        let left = self
            .stage
            .left()
            .filter(|it| is_away && self.open.contains_key(it));
        left.unwrap_or(self.active)
    }
}

fn stage_root(world: &World) -> Option<(DocumentId, Entity)> {
    let documents = world.resource::<Documents>();
    let id = *documents.stage.prefabs.last()?;
    Some((id, documents.get(id)?.own_root?.entity(world)?))
}

fn spawn(world: &mut World, id: DocumentId) {
    let root = add_own_root(world, id);
    respawn(world, id, root);
    world.resource_mut::<Documents>().active = id;
    let top = world.resource::<Documents>()[id].text().root();
    let top = top.and_then(|it| world.get::<SceneFileInstance>(root)?.entity(it.id()));
    Selection::set(world, top);
    crate::history::overlook_selection(world);
}

/// Takes the prefab out of the world. A Play does only this, so that Stop brings it back.
pub(crate) fn suspend(world: &mut World) {
    if let Some((_, root)) = stage_root(world) {
        world.despawn(root);
        world.flush();
    }
}

pub(crate) fn enter(world: &mut World, typed: &str) -> Result<(), ActionError> {
    let path = FileKind::Prefab.path(world, typed)?;
    let id = files::load(world, &path, None)?;
    if Documents::isolated(world) == Some(id) {
        return Ok(());
    }
    suspend(world);
    let selection = world.resource::<Selection>().clone();
    let documents = world.resource_mut::<Documents>().into_inner();
    if documents.stage.prefabs.is_empty() {
        documents.stage.left = Some((documents.active, selection));
    }
    documents.stage.prefabs.retain(|it| *it != id);
    documents.stage.prefabs.push(id);
    spawn(world, id);
    Ok(())
}

/// Goes back to the prefab that this one was opened from, or else to the scenes.
pub(crate) fn leave(world: &mut World) {
    suspend(world);
    let documents = world.resource_mut::<Documents>().into_inner();
    if documents.stage.prefabs.pop().is_none() {
        return;
    }
    documents
        .stage
        .prefabs
        .retain(|it| documents.open.contains_key(it));
    if let Some(&outer) = documents.stage.prefabs.last() {
        return spawn(world, outer);
    }
    if let Some((scene, selection)) = documents.stage.left.take() {
        if documents.open.contains_key(&scene) {
            documents.active = scene;
        }
        world.insert_resource(selection);
        crate::history::overlook_selection(world);
    }
}

/// Not in a Play, whose Stop brings the prefab back.
pub(crate) fn leave_all(world: &mut World) {
    if world.resource::<Documents>().active_before_play.is_some() {
        return;
    }
    let prefabs = &mut world.resource_mut::<Documents>().into_inner().stage.prefabs;
    prefabs.drain(..prefabs.len().saturating_sub(1));
    leave(world);
}

/// Ends the isolation if its prefab has left the world for good.
pub(super) fn check(world: &mut World) {
    let documents = world.resource::<Documents>();
    if !documents.stage.prefabs.is_empty() && stage_root(world).is_none() {
        leave_all(world);
    }
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(OnExit(EditorState::Open), |world: &mut World| {
        if !Mode::of(world).has_checkpoint {
            crate::finish_gesture(world);
            leave_all(world);
        }
    });
}
