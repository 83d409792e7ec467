//! The Inspector panel of bevy_backstage.
