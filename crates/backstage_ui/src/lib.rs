//! The overlay, dock, menus, theme and widgets of bevy_backstage.
