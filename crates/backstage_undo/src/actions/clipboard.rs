//! What copying and pasting do to the world. The clipboard itself is the user interface's.

use backstage_core::{
    entities::{describe, is_content, topmost},
    ids::{RuntimeId, RuntimeIds},
    notices::Notices,
    selection::Selection,
};
use backstage_format::{Record, SceneText};
use backstage_scene::{Provenance, RecordLink};
use bevy::prelude::*;

use super::{arrange::in_tree_order, entity::FreeNames};
use crate::{
    Edit, EditError, Transaction,
    apply::{Clip, record_of},
    commit, documents, finish_gesture,
};

/// Entities and all below them as the text of a scene, and a sentence for each thing that it
/// cannot hold. Those of a scene are taken as they were authored, and others as they are now.
pub fn copy_as_text(
    world: &mut World,
    entities: &[Entity],
) -> Result<(String, Vec<String>), EditError> {
    finish_gesture(world);
    documents::sync(world);
    if let Some(other) = entities.iter().find(|it| !is_content(world, **it)) {
        return Err(EditError::new(format!(
            "{} is not part of the game's content",
            describe(world, *other)
        )));
    }
    if entities.is_empty() {
        return Err(EditError::new("no entity is named"));
    }
    let tops = in_tree_order(world, topmost(world, entities));
    let clip = Clip::of(world, &tops)?;
    Ok((clip.text.to_string(), clip.left_out))
}

/// Makes the entities of a scene's text as one step, where the text has them in the world, and
/// selects those at its top. Without a `parent` they go beside the selected entity.
pub fn paste_text(
    world: &mut World,
    text: &str,
    parent: Option<Entity>,
) -> Result<Vec<Entity>, EditError> {
    if text.trim().is_empty() {
        return Err(EditError::new(
            "there is nothing to paste; copy an entity first",
        ));
    }
    let text = SceneText::parse(text).map_err(|error| {
        EditError::new(format!(
            "cannot paste: the text is not entities that were copied in the editor ({error})"
        ))
    })?;
    finish_gesture(world);
    documents::sync(world);
    let mut names = FreeNames::of(world);
    let (mut made, mut renames, mut last_name) = (Vec::new(), Vec::new(), None);
    for id in text.tops().map(Record::id) {
        let entity = world.resource_mut::<RuntimeIds>().reserve();
        let name = Provenance::of(world, &text, id).and_then(|it| it.name);
        last_name = name.as_deref().map(|it| names.take(it));
        let other = last_name.clone().filter(|_| last_name != name);
        renames.extend(other.map(|it| Edit::insert(entity, Name::new(it))));
        made.push(entity);
    }
    let label = match (made.len(), last_name) {
        (0, _) => return Err(EditError::new("cannot paste: the text has no entities")),
        (1, name) => format!("Paste {}", name.as_deref().unwrap_or("an entity")),
        (count, _) => format!("Paste {count} entities"),
    };
    let parent = parent.or_else(|| holder_of_selection(world));
    let has_settings = text.resources().next().is_some() || text.world().is_some();
    let paste = Edit::Paste {
        entities: made.clone(),
        parent: parent.map(|it| RuntimeId::of(world, it)),
        text,
    };
    let edits = std::iter::once(paste).chain(renames);
    commit(world, Transaction::new(label, edits))?;
    if has_settings {
        let notice = "Only the entities were pasted, not the settings of their scene";
        world.resource_mut::<Notices>().info(notice);
    }
    let made: Vec<_> = made.iter().filter_map(|it| it.entity(world)).collect();
    Selection::set(world, made.iter().copied());
    Ok(made)
}

/// The parent of the selected entity, or its scene's root. No file could name a parent of the code.
fn holder_of_selection(world: &World) -> Option<Entity> {
    let selected = Selection::primary(world)?;
    let parent = backstage_core::entities::parent(world, selected);
    let recorded = parent.filter(|it| world.get::<RecordLink>(*it).is_some());
    recorded.or_else(|| Some(record_of(world, selected)?.0.root))
}
