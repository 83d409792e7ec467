//! Clicks and boxes, and what they do to the selection.

use backstage_core::selection::Selection;
use backstage_ui::theme;
use bevy::{ecs::entity::EntityHashSet, prelude::*};
use egui::{Pos2, Rect};

use super::picking::is_pickable;

/// How far the pointer may slip within a click, and between two clicks on one spot.
pub(super) const SLIP_PX: f32 = 4.0;

#[derive(Resource, Default)]
pub(super) struct Pointer {
    /// Where the button went down, and whether the pointer has left that spot since.
    press: Option<(Pos2, bool)>,
    last_click: Option<Pos2>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Request {
    Click(Pos2),
    Box(Rect),
}

/// Follows a press to its release, and draws the box. Once something else has taken the pointer,
/// or Escape is pressed, the rest of that press counts for nothing.
pub(super) fn follow(
    ui: &egui::Ui,
    world: &mut World,
    view: &egui::Response,
    is_taken: bool,
) -> Option<Request> {
    let (pointer, is_cancelled) =
        ui.input(|it| (it.pointer.clone(), it.key_pressed(egui::Key::Escape)));
    let mut state = world.resource_mut::<Pointer>();
    if pointer.primary_pressed() {
        let origin = pointer
            .press_origin()
            .filter(|_| view.is_pointer_button_down_on());
        state.press = origin.map(|it| (it, false));
    }
    let (from, was_box) = state.press.take().filter(|_| !is_taken && !is_cancelled)?;
    let to = pointer.latest_pos().unwrap_or(from);
    let is_box = was_box || from.distance(to) > SLIP_PX;
    let area = Rect::from_two_pos(from, view.rect.clamp(to));
    if pointer.primary_down() {
        state.press = Some((from, is_box));
        if is_box {
            let accent = theme::scene_colors().accent;
            ui.painter().rect(
                area,
                0,
                accent.gamma_multiply(0.15),
                (1.0, accent),
                egui::StrokeKind::Inside,
            );
        }
        return None;
    }
    pointer.primary_released().then_some(if is_box {
        Request::Box(area)
    } else {
        Request::Click(from)
    })
}

/// Changes the selection by what a click or a box has found, which is listed from the front to the back.
pub(super) fn choose(ui: &egui::Ui, world: &mut World, request: Request, mut found: Vec<Entity>) {
    let mut seen = EntityHashSet::new();
    found.retain(|it| is_pickable(world, *it) && seen.insert(*it));
    let keys = ui.input(|it| it.modifiers);
    let last_click = world.resource_mut::<Pointer>().last_click.take();
    let mut selected: Vec<_> = Selection::entities(world).collect();
    match request {
        Request::Click(_) if keys.command || keys.shift => {
            if let Some(first) = found.first() {
                Selection::toggle(world, *first);
            }
        }
        Request::Click(at) => {
            let is_again = last_click.is_some_and(|it| it.distance(at) <= SLIP_PX);
            let behind = found.iter().skip_while(|it| selected != [**it]).nth(1);
            Selection::set(
                world,
                behind.filter(|_| is_again).or(found.first()).copied(),
            );
            world.resource_mut::<Pointer>().last_click = Some(at);
        }
        Request::Box(_) if keys.command => {
            selected.retain(|it| !seen.contains(it));
            Selection::set(world, selected);
        }
        Request::Box(_) if keys.shift => Selection::set(world, selected.into_iter().chain(found)),
        Request::Box(_) => Selection::set(world, found),
    }
}
