//! What a shipped game needs to use files made with bevy_backstage.
