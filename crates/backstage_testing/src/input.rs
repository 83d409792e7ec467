//! Keys and mouse, as a window would send them.

use backstage_core::keys;
use bevy::{
    input::{
        ButtonState,
        keyboard::{Key, KeyboardInput},
        mouse::{MouseButtonInput, MouseMotion, MouseScrollUnit, MouseWheel},
    },
    prelude::*,
    window::{WindowCloseRequested, WindowEvent, WindowResized},
};

use crate::Harness;

/// Enough frames for an input to be read, acted on, and drawn, menus included.
const SETTLE: usize = 3;
const DRAG_STEPS: u8 = 4;
const COMMAND: KeyCode = if cfg!(target_os = "macos") {
    KeyCode::SuperLeft
} else {
    KeyCode::ControlLeft
};

impl Harness {
    fn send<M: Message + Clone + Into<WindowEvent>>(&mut self, message: M) {
        self.world_mut().write_message(message.clone());
        self.world_mut()
            .write_message::<WindowEvent>(message.into());
    }

    fn send_key(&mut self, key_code: KeyCode, logical_key: Key, state: ButtonState) {
        let text = keys::text_of(&logical_key).map(Into::into);
        self.send(KeyboardInput {
            key_code,
            logical_key,
            state,
            text: text.filter(|_| state.is_pressed()),
            repeat: false,
            window: self.window,
        });
    }

    fn meaning(&self, key: KeyCode) -> Key {
        keys::meaning(key, self.held_keys.contains(&KeyCode::ShiftLeft))
    }

    /// Presses a key, and keeps it down.
    pub fn hold(&mut self, key: KeyCode) {
        self.send_key(key, self.meaning(key), ButtonState::Pressed);
        self.held_keys.push(key);
        self.frames(1);
    }

    /// Lets go of a key.
    pub fn release(&mut self, key: KeyCode) {
        self.held_keys.retain(|it| *it != key);
        self.send_key(key, self.meaning(key), ButtonState::Released);
        self.frames(1);
    }

    /// Presses a key and lets go of it.
    pub fn press(&mut self, key: KeyCode) {
        self.hold(key);
        self.release(key);
        self.frames(SETTLE - 1);
    }

    /// Presses a key with Ctrl held, or Cmd on macOS.
    pub fn ctrl(&mut self, key: KeyCode) {
        self.holding(COMMAND, |harness| harness.press(key));
    }

    /// Does something with a key held.
    pub fn holding(&mut self, key: KeyCode, meanwhile: impl FnOnce(&mut Self)) {
        self.hold(key);
        meanwhile(self);
        self.release(key);
    }

    /// Types text, a character for each frame.
    pub fn type_text(&mut self, text: &str) {
        for character in text.chars() {
            let (code, meaning) = keys::typing(character);
            for state in [ButtonState::Pressed, ButtonState::Released] {
                self.send_key(code, meaning.clone(), state);
            }
            self.frames(1);
        }
    }

    /// Clicks a field, replaces what it holds, and presses Enter.
    #[track_caller]
    pub fn fill(&mut self, label: &str, text: &str) {
        self.click(label);
        self.ctrl(KeyCode::KeyA);
        self.type_text(text);
        self.press(KeyCode::Enter);
    }

    fn window_mut(&mut self) -> Mut<'_, Window> {
        let window = self.window;
        self.world_mut()
            .get_mut(window)
            .expect("the window is open")
    }

    /// Moves the pointer to a position in logical pixels.
    pub fn move_to(&mut self, position: Vec2) {
        let delta = self
            .window_mut()
            .cursor_position()
            .map(|old| position - old);
        self.window_mut().set_cursor_position(Some(position));
        let window = self.window;
        self.send(CursorMoved {
            window,
            position,
            delta,
        });
        self.send(MouseMotion {
            delta: delta.unwrap_or_default(),
        });
        self.frames(1);
    }

    /// Presses a mouse button, or lets go of it.
    pub fn mouse(&mut self, button: MouseButton, state: ButtonState) {
        let window = self.window;
        self.send(MouseButtonInput {
            button,
            state,
            window,
        });
        self.frames(1);
    }

    /// Clicks at a position with any button.
    pub fn click_with(&mut self, button: MouseButton, position: Vec2) {
        self.move_to(position);
        self.mouse(button, ButtonState::Pressed);
        self.mouse(button, ButtonState::Released);
        self.frames(SETTLE);
    }

    /// Clicks at a position. It is never taken for the second half of a double click.
    pub fn click_at(&mut self, position: Vec2) {
        self.let_a_second_pass();
        self.click_with(MouseButton::Left, position);
    }

    /// Clicks the widget with this label.
    #[track_caller]
    pub fn click(&mut self, label: &str) {
        self.click_at(self.find(label).rect.center());
    }

    /// Double-clicks the widget with this label.
    #[track_caller]
    pub fn double_click(&mut self, label: &str) {
        let position = self.find(label).rect.center();
        self.click_at(position);
        self.click_with(MouseButton::Left, position);
    }

    /// Opens a menu of the menu bar, and clicks an item.
    #[track_caller]
    pub fn menu(&mut self, menu: &str, item: &str) {
        let outside = self.find_all(item);
        self.click(menu);
        let inside = self
            .find_all(item)
            .into_iter()
            .find(|it| !outside.contains(it));
        let inside = inside.unwrap_or_else(|| panic!("the {menu} menu has no item {item:?}"));
        self.click_at(inside.rect.center());
    }

    /// Presses a button and moves the pointer in a few steps, without letting go.
    pub fn begin_drag(&mut self, button: MouseButton, from: Vec2, to: Vec2) {
        self.move_to(from);
        self.mouse(button, ButtonState::Pressed);
        for step in 1..=DRAG_STEPS {
            self.move_to(from.lerp(to, f32::from(step) / f32::from(DRAG_STEPS)));
        }
    }

    /// Drags with any button.
    pub fn drag_with(&mut self, button: MouseButton, from: Vec2, to: Vec2) {
        self.begin_drag(button, from, to);
        self.mouse(button, ButtonState::Released);
        self.frames(SETTLE);
    }

    /// Drags from one position to another.
    pub fn drag(&mut self, from: Vec2, to: Vec2) {
        self.drag_with(MouseButton::Left, from, to);
    }

    /// Turns the wheel where the pointer is. Positive is away from the user.
    pub fn scroll(&mut self, lines: f32) {
        self.send(MouseWheel {
            unit: MouseScrollUnit::Line,
            x: 0.0,
            y: lines,
            window: self.window,
        });
        // egui spreads a turn over a tenth of a second.
        self.frames(4 * SETTLE);
    }

    /// Gives the window another size, in logical pixels.
    pub fn resize(&mut self, width: f32, height: f32) {
        self.window_mut().resolution.set(width, height);
        let window = self.window;
        self.send(WindowResized {
            window,
            width,
            height,
        });
        self.frames(SETTLE);
    }

    /// Clicks the window's close button.
    pub fn request_close(&mut self) {
        let window = self.window;
        self.send(WindowCloseRequested { window });
        self.frames(SETTLE);
    }

    /// On the real clock only, and without a frame: the game does not notice.
    fn let_a_second_pass(&mut self) {
        let mut real = self.world_mut().resource_mut::<Time<Real>>();
        real.update_with_duration(std::time::Duration::from_secs(1));
        // The editor would take that for a slow frame, and allow for it.
        real.update_with_duration(std::time::Duration::ZERO);
    }
}
