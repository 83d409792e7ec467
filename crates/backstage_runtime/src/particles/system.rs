//! A particle system as it is authored.

pub use backstage_format::files::PARTICLES_EXTENSION;
use bevy::prelude::*;

use crate::{
    attributes::{FieldHeader, InRange, InUnit},
    curves::{ColorGradient, GradientStop, Key, KeyCurve},
};

/// Particles that are born at one moment.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Default, Clone, PartialEq)]
#[non_exhaustive]
pub struct Burst {
    /// From the start of each cycle.
    #[reflect(@InRange::at_least(0.0), @InUnit("s"))]
    pub time: f32,
    /// How many.
    pub count: u32,
}

impl Default for Burst {
    fn default() -> Self {
        Self {
            time: 0.0,
            count: 30,
        }
    }
}

/// Where particles are born, around their emitter.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Default, Clone, PartialEq)]
#[non_exhaustive]
pub enum EmitterShape {
    /// At its origin.
    #[default]
    Point,
    /// Within a ball.
    Sphere {
        /// Its radius.
        radius: f32,
    },
    /// Within a disc that faces along Y.
    Disc {
        /// Its radius.
        radius: f32,
    },
    /// Within a box.
    Box {
        /// Its whole size.
        size: Vec3,
    },
}

/// How particles combine with what is behind them.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[reflect(Default, Clone, PartialEq)]
#[non_exhaustive]
pub enum ParticleBlending {
    /// They cover it by their alpha, as smoke does.
    #[default]
    Alpha,
    /// They add their light, as fire does.
    Add,
    /// They cover it by their alpha, and add their colour in full.
    Premultiplied,
}

/// A `*.particle.ron`. A [`ParticleEmitter`](super::ParticleEmitter) plays it.
#[derive(Asset, Reflect, Clone, Debug, PartialEq)]
#[reflect(Default, Clone)]
#[non_exhaustive]
pub struct ParticleSystem {
    /// How long a cycle of emission takes.
    #[reflect(@FieldHeader("Emission"), @InRange::at_least(0.01), @InUnit("s"))]
    pub duration: f32,
    /// Whether one cycle follows another.
    pub is_looping: bool,
    /// Particles in a second.
    #[reflect(@InRange::at_least(0.0))]
    pub rate: f32,
    /// At most eight.
    pub bursts: Vec<Burst>,

    /// Where particles are born.
    #[reflect(@FieldHeader("Shape"))]
    pub shape: EmitterShape,
    /// How far a particle's direction can be from the emitter's Y. At 180 it is any.
    #[reflect(@InRange(0.0, 180.0), @InUnit("°"))]
    pub spread: f32,
    /// Whether particles fly straight away from the middle of the shape instead.
    pub is_radial: bool,

    /// The longest that a particle lives.
    #[reflect(@FieldHeader("Start values"), @InRange::at_least(0.01), @InUnit("s"))]
    pub lifetime: f32,
    /// The share of that by which it can be shorter.
    #[reflect(@InRange(0.0, 1.0))]
    pub lifetime_variation: f32,
    /// The most, in units a second.
    pub speed: f32,
    /// The share of that by which it can be less.
    #[reflect(@InRange(0.0, 1.0))]
    pub speed_variation: f32,
    /// The most.
    #[reflect(@InRange::at_least(0.0))]
    pub size: f32,
    /// The share of that by which it can be less.
    #[reflect(@InRange(0.0, 1.0))]
    pub size_variation: f32,
    /// The fastest that a particle turns, either way. With any, each starts at an angle of its own.
    #[reflect(@InUnit("°/s"))]
    pub spin: f32,

    /// An acceleration, along the world's axes.
    #[reflect(@FieldHeader("Forces"))]
    pub gravity: Vec3,
    /// How quickly the air slows a particle.
    #[reflect(@InRange::at_least(0.0))]
    pub drag: f32,
    /// How fast particles circle the emitter's Y.
    #[reflect(@InUnit("°/s"))]
    pub swirl: f32,
    /// How far particles wander off their paths.
    #[reflect(@InRange::at_least(0.0))]
    pub turbulence: f32,

    /// A factor on its size, from its birth at 0 to its end at 1.
    #[reflect(@FieldHeader("Over life"))]
    pub size_curve: KeyCurve,
    /// The same for the speed that it starts with.
    pub speed_curve: KeyCurve,
    /// Its colour and its alpha.
    pub color: ColorGradient,

    /// Without one, a particle is a soft dot.
    #[reflect(@FieldHeader("Look"))]
    pub texture: Option<Handle<Image>>,
    /// How particles combine with what is behind them.
    pub blending: ParticleBlending,
    /// A factor on the colour, which above 1 makes it bloom.
    #[reflect(@InRange::at_least(0.0))]
    pub brightness: f32,
    /// Draws a particle as a streak, along the way that it goes in this time.
    #[reflect(@InRange::at_least(0.0), @InUnit("s"))]
    pub stretch: f32,
    /// Whether particles move with their emitter, and leave no trail behind it.
    pub follows_emitter: bool,
}

impl Default for ParticleSystem {
    fn default() -> Self {
        let level = KeyCurve::from_iter([Key::new(0.0, 1.0), Key::new(1.0, 1.0)]);
        let fading = [(0.0, Srgba::WHITE), (1.0, Srgba::WHITE.with_alpha(0.0))];
        Self {
            duration: 2.0,
            is_looping: true,
            rate: 40.0,
            bursts: Vec::new(),
            shape: EmitterShape::Point,
            spread: 25.0,
            is_radial: false,
            lifetime: 1.5,
            lifetime_variation: 0.3,
            speed: 2.0,
            speed_variation: 0.3,
            size: 0.2,
            size_variation: 0.3,
            spin: 0.0,
            gravity: Vec3::ZERO,
            drag: 0.0,
            swirl: 0.0,
            turbulence: 0.0,
            size_curve: level.clone(),
            speed_curve: level,
            color: ColorGradient {
                stops: fading
                    .map(|(at, color)| GradientStop::new(at, color))
                    .into(),
            },
            texture: None,
            blending: ParticleBlending::Alpha,
            brightness: 1.0,
            stretch: 0.0,
            follows_emitter: false,
        }
    }
}
