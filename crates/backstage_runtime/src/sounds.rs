//! Sounds in scene files.

use bevy::prelude::*;

/// Bevy reflects `AudioPlayer`, and does not register it since it is generic.
pub(crate) struct SoundsPlugin;

impl Plugin for SoundsPlugin {
    fn build(&self, app: &mut App) {
        // Without a feature for some format, Bevy has no such assets.
        if app.world().contains_resource::<Assets<AudioSource>>() {
            app.register_type::<AudioPlayer>();
        }
    }

    fn is_unique(&self) -> bool {
        false
    }
}
