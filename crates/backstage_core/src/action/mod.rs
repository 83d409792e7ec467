//! Every command of the editor, declared once.
//!
//! Menus, the toolbar and shortcuts are views of the [`Actions`] registry, and programs reach the
//! same commands through [`ActionWorldExt::run_action`].

mod declaration;
mod effect;
mod params;

use std::sync::Arc;

use bevy::prelude::*;
use indexmap::IndexMap;
use serde_json::Value;

pub use declaration::{Action, Availability, MenuPlace, NoParams};
pub use effect::{Caller, Effect};

use crate::{guest::withdraw, notices::Notices};

/// Why an action did nothing. A failed action leaves the world and its files as they were.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ActionError {
    /// No action has this id.
    #[error("no action `{id}`{}", did_you_mean(nearest))]
    Unknown {
        /// The id that was asked for.
        id: String,
        /// A similar id that exists.
        nearest: Option<String>,
    },
    /// The action cannot run at present.
    #[error("`{id}` cannot run now: {reason}")]
    Unavailable {
        /// The action's id.
        id: String,
        /// What stands in its way.
        reason: String,
    },
    /// The parameters do not have the shape that the action declares.
    #[error("bad parameters for `{id}`: {reason}")]
    BadParameters {
        /// The action's id.
        id: String,
        /// What is wrong with them.
        reason: String,
    },
    /// The action was understood, but could not be carried out.
    #[error("{0}")]
    Failed(String),
}

impl ActionError {
    /// A failure with this message.
    pub fn failed(message: impl ToString) -> Self {
        Self::Failed(message.to_string())
    }
}

fn did_you_mean(nearest: &Option<String>) -> String {
    (nearest.as_ref()).map_or_else(String::new, |id| format!("; did you mean `{id}`?"))
}

/// The registry of actions, in the order in which they were added.
#[derive(Resource, Default)]
pub struct Actions(IndexMap<String, Arc<Action>>);

impl Actions {
    /// The action with this id.
    pub fn get(&self, id: &str) -> Option<&Arc<Action>> {
        self.0.get(id)
    }

    /// The same, or an error that suggests a similar id.
    pub fn find(&self, id: &str) -> Result<&Arc<Action>, ActionError> {
        self.get(id).ok_or_else(|| ActionError::Unknown {
            id: id.to_owned(),
            nearest: self.nearest(id),
        })
    }

    /// All actions.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Action>> {
        self.0.values()
    }

    fn nearest(&self, id: &str) -> Option<String> {
        (self.0.keys().filter(|known| id.len() <= 2 * known.len()))
            .map(|known| (strsim::normalized_damerau_levenshtein(id, known), known))
            .filter(|(likeness, _)| *likeness > 0.6)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, known)| known.clone())
    }
}

/// Adds actions to an [`App`].
pub trait ActionAppExt {
    /// Adds an action, in place of any other with its id.
    fn add_action(&mut self, action: Action) -> &mut Self;
}

impl ActionAppExt for App {
    fn add_action(&mut self, action: Action) -> &mut Self {
        let mut actions = self.world_mut().get_resource_or_init::<Actions>();
        let (id, action) = (action.id().to_owned(), Arc::new(action));
        match action.takes_precedence {
            true => actions.0.shift_insert(0, id, action),
            false => actions.0.insert(id, action),
        };
        self
    }
}

/// Runs the editor's actions on a [`World`].
pub trait ActionWorldExt {
    /// Runs an action, whether or not the editor is open, and returns its result.
    ///
    /// `params` is a JSON object, or null for none. Edits and checkpoints are done on return. An
    /// action never prompts.
    fn run_action(&mut self, id: &str, params: Value) -> Result<Value, ActionError>;

    /// Runs an action on the user's behalf: an error becomes a notice.
    fn run_action_or_notify(&mut self, id: &str, params: Value) -> Option<Value>;
}

impl ActionWorldExt for World {
    fn run_action(&mut self, id: &str, params: Value) -> Result<Value, ActionError> {
        let actions = (self.get_resource::<Actions>())
            .ok_or_else(|| ActionError::failed("this app has no `EditorPlugins`"))?;
        let action = Arc::clone(actions.find(id)?);
        withdraw(self);
        crate::guard::run_handler(self, id, |world| action.run(world, params))
    }

    fn run_action_or_notify(&mut self, id: &str, params: Value) -> Option<Value> {
        self.run_action(id, params)
            .inspect_err(|error| self.get_resource_or_init::<Notices>().error(error))
            .ok()
    }
}
