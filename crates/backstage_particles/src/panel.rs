//! The Particles panel.

use backstage_core::action::ActionWorldExt;
use backstage_runtime::particles::{PARTICLES_EXTENSION, ParticleEmitter, ParticleSystem};
use backstage_ui::{
    AssetGrid, AssetKind, DockSlot, Panel, UiAppExt, action_button, icons, theme, widgets,
};
use backstage_undo::Edit;
use bevy::prelude::*;
use egui::Ui;
use serde_json::json;

use crate::{
    stage::{self, View},
    transport::{SystemFile, Transport, open_file, span},
};

pub(crate) const PANEL: &str = "particles";
const SETTINGS_WIDTH: f32 = 320.0;

/// The view of the preview, and the system that it is of.
type Looking = (AssetId<ParticleSystem>, Option<View>);

fn show(ui: &mut Ui, world: &mut World, looking: &mut Looking) {
    let Some(file) = world
        .resource::<Transport>()
        .file
        .clone()
        .filter(|it| it.exists(world))
    else {
        let advice = "Double-click a particle system in Assets, or make one with the + there";
        return widgets::empty_state(ui, icons::SPARKLE, advice);
    };
    if looking.0 != file.handle.id() {
        *looking = (file.handle.id(), None);
    }
    world.resource_mut::<Transport>().was_drawn = true;
    widgets::header(ui, |ui| show_bar(ui, world, &file));
    let [mut picture, mut settings] = widgets::split(ui, SETTINGS_WIDTH, f32::INFINITY);
    let time = world.resource::<Transport>().time;
    stage::show(&mut picture, world, (&file, time), &mut looking.1);
    if let Some(&AssetGrid(show_grid)) = world.get_resource() {
        show_grid(&mut settings, world, &file.handle.untyped());
    }
}

fn show_bar(ui: &mut Ui, world: &mut World, file: &SystemFile) {
    let (system, is_playing) = (file.value(world), world.resource::<Transport>().is_playing);
    action_button(
        ui,
        world,
        "particles.restart",
        icons::ARROW_COUNTER_CLOCKWISE,
    );
    action_button(
        ui,
        world,
        "particles.play",
        if is_playing {
            icons::PAUSE
        } else {
            icons::PLAY
        },
    );
    let (span, time) = (span(&system), world.resource::<Transport>().time);
    // One that loops plays on past the end of the slider, which then goes round.
    let mut shown = if system.is_looping && time > span {
        time % span
    } else {
        time.min(span)
    };
    ui.spacing_mut().slider_width = (0.3 * ui.available_width()).max(40.0);
    let slider = ui.add(
        egui::Slider::new(&mut shown, 0.0..=span)
            .show_value(false)
            .trailing_fill(true)
            .smart_aim(false),
    );
    widgets::label_for_tools(&slider, "Preview time");
    if slider.changed() || slider.is_pointer_button_down_on() {
        world.run_action_or_notify("particles.seek", json!({ "seconds": shown.min(3600.0) }));
    }
    ui.monospace(format!("{shown:5.2} s"));
    ui.separator();
    if ui
        .button("Add to scene")
        .on_hover_text("Or drag its file into the Scene view")
        .clicked()
    {
        world.run_action_or_notify("asset.place", json!({ "path": file.path }));
    }
    match system.room_needed() {
        needed if needed > ParticleSystem::MOST_PARTICLES => {
            let text = format!(
                "Only {} of {needed} particles are drawn",
                ParticleSystem::MOST_PARTICLES
            );
            ui.colored_label(theme::colors().warning, text)
        }
        needed => ui.weak(format!(
            "Up to {}",
            widgets::count(needed as usize, "particle", "particles")
        )),
    };
    ui.add(egui::Label::new(widgets::strong(file.title(world))).truncate());
}

fn follow_move(world: &mut World, from: &str, to: &str) {
    if world
        .resource::<Transport>()
        .file
        .as_ref()
        .is_some_and(|it| it.path == from)
    {
        world.resource_mut::<Transport>().file = open_file(world, to).ok();
    }
}

pub(crate) fn plugin(app: &mut App) {
    let kind = AssetKind::new("Particle system", [PARTICLES_EXTENSION])
        .with_icon(icons::SPARKLE)
        .on_open(|world, path| {
            _ = world.run_action_or_notify("particles.open", json!({ "path": path }))
        })
        .on_place(|world, path| {
            Ok(Edit::component(ParticleEmitter::new(
                open_file(world, path)?.handle,
            )))
        })
        .on_move(follow_move);
    let mut looking = Looking::default();
    let show = move |ui: &mut Ui, world: &mut World| show(ui, world, &mut looking);
    app.add_asset_kind(kind).add_panel(
        Panel::new(PANEL, "Particles", icons::SPARKLE, DockSlot::Centre, show).closed_at_first(),
    );
}
