//! The Hierarchy panel of bevy_backstage.
