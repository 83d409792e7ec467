//! One system, and the wrapper around it.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use backstage_core::{guard, logs::Speaker, ownership::Owner};
use bevy::{
    ecs::{
        change_detection::Tick,
        error::ErrorContext,
        query::FilteredAccessSet,
        schedule::{InternedScheduleLabel, SystemWithAccess},
        system::{Adapt, AdapterSystem, RunSystemError, ScheduleSystem},
    },
    prelude::*,
};

use super::Shared;

/// A system in one schedule.
#[derive(Debug)]
#[non_exhaustive]
pub struct SystemInfo {
    /// Its full name.
    pub name: &'static str,
    /// The name of its schedule.
    pub schedule: Arc<str>,
    /// Whose code it is.
    pub owner: Owner,
    /// Whether it has the whole world to itself.
    pub is_exclusive: bool,
    /// Whether it works on the renderer's world.
    pub is_renderer: bool,
    /// Whether a freeze stops it, unless it is to run while editing.
    pub can_freeze: bool,
    /// Whether it is one of Bevy's that change one of the game's states.
    pub(super) is_transition: bool,
    pub(super) label: InternedScheduleLabel,
    pub(super) access: OnceLock<FilteredAccessSet>,
    pub(super) runs_while_editing: AtomicBool,
    pub(super) is_off: AtomicBool,
    pub(super) has_switched: Arc<AtomicBool>,
}

impl SystemInfo {
    /// Its name without modules. A closure goes by the function that it is in.
    pub fn short_name(&self) -> String {
        ShortName(&self.name.replace("::{{closure}}", "")).to_string()
    }

    /// The crate that it is from.
    pub fn crate_name(&self) -> &'static str {
        let head = self.name.split("::").next().unwrap_or_default();
        (head
            .rsplit(|it: char| !it.is_alphanumeric() && it != '_')
            .next())
        .unwrap_or(head)
    }

    /// What it reads and writes. That is unknown until its schedule has first run.
    pub fn access(&self) -> Option<&FilteredAccessSet> {
        self.access.get()
    }

    /// Whether it has been asked to go on while the game is frozen.
    pub fn runs_while_editing(&self) -> bool {
        self.runs_while_editing.load(Relaxed)
    }

    /// Whether it has been switched off.
    pub fn is_off(&self) -> bool {
        self.is_off.load(Relaxed)
    }

    /// Switches it off, or on again. Its run conditions are still asked.
    pub fn set_off(&self, is_off: bool) {
        self.has_switched.store(true, Relaxed);
        self.is_off.store(is_off, Relaxed);
    }
}

/// It stays on while the editor is closed, and what it costs there is cache misses. So it has its own
/// copy of what it needs in every frame, and looks at `info` only when something is amiss.
struct Probe {
    info: Arc<SystemInfo>,
    is_transition: bool,
    /// A renderer that has panicked would draw no editor, so its panics are let through.
    is_guarded: bool,
    speaker: Speaker,
    shared: Arc<Shared>,
}

pub(super) fn wrap(slot: &mut ScheduleSystem, info: Arc<SystemInfo>, shared: Arc<Shared>) {
    let system = std::mem::replace(slot, Box::new(ApplyDeferred));
    let (name, speaker) = (system.name(), shared.log.speaker(info.name));
    let probe = Probe {
        is_transition: info.is_transition,
        is_guarded: !info.is_renderer || info.owner.is_gameplay(),
        info,
        speaker,
        shared,
    };
    *slot = Box::new(AdapterSystem::new(
        probe,
        SystemWithAccess::new(system),
        name,
    ));
}

impl Adapt<SystemWithAccess> for Probe {
    type In = ();
    type Out = ();

    fn adapt(
        &mut self,
        (): (),
        run: impl FnOnce(()) -> Result<(), RunSystemError>,
    ) -> Result<(), RunSystemError> {
        let Self { info, shared, .. } = &*self;
        if (shared.has_switched.load(Relaxed) && info.is_off())
            || (self.is_transition && shared.holds_transitions.load(Relaxed))
        {
            return Ok(());
        }
        let timed = || shared.timing.measure(info, || run(()));
        if !self.is_guarded {
            return timed();
        }
        self.speaker.speak(|| match guard::catch(timed) {
            Ok(Err(RunSystemError::Failed(error))) => {
                let (name, last_run) = (info.name.into(), Tick::new(0));
                (shared.faults).handle(error, ErrorContext::System { name, last_run });
                Ok(())
            }
            Ok(result) => result,
            Err(panic) => {
                shared
                    .faults
                    .note_panic(Some(info.name), info.short_name(), panic);
                Ok(())
            }
        })
    }
}
