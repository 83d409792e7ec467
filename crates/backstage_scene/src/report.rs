//! Telling what went wrong in a scene: to the log, and on its root.

use bevy::{platform::collections::HashSet, prelude::*};

use crate::{Problem, SceneFile, SceneFileInstance, ShownScenes};

/// A type that was renamed is wrong in every record that has it. The log needs only a few.
const MAX_LOGGED: usize = 20;

/// Notes on the root that its file has been dealt with, and with what problems.
pub(crate) fn finish(
    world: &mut World,
    root: Entity,
    problems: Vec<Problem>,
    failed: bool,
) -> Vec<Problem> {
    let source = world.get::<SceneFile>(root).map(|file| file.id());
    if let Some(mut instance) = world.get_mut::<SceneFileInstance>(root) {
        (instance.problems, instance.source, instance.failed) = (default(), source, failed);
    }
    revise(world, root, |_| false, problems)
}

/// Gives a root the problems that it had and that `still_holds`, and `found`. Those that are new
/// are logged and returned.
pub(crate) fn revise(
    world: &mut World,
    root: Entity,
    still_holds: impl Fn(&Problem) -> bool,
    mut found: Vec<Problem>,
) -> Vec<Problem> {
    let shown = world
        .get_resource::<ShownScenes>()
        .filter(|_| !found.is_empty());
    let path = (shown.and_then(|it| it.0(world, root)))
        .or_else(|| Some(world.get::<SceneFile>(root)?.0.path()?.to_string()));
    for problem in &mut found {
        *problem = problem.clone().or_in_file(path.as_deref());
    }
    found.sort_by(|a, b| (a.file(), a.location()).cmp(&(b.file(), b.location())));
    let had = world
        .get::<SceneFileInstance>(root)
        .map(|it| it.problems.clone())
        .unwrap_or_default();
    // What is wrong in a prefab is wrong in each of its instances, and is said once.
    let (mut all, mut said) = (Vec::new(), HashSet::new());
    for problem in had.iter().filter(|it| still_holds(it)).chain(&found) {
        let id = problem.record().filter(|_| problem.location().is_none());
        if said.insert((problem.to_string(), id)) {
            all.push(problem.clone());
        }
    }
    // An edit moves the lines below it, which does not make their problems new.
    let old: HashSet<_> = had.iter().map(|it| (it.message(), it.record())).collect();
    let mut new = all.clone();
    new.retain(|it| !old.contains(&(it.message(), it.record())));
    for problem in new.iter().take(MAX_LOGGED) {
        error!("{problem}");
    }
    if new.len() > MAX_LOGGED {
        error!("and {} more problems in this scene", new.len() - MAX_LOGGED);
    }
    if *had != *all
        && let Some(mut instance) = world.get_mut::<SceneFileInstance>(root)
    {
        instance.problems = all.into();
    }
    new
}
