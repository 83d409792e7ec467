//! Records each frame of a Play, and returns to any of them.
//!
//! A frame is recorded when the next begins, once the editor has taken back what it lent to the
//! world. After a seek the game is *parked*: the later frames stay until it runs again.

mod actions;
mod assets;
mod growth;
mod keepsakes;
mod travel;

use std::{
    collections::{BTreeSet, VecDeque},
    sync::Arc,
    time::Duration,
};

use backstage_core::{
    capture::{Checkpoint, Kept, Loss, Moment},
    preferences::PreferencesAppExt,
    schedule::{EditorFrame, EditorSystems},
};
use bevy::prelude::*;

use assets::AssetTape;
use growth::Growth;
use keepsakes::Keepsakes;
pub use keepsakes::keep_with_frames;
pub(crate) use travel::{resume, return_for_good, set_mark};

use crate::{Excursion, frame::Transport};

/// The Rewind page of the preferences.
#[derive(Resource, Reflect, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RewindPreferences {
    /// Whether each frame of a Play is recorded. Named checkpoints work either way.
    pub record: bool,
    /// The mebibytes that the recording may take before its oldest frames are dropped.
    #[reflect(@1_u32..=65_536)]
    pub memory: u32,
}

impl Default for RewindPreferences {
    fn default() -> Self {
        Self {
            record: true,
            memory: 256,
        }
    }
}

impl RewindPreferences {
    /// The cap, in bytes.
    pub fn most_bytes(&self) -> usize {
        (self.memory as usize).saturating_mul(1 << 20)
    }
}

#[derive(Clone)]
struct Frame {
    number: u32,
    moment: Moment,
    /// Tells it from a frame with the same number in another run from a checkpoint.
    origin: Moment,
    elapsed: Duration,
    /// The last of the user's edits that stood in it.
    step: u64,
    keepsakes: Arc<Keepsakes>,
}

/// A named checkpoint within a Play.
#[derive(Clone)]
pub struct Mark {
    name: String,
    frame: Frame,
}

impl Mark {
    /// What the user calls it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of its frame.
    pub fn frame(&self) -> u32 {
        self.frame.number
    }
}

/// The recording of the Play that is under way. Frame 0 is the moment of Play.
#[derive(Resource)]
pub struct Rewind {
    /// Never empty, and without gaps. The last is the present, unless the game is parked.
    frames: VecDeque<Frame>,
    position: u32,
    /// The moment that the world was last recorded as, or taken to.
    at: Moment,
    /// How many frames have been played and not recorded.
    unrecorded: u32,
    /// While the game is parked, the user's edits as they stood after the seek.
    parked: Option<(u64, usize)>,
    /// Whether the game has been in frames that are not on the way to this one.
    has_left_frames: bool,
    growth: Growth,
    /// The one to retry from is last.
    marks: Vec<Mark>,
    assets: AssetTape,
    losses: BTreeSet<Loss>,
    bytes: usize,
    keepsake_bytes: usize,
}

impl Rewind {
    /// The frame that the world is at.
    pub fn position(&self) -> u32 {
        self.position + self.unrecorded
    }

    /// The first frame and the last that can be returned to.
    pub fn range(&self) -> (u32, u32) {
        let first = self.frames[0].number;
        match first + self.frames.len() as u32 - 1 {
            last if self.position() > last + 1 => (self.position(), self.position()),
            last => (first, last.max(self.position())),
        }
    }

    /// How much of the game's time had passed since the first recorded frame, at a frame.
    pub fn elapsed(&self, frame: u32) -> Option<Duration> {
        Some(
            self.frame(frame)?
                .elapsed
                .saturating_sub(self.frames[0].elapsed),
        )
    }

    /// The named checkpoints. The one that Retry goes to is last.
    pub fn marks(&self) -> &[Mark] {
        &self.marks
    }

    /// Whether a checkpoint is on the way to the present, and among the recorded frames.
    pub fn is_on_timeline(&self, mark: &Mark) -> bool {
        (self.frame(mark.frame.number)).is_some_and(|it| it.origin == mark.frame.origin)
    }

    /// What the rewinds of this Play could not put back.
    pub fn losses(&self) -> &BTreeSet<Loss> {
        &self.losses
    }

    /// An estimate of the memory that the recording takes.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    fn frame(&self, number: u32) -> Option<&Frame> {
        self.frames
            .get(number.checked_sub(self.frames[0].number)? as usize)
    }

    fn present(world: &mut World, number: u32, moment: Moment) -> Frame {
        Frame {
            number,
            moment,
            origin: moment,
            elapsed: (world.get_resource::<Time<Virtual>>()).map_or(default(), Time::elapsed),
            step: travel::edits(world).0,
            keepsakes: Arc::new(Keepsakes::take(world)),
        }
    }

    /// Records the world as one more moment, which no frame has yet.
    fn record_moment(&mut self, world: &mut World, checkpoint: &mut Checkpoint) -> Moment {
        let moment = Transport::as_if_settled(world, |world| checkpoint.record(world));
        (self.assets).record(world, std::mem::replace(&mut self.at, moment), moment);
        moment
    }

    /// Records the frame that has just been played.
    fn catch_up(&mut self, world: &mut World, checkpoint: &mut Checkpoint) {
        if self.unrecorded == 0 {
            return;
        }
        self.position += std::mem::take(&mut self.unrecorded);
        let moment = self.record_moment(world, checkpoint);
        let frame = Self::present(world, self.position, moment);
        let has_gap = self.frame(self.position - 1).is_none();
        self.keepsake_bytes += frame.keepsakes.bytes();
        self.frames.push_back(frame);
        if has_gap {
            self.frames.drain(..self.frames.len() - 1);
            self.sweep(checkpoint);
        }
        self.weigh(checkpoint);
        let most = world.resource::<RewindPreferences>().most_bytes();
        if checkpoint.has_unweighed_values() {
            self.growth.watch(self.position, self.frames.len(), most);
        }
        // Several at a time, since a sweep looks at everything that is recorded.
        while (self.bytes > most || self.frames.len() > self.growth.most_frames())
            && self.frames.len() > 1
        {
            self.frames.drain(..self.frames.len().div_ceil(8));
            self.sweep(checkpoint);
        }
    }

    /// Frees what neither a frame nor a checkpoint needs.
    fn sweep(&mut self, checkpoint: &mut Checkpoint) {
        let frames = self
            .frames
            .iter()
            .chain(self.marks.iter().map(|it| &it.frame));
        let kept: Kept = frames
            .clone()
            .map(|it| it.moment)
            .chain([self.at])
            .collect();
        self.keepsake_bytes = frames.map(|it| it.keepsakes.bytes()).sum();
        checkpoint.retain(&kept);
        self.assets.retain(&kept);
        self.weigh(checkpoint);
    }

    fn weigh(&mut self, checkpoint: &Checkpoint) {
        self.bytes = checkpoint.recorded_bytes() + self.assets.bytes() + self.keepsake_bytes;
    }

    /// Works on the recording, with the last frame recorded. It returns none outside of a Play.
    fn work<R>(
        world: &mut World,
        work: impl FnOnce(&mut Self, &mut World, &mut Checkpoint) -> R,
    ) -> Option<R> {
        world.try_resource_scope(|world, mut rewind: Mut<Self>| {
            world.try_resource_scope(|world, mut checkpoint: Mut<Checkpoint>| {
                rewind.catch_up(world, &mut checkpoint);
                work(&mut rewind, world, &mut checkpoint)
            })
        })?
    }
}

/// Starts the recording at the checkpoint that has just been taken.
pub(crate) fn begin(world: &mut World, moment: Moment) {
    let frames = VecDeque::from([Rewind::present(world, 0, moment)]);
    let assets = AssetTape::new(world, moment);
    world.insert_resource(Rewind {
        frames,
        position: 0,
        at: moment,
        unrecorded: 0,
        parked: None,
        has_left_frames: false,
        growth: Growth::default(),
        marks: Vec::new(),
        assets,
        losses: BTreeSet::new(),
        bytes: 0,
        keepsake_bytes: 0,
    });
}

pub(crate) fn end_played_frame(world: &mut World) {
    let is_away = Excursion::exists(world);
    // If the game has asked for a rewind itself, that was the end of its frame.
    if let Some(mut rewind) = (world.get_resource_mut::<Rewind>()).filter(|it| it.parked.is_none())
    {
        // All frames of an excursion count as one, so that they push out none of the user's.
        rewind.unrecorded = if is_away { 1 } else { rewind.unrecorded + 1 };
    }
}

/// Records the frame that was played last, if that is still to do. The editor does so by itself.
pub fn record_frame(world: &mut World) {
    let Some(rewind) = world.get_resource::<Rewind>() else {
        return;
    };
    if rewind.parked.is_some() {
        return travel::branch_if_edited(world);
    }
    let records = world.resource::<RewindPreferences>().record;
    if rewind.unrecorded > 0 && rewind.position().is_multiple_of(64) {
        let marks: Vec<_> = rewind
            .marks
            .iter()
            .map(|it| it.frame.moment.tick())
            .collect();
        let first = records.then(|| rewind.frames[0].origin.tick());
        crate::observers::forget_unneeded(world, first, &marks);
    }
    if records && !Excursion::exists(world) {
        Rewind::work(world, |_, _, _| ());
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_preferences::<RewindPreferences>("Rewind")
        .add_systems(EditorFrame, record_frame.in_set(EditorSystems::Sync))
        .add_plugins(actions::plugin);
}
