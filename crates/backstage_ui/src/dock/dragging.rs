//! Ends the drag of a tab when the tabs change under it.
//!
//! egui_dock remembers a dragged tab by its position until the left button is let go, whichever button
//! dragged it, and panics if there is no tab there any more. Only a new id makes it forget.

use egui::{Context, Id};

use super::State;

#[derive(Clone, Copy, Default)]
pub(super) struct Dragging {
    is_tab_held: bool,
    /// A hash of the tabs and their places, while egui_dock may remember a drag.
    tabs: Option<Id>,
    ended: u32,
}

impl Dragging {
    /// The id under which to draw these tabs.
    pub fn dock_id(&mut self, state: &State) -> Id {
        if self.tabs.take_if(|it| *it != hash(state)).is_some() {
            self.ended += 1;
        }
        Id::new(("dock", self.ended))
    }

    /// Called after they were drawn.
    pub fn follow(&mut self, context: &Context, state: &State, is_tab_pressed: bool) {
        context.input(|input| {
            let pointer = &input.pointer;
            self.is_tab_held = (self.is_tab_held || is_tab_pressed) && pointer.any_down();
            if pointer.primary_released() {
                self.tabs = None;
            } else if self.is_tab_held && pointer.is_decidedly_dragging() {
                self.tabs.get_or_insert_with(|| hash(state));
            }
        });
    }
}

fn hash(state: &State) -> Id {
    let tabs = state.iter_all_tabs();
    tabs.fold(Id::NULL, |id, ((surface, node), tab)| {
        id.with((surface.0, node.0, tab))
    })
}
