//! What there is to say about one action.

use bevy::prelude::*;
use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{ActionError, Effect, params::Params};

/// Whether an action can run, or else why not, as in "nothing is selected".
pub type Availability = Result<(), &'static str>;

/// The parameters of an action that takes none.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoParams {}

/// Where an action stands in the menu bar.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MenuPlace {
    /// The menu's title, such as `Edit`, or `Create/Lights` for a submenu. A new title makes a new menu.
    pub menu: String,
    /// Lower comes first. A line is drawn between the hundreds.
    pub order: u32,
}

type Question<T> = Box<dyn Fn(&World) -> T + Send + Sync>;
type Handler = dyn Fn(&mut World, Params) -> Result<Value, ActionError> + Send + Sync;

/// A command: its id, its words, its parameters, its keys and what it does.
pub struct Action {
    id: String,
    label: String,
    description: String,
    shortcuts: Vec<String>,
    menu: Option<MenuPlace>,
    context_order: Option<u32>,
    pub(super) takes_precedence: bool,
    available: Question<Availability>,
    offered: Question<Availability>,
    checked: Option<Question<bool>>,
    is_for_programs: bool,
    repeats: bool,
    effect: Effect,
    risk: fn(&World, &Value) -> Option<&'static str>,
    schema: fn() -> Schema,
    handler: Box<Handler>,
}

impl Action {
    /// Declares an action. The type of the handler's second argument declares the parameters.
    ///
    /// Ids read `area.verb`. A handler that returns an error must have changed nothing.
    pub fn new<P, R>(
        id: impl Into<String>,
        label: impl Into<String>,
        handler: impl Fn(&mut World, P) -> Result<R, ActionError> + Send + Sync + 'static,
    ) -> Self
    where
        P: DeserializeOwned + JsonSchema,
        R: Serialize,
    {
        // This much is compiled for each action, and the rest once.
        let run = move |world: &mut World, params: Params| match params.read() {
            Ok(params) => to_json(handler(world, params)),
            Err(error) => Err(error),
        };
        Self::untyped(id.into(), label.into(), schema_of::<P>, Box::new(run))
    }

    fn untyped(id: String, label: String, schema: fn() -> Schema, handler: Box<Handler>) -> Self {
        Self {
            id,
            label,
            description: String::new(),
            shortcuts: Vec::new(),
            menu: None,
            context_order: None,
            takes_precedence: false,
            available: Box::new(|_| Ok(())),
            offered: Box::new(|_| Ok(())),
            checked: None,
            is_for_programs: false,
            repeats: false,
            effect: Effect::default(),
            risk: |_, _| None,
            schema,
            handler,
        }
    }

    /// One sentence on what it does, for tooltips and the manual.
    #[must_use]
    pub fn description(mut self, description: impl Into<String>) -> Self {
        self.description = description.into();
        self
    }

    /// Adds a default shortcut, such as `Ctrl+Shift+Z`. `Ctrl` stands for Cmd on macOS.
    ///
    /// Actions can share a shortcut: it runs the first that is offered.
    #[must_use]
    pub fn shortcut(mut self, shortcut: impl Into<String>) -> Self {
        self.shortcuts.push(shortcut.into());
        self
    }

    /// Has it run again and again while its keys are held.
    #[must_use]
    pub fn repeating(mut self) -> Self {
        self.repeats = true;
        self
    }

    /// Lists it in a menu, from where it runs without parameters.
    #[must_use]
    pub fn menu(mut self, menu: impl Into<String>, order: u32) -> Self {
        let menu = menu.into();
        self.menu = Some(MenuPlace { menu, order });
        self
    }

    /// Lists it in the context menu of entities while it is offered, from where it runs without
    /// parameters. The entity that was clicked is selected by then.
    ///
    /// Lower comes first, and a line is drawn between the hundreds. The editor's own end below 600.
    #[must_use]
    pub fn in_context_menu(mut self, order: u32) -> Self {
        self.context_order = Some(order);
        self
    }

    /// Puts it before the actions that were added earlier, so that while it is offered it gets the
    /// shortcuts that it shares with them.
    #[must_use]
    pub fn taking_precedence(mut self) -> Self {
        self.takes_precedence = true;
        self
    }

    /// Says when it can run at all.
    #[must_use]
    pub fn available_if(
        mut self,
        condition: impl Fn(&World) -> Availability + Send + Sync + 'static,
    ) -> Self {
        self.available = Box::new(condition);
        self
    }

    /// Says when menus, buttons and shortcuts offer it. A program can still run it at other times,
    /// as Delete needs no selection when it is given its entities.
    #[must_use]
    pub fn offered_if(
        mut self,
        condition: impl Fn(&World) -> Availability + Send + Sync + 'static,
    ) -> Self {
        self.offered = Box::new(condition);
        self
    }

    /// Says when its menu item has a tick and its button is lit.
    #[must_use]
    pub fn checked_if(
        mut self,
        condition: impl Fn(&World) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.checked = Some(Box::new(condition));
        self
    }

    /// Keeps it out of the palette and the list of shortcuts, as suits one that only returns data.
    #[must_use]
    pub fn for_programs(mut self) -> Self {
        self.is_for_programs = true;
        self
    }

    /// Says what it does to the user's work. Left out, it is [`Effect::Other`].
    #[must_use]
    pub fn effect(mut self, effect: Effect) -> Self {
        self.effect = effect;
        self
    }

    /// Says which calls are [`Effect::Risky`] after all, by the world and their parameters, and why.
    #[must_use]
    pub fn risky_if(mut self, risk: fn(&World, &Value) -> Option<&'static str>) -> Self {
        self.risk = risk;
        self
    }

    /// For [`Self::risky_if`]: a call with `overwrite: true` may replace a file.
    pub fn overwrites(_: &World, params: &Value) -> Option<&'static str> {
        (params["overwrite"] == true).then_some("replaces a file, with `overwrite`")
    }

    /// What a call with these parameters would do now.
    pub fn effect_of(&self, world: &World, params: &Value) -> Effect {
        (self.risk)(world, params).map_or(self.effect, Effect::Risky)
    }

    /// Whether the user can run it as it is: from its menu or its keys, or since it needs no parameters.
    pub fn is_for_users(&self) -> bool {
        let is_placed = self.menu.is_some() || !self.shortcuts.is_empty();
        !self.is_for_programs && (is_placed || self.parameters().get("required").is_none())
    }

    /// The id that runs it.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Its name in menus.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// What [`Self::description`] set.
    pub fn help(&self) -> &str {
        &self.description
    }

    /// Its default shortcuts.
    pub fn shortcuts(&self) -> &[String] {
        &self.shortcuts
    }

    /// Whether it is [repeating](Self::repeating).
    pub fn repeats(&self) -> bool {
        self.repeats
    }

    /// Its place in the menu bar.
    pub fn menu_place(&self) -> Option<&MenuPlace> {
        self.menu.as_ref()
    }

    /// Its place in the context menu of entities.
    pub fn context_order(&self) -> Option<u32> {
        self.context_order
    }

    /// The JSON Schema of its parameters.
    pub fn parameters(&self) -> Schema {
        (self.schema)()
    }

    /// Whether menus, buttons and shortcuts offer it now.
    pub fn offer(&self, world: &World) -> Availability {
        (self.available)(world).and_then(|()| (self.offered)(world))
    }

    /// Whether it is switched on, if it is a kind of action that can be.
    pub fn is_checked(&self, world: &World) -> Option<bool> {
        self.checked.as_ref().map(|checked| checked(world))
    }

    pub(super) fn run(&self, world: &mut World, params: Value) -> Result<Value, ActionError> {
        (self.available)(world).map_err(|reason| ActionError::Unavailable {
            id: self.id.clone(),
            reason: reason.to_owned(),
        })?;
        (self.handler)(world, Params::new(&self.id, params)?)
    }
}

fn schema_of<P: JsonSchema>() -> Schema {
    schemars::schema_for!(P)
}

fn to_json<R: Serialize>(result: Result<R, ActionError>) -> Result<Value, ActionError> {
    serde_json::to_value(result?).map_err(ActionError::failed)
}
