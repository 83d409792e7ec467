//! Shrinks what a game measures in pixels, so that the Game view shows all that the window, or
//! the chosen screen, would.
//!
//! That is bevy_ui, and 2D cameras that show one unit for each pixel. The scales are changed only
//! from `PostUpdate` on, where layout and projections are worked out, so the game never sees them.

use backstage_core::guest::on_withdraw;
use backstage_ui::Overlay;
use bevy::{camera::ScalingMode, prelude::*};

use super::fit::Fitted;

/// A scale of the game's own, and the one that it was given.
#[derive(Clone, Copy)]
struct Lent {
    own: f32,
    given: f32,
}

impl Lent {
    fn new(scale: &mut f32, factor: f32) -> Self {
        let own = std::mem::replace(scale, *scale * factor);
        Self { own, given: *scale }
    }

    /// Unless the game has set another since.
    fn give_back(self, scale: &mut f32) {
        if *scale == self.given {
            *scale = self.own;
        }
    }
}

#[derive(Resource, Default)]
pub(super) struct Shrunk {
    cameras: Vec<(Entity, Lent)>,
    ui: Option<Lent>,
}

fn pixel_scale(projection: &mut Projection) -> Option<&mut f32> {
    match projection {
        Projection::Orthographic(it) if matches!(it.scaling_mode, ScalingMode::WindowSize) => {
            Some(&mut it.scale)
        }
        _ => None,
    }
}

pub(super) fn shrink(
    overlay: If<Res<Overlay>>,
    fitted: Res<Fitted>,
    windows: Query<&Window>,
    mut projections: Query<&mut Projection>,
    ui_scale: Option<ResMut<UiScale>>,
    mut shrunk: ResMut<Shrunk>,
    mut last_factor: Local<Option<f32>>,
) {
    let window = windows.get(overlay.window()).ok();
    let factor = window.and_then(|it| fitted.factor(it.size()));
    // Bevy works a projection out anew when its viewport changes, but another screen may have the same.
    if std::mem::replace(&mut *last_factor, factor) != factor {
        for entity in fitted.cameras() {
            if let Ok(mut projection) = projections.get_mut(entity) {
                projection.set_changed();
            }
        }
    }
    let Some(factor) = factor else {
        return;
    };
    for entity in fitted.cameras() {
        if let Ok(mut projection) = projections.get_mut(entity)
            && let Some(scale) = pixel_scale(projection.bypass_change_detection())
        {
            shrunk.cameras.push((entity, Lent::new(scale, factor)));
        }
    }
    shrunk.ui =
        ui_scale.map(|mut it| Lent::new(&mut it.bypass_change_detection().0, factor.recip()));
}

fn give_scales_back(world: &mut World) {
    let Shrunk { cameras, ui } = std::mem::take(&mut *world.resource_mut::<Shrunk>());
    for (entity, lent) in cameras {
        if let Some(mut projection) = world.get_mut::<Projection>(entity)
            && let Some(scale) = pixel_scale(projection.bypass_change_detection())
        {
            lent.give_back(scale);
        }
    }
    if let Some(lent) = ui
        && let Some(mut scale) = world.get_resource_mut::<UiScale>()
    {
        lent.give_back(&mut scale.bypass_change_detection().0);
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Shrunk>();
    on_withdraw(app, give_scales_back);
}
