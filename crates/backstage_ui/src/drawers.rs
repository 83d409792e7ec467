//! What other plugins add to the inspector.

use std::{
    any::TypeId,
    collections::HashMap,
    ops::{Deref, DerefMut},
    sync::Arc,
};

use bevy::prelude::*;

/// Draws a value in the value column of its row. Returns whether the user has changed it.
pub type Drawer = Arc<dyn Fn(&mut egui::Ui, &World, &mut dyn PartialReflect) -> bool + Send + Sync>;

/// Draws under the fields of a component, for the entity that has it.
pub type Footer = fn(&mut egui::Ui, &mut World, Entity);

/// Draws a component in place of its grid, and edits a copy of it.
pub type ComponentInspector =
    Arc<dyn Fn(&mut egui::Ui, &World, &mut dyn Reflect, &mut dyn GridHost) + Send + Sync>;

/// What the Inspector panel does for an [`Inspected`].
pub trait GridHost {
    /// Draws the fields of `value`: all of them, or the one at `path`.
    fn show(&mut self, ui: &mut egui::Ui, value: &mut dyn Reflect, path: Option<&str>);
    /// Adds a row with a label, and lets `contents` fill its value column.
    fn row(&mut self, ui: &mut egui::Ui, label: &str, contents: &mut dyn FnMut(&mut egui::Ui));
    /// See [`Inspected::is_mixed`].
    fn is_mixed(&self, path: &str) -> bool;
    /// See [`Inspected::entities`].
    fn entities(&self) -> &[Entity];
    /// See [`Inspected::run_action`].
    fn run_action(&mut self, id: &str, params: serde_json::Value);
}

/// The component that an [inspector](crate::UiAppExt::add_inspector) shows. It dereferences to a
/// copy, which is there to be changed.
pub struct Inspected<'a, C> {
    value: &'a mut C,
    world: &'a World,
    host: &'a mut dyn GridHost,
}

impl<'a, C: Reflect> Inspected<'a, C> {
    /// Draws the grid that the component would have had.
    pub fn default_grid(&mut self, ui: &mut egui::Ui) {
        self.host.show(ui, self.value, None);
    }

    /// Draws one field as that grid would. `path` is its name, or a path such as `stats.speed`.
    pub fn field(&mut self, ui: &mut egui::Ui, path: &str) {
        self.host.show(ui, self.value, Some(path));
    }

    /// Adds a row of the grid, with widgets of your own in its value column.
    pub fn row(
        &mut self,
        ui: &mut egui::Ui,
        label: &str,
        mut contents: impl FnMut(&mut egui::Ui, &mut C),
    ) {
        self.host.row(ui, label, &mut |ui| contents(ui, self.value));
    }

    /// Whether the selected entities differ in the field at a path, or with an empty one in any.
    pub fn is_mixed(&self, path: &str) -> bool {
        self.host.is_mixed(path)
    }

    /// The entities that a change goes to. The copy is of the last.
    pub fn entities(&self) -> &[Entity] {
        self.host.entities()
    }

    /// The game's world.
    pub fn world(&self) -> &'a World {
        self.world
    }

    /// Runs an action once the component is drawn. An error becomes a notice.
    pub fn run_action(&mut self, id: &str, params: serde_json::Value) {
        self.host.run_action(id, params);
    }
}

impl<C> Deref for Inspected<'_, C> {
    type Target = C;

    fn deref(&self) -> &C {
        self.value
    }
}

impl<C> DerefMut for Inspected<'_, C> {
    fn deref_mut(&mut self) -> &mut C {
        self.value
    }
}

/// A change that a drawer makes to the value of each selected entity, where reflection could not
/// tell what it means for the others: one flag of many is switched, say.
#[derive(Clone)]
pub struct ForEach(Arc<dyn Fn(&mut dyn PartialReflect) + Send + Sync>);

impl ForEach {
    /// Makes the change to the `shown` value now, and to the others when the drawer returns.
    /// Only a drawer may call it, and only its last call in a frame reaches the others.
    pub fn change<T: Reflect>(
        ui: &egui::Ui,
        shown: &mut T,
        change: impl Fn(&mut T) + Send + Sync + 'static,
    ) {
        change(shown);
        let each = Self(Arc::new(move |it| {
            it.try_downcast_mut().into_iter().for_each(&change)
        }));
        ui.data_mut(|data| data.insert_temp(egui::Id::NULL, each));
    }

    /// The change of the drawer that has just returned, if it made one.
    pub fn take(ui: &egui::Ui) -> Option<Self> {
        let each = ui.data(|data| data.get_temp(egui::Id::NULL))?;
        ui.data_mut(|data| data.remove::<Self>(egui::Id::NULL));
        Some(each)
    }

    /// Makes the change to another value.
    pub fn apply(&self, value: &mut dyn PartialReflect) {
        self.0(value);
    }
}

/// The drawers, inspectors and footers that were added through [`UiAppExt`](crate::UiAppExt).
#[derive(Resource, Default)]
pub struct Drawers {
    pub(crate) drawers: HashMap<TypeId, Drawer>,
    pub(crate) footers: HashMap<TypeId, Footer>,
    inspectors: HashMap<TypeId, ComponentInspector>,
}

impl Drawers {
    pub(crate) fn add_inspector<C: Reflect>(
        &mut self,
        inspect: impl Fn(&mut egui::Ui, &mut Inspected<C>) + Send + Sync + 'static,
    ) {
        let inspector: ComponentInspector = Arc::new(move |ui, world, value, host| {
            if let Some(value) = value.downcast_mut() {
                inspect(ui, &mut Inspected { value, world, host });
            }
        });
        self.inspectors.insert(TypeId::of::<C>(), inspector);
    }

    /// The inspector for a component.
    pub fn inspector(world: &World, component: TypeId) -> Option<ComponentInspector> {
        world
            .get_resource::<Self>()?
            .inspectors
            .get(&component)
            .cloned()
    }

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
