//! A headless game with the editor in it, driven as a user would drive it.
//!
//! It needs no display and no GPU. Its clock moves one sixtieth of a second for each frame. Keys and
//! clicks are written as the messages that a window would send, so they take the real input path.
//!
//! ```
//! use backstage_testing::Harness;
//! use bevy::prelude::*;
//!
//! let mut editor = Harness::new(|app| {
//!     app.world_mut().spawn((Name::new("Door"), Transform::default()));
//! });
//! editor.press(KeyCode::F1);
//! editor.click("Door");
//! editor.fill("Translation X", "3");
//! assert_eq!(editor.get::<Transform>("Door").translation.x, 3.0);
//! ```
//!
//! As a test should, its methods panic when they cannot do what is asked, and say what there is.

mod clashes;
mod harness;
mod input;
mod widgets;

pub use harness::{Harness, HarnessBuilder, copy_folder, headless_plugins};
pub use widgets::{Widget, WidgetTreePlugin, widgets};
