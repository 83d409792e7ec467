//! Sprite sheets, and the component that plays their clips.

mod flipbook;
mod sheet;

use backstage_scene::SceneFileAppExt;
use bevy::{camera::visibility::VisibilitySystems, prelude::*};

pub use flipbook::{Flipbook, FlipbookFinished};
pub use sheet::{ClipMode, SHEET_EXTENSION, SheetClip, SheetFrame, SpriteSheet};

pub(crate) struct SpritesPlugin;

impl Plugin for SpritesPlugin {
    fn build(&self, app: &mut App) {
        let world = app.world();
        if world.contains_resource::<Assets<SpriteSheet>>()
            || !world.contains_resource::<Assets<TextureAtlasLayout>>()
        {
            return;
        }
        // An editor stops `Update` and keeps `PostUpdate`, so a frozen flipbook still shows edits.
        let show = (
            sheet::follow_edits.run_if(on_message::<AssetEvent<SpriteSheet>>),
            flipbook::show.run_if(any_with_component::<Flipbook>),
        );
        app.register_asset_file_with(SHEET_EXTENSION, SpriteSheet::add_layout)
            .register_type::<Flipbook>()
            .add_systems(
                Update,
                flipbook::advance.run_if(any_with_component::<Flipbook>),
            )
            .add_systems(
                PostUpdate,
                show.chain().before(VisibilitySystems::CalculateBounds),
            );
    }

    fn is_unique(&self) -> bool {
        false
    }
}
