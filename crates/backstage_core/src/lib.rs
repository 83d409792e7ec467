//! States, ids, selection, actions and the capture layer of bevy_backstage.
