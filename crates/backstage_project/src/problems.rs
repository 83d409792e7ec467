//! What `backstage check` would find, with the running game's types and the unsaved edits.

use std::{
    sync::Arc,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use backstage_build::Message;
use backstage_check::{Checker, Finding};
use backstage_core::action::{Action, ActionAppExt, ActionError, Effect, NoParams};
use backstage_undo::Documents;
use bevy::prelude::*;

use crate::{project::layout, schema};

const MOST_FINDINGS: usize = 1_000;
/// Files on disk are looked at again after this long, or after ten times as long as a check takes.
const PAUSE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct Report {
    pub findings: Vec<Finding>,
    /// One for each of those.
    pub messages: Vec<Message>,
    took: Duration,
}

#[derive(Resource, Default)]
pub(crate) struct Problems {
    running: Option<JoinHandle<Report>>,
    last: Option<(Instant, Arc<Report>)>,
    /// The sum of the documents' versions when the last check began.
    edits: u64,
}

fn check(world: &mut World) -> impl FnOnce() -> Report + Send + use<> {
    let (layout, schema) = (layout(world), schema::of(world));
    let unsaved = world
        .resource::<Documents>()
        .iter()
        .filter(|it| it.1.is_unsaved());
    let texts: Vec<_> = unsaved
        .filter_map(|(_, it)| Some((it.path()?.to_owned(), it.text().clone())))
        .collect();
    move || {
        let (start, mut checker) = (
            Instant::now(),
            Checker::with_schema(&layout, (*schema).clone()),
        );
        texts
            .iter()
            .for_each(|(path, text)| checker.set_text(path, text.clone()));
        let mut findings = checker.check_all();
        findings.truncate(MOST_FINDINGS);
        let messages = findings
            .iter()
            .map(|it| Message::of_finding(it, &layout.assets))
            .collect();
        Report {
            findings,
            messages,
            took: start.elapsed(),
        }
    }
}

impl Problems {
    /// The latest report. Asking for it keeps it fresh.
    pub fn report(world: &mut World) -> Option<Arc<Report>> {
        let edits = world
            .resource::<Documents>()
            .iter()
            .map(|it| it.1.version())
            .fold(0, u64::wrapping_add);
        let mut own = world.resource_mut::<Self>();
        if let Some(thread) = own.running.take_if(|it| it.is_finished()) {
            own.last = Some((Instant::now(), thread.join().unwrap_or_default().into()));
        }
        let is_fresh = own
            .last
            .as_ref()
            .is_some_and(|(at, it)| own.edits == edits && at.elapsed() < PAUSE.max(it.took * 10));
        if own.running.is_none() && !is_fresh {
            let thread = thread::Builder::new().spawn(check(world)).ok();
            own = world.resource_mut::<Self>();
            (own.running, own.edits) = (thread, edits);
        }
        own.last.as_ref().map(|it| it.1.clone())
    }
}

pub(crate) fn plugin(app: &mut App) {
    let list = |world: &mut World, _: NoParams| Ok::<_, ActionError>(check(world)().messages);
    app.init_resource::<Problems>().add_action(
        Action::new("project.check", "Check the files", list)
            .description("Returns what is wrong in the scenes, prefabs and asset references, unsaved edits included")
            .effect(Effect::Reads)
            .for_programs(),
    );
}
