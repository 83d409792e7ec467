//! Loads and spawns bevy_backstage scene files.
