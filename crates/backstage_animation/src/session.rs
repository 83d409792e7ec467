//! The clip that is open, the entity that it is shown on, and the playhead.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use backstage_core::{
    action::{ActionError, Availability},
    asset_folder::{AssetFolder, split_label},
    entities::{ancestors, content},
    ids::RuntimeId,
    loaders::name_loader,
    schedule::{EditorFrame, EditorSystems, OnCheckpoint},
    selection::Selection,
    state::{Mode, PlayState},
};
use backstage_runtime::animation::{AnimationSet, AnimationSource, Animator, NamedClip, Timeline};
use backstage_ui::{Overlay, reveal_panel};
use backstage_undo::{AssetFile, Diversion, Transaction, Value, finish_gesture};
use bevy::prelude::*;

use crate::{
    keys::{KeySet, Lane},
    panel::PANEL,
    pose, record,
};

/// A panel that has been asked for takes a few frames to come to the front.
const MOST_HIDDEN_FRAMES: u8 = 3;

/// A timeline's file, or a clip in a model.
#[derive(Clone)]
pub(crate) struct ClipFile {
    pub path: String,
    /// The very clip that the game plays.
    pub clip: Handle<AnimationClip>,
    /// None for a model's, which cannot be edited.
    pub timeline: Option<AssetFile<Timeline>>,
}

impl ClipFile {
    pub fn open(world: &mut World, typed: &str) -> Result<Self, ActionError> {
        let (file, label) = split_label(typed);
        let folder = world.resource::<AssetFolder>();
        let file = folder.clean(file).map_err(ActionError::failed)?;
        let (path, server) = (
            label.map_or_else(|| file.clone(), |it| format!("{file}#{it}")),
            world.resource::<AssetServer>().clone(),
        );
        let no_clip = || {
            ActionError::failed(format!(
                "`{path}` is no clip; that is a `*.anim.ron`, or as in `fox.glb#Animation0`"
            ))
        };
        let timeline = match label.and_then(|it| it.strip_prefix("Animation")) {
            Some(number) if number.parse::<u16>().is_ok() && folder.locate(&file).is_file() => {
                name_loader(world, &file).map_err(ActionError::failed)?;
                None
            }
            None if label.is_none() && file.to_lowercase().ends_with(".ron") => {
                Some(AssetFile::<Timeline>::open(world, &file, "timeline")?)
            }
            _ => return Err(no_clip()),
        };
        let clip = server.load(path.clone());
        // The server takes some frames.
        if let Some(timeline) = &timeline
            && !world.resource::<Assets<AnimationClip>>().contains(&clip)
        {
            let made = timeline
                .value(world)
                .to_clip(&world.resource::<AppTypeRegistry>().read());
            let _ = world.resource_mut::<Assets<_>>().insert(&clip, made);
        }
        Ok(Self {
            path,
            clip,
            timeline,
        })
    }

    pub fn exists(&self, world: &World) -> bool {
        self.timeline.as_ref().is_none_or(|it| it.exists(world))
    }

    /// A tidy copy. For a model's clip it has the length, and no tracks.
    pub fn value(&self, world: &World) -> Timeline {
        let mut timeline = self
            .timeline
            .as_ref()
            .map(|it| it.value(world))
            .unwrap_or_default();
        if self.timeline.is_none() {
            let clip = world.resource::<Assets<AnimationClip>>().get(&self.clip);
            (timeline.length, timeline.is_looping) =
                (clip.map_or(1.0, AnimationClip::duration), true);
        }
        timeline.tidy();
        timeline
    }

    pub fn stem(&self) -> &str {
        self.timeline.as_ref().map_or(&self.path, AssetFile::stem)
    }

    /// The step that gives it a new value.
    pub fn change(&self, world: &World, verb: &str, new: Timeline) -> Transaction {
        let old = self.value(world);
        let fields: [(_, _, Value); 4] = [
            (old.length != new.length, "length", Arc::new(new.length)),
            (
                old.frame_rate != new.frame_rate,
                "frame_rate",
                Arc::new(new.frame_rate),
            ),
            (
                old.is_looping != new.is_looping,
                "is_looping",
                Arc::new(new.is_looping),
            ),
            (old.tracks != new.tracks, "tracks", Arc::new(new.tracks)),
        ];
        let step = self.timeline.as_ref().map(|it| it.step(verb, fields));
        step.unwrap_or_else(|| Transaction::new(verb, []))
    }
}

/// How the open clip shows in the scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Preview {
    #[default]
    Off,
    Posed,
    Playing,
}

#[derive(Resource, Default)]
pub(crate) struct Session {
    pub file: Option<ClipFile>,
    root: Option<RuntimeId>,
    /// The playhead, in seconds.
    pub time: f32,
    preview: Preview,
    pub is_recording: bool,
    pub selected: KeySet,
    /// The lanes whose rows are selected.
    pub chosen: BTreeSet<Lane>,
    /// Whether the panel has yet to fit its view to the clip.
    pub wants_fit: bool,
    pub hidden_frames: u8,
    /// What the drag that is under way has last recorded for each track, so that a turn can go on past a half.
    pub last_recorded: HashMap<usize, Vec4>,
}

impl Session {
    pub fn of(world: &World) -> &Self {
        world.resource()
    }

    /// The entity that the open clip's paths start from.
    pub fn root(world: &World) -> Option<Entity> {
        Self::of(world).root?.entity(world)
    }

    pub fn set_root(world: &mut World, root: Option<Entity>) {
        world.resource_mut::<Self>().root = root.map(|it| RuntimeId::of(world, it));
    }

    pub fn preview(&self) -> Preview {
        self.preview
    }

    pub fn is_shown(&self) -> bool {
        self.hidden_frames <= MOST_HIDDEN_FRAMES
    }

    pub fn has_clip(world: &World) -> Availability {
        Self::of(world)
            .file
            .as_ref()
            .map(drop)
            .ok_or("no clip is open")
    }

    pub fn has_timeline(world: &World) -> Availability {
        Self::has_clip(world)?;
        let timeline = Self::of(world)
            .file
            .as_ref()
            .and_then(|it| it.timeline.as_ref());
        timeline
            .map(drop)
            .ok_or("the clip of a model cannot be edited")
    }

    pub fn can_pose(world: &World) -> Availability {
        Self::has_clip(world)?;
        Self::root(world).ok_or("the clip is on no entity")?;
        (Mode::of(world).play == PlayState::Editing)
            .then_some(())
            .ok_or("the game is playing")
    }

    /// The open clip's [value](ClipFile::value).
    pub fn timeline(world: &World) -> Timeline {
        let file = Self::of(world).file.as_ref();
        file.map(|it| it.value(world)).unwrap_or_default()
    }

    /// Where nothing can be posed, the preview stays off.
    pub fn set_preview(world: &mut World, preview: Preview) {
        let is_on = preview != Preview::Off && Self::can_pose(world).is_ok();
        // A value that is being typed is meant for the scene.
        if is_on && Self::of(world).preview == Preview::Off {
            finish_gesture(world);
        }
        let mut session = world.resource_mut::<Self>();
        session.preview = if is_on { preview } else { Preview::Off };
        session.is_recording &= is_on;
        match is_on {
            true => world.insert_resource(Diversion {
                divert: record::divert,
                show: pose::apply,
            }),
            false => _ = world.remove_resource::<Diversion>(),
        }
    }

    /// Puts the playhead at a time, and poses the scene.
    pub fn seek(world: &mut World, time: f32) {
        world.resource_mut::<Self>().time = time.clamp(0.0, Timeline::MOST_SECONDS);
        Self::set_preview(world, Preview::Posed);
    }

    /// Without a root, it takes the likeliest.
    pub fn open(world: &mut World, file: ClipFile, root: Option<Entity>) {
        Self::set_preview(world, Preview::Off);
        let root = root.or_else(|| user_of(world, &file));
        world.insert_resource(Self {
            file: Some(file),
            wants_fit: true,
            ..default()
        });
        Self::set_root(world, root);
    }

    pub fn reveal(world: &mut World) {
        if !Self::of(world).is_shown() || Self::of(world).wants_fit {
            reveal_panel(world, PANEL);
            world.resource_mut::<Self>().hidden_frames = 0;
        }
    }
}

/// The clips that an entity's animator can play.
pub(crate) fn clips_on(world: &World, entity: Entity) -> Vec<NamedClip> {
    match world.get::<Animator>(entity).map(|it| &it.source) {
        Some(AnimationSource::Clip { clip, .. }) => vec![NamedClip::new("", clip.clone())],
        Some(AnimationSource::Set { set, .. }) => {
            let set = world.resource::<Assets<AnimationSet>>().get(set);
            set.map(|it| it.clips.clone()).unwrap_or_default()
        }
        _ => Vec::new(),
    }
}

pub(crate) fn plays(world: &World, entity: Entity, file: &ClipFile) -> bool {
    clips_on(world, entity)
        .iter()
        .any(|it| it.clip == file.clip)
}

/// The selected entity, and those above it.
pub(crate) fn selected_line(world: &World) -> impl Iterator<Item = Entity> {
    let selected = Selection::primary(world).into_iter();
    selected.flat_map(|it| [it].into_iter().chain(ancestors(world, it)))
}

/// An entity that plays a clip, or is the model that has it, or else the selected one.
fn user_of(world: &World, file: &ClipFile) -> Option<Entity> {
    let own = file.clip.path().map(|it| it.path());
    let is_its_model = |it| {
        world
            .get::<SceneRoot>(it)
            .is_some_and(|it| it.0.path().map(|it| it.path()) == own)
    };
    let mut all = selected_line(world).chain(content(world));
    (all.find(|it| plays(world, *it, file) || is_its_model(*it)))
        .or_else(|| Selection::primary(world))
}

/// A preview ends when its panel is out of sight, so that no edit is recorded unawares.
fn advance(world: &mut World) {
    let is_dragging = world
        .get_resource::<Overlay>()
        .map(|it| it.context().input(|it| it.pointer.any_down()));
    let has_window = is_dragging.is_some();
    let mut session = world.resource_mut::<Session>();
    session
        .last_recorded
        .retain(|_, _| is_dragging == Some(true));
    session.hidden_frames = session.hidden_frames.saturating_add(has_window.into());
    let (mut preview, mut time) = (session.preview, session.time);
    if preview == Preview::Off {
        return;
    }
    if !session.is_shown() {
        preview = Preview::Off;
    } else if preview == Preview::Playing {
        let timeline = Session::timeline(world);
        time += world.resource::<Time<Real>>().delta_secs();
        if timeline.is_looping {
            time %= timeline.duration();
        } else if time >= timeline.duration() {
            (time, preview) = (timeline.duration(), Preview::Posed);
        }
        world.resource_mut::<Session>().time = time;
    }
    Session::set_preview(world, preview);
}

pub(crate) fn plugin(app: &mut App) {
    app.insert_resource(Session {
        hidden_frames: u8::MAX,
        ..default()
    })
    .add_systems(EditorFrame, advance.in_set(EditorSystems::Sync))
    .add_systems(OnCheckpoint, |world: &mut World| {
        Session::set_preview(world, Preview::Off)
    });
}
