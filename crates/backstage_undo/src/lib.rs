//! Edits, history and open documents of bevy_backstage.
