//! Which keys each action has: its defaults, or those that the user chose.

use std::{collections::BTreeMap, sync::Arc};

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Actions, Effect},
    notices::Notices,
    settings_file::{self, SettingsFile},
};
use bevy::prelude::*;
use bevy_egui::helpers::bevy_to_egui_physical_key;
use egui::KeyboardShortcut;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    keys::{CommandKey, parse, to_text},
    toggle::{self, TOGGLE, toggle_key},
};

#[derive(Default, Serialize, Deserialize)]
struct ShortcutsFile {
    version: u32,
    /// By the action's id. Those of actions that this build lacks are kept.
    keys: BTreeMap<String, Vec<String>>,
}

impl SettingsFile for ShortcutsFile {
    const NAME: &str = "shortcuts.ron";
    const VERSION: u32 = 1;

    fn parse(text: &str) -> Result<Self, String> {
        ron::from_str(text).map_err(|it| it.to_string())
    }

    fn to_text(&self) -> String {
        settings_file::pretty(self)
    }
}

#[derive(Resource, Default)]
pub(super) struct Bindings {
    chosen: BTreeMap<String, Vec<String>>,
    /// The actions whose keys have yet to reach the file.
    unsaved: Vec<String>,
}

impl Bindings {
    pub fn chosen(&self, action: &str) -> Option<&[String]> {
        self.chosen.get(action).map(Vec::as_slice)
    }
}

pub(super) fn is_rebound(world: &World, action: &Action) -> bool {
    world
        .resource::<Bindings>()
        .chosen
        .contains_key(action.id())
}

pub(super) fn any_is_rebound(world: &World) -> bool {
    (world.resource::<Actions>().iter()).any(|it| is_rebound(world, it))
}

fn parsed(world: &World, texts: &[String]) -> Vec<KeyboardShortcut> {
    let command = *world.resource::<CommandKey>();
    let mut all = Vec::new();
    for shortcut in texts.iter().filter_map(|it| parse(it)) {
        if !all.contains(&command.normalised(shortcut)) {
            all.push(command.normalised(shortcut));
        }
    }
    all
}

/// The shortcuts that an action has now. The [toggle key](toggle_key) is none.
pub(super) fn of(world: &World, action: &Action) -> Vec<KeyboardShortcut> {
    let chosen = world.resource::<Bindings>().chosen(action.id());
    let chosen = chosen.filter(|_| action.id() != TOGGLE);
    parsed(world, chosen.unwrap_or(action.shortcuts()))
}

/// Whether the user has given these keys to this action. They then win over another's defaults.
pub(super) fn is_chosen(world: &World, action: &Action, keys: KeyboardShortcut) -> bool {
    is_rebound(world, action) && !parsed(world, action.shortcuts()).contains(&keys)
}

/// The actions that have each shortcut, in the order in which they are tried.
pub(super) struct Keymap(Vec<(KeyboardShortcut, Arc<Action>)>);

impl Keymap {
    pub fn of(world: &World) -> Self {
        let actions = world.resource::<Actions>().iter();
        let pairs = actions.flat_map(|it| of(world, it).into_iter().map(|keys| (keys, it.clone())));
        let mut pairs: Vec<_> = pairs.collect();
        pairs.sort_by_cached_key(|(keys, action)| !is_chosen(world, action, *keys));
        Self(pairs)
    }

    pub fn actions(&self, keys: KeyboardShortcut) -> impl Iterator<Item = &Arc<Action>> {
        self.0.iter().filter(move |it| it.0 == keys).map(|it| &it.1)
    }

    /// The other actions that want these keys of `action`. Two that share them by default and take
    /// turns, as Play and Stop do, are no rivals.
    pub fn rivals(
        &self,
        world: &World,
        action: &Action,
        keys: KeyboardShortcut,
    ) -> Vec<Arc<Action>> {
        let is_rival = |other: &&Arc<Action>| {
            let both = [action, other];
            other.id() != action.id()
                && (both.iter().any(|it| is_chosen(world, it, keys))
                    || both.iter().all(|it| it.offer(world).is_ok()))
        };
        self.actions(keys).filter(is_rival).cloned().collect()
    }
}

fn choose(world: &mut World, id: &str, keys: Option<Vec<String>>) {
    let mut bindings = world.resource_mut::<Bindings>();
    match keys {
        Some(keys) => bindings.chosen.insert(id.to_owned(), keys),
        None => bindings.chosen.remove(id),
    };
    bindings.unsaved.push(id.to_owned());
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct BindParams {
    /// The action's id.
    action: String,
    /// All of its shortcuts, such as `Ctrl+Shift+Z`. `Ctrl` stands for Cmd on macOS.
    keys: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ResetParams {
    /// The action's id. Left out, every action.
    action: Option<String>,
}

fn find(world: &World, id: &str) -> Result<Arc<Action>, ActionError> {
    let action = world.resource::<Actions>().get(id).cloned();
    action.ok_or_else(|| ActionError::failed(format!("no action has the id `{id}`")))
}

/// The other command could never run, so that is an error and no conflict.
fn bind_toggle(world: &mut World, keys: Vec<String>) -> Result<Value, ActionError> {
    let key = toggle::read(world, &keys).map_err(ActionError::failed)?;
    let Keymap(pairs) = Keymap::of(world);
    let is_same = |it: &KeyboardShortcut| Some(it.logical_key) == bevy_to_egui_physical_key(&key);
    if let Some((keys, other)) = pairs.iter().find(|it| is_same(&it.0)) {
        let (keys, other) = (to_text(*keys), other.label());
        return Err(ActionError::failed(format!(
            "{other} has {keys}; take that from it first"
        )));
    }
    choose(
        world,
        TOGGLE,
        (key != toggle::of_game(world)).then_some(keys),
    );
    Ok(json!({ "conflicts": [] }))
}

fn bind(world: &mut World, params: BindParams) -> Result<Value, ActionError> {
    let refuse = |why: String| Err(ActionError::failed(why));
    let action = find(world, &params.action)?;
    if action.id() == TOGGLE {
        return bind_toggle(world, params.keys);
    }
    if !action.is_for_users() {
        return refuse(format!(
            "`{}` is for programs, and cannot have keys",
            action.id()
        ));
    }
    let toggle = bevy_to_egui_physical_key(&toggle_key(world));
    for text in &params.keys {
        match parse(text).map(|it| it.logical_key) {
            None => {
                return refuse(format!(
                    "`{text}` is no shortcut; write one as `Ctrl+Shift+Z`"
                ));
            }
            key if key == toggle => return refuse(format!("`{text}` would close the editor")),
            _ => {}
        }
    }
    let keys = parsed(world, &params.keys);
    let is_default = keys == parsed(world, action.shortcuts());
    let texts = keys.iter().copied().map(to_text);
    choose(world, action.id(), (!is_default).then(|| texts.collect()));
    let keymap = Keymap::of(world);
    let rivals = keys
        .iter()
        .flat_map(|it| keymap.rivals(world, &action, *it));
    Ok(json!({ "conflicts": rivals.map(|it| it.id().to_owned()).collect::<Vec<_>>() }))
}

fn reset(world: &mut World, params: ResetParams) -> Result<(), ActionError> {
    let ids: Vec<String> = match params.action {
        Some(id) => vec![find(world, &id)?.id().to_owned()],
        None => world
            .resource::<Bindings>()
            .chosen
            .keys()
            .cloned()
            .collect(),
    };
    ids.iter().for_each(|it| choose(world, it, None));
    Ok(())
}

fn load(world: &mut World) {
    let mut chosen = settings_file::read::<ShortcutsFile>(world).keys;
    let toggle = chosen.get(TOGGLE).map(|it| toggle::read(world, it));
    if let Some(Err(why)) = toggle {
        let notice = format!("`{TOGGLE}` in shortcuts.ron cannot be used: {why}");
        world.resource_mut::<Notices>().warn(notice);
    }
    if toggle.is_some_and(|it| it.is_err() || toggle::is_set_by_environment()) {
        chosen.remove(TOGGLE);
    }
    let mut unread = Vec::new();
    chosen.retain(|id, keys| {
        let bad: Vec<_> = keys.iter().filter(|it| parse(it).is_none()).collect();
        unread.extend(
            bad.iter()
                .map(|it| format!("`{it}` of `{id}` in shortcuts.ron")),
        );
        // A slip of the pen should not leave an action without any keys.
        bad.is_empty() || bad.len() < keys.len()
    });
    world.resource_mut::<Bindings>().chosen = chosen;
    for action in world.resource::<Actions>().iter() {
        let bad = action.shortcuts().iter().filter(|it| parse(it).is_none());
        unread.extend(bad.map(|it| format!("`{it}` of `{}`", action.id())));
    }
    if !unread.is_empty() {
        world.resource_mut::<Notices>().warn(format!(
            "Some shortcuts cannot be read; write them as `Ctrl+Shift+Z`\n{}",
            unread.join("\n")
        ));
    }
}

pub(crate) fn save(world: &mut World) {
    let bindings = world.resource_mut::<Bindings>().into_inner();
    let changes = (bindings.unsaved.drain(..)).map(|id| (bindings.chosen.get(&id).cloned(), id));
    let changes: Vec<_> = changes.collect();
    if changes.is_empty() {
        return;
    }
    settings_file::update(world, |file: &mut ShortcutsFile| {
        file.version = ShortcutsFile::VERSION;
        for (keys, id) in changes {
            match keys {
                Some(keys) => file.keys.insert(id, keys),
                None => file.keys.remove(&id),
            };
        }
    });
}

pub(super) fn plugin(app: &mut App) {
    settings_file::check_on_opening::<ShortcutsFile>(app);
    app.init_resource::<Bindings>()
        .add_systems(Startup, load)
        .add_action(
            Action::new("shortcuts.bind", "Bind keys", bind)
                .effect(Effect::Risky("changes the user's shortcuts"))
                .description(
                "Gives an action these shortcuts in place of its own, and returns the actions that it `conflicts` with",
            ),
        )
        .add_action(
            // A slip in the palette should not cost the user every binding.
            Action::new("shortcuts.reset", "Reset shortcuts", reset)
                .effect(Effect::Risky("changes the user's shortcuts"))
                .description("Gives an action, or every action, its default shortcuts back")
                .for_programs(),
        );
}
