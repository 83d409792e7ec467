//! Rapier support for the bevy_backstage editor.
