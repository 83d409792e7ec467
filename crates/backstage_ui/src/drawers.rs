//! What other plugins add to the inspector.

use std::{any::TypeId, collections::HashMap, sync::Arc};

use bevy::prelude::*;

/// Draws a value in the value column of its row. Returns whether the user has changed it.
pub type Drawer = Arc<dyn Fn(&mut egui::Ui, &World, &mut dyn PartialReflect) -> bool + Send + Sync>;

/// Draws under the fields of a component, for the entity that has it.
pub type Footer = fn(&mut egui::Ui, &mut World, Entity);

/// The drawers and footers that were added through [`UiAppExt`](crate::UiAppExt).
#[derive(Resource, Default)]
pub struct Drawers {
    pub(crate) drawers: HashMap<TypeId, Drawer>,
    pub(crate) footers: HashMap<TypeId, Footer>,
}

impl Drawers {
    /// The drawer for a value's type.
    pub fn drawer(world: &World, value: &dyn PartialReflect) -> Option<Drawer> {
        let type_id = value.get_represented_type_info()?.type_id();
        world.get_resource::<Self>()?.drawers.get(&type_id).cloned()
    }

    /// The footer for a component.
    pub fn footer(world: &World, component: TypeId) -> Option<Footer> {
        world
            .get_resource::<Self>()?
            .footers
            .get(&component)
            .copied()
    }
}
