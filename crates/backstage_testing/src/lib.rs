//! A headless harness that drives a game and bevy_backstage through real input.
