//! Timelines that load as Bevy's clips, named sets of clips, and the component that plays them.

mod animator;
mod clip;
mod field;
mod kind;
mod set;
mod targets;
mod timeline;

use backstage_scene::SceneFileAppExt;
use bevy::{
    animation::{AnimatedBy, AnimationTargetId},
    prelude::*,
};

pub use animator::{AnimationSource, Animator};
pub use clip::loops;
pub use kind::TrackKind;
pub use set::{AnimationSet, NamedClip, Repeat, SET_EXTENSION};
pub use targets::{path_from, targets_below};
pub use timeline::{TIMELINE_EXTENSION, Timeline, Track};

pub(crate) struct AnimationFilesPlugin;

impl Plugin for AnimationFilesPlugin {
    fn build(&self, app: &mut App) {
        let world = app.world();
        if world.contains_resource::<Assets<Timeline>>()
            || !world.contains_resource::<Assets<AnimationClip>>()
        {
            return;
        }
        app.register_derived_asset_file(TIMELINE_EXTENSION, Timeline::to_clip)
            .register_derived_asset_file(SET_EXTENSION, |set: &AnimationSet, _| set.to_graph())
            .register_type::<Animator>()
            .mark_component_derived_if::<AnimationPlayer>(animator::has_own_player)
            .mark_component_derived_if::<AnimationTransitions>(animator::has_own_player)
            .mark_component_derived_if::<AnimationGraphHandle>(animator::has_own_player)
            .mark_component_derived_if::<AnimatedBy>(targets::is_bound)
            .mark_component_derived_if::<AnimationTargetId>(targets::is_bound)
            .add_systems(
                Update,
                animator::drive.run_if(any_with_component::<Animator>),
            );
    }

    fn is_unique(&self) -> bool {
        false
    }
}
