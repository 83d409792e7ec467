//! The screens that the Game view can stand for, and the actions that choose one.

use backstage_core::action::{Action, ActionAppExt, ActionError, NoParams};
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    GameViewPreferences,
    fit::{LEAST_SIZE_PX, MOST_ASPECT},
};

pub(super) const MOST_SIZE_PX: u32 = 16_384;

/// What the Game view stands for.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Default)]
pub(super) enum Screen {
    /// The shape of its panel.
    #[default]
    Free,
    /// The largest screen of this shape that the window would hold.
    Aspect { width: u32, height: u32 },
    /// A screen of this many logical pixels.
    Size { width: u32, height: u32 },
}

const fn aspect(width: u32, height: u32) -> Screen {
    Screen::Aspect { width, height }
}

const fn size(width: u32, height: u32) -> Screen {
    Screen::Size { width, height }
}

pub(super) const PRESETS: [(&str, Screen); 15] = [
    ("Free", Screen::Free),
    ("16:9", aspect(16, 9)),
    ("16:10", aspect(16, 10)),
    ("4:3", aspect(4, 3)),
    ("21:9", aspect(21, 9)),
    ("1:1", aspect(1, 1)),
    ("HD", size(1280, 720)),
    ("Full HD", size(1920, 1080)),
    ("QHD", size(2560, 1440)),
    ("4K", size(3840, 2160)),
    ("Steam Deck", size(1280, 800)),
    ("Small phone", size(375, 667)),
    ("iPhone", size(393, 852)),
    ("Android phone", size(412, 915)),
    ("iPad", size(820, 1180)),
];

impl Screen {
    /// In logical pixels. Whatever a file of preferences says, it is a size that Bevy can draw.
    pub fn size(self, window: Vec2) -> Option<Vec2> {
        let size = match self {
            Self::Free => return None,
            Self::Size { width, height } => UVec2::new(width, height).as_vec2(),
            Self::Aspect { width, height } => {
                let shape = UVec2::new(width, height).max(UVec2::ONE).as_vec2();
                shape * (window / shape).min_element()
            }
        };
        let size = size.min(Vec2::splat(MOST_SIZE_PX as f32));
        let least = (size.max_element() / MOST_ASPECT as f32).max(LEAST_SIZE_PX as f32);
        Some(size.max(Vec2::splat(least)))
    }

    fn turned(self) -> Self {
        match self {
            Self::Free => self,
            Self::Aspect { width, height } => aspect(height, width),
            Self::Size { width, height } => size(height, width),
        }
    }

    /// Whether it is this preset, upright or turned.
    pub fn is(self, preset: Self) -> bool {
        self == preset || self.turned() == preset
    }

    pub fn name(self) -> String {
        match (self, PRESETS.iter().find(|(_, it)| self.is(*it))) {
            (Self::Aspect { width, height }, _) => format!("{width}:{height}"),
            (_, Some((name, _))) => (*name).to_owned(),
            (_, None) => "Custom".to_owned(),
        }
    }
}

/// The largest picture of a screen's shape in the middle of `room`, on whole physical pixels.
pub(super) fn letterbox(room: egui::Rect, size: Vec2, pixels_per_point: f32) -> egui::Rect {
    let size = egui::vec2(size.x, size.y);
    let size = size * (room.size() / size).min_elem();
    let whole = |it: egui::Vec2| (it * pixels_per_point).round() / pixels_per_point;
    egui::Rect::from_min_size(
        whole(room.center().to_vec2() - size / 2.0).to_pos2(),
        whole(size),
    )
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Params {
    /// The name of a preset, such as `16:9` or `Steam Deck`. With neither this nor a size, `Free`.
    preset: Option<String>,
    /// The width and the height in logical pixels.
    size: Option<[u32; 2]>,
}

fn choose(world: &mut World, params: Params) -> Result<(), ActionError> {
    let screen = match (params.preset, params.size) {
        (None, None) => Screen::Free,
        (Some(_), Some(_)) => return Err(ActionError::failed("give a preset or a size, not both")),
        (Some(name), None) => {
            let found = PRESETS
                .iter()
                .find(|(it, _)| it.eq_ignore_ascii_case(&name));
            let names = PRESETS.map(|(it, _)| it).join(", ");
            found
                .ok_or_else(|| {
                    ActionError::failed(format!("there is no preset `{name}`; there are {names}"))
                })?
                .1
        }
        (None, Some([width, height])) => {
            if size(width, height).size(Vec2::ONE) != Some(UVec2::new(width, height).as_vec2()) {
                return Err(ActionError::failed(format!(
                    "a screen is {LEAST_SIZE_PX} to {MOST_SIZE_PX} pixels wide and high, and at most {MOST_ASPECT} times as long as it is broad"
                )));
            }
            size(width, height)
        }
    };
    world.resource_mut::<GameViewPreferences>().screen = screen;
    Ok(())
}

pub(super) fn plugin(app: &mut App) {
    app.add_action(
        Action::new("game.screen", "Game screen", choose).description(
            "Has the game behave as on a screen of some size or shape while the editor is open",
        ),
    )
    .add_action(
        Action::new(
            "game.rotate_screen",
            "Rotate screen",
            |world, _: NoParams| {
                let mut preferences = world.resource_mut::<GameViewPreferences>();
                preferences.screen = preferences.screen.turned();
                Ok(())
            },
        )
        .description("Turns the Game view's screen between landscape and portrait")
        .offered_if(|world| {
            let is_free = world.resource::<GameViewPreferences>().screen == Screen::Free;
            (!is_free)
                .then_some(())
                .ok_or("the screen has the shape of its panel")
        }),
    );
}
