//! An image that is cut into frames, and the clips that are made of those.

pub use backstage_format::files::SHEET_EXTENSION;
use bevy::{asset::LoadContext, prelude::*};

use crate::attributes::{InRange, InUnit};

/// A `*.sheet.ron`. Its path with `#Layout` gives its [`TextureAtlasLayout`], in the order of its frames.
#[derive(Asset, Reflect, Clone, Debug, Default)]
#[reflect(Default)]
#[non_exhaustive]
pub struct SpriteSheet {
    /// The image that the frames are parts of.
    #[dependency]
    pub image: Handle<Image>,
    /// The size of that image, in pixels.
    pub size: UVec2,
    /// The frames.
    pub frames: Vec<SheetFrame>,
    /// The clips.
    pub clips: Vec<SheetClip>,
    #[reflect(ignore)]
    layout: Handle<TextureAtlasLayout>,
}

/// A part of a sheet's image.
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Default)]
#[non_exhaustive]
pub struct SheetFrame {
    /// Its name.
    pub name: String,
    /// Its top left corner, in pixels.
    pub position: UVec2,
    /// Its size, in pixels.
    pub size: UVec2,
    /// The point that stands where the entity is, as for `Anchor`: zero is the middle, and (0, -0.5) the bottom.
    pub pivot: Vec2,
    /// The left, top, right and bottom of its nine slices, in pixels. All zero, it stretches as a whole.
    pub border: UVec4,
}

impl SheetFrame {
    /// A frame with its pivot in the middle.
    pub fn new(name: impl Into<String>, area: URect) -> Self {
        Self {
            name: name.into(),
            position: area.min,
            size: area.size(),
            ..default()
        }
    }

    /// Where it is in the image.
    pub fn area(&self) -> URect {
        URect {
            min: self.position,
            max: self.position.saturating_add(self.size),
        }
    }
}

/// What a clip does at its end.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClipMode {
    /// It starts again.
    #[default]
    Loop,
    /// It stays on its last frame.
    Once,
    /// It runs backwards, and then starts again.
    PingPong,
}

/// Frames that are shown one after another.
#[derive(Reflect, Clone, Debug, PartialEq)]
#[reflect(Default)]
#[non_exhaustive]
pub struct SheetClip {
    /// The name by which a [`Flipbook`](super::Flipbook) plays it.
    pub name: String,
    /// The positions of its frames in the sheet.
    pub frames: Vec<usize>,
    /// Frames in a second.
    #[reflect(@InRange::at_least(0.0), @InUnit("fps"))]
    pub rate: f32,
    /// What it does at its end.
    pub mode: ClipMode,
}

impl Default for SheetClip {
    fn default() -> Self {
        Self {
            name: String::new(),
            frames: Vec::new(),
            rate: 10.0,
            mode: ClipMode::Loop,
        }
    }
}

impl SheetClip {
    /// How many seconds it takes until it ends or repeats.
    pub fn duration(&self) -> f32 {
        self.steps() as f32 / self.rate
    }

    fn steps(&self) -> usize {
        match self.mode {
            ClipMode::PingPong => (2 * self.frames.len()).saturating_sub(2).max(1),
            _ => self.frames.len().max(1),
        }
    }

    /// The position among its own frames of the one that shows after some seconds.
    pub fn step_at(&self, seconds: f32) -> usize {
        let (step, steps) = ((seconds * self.rate) as usize, self.steps());
        match self.mode {
            ClipMode::Once => step.min(steps - 1),
            ClipMode::Loop => step % steps,
            ClipMode::PingPong => (step % steps).min(steps - step % steps),
        }
    }
}

impl SpriteSheet {
    /// The clip with this name.
    pub fn clip(&self, name: &str) -> Option<&SheetClip> {
        self.clips.iter().find(|it| it.name == name)
    }

    /// The frame with this name, for a `Sprite` or an `ImageNode` that shows the sheet's [`image`](Self::image).
    pub fn atlas(&self, frame: &str) -> Option<TextureAtlas> {
        Some(self.atlas_at(self.frames.iter().position(|it| it.name == frame)?))
    }

    pub(super) fn atlas_at(&self, index: usize) -> TextureAtlas {
        TextureAtlas {
            layout: self.layout.clone(),
            index,
        }
    }

    fn to_layout(&self) -> TextureAtlasLayout {
        TextureAtlasLayout {
            size: self.size,
            textures: self.frames.iter().map(SheetFrame::area).collect(),
        }
    }

    pub(super) fn add_layout(&mut self, context: &mut LoadContext) {
        self.layout = context.add_labeled_asset("Layout".to_owned(), self.to_layout());
    }
}

/// Keeps the layout of a sheet that is changed in place equal to its frames.
pub(super) fn follow_edits(
    mut events: MessageReader<AssetEvent<SpriteSheet>>,
    sheets: Res<Assets<SpriteSheet>>,
    mut layouts: ResMut<Assets<TextureAtlasLayout>>,
) {
    for event in events.read() {
        if let AssetEvent::Modified { id } = event
            && let Some(sheet) = sheets.get(*id)
            && layouts
                .get(&sheet.layout)
                .is_some_and(|it| *it != sheet.to_layout())
            && let Some(layout) = layouts.get_mut(&sheet.layout)
        {
            *layout = sheet.to_layout();
        }
    }
}
