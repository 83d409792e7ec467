//! What a grid edits, and how its changes get there.

use std::sync::Arc;

use backstage_core::{
    action::ActionWorldExt,
    entities::{describe, is_present},
    ids::RuntimeId,
    notices::Notices,
};
use backstage_play::{game_states, state_to_json};
use backstage_scene::{ComponentType, Problem, ResourceType, get_asset};
use backstage_undo::{Edit, Transaction, cancel_gesture, finish_gesture, preview, step_label};
use bevy::prelude::*;
use serde_json::json;

use super::{change::Change, formula::Turn, parts::assign, shapes, survey::with_value};

/// With more entities than this, a drag shows only in the panel until it ends.
const MOST_PREVIEWED: usize = 2000;

#[derive(Clone, PartialEq)]
pub(crate) enum Target {
    /// A component of entities. The last one's is shown.
    Component(ComponentType, Arc<[Entity]>),
    Resource(ResourceType),
    /// Assets of one type. The last one is shown.
    Assets(Arc<[UntypedHandle]>),
    /// The primitives that the meshes of entities are. The last one's is shown.
    Shape(Arc<[Entity]>),
    /// A resource of the editor's own, whose changes are no steps.
    Preference(ResourceType),
    /// A state, by the full name of its type.
    State(String),
}

/// How a drag or the typing of a value ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Confirmed,
    Cancelled,
}

/// The changes of a drag or of typing that take effect only when it ends.
#[derive(Resource)]
pub(crate) struct Held {
    target: Target,
    changes: Vec<Change>,
}

impl Held {
    pub fn release(world: &mut World) {
        if let Some(Self { target, changes }) = world.remove_resource() {
            target.apply(world, &changes, true);
            finish_gesture(world);
        }
    }
}

fn overlay(value: &mut dyn Reflect, changes: &[Change], world: &World) {
    let types = world.resource::<AppTypeRegistry>().read();
    for change in changes {
        if let Ok(slot) = value.reflect_path_mut(&*change.path) {
            assign(slot, change.value.as_ref().as_partial_reflect(), &types);
        }
    }
}

impl Target {
    pub fn entities(&self) -> &[Entity] {
        match self {
            Self::Component(_, entities) => entities,
            _ => &[],
        }
    }

    /// How many values it stands for.
    pub fn count(&self) -> usize {
        match self {
            Self::Component(_, entities) | Self::Shape(entities) => entities.len(),
            Self::Assets(assets) => assets.len(),
            _ => 1,
        }
    }

    fn live(&self, world: &World) -> Result<Option<Box<dyn Reflect>>, Problem> {
        Ok(match self {
            Self::Component(kind, entities) => match entities.last() {
                Some(primary) => kind.try_get(world, *primary)?,
                None => None,
            },
            Self::Resource(ty) | Self::Preference(ty) => ty.get(world),
            Self::Assets(assets) => assets.last().and_then(|it| get_asset(world, it.id())),
            Self::Shape(entities) => {
                (entities.last()).and_then(|it| Some(Box::new(shapes::of_entity(world, *it)?) as _))
            }
            Self::State(name) => game_states(world)
                .into_iter()
                .find(|it| it.name == *name)
                .and_then(|it| it.value),
        })
    }

    /// A copy of the value, with the changes that are being held back.
    pub fn shown(&self, world: &World) -> Result<Option<Box<dyn Reflect>>, Problem> {
        let mut value = self.live(world)?;
        if let Some((value, held)) = value.as_mut().zip(self.held(world)) {
            overlay(&mut **value, &held.changes, world);
        }
        Ok(value)
    }

    fn held<'w>(&self, world: &'w World) -> Option<&'w Held> {
        world.get_resource::<Held>().filter(|it| it.target == *self)
    }

    /// A zoom that followed the drag would move the field from under the pointer, and a state
    /// would run its transitions for each digit.
    fn holds_back(&self) -> bool {
        matches!(self, Self::Preference(_) | Self::State(_))
            || self.entities().len() > MOST_PREVIEWED
    }

    /// A drag or a typed value is previewed as it goes, and becomes one step when it ends.
    pub fn submit(
        &self,
        world: &mut World,
        changes: Vec<Change>,
        ending: Option<Ending>,
        is_typing: bool,
    ) {
        if !changes.is_empty() && self.holds_back() {
            if self
                .held(world)
                .is_none_or(|it| it.changes[0].label != changes[0].label)
            {
                Held::release(world);
            }
            let mut all = world
                .remove_resource::<Held>()
                .map(|it| it.changes)
                .unwrap_or_default();
            all.retain(|old| changes.iter().all(|new| new.path != old.path));
            all.extend(changes);
            world.insert_resource(Held {
                target: self.clone(),
                changes: all,
            });
        } else if !changes.is_empty() {
            // On its way to 0.5, a number is 0 for a moment.
            let is_taken = self.apply(world, &changes, !is_typing || ending.is_some());
            // What is left is the last start of it that was accepted, as 300 is of 3000.
            if !is_taken && ending.is_some() {
                cancel_gesture(world);
            }
        }
        match ending {
            Some(Ending::Confirmed) => {
                Held::release(world);
                finish_gesture(world);
            }
            Some(Ending::Cancelled) => {
                world.remove_resource::<Held>();
                cancel_gesture(world);
            }
            None => {}
        }
    }

    /// Returns whether the changes were accepted.
    fn apply(&self, world: &mut World, changes: &[Change], reports_errors: bool) -> bool {
        let label = |owner: &str| format!("Set {} of {owner}", changes[0].label);
        let result = match self {
            Self::Component(kind, entities) => {
                let is_several = entities.len() > 1;
                if is_several && changes.iter().any(Change::is_relative) {
                    cancel_gesture(world);
                }
                let owner = match &entities[..] {
                    [only] => describe(world, *only),
                    all => format!("{} entities", all.len()),
                };
                let edits = component_edits(world, kind, entities, changes);
                let result = preview(world, Transaction::new(label(&owner), edits));
                // All of them or none.
                if is_several && result.is_err() {
                    cancel_gesture(world);
                }
                result.map_err(|it| it.to_string())
            }
            Self::Resource(ty) => {
                let edits = changes.iter().map(|it| Edit::SetResource {
                    resource: ty.type_id(),
                    path: it.path.clone(),
                    value: it.value.clone(),
                });
                preview(world, Transaction::new(label(ty.short_name()), edits))
                    .map_err(|it| it.to_string())
            }
            Self::Assets(assets) => {
                if assets.len() > 1 && changes.iter().any(Change::is_relative) {
                    cancel_gesture(world);
                }
                let owner = match &assets[..] {
                    [only] => only.path().map_or("an asset".into(), ToString::to_string),
                    all => format!("{} assets", all.len()),
                };
                let edits = asset_edits(world, assets, changes);
                preview(world, Transaction::new(label(&owner), edits)).map_err(|it| it.to_string())
            }
            Self::Shape(entities) => {
                if entities.len() > 1 && changes.iter().any(Change::is_relative) {
                    cancel_gesture(world);
                }
                let label = step_label(world, "Reshape", entities);
                shapes::edits(world, entities, changes).and_then(|edits| {
                    preview(world, Transaction::new(label, edits)).map_err(|it| it.to_string())
                })
            }
            Self::Preference(ty) => match self.changed(world, changes) {
                Some(new) => ty.set(world, &*new).map_err(|it| it.to_string()),
                None => Ok(()),
            },
            Self::State(name) => self.enter(world, name, changes),
        };
        if let (Err(error), true) = (&result, reports_errors) {
            world.resource_mut::<Notices>().error(error);
        }
        result.is_ok()
    }

    fn changed(&self, world: &World, changes: &[Change]) -> Option<Box<dyn Reflect>> {
        let mut value = self.live(world).ok()??;
        overlay(&mut *value, changes, world);
        Some(value)
    }

    fn enter(&self, world: &mut World, name: &str, changes: &[Change]) -> Result<(), String> {
        if let Some(new) = self.changed(world, changes) {
            let params = json!({ "state": name, "value": state_to_json(world, &*new) });
            (world.run_action("state.set", params)).map_err(|it| it.to_string())?;
        }
        Ok(())
    }
}

fn component_edits(
    world: &mut World,
    kind: &ComponentType,
    entities: &[Entity],
    changes: &[Change],
) -> Vec<Edit> {
    let Some(shown) = entities.last().and_then(|it| kind.get(world, *it)) else {
        return Vec::new();
    };
    let (types, count) = (world.resource::<AppTypeRegistry>().clone(), entities.len());
    let (types, mut edits) = (types.read(), Vec::new());
    for (index, &entity) in entities.iter().enumerate() {
        if !is_present(world, entity) {
            continue;
        }
        let (id, turn) = (
            RuntimeId::of(world, entity),
            Turn {
                index,
                count,
                seed: 0,
            },
        );
        with_value(world, kind, entity, |own| {
            edits.extend(changes.iter().filter_map(|change| {
                let value = match index + 1 == count {
                    true => change.value.clone(),
                    false => change.carry_to(own, &*shown, turn, &types)?,
                };
                Some(Edit::Set {
                    entity: id,
                    component: kind.type_id(),
                    path: change.path.clone(),
                    value,
                })
            }));
        });
    }
    edits
}

fn asset_edits(world: &World, assets: &[UntypedHandle], changes: &[Change]) -> Vec<Edit> {
    let values = assets
        .iter()
        .filter_map(|it| Some((it, get_asset(world, it.id())?)));
    let (values, types) = (
        Vec::from_iter(values),
        world.resource::<AppTypeRegistry>().read(),
    );
    let (count, mut edits) = (values.len(), Vec::new());
    for (index, (asset, own)) in values.iter().enumerate() {
        edits.extend(changes.iter().filter_map(|change| {
            let value = match index + 1 == count {
                true => change.value.clone(),
                false => change.carry_to(
                    &**own,
                    &*values[count - 1].1,
                    Turn {
                        index,
                        count,
                        seed: 0,
                    },
                    &types,
                )?,
            };
            Some(Edit::SetAsset {
                asset: (*asset).clone(),
                path: change.path.clone(),
                value,
            })
        }));
    }
    edits
}
