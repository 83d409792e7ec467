//! Making, changing and unpacking the instances of prefabs.

use backstage_core::{
    entities::describe,
    ids::{RuntimeId, RuntimeIds},
};
use backstage_format::{OverrideScope, Prepare, Record, Renamed, SceneText};
use backstage_scene::{
    Provenance, RecordLink, SceneFileInstance, SharedFiles, check_prefab, model_nodes, model_of,
    prepare_to_absorb,
};
use bevy::prelude::*;

use super::{
    Applied, find,
    records::{Home, fresh_id, record_of, remember, text},
    structure::{home_for_child_of, live_parent},
};
use crate::{Documents, EditError, FileKind, OverrideEdit, documents::files, overrides::widened};

/// Whether the entity with this id is made by a prefab or a model, and not by a record of the scene.
pub(crate) fn is_borrowed(world: &World, home: Home, id: &str) -> bool {
    text(world, home)
        .get(id)
        .is_none_or(|it| it.instance().is_some())
}

pub(super) fn is_node(world: &World, home: Home, id: &str) -> bool {
    is_borrowed(world, home, id)
        && Provenance::of(world, text(world, home), id).is_some_and(|it| it.node.is_some())
}

/// The top entity, if the document is a prefab.
pub(super) fn prefab_root(world: &World, home: Home) -> Option<Entity> {
    let document = &world.resource::<Documents>()[home.document];
    let root = (document.kind() == FileKind::Prefab).then(|| document.text().root())??;
    entity_of(world, home, root.id())
}

pub(super) fn refuse_prefab_root(
    world: &World,
    entity: Entity,
    verb: &str,
) -> Result<(), EditError> {
    match record_of(world, entity).and_then(|(home, _)| prefab_root(world, home)) {
        Some(root) if root == entity => Err(EditError::new(format!(
            "{} is the root of the prefab, which cannot be {verb}",
            describe(world, entity)
        ))),
        _ => Ok(()),
    }
}

fn entity_of(world: &World, home: Home, id: &str) -> Option<Entity> {
    world.get::<SceneFileInstance>(home.root)?.entity(id)
}

/// Gives a new entity the id that was reserved for it.
pub(super) fn christen(
    world: &mut World,
    home: Home,
    record: &str,
    id: RuntimeId,
) -> Result<(), EditError> {
    let entity = entity_of(world, home, record)
        .ok_or_else(|| EditError::new("the game despawned the new entity at once"))?;
    world.resource_mut::<RuntimeIds>().bind(id, entity);
    remember(world, entity);
    // What was cut and is pasted is known by its earlier id too.
    if let Some(document) = world.resource_mut::<Documents>().get_mut(home.document) {
        document.known.insert(id, record.to_owned());
    }
    Ok(())
}

/// Replaces an instance in a text by the records of its prefab.
pub(crate) fn unpack(world: &World, scene: &mut SceneText, id: &str) -> Result<(), EditError> {
    let path = scene.get(id).and_then(Record::prefab);
    let path = path
        .ok_or_else(|| EditError::new("it is not the root of a prefab instance of this scene"))?;
    check_prefab(world, path, None)?;
    let prefab = SharedFiles::text(world, path)?;
    scene.unpack(id, &prefab, &|text, below, above| {
        prepare_to_absorb(world, text, below, above)
    });
    Ok(())
}

impl Applied {
    pub(super) fn instantiate(
        &mut self,
        world: &mut World,
        id: RuntimeId,
        parent: Option<RuntimeId>,
        prefab: &str,
    ) -> Result<(), EditError> {
        let parent = super::find_parent(world, parent)?;
        let home = home_for_child_of(world, parent);
        check_prefab(
            world,
            prefab,
            world.resource::<Documents>()[home.document].path(),
        )?;
        let parent = self.parent_record(world, home, live_parent(world, home, parent));
        let mut record = Record::new(fresh_id(text(world, home)));
        record.set_parent(parent.as_deref());
        record.set_prefab(Some(prefab));
        let made = record.id().to_owned();
        self.following(world, home, |applied, world| {
            let position = text(world, home).position_for(parent.as_deref(), None);
            applied.insert_records(world, home, position, [record]);
            Ok(())
        })?;
        christen(world, home, &made, id)
    }

    /// The copy is made of plain records, as an entity that was added to the instance.
    pub(super) fn duplicate_part(
        &mut self,
        world: &mut World,
        home: Home,
        id: &str,
        copy: RuntimeId,
    ) -> Result<(), EditError> {
        let (mut scene, mut flat) = (text(world, home).clone(), text(world, home).clone());
        while let Some(owner) = flat
            .owner(id)
            .map(|it| it.id().to_owned())
            .filter(|it| it != id)
        {
            unpack(world, &mut flat, &owner)?;
        }
        let (records, ids) = flat.copy_tree(id, |it| flat.contains(it));
        let made = ids
            .get(id)
            .ok_or_else(|| EditError::new("the prefab no longer has this part"))?;
        for record in records {
            let record = scene.transplant(&flat, &record);
            scene.put(record);
        }
        self.change_text(world, home, scene, &Renamed::new())?;
        christen(world, home, made, copy)
    }

    pub(super) fn remove_part(
        &mut self,
        world: &mut World,
        home: Home,
        id: &str,
    ) -> Result<(), EditError> {
        let mut scene = text(world, home).clone();
        if let Some(mut record) = scene.record_or_override(id) {
            record.set_removed(true);
            scene.put(record);
        }
        self.change_text(world, home, scene, &Renamed::new())
    }

    pub(super) fn change_overrides(
        &mut self,
        world: &mut World,
        id: RuntimeId,
        part: Option<&str>,
        change: &OverrideEdit,
    ) -> Result<(), EditError> {
        let entity = find(world, id)?;
        let recorded =
            record_of(world, entity).or_else(|| record_of(world, model_of(world, entity)?));
        let (home, own) = recorded
            .ok_or_else(|| EditError::new(format!("{} is in no file", describe(world, entity))))?;
        let is_bare_node = world.get::<RecordLink>(entity).is_none();
        let (mut scene, part) = (text(world, home).clone(), part.unwrap_or(&own));
        let change = &match change {
            OverrideEdit::Revert(scope) => OverrideEdit::Revert(widened(world, &scene, scope)),
            OverrideEdit::Apply(scope) => OverrideEdit::Apply(widened(world, &scene, scope)),
            other => other.clone(),
        };
        // Named as a part of another instance, one stands for itself and not for its own overrides.
        let is_added_instance = part != own
            && scene.get(part).is_some_and(|it| it.prefab().is_some())
            && (scene.instance_meant(part, &OverrideScope::Addition))
                .is_some_and(|it| it.id() == own);
        match change {
            OverrideEdit::Revert(OverrideScope::All) if is_added_instance => {
                scene.revert_override(part, &OverrideScope::Addition);
            }
            OverrideEdit::Apply(OverrideScope::All) if is_added_instance => {
                return self.apply_overrides(world, home, part, &OverrideScope::Addition);
            }
            OverrideEdit::Retarget => retarget(world, &mut scene, part, entity, &own)?,
            // A node without a record has no overrides.
            OverrideEdit::Revert(_) if is_bare_node && part == own => {}
            _ if is_bare_node && part == own => {
                return Err(EditError::new("this node has no overrides"));
            }
            OverrideEdit::Revert(scope) => {
                let is_model = world.get::<SceneRoot>(entity).is_some()
                    && *scope == OverrideScope::All
                    && part == own;
                let is_plain = !is_borrowed(world, home, part)
                    && scene.get(part).is_some_and(|it| it.prefab().is_none());
                if is_plain
                    && !is_model
                    && (*scope != OverrideScope::All || scene.instance_around(part).is_none())
                {
                    return Err(EditError::new(format!(
                        "{} has no prefab to go back to",
                        describe(world, entity)
                    )));
                }
                match is_model && is_plain {
                    true => scene.revert_nodes(part),
                    false => scene.revert_override(part, scope),
                }
            }
            OverrideEdit::Apply(scope) => return self.apply_overrides(world, home, part, scope),
            OverrideEdit::Unpack => unpack(world, &mut scene, part)?,
        }
        self.change_text(world, home, scene, &Renamed::new())
    }

    fn apply_overrides(
        &mut self,
        world: &mut World,
        home: Home,
        part: &str,
        scope: &OverrideScope,
    ) -> Result<(), EditError> {
        let before = text(world, home).clone();
        let path = before.instance_meant(part, scope).and_then(Record::prefab);
        let path = SharedFiles::normal_path(
            path.ok_or_else(|| EditError::new("the entity is in no prefab instance"))?,
        )?;
        check_prefab(world, &path, None)?;
        let document = files::load(world, &path, None).map_err(EditError::new)?;
        let (mut scene, mut prefab) = (
            before.clone(),
            world.resource::<Documents>()[document].text().clone(),
        );
        let prepare: Prepare = &|text, below, above| prepare_to_absorb(world, text, below, above);
        let has_part = |id: &str| Provenance::of(world, &before, id).is_some();
        let renamed = (scene.apply_override(&mut prefab, part, scope, has_part, prepare))
            .map_err(|why| EditError::new(format!("it cannot be applied: {why}")))?;
        for inner in prefab.records().filter_map(Record::prefab) {
            // One that is missing is no worse in the prefab than it was in the scene.
            if check_prefab(world, inner, None).is_ok() {
                check_prefab(world, inner, Some(&path))?;
            }
        }
        self.following(world, home, |applied, world| {
            applied.relink_all(world, home, &renamed);
            applied.rewrite_text(world, home.document, scene);
            applied.rewrite_text(world, document, prefab);
            Ok(())
        })
    }

    /// Makes a prefab of a record and all below it, and an instance of them.
    pub(crate) fn extract_prefab(
        &mut self,
        world: &mut World,
        entity: Entity,
        path: &str,
    ) -> Result<(), EditError> {
        refuse_prefab_root(world, entity, "made into another prefab")?;
        let who = describe(world, entity);
        let refuse = || {
            EditError::new(format!(
                "{who} is part of a prefab or a model; unpack the instance first"
            ))
        };
        let (home, id) = record_of(world, entity).ok_or_else(refuse)?;
        let mut scene = text(world, home).clone();
        let (prefab, renamed) = scene.extract_prefab(&id, path).ok_or_else(refuse)?;
        files::create(world, path, &prefab).map_err(EditError::new)?;
        self.change_text(world, home, scene, &renamed)
    }

    fn change_text(
        &mut self,
        world: &mut World,
        home: Home,
        scene: SceneText,
        renamed: &Renamed,
    ) -> Result<(), EditError> {
        self.following(world, home, |applied, world| {
            applied.relink_all(world, home, renamed);
            applied.rewrite_text(world, home.document, scene);
            Ok(())
        })
    }

    /// Keeps the entities whose records are about to get other ids.
    fn relink_all(&mut self, world: &mut World, home: Home, renamed: &Renamed) {
        let instance = world
            .get::<SceneFileInstance>(home.root)
            .filter(|_| !renamed.is_empty());
        let moves = instance
            .into_iter()
            .flat_map(SceneFileInstance::entities)
            .filter_map(|entity| {
                let old = world.get::<RecordLink>(entity)?.id();
                Some((
                    entity,
                    text(world, home)
                        .id_in_copy(renamed, old)
                        .filter(|new| new != old)?,
                ))
            });
        for (entity, id) in moves.collect::<Vec<_>>() {
            self.relink(world, home, entity, id);
        }
    }
}

/// Points the override or node record `lost` at `entity`. `own` is that entity's id, or its model's.
fn retarget(
    world: &World,
    scene: &mut SceneText,
    lost: &str,
    entity: Entity,
    own: &str,
) -> Result<(), EditError> {
    let record = scene
        .get(lost)
        .filter(|it| it.instance().is_some())
        .cloned();
    let mut record =
        record.ok_or_else(|| EditError::new(format!("the scene has no override `{lost}`")))?;
    if record.is_override() {
        return scene.retarget_override(lost, own).map_err(EditError::new);
    }
    let nodes = model_of(world, entity)
        .into_iter()
        .flat_map(|it| model_nodes(world, it));
    let (path, _) = (nodes.into_iter().find(|(_, it)| *it == entity))
        .ok_or_else(|| EditError::new("the entity is not the node of a model"))?;
    if world.get::<RecordLink>(entity).is_some() {
        return Err(EditError::new(
            "the node has overrides of its own; revert those first",
        ));
    }
    record.set_instance(Some(own));
    record.set_node(Some(&path));
    scene.replace(record);
    Ok(())
}
