//! Components of every shape, for the samples of the format and the files in `assets`.

#![expect(missing_docs, reason = "they are only shapes")]

use std::{
    borrow::Cow,
    collections::{BTreeMap, VecDeque},
    ops::Range,
    time::Duration,
};

use backstage_runtime::prelude::*;
use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

pub use inner::*;

#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default)]
pub struct Health {
    pub current: f32,
    pub max: f32,
    pub regenerates: bool,
}

#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
pub struct Walker;

#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
pub struct Rotor {
    pub radians_per_second: f32,
}

#[derive(Component, Reflect)]
#[reflect(Component)]
pub struct Watches {
    #[entities]
    pub target: Entity,
    pub others: Vec<Entity>,
}

#[derive(Component, Reflect)]
#[reflect(Component)]
pub struct Switch {
    pub door: Entity,
    pub others: Vec<Entity>,
}

#[derive(Resource, Reflect, Default)]
#[reflect(Resource, Default)]
pub struct Rules {
    pub lives: u8,
}

/// Generated code reaches these only through the `pub use`.
mod inner {
    use super::*;

    #[derive(Reflect, Clone, Copy)]
    pub struct NoDefault {
        pub near: i8,
        pub far: u64,
    }

    impl Default for Everything {
        fn default() -> Self {
            Self {
                r#type: Mood::Calm,
                moods: Vec::new(),
                span: NoDefault { near: -1, far: 7 },
                maybe: None,
                pair: (0, false),
                corners: [Vec2::ONE; 2],
                queue: VecDeque::new(),
                by_name: HashMap::new(),
                sorted: BTreeMap::new(),
                set: HashSet::new(),
                wait: Duration::ZERO,
                range: 0.0..1.0,
                motto: Cow::Borrowed(""),
                cache: 3,
            }
        }
    }

    #[derive(Component, Reflect)]
    #[reflect(Component, Default)]
    pub struct Everything {
        pub r#type: Mood,
        pub moods: Vec<Mood>,
        pub span: NoDefault,
        pub maybe: Option<Meters>,
        pub pair: (u8, bool),
        pub corners: [Vec2; 2],
        pub queue: VecDeque<f64>,
        pub by_name: HashMap<String, Option<i32>>,
        pub sorted: BTreeMap<u8, String>,
        pub set: HashSet<u32>,
        pub wait: Duration,
        pub range: Range<f32>,
        pub motto: Cow<'static, str>,
        #[reflect(@RuntimeOnly)]
        pub cache: u8,
    }

    #[derive(Reflect)]
    pub struct Meters(pub f32);

    #[derive(Reflect)]
    pub enum Mood {
        Calm,
        Cross(f32, Color),
        Far {
            span: NoDefault,
            why: Option<String>,
        },
    }

    #[derive(Component, Reflect)]
    #[reflect(Component)]
    pub struct Cached {
        pub kept: u8,
        #[reflect(ignore)]
        pub scratch: Vec<u8>,
    }

    #[derive(Component, Reflect, Default)]
    #[reflect(Component, Default)]
    pub struct HalfOpen {
        pub open: u8,
        closed: u8,
    }

    #[derive(Component, Reflect)]
    #[reflect(Component)]
    struct Secret {
        word: String,
        told: Entity,
    }
}
