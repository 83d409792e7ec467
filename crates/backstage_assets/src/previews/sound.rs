//! The shape of a sound, and playing it.

use std::{any::TypeId, path::Path, sync::Arc, time::Duration};

use backstage_core::{asset_folder::AssetFolder, guard::contain, guest::despawn_editor_only};
use backstage_ui::{icons, theme, widgets::IconButton};
use bevy::prelude::*;
use egui::{Sense, Ui};

use super::{read_whole, rows};

/// How many peaks there are to a second.
const PEAKS_A_SECOND: usize = 200;
/// More is not decoded.
const MOST_SECONDS: usize = 20 * 60;
const MOST_MIB: u64 = 256;
const UNDECODABLE: &str = "it cannot be decoded";

/// How many channels a sound has, how many samples a second in each, and the samples.
type Samples = (u16, u32, Box<dyn Iterator<Item = i16>>);

type Component = (TypeId, backstage_undo::Value);

#[cfg(feature = "audio")]
mod engine {
    use backstage_core::guest::spawn_editor_only;
    use bevy::audio::{AudioPlayer, AudioSource, Decodable, PlaybackSettings, Source};

    use super::{Arc, AssetServer, Assets, Component, Duration, Entity, Samples, World};

    /// Bevy panics on what it cannot decode.
    pub fn decode(bytes: Arc<[u8]>) -> Option<Samples> {
        let decoder = AudioSource { bytes }.decoder();
        let (channels, rate) = (decoder.channels(), decoder.sample_rate());
        Some((channels, rate, Box::new(decoder)))
    }

    pub fn player(world: &World, path: &str) -> Option<Component> {
        let source = world.resource::<AssetServer>().load(path.to_owned());
        Some(backstage_undo::Edit::component(AudioPlayer::new(source)))
    }

    pub fn play(world: &mut World, bytes: Arc<[u8]>, from: Duration) -> Option<Entity> {
        let source = world
            .get_resource_mut::<Assets<AudioSource>>()?
            .add(AudioSource { bytes });
        let settings = PlaybackSettings::ONCE.with_start_position(from);
        Some(spawn_editor_only(
            world,
            (AudioPlayer::new(source), settings),
        ))
    }
}

#[cfg(not(feature = "audio"))]
mod engine {
    use super::{Arc, Component, Duration, Entity, Samples, World};

    pub fn decode(_: Arc<[u8]>) -> Option<Samples> {
        None
    }

    pub fn player(_: &World, _: &str) -> Option<Component> {
        None
    }

    pub fn play(_: &mut World, _: Arc<[u8]>, _: Duration) -> Option<Entity> {
        None
    }
}

/// Fails if this build cannot decode a file of this name.
pub(super) fn check(world: &World, path: &str) -> Result<(), String> {
    let extension = path.rsplit('.').next().unwrap_or_default().to_lowercase();
    let feature = if extension.starts_with("og") {
        "vorbis"
    } else {
        &extension
    };
    match backstage_core::loaders::loader_for(world, path) {
        _ if !cfg!(feature = "audio") => {
            Err("switch on the feature `audio` of bevy_backstage".into())
        }
        None => Err(format!(
            "this build of the game cannot read it; switch on Bevy's feature `{feature}`"
        )),
        Some(_) => Ok(()),
    }
}

pub(crate) fn decodes(bytes: Arc<[u8]>) -> bool {
    contain(&mut World::new(), |_| engine::decode(bytes).is_some()).is_ok_and(|it| it)
}

/// The component that plays a file. Bevy would panic on one that it cannot decode, so that is tried first.
pub(crate) fn player(world: &World, path: &str) -> Result<Component, String> {
    check(world, path)?;
    let bytes = read_whole(&world.resource::<AssetFolder>().locate(path), MOST_MIB)?;
    let player = decodes(bytes.into()).then(|| engine::player(world, path));
    player.flatten().ok_or_else(|| UNDECODABLE.into())
}

pub(super) struct Sound {
    bytes: Arc<[u8]>,
    channels: u16,
    rate: u32,
    seconds: f32,
    peaks: Vec<u16>,
    /// Where it was started, or will be.
    from: f32,
    /// What plays it, and since when.
    playing: Option<(Entity, Duration)>,
}

fn clock(seconds: f32) -> String {
    let tenths = (seconds * 10.0) as u32;
    format!("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10)
}

impl Sound {
    pub fn read(file: &Path) -> Result<Self, String> {
        let bytes = Arc::<[u8]>::from(read_whole(file, MOST_MIB)?);
        let samples = engine::decode(bytes.clone()).ok_or(UNDECODABLE)?;
        Self::measure(bytes, samples)
    }

    fn measure(bytes: Arc<[u8]>, (channels, rate, samples): Samples) -> Result<Self, String> {
        let a_second = usize::from(channels) * rate as usize;
        let (step, mut peaks, mut count) = ((a_second / PEAKS_A_SECOND).max(1), Vec::new(), 0);
        for sample in samples.take(a_second.saturating_mul(MOST_SECONDS)) {
            peaks.resize(count / step + 1, 0);
            peaks[count / step] = sample.unsigned_abs().max(peaks[count / step]);
            count += 1;
        }
        if count == 0 {
            return Err("it holds no sound".into());
        }
        Ok(Self {
            bytes,
            channels,
            rate,
            seconds: count as f32 / a_second as f32,
            peaks,
            from: 0.0,
            playing: None,
        })
    }

    pub fn stop(&mut self, world: &mut World) {
        if let Some((entity, _)) = self.playing.take() {
            despawn_editor_only(world, entity);
        }
    }

    fn start(&mut self, world: &mut World, now: Duration) {
        self.stop(world);
        let from = Duration::try_from_secs_f32(self.from).unwrap_or_default();
        self.playing = engine::play(world, self.bytes.clone(), from).map(|it| (it, now));
    }

    pub fn show(&mut self, ui: &mut Ui, world: &mut World) {
        let now = world.resource::<Time<Real>>().elapsed();
        let at = self.from
            + self
                .playing
                .map_or(0.0, |(_, since)| (now - since).as_secs_f32());
        // The device starts a moment after it is asked to.
        if at > self.seconds + 0.25 {
            self.stop(world);
            self.from = 0.0;
        }
        let canvas = rows::canvas(ui, 110.0, "Waveform", Sense::CLICK);
        self.paint(ui, canvas.rect.shrink(4.0), at);
        if let Some(pointer) = canvas.interact_pointer_pos().filter(|_| canvas.clicked()) {
            self.from = egui::remap_clamp(pointer.x, canvas.rect.x_range(), 0.0..=self.seconds);
            self.start(world, now);
        }
        rows::buttons(ui, |ui| {
            let (icon, label) = match self.playing {
                Some(_) => (icons::PAUSE, "Pause the sound"),
                None => (icons::PLAY, "Play the sound"),
            };
            match (
                ui.add(IconButton::new(icon, label))
                    .on_hover_text(label)
                    .clicked(),
                self.playing,
            ) {
                (true, None) => self.start(world, now),
                (true, Some(_)) => {
                    self.from = at.min(self.seconds);
                    self.stop(world);
                }
                (false, _) => {}
            }
            ui.monospace(clock(at.min(self.seconds)));
        });
        if self.playing.is_some() {
            ui.ctx().request_repaint();
        }
        let more = if self.seconds >= MOST_SECONDS as f32 {
            " or more"
        } else {
            ""
        };
        rows::fact(ui, "Length", format!("{}{more}", clock(self.seconds)));
        rows::fact(ui, "Channels", self.channels);
        rows::fact(
            ui,
            "Sample rate",
            format!("{} Hz", rows::grouped(self.rate as usize)),
        );
    }

    fn paint(&self, ui: &Ui, area: egui::Rect, at: f32) {
        let (columns, colors) = ((area.width() / 2.0).max(1.0) as usize, theme::colors());
        let head = area.left() + area.width() * (at / self.seconds).min(1.0);
        for column in 0..columns {
            let [first, end] = [column, column + 1].map(|it| it * self.peaks.len() / columns);
            let peak = self.peaks[first..end.max(first + 1)]
                .iter()
                .max()
                .map_or(0.0, |it| f32::from(*it));
            let (x, reach) = (
                area.left() + column as f32 * 2.0,
                (peak / 32_768.0 * area.height() / 2.0).max(0.5),
            );
            let color = if x < head {
                colors.accent
            } else {
                colors.text_dim
            };
            ui.painter().vline(
                x,
                area.center().y - reach..=area.center().y + reach,
                (1.2, color),
            );
        }
        ui.painter()
            .vline(head, area.y_range(), (1.0, colors.text_strong));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sound_is_measured_and_one_without_samples_is_refused() {
        let samples = (0..1600).map(|it| if it == 801 { i16::MIN } else { 3 });
        let sound = Sound::measure([].into(), (2, 400, Box::new(samples))).unwrap();
        assert_eq!(
            (clock(sound.seconds), sound.peaks.len()),
            ("0:02.0".into(), 400)
        );
        assert_eq!(sound.peaks[199..202], [3, 32_768, 3]);
        assert!(Sound::measure([].into(), (0, 0, Box::new(0..9))).is_err());
    }
}
