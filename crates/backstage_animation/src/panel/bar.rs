//! The strip along the top: the transport, the clip and its settings.

use backstage_core::{
    action::ActionWorldExt, entities::describe, notices::Notices, selection::Selection,
};
use backstage_runtime::animation::Timeline;
use backstage_ui::{action_button, action_menu_item, icons, theme, widgets};
use backstage_undo::preview;
use bevy::prelude::*;
use egui::{DragValue, Popup, Ui};
use serde_json::json;

use super::{State, View};
use crate::{
    keys,
    session::{ClipFile, Preview, Session, clips_on, plays},
};

pub(super) fn show(ui: &mut Ui, world: &mut World, state: &mut State) {
    let is_playing = Session::of(world).preview() == Preview::Playing;
    ui.spacing_mut().item_spacing.x = 0.0;
    for (action, icon) in [
        ("animation.preview", icons::EYE),
        ("animation.record", icons::RECORD),
        ("animation.first_frame", icons::SKIP_BACK),
        ("animation.previous_key", icons::CARET_LEFT),
        (
            "animation.play",
            if is_playing {
                icons::PAUSE
            } else {
                icons::PLAY
            },
        ),
        ("animation.next_key", icons::CARET_RIGHT),
        ("animation.last_frame", icons::SKIP_FORWARD),
    ] {
        action_button(ui, world, action, icon);
    }
    ui.spacing_mut().item_spacing.x = 4.0;
    let Some(file) = Session::of(world).file.clone() else {
        return;
    };
    let timeline = file.value(world);
    let mut frame = (Session::of(world).time * keys::rate(&timeline)).round() as u32;
    if number(ui, "Frame", DragValue::new(&mut frame).speed(0.2)) {
        Session::seek(world, frame as f32 / keys::rate(&timeline));
    }
    ui.separator();
    if widgets::tabs(
        ui,
        &mut state.view,
        &[(View::Dopesheet, "Dopesheet"), (View::Curves, "Curves")],
    ) {
        state.axes.values = None;
    }
    ui.separator();
    if file.timeline.is_some() {
        show_settings(ui, world, &file, timeline);
        ui.separator();
    }
    show_clip_menu(ui, world, &file);
}

fn number(ui: &mut Ui, label: &str, field: DragValue) -> bool {
    let field = field
        .clamp_existing_to_range(false)
        .update_while_editing(false);
    let response = ui
        .add_sized([48.0, theme::FIELD], field)
        .on_hover_text(label);
    widgets::label_for_tools(&response, label);
    response.changed()
}

fn show_settings(ui: &mut Ui, world: &mut World, file: &ClipFile, mut timeline: Timeline) {
    ui.spacing_mut().interact_size = egui::vec2(48.0, theme::FIELD);
    let (length, is_resized) = widgets::number_field(ui, &mut timeline.length, 0.02, 2, " s");
    widgets::label_for_tools(&length.on_hover_text("Length"), "Length");
    if is_resized {
        timeline.length = timeline.duration().max(keys::rate(&timeline).recip());
    }
    let rate = DragValue::new(&mut timeline.frame_rate)
        .range(1..=240)
        .speed(0.2);
    let mut is_changed = is_resized | number(ui, "Frame rate", rate.suffix(" fps"));
    let button = widgets::IconButton::new(icons::REPEAT, "Loop").lit(timeline.is_looping);
    if ui.add(button).on_hover_text("Loop").clicked() {
        (timeline.is_looping, is_changed) = (!timeline.is_looping, true);
    }
    if is_changed {
        world.resource_mut::<Session>().wants_fit |= is_resized;
        let change = file.change(world, "Change the timing of", timeline);
        if let Err(error) = preview(world, change) {
            world.resource_mut::<Notices>().error(error);
        }
    }
}

/// Names the clip and its entity, and offers the others that the entity has.
fn show_clip_menu(ui: &mut Ui, world: &mut World, file: &ClipFile) {
    let root = Session::root(world);
    let name = file
        .timeline
        .as_ref()
        .map_or(file.path.clone(), |it| it.title(world));
    let holder = root.map_or("no entity".into(), |it| describe(world, it));
    let text = format!("{}  {name} on {holder}", icons::CARET_DOWN);
    let button = ui.add(
        egui::Button::new(text)
            .frame_when_inactive(false)
            .truncate(),
    );
    Popup::menu(&button).show(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut asked = None;
        for clip in root.map(|it| clips_on(world, it)).unwrap_or_default() {
            if let Some(path) = clip.clip.path().filter(|_| clip.clip != file.clip) {
                let path = path.to_string().replace('\\', "/");
                let name = if clip.name.is_empty() {
                    &path
                } else {
                    &clip.name
                };
                if ui
                    .add(widgets::menu_button(format!("Open {name}")))
                    .clicked()
                {
                    asked = Some((
                        "animation.open",
                        json!({ "path": path, "entity": root.map(Entity::to_bits) }),
                    ));
                }
            }
        }
        if let Some(entity) = Selection::primary(world).or(root) {
            let (who, bits) = (describe(world, entity), entity.to_bits());
            let mut item = |is_enabled, verb| {
                ui.add_enabled(is_enabled, widgets::menu_button(format!("{verb} {who}")))
                    .clicked()
            };
            if item(Some(entity) != root, "Show on") {
                asked = Some((
                    "animation.open",
                    json!({ "path": file.path, "entity": bits }),
                ));
            }
            if item(!plays(world, entity, file), "Bind to") {
                asked = Some((
                    "animation.bind",
                    json!({ "path": file.path, "entities": [bits] }),
                ));
            }
        }
        action_menu_item(ui, world, "animation.new");
        if let Some((action, params)) = asked {
            world.run_action_or_notify(action, params);
        }
    });
}
