//! Turns Bevy's window events into egui's.

use std::collections::VecDeque;

use backstage_core::state::Mode;
use bevy::{
    input::{
        keyboard::{Key, KeyboardInput},
        mouse::MouseScrollUnit,
    },
    prelude::*,
    window::{PrimaryWindow, WindowEvent},
};
use bevy_egui::helpers;
use egui::{Event, Modifiers, PointerButton};

use super::{Inbox, cursor::game_holds_cursor};
use crate::CommandKey;

#[derive(Resource, Default)]
pub(super) struct Translator {
    modifiers: Modifiers,
    command: CommandKey,
    /// A press of it is neither a shortcut nor text.
    toggle_key: Option<KeyCode>,
    /// In logical pixels, like the positions of the events that wait.
    pointer: Option<egui::Pos2>,
    /// That of the last batch.
    zoom: Option<f32>,
    /// Events that egui has not seen yet, each with the modifiers held at its time.
    waiting: VecDeque<(Event, Modifiers)>,
}

/// Follows the modifier keys through a key event.
pub(super) fn track_modifiers(
    modifiers: &mut Modifiers,
    input: &KeyboardInput,
    command: CommandKey,
) {
    let held = input.state.is_pressed();
    match input.key_code {
        KeyCode::ShiftLeft | KeyCode::ShiftRight => modifiers.shift = held,
        KeyCode::SuperLeft | KeyCode::SuperRight => {
            modifiers.mac_cmd = held && command == CommandKey::Cmd
        }
        // These two can be moved, or be AltGr, so it is their meaning that counts.
        _ if input.logical_key == Key::Control => modifiers.ctrl = held,
        _ if input.logical_key == Key::Alt => modifiers.alt = held,
        KeyCode::ControlLeft | KeyCode::ControlRight => modifiers.ctrl = held,
        KeyCode::AltLeft => modifiers.alt = held,
        _ => {}
    }
    modifiers.command = if command == CommandKey::Cmd {
        modifiers.mac_cmd
    } else {
        modifiers.ctrl
    };
}

/// The key by its meaning, or by its place on layouts without Latin letters.
pub(super) fn egui_key(input: &KeyboardInput) -> Option<egui::Key> {
    helpers::bevy_to_egui_key(&input.logical_key)
        .or_else(|| helpers::bevy_to_egui_physical_key(&input.key_code))
}

impl Translator {
    fn push(&mut self, event: Event) {
        self.waiting.push_back((event, self.modifiers));
    }

    fn key(&mut self, input: &KeyboardInput) {
        track_modifiers(&mut self.modifiers, input, self.command);
        let (modifiers, pressed) = (self.modifiers, input.state.is_pressed());
        if pressed && Some(input.key_code) == self.toggle_key {
            return;
        }
        if let Some(key) = egui_key(input) {
            self.push(Event::Key {
                key,
                physical_key: helpers::bevy_to_egui_physical_key(&input.key_code),
                pressed,
                repeat: false,
                modifiers,
            });
            match key {
                _ if !pressed || !modifiers.command => {}
                egui::Key::C => self.push(Event::Copy),
                egui::Key::X => self.push(Event::Cut),
                // The clipboard is read when the event is delivered.
                egui::Key::V => self.push(Event::Paste(String::new())),
                _ => {}
            }
        }
        // Windows reports AltGr as Ctrl and Alt.
        let is_typing = pressed && (!modifiers.command || modifiers.alt);
        if let Some(text) = input
            .text
            .as_ref()
            .filter(|it| is_typing && !it.contains(char::is_control))
        {
            self.push(Event::Text(text.to_string()));
        }
    }

    fn pointer(&mut self, event: &WindowEvent, window: Entity) {
        match event {
            WindowEvent::CursorMoved(moved) if moved.window == window => {
                let position = helpers::vec2_into_egui_pos2(moved.position);
                self.pointer = Some(position);
                self.push(Event::PointerMoved(position));
            }
            WindowEvent::CursorLeft(left) if left.window == window => self.push(Event::PointerGone),
            WindowEvent::MouseButtonInput(input) if input.window == window => {
                let button = match input.button {
                    MouseButton::Left => PointerButton::Primary,
                    MouseButton::Right => PointerButton::Secondary,
                    MouseButton::Middle => PointerButton::Middle,
                    _ => return,
                };
                if let Some(pos) = self.pointer {
                    self.push(Event::PointerButton {
                        pos,
                        button,
                        pressed: input.state.is_pressed(),
                        modifiers: self.modifiers,
                    });
                }
            }
            WindowEvent::MouseWheel(wheel) if wheel.window == window => {
                self.push(Event::MouseWheel {
                    unit: match wheel.unit {
                        MouseScrollUnit::Line => egui::MouseWheelUnit::Line,
                        MouseScrollUnit::Pixel => egui::MouseWheelUnit::Point,
                    },
                    delta: egui::vec2(wheel.x, wheel.y),
                    modifiers: self.modifiers,
                })
            }
            _ => {}
        }
    }

    /// The events for one frame.
    ///
    /// egui sees a frame's events as simultaneous, so in a slow frame a whole drag would be lost,
    /// and text typed after a click would miss its field. Each button event, and each key that can
    /// move the focus, therefore gets a frame of its own.
    fn next_batch(&mut self) -> (Vec<Event>, Modifiers) {
        let is_turning_point = |event: &Event| match event {
            Event::PointerButton { .. } => true,
            Event::Key {
                key,
                pressed,
                modifiers,
                ..
            } => {
                use egui::Key::{Enter, Escape, F2, Tab};
                *pressed && (modifiers.command || matches!(key, Enter | Escape | Tab | F2))
            }
            _ => false,
        };
        let count = match self
            .waiting
            .iter()
            .position(|(event, _)| is_turning_point(event))
        {
            Some(index) => index.max(1),
            None => self.waiting.len(),
        };
        let batch: Vec<_> = self.waiting.drain(..count).collect();
        let modifiers = match batch.last() {
            Some((event, held)) if is_turning_point(event) || !self.waiting.is_empty() => *held,
            _ => self.modifiers,
        };
        (
            batch.into_iter().map(|(event, _)| event).collect(),
            modifiers,
        )
    }
}

pub(super) fn translate(world: &mut World, windows: &mut QueryState<Entity, With<PrimaryWindow>>) {
    let Ok(window) = windows.single(world) else {
        return;
    };
    let pointer_is_ours = !game_holds_cursor(world);
    world.resource_scope(|world, mut translator: Mut<Translator>| {
        translator.command = *world.resource();
        translator.toggle_key = Some(crate::shortcuts::toggle_key(world));
        let events = Inbox::<WindowEvent>::of(world);
        for event in events {
            match event {
                WindowEvent::KeyboardInput(input) if input.window == window => {
                    translator.key(input)
                }
                WindowEvent::KeyboardFocusLost(_) => translator.modifiers = Modifiers::NONE,
                WindowEvent::MouseButtonInput(input) if !input.state.is_pressed() => {
                    translator.pointer(event, window);
                }
                _ if pointer_is_ours => translator.pointer(event, window),
                _ => {}
            }
        }
        // Programs that fake keys tend to write only the plain message.
        if !events
            .iter()
            .any(|it| matches!(it, WindowEvent::KeyboardInput(_)))
        {
            for input in Inbox::<KeyboardInput>::of(world) {
                translator.key(input);
            }
        }
        if !Mode::of(world).is_open() {
            translator.waiting.clear();
        }
    });
}

/// The input for this frame of the editor's context, in points of `zoom` logical pixels.
pub(crate) fn egui_input(world: &mut World, window: Entity, zoom: f32) -> egui::RawInput {
    let mut translator = world.resource_mut::<Translator>();
    let (mut events, modifiers) = translator.next_batch();
    // A pointer that stands still is over another point now.
    if translator.zoom.replace(zoom).is_some_and(|it| it != zoom) {
        events.splice(..0, translator.pointer.map(Event::PointerMoved));
    }
    for event in &mut events {
        match event {
            Event::PointerMoved(pos) | Event::PointerButton { pos, .. } => *pos = *pos / zoom,
            Event::MouseWheel {
                unit: egui::MouseWheelUnit::Point,
                delta,
                ..
            } => *delta /= zoom,
            Event::Paste(text) => *text = crate::clipboard_text(world),
            _ => {}
        }
    }
    if !world.resource::<Translator>().waiting.is_empty() {
        world.write_message(bevy::window::RequestRedraw);
    }
    let mut input = egui::RawInput {
        events,
        modifiers,
        time: Some(world.resource::<Time<Real>>().elapsed_secs_f64()),
        ..default()
    };
    if let Some(window) = world.get::<Window>(window) {
        let size = helpers::vec2_into_egui_vec2((window.size() / zoom).max(Vec2::ONE));
        input.screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, size));
        let viewport = input.viewports.entry(egui::ViewportId::ROOT).or_default();
        viewport.native_pixels_per_point = Some(window.scale_factor() * zoom);
    }
    input
}
