//! What the user chooses about the editor, and a team about its project, kept from one launch to the next.

mod file;
mod store;

use std::any::TypeId;

use bevy::{prelude::*, reflect::GetTypeRegistration};

pub use store::save_preferences;

use crate::{capture::CaptureAppExt, settings_file};

/// A resource that is a page of the preferences.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PreferencePage {
    /// Its heading, which also names it in the file.
    pub title: &'static str,
    /// The resource's type, which has `ReflectResource` and `ReflectDefault`.
    pub type_id: TypeId,
    /// Whether it is one of the project's settings, which are in a file for git.
    pub is_shared: bool,
}

/// The pages of the preferences, in the order in which they were added.
#[derive(Resource, Debug, Default)]
pub struct PreferencePages(Vec<PreferencePage>);

impl PreferencePages {
    /// All pages.
    pub fn iter(&self) -> impl Iterator<Item = PreferencePage> {
        self.0.iter().copied()
    }
}

/// Adds to the preferences.
pub trait PreferencesAppExt {
    /// Adds the resource `R`, shows it in the Preferences panel, and keeps it between launches.
    /// Stop leaves it alone. A value that the game inserts while the app is built is the default.
    fn add_preferences<R>(&mut self, title: &'static str) -> &mut Self
    where
        R: Resource + FromReflect + TypePath + GetTypeRegistration + Default;

    /// The same for the project's settings, which are kept in `backstage.project.ron`.
    fn add_project_settings<R>(&mut self, title: &'static str) -> &mut Self
    where
        R: Resource + FromReflect + TypePath + GetTypeRegistration + Default;
}

impl PreferencesAppExt for App {
    fn add_preferences<R>(&mut self, title: &'static str) -> &mut Self
    where
        R: Resource + FromReflect + TypePath + GetTypeRegistration + Default,
    {
        add_page::<R>(self, title, false)
    }

    fn add_project_settings<R>(&mut self, title: &'static str) -> &mut Self
    where
        R: Resource + FromReflect + TypePath + GetTypeRegistration + Default,
    {
        add_page::<R>(self, title, true)
    }
}

fn add_page<'a, R>(app: &'a mut App, title: &'static str, is_shared: bool) -> &'a mut App
where
    R: Resource + FromReflect + TypePath + GetTypeRegistration + Default,
{
    let type_id = TypeId::of::<R>();
    let mut pages = app.world_mut().get_resource_or_init::<PreferencePages>();
    let other = pages
        .iter()
        .find(|it| (it.title, it.is_shared) == (title, is_shared));
    if let Some(other) = other {
        assert!(
            other.type_id == type_id,
            "two pages are titled `{title}`; give one another title"
        );
        return app;
    }
    pages.0.push(PreferencePage {
        title,
        type_id,
        is_shared,
    });
    app.init_resource::<R>()
        .never_restore::<R>()
        .register_type::<R>()
        .register_type_data::<R, ReflectResource>()
        .register_type_data::<R, ReflectDefault>()
}

pub(crate) fn plugin(app: &mut App) {
    settings_file::check_on_opening::<file::PagesFile<false>>(app);
    settings_file::check_on_opening::<file::PagesFile<true>>(app);
    app.init_resource::<PreferencePages>().add_systems(
        PreStartup,
        (store::load::<false>, store::load::<true>).chain(),
    );
}
