//! The asset browser of bevy_backstage.
