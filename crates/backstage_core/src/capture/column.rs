//! Copies of one component, by whichever route it allows.

use backstage_scene::SceneFileInstance;
use bevy::{
    ecs::{
        change_detection::ComponentTicks,
        component::{ComponentId, ComponentInfo},
    },
    prelude::*,
};

use super::{
    bytes::{self, ByteColumn},
    holders::Holders,
    route::Route,
    typed::{TableCopies, TypedColumn},
};
use crate::ownership::{Owner, Ownership};

pub(super) struct Column {
    pub id: ComponentId,
    pub route: Route,
    pub values: Values,
    pub ticks: Vec<ComponentTicks>,
    /// Whether a value can be written over the live one, which runs no hook.
    pub is_overwritable: bool,
    /// Whether the user should hear if it cannot be put back. The engine looks after its own.
    pub is_reported: bool,
    /// Whether it is the game's, and could hold an `Entity` where none can be looked for.
    pub is_opaque: bool,
}

pub(super) enum Values {
    Typed(Box<dyn TypedColumn>),
    Bytes(ByteColumn),
    Parents(Vec<Entity>),
    /// Only their order is ever put back: Bevy derives the rest from `ChildOf`.
    Children(Vec<Vec<Entity>>),
    InVault,
    None,
}

/// Sets an item of a list, or adds the next one.
pub(super) fn put<T>(list: &mut Vec<T>, index: usize, item: T) {
    match list.get_mut(index) {
        Some(slot) => *slot = item,
        None => list.push(item),
    }
}

impl Column {
    pub fn new(info: &ComponentInfo, from: Holders, tables: Option<&mut TableCopies>) -> Self {
        let (id, world) = (info.id(), from.world);
        let route = Route::of(info, from);
        let with_ticks = |values| {
            let ticks = from.iter().filter_map(|it| it.get_change_ticks_by_id(id));
            (
                values,
                bytes::ticks_of_table(id, from).unwrap_or_else(|| ticks.collect()),
            )
        };
        let (values, ticks) = match route {
            _ if world.component_id::<ChildOf>() == Some(id) => {
                let all = from.iter().filter_map(|it| it.get::<ChildOf>());
                with_ticks(Values::Parents(all.map(ChildOf::parent).collect()))
            }
            _ if world.component_id::<Children>() == Some(id) => {
                let all = from.iter().filter_map(|it| it.get::<Children>());
                with_ticks(Values::Children(all.map(|it| it.to_vec()).collect()))
            }
            Route::Typed(typed) => with_ticks(Values::Typed(typed.copy(id, from, tables))),
            Route::Bytes(plain) => {
                with_ticks(Values::Bytes(ByteColumn::of_components(plain, from)))
            }
            Route::Reflect | Route::Clone(_) | Route::ReflectedFields => {
                with_ticks(Values::InVault)
            }
            Route::None => with_ticks(Values::None),
        };
        let owner = world.resource::<Ownership>().of_name(&info.name());
        // Its insert hook ties it to its entity, and an overwrite would undo that.
        let needs_its_hook = world.component_id::<SceneFileInstance>() == Some(id);
        Self {
            id,
            route,
            is_overwritable: info.mutable()
                && !needs_its_hook
                && !matches!((&values, route), (Values::InVault, Route::Clone(_))),
            is_reported: owner.is_gameplay(),
            is_opaque: owner == Owner::Game
                && matches!(route, Route::Bytes(_) | Route::Clone(_) | Route::None)
                && !bytes::is_pointer_free(info)
                && info.relationship_accessor().is_none(),
            values,
            ticks,
        }
    }

    /// Copies the value of `live` over a row, or into the next one. The vault is left to the caller.
    pub fn write(&mut self, row: usize, world: &World, live: EntityRef) {
        let Some(ticks) = live.get_change_ticks_by_id(self.id) else {
            return;
        };
        put(&mut self.ticks, row, ticks);
        match &mut self.values {
            Values::Typed(values) => values.write(row, live),
            Values::Bytes(values) => values.write(row, world, live.id()),
            Values::Parents(all) => {
                let parent = live.get::<ChildOf>().map(ChildOf::parent);
                put(all, row, parent.unwrap_or(Entity::PLACEHOLDER));
            }
            Values::Children(all) => {
                let children = live.get::<Children>().map(|it| it.to_vec());
                put(all, row, children.unwrap_or_default());
            }
            Values::InVault | Values::None => {}
        }
    }

    /// Frees what a row that is no longer needed holds.
    pub fn vacate(&mut self, row: usize) {
        if let Values::Children(all) = &mut self.values {
            all[row] = Vec::new();
        }
    }

    /// A column with a copy of one row. The vault is left to the caller.
    pub fn one_row(&self, row: usize) -> Self {
        let values = match &self.values {
            Values::Typed(values) => Values::Typed(values.one_row(row)),
            Values::Bytes(values) => Values::Bytes(values.one_row(row)),
            Values::Parents(all) => Values::Parents(vec![all[row]]),
            Values::Children(all) => Values::Children(vec![all[row].clone()]),
            Values::InVault => Values::InVault,
            Values::None => Values::None,
        };
        let ticks = vec![self.ticks[row]];
        Self {
            values,
            ticks,
            ..*self
        }
    }

    /// Whether putting it back gives exactly the value that was copied.
    pub fn is_exact(&self) -> bool {
        !matches!(self.route, Route::None | Route::ReflectedFields)
    }
}
