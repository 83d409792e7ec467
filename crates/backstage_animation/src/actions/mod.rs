//! The commands of the timeline.

mod editing;
mod files;
mod transport;

use backstage_core::action::Availability;
use backstage_ui::focused_panel;
use bevy::prelude::*;

pub(crate) use editing::add_track;

use crate::{panel::PANEL, session::Session};

fn is_shown(world: &World) -> Availability {
    (Session::of(world).is_shown().then_some(())).ok_or("the Animation panel is not shown")
}

/// For keys that entities have a use for too. It holds with no key selected as well, or a Delete
/// too many would take the entity.
fn has_keyboard(world: &World) -> Availability {
    is_shown(world)?;
    ((focused_panel(world) == Some(PANEL)).then_some(()))
        .ok_or("click in the Animation panel first")
}

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((files::plugin, transport::plugin, editing::plugin));
}
