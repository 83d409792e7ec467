//! Showing a sheet's clip or frame in a sprite.

use bevy::{prelude::*, sprite::Anchor};

use super::{ClipMode, SpriteSheet};
use crate::attributes::{InRange, InUnit, RuntimeOnly};

/// Has the entity's `Sprite` show a clip or one frame of a sheet, with its pivot and nine slices.
#[derive(Component, Reflect, Clone, Debug)]
#[reflect(Component, Default)]
#[require(Sprite)]
#[non_exhaustive]
pub struct Flipbook {
    /// The sheet.
    pub sheet: Handle<SpriteSheet>,
    /// The name of a clip, or of a frame. With any other, the first frame shows.
    pub clip: String,
    /// How fast it plays. Zero holds it.
    #[reflect(@InRange::at_least(0.0))]
    pub speed: f32,
    /// How far into the clip it is.
    #[reflect(@RuntimeOnly, @InUnit("s"))]
    pub elapsed: f32,
}

impl Default for Flipbook {
    fn default() -> Self {
        Self::new(default(), "")
    }
}

impl Flipbook {
    /// Plays a clip from its start.
    pub fn new(sheet: Handle<SpriteSheet>, clip: impl Into<String>) -> Self {
        Self {
            sheet,
            clip: clip.into(),
            speed: 1.0,
            elapsed: 0.0,
        }
    }

    /// Starts a clip, unless that is the one that is playing.
    pub fn play(&mut self, clip: &str) {
        if self.clip != clip {
            (self.clip, self.elapsed) = (clip.to_owned(), 0.0);
        }
    }

    /// The position in the sheet of the frame that shows.
    pub fn frame(&self, sheet: &SpriteSheet) -> usize {
        let in_clip = sheet
            .clip(&self.clip)
            .and_then(|it| it.frames.get(it.step_at(self.elapsed)).copied());
        in_clip
            .or_else(|| sheet.frames.iter().position(|it| it.name == self.clip))
            .unwrap_or(0)
    }
}

/// Triggered on an entity when a clip that plays [once](ClipMode::Once) has ended.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FlipbookFinished {
    /// The entity.
    pub entity: Entity,
}

pub(super) fn advance(
    mut commands: Commands,
    (time, sheets): (Res<Time>, Res<Assets<SpriteSheet>>),
    mut flipbooks: Query<(Entity, &mut Flipbook)>,
) {
    for (entity, mut flipbook) in &mut flipbooks {
        let clip = sheets
            .get(&flipbook.sheet)
            .and_then(|it| it.clip(&flipbook.clip));
        let Some(clip) = clip.filter(|it| it.rate > 0.0 && flipbook.speed > 0.0) else {
            continue;
        };
        let (elapsed, end) = (
            flipbook.elapsed + time.delta_secs() * flipbook.speed,
            clip.duration(),
        );
        if clip.mode != ClipMode::Once {
            flipbook.elapsed = elapsed % end;
        } else if flipbook.elapsed < end {
            flipbook.elapsed = elapsed.min(end);
            if elapsed >= end {
                commands.trigger(FlipbookFinished { entity });
            }
        }
    }
}

pub(super) fn show(
    mut events: MessageReader<AssetEvent<SpriteSheet>>,
    sheets: Res<Assets<SpriteSheet>>,
    mut flipbooks: Query<(&Flipbook, &mut Sprite, &mut Anchor)>,
) {
    let events = Vec::from_iter(events.read());
    for (flipbook, mut sprite, mut anchor) in &mut flipbooks {
        // Bevy works out bounds and slices again for a changed sprite, and not for a changed layout.
        if events.iter().any(|it| it.is_modified(&flipbook.sheet)) {
            sprite.set_changed();
        }
        let Some(sheet) = sheets.get(&flipbook.sheet) else {
            continue;
        };
        let index = flipbook.frame(sheet);
        let Some(frame) = sheet.frames.get(index) else {
            continue;
        };
        anchor.set_if_neq(Anchor(frame.pivot));
        sprite
            .reborrow()
            .map_unchanged(|it| &mut it.image)
            .clone_from_if_neq(&sheet.image);
        sprite
            .reborrow()
            .map_unchanged(|it| &mut it.texture_atlas)
            .set_if_neq(Some(sheet.atlas_at(index)));
        // Bevy goes on drawing the slices of a sprite that is no longer sliced, so it stays so.
        if frame.border != UVec4::ZERO || matches!(sprite.image_mode, SpriteImageMode::Sliced(_)) {
            let border = BorderRect {
                min_inset: frame.border.xy().as_vec2(),
                max_inset: frame.border.zw().as_vec2(),
            };
            let slicer = match &sprite.image_mode {
                SpriteImageMode::Sliced(own) => TextureSlicer {
                    border,
                    ..own.clone()
                },
                _ => TextureSlicer {
                    border,
                    ..default()
                },
            };
            sprite
                .map_unchanged(|it| &mut it.image_mode)
                .set_if_neq(SpriteImageMode::Sliced(slicer));
        }
    }
}
