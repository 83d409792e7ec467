//! The one place where the editor copies the game's values, and puts them back.
//!
//! | To | Use |
//! |---|---|
//! | return the whole world to an earlier moment | [`WorldSnapshot`] |
//! | see what a Play has changed | [`Checkpoint`] |
//! | record a Play, and return to any moment of it | [`Checkpoint::record`] |
//! | delete a tree of entities so that it can come back | [`Shelf`] |
//! | copy a tree | [`duplicate`] |
//! | keep some components of one entity | [`ComponentsSnapshot`] |
//!
//! Each type is copied by the best route that it allows:
//!
//! 1. a typed copy, for the engine's most common components;
//! 2. reflection, which also finds every `Entity` in a value;
//! 3. `Clone`, which finds those in `#[entities]` fields;
//! 4. its bytes, if it has no drop glue. [`CaptureAppExt::forbid_byte_copies`] turns this off.
//!
//! What has no route is never dropped silently: it is named in a [`Loss`]. Taking a copy runs none
//! of the game's hooks and observers. Putting one back runs them for what has to be inserted.

mod backdate;
mod bytes;
mod checkpoint;
mod column;
mod components;
mod differences;
mod duplicate;
mod holders;
mod instances;
mod loss;
mod orders;
mod recording;
mod reflected;
mod resources;
mod restore;
mod route;
mod rules;
mod shelf;
mod snapshot;
mod typed;
mod vault;
mod weight;
mod world;

use bevy::prelude::*;

pub use backdate::Rewritten;
pub use checkpoint::{Checkpoint, StopWitness, replace_entities};
pub use components::ComponentsSnapshot;
pub use differences::{Differences, Saved};
pub use duplicate::{Duplicate, duplicate};
pub use loss::{Loss, LossKind};
pub use recording::{Kept, Moment, Versions};
pub use reflected::map_entities;
pub use rules::CaptureAppExt;
pub use shelf::Shelf;
pub use weight::{bytes_of, bytes_of_bulk};
pub use world::{Restored, WorldSnapshot};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<rules::Rules>();
}
