//! The Scene and Game views of bevy_backstage.
