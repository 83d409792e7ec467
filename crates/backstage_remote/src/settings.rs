//! The user's say in remote control.
//!
//! It is no page of the preferences: those are reflected resources, which a client could set.

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Effect, NoParams},
    notices::Notices,
    schedule::OnLaunched,
    settings::EditorSettings,
    settings_file::{self, SettingsFile},
    state::Mode,
};
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::server;

const VARIABLE: &str = "BACKSTAGE_REMOTE";

/// What remote clients may do. The Remote panel sets it, and `.backstage/remote.ron` keeps it.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RemoteSettings {
    version: u32,
    on: bool,
    /// Whether clients can only look.
    pub read_only: bool,
    /// Whether they may do what cannot be undone, such as start programs and delete files.
    pub allow_risky: bool,
    /// Whether a frame that takes far longer than the others sets off a diagnostic capture.
    pub capture_spikes: bool,
}

impl SettingsFile for RemoteSettings {
    const NAME: &str = "remote.ron";
    const VERSION: u32 = 1;

    fn parse(text: &str) -> Result<Self, String> {
        ron::from_str(text).map_err(|it| it.to_string())
    }

    fn to_text(&self) -> String {
        settings_file::pretty(&Self {
            version: Self::VERSION,
            ..*self
        })
    }
}

impl RemoteSettings {
    fn read_variable(&mut self, value: &str) -> Result<(), String> {
        match value.trim().to_ascii_lowercase().as_str() {
            "" => {}
            "0" => self.on = false,
            "1" => self.on = true,
            "read-only" => (self.on, self.read_only) = (true, true),
            "trusted" => (self.on, self.allow_risky) = (true, true),
            _ => {
                self.on = false;
                return Err(format!(
                    "{VARIABLE} is `{value}`, so remote control is off; use `1`, `0`, `read-only` or `trusted`"
                ));
            }
        }
        Ok(())
    }
}

fn load(world: &mut World) {
    let mut settings: RemoteSettings = settings_file::read(world);
    settings.on |= world.resource::<EditorSettings>().remote;
    let variable = std::env::var(VARIABLE).unwrap_or_default();
    let started = (settings.read_variable(&variable))
        .and_then(|()| server::switch(world, settings.on).map_err(|it| it.to_string()));
    if let Err(complaint) = started {
        settings.on = false;
        world.resource_mut::<Notices>().warn(complaint);
    }
    world.insert_resource(settings);
}

fn switch(id: &str, label: &str, field: fn(&mut RemoteSettings) -> &mut bool) -> Action {
    let flip = move |world: &mut World, _: NoParams| -> Result<(), ActionError> {
        let mut settings = *world.resource::<RemoteSettings>();
        let value = !*field(&mut settings);
        *field(&mut settings) = value;
        server::switch(world, settings.on)?;
        world.insert_resource(settings);
        if Mode::of(world).is_open() {
            settings_file::update(world, |it| *field(it) = value);
        }
        Ok(())
    };
    let is_on = move |world: &World| *field(&mut world.resource::<RemoteSettings>().to_owned());
    (Action::new(id, label, flip).checked_if(is_on)).effect(Effect::Consent)
}

pub(crate) fn plugin(app: &mut App) {
    settings_file::check_on_opening::<RemoteSettings>(app);
    app.init_resource::<RemoteSettings>()
        .add_systems(OnLaunched, load)
        .add_action(
            switch("remote.listen", "Remote control", |it| &mut it.on)
                .description("Lets scripts and assistants on this machine drive the game, or no longer"),
        )
        .add_action(
            switch("remote.read_only", "Read-only", |it| &mut it.read_only)
                .description("Lets remote clients only look, or also change things"),
        )
        .add_action(
            switch("remote.allow_risky", "Allow risky actions", |it| &mut it.allow_risky)
                .description("Lets remote clients start programs, delete files and drop unsaved work, or no longer"),
        )
        .add_action(
            switch("capture.on_spikes", "Capture on spikes", |it| &mut it.capture_spikes)
                .description("Has a frame that takes far longer than the others set off a diagnostic capture, or not"),
        );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_variable_switches_it_on_and_a_bad_one_off() {
        let read = |on, value| {
            let mut it = RemoteSettings { on, ..default() };
            let is_valid = it.read_variable(value).is_ok();
            [is_valid, it.on, it.read_only, it.allow_risky]
        };
        assert_eq!(read(false, ""), [true, false, false, false]);
        assert_eq!(read(false, "1"), [true, true, false, false]);
        assert_eq!(read(true, "0"), [true, false, false, false]);
        assert_eq!(read(false, " Read-Only"), [true, true, true, false]);
        assert_eq!(read(false, "trusted"), [true, true, false, true]);
        assert_eq!(read(true, "readonly"), [false, false, false, false]);
    }
}
