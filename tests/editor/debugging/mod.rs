//! The panels that tell why a game did what it did.

mod console;
mod profiler;
mod rewind;
mod systems;
mod watches;

use backstage_core::state::Mode;
use backstage_testing::Harness;
use bevy_backstage::prelude::*;

fn play_state(editor: &Harness) -> PlayState {
    Mode::of(editor.world()).play
}
