//! Decides which input reaches the game.

use std::collections::HashMap;

use backstage_core::{
    guest::on_withdraw,
    schedule::{EditorFrame, EditorSystems},
    state::{Mode, PlayState},
};
use bevy::{
    input::{
        ButtonState,
        keyboard::KeyboardInput,
        mouse::{MouseButtonInput, MouseMotion, MouseWheel},
        touch::TouchPhase,
    },
    picking::PickingSettings,
    prelude::*,
    window::{WindowCloseRequested, WindowEvent},
};
use bevy_egui::helpers::vec2_into_egui_pos2;

use super::{
    GameInput, Inbox, SyntheticInput,
    cursor::game_holds_cursor,
    events::{egui_key, track_modifiers},
};
use crate::{CommandKey, Overlay, dialogs, shortcuts};

/// What the game has been told so far.
#[derive(Resource, Clone, Default)]
struct Delivered {
    keys: HashMap<KeyCode, KeyboardInput>,
    buttons: HashMap<MouseButton, MouseButtonInput>,
    modifiers: egui::Modifiers,
    pointer: Option<egui::Pos2>,
}

/// What the game may have in this frame.
struct Share {
    toggle_key: KeyCode,
    command: CommandKey,
    /// The editor's window. The game's other windows are its own.
    window: Option<Entity>,
    is_running: bool,
    keyboard: bool,
    /// Where the pointer is the game's.
    area: egui::Rect,
    /// The shortcuts that control the Play.
    reserved: Vec<egui::KeyboardShortcut>,
}

impl Share {
    fn of(world: &World) -> Self {
        let (mode, game) = (Mode::of(world), world.resource::<GameInput>());
        let is_running = mode.play == PlayState::Playing;
        let window = world
            .get_resource::<Overlay>()
            .map(Overlay::window)
            .filter(|_| mode.is_open());
        let area = match game.view {
            _ if !is_running => egui::Rect::NOTHING,
            _ if window.is_none() || game_holds_cursor(world) => egui::Rect::EVERYTHING,
            Some(view) if !game.is_covered => view,
            _ => egui::Rect::NOTHING,
        };
        Self {
            toggle_key: shortcuts::toggle_key(world),
            command: *world.resource(),
            window,
            is_running,
            keyboard: game.has_keyboard(mode),
            area,
            reserved: window.map_or_else(Vec::new, |_| shortcuts::of_play(world)),
        }
    }

    fn is_other_window(&self, window: Entity) -> bool {
        self.is_running && self.window != Some(window)
    }
}

impl Delivered {
    fn key(&mut self, share: &Share, input: &KeyboardInput) -> bool {
        track_modifiers(&mut self.modifiers, input, share.command);
        if input.key_code == share.toggle_key {
            return false;
        }
        if !input.state.is_pressed() {
            let was_delivered = self.keys.remove(&input.key_code).is_some();
            return was_delivered || share.is_other_window(input.window);
        }
        let is_reserved = egui_key(input).is_some_and(|key| {
            share
                .reserved
                .contains(&share.command.pressed(key, self.modifiers))
        });
        let passes = share.is_other_window(input.window) || (share.keyboard && !is_reserved);
        if passes {
            self.keys.insert(input.key_code, input.clone());
        }
        passes
    }

    /// A drag that began in the game stays the game's wherever it goes.
    fn has_pointer(&self, share: &Share, window: Entity) -> bool {
        share.is_other_window(window)
            || (share.is_running && !self.buttons.is_empty())
            || self.pointer.is_some_and(|it| share.area.contains(it))
    }

    fn moved(&mut self, share: &Share, moved: &CursorMoved) -> bool {
        // The move that leaves the view is delivered too, which ends the game's hovering.
        let had_pointer = self.has_pointer(share, moved.window);
        self.pointer = Some(vec2_into_egui_pos2(moved.position));
        had_pointer || self.has_pointer(share, moved.window)
    }

    fn button(&mut self, share: &Share, input: &MouseButtonInput) -> bool {
        if !input.state.is_pressed() {
            let was_delivered = self.buttons.remove(&input.button).is_some();
            return was_delivered || share.is_other_window(input.window);
        }
        let passes = self.has_pointer(share, input.window);
        if passes {
            self.buttons.insert(input.button, *input);
        }
        passes
    }

    fn motion(&self, share: &Share) -> bool {
        share.keyboard
            && share
                .window
                .is_none_or(|window| self.has_pointer(share, window))
    }

    fn touch(share: &Share, touch: &TouchInput) -> bool {
        touch.phase != TouchPhase::Started
            || share.area.contains(vec2_into_egui_pos2(touch.position))
    }

    /// The releases of what the game holds but may no longer have.
    fn releases(&mut self, share: &Share) -> (Vec<KeyboardInput>, Vec<MouseButtonInput>) {
        let state = ButtonState::Released;
        let keys = (self.keys)
            .extract_if(|_, it| !share.keyboard && !share.is_other_window(it.window))
            .map(|(_, it)| KeyboardInput {
                state,
                text: None,
                repeat: false,
                ..it
            });
        let buttons = self.buttons.extract_if(|_, _| !share.is_running);
        (
            keys.collect(),
            buttons
                .map(|(_, it)| MouseButtonInput { state, ..it })
                .collect(),
        )
    }
}

/// Each input arrives twice: as a message of its own type, and in order within `WindowEvent`.
fn sift_input(world: &mut World) {
    let share = &Share::of(world);
    let mut plain = world.resource::<Delivered>().clone();
    let mut ordered = plain.clone();

    // Only the ordered stream knows where the pointer was at each press and each turn of the wheel.
    let (mut buttons, mut wheels) = (Vec::new(), Vec::new());
    let may_close = dialogs::may_close(world);
    let passes = |event: &WindowEvent| match event {
        WindowEvent::KeyboardInput(it) => ordered.key(share, it),
        WindowEvent::CursorMoved(it) => ordered.moved(share, it),
        WindowEvent::MouseButtonInput(it) => *buttons.push_mut(ordered.button(share, it)),
        WindowEvent::MouseWheel(it) => *wheels.push_mut(ordered.has_pointer(share, it.window)),
        WindowEvent::MouseMotion(_) => ordered.motion(share),
        WindowEvent::TouchInput(it) => Delivered::touch(share, it),
        WindowEvent::Ime(_) => share.keyboard,
        WindowEvent::WindowCloseRequested(it) => may_close(it.window),
        _ => true,
    };
    Inbox::sift(world, passes);

    Inbox::sift(world, |it| plain.moved(share, it));
    Inbox::sift(world, |it| plain.key(share, it));
    plain.buttons = ordered.buttons;
    let (mut buttons, mut wheels) = (buttons.into_iter(), wheels.into_iter());
    Inbox::sift(world, |it| {
        buttons.next().unwrap_or_else(|| plain.button(share, it))
    });
    let wheel = |it: &MouseWheel| {
        wheels
            .next()
            .unwrap_or_else(|| plain.has_pointer(share, it.window))
    };
    Inbox::sift(world, wheel);
    Inbox::sift(world, |_: &MouseMotion| plain.motion(share));
    Inbox::sift(world, |it| Delivered::touch(share, it));
    Inbox::sift(world, |_: &Ime| share.keyboard);

    let mut was_held_back = false;
    let close = |it: &WindowCloseRequested| {
        was_held_back |= !may_close(it.window);
        may_close(it.window)
    };
    Inbox::sift(world, close);
    if was_held_back {
        dialogs::ask_before_quitting(world);
    }

    let (keys, buttons) = plain.releases(share);
    if !keys.is_empty() || !buttons.is_empty() {
        let both = keys.iter().cloned().map(WindowEvent::from);
        let both: Vec<_> = both
            .chain(buttons.iter().copied().map(WindowEvent::from))
            .collect();
        Inbox::send(world, both);
        Inbox::send(world, keys);
        Inbox::send(world, buttons);
    }
    world.insert_resource(plain);
}

/// The game's own setting, while picking is suspended.
#[derive(Resource, Default)]
struct SuspendedPicking(Option<bool>);

/// An edit can move something under a pointer that is standing still, which would fire the frozen
/// game's observers. Steps with a program's input are the exception, since that may click.
fn suspend_picking(
    mode: Res<Mode>,
    synthetic: Res<SyntheticInput>,
    settings: Option<ResMut<PickingSettings>>,
    mut suspended: ResMut<SuspendedPicking>,
) {
    let is_frozen = mode.play != PlayState::Playing && synthetic.frames.is_empty();
    if let Some(mut settings) = settings.filter(|_| is_frozen) {
        let enabled = &mut settings.bypass_change_detection().is_hover_enabled;
        suspended.0 = Some(std::mem::replace(enabled, false));
    }
}

fn resume_picking(world: &mut World) {
    if let Some(enabled) = world.resource_mut::<SuspendedPicking>().0.take()
        && let Some(mut settings) = world.get_resource_mut::<PickingSettings>()
    {
        settings.bypass_change_detection().is_hover_enabled = enabled;
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Delivered>()
        .init_resource::<SuspendedPicking>()
        .add_systems(
            EditorFrame,
            (
                suspend_picking.in_set(EditorSystems::Apply),
                sift_input
                    .run_if(super::has_work)
                    .in_set(EditorSystems::Gate),
            ),
        );
    on_withdraw(app, resume_picking);
}
