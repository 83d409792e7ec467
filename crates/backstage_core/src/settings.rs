//! What a game, or the environment, can choose about the editor.

use bevy::prelude::*;

use crate::{keys::key_named, notices::Notices};

/// The editor's settings. Insert this resource before or after adding the editor.
///
/// Two environment variables win over it: `BACKSTAGE=open` or `BACKSTAGE=closed`, and
/// `BACKSTAGE_KEY` with the name of a [`KeyCode`], such as `F12` or `Backquote`.
#[derive(Resource, Clone, Debug)]
#[non_exhaustive]
pub struct EditorSettings {
    /// The key that opens and closes the editor, unless the user has chosen another in the
    /// Shortcuts panel. The game never receives that key.
    pub toggle_key: KeyCode,
    /// Whether the editor opens by itself once the game has finished loading.
    pub open_at_launch: bool,
    /// Whether scripts and assistants on this machine can drive the game. It needs the feature
    /// `remote`, and `BACKSTAGE_REMOTE` wins over it.
    pub remote: bool,
    /// Whether the editor reloads an image, model, shader or sound whose file changes, in a game
    /// that does not have Bevy do so.
    pub reloads_assets: bool,
}

impl Default for EditorSettings {
    fn default() -> Self {
        Self {
            toggle_key: KeyCode::F1,
            open_at_launch: false,
            remote: false,
            reloads_assets: true,
        }
    }
}

impl EditorSettings {
    /// Uses another key than F1 to open and close the editor.
    #[must_use]
    pub fn with_toggle_key(mut self, key: KeyCode) -> Self {
        self.toggle_key = key;
        self
    }

    /// Opens the editor once the game has finished loading.
    #[must_use]
    pub fn opening_at_launch(mut self) -> Self {
        self.open_at_launch = true;
        self
    }

    /// Lets scripts and assistants on this machine drive the game, with the feature `remote`.
    #[must_use]
    pub fn with_remote(mut self) -> Self {
        self.remote = true;
        self
    }

    /// Leaves images, models, shaders and sounds as they were loaded when their files change.
    #[must_use]
    pub fn without_reloading_assets(mut self) -> Self {
        self.reloads_assets = false;
        self
    }

    /// Applies the environment's variables, and returns a complaint for each bad one.
    fn read_variables(&mut self, variable: impl Fn(&str) -> Option<String>) -> Vec<String> {
        let read = |name| variable(name).filter(|value| !value.trim().is_empty());
        let mut complaints = Vec::new();
        if let Some(value) = read("BACKSTAGE") {
            match value.trim().to_ascii_lowercase().as_str() {
                "open" => self.open_at_launch = true,
                "closed" => self.open_at_launch = false,
                _ => complaints.push(format!("BACKSTAGE is `{value}`; use `open` or `closed`")),
            }
        }
        if let Some(value) = read("BACKSTAGE_KEY") {
            match key_named(value.trim()) {
                Some(key) => self.toggle_key = key,
                None => complaints.push(format!(
                    "BACKSTAGE_KEY is `{value}`, which is no `KeyCode`; try `F12` or `Backquote`"
                )),
            }
        }
        complaints
    }
}

fn read_environment(mut settings: ResMut<EditorSettings>, mut notices: ResMut<Notices>) {
    for complaint in settings.read_variables(|name| std::env::var(name).ok()) {
        notices.warn(complaint);
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<EditorSettings>()
        .add_systems(PreStartup, read_environment);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_variable_is_named_and_changes_nothing() {
        let mut settings = EditorSettings::default().opening_at_launch();
        let complaints = settings.read_variables(|_| Some("F99".into()));
        assert_eq!(complaints.len(), 2);
        assert!(settings.open_at_launch);
        assert_eq!(settings.toggle_key, KeyCode::F1);
    }
}
