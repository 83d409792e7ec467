//! Decides what to do next. Its steps come in rounds, at the end of which all is undone.

use std::collections::VecDeque;

use backstage_core::{action::Actions, entities, state::Mode};
use backstage_testing::widgets;
use bevy::{
    input::ButtonState::{Pressed, Released},
    prelude::*,
    window::PrimaryWindow,
};
use bevy_backstage::{json, prelude::*};
use fastrand::Rng;
use serde_json::Value;

use crate::{
    checks::Checks,
    hands::Input,
    parameters::{self, TEXTS},
};

const STEPS_IN_A_ROUND: usize = 200;
/// Duplicating all that there is soon gets here, and ends the round.
const MOST_ENTITIES: usize = 3000;
const FULL_SIZE: Vec2 = Vec2::new(1280.0, 720.0);

const TRANSITIONS: &[&str] = &[
    "editor.toggle",
    "play.start",
    "play.pause",
    "play.step",
    "play.stop",
    "play.stop",
    "play.stop",
    "play.edit_here",
    "rewind.step_back",
    "rewind.step_forward",
];

/// These get a turn more often, as all else depends on them.
const STAPLES: &[&str] = &[
    "selection.set",
    "selection.set",
    "entity.set",
    "entity.set",
    "entity.add_component",
    "entity.reparent",
    "entity.delete",
    "entity.duplicate",
    "edit.undo",
    "edit.undo",
    "edit.redo",
];

const KEYS: &[KeyCode] = {
    use KeyCode::*;
    &[
        Escape, Escape, Enter, Enter, Tab, Space, Delete, Backspace, Home, End, ArrowUp, ArrowDown,
        ArrowLeft, ArrowRight, F2, F6, F7, F9, F10, Digit0, Digit1, Digit2, Digit5, Digit7, KeyA,
        KeyC, KeyD, KeyE, KeyF, KeyG, KeyH, KeyK, KeyL, KeyP, KeyR, KeyS, KeyV, KeyW, KeyX, KeyY,
        KeyZ,
    ]
};

enum Todo {
    Input(Input),
    Call(fn(&mut Monkey, &mut World)),
}

pub struct Monkey {
    random: Rng,
    steps: usize,
    taken: usize,
    round_ends_at: usize,
    todo: VecDeque<Todo>,
    checks: Checks,
}

fn act(world: &mut World, id: &str, params: Value) {
    println!("  {id} {params}");
    if let Err(error) = world.run_action(id, params) {
        println!("  refused: {error}");
    }
}

impl Monkey {
    pub fn new(seed: u64, steps: usize) -> Self {
        Self {
            random: Rng::with_seed(seed),
            steps,
            taken: 0,
            round_ends_at: 0,
            todo: [Todo::Call(Self::await_launch)].into(),
            checks: Checks::default(),
        }
    }

    /// Looks at what the last frame did, and returns the input for the next. None when all steps are taken.
    pub fn next(&mut self, world: &mut World) -> Option<Input> {
        loop {
            self.checks.after_frame(world);
            match self.todo.pop_front() {
                Some(Todo::Input(input)) => return Some(input),
                Some(Todo::Call(call)) => call(self, world),
                None if self.taken < self.round_ends_at
                    && entities::content(world).count() < MOST_ENTITIES =>
                {
                    self.step(world);
                }
                None if self.round_ends_at > 0 => self.end_round(),
                None if self.taken < self.steps => {
                    self.round_ends_at = self.steps.min(self.taken + STEPS_IN_A_ROUND);
                }
                None => {
                    self.checks.sum_up(self.taken);
                    return None;
                }
            }
        }
    }

    fn send(&mut self, inputs: impl IntoIterator<Item = Input>) {
        self.todo.extend(inputs.into_iter().map(Todo::Input));
    }

    fn wait(&mut self, frames: usize) {
        self.send(std::iter::repeat_n(Input::Nothing, frames));
    }

    fn then(&mut self, call: fn(&mut Self, &mut World)) {
        self.todo.push_back(Todo::Call(call));
    }

    fn await_launch(&mut self, world: &mut World) {
        self.wait(3);
        match Mode::of(world).is_open() {
            true => self.send([Input::Resize(FULL_SIZE)]),
            false => self.then(Self::await_launch),
        }
    }

    fn end_round(&mut self) {
        println!("the round ends");
        self.round_ends_at = 0;
        self.then(|_, world| {
            if !Mode::of(world).is_open() {
                act(world, "editor.toggle", Value::Null);
            }
            act(world, "play.stop", Value::Null);
        });
        self.send([Input::Resize(FULL_SIZE)]);
        self.press(KeyCode::Escape, None);
        self.press(KeyCode::Escape, None);
        self.wait(2);
        self.then(|it, world| it.checks.undo_all(world));
        self.then(|_, world| {
            for id in [
                "prefab.close",
                "layout.reset",
                "interface.zoom",
                "systems.switch_all_on",
            ] {
                act(world, id, Value::Null);
            }
        });
        self.wait(2);
        self.then(|it, _| it.checks.weigh());
    }

    fn pick<T: Clone>(&mut self, all: &[T]) -> T {
        all[self.random.usize(..all.len())].clone()
    }

    /// Mostly on a widget.
    fn spot(&mut self, world: &mut World) -> Vec2 {
        let mut windows = world.query_filtered::<&Window, With<PrimaryWindow>>();
        let window = Rect::from_corners(Vec2::ZERO, windows.single(world).unwrap().size());
        let widget = self
            .random
            .choice(widgets(world))
            .filter(|_| self.random.f32() < 0.7);
        let area = widget
            .inspect(|it| println!("  at {:?}", it.label))
            .map(|it| it.rect.intersect(window));
        let area = area.filter(|it| !it.is_empty()).unwrap_or(window);
        (area.min + area.size() * Vec2::new(self.random.f32(), self.random.f32())).round()
    }

    fn holding(&mut self, key: Option<KeyCode>, inputs: impl IntoIterator<Item = Input>) {
        self.send(key.map(|it| Input::Key(it, Pressed)));
        self.send(inputs);
        self.send(key.map(|it| Input::Key(it, Released)));
    }

    fn press(&mut self, key: KeyCode, modifier: Option<KeyCode>) {
        self.holding(
            modifier,
            [Input::Key(key, Pressed), Input::Key(key, Released)],
        );
    }

    fn step(&mut self, world: &mut World) {
        self.taken += 1;
        println!("step {}", self.taken);
        self.checks.before_step(world);
        let modifiers = [
            KeyCode::ControlLeft,
            KeyCode::ControlLeft,
            KeyCode::ShiftLeft,
            KeyCode::AltLeft,
        ];
        let modifier = Some(self.pick(&modifiers)).filter(|_| self.random.f32() < 0.25);
        let button = match self.random.u8(..10) {
            0 => MouseButton::Middle,
            1 | 2 => MouseButton::Right,
            _ => MouseButton::Left,
        };
        let (down, up) = (
            Input::Button(button, Pressed),
            Input::Button(button, Released),
        );
        match self.random.u8(..100) {
            ..30 if !Mode::of(world).is_open() => self.press(KeyCode::F1, None),
            kind @ ..45 => {
                let id = match kind {
                    ..5 => self.pick(TRANSITIONS).to_owned(),
                    5..18 => self.pick(STAPLES).to_owned(),
                    _ => {
                        let all: Vec<_> = world.resource::<Actions>().iter().collect();
                        self.pick(&all).id().to_owned()
                    }
                };
                let params = parameters::invent(world, &id, &mut self.random);
                act(
                    world,
                    &id,
                    if params == json!({}) {
                        Value::Null
                    } else {
                        params
                    },
                );
                return self.wait(1);
            }
            kind @ 45..70 => {
                let at = self.spot(world);
                self.send([Input::Move(at)]);
                self.holding(modifier, [down, up].repeat(if kind < 48 { 2 } else { 1 }));
            }
            kind @ 70..79 => {
                let (from, far) = (self.spot(world), self.spot(world));
                let to = if kind < 74 {
                    far
                } else {
                    from.move_towards(far, 40.0)
                };
                self.holding(
                    modifier,
                    [
                        Input::Move(from),
                        down,
                        Input::Move(from.midpoint(to)),
                        Input::Move(to),
                    ],
                );
                // Keys and actions come in the middle of drags, too.
                match self.random.u8(..10) {
                    0 => self.press(KeyCode::Escape, None),
                    1 => self.then(|it, world| act(world, it.pick(TRANSITIONS), Value::Null)),
                    _ => {}
                }
                self.send([up]);
            }
            79..92 => {
                let key = self.pick(KEYS);
                self.press(key, modifier);
            }
            92..97 => {
                let text = self.pick(TEXTS);
                self.send([Input::Type(text)]);
                self.press(KeyCode::Enter, None);
            }
            97..99 => {
                let (at, lines) = (self.spot(world), self.pick(&[-5.0, -1.0, 1.0, 5.0]));
                self.send([Input::Move(at), Input::Scroll(lines)]);
            }
            99.. => {
                let size = Vec2::new(
                    self.pick(&[1.0, 90.0, 500.0, 1280.0]),
                    self.pick(&[1.0, 70.0, 400.0, 720.0]),
                );
                self.send([Input::Resize(size)]);
                self.wait(3);
                if size.min_element() < 100.0 {
                    self.send([Input::Resize(FULL_SIZE)]);
                }
            }
        }
        for todo in &self.todo {
            if let Todo::Input(input) = todo {
                print!(" {input:?}");
            }
        }
        println!();
    }
}
