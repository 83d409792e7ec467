//! The ways in which an instance differs from its prefab or model, as a list.

use backstage_format::{OverrideScope, Record, SceneText, field_paths};
use backstage_scene::{
    ComponentType, PrefabInstance, Provenance, SceneFileInstance, model_nodes, model_of,
    read_inherited,
};
use bevy::{prelude::*, reflect::TypeInfo};
use serde::Serialize;

use crate::{Documents, apply::record_of};

/// What an [`Override`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum OverrideKind {
    /// It gives an entity another name.
    Name,
    /// It gives a field another value.
    Field,
    /// It adds a component.
    AddedComponent,
    /// It takes a component away.
    RemovedComponent,
    /// It adds an entity.
    AddedEntity,
    /// It takes an entity away.
    RemovedEntity,
    /// Nothing: the part or node that it was for is gone.
    Lost,
}

/// One way in which an instance differs from its prefab or model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Override {
    /// The id in the scene of the entity that it is for.
    pub part: String,
    /// That entity's name.
    pub name: String,
    /// What it does.
    pub kind: OverrideKind,
    /// The component's name, as the file has it. Empty for what concerns no component.
    pub component: String,
    /// The path of the field. Empty for a whole component.
    pub field: String,
}

impl Override {
    /// What reverts or applies just this one.
    pub fn scope(&self) -> OverrideScope {
        match self.kind {
            OverrideKind::Name => OverrideScope::Name,
            _ if self.component.is_empty() => OverrideScope::All,
            _ => OverrideScope::Component {
                name: self.component.clone(),
                field: self.field.clone(),
            },
        }
    }
}

/// The outermost prefab instance or model of a scene that an entity is, or is a part of.
pub fn instance_of(world: &World, entity: Entity) -> Option<Entity> {
    let mut models = std::iter::successors(Some(entity), |it| model_of(world, *it));
    let (home, id) = models.find_map(|it| record_of(world, it))?;
    let text = world.resource::<Documents>()[home.document].text();
    let mut outwards =
        std::iter::successors(text.owner(&id), |it| text.owner(it.instance()?)).take(text.len());
    let owner = outwards.find(|it| it.instance().is_none())?;
    let root = world
        .get::<SceneFileInstance>(home.root)?
        .entity(owner.id())?;
    (owner.prefab().is_some() || world.get::<SceneRoot>(root).is_some()).then_some(root)
}

/// The overrides of the [instance](instance_of) that an entity belongs to, in file order.
pub fn overrides(world: &mut World, entity: Entity) -> Vec<Override> {
    let Some((instance, (home, id))) =
        instance_of(world, entity).and_then(|it| Some((it, record_of(world, it)?)))
    else {
        return Vec::new();
    };
    let text = world.resource::<Documents>()[home.document].text().clone();
    let prefab = world
        .get::<PrefabInstance>(instance)
        .map(|it| it.problem().is_none());
    let mut list = Vec::new();
    for record in text.tree(&id) {
        let is_direct = text.holder(&record) == Some(&id);
        let is_on_node = record
            .parent()
            .and_then(|it| text.get(it))
            .is_some_and(|it| it.node().is_some());
        let is_added =
            record.instance().is_none() && (is_on_node || (is_direct && prefab.is_some()));
        let changes =
            (is_direct && record.instance().is_some()) || (record.id() == id && prefab.is_some());
        // With the prefab missing, nothing can be said of its overrides.
        if prefab != Some(false) && (is_added || changes) {
            describe(
                world,
                home.root,
                &text,
                &record,
                record.id() != id && is_added,
                &mut list,
            );
        }
    }
    list
}

fn describe(
    world: &mut World,
    root: Entity,
    text: &SceneText,
    record: &Record,
    is_added: bool,
    list: &mut Vec<Override>,
) {
    let id = record.id();
    let provenance = Provenance::of(world, text, id);
    let live = |id: &str| {
        world
            .get::<SceneFileInstance>(root)?
            .entity_meant(world, text, id)
    };
    let name = (live(id).and_then(|it| Some(world.get::<Name>(it)?.to_string())))
        .or_else(|| provenance.clone().and_then(|it| it.name.or(it.node)));
    let name = name.unwrap_or_else(|| id.to_owned());
    let has_spawned = record
        .instance()
        .and_then(live)
        .is_some_and(|it| !model_nodes(world, it).is_empty());
    let is_lost =
        provenance.is_none() || (record.node().is_some() && has_spawned && live(id).is_none());
    let mut add = |kind, component: &str, field| {
        let (part, name, component) = (id.to_owned(), name.clone(), component.to_owned());
        list.push(Override {
            part,
            name,
            kind,
            component,
            field,
        });
    };
    match () {
        () if is_added => return add(OverrideKind::AddedEntity, "", String::new()),
        () if record.is_removed() && provenance.is_some() => {
            return add(OverrideKind::RemovedEntity, "", String::new());
        }
        () if is_lost => return add(OverrideKind::Lost, "", String::new()),
        () if record.instance().is_some() && record.name().is_some() => {
            add(OverrideKind::Name, "", String::new())
        }
        () => {}
    }
    for (component, value) in record.components() {
        let ty = type_named(world, text, component);
        if (ty.as_ref())
            .is_some_and(|ty| matches!(read_inherited(world, root, text, id, ty), Ok(None)))
        {
            add(OverrideKind::AddedComponent, component, String::new());
            continue;
        }
        let mut fields = field_paths(value);
        fields
            .iter_mut()
            .for_each(|it| cut_at_opaque(ty.as_ref(), it));
        fields.dedup();
        for field in fields {
            add(OverrideKind::Field, component, field);
        }
    }
    for component in record.without() {
        add(OverrideKind::RemovedComponent, component, String::new());
    }
}

fn type_named(world: &World, text: &SceneText, name: &str) -> Option<ComponentType> {
    ComponentType::by_name(world, text.full_type_name(name).unwrap_or(name))
        .or_else(|_| ComponentType::by_name(world, name))
        .ok()
}

/// The text of a `Duration` has fields too, but loads only with all of them.
fn cut_at_opaque(ty: Option<&ComponentType>, path: &mut String) {
    let (mut info, mut end) = (ty.map(ComponentType::value_info), 0_usize);
    for name in path.clone().split('.') {
        match info {
            Some(TypeInfo::Opaque(_)) => return path.truncate(end.saturating_sub(1)),
            Some(TypeInfo::Struct(fields)) => {
                info = fields.field(name).and_then(|it| it.type_info())
            }
            _ => return,
        }
        end += name.len() + 1;
    }
}

/// A scope that takes a whole opaque value, if it leads into one.
pub(crate) fn widened(world: &World, text: &SceneText, scope: &OverrideScope) -> OverrideScope {
    let mut scope = scope.clone();
    if let OverrideScope::Component { name, field } = &mut scope {
        cut_at_opaque(type_named(world, text, name).as_ref(), field);
    }
    scope
}
