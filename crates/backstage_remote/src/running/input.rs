//! Turns what a client holds down into the messages that a window would send.

use backstage_core::{action::ActionError, keys};
use backstage_protocol::{limits, params::Input};
use backstage_ui::{InputFrame, SyntheticInput, toggle_key};
use backstage_viewport::pictures::game_area;
use bevy::{
    input::{
        ButtonState,
        keyboard::{Key, KeyboardInput},
        mouse::{MouseButtonInput, MouseMotion, MouseScrollUnit, MouseWheel},
    },
    prelude::*,
    window::WindowEvent,
};

use crate::values::within;

const MOST_HELD: usize = 32;
const MOST_CHARACTERS: usize = 1_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Held {
    Key(KeyCode),
    Button(MouseButton),
}

#[derive(Default)]
struct Step {
    held: Vec<Held>,
    cursor: Option<Vec2>,
    motion: Option<Vec2>,
    wheel: Option<f32>,
    text: String,
    frames: u32,
}

/// Input that has been checked.
#[derive(Default)]
pub(super) struct Script(Vec<Step>);

fn key(world: &World, name: &str) -> Result<Held, ActionError> {
    let spellings = [
        name.to_owned(),
        format!("{name}Left"),
        format!("Arrow{name}"),
    ];
    match spellings.iter().find_map(|it| keys::key_named(it)) {
        Some(key) if key == toggle_key(world) => Err(ActionError::failed(format!(
            "`{name}` opens the editor, and never reaches the game; run `editor.toggle`"
        ))),
        Some(key) => Ok(Held::Key(key)),
        None => Err(ActionError::failed(format!(
            "no key is called `{name}`; use the name of a `KeyCode`, such as `KeyW`, `Space`, `Enter` or `ArrowLeft`"
        ))),
    }
}

fn button(name: &str) -> Result<Held, ActionError> {
    Ok(Held::Button(match name.to_lowercase().as_str() {
        "left" => MouseButton::Left,
        "right" => MouseButton::Right,
        "middle" => MouseButton::Middle,
        _ => {
            return Err(ActionError::failed(format!(
                "no button is called `{name}`; use `left`, `right` or `middle`"
            )));
        }
    }))
}

impl Step {
    fn read(world: &World, input: &Input) -> Result<Self, ActionError> {
        let pair = |name, pair: Option<[f32; 2]>, least: f32, most: f32| {
            let check = |it| within(name, it, least..=most);
            pair.map(|[x, y]| Ok::<_, ActionError>(Vec2::new(check(x)?, check(y)?)))
                .transpose()
        };
        let text = input.text.clone().unwrap_or_default();
        within("text.length", text.chars().count(), 0..=MOST_CHARACTERS)?;
        within(
            "keys.length",
            input.keys.len() + input.buttons.len(),
            0..=MOST_HELD,
        )?;
        let keys = input.keys.iter().map(|it| key(world, it));
        Ok(Self {
            held: keys
                .chain(input.buttons.iter().map(|it| button(it)))
                .collect::<Result<_, _>>()?,
            cursor: pair("cursor", input.cursor, 0.0, 1.0)?,
            motion: pair("motion", input.motion, -1e4, 1e4)?,
            wheel: input
                .wheel
                .map(|it| within("wheel", it, -1e3..=1e3))
                .transpose()?,
            frames: within("frames", input.frames.unwrap_or(1), 1..=limits::FRAMES)?,
            text,
        })
    }
}

fn key_event(
    window: Entity,
    key_code: KeyCode,
    logical_key: Key,
    state: ButtonState,
) -> WindowEvent {
    let text = keys::text_of(&logical_key)
        .filter(|_| state.is_pressed())
        .map(Into::into);
    KeyboardInput {
        key_code,
        logical_key,
        state,
        text,
        repeat: false,
        window,
    }
    .into()
}

/// The events that lead from holding some things to holding others.
fn transition(window: Entity, from: &[Held], to: &[Held]) -> Vec<WindowEvent> {
    let is_shifted = to.contains(&Held::Key(KeyCode::ShiftLeft));
    let event = |held: &Held, state| match *held {
        Held::Key(code) => key_event(window, code, keys::meaning(code, is_shifted), state),
        Held::Button(button) => MouseButtonInput {
            button,
            state,
            window,
        }
        .into(),
    };
    let released = from
        .iter()
        .filter(|it| !to.contains(it))
        .map(|it| event(it, ButtonState::Released));
    let pressed = to
        .iter()
        .filter(|it| !from.contains(it))
        .map(|it| event(it, ButtonState::Pressed));
    released.chain(pressed).collect()
}

impl Script {
    /// `name` is that of the parameter.
    pub fn read(world: &World, name: &str, steps: &[Input]) -> Result<Self, ActionError> {
        within(&format!("{name}.length"), steps.len(), 0..=limits::BATCH)?;
        let step = |(index, it)| {
            Step::read(world, it)
                .map_err(|error| ActionError::failed(format!("`{name}[{index}]`: {error}")))
        };
        let script = Self(
            steps
                .iter()
                .enumerate()
                .map(step)
                .collect::<Result<_, _>>()?,
        );
        within("frames", script.frames(), 0..=limits::FRAMES)?;
        Ok(script)
    }

    pub fn frames(&self) -> u32 {
        self.0.iter().map(|it| it.frames).sum()
    }

    /// Queues its frames, and one more that lets go. Returns for each the events that let go of
    /// what is held before it.
    pub fn begin(mut self, world: &mut World) -> Vec<Vec<WindowEvent>> {
        if self.0.is_empty() {
            return Vec::new();
        }
        self.0.push(Step {
            frames: 1,
            ..default()
        });
        let (window, area) = game_area(world).unwrap_or((Entity::PLACEHOLDER, URect::default()));
        let scale = world
            .get::<Window>(window)
            .map_or(1.0, Window::scale_factor);
        let (mut frames, mut letting_go) = (Vec::new(), Vec::new());
        let (mut held, mut cursor) = (&[][..], None::<Vec2>);
        for step in &self.0 {
            let mut events = Vec::new();
            if let Some(part) = step.cursor {
                let inside = (area.size().as_vec2() - 1.0).max(Vec2::ZERO);
                let position = (area.min.as_vec2() + inside * part) / scale;
                let delta = cursor.replace(position).map(|it| position - it);
                events.push(
                    CursorMoved {
                        window,
                        position,
                        delta,
                    }
                    .into(),
                );
            }
            events.extend(transition(window, held, &step.held));
            events.extend(step.wheel.map(|y| {
                MouseWheel {
                    unit: MouseScrollUnit::Line,
                    x: 0.0,
                    y,
                    window,
                }
                .into()
            }));
            for character in step.text.chars() {
                let (code, meaning) = keys::typing(character);
                let states = [ButtonState::Pressed, ButtonState::Released];
                events.extend(states.map(|it| key_event(window, code, meaning.clone(), it)));
            }
            for _ in 0..step.frames {
                events.extend(step.motion.map(|delta| MouseMotion { delta }.into()));
                letting_go.push(transition(
                    window,
                    std::mem::replace(&mut held, &step.held),
                    &[],
                ));
                frames.push(InputFrame {
                    events: std::mem::take(&mut events),
                    cursor: cursor.map(|it| (window, it)),
                });
            }
        }
        world.resource_mut::<SyntheticInput>().frames = frames.into();
        letting_go
    }
}

/// Drops the frames that the game has not had, and lets go. Returns whether there were any.
pub(super) fn end(world: &mut World, mut letting_go: Vec<Vec<WindowEvent>>) -> bool {
    let left = std::mem::take(&mut world.resource_mut::<SyntheticInput>().frames).len();
    let Some(next) = letting_go.len().checked_sub(left).filter(|_| left > 0) else {
        return false;
    };
    SyntheticInput::send(world, letting_go.swap_remove(next));
    true
}
