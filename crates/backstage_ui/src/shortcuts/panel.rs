//! The Shortcuts panel: every command with its keys, which a click and a key press change.

use std::sync::Arc;

use backstage_core::action::{Action, ActionWorldExt, Actions};
use bevy::prelude::*;
use egui::{Align, Event, Key, KeyboardShortcut, Layout, RichText, Sense, Ui};
use serde_json::json;

use super::{
    CommandKey,
    bindings::{self, Keymap},
    keys::to_text,
    presses, shortcut_hint,
    toggle::TOGGLE,
};
use crate::{
    DockSlot, GameInput, Panel, UiAppExt,
    commands::category,
    icons, theme,
    widgets::{self, IconButton},
};

const ROW: f32 = theme::ROW + 4.0;

/// The shortcut that the next key press is to be.
#[derive(Resource)]
struct Recording {
    action: Arc<Action>,
    /// The one that it replaces, if it is not an addition.
    replaces: Option<KeyboardShortcut>,
    /// Whether its button was drawn in the last pass. Unseen, it must not swallow a key.
    is_shown: bool,
}

fn rebind(
    world: &mut World,
    action: &Action,
    old: Option<KeyboardShortcut>,
    new: Option<KeyboardShortcut>,
) {
    let mut keys = bindings::of(world, action);
    let place = keys.iter().position(|it| Some(*it) == old);
    keys.splice(place.map_or(keys.len()..keys.len(), |it| it..it + 1), new);
    let keys: Vec<_> = keys.into_iter().map(to_text).collect();
    world.run_action_or_notify(
        "shortcuts.bind",
        json!({ "action": action.id(), "keys": keys }),
    );
}

/// Called at the start of a pass. While a shortcut is being recorded, nothing else gets any key.
pub(crate) fn record(context: &egui::Context, world: &mut World) {
    let Some(mut recording) = world.remove_resource::<Recording>() else {
        return;
    };
    if !std::mem::take(&mut recording.is_shown) || context.input(|it| it.pointer.any_pressed()) {
        return;
    }
    let press = presses(context, world)
        .into_iter()
        .find(|(_, is_repeat)| !is_repeat);
    context.input_mut(|input| {
        use Event::{Copy, Cut, Paste, Text};
        (input.events)
            .retain(|it| !matches!(it, Event::Key { .. } | Text(_) | Copy | Cut | Paste(_)));
    });
    context.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
    match press {
        None => world.insert_resource(recording),
        Some((keys, _)) if keys.logical_key == Key::Escape && keys.modifiers.is_none() => {}
        Some((keys, _)) => rebind(world, &recording.action, recording.replaces, Some(keys)),
    }
}

struct Row {
    action: Arc<Action>,
    /// Each shortcut, with the other actions that want it.
    keys: Vec<(KeyboardShortcut, Vec<Arc<Action>>)>,
}

impl Row {
    fn has_conflict(&self) -> bool {
        self.keys.iter().any(|(_, rivals)| !rivals.is_empty())
    }

    fn matches(&self, world: &World, search: &str) -> bool {
        let (action, command) = (&self.action, world.resource::<CommandKey>());
        let mut text = format!("{} {} {}", action.label(), category(action), action.id());
        text.extend(
            self.keys
                .iter()
                .map(|it| format!(" {}", command.display(it.0))),
        );
        if action.id() == TOGGLE {
            text.extend(shortcut_hint(world, TOGGLE).map(|it| format!(" {it}")));
        }
        widgets::matches_search(&text, search)
    }
}

#[derive(Default)]
struct View {
    /// Those that can have keys, by category. Worked out once, since it takes their schemas.
    actions: Vec<Arc<Action>>,
    search: String,
    only_conflicts: bool,
}

impl View {
    fn rows(&mut self, world: &World) -> Vec<Row> {
        if self.actions.is_empty() {
            let all = world.resource::<Actions>().iter();
            self.actions = all.filter(|it| it.is_for_users()).cloned().collect();
            (self.actions).sort_by_cached_key(|it| (category(it), it.label().to_owned()));
        }
        let keymap = Keymap::of(world);
        let row = |action: &Arc<Action>| Row {
            action: action.clone(),
            keys: (bindings::of(world, action).into_iter())
                .map(|keys| (keys, keymap.rivals(world, action, keys)))
                .collect(),
        };
        self.actions.iter().map(row).collect()
    }

    fn show(&mut self, ui: &mut Ui, world: &mut World) {
        let mut rows = self.rows(world);
        let conflicts = rows.iter().filter(|it| it.has_conflict()).count();
        self.only_conflicts &= conflicts > 0;
        widgets::header(ui, |ui| self.show_header(ui, world, conflicts));
        rows.retain(|it| {
            (!self.only_conflicts || it.has_conflict())
                && (self.search.is_empty() || it.matches(world, &self.search))
        });
        if rows.is_empty() {
            return widgets::empty_state(
                ui,
                icons::KEYBOARD,
                "No command has that name or those keys",
            );
        }
        ui.spacing_mut().item_spacing = egui::vec2(4.0, 0.0);
        let area = egui::ScrollArea::vertical()
            .auto_shrink(false)
            .min_scrolled_height(0.0);
        area.show_rows(ui, ROW, rows.len(), |ui, range| {
            rows[range].iter().for_each(|it| show_row(ui, world, it));
        });
    }

    fn show_header(&mut self, ui: &mut Ui, world: &mut World, conflicts: usize) {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.add_enabled_ui(bindings::any_is_rebound(world), |ui| {
                ui.menu_button("Reset all…", |ui| {
                    if ui.button("Give every command its default keys").clicked() {
                        world.run_action_or_notify("shortcuts.reset", json!({}));
                    }
                });
            });
            if conflicts > 0 {
                let label = format!("{conflicts} in conflict");
                let text = RichText::new(format!("{}  {label}", icons::WARNING));
                let color = match self.only_conflicts {
                    true => theme::colors().text_strong,
                    false => theme::colors().warning,
                };
                let button = ui.selectable_label(self.only_conflicts, text.color(color));
                widgets::label_for_tools(&button, &label);
                if button.on_hover_text("List only these").clicked() {
                    self.only_conflicts ^= true;
                    self.search.clear();
                }
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                widgets::search_field(ui, &mut self.search, "Search commands and keys", 320.0);
            });
        });
    }
}

fn show_row(ui: &mut Ui, world: &mut World, row: &Row) {
    let (_, rect) = ui.allocate_space(egui::vec2(ui.available_width(), ROW));
    let (action, is_hovered) = (&row.action, ui.rect_contains_pointer(rect));
    if is_hovered {
        let back = rect.shrink2(egui::vec2(4.0, 0.0));
        (ui.painter()).rect_filled(back, theme::CORNER, theme::colors().raised);
    }
    let inside = rect.shrink2(egui::vec2(10.0_f32.min(rect.width() / 2.0), 0.0));
    let (left, right) =
        inside.split_left_right_at_x(inside.left() + (inside.width() * 0.45).min(340.0));
    let mut column = |salt: &str, rect: egui::Rect| {
        let builder = egui::UiBuilder::new()
            .id_salt((action.id(), salt))
            .max_rect(rect);
        let mut column = ui.new_child(builder.layout(Layout::left_to_right(Align::Center)));
        column.shrink_clip_rect(rect);
        column
    };
    let (first, second) = left.split_left_right_at_fraction(0.34);
    column("category", first.shrink2(egui::vec2(2.0, 0.0))).weak(category(action));
    let (mut names, mut keys) = (column("names", second), column("keys", right));
    names
        .label(action.label())
        .on_hover_text(format!("{}\n{}", action.help(), action.id()));
    show_keys(&mut keys, world, row);
}

/// Asks for keys if these are being recorded, and returns whether they are.
fn show_prompt(
    ui: &mut Ui,
    world: &mut World,
    action: &Action,
    keys: Option<KeyboardShortcut>,
) -> bool {
    let recording = (world.get_resource_mut::<Recording>())
        .filter(|it| it.action.id() == action.id() && it.replaces == keys);
    let Some(mut recording) = recording else {
        return false;
    };
    recording.is_shown = true;
    ui.add(widgets::primary_button("Press keys, or Escape").sense(Sense::hover()));
    true
}

fn show_keys(ui: &mut Ui, world: &mut World, row: &Row) {
    let (action, command) = (&row.action, *world.resource::<CommandKey>());
    let (name, colors) = (action.label(), theme::colors());
    let icon_button = |ui: &mut Ui, icon, label: String| {
        let button = ui.add(IconButton::new(icon, &label).small());
        button.on_hover_text(label).clicked()
    };
    let key_button = |ui: &mut Ui, text: String, is_alone| {
        let color = if is_alone {
            colors.text_strong
        } else {
            colors.warning
        };
        let button = ui.add(egui::Button::new(RichText::new(&text).color(color)));
        widgets::label_for_tools(&button, &format!("{text} of {name}"));
        button
    };
    let shortcuts = row
        .keys
        .iter()
        .map(|(keys, rivals)| (Some(*keys), rivals.is_empty()));
    for (keys, is_alone) in shortcuts.chain([(None, true)]) {
        if show_prompt(ui, world, action, keys) {
            continue;
        }
        let records = match keys {
            None if action.id() == TOGGLE => {
                let button = key_button(ui, shortcut_hint(world, TOGGLE).unwrap_or_default(), true);
                button.on_hover_text("Click to change").clicked()
            }
            None => icon_button(ui, icons::PLUS, format!("Add a shortcut to {name}")),
            Some(keys) => {
                let button = key_button(ui, command.display(keys), is_alone);
                button.context_menu(|ui| {
                    if ui.button("Remove shortcut").clicked() {
                        rebind(world, action, Some(keys), None);
                    }
                });
                button
                    .on_hover_text("Click to change, right-click to remove")
                    .clicked()
            }
        };
        if records {
            world.resource_mut::<GameInput>().set_focus(false);
            world.insert_resource(Recording {
                action: action.clone(),
                replaces: keys,
                is_shown: true,
            });
        }
    }
    let undo = icons::ARROW_COUNTER_CLOCKWISE;
    if bindings::is_rebound(world, action)
        && icon_button(ui, undo, format!("Reset the keys of {name}"))
    {
        world.run_action_or_notify("shortcuts.reset", json!({ "action": action.id() }));
    }
    for (keys, rivals) in &row.keys {
        for rival in rivals {
            let (other, text) = (rival.label(), command.display(*keys));
            widgets::icon_label(ui, icons::WARNING, &format!("Also {other}"), colors.warning);
            if icon_button(ui, icons::X, format!("Take {text} from {other}")) {
                rebind(world, rival, Some(*keys), None);
            }
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    let mut view = View::default();
    let show = move |ui: &mut Ui, world: &mut World| view.show(ui, world);
    let panel = Panel::new(
        "shortcuts",
        "Shortcuts",
        icons::KEYBOARD,
        DockSlot::Centre,
        show,
    );
    app.add_panel(panel.closed_at_first());
}
