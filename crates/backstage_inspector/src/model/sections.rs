//! An entity's components, sorted into what the panel does with them.

use std::any::TypeId;

use backstage_core::ownership::{Owner, Ownership};
use backstage_runtime::{Tags, attributes::HideInInspector};
use backstage_scene::{ComponentType, reflection::type_attributes};
use bevy::prelude::*;

#[derive(Default)]
pub(crate) struct Sections {
    /// `Transform`, then the game's own, then the engine's. Those that only came along with
    /// another are last.
    pub editable: Vec<ComponentType>,
    /// Computed by the engine, and only shown.
    pub derived: Vec<ComponentType>,
    /// The names of those without `Reflect`.
    pub opaque: Vec<String>,
}

fn is_hidden(world: &World, kind: &ComponentType) -> bool {
    let info = world
        .resource::<AppTypeRegistry>()
        .read()
        .get_type_info(kind.value_type_id());
    info.and_then(type_attributes)
        .is_some_and(|it| it.contains::<HideInInspector>())
}

impl Sections {
    pub fn of(world: &World, entity: Entity) -> Self {
        let mut sections = Self::default();
        let components: Vec<_> = world.inspect_entity(entity).into_iter().flatten().collect();
        for info in &components {
            match info
                .type_id()
                .and_then(|it| ComponentType::by_id(world, it))
            {
                // These are in the panel's heading, and the editor's own bookkeeping is no one's business.
                Some(kind)
                    if [TypeId::of::<Name>(), TypeId::of::<Tags>()].contains(&kind.type_id()) => {}
                Some(kind) if is_hidden(world, &kind) => {}
                _ if info.name().starts_with("backstage_scene::") => {}
                Some(kind) if kind.is_derived() => sections.derived.push(kind),
                Some(kind) => sections.editable.push(kind),
                None => sections.opaque.push(info.name().shortname().to_string()),
            }
        }
        let is_required = |kind: &ComponentType| {
            let id = world.components().get_valid_id(kind.type_id());
            components
                .iter()
                .any(|it| it.required_components().iter_ids().any(|it| Some(it) == id))
        };
        sections.editable.sort_by_cached_key(|kind| {
            let is_transform = kind.type_id() == TypeId::of::<Transform>();
            (
                !is_transform,
                world.resource::<Ownership>().of_name(kind.full_name()) == Owner::Engine,
                is_required(kind),
                kind.short_name(),
            )
        });
        sections.derived.sort_by_key(ComponentType::short_name);
        sections.opaque.sort();
        sections
    }
}
