//! From where an exhibit is seen.

use bevy::{camera::ScalingMode, prelude::*};

use super::Exhibit;

const FIELD_OF_VIEW: f32 = 0.55;
/// What a 2D game is taken to show from top to bottom.
const HEIGHT_OF_2D_GAMES: f32 = 480.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Orbit {
    pub yaw: f32,
    pub pitch: f32,
    /// At 1, all of it is in sight.
    pub zoom: f32,
}

impl Default for Orbit {
    fn default() -> Self {
        Self {
            yaw: 0.6,
            pitch: -0.4,
            zoom: 1.0,
        }
    }
}

fn flat(height: f32, depth: f32) -> Projection {
    Projection::Orthographic(OrthographicProjection {
        scaling_mode: ScalingMode::FixedVertical {
            viewport_height: height.max(1e-4),
        },
        near: -depth - 1000.0,
        far: depth + 1000.0,
        ..OrthographicProjection::default_2d()
    })
}

impl Orbit {
    /// The camera for a picture that is `aspect` times as wide as it is high.
    pub fn camera(&self, exhibit: &Exhibit, aspect: f32) -> (Transform, Projection) {
        let (low, high) = exhibit.bounds;
        let (middle, half) = (low.midpoint(high), (high - low) / 2.0);
        if exhibit.is_2d {
            let height = 2.1 * half.y.max(half.x / aspect) / self.zoom;
            return (Transform::from_translation(middle), flat(height, half.z));
        }
        let radius = if exhibit.is_material {
            half.x * 1.04
        } else {
            half.length().max(1e-4)
        };
        let narrowest = ((FIELD_OF_VIEW / 2.0).tan() * aspect.min(1.0)).atan();
        let distance = radius / narrowest.sin() / self.zoom;
        let rotation = Quat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.0);
        let lens = PerspectiveProjection {
            fov: FIELD_OF_VIEW,
            near: distance / 100.0,
            far: distance + 2.0 * radius,
            ..default()
        };
        let eye = Transform::from_translation(middle + rotation * Vec3::Z * distance);
        (eye.with_rotation(rotation), lens.into())
    }
}

/// A level as its own camera has it. As a whole, it would be mostly sky or sea.
pub(crate) fn own_camera(exhibit: &Exhibit) -> Option<(Transform, Projection)> {
    let (low, high) = exhibit.bounds;
    let lens = match exhibit.is_2d {
        true => flat(HEIGHT_OF_2D_GAMES, low.z.abs().max(high.z.abs())),
        false => Projection::default(),
    };
    Some((exhibit.camera?.with_scale(Vec3::ONE), lens))
}
