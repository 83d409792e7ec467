//! The Watches panel: for each pinned field its value, its writer, a plot, and when to pause.

use backstage_core::action::ActionWorldExt;
use backstage_play::{
    rewind::Rewind,
    watch::{MOST_PLOTTED, PauseWhen, Sample, Watch, Watches, Writer},
};
use backstage_ui::{
    icons, theme,
    widgets::{self, IconButton, Plot},
};
use bevy::prelude::*;
use egui::{Align2, FontId, Rangef, Rect, Sense, Ui, vec2};
use serde_json::{Value, json};

const ROW: f32 = 62.0;
const CONTROLS: f32 = 140.0;
/// A plot spans at least these, so that it does not stretch and shrink at first.
const LEAST_FRAMES: f32 = 120.0;

type Request = Option<(&'static str, Value)>;

pub(crate) fn show(ui: &mut Ui, world: &mut World) {
    let mut request = None;
    {
        let all = world.resource::<Watches>().all();
        if all.is_empty() {
            let advice = "Right-click a field in the inspector, and choose Watch";
            return widgets::empty_state(ui, icons::EYE, advice);
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = egui::ScrollArea::vertical().auto_shrink(false);
        (area.min_scrolled_height(0.0)).show_rows(ui, ROW, all.len(), |ui, rows| {
            (all[rows].iter()).for_each(|it| show_row(ui, world, it, &mut request));
        });
    }
    if let Some((action, params)) = request {
        world.run_action_or_notify(action, params);
    }
}

fn show_row(ui: &mut Ui, world: &World, watch: &Watch, request: &mut Request) {
    let (_, whole) = ui.allocate_space(vec2(ui.available_width(), ROW));
    (ui.painter()).hline(
        whole.x_range(),
        whole.bottom(),
        (1.0, theme::colors().chrome),
    );
    if whole.width() < 2.0 * CONTROLS {
        return show_facts(ui, whole, world, watch, request);
    }
    let inside = whole.shrink2(vec2(10.0, 5.0));
    let (rest, controls) = inside.split_left_right_at_x(inside.right() - CONTROLS);
    let (facts, plot) = rest.split_left_right_at_x(rest.left() + (rest.width() * 0.45).min(300.0));
    show_facts(ui, facts, world, watch, request);
    show_plot(
        ui,
        plot.shrink2(vec2(theme::GAP, 0.0)),
        world,
        watch,
        request,
    );
    let name = format!("watch {}", watch.id);
    show_controls(&mut widgets::part(ui, &name, controls), watch, request);
}

fn show_facts(ui: &Ui, area: Rect, world: &World, watch: &Watch, request: &mut Request) {
    let colors = theme::colors();
    let title = format!("{} · {}", watch.owner, watch.field);
    let value = match &watch.reading {
        Some(it) => (
            it.text(),
            if it.has_nan {
                colors.error
            } else {
                colors.text
            },
        ),
        None => ("Does not exist now".to_owned(), colors.text_dim),
    };
    let writer = match (&watch.writer, &watch.toucher) {
        (Some((writer, frame)), _) => format!("Changed by {writer} in frame {frame}"),
        (None, Some(toucher)) => format!("Unchanged, though {toucher} writes to it"),
        (None, None) => "Unchanged".to_owned(),
    };
    let lines = [
        (&title, theme::strong_font(), colors.text_strong),
        (&value.0, theme::mono_font(), value.1),
        (&writer, theme::body_font(), colors.text_dim),
    ];
    for (index, (text, font, color)) in lines.into_iter().enumerate() {
        let height = area.height() / 3.0;
        let line = Rect::from_min_size(
            area.min + vec2(0.0, index as f32 * height),
            vec2(area.width(), height),
        );
        widgets::paint_line(ui.painter(), (line, Align2::LEFT_CENTER), text, font, color);
        let response = ui.interact(line, ui.id().with((watch.id, index)), Sense::CLICK);
        widgets::label_for_tools(&response, text);
        if let Some(entity) = watch.entity(world).filter(|_| response.clicked()) {
            *request = Some(("selection.set", json!({ "entities": [entity.to_bits()] })));
        }
        match &watch.writer {
            Some((Writer::System(it), _)) if index == 2 => {
                response.on_hover_text(format!("{}\nin {}", it.name, it.schedule))
            }
            _ => response.on_hover_text(text),
        };
    }
}

fn show_plot(ui: &Ui, area: Rect, world: &World, watch: &Watch, request: &mut Request) {
    let (colors, painter, samples) = (theme::colors(), ui.painter_at(area), &watch.samples);
    painter.rect_filled(area, theme::CORNER, colors.chrome);
    let small = FontId::proportional(10.0);
    let (first, last) = (
        samples.front().map_or(0, |it| it.frame),
        samples.back().map_or(0, |it| it.frame),
    );
    let times = Rangef::new(first as f32, (last as f32).max(first as f32 + LEAST_FRAMES));
    let Some(plot) = Plot::fitting(
        area.shrink(4.0),
        times,
        samples.iter().flat_map(|it| it.numbers),
    ) else {
        let text = if samples.is_empty() {
            "Plotted while the game runs"
        } else {
            "No number to plot"
        };
        painter.text(
            area.center(),
            Align2::CENTER_CENTER,
            text,
            theme::body_font(),
            colors.text_dim,
        );
        return;
    };
    let is_used = |index: &usize| samples.iter().any(|it| !it.numbers[*index].is_nan());
    let used: Vec<_> = (0..MOST_PLOTTED).filter(is_used).collect();
    for &index in &used {
        let color = colors.axes.get(index).copied().unwrap_or(colors.text);
        let points = samples
            .iter()
            .map(|it| (it.frame as f32, it.numbers[index]));
        plot.line(
            &painter,
            points,
            if used.len() == 1 {
                colors.accent
            } else {
                color
            },
        );
    }
    for (side, value) in [
        (Align2::LEFT_TOP, plot.values().max),
        (Align2::LEFT_BOTTOM, plot.values().min),
    ] {
        widgets::paint_line(
            &painter,
            (area.shrink(3.0), side),
            &format!("{value:.2}"),
            small.clone(),
            colors.text_dim,
        );
    }
    let now = Watches::frame(world);
    if now < last {
        painter.vline(
            plot.x(now as f32),
            area.y_range(),
            (1.5, colors.text_strong),
        );
    }

    let response = ui.interact(
        area,
        ui.id().with((watch.id, "plot")),
        Sense::CLICK | Sense::DRAG,
    );
    widgets::label_for_tools(&response, &format!("Plot of {}", watch.field));
    let nearest = |x: f32| -> Option<&Sample> {
        let index = samples.partition_point(|it| (it.frame as f32) < plot.time(x) - 0.5);
        samples.get(index).or(samples.back())
    };
    if let Some(sample) = response.interact_pointer_pos().and_then(|it| nearest(it.x))
        && let Some((first, last)) = world.get_resource().map(Rewind::range)
        && sample.frame.clamp(first, last) != now
    {
        *request = Some((
            "rewind.seek",
            json!({ "frame": sample.frame.clamp(first, last) }),
        ));
    } else if let Some(sample) = response.hover_pos().and_then(|it| nearest(it.x)) {
        painter.vline(
            plot.x(sample.frame as f32),
            area.y_range(),
            (1.0, colors.text_dim),
        );
        let numbers: Vec<_> = used
            .iter()
            .map(|it| sample.numbers[*it].to_string())
            .collect();
        response.on_hover_text_at_pointer(format!(
            "Frame {}\n{}",
            sample.frame,
            numbers.join(", ")
        ));
    }
}

fn show_controls(ui: &mut Ui, watch: &Watch, request: &mut Request) {
    let mut pause = watch.pause;
    let limit = match pause {
        PauseWhen::Above(it) | PauseWhen::Below(it) | PauseWhen::Equals(it) => it,
        _ => (watch.reading.iter().flat_map(|it| &it.numbers).copied())
            .find(|it| it.is_finite())
            .map_or(0.0, f64::round),
    };
    let choices = [
        (PauseWhen::Never, "Never pause"),
        (PauseWhen::Changes, "Pause on change"),
        (PauseWhen::Nan, "Pause on NaN"),
        (PauseWhen::Above(limit), "Pause above"),
        (PauseWhen::Below(limit), "Pause below"),
        (PauseWhen::Equals(limit), "Pause at"),
    ];
    let chosen = choices
        .iter()
        .find(|it| it.0 == pause)
        .map_or("", |it| it.1);
    ui.spacing_mut().item_spacing.y = 4.0;
    let list = widgets::combo_box(ui, "pause", chosen).show_ui(ui, |ui| {
        for (choice, text) in choices {
            ui.selectable_value(&mut pause, choice, text);
        }
    });
    widgets::label_for_tools(&list.response, &format!("When {} pauses", watch.field));
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Min), |ui| {
        let remove =
            ui.add(IconButton::new(icons::TRASH, &format!("Remove {}", watch.field)).small());
        if remove.on_hover_text("Remove this watch").clicked() {
            *request = Some(("watch.remove", json!({ "id": watch.id })));
        }
        if let PauseWhen::Above(it) | PauseWhen::Below(it) | PauseWhen::Equals(it) = &mut pause {
            let size = vec2(ui.available_width(), theme::FIELD);
            let field = egui::DragValue::new(it)
                .speed(0.1)
                .range(f64::MIN..=f64::MAX);
            widgets::label_for_tools(
                &ui.add_sized(size, field.update_while_editing(false)),
                "Limit",
            );
            *it = if it.is_finite() { *it } else { limit };
        }
    });
    if pause != watch.pause {
        *request = Some((
            "watch.pause_when",
            json!({ "id": watch.id, "pause": pause }),
        ));
    }
}
