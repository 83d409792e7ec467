//! Moving through the rows with the keyboard.

use backstage_core::state::{Mode, PlayState};
use backstage_ui::{GameInput, theme};
use bevy::prelude::*;
use egui::{Event, Key, Modifiers, Popup, Ui};

use super::Hierarchy;
use crate::model::Item;

impl Hierarchy {
    /// The panel has the keyboard from a press in it until one elsewhere, other than in a menu.
    pub(super) fn follow_focus(&mut self, ui: &Ui) {
        if ui.input(|input| input.pointer.any_pressed()) && !Popup::is_any_open(ui.ctx()) {
            self.has_keyboard = ui.rect_contains_pointer(ui.max_rect());
        }
    }

    /// Goes from the search field to the first entity.
    pub(super) fn enter_list(&mut self, world: &mut World) {
        let mut rows = (0..self.tree.len()).filter_map(|it| self.tree.row(world, it));
        if let Some(first) = rows.find(|it| it.item.entity().is_some()) {
            self.go_to(world, first.item, false);
        }
    }

    pub(super) fn answer_keys(&mut self, ui: &Ui, world: &mut World) {
        let is_taken = ui.ctx().wants_keyboard_input()
            || Popup::is_any_open(ui.ctx())
            || ui.memory(|it| it.top_modal_layer().is_some())
            || (Mode::of(world).play == PlayState::Playing
                && world.resource::<GameInput>().has_focus());
        if is_taken || !self.has_keyboard {
            return;
        }
        let presses: Vec<_> = ui.input(|input| {
            let presses = input.events.iter().filter_map(|event| match event {
                Event::Key {
                    key,
                    pressed: true,
                    modifiers,
                    ..
                } => Some((*key, *modifiers)),
                _ => None,
            });
            presses.collect()
        });
        let page = ((ui.available_height() / theme::ROW) as usize).saturating_sub(1);
        for (key, held) in presses {
            self.answer_key(world, key, held, page.max(1));
        }
    }

    fn answer_key(
        &mut self,
        world: &mut World,
        key: Key,
        held: Modifiers,
        page: usize,
    ) -> Option<()> {
        let last = self.tree.len().checked_sub(1)?;
        let at = self.cursor.and_then(|it| self.tree.position(world, it));
        let row = at.and_then(|it| self.tree.row(world, it));
        let is_open = row.and_then(|it| it.is_open);
        let up = |by: usize| (at.map_or(last, |it| it.saturating_sub(by)), true);
        let down = |by: usize| (at.map_or(0, |it| last.min(it + by)), false);
        let (target, is_upwards) = match key {
            Key::Home => (0, false),
            Key::End => (last, true),
            _ if held.command => return None,
            Key::ArrowUp => up(1),
            Key::ArrowDown => down(1),
            Key::PageUp => up(page),
            Key::PageDown => down(page),
            Key::ArrowRight if is_open == Some(true) && !held.alt => down(1),
            Key::ArrowLeft if is_open != Some(true) => {
                let above = self.tree.above(world, row?.item)?;
                (self.tree.position(world, above)?, true)
            }
            Key::ArrowLeft | Key::ArrowRight => {
                self.set_open(
                    world,
                    is_open.and(row)?.item,
                    key == Key::ArrowRight,
                    held.alt,
                );
                self.tree.lay_out(world);
                return Some(());
            }
            _ => return None,
        };
        let choosable = |index| {
            let item = self.tree.row(world, index)?.item;
            (!matches!(item, Item::Gone(..))).then_some(item)
        };
        let item = match is_upwards {
            true => (0..=target).rev().find_map(choosable),
            false => (target..=last).find_map(choosable),
        };
        self.go_to(world, item?, held.shift);
        Some(())
    }

    fn go_to(&mut self, world: &mut World, item: Item, extends: bool) {
        let entities = match extends {
            true => self.range_to(world, item),
            false => item.entity().into_iter().collect(),
        };
        self.select(world, Some(item), entities);
        self.wanted = Some(item);
    }
}
