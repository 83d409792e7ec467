//! What the inspector shows of the selected file: a preview, facts about it, and its import settings.

mod font;
mod image;
mod rows;
pub(crate) mod sound;
mod staged;
mod text;

use std::{path::PathBuf, time::Duration};

use backstage_core::{
    asset_folder::{AssetFolder, split_label},
    schedule::{EditorFrame, EditorSystems},
};
use backstage_ui::{AssetKinds, AssetPreviews, icons, widgets};
use bevy::prelude::*;
use egui::Ui;

pub(crate) use rows::{margin, row, section};

use crate::{
    browser::size_in_words,
    import,
    job::Job,
    kinds::{self, file_of, label_of, split_path},
    stage::{Exhibit, Loading},
    versions::Versions,
};
use staged::Staged;

/// How often the files of a preview are looked at for changes.
const CHECKING: Duration = Duration::from_millis(400);

#[derive(Clone, PartialEq)]
enum Subject {
    File(String),
    /// The game's own, so that an edit shows at once.
    Material(UntypedHandle),
}

enum Content {
    Reading(Job<Content>),
    Loading(Box<Loading>),
    Failed(String),
    Image(image::Picture),
    Font(font::Specimen),
    Text(text::Lines),
    Sound(sound::Sound),
    Staged(Box<Staged>),
}

/// The one preview, for as long as it is drawn in every frame.
#[derive(Resource)]
struct Preview {
    subject: Subject,
    content: Content,
    versions: Versions,
    checked: Duration,
    was_drawn: bool,
    /// Whether it keeps its place when another is asked for.
    is_foremost: bool,
    /// How the user had turned the version before.
    viewpoint: Option<staged::Viewpoint>,
    /// It keeps this while a new version loads, so that the settings below stay under the pointer.
    height: f32,
}

impl Preview {
    fn open(world: &mut World, subject: Subject) -> Self {
        let (content, versions) = match &subject {
            Subject::Material(material) => {
                let mut exhibit = Exhibit::of_material(world, material.clone());
                exhibit.finish(world);
                (
                    Content::Staged(Staged::new(exhibit, "", None).into()),
                    default(),
                )
            }
            Subject::File(path) => (
                read(world, path),
                Versions::of(world.resource(), file_of(path)),
            ),
        };
        let checked = world.resource::<Time<Real>>().elapsed();
        Self {
            subject,
            content,
            versions,
            checked,
            was_drawn: true,
            is_foremost: false,
            viewpoint: None,
            height: 0.0,
        }
    }

    /// Returns how it was turned.
    fn close(self, world: &mut World) -> Option<staged::Viewpoint> {
        match self.content {
            Content::Staged(it) => return Some(it.close(world)),
            Content::Sound(mut it) => it.stop(world),
            _ => {}
        }
        self.viewpoint
    }

    fn has_changed(&mut self, world: &World) -> bool {
        let now = world.resource::<Time<Real>>().elapsed();
        (now > self.checked + CHECKING) && {
            self.checked = now;
            !self.versions.are_current(world.resource())
        }
    }

    fn show(&mut self, ui: &mut Ui, world: &mut World) {
        let arrived = match (&mut self.content, &self.subject) {
            (Content::Reading(job), _) => job.take(),
            (Content::Loading(loading), Subject::File(path)) => {
                loading.poll(world).map(|exhibit| {
                    self.versions = loading.versions.clone();
                    let label = split_label(path).1.unwrap_or_default();
                    exhibit.map(|it| Content::Staged(Staged::new(it, label, self.viewpoint).into()))
                })
            }
            _ => None,
        };
        if let Some(content) = arrived {
            self.content = content.unwrap_or_else(Content::Failed);
        }
        let top = ui.cursor().top();
        match &mut self.content {
            Content::Reading(_) | Content::Loading(_) => rows::waiting(ui, self.height),
            Content::Failed(why) => rows::failure(ui, why),
            Content::Image(it) => it.show(ui),
            Content::Font(it) => it.show(ui),
            Content::Text(it) => it.show(ui),
            Content::Sound(it) => it.show(ui, world),
            Content::Staged(it) => it.show(ui, world),
        }
        self.height = ui.cursor().top() - top;
    }
}

fn read(world: &World, path: &str) -> Content {
    let file = world.resource::<AssetFolder>().locate(path);
    let job = |read: fn(PathBuf) -> Result<Content, String>| {
        let file = file.clone();
        Content::Reading(Job::start(move || read(file)))
    };
    match label_of(world, path) {
        _ if kinds::is_staged(world, path) => Content::Loading(Loading::start(world, path).into()),
        kinds::IMAGE => job(|it| image::Picture::read(&it).map(Content::Image)),
        kinds::FONT => job(|it| font::Specimen::read(&it).map(Content::Font)),
        kinds::SOUND => match sound::check(world, path) {
            Ok(()) => job(|it| sound::Sound::read(&it).map(Content::Sound)),
            Err(why) => Content::Failed(why),
        },
        _ => job(|it| text::Lines::read(&it).map(Content::Text)),
    }
}

/// All of a file that is neither empty nor larger than `most_mib`.
fn read_whole(file: &std::path::Path, most_mib: u64) -> Result<Vec<u8>, String> {
    match std::fs::metadata(file).map_err(|it| it.to_string())?.len() {
        0 => Err("the file is empty".into()),
        size if size > most_mib << 20 => Err(format!("the file has more than {most_mib} MiB")),
        _ => std::fs::read(file).map_err(|it| it.to_string()),
    }
}

fn show_subject(ui: &mut Ui, world: &mut World, subject: Subject, is_foremost: bool) {
    // A picture takes the one stage, so another has to do without.
    if !is_foremost
        && world
            .get_resource::<Preview>()
            .is_some_and(|it| it.is_foremost)
    {
        return ui.scope(|_| {}).inner;
    }
    let mut old = world.remove_resource::<Preview>();
    let same = old.as_ref().filter(|it| it.subject == subject);
    let height = same.map_or(0.0, |it| it.height);
    let viewpoint = old
        .take_if(|it| it.subject != subject || it.has_changed(world))
        .and_then(|it| {
            let is_same = it.subject == subject;
            it.close(world).filter(|_| is_same)
        });
    let mut preview = old.unwrap_or_else(|| Preview {
        viewpoint,
        height,
        ..Preview::open(world, subject)
    });
    (preview.was_drawn, preview.is_foremost) = (true, is_foremost);
    world.insert_resource(preview);
    // In a scope, so that the widgets below keep their ids, and a click, while it loads again.
    ui.scope(|ui| {
        // Which puts it back after a panic too, so that its entities are still removed.
        world.resource_scope(|world, mut preview: Mut<Preview>| preview.show(ui, world));
    });
}

fn show_files(ui: &mut Ui, world: &mut World, paths: &[String]) {
    let Some(path) = paths.last() else { return };
    let kind = world.resource::<AssetKinds>().of(file_of(path)).cloned();
    let file = std::fs::metadata(world.resource::<AssetFolder>().locate(file_of(path))).ok();
    let is_folder = file.as_ref().is_some_and(|it| it.is_dir());
    let (icon, label) = match &kind {
        _ if is_folder => (icons::FOLDER_SIMPLE, "Folder"),
        Some(kind) => (kind.icon(), kind.label()),
        None => (icons::FILE, "File"),
    };
    let note = match file.filter(|_| !is_folder) {
        _ if paths.len() > 1 => format!("and {} more", paths.len() - 1),
        Some(file) => format!("{label}, {}", size_in_words(file.len())),
        None => label.to_owned(),
    };
    rows::heading(ui, icon, split_path(path).1, &note);
    if is_folder {
        return widgets::empty_state(ui, icon, "Double-click a folder to see what it holds");
    }
    if !kind.is_some_and(|it| it.preview(ui, world, path)) {
        show_subject(ui, world, Subject::File(path.clone()), false);
    }
    import::show(ui, world, paths);
}

/// A preview that nobody sees costs nothing, and a closed editor leaves no entity behind.
fn close_when_unseen(world: &mut World) {
    if !std::mem::take(&mut world.resource_mut::<Preview>().was_drawn) {
        world.remove_resource::<Preview>().map(|it| it.close(world));
    }
}

pub(crate) fn plugin(app: &mut App) {
    let previews = AssetPreviews {
        files: show_files,
        asset: |ui, world, asset| show_subject(ui, world, Subject::Material(asset.clone()), false),
        foremost_asset: |ui, world, asset| {
            show_subject(ui, world, Subject::Material(asset.clone()), true)
        },
    };
    let close = close_when_unseen.run_if(resource_exists::<Preview>);
    app.insert_resource(previews)
        .add_systems(EditorFrame, close.in_set(EditorSystems::Apply));
}
