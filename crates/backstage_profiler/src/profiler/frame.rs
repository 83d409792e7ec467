//! One timed frame, and where its time went.

use std::time::{Duration, Instant};

use backstage_core::ownership::Owner;
use backstage_play::probe::{FrameTimes, SystemRun};

#[derive(Clone)]
pub(super) struct Frame {
    pub number: u64,
    pub times: FrameTimes,
    pub ms: f32,
    /// For each run, its time less that of the systems that it ran in turn.
    pub own_ms: Vec<f32>,
    /// The time in which any of the game's or a library's systems ran.
    pub gameplay_ms: f32,
    /// The rest of the main loop, less the editor's.
    pub engine_ms: f32,
    pub editor_ms: f32,
}

pub(super) fn ms(start: Instant, end: Instant) -> f32 {
    end.saturating_duration_since(start).as_secs_f32() * 1e3
}

/// The time in which at least one of these ran.
fn covered_ms<'a>(runs: impl Iterator<Item = &'a SystemRun>) -> f32 {
    let mut spans: Vec<_> = runs.map(|it| (it.start, it.end)).collect();
    spans.sort_unstable();
    let (mut total, mut reached) = (Duration::ZERO, None);
    for (start, end) in spans {
        let from = reached.map_or(start, |it| start.max(it));
        total += end.saturating_duration_since(from);
        reached = Some(end.max(from));
    }
    total.as_secs_f32() * 1e3
}

/// The runs within another: those of a schedule that an exclusive system runs, and any that its
/// thread takes on while it waits in a `par_iter`.
pub(super) fn nested(runs: &[SystemRun], index: usize) -> impl Iterator<Item = &SystemRun> {
    let outer = &runs[index];
    let is_its_world = |it: &SystemRun| it.system.is_renderer == outer.system.is_renderer;
    (runs[..index].iter().rev())
        .take_while(|it| it.end > outer.start)
        .filter(|it| it.start >= outer.start)
        .filter(move |it| {
            it.thread == outer.thread || (outer.system.is_exclusive && is_its_world(it))
        })
}

impl Frame {
    pub fn new(number: u64, mut times: FrameTimes) -> Self {
        times.runs.sort_by_key(|it| it.end);
        let runs = &times.runs;
        let own = |(index, run): (_, &SystemRun)| {
            ms(run.start, run.end) - covered_ms(nested(runs, index))
        };
        let of = |test: fn(Owner) -> bool| {
            covered_ms((runs.iter()).filter(|it| !it.system.is_renderer && test(it.system.owner)))
        };
        let spent = |is_editor| -> f32 {
            let schedules = times
                .schedules
                .iter()
                .filter(|it| it.is_editor == is_editor);
            schedules.map(|it| ms(it.start, it.end)).sum()
        };
        let gameplay_ms = of(Owner::is_gameplay);
        let editors_systems = of(|it| it != Owner::Engine) - gameplay_ms;
        Self {
            number,
            ms: ms(times.start, times.end),
            own_ms: runs
                .iter()
                .enumerate()
                .map(own)
                .map(|it| it.max(0.0))
                .collect(),
            gameplay_ms,
            engine_ms: (spent(false) - gameplay_ms - editors_systems).max(0.0),
            editor_ms: spent(true) + editors_systems,
            times,
        }
    }
}
