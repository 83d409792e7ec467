//! The Game view: a hole in the overlay, through which the game's own cameras show.

mod fit;
mod shrink;

use backstage_core::{
    schedule::{EditorFrame, EditorSystems},
    session,
    state::{Mode, PlayState},
};
use backstage_ui::{DockSlot, GameInput, Panel, UiAppExt, icons, reveal_panel, theme, widgets};
use bevy::prelude::*;
use egui::{Sense, Stroke, StrokeKind};

fn show(ui: &mut egui::Ui, world: &mut World) {
    let (rect, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
    let response = ui.interact(rect, ui.id().with("view"), Sense::CLICK | Sense::DRAG);
    widgets::label_for_tools(&response, "Game view");
    if !fit::has_camera(world) {
        ui.painter().rect_filled(rect, 0, theme::colors().panel);
        let whole = ui.new_child(egui::UiBuilder::new().max_rect(rect));
        widgets::empty_state(
            &whole,
            icons::VIDEO_CAMERA_SLASH,
            "The game has no active camera on this window",
        );
    }

    let pointer = ui.input(|input| input.pointer.latest_pos());
    let is_under_another =
        pointer.is_some_and(|it| rect.contains(it)) && !response.contains_pointer();
    let is_dragging_elsewhere =
        ui.input(|input| input.pointer.any_down()) && !response.is_pointer_button_down_on();
    let is_playing = Mode::of(world).play == PlayState::Playing;
    let mut game = world.resource_mut::<GameInput>();
    game.show_at(
        rect,
        is_under_another || is_dragging_elsewhere || egui::Popup::is_any_open(ui.ctx()),
    );
    if ui.input(|input| input.pointer.any_pressed()) {
        game.set_focus(response.is_pointer_button_down_on());
    }
    // The way out of a game that has locked the cursor.
    if ui.input(|input| input.modifiers.shift && input.key_pressed(egui::Key::Escape)) {
        game.set_focus(false);
    }
    if game.has_focus() && is_playing {
        // Tab and the arrows would otherwise walk egui's focus into a field, which then takes typing.
        ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        ui.memory_mut(egui::Memory::stop_text_input);
        ui.painter().rect_stroke(
            rect,
            0,
            Stroke::new(1.0, theme::colors().accent),
            StrokeKind::Inside,
        );
    }
}

/// Play brought the Game view to the front, so Stop brings the Scene view back.
#[derive(Resource, Default)]
struct HasSwitched(bool);

/// A Restart leaves no frame in which to do that, and so the next process does.
fn resume(world: &mut World) {
    world.resource_mut::<HasSwitched>().0 = session::take(world, "view").unwrap_or(false);
}

/// Play goes to the Game view and gives it the keyboard.
fn follow_play(world: &mut World, mut last_mode: Local<Mode>) {
    let mode = Mode::of(world);
    let before = std::mem::replace(&mut *last_mode, mode);
    let is_shown = world.resource::<GameInput>().view().is_some();
    if mode.is_open() && mode.play == PlayState::Playing && before.play != PlayState::Playing {
        let starts = before.play == PlayState::Editing;
        if starts && !is_shown {
            world.resource_mut::<HasSwitched>().0 = true;
            reveal_panel(world, "game");
        }
        world
            .resource_mut::<GameInput>()
            .set_focus(starts || is_shown);
    } else if !is_shown && world.resource::<GameInput>().has_focus() {
        world.resource_mut::<GameInput>().set_focus(false);
    }
    if !mode.has_checkpoint && std::mem::take(&mut world.resource_mut::<HasSwitched>().0) {
        reveal_panel(world, "scene");
    }
}

pub(crate) fn plugin(app: &mut App) {
    let panel = Panel::new(
        "game",
        "Game",
        icons::GAME_CONTROLLER,
        DockSlot::Centre,
        show,
    );
    session::keep(app, "view", |world| world.resource::<HasSwitched>().0);
    app.add_panel(panel.see_through())
        .init_resource::<HasSwitched>()
        .add_systems(Startup, resume)
        .add_plugins((fit::plugin, shrink::plugin))
        .add_systems(EditorFrame, follow_play.in_set(EditorSystems::Sync));
}
