//! Which types are copied at all, and what a game can say about that.

use std::any::TypeId;

use bevy::{
    ecs::{
        component::{ComponentCloneBehavior, ComponentCloneFn, ComponentInfo},
        relationship::RelationshipAccessor,
    },
    prelude::*,
    utils::TypeIdMap,
};

use super::{
    resources::CloneResource,
    typed::{self, TypedRoute},
};
use crate::ownership::{Owner, Ownership};

/// Components that tie an entity to something outside it. The renderer panics if one entity is
/// announced to it twice, and forgets an entity by itself once its other components are gone.
const TIES: &[&str] = &[
    // bevy_ui panics if a root loses this and gets it again within a frame.
    "bevy_app::propagate::Propagate<bevy_ui::",
    "bevy_ecs::observer::",
    "bevy_render::sync_world::",
    "bevy_scene::scene_spawner::SceneInstance",
];

/// Components that the engine works out from others, and whose old values would mislead it.
const COMPUTED: &[&str] = &[
    "bevy_app::propagate::Inherited<",
    "bevy_audio::sinks::",
    "bevy_camera::primitives::CascadesFrusta",
    "bevy_camera::visibility::CascadesVisibleEntities",
    "bevy_camera::visibility::CubemapVisibleEntities",
    "bevy_camera::visibility::VisibleEntities",
    "bevy_camera::visibility::VisibleMeshEntities",
    "bevy_egui::EguiFullOutput",
    "bevy_egui::EguiInput",
    "bevy_egui::EguiOutput",
    "bevy_egui::EguiRenderOutput",
    "bevy_egui::input::",
    "bevy_light::cascade::Cascades",
    "bevy_light::cluster::Clusters",
    "bevy_light::cluster::VisibleClusterableObjects",
    "bevy_text::pipeline::TextLayoutInfo",
    "bevy_text::text::ComputedTextBlock",
    "bevy_ui::measurement::ContentSize",
    "bevy_ui::ui_node::ComputedUi",
    "bevy_ui::widget::image::ImageNodeSize",
    "bevy_ui::widget::text::TextNodeFlags",
];

/// What becomes of a type when its entity or world is copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// It is copied and put back.
    State,
    /// It is removed with a deleted entity, and whoever made it makes it again.
    Derived,
    /// It is never copied, written or removed.
    Untouched,
}

#[derive(Resource)]
pub(super) struct Rules {
    roles: TypeIdMap<Role>,
    pub typed_components: TypeIdMap<TypedRoute>,
    pub clone_functions: TypeIdMap<ComponentCloneFn>,
    pub cloned_resources: TypeIdMap<CloneResource>,
    pub allows_bytes: bool,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            roles: TypeIdMap::default(),
            typed_components: typed::common_components(),
            clone_functions: TypeIdMap::default(),
            cloned_resources: TypeIdMap::default(),
            allows_bytes: true,
        }
    }
}

impl Rules {
    /// The role that the game or a plugin has given to a type.
    pub fn chosen_role(&self, info: &ComponentInfo) -> Option<Role> {
        self.roles.get(&info.type_id()?).copied()
    }
}

/// The role of a component.
pub(super) fn role(world: &World, info: &ComponentInfo) -> Role {
    if let Some(role) = world.resource::<Rules>().chosen_role(info) {
        return role;
    }
    let name = info.name();
    let is_among = |prefixes: &[&str]| prefixes.iter().any(|it| name.starts_with(it));
    match info.relationship_accessor() {
        // Bevy keeps these in step with the other side of the relationship.
        Some(RelationshipAccessor::RelationshipTarget { .. }) => Role::Untouched,
        Some(RelationshipAccessor::Relationship { .. }) => Role::State,
        None if is_among(TIES) => Role::Untouched,
        None if is_among(COMPUTED) => Role::Derived,
        None if matches!(info.clone_behavior(), ComponentCloneBehavior::Ignore)
            && world.resource::<Ownership>().of_name(&name) == Owner::Engine =>
        {
            Role::Derived
        }
        None => Role::State,
    }
}

/// Tells the editor how to copy a game's types. Few games need any of this.
pub trait CaptureAppExt {
    /// Lets Stop restore a resource through its `Clone`, which Bevy only knows of for components.
    fn restore_by_clone<R: Resource + Clone>(&mut self) -> &mut Self;

    /// Copies a component with this function. It suits a type from another crate that holds an
    /// `Entity` without saying so: pass that through the context's `entity_mapper`.
    fn copy_component_with<C: Component>(&mut self, clone: ComponentCloneFn) -> &mut Self;

    /// Has Stop leave a resource or component as it finds it, and not report it: a connection, a
    /// cache, a high score.
    fn never_restore<T: 'static>(&mut self) -> &mut Self;

    /// Says that a system makes this component from others wherever it is missing. It is removed
    /// from a deleted entity, and never copied.
    fn treat_as_derived<C: Component>(&mut self) -> &mut Self;

    /// Turns off the copying of plain types by their bytes, the editor's only `unsafe` code.
    ///
    /// Do so if a type without drop glue holds a raw pointer or a `&'static mut`, or else name that
    /// type to [`Self::never_restore`]. Plain types then need `Clone` or `Reflect` like any other.
    fn forbid_byte_copies(&mut self) -> &mut Self;
}

fn rules(app: &mut App) -> Mut<'_, Rules> {
    app.world_mut().get_resource_or_init::<Rules>()
}

impl CaptureAppExt for App {
    fn restore_by_clone<R: Resource + Clone>(&mut self) -> &mut Self {
        let route = CloneResource::of::<R>();
        rules(self)
            .cloned_resources
            .insert(TypeId::of::<R>(), route);
        self
    }

    fn copy_component_with<C: Component>(&mut self, clone: ComponentCloneFn) -> &mut Self {
        rules(self).clone_functions.insert(TypeId::of::<C>(), clone);
        self
    }

    fn never_restore<T: 'static>(&mut self) -> &mut Self {
        rules(self).roles.insert(TypeId::of::<T>(), Role::Untouched);
        self
    }

    fn treat_as_derived<C: Component>(&mut self) -> &mut Self {
        rules(self).roles.insert(TypeId::of::<C>(), Role::Derived);
        self
    }

    fn forbid_byte_copies(&mut self) -> &mut Self {
        rules(self).allows_bytes = false;
        self
    }
}

#[cfg(test)]
mod tests {
    use std::any::type_name;

    use bevy::{app, camera, ecs, light, render, scene, text, ui};

    use super::*;

    /// The lists go by name, so that a game need not have these crates.
    #[test]
    fn bevy_still_has_the_listed_types() {
        let names = [
            type_name::<ecs::observer::ObservedBy>(),
            type_name::<render::sync_world::RenderEntity>(),
            type_name::<scene::SceneInstance>(),
            type_name::<app::Inherited<ui::ComputedUiTargetCamera>>(),
            type_name::<app::Propagate<ui::ComputedUiTargetCamera>>(),
            type_name::<camera::primitives::CascadesFrusta>(),
            type_name::<camera::visibility::CascadesVisibleEntities>(),
            type_name::<camera::visibility::CubemapVisibleEntities>(),
            type_name::<camera::visibility::VisibleEntities>(),
            type_name::<camera::visibility::VisibleMeshEntities>(),
            type_name::<light::Cascades>(),
            type_name::<light::cluster::Clusters>(),
            type_name::<light::cluster::VisibleClusterableObjects>(),
            type_name::<text::TextLayoutInfo>(),
            type_name::<text::ComputedTextBlock>(),
            type_name::<ui::ContentSize>(),
            type_name::<ui::ComputedUiTargetCamera>(),
            type_name::<ui::widget::ImageNodeSize>(),
            type_name::<ui::widget::TextNodeFlags>(),
        ];
        let is_built_here =
            |it: &&&str| !it.starts_with("bevy_audio") && !it.starts_with("bevy_egui");
        for prefix in TIES.iter().chain(COMPUTED).filter(is_built_here) {
            assert!(names.iter().any(|it| it.starts_with(prefix)), "{prefix}");
        }
    }
}
