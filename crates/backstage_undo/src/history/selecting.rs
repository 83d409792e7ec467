//! Selecting, hiding and locking as steps of the history.
//!
//! Anything may change the [`Selection`] and the [`Marks`]. They are compared with what was last
//! seen around each action, after each panel and once a frame. A change that comes with an edit, as
//! when a new entity is selected, joins that edit's step. Any other is a step of its own, which
//! touches no document and leaves what can be redone alone.

use backstage_core::{
    action::Caller,
    guard::around_actions,
    marks::{Mark, Marks},
    schedule::{EditorFrame, EditorSystems, LaunchedSystems, OnLaunched},
    selection::Selection,
};
use bevy::{ecs::change_detection::Tick, prelude::*};

use super::{Entry, History, StepKind};
use crate::{Transaction, apply::Applied, step_label};

/// An id, its hash and its slot in a set.
const BYTES_PER_ID: usize = 32;

/// The selection and the marks at some moment, as far as a step changed them.
#[derive(Default)]
pub(super) struct Outlook {
    selection: Option<Selection>,
    marks: Option<Marks>,
}

impl Outlook {
    pub fn bytes(&self) -> usize {
        let selected = self.selection.as_ref().map_or(0, Selection::listed);
        let marked = self
            .marks
            .iter()
            .flat_map(|it| MARKS.map(|mark| it.ids(mark.0).len()));
        (selected + marked.sum::<usize>()) * BYTES_PER_ID
    }

    /// Exchanges it with the world's.
    pub fn swap(&mut self, world: &mut World) {
        if let Some(selection) = &mut self.selection {
            std::mem::swap(selection, &mut *world.resource_mut());
        }
        if let Some(marks) = &mut self.marks {
            std::mem::swap(marks, &mut *world.resource_mut());
        }
    }

    /// Takes in a later change, of which only what is new to it matters.
    fn extend(&mut self, later: Self) {
        self.selection = self.selection.take().or(later.selection);
        self.marks = self.marks.take().or(later.marks);
    }
}

const MARKS: [(Mark, &str, &str); 2] = [
    (Mark::Hidden, "Hide", "Show"),
    (Mark::Locked, "Lock", "Unlock"),
];

/// Apart from the [`History`], whose change tick panels watch.
#[derive(Resource, Default)]
pub(super) struct Watch {
    selection: Selection,
    marks: Marks,
    compared: Tick,
    /// The number of an edit that was made since the last comparison.
    pub open_edit: Option<u64>,
    /// The changes until the next comparison are not the user's.
    is_overlooking: bool,
    /// While a key or a button is down, the number of the last step that it has made.
    stroke: Option<Option<u64>>,
}

/// What has changed since the last call, as it was then.
fn take_changes(world: &mut World) -> Outlook {
    fn newer<R: Resource + Clone + PartialEq>(world: &World, seen: &R, since: Tick) -> Option<R> {
        let now = world.resource_ref::<R>();
        let is_untouched = since.is_newer_than(now.last_changed(), world.read_change_tick());
        (!is_untouched && *now != *seen).then(|| R::clone(&now))
    }
    let watch = world.resource::<Watch>();
    let selection = newer(world, &watch.selection, watch.compared);
    let marks = newer(world, &watch.marks, watch.compared);
    let now = world.change_tick();
    let mut watch = world.resource_mut::<Watch>();
    watch.compared = now;
    Outlook {
        selection: selection.map(|it| std::mem::replace(&mut watch.selection, it)),
        marks: marks.map(|it| std::mem::replace(&mut watch.marks, it)),
    }
}

/// Takes the selection and the marks as they are, without a step.
pub(super) fn accept(world: &mut World) {
    take_changes(world);
}

/// Keeps what the action that is running does to the selection out of the history.
pub(crate) fn overlook_selection(world: &mut World) {
    world.resource_mut::<Watch>().is_overlooking = true;
}

/// Keeps a selection that follows from joining the edit that was just made.
pub(crate) fn close_edit(world: &mut World) {
    world.resource_mut::<Watch>().open_edit = None;
}

fn describe(world: &World, before: &Outlook) -> (StepKind, String) {
    let now = world.resource::<Marks>();
    for (before, (mark, on, off)) in before.marks.iter().flat_map(|it| MARKS.map(|m| (it, m))) {
        for (verb, more, less) in [(on, now, before), (off, before, now)] {
            let ids = more.ids(mark).difference(less.ids(mark));
            let entities: Vec<_> = ids.filter_map(|it| it.entity(world)).collect();
            if !entities.is_empty() {
                return (StepKind::Marks, step_label(world, verb, &entities));
            }
        }
    }
    let selected: Vec<_> = Selection::entities(world).collect();
    match selected[..] {
        _ if before.selection.is_none() => (StepKind::Marks, "Change hiding and locks".to_owned()),
        [] => (StepKind::Selection, "Deselect".to_owned()),
        _ => (StepKind::Selection, step_label(world, "Select", &selected)),
    }
}

/// Ends what belongs together, such as the work of one panel: what it has done to the selection
/// and the marks joins its edit, or else becomes a step.
pub fn note_selection(world: &mut World) {
    let mut before = take_changes(world);
    let mut watch = world.resource_mut::<Watch>();
    let (open_edit, stroke) = (watch.open_edit.take(), watch.stroke);
    if std::mem::take(&mut watch.is_overlooking) {
        return;
    }
    if open_edit.is_none() {
        // A deleted entity stays listed, and dropping it from the list is nothing that shows.
        (before.selection).take_if(|it| it.present(world).eq(Selection::entities(world)));
    }
    if before.selection.is_none() && before.marks.is_none() {
        return;
    }
    let ((kind, label), caller) = (describe(world, &before), Caller::of(world));
    let mut history = world.resource_mut::<History>();
    let joins = history.current.done().back().is_some_and(|last| {
        open_edit == Some(last.number) || (stroke == Some(Some(last.number)) && last.kind == kind)
    });
    let last = joins.then(|| history.current.pop_done()).flatten();
    let mut entry = last.unwrap_or_else(|| Entry {
        number: history.next_number(),
        kind,
        caller,
        transaction: Transaction::new("", []),
        applied: Applied::default(),
        outlook: Outlook::default(),
        bytes: 0,
    });
    entry.outlook.extend(before);
    if !entry.is_edit() {
        entry.transaction.label = label;
    }
    world.resource_mut::<Watch>().stroke = stroke.map(|_| Some(entry.number));
    let entry = entry.weighed(world);
    world.resource_mut::<History>().current.push_done(entry);
    History::trim(world);
}

/// Says that a key or a button has gone down, or that all are up again. What is selected in
/// between, as by a box that grows or a key that repeats, is one step.
pub fn set_stroke(world: &mut World, begins: bool) {
    world.resource_mut::<Watch>().stroke = begins.then_some(None);
}

pub(super) fn plugin(app: &mut App) {
    around_actions(app, note_selection);
    app.init_resource::<Watch>()
        // A Restart brings back the selection, which the user has not just made.
        .add_systems(OnLaunched, accept.after(LaunchedSystems::Select))
        .add_systems(EditorFrame, note_selection.in_set(EditorSystems::Apply));
}
