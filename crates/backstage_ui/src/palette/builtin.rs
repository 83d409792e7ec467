//! The palette's own sources: actions and entities.

use std::sync::Arc;

use backstage_core::{
    action::{Action, ActionWorldExt, Actions},
    entities::{ancestors, content, is_present, is_scene_holder},
    selection::Selection,
};
use backstage_undo::Documents;
use bevy::prelude::*;
use serde_json::{Value, json};

use super::{PaletteItem, PaletteItems, PaletteSource};
use crate::{commands::category, icons, invoke, kinds, shortcut_hint};

const MOST_RECENT: usize = 8;

/// The actions that were last run from the palette, by their place in the registry, the latest first.
#[derive(Resource, Default)]
pub(super) struct Recent(Vec<u64>);

pub(super) struct ActionSource;

fn action_of<'a>(world: &'a World, item: &PaletteItem) -> Option<&'a Arc<Action>> {
    world.resource::<Actions>().iter().nth(item.key() as usize)
}

impl PaletteSource for ActionSource {
    fn title(&self) -> &str {
        "Commands"
    }

    fn prefix(&self) -> Option<char> {
        Some('>')
    }

    fn list(&self, world: &World) -> PaletteItems {
        let recent = &world.resource::<Recent>().0;
        let mut actions: Vec<_> = (0..)
            .zip(world.resource::<Actions>().iter())
            .filter(|(_, it)| it.is_for_users() && it.id() != super::OPEN)
            .collect();
        actions.sort_by_cached_key(|(key, action)| {
            let age = recent.iter().position(|it| it == key).unwrap_or(usize::MAX);
            (
                age,
                category(action),
                action.menu_place().map(|it| it.order),
            )
        });
        PaletteItems::all(actions.into_iter().map(|(key, action)| {
            let icon = match action.is_checked(world) {
                Some(true) => icons::CHECK,
                _ if recent.contains(&key) => icons::CLOCK_COUNTER_CLOCKWISE,
                _ => icons::CARET_RIGHT,
            };
            (PaletteItem::new(icon, action.label()).detail(&category(action)))
                .keywords(action.id().split('.').next().unwrap_or_default())
                .with_key(key)
                .enabled(action.offer(world).is_ok())
        }))
    }

    fn note(&self, world: &World, item: &PaletteItem) -> String {
        let hint = action_of(world, item).and_then(|it| shortcut_hint(world, it.id()));
        hint.unwrap_or_default()
    }

    fn help(&self, world: &World, item: &PaletteItem) -> String {
        action_of(world, item).map_or_else(String::new, |action| match action.offer(world) {
            Ok(()) => action.help().to_owned(),
            Err(reason) => format!("Not now: {reason}"),
        })
    }

    fn choose(&self, world: &mut World, item: &PaletteItem, _: bool) {
        let Some(action) = action_of(world, item).cloned() else {
            return;
        };
        let recent = &mut world.resource_mut::<Recent>().into_inner().0;
        recent.retain(|it| *it != item.key());
        recent.insert(0, item.key());
        recent.truncate(MOST_RECENT);
        invoke(world, action.id());
    }
}

pub(super) struct EntitySource;

impl PaletteSource for EntitySource {
    fn title(&self) -> &str {
        "Entities"
    }

    fn prefix(&self) -> Option<char> {
        Some('@')
    }

    fn list(&self, world: &World) -> PaletteItems {
        let mut entities = Vec::from_iter(content(world)).into_iter();
        PaletteItems::lazy(move |world| {
            let entity = entities.find(|it| {
                is_present(world, *it)
                    && !is_scene_holder(world, *it)
                    && Documents::is_in_sight(world, *it)
            })?;
            let item =
                PaletteItem::new(kinds::kind(world, entity).icon, kinds::label(world, entity));
            Some(item.with_key(entity.to_bits()))
        })
    }

    /// Its nearest ancestors, which tell entities of one name apart.
    fn note(&self, world: &World, item: &PaletteItem) -> String {
        let above = ancestors(world, Entity::from_bits(item.key())).take(3);
        let above = above.filter(|it| !is_scene_holder(world, *it));
        let names = above.map(|it| kinds::label(world, it).into_owned());
        names
            .reduce(|below, above| format!("{above} / {below}"))
            .unwrap_or_default()
    }

    fn help(&self, _: &World, _: &PaletteItem) -> String {
        "Selects and frames it. With Shift, adds it to the selection".to_owned()
    }

    fn choose(&self, world: &mut World, item: &PaletteItem, is_shifted: bool) {
        let kept = Selection::entities(world)
            .filter(|_| is_shifted)
            .map(Entity::to_bits);
        let entities: Vec<_> = kept
            .filter(|it| *it != item.key())
            .chain([item.key()])
            .collect();
        let selected = world.run_action_or_notify("selection.set", json!({ "entities": entities }));
        if selected.is_some()
            && !is_shifted
            && world.resource::<Actions>().get("view.frame").is_some()
        {
            world.run_action_or_notify("view.frame", Value::Null);
        }
    }
}
