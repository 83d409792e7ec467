//! Edits made while there is a checkpoint: Stop takes them back, and then they can be kept.

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Availability, Effect, NoParams},
    notices::Notices,
    schedule::{OnCheckpoint, OnCheckpointDropped, OnRestore, OnRewind},
    state::Mode,
};
use backstage_scene::AssetHome;
use bevy::{asset::UntypedAssetId, prelude::*};

use crate::{
    Documents, Edit, EditError, FileKind, History, Transaction,
    apply::Applied,
    documents, finish_gesture,
    gesture::abandon_gesture,
    history::Whereabouts,
    journal,
    play_changes::{self, StandIns},
};

/// The edits that Stop took back, and that the user has neither kept nor discarded yet.
#[derive(Resource, Debug, Default)]
pub struct PlayEdits(pub(crate) Vec<PlayEdit>);

#[derive(Clone, Debug)]
pub(crate) struct PlayEdit {
    /// The number that it had as a step.
    pub number: u64,
    pub transaction: Transaction,
    /// The file of the scene that it changed.
    scene: Option<String>,
    /// The assets of that scene which it changed, by their ids there.
    embedded: Vec<(UntypedAssetId, String)>,
    /// For the entities that its values refer to.
    stand_ins: StandIns,
}

impl PlayEdits {
    /// Their labels, oldest first.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.iter().map(|it| it.transaction.label.as_str())
    }

    /// Has them follow scenes that have got another file.
    pub(crate) fn follow_scenes(&mut self, rename: impl Fn(&str) -> Option<String>) {
        for scene in self.0.iter_mut().filter_map(|it| it.scene.as_mut()) {
            if let Some(path) = rename(scene) {
                *scene = path;
            }
        }
    }

    pub(crate) fn transactions(&self) -> impl Iterator<Item = &Transaction> {
        self.0.iter().map(|it| &it.transaction)
    }
}

fn begin(world: &mut World) {
    // A drag that is under way began before the Play, so it is permanent.
    finish_gesture(world);
    documents::sync(world);
    world.resource_mut::<History>().begin_play();
    world.resource_mut::<Documents>().begin_play();
    documents::stage::suspend(world);
}

fn stop(world: &mut World) {
    let steps = History::stop_play(world);
    crate::history::overlook_selection(world);
    // The world is back already, so a drag that was under way has nothing to take back.
    let unfinished = abandon_gesture(world)
        .map(|it| (world.resource_mut::<History>().next_number(), it, default()));
    let edits = steps.into_iter().chain(unfinished).map(
        |(number, transaction, Whereabouts { document, embedded })| PlayEdit {
            embedded,
            number,
            stand_ins: play_changes::stand_ins_for(world, &transaction),
            transaction,
            scene: (world.resource::<Documents>().iter())
                .find(|(id, it)| Some(*id) == document && it.kind() == FileKind::Scene)
                .and_then(|(_, it)| it.path().map(String::from)),
        },
    );
    let edits: Vec<_> = edits.collect();
    world.resource_mut::<PlayEdits>().0.extend(edits);
    world.resource_mut::<Documents>().end_play(true);
    follow_entities(world);
    journal::note(world);
}

/// Finds the documents' entities again, some of which have been respawned.
fn follow_entities(world: &mut World) {
    documents::sync(world);
    documents::rebind_all(world);
    documents::show_all(world);
}

fn edit_here(world: &mut World) {
    History::keep_play(world);
    world.resource_mut::<Documents>().end_play(false);
    journal::note(world);
}

impl PlayEdit {
    /// Makes all of its edits or none, and returns them as they were made.
    pub fn apply(&self, world: &mut World) -> Result<(Applied, Vec<Edit>), EditError> {
        let documents = world.resource::<Documents>();
        let home = match &self.scene {
            Some(path) => (documents
                .with_path(path)
                .filter(|it| Documents::live_root(world, *it).is_some()))
            .ok_or_else(|| {
                EditError::new(format!(
                    "it was made in {path}; open that scene, and keep it then"
                ))
            })?,
            None => documents.active_scene(),
        };
        // What it creates goes into the scene that it went into in the Play.
        Documents::while_active(world, home, |world| self.apply_here(world))
    }

    /// The active scene's asset in place of one from a copy of it that the game spawned in the Play.
    fn counterpart(&self, world: &World, asset: &UntypedHandle) -> Option<UntypedHandle> {
        let (_, id) = self.embedded.iter().find(|it| it.0 == asset.id())?;
        let root = Documents::live_root(world, world.resource::<Documents>().active())?;
        let is_homeless = AssetHome::of(world, asset).is_none();
        AssetHome::Scene(root, id.clone())
            .in_scene(world)
            .filter(|_| is_homeless)
    }

    fn apply_here(&self, world: &mut World) -> Result<(Applied, Vec<Edit>), EditError> {
        let (mut applied, mut made) = (Applied::default(), Vec::new());
        // One by one, since a value may refer to an entity that an earlier edit makes.
        for edit in &self.transaction.edits {
            if !play_changes::was_kept_already(world, edit) {
                let (mut edit, _) = self.stand_ins.rewrite(world, edit);
                if let Edit::SetAsset { asset, .. } = &mut edit
                    && let Some(own) = self.counterpart(world, asset)
                {
                    *asset = own;
                }
                applied = applied.all(world, std::slice::from_ref(&edit))?;
                made.push(edit);
            }
        }
        Ok((applied, made))
    }
}

/// Those that cannot be made at present stay in the list.
fn keep(world: &mut World, _: NoParams) -> Result<(), ActionError> {
    finish_gesture(world);
    documents::sync(world);
    let (mut kept, mut edits) = (Applied::default(), Vec::new());
    for edit in std::mem::take(&mut world.resource_mut::<PlayEdits>().0) {
        match edit.apply(world) {
            Ok((applied, made)) => {
                kept.append(applied);
                edits.extend(made);
            }
            Err(error) => {
                let label = &edit.transaction.label;
                world
                    .resource_mut::<Notices>()
                    .warn(format!("Could not keep \"{label}\": {error}"));
                world.resource_mut::<PlayEdits>().0.push(edit);
            }
        }
    }
    History::push(world, Transaction::new("Keep play edits", edits), kept);
    Ok(())
}

fn has_edits(world: &World) -> Availability {
    Mode::is_not_playing(world)?;
    if world.resource::<PlayEdits>().0.is_empty() {
        return Err("Stop has taken back no edits");
    }
    Ok(())
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<PlayEdits>()
        .add_systems(OnCheckpoint, begin)
        .add_systems(OnRestore, stop)
        .add_systems(OnRewind, follow_entities)
        .add_systems(OnCheckpointDropped, edit_here)
        .add_action(
            Action::new("play.keep_edits", "Keep play edits", keep)
                .description("Applies the edits that Stop took back again, as one step")
                .menu("Play", 800)
                .available_if(has_edits),
        )
        .add_action(
            Action::new(
                "play.discard_edits",
                "Discard play edits",
                |world, _: NoParams| {
                    world.resource_mut::<PlayEdits>().0.clear();
                    journal::note(world);
                    Ok(())
                },
            )
            .effect(Effect::Risky("drops the user's play edits"))
            .description("Forgets the edits that Stop took back")
            .menu("Play", 801)
            .available_if(has_edits),
        );
}
