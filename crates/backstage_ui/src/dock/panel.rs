//! What a plugin says about its panel.

use bevy::prelude::*;

use crate::guarded::Draw;

/// Where a panel stands in the default layout. Panels that share a slot are tabs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DockSlot {
    /// The large area in the middle.
    Centre,
    /// The column on the left.
    Left,
    /// The column on the right.
    Right,
    /// The strip along the bottom.
    Bottom,
}

/// A tab of the dock. State that actions need too belongs in resources.
#[derive(Clone, Debug)]
pub struct Panel {
    pub(super) id: String,
    pub(super) title: String,
    pub(super) icon: &'static str,
    pub(super) slot: DockSlot,
    pub(super) show: Draw,
    pub(super) is_see_through: bool,
    pub(super) is_open_at_first: bool,
    /// A game added it before the editor's plugins. It still goes behind their panels.
    pub(super) is_early: bool,
    pub(super) shortcut: Option<String>,
}

impl Panel {
    /// A panel that `show` draws. That can run twice in a frame, the second time without input.
    /// If it panics, the panel shows the error and the editor goes on.
    ///
    /// Saved layouts know the panel by its `id`.
    pub fn new(
        id: impl Into<String>,
        title: impl Into<String>,
        icon: &'static str,
        slot: DockSlot,
        show: impl FnMut(&mut egui::Ui, &mut World) + Send + 'static,
    ) -> Self {
        Self {
            id: id.into(),
            title: title.into(),
            icon,
            slot,
            show: Draw::new(show),
            is_see_through: false,
            is_open_at_first: true,
            is_early: false,
            shortcut: None,
        }
    }

    /// Gives it no background, so that the game's window shows where it paints nothing. Such a
    /// panel cannot float above others.
    #[must_use]
    pub fn see_through(mut self) -> Self {
        self.is_see_through = true;
        self
    }

    /// Leaves it out of the default layout. It opens in its slot when it is asked for.
    #[must_use]
    pub fn closed_at_first(mut self) -> Self {
        self.is_open_at_first = false;
        self
    }

    /// Gives the action that shows it a default shortcut.
    #[must_use]
    pub fn shortcut(mut self, shortcut: impl Into<String>) -> Self {
        self.shortcut = Some(shortcut.into());
        self
    }
}
