//! Freeze, step, checkpoint and restore for bevy_backstage.
