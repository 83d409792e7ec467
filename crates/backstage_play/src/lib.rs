//! Freezes any Bevy game, plays it, and gets it back as it was.
//!
//! [`PlayPlugin`] adds the actions `play.start`, `play.pause`, `play.step`, `play.stop`,
//! `play.edit_here` and `play.time_scale`. The game does not have to mention any of it: its systems
//! are told from the engine's [by name](backstage_core::ownership), and its values are copied by
//! the [capture layer](backstage_core::capture). What Stop cannot put back is in the
//! [`StopReport`].
//!
//! It also tells why a game did what it did: [`rewind`] records a Play, [`probe`] catches panics and
//! times systems, and [`watch`] follows single fields.

mod actions;
mod assets;
mod carry;
mod checkpoint;
mod clock;
mod excursion;
mod exit;
mod frame;
mod freeze;
mod launch;
mod messages;
mod observers;
pub mod probe;
mod report;
mod restart;
pub mod rewind;
mod settle;
#[cfg(feature = "audio")]
mod sound;
mod states;
pub mod watch;

use bevy::{asset::UntypedAssetId, prelude::*, state::state::FreelyMutableState};

pub use clock::TimeScale;
pub use excursion::Excursion;
pub use frame::{game_runs_this_frame, game_will_run, interrupt, speed_this_frame};
pub use launch::is_loading;
pub use report::StopReport;
pub use restart::hand_over;
pub use states::{GameState, game_states, state_to_json};

/// Freezes the game while it is edited, and adds Play, Pause, Step and Stop.
///
/// It needs `EditorCorePlugin`.
#[derive(Debug, Default)]
pub struct PlayPlugin;

impl Plugin for PlayPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<StopReport>()
            .init_resource::<assets::KeptAssets>()
            .add_plugins((
                actions::plugin,
                carry::plugin,
                clock::plugin,
                exit::plugin,
                frame::plugin,
                freeze::plugin,
                launch::plugin,
                messages::plugin,
                probe::plugin,
                restart::plugin,
                rewind::plugin,
                states::plugin,
                watch::plugin,
            ));
        #[cfg(feature = "audio")]
        app.add_plugins(sound::plugin);
    }

    fn finish(&self, app: &mut App) {
        launch::open_if_a_state_is_chosen(app);
        backstage_core::sleep::keep_places(app);
    }
}

/// Adjusts launch and Stop for one game.
pub trait PlayAppExt {
    /// Opens the editor at launch, in this state of the game.
    ///
    /// The game first finishes its loading, and then enters the state with all its transitions.
    /// Call it again for a substate. With `BACKSTAGE=closed` the game starts as it always does.
    fn open_editor_in<S: FreelyMutableState>(&mut self, state: S) -> &mut Self;

    /// Has Stop leave alone, and not report, the assets for which `is_kept` is true at that time.
    ///
    /// Render targets, font atlases and assets whose file was written during the Play are kept
    /// already.
    fn keep_assets_at_stop(&mut self, is_kept: fn(&World, UntypedAssetId) -> bool) -> &mut Self;

    /// Says that a message goes on being written while the game is frozen. It then lasts two frames
    /// in any freeze, and is never held for the game.
    ///
    /// The editor asks for this in a notice if it needs it.
    fn age_while_frozen<M: Message>(&mut self) -> &mut Self;
}

impl PlayAppExt for App {
    fn open_editor_in<S: FreelyMutableState>(&mut self, state: S) -> &mut Self {
        let mut launch = self.world_mut().get_resource_or_init::<launch::Launch>();
        launch.transitions.push(Box::new(|world| {
            match world.get_resource_mut::<NextState<S>>() {
                Some(mut next) => NextState::set_if_neq(&mut next, state),
                None => warn!("the editor cannot open in {state:?}: the game has no such state"),
            }
        }));
        launch::open_if_a_state_is_chosen(self);
        self
    }

    fn keep_assets_at_stop(&mut self, is_kept: fn(&World, UntypedAssetId) -> bool) -> &mut Self {
        let world = self.world_mut();
        (world.get_resource_or_init::<assets::KeptAssets>().0).push(is_kept);
        self
    }

    fn age_while_frozen<M: Message>(&mut self) -> &mut Self {
        let world = self.world_mut();
        world.get_resource_or_init::<messages::Aging>().add::<M>();
        self
    }
}
