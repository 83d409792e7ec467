//! Import and export of Bevy's own scene format, `*.scn.ron`.

mod export;
mod import;
mod read;
mod values;

use backstage_core::{
    action::{Action, ActionAppExt, ActionError},
    asset_folder::AssetFolder,
    notices::Notices,
};
use bevy::prelude::*;
use serde::Serialize;

/// What an import or an export returns.
#[derive(Serialize)]
struct Outcome {
    /// The file, as an asset path.
    path: String,
    /// How many entities were read or written.
    entities: usize,
    /// A sentence for each thing that did not come along.
    left_out: Vec<String>,
}

impl Outcome {
    fn announce(self, world: &mut World, verb: &str, preposition: &str) -> Self {
        const SHOWN: usize = 8;
        let noun = if self.entities == 1 {
            "entity"
        } else {
            "entities"
        };
        let done = format!(
            "{verb} {} {noun} {preposition} {}",
            self.entities, self.path
        );
        let mut notices = world.resource_mut::<Notices>();
        if self.left_out.is_empty() {
            notices.info(done);
            return self;
        }
        let (shown, more) = self.left_out.split_at(self.left_out.len().min(SHOWN));
        let mut text = format!("{done}, but not everything:\n{}", shown.join("\n"));
        if !more.is_empty() {
            text += &format!("\nThe log has {} more", more.len());
            warn!("Also left out:\n{}", more.join("\n"));
        }
        notices.warn(text);
        self
    }
}

fn bevy_scene_path(world: &World, typed: &str) -> Result<String, ActionError> {
    let path = (world.resource::<AssetFolder>().clean(typed)).map_err(ActionError::failed)?;
    if !path.ends_with(".scn.ron") && !path.ends_with(".scn") {
        return Err(ActionError::failed(format!(
            "`{typed}` is not a Bevy scene: the name must end in `.scn.ron`"
        )));
    }
    Ok(path)
}

pub(super) fn plugin(app: &mut App) {
    app.add_action(
        Action::new("scene.import", "Import Bevy scene…", import::import)
            .description(
                "Adds the entities of a `.scn.ron` to the active scene, and lists what it left out",
            )
            .menu("File", 400),
    )
    .add_action(
        Action::new("scene.export", "Export Bevy scene…", export::export)
            .risky_if(Action::overwrites)
            .description(
                "Writes the active scene as a `.scn.ron`, and lists what that format cannot hold",
            )
            .menu("File", 401),
    );
}
