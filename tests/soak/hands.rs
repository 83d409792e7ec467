//! Gets the monkey's input to the editor: as messages, or through an X server.

use backstage_testing::Harness;
use bevy::{input::ButtonState, prelude::*};

use crate::{games::Game, monkey::Monkey};

/// What the monkey does before one frame.
#[derive(Clone, Copy, Debug)]
pub enum Input {
    Nothing,
    Move(Vec2),
    Button(MouseButton, ButtonState),
    Key(KeyCode, ButtonState),
    Type(&'static str),
    Scroll(f32),
    Resize(Vec2),
}

pub fn headless(game: Game, mut monkey: Monkey) {
    let mut editor =
        (Harness::builder().in_folder(".")).start_without_editor(|app| game.add_to(app));
    while let Some(input) = monkey.next(editor.world_mut()) {
        match input {
            Input::Nothing => editor.frames(1),
            Input::Move(to) => editor.move_to(to),
            Input::Button(button, state) => editor.mouse(button, state),
            Input::Key(key, ButtonState::Pressed) => editor.hold(key),
            Input::Key(key, ButtonState::Released) => editor.release(key),
            Input::Type(text) => editor.type_text(text),
            Input::Scroll(lines) => editor.scroll(lines),
            Input::Resize(size) => editor.resize(size.x, size.y),
        }
    }
}

/// The name that X has for a key.
#[cfg(target_os = "linux")]
fn keysym(key: KeyCode) -> String {
    let name = format!("{key:?}");
    match key {
        KeyCode::ControlLeft => "Control_L",
        KeyCode::ShiftLeft => "Shift_L",
        KeyCode::AltLeft => "Alt_L",
        KeyCode::Enter => "Return",
        KeyCode::Backspace => "BackSpace",
        KeyCode::Space => "space",
        _ if let Some(letter) = name.strip_prefix("Key") => return letter.to_lowercase(),
        _ => name.trim_start_matches("Arrow").trim_start_matches("Digit"),
    }
    .to_owned()
}

#[cfg(target_os = "linux")]
fn xdotool(input: Input) {
    const WINDOW: &str = "search --onlyvisible --name .+";
    let way = |state: ButtonState| if state.is_pressed() { "down" } else { "up" };
    let (words, text) = match input {
        Input::Nothing => return,
        Input::Move(to) => (format!("mousemove -- {:.0} {:.0}", to.x, to.y), None),
        Input::Button(button, state) => {
            let buttons = [MouseButton::Left, MouseButton::Middle];
            let number = buttons
                .iter()
                .position(|it| *it == button)
                .map_or(3, |it| it + 1);
            (format!("mouse{} {number}", way(state)), None)
        }
        Input::Key(key, state) => (format!("key{} {}", way(state), keysym(key)), None),
        Input::Type(text) => ("type --".to_owned(), Some(text)),
        Input::Scroll(lines) => (format!("click {}", if lines > 0.0 { 4 } else { 5 }), None),
        // There is no window manager to place the window or give it the keyboard.
        Input::Resize(size) => (
            format!(
                "{WINDOW} windowmove 0 0 windowsize {:.0} {:.0} windowfocus",
                size.x, size.y
            ),
            None,
        ),
    };
    let status = std::process::Command::new("xdotool")
        .args(words.split(' ').chain(text))
        .status();
    assert!(
        status.expect("xdotool is installed").success(),
        "xdotool {words}"
    );
}

#[cfg(target_os = "linux")]
pub fn windowed(game: Game, mut monkey: Monkey) {
    use backstage_core::sleep::{EditorSlot, SlotSystems};
    use bevy::{log::LogPlugin, winit::WinitPlugin};

    let drive = move |world: &mut World| match monkey.next(world) {
        Some(input) => xdotool(input),
        // Not `AppExit`, which would only stop a Play.
        None => std::process::exit(0),
    };
    // A test does not have the main thread.
    let winit = WinitPlugin {
        run_on_any_thread: true,
    };
    let mut app = App::new();
    app.add_plugins(DefaultPlugins.set(winit).disable::<LogPlugin>());
    game.add_to(&mut app);
    app.add_plugins(backstage_testing::WidgetTreePlugin)
        .add_systems(EditorSlot::BeforeFrame, drive.before(SlotSystems))
        .run();
}
