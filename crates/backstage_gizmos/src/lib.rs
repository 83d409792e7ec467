//! Move, rotate and scale handles for bevy_backstage.
