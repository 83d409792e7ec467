//! A curve that is small enough for a row of the inspector.

use backstage_runtime::curves::{Key, KeyCurve, Tangent};
use egui::{
    Align2, Color32, Painter, Pos2, Rangef, Rect, Sense, Shape, Ui, pos2, remap, remap_clamp, vec2,
};

use super::{KeyMarks, label_for_tools, menu_button};
use crate::theme;

const HEIGHT: f32 = 64.0;
const REACH: f32 = 8.0;
const PX_PER_SAMPLE: f32 = 2.0;

/// Paints a line across an area. `height_at` gives its y for each x.
pub fn paint_curve(painter: &Painter, area: Rect, color: Color32, height_at: impl Fn(f32) -> f32) {
    let (near, count) = (
        4.0 * area.height().abs(),
        (area.width() / PX_PER_SAMPLE) as usize,
    );
    let xs = (0..=count).map(|it| area.left() + it as f32 * PX_PER_SAMPLE);
    let points = xs.map(|x| {
        pos2(
            x,
            height_at(x)
                .max(area.top() - near)
                .min(area.bottom() + near),
        )
    });
    painter.add(Shape::line(points.collect(), (1.5, color)));
}

/// The times and the values in view, which are from 0 to 1 at least.
fn ranges(curve: &KeyCurve) -> [Rangef; 2] {
    let around = |part: fn(&Key) -> f32| {
        let all = curve.keys.iter().map(part).map(|it| it.clamp(-1e9, 1e9));
        all.fold(Rangef::new(0.0, 1.0), |range, it| {
            Rangef::new(range.min.min(it), range.max.max(it))
        })
    };
    [around(|it| it.time), around(|it| it.value)]
}

/// Moves a key, which stays between its neighbours.
fn move_key(curve: &mut KeyCurve, index: usize, time: f32, value: f32) {
    let least = index
        .checked_sub(1)
        .and_then(|it| curve.keys.get(it))
        .map_or(f32::MIN, |it| it.time + 0.01);
    let most = curve
        .keys
        .get(index + 1)
        .map_or(f32::MAX, |it| it.time - 0.01);
    let round = |it: f32| (it * 100.0).round() / 100.0 + 0.0;
    if let Some(key) = curve.keys.get_mut(index) {
        key.time = if least <= most {
            round(time).clamp(least, most)
        } else {
            key.time
        };
        key.value = round(value);
    }
}

/// A drag moves a key, a double click adds one, and a key's menu has the rest. Returns whether the
/// user has changed the curve.
pub fn curve_field(ui: &mut Ui, value: &mut KeyCurve) -> bool {
    let area = Rect::from_min_size(
        ui.max_rect().min,
        vec2(ui.available_width().max(4.0 * REACH), HEIGHT),
    );
    let response = ui.allocate_rect(area, Sense::CLICK | Sense::DRAG);
    label_for_tools(&response, "Curve");
    let before = KeyCurve::from_iter(value.keys.iter().copied());
    let (mut curve, inside) = (before.clone(), area.shrink(REACH));
    // The key that was last pressed, and the view at that time, which must not move under a drag.
    let mut held: Option<(usize, [Rangef; 2])> = ui.data(|it| it.get_temp(response.id)).flatten();
    let [times, values] = held
        .filter(|_| response.dragged())
        .map_or_else(|| ranges(&curve), |it| it.1);
    let (xs, ys) = (inside.x_range(), Rangef::new(inside.bottom(), inside.top()));
    let place = |key: &Key| pos2(remap(key.time, times, xs), remap(key.value, values, ys));
    let read = |at: Pos2| (remap_clamp(at.x, xs, times), remap(at.y, ys, values));
    if let Some(at) = response.interact_pointer_pos() {
        if ui.input(|it| it.pointer.any_pressed()) {
            let near = curve
                .keys
                .iter()
                .map(|it| place(it).distance(at))
                .enumerate()
                .filter(|it| it.1 <= REACH);
            held = near
                .min_by(|a, b| a.1.total_cmp(&b.1))
                .map(|it| (it.0, [times, values]));
            ui.data_mut(|it| it.insert_temp(response.id, held));
        }
        let (time, value) = read(at);
        match held {
            Some((index, _)) if response.dragged_by(egui::PointerButton::Primary) => {
                move_key(&mut curve, index, time, value)
            }
            None if response.double_clicked() => {
                curve.keys.push(Key::new(time, value));
                curve.tidy();
                let index = curve.index_at(time);
                move_key(&mut curve, index, time, value);
            }
            _ => {}
        }
    }
    if let Some((index, _)) = held.filter(|it| it.0 < curve.keys.len()) {
        response.context_menu(|ui| show_menu(ui, &mut curve, index));
    }

    let (painter, colors, mut marks) = (ui.painter_at(area), theme::colors(), KeyMarks::default());
    painter.rect_filled(area, theme::CORNER, colors.chrome);
    [0.0, 1.0]
        .into_iter()
        .for_each(|it| _ = painter.hline(xs, remap(it, values, ys), (1.0, colors.raised)));
    if !curve.keys.is_empty() {
        let height_at = |x| {
            remap(
                curve.sample(remap(x, xs, times)).unwrap_or_default(),
                values,
                ys,
            )
        };
        paint_curve(&painter, area, colors.accent, height_at);
    }
    let dragged = held.filter(|_| response.dragged()).map(|it| it.0);
    curve
        .keys
        .iter()
        .enumerate()
        .for_each(|(index, it)| marks.add(place(it), colors.text, dragged == Some(index)));
    marks.paint(&painter);
    if let Some(key) = dragged.and_then(|it| curve.keys.get(it)) {
        let text = format!("{} at {}", key.value, key.time);
        painter.text(
            inside.center_bottom(),
            Align2::CENTER_BOTTOM,
            text,
            theme::mono_font(),
            colors.text_strong,
        );
    }
    response.on_hover_text("Drag a key, double-click to add one, and right-click one for more");
    (curve != before).then(|| *value = curve).is_some()
}

fn show_menu(ui: &mut Ui, curve: &mut KeyCurve, index: usize) {
    ui.spacing_mut().item_spacing.y = 0.0;
    for (tangent, name) in [
        (Tangent::Auto, "Auto tangent"),
        (Tangent::Linear, "Linear tangent"),
        (Tangent::Stepped, "Stepped tangent"),
    ] {
        if ui.add(menu_button(name)).clicked() {
            curve.keys[index].tangent = tangent;
        }
    }
    ui.separator();
    if ui.add(menu_button("Delete key")).clicked() {
        curve.keys.remove(index);
    }
}
