//! The Game view: a hole in the overlay, through which the game's own cameras show.

mod bar;
mod fit;
mod maximise;
mod pretend;
mod screen;
mod shrink;

use backstage_core::{
    preferences::PreferencesAppExt,
    schedule::{EditorFrame, EditorSystems},
    session,
    state::{Mode, PlayState},
};
use backstage_ui::{
    DockSlot, GameInput, Overlay, Panel, UiAppExt, icons, reveal_panel, theme, widgets,
};
use bevy::{camera::RenderTarget, prelude::*, window::PrimaryWindow};
use egui::{Sense, Stroke, StrokeKind};

use fit::Fitted;
use screen::Screen;

/// How the Game view shows the game.
#[derive(Resource, Reflect, Clone, Copy, Debug, Default)]
struct GameViewPreferences {
    /// The screen that the game behaves as if it were on.
    screen: Screen,
    /// Has the Game view fill the editor while the game plays.
    maximise_on_play: bool,
}

fn window(world: &World) -> Option<(Entity, &Window)> {
    let entity = world.get_resource::<Overlay>()?.window();
    Some((entity, world.get(entity)?))
}

/// The size of what the game's cameras draw to, in the logical pixels that the game works with.
pub(crate) fn screen_size(world: &World) -> Vec2 {
    let window = window(world)
        .map_or(Vec2::ONE, |(_, it)| it.size())
        .max(Vec2::ONE);
    let chosen = world
        .get_resource::<GameViewPreferences>()
        .and_then(|it| it.screen.size(window));
    let shown = || {
        let fitted = world.get_resource::<Fitted>()?;
        let view = fitted.view.filter(egui::Rect::is_positive)?;
        Some(Vec2::new(view.width(), view.height()) * fitted.factor(window)?)
    };
    chosen.or_else(shown).unwrap_or(window)
}

/// The part of that screen which a camera covers, from 0 to 1. None if it draws elsewhere.
pub(crate) fn part_of_screen(world: &World, camera: Entity) -> Option<Rect> {
    part_of_window(world, window(world)?, camera)
}

/// The same, also while the editor is closed.
pub(crate) fn part_of_window(
    world: &World,
    (entity, window): (Entity, &Window),
    camera: Entity,
) -> Option<Rect> {
    world
        .get::<RenderTarget>(camera)
        .filter(|it| fit::draws_to(it, entity))?;
    let (own, size) = (
        world.get::<Camera>(camera)?.viewport.as_ref(),
        window.physical_size().max(UVec2::ONE),
    );
    let unfitted = Fitted::default();
    let area = world
        .get_resource::<Fitted>()
        .unwrap_or(&unfitted)
        .in_window(camera, own, size);
    let part = |it: UVec2| it.min(size).as_vec2() / size.as_vec2();
    Some(Rect::from_corners(part(area.min), part(area.max)))
}

/// The primary window, and the part of it that the game's cameras fill, in physical pixels.
pub fn game_area(world: &mut World) -> Option<(Entity, URect)> {
    let mut windows = world.query_filtered::<(Entity, &Window), With<PrimaryWindow>>();
    let (entity, window) = windows.single(world).ok()?;
    let whole = URect::from_corners(UVec2::ZERO, window.physical_size());
    let fitted = (world.get_resource::<Fitted>()).filter(|_| Mode::of(world).is_open());
    let corner = |it: egui::Pos2| {
        (Vec2::new(it.x, it.y) * window.scale_factor())
            .round()
            .as_uvec2()
    };
    let area = fitted.and_then(|it| it.view).map_or(whole, |view| {
        URect::from_corners(corner(view.min), corner(view.max)).intersect(whole)
    });
    (!area.is_empty()).then_some((entity, area))
}

/// Has the game's cameras draw in this frame even if the Game view is not showing.
pub fn keep_drawing(world: &mut World) {
    if let Some(mut fitted) = world.get_resource_mut::<Fitted>() {
        fitted.is_watched = true;
    }
}

/// Covers all of `room` but a screen in it.
pub(crate) fn paint_around(painter: &egui::Painter, room: egui::Rect, screen: egui::Rect) {
    let sides = [
        egui::Rect::everything_above(screen.top()),
        egui::Rect::everything_below(screen.bottom()),
        egui::Rect::everything_left_of(screen.left()),
        egui::Rect::everything_right_of(screen.right()),
    ];
    for side in sides
        .map(|it| it.intersect(room))
        .into_iter()
        .filter(egui::Rect::is_positive)
    {
        painter.rect_filled(side, 0, theme::colors().chrome);
    }
}

fn show(ui: &mut egui::Ui, world: &mut World) {
    bar::show(ui, world);
    let (room, _) = ui.allocate_exact_size(
        ui.available_size().max(egui::Vec2::splat(1.0)),
        Sense::hover(),
    );
    let rect = match world.resource::<GameViewPreferences>().screen {
        Screen::Free => room,
        _ => screen::letterbox(room, screen_size(world), ui.pixels_per_point()),
    };
    paint_around(ui.painter(), room, rect);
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
        .add_preferences::<GameViewPreferences>("Game view")
        // Temporary changes are taken back in this order.
        .add_plugins((
            pretend::plugin,
            fit::plugin,
            shrink::plugin,
            screen::plugin,
            maximise::plugin,
        ))
        .add_systems(
            EditorFrame,
            (follow_play, maximise::follow_play)
                .chain()
                .in_set(EditorSystems::Sync),
        );
}
