//! Every change that the editor makes, and the open documents that it is saved in.
//!
//! Nothing writes to the game's world directly. A panel, a tool or a test describes a change as an
//! [`Edit`], and [`commit`]s a [`Transaction`] of them. That one path gives undo, the unsaved mark,
//! the rewrite of the scene's records and the handling of edits made in a Play to every feature.

mod actions;
mod apply;
mod asset_file;
mod diversion;
mod documents;
mod edit;
mod gesture;
mod history;
mod journal;
mod limits;
mod overrides;
pub mod play_changes;
mod play_edits;
mod repeat;
mod rust_source;
mod ui_roots;
pub mod values;

use bevy::prelude::*;

pub use actions::{
    arrange::{Place, move_entities, previous_sibling},
    asset::{create_asset_file, material_of},
    clipboard::{copy_as_text, paste_text},
    entity::duplicate_entities,
    json::{MOST_REMOTE_NUMBER, to_json},
    resource::stored_resources,
    spawn::{spawn_selected, spawn_selected_with_children},
    step_label,
};
pub use apply::note_state_change;
pub use asset_file::AssetFile;
pub use backstage_format::OverrideScope;
pub use diversion::{Diversion, Submit};
pub use documents::{
    Document, DocumentId, Documents, FileKind, FileWork, Origin, Rewritten, SCENE_EXTENSION,
    commit_file_work, drifted_components, lost_at_restart, recent_scenes,
};
pub use edit::{Edit, EditError, OverrideEdit, Transaction, Value};
pub use gesture::{
    Placement, cancel_gesture, finish_gesture, preview, preview_anew, preview_placements,
};
pub use history::{History, HistoryStep, StepKind, commit, note_selection, set_stroke};
pub use journal::{Recoverable, discard_journal, recoverable};
pub use limits::EditLimits;
pub use overrides::{Override, OverrideKind, instance_of, overrides};
pub use play_edits::PlayEdits;
pub use rust_source::rust_source;

/// Edits, their history, open documents, and the actions on entities and scenes.
#[derive(Debug, Default)]
pub struct UndoPlugin;

impl Plugin for UndoPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<gesture::Gesture>().add_plugins((
            history::plugin,
            documents::plugin,
            play_edits::plugin,
            play_changes::plugin,
            actions::plugin,
            journal::plugin,
            limits::plugin,
            ui_roots::plugin,
        ));
    }
}
