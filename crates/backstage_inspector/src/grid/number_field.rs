//! The field for one number, which is dragged, or clicked and typed into.

use backstage_ui::{theme, widgets};
use egui::{Key, Modifiers, Rect, Response, Sense, TextStyle, Ui, text::LayoutJob};

use super::{Grid, MIXED, Place, layout};
use crate::model::{
    change::Formula,
    formula::Turn,
    number::{Number, Scale},
    target::Ending,
};

pub(super) struct NumberField<'a> {
    pub value: Number,
    pub scale: Scale,
    pub prefix: &'a str,
    pub unit: &'a str,
    /// Shown units for each pixel of a drag.
    pub speed: Option<f64>,
    /// Whether a bar shows where the value is between its limits.
    pub has_bar: bool,
    pub is_mixed: bool,
}

/// What the user has made of a number.
pub(super) struct Entered {
    pub value: Number,
    /// What it was when the drag or the typing began.
    pub start: Number,
    /// The same change for other entities.
    pub formula: Formula,
    /// Whether that gives them all the same value.
    pub is_plain: bool,
}

/// A drag or a typing that is under way.
#[derive(Clone)]
struct Entry {
    start: Number,
    was_mixed: bool,
    /// What has been typed, or none for a drag.
    text: Option<String>,
    /// How far it has been dragged, in shown units.
    moved: f64,
    has_changed: bool,
    seed: u64,
}

impl NumberField<'_> {
    pub fn new(value: Number, scale: Scale) -> Self {
        Self {
            value,
            scale,
            prefix: "",
            unit: "",
            speed: None,
            has_bar: false,
            is_mixed: false,
        }
    }

    fn begin(&self, text: Option<String>) -> Entry {
        let (start, was_mixed) = (self.value, self.is_mixed);
        Entry {
            start,
            was_mixed,
            text,
            moved: 0.0,
            has_changed: false,
            seed: fastrand::u64(..),
        }
    }

    fn speed(&self, start: Number, width: f32) -> f64 {
        let across = (self.scale.most - self.scale.least) / f64::from(width.max(100.0));
        let slowest = if matches!(start, Number::Whole(_)) {
            0.2
        } else {
            0.02
        };
        let by_size = (self.scale.shown(start).abs() * 0.004)
            .max(slowest)
            .min(1e6);
        let chosen = self.speed.or(self.has_bar.then_some(across));
        chosen
            .or(self.scale.step.map(|it| it / 8.0))
            .filter(|it| it.is_normal())
            .unwrap_or(by_size)
    }

    /// Follows the pointer. Returns the formula for where the drag is, if it has moved.
    fn drag(&self, ui: &Ui, response: &Response, entry: &mut Entry) -> Option<String> {
        let delta = response.drag_delta();
        let care = if ui.input(|it| it.modifiers.shift) {
            0.1
        } else {
            1.0
        };
        let speed = self.speed(entry.start, response.rect.width()) * care;
        // A value that is not finite would stay so.
        let start = Some(self.scale.shown(entry.start))
            .filter(|it| it.is_finite())
            .unwrap_or(0.0);
        entry.moved += f64::from(delta.x - delta.y) * speed;
        let decimals = (-speed.log10()).ceil().clamp(0.0, 9.0) as usize;
        if entry.was_mixed {
            // Each keeps its distance from the others.
            return (delta != egui::Vec2::ZERO).then(|| format!("+= {:.decimals$}", entry.moved));
        }
        entry.moved = entry
            .moved
            .clamp(self.scale.least - start, self.scale.most - start);
        (delta != egui::Vec2::ZERO).then(|| format!("{:.decimals$}", start + entry.moved))
    }

    fn paint(&self, ui: &Ui, response: &Response, place: &Place, is_mixed: bool) {
        let (rect, look) = (response.rect, ui.style().interact(response));
        let painter = ui.painter_at(rect.expand(1.0));
        let fill = if ui.is_enabled() {
            look.bg_fill
        } else {
            theme::colors().raised
        };
        painter.rect(
            rect,
            theme::CORNER,
            fill,
            look.bg_stroke,
            egui::StrokeKind::Inside,
        );
        let share = (self.scale.shown(self.value) - self.scale.least)
            / (self.scale.most - self.scale.least);
        if self.has_bar && !is_mixed && share > 0.0 {
            let filled = rect.with_max_x(rect.left() + rect.width() * share.min(1.0) as f32);
            painter.with_clip_rect(filled).rect_filled(
                rect,
                theme::CORNER,
                theme::colors().selected.gamma_multiply(0.7),
            );
        }
        let number = if is_mixed {
            MIXED.to_owned()
        } else {
            format!("{}{}", self.prefix, self.scale.format(self.value))
        };
        let unit = if is_mixed { "" } else { self.unit };
        layout::describe(
            response,
            egui::WidgetType::DragValue,
            place,
            &format!("{number}{unit}"),
        );
        if ui.is_rect_visible(rect) {
            let format =
                |color| egui::TextFormat::simple(TextStyle::Monospace.resolve(ui.style()), color);
            let mut job = LayoutJob::single_section(number, format(look.text_color()));
            job.append(unit, 0.0, format(theme::colors().text_dim));
            let galley = painter.layout_job(job);
            // Of a number that is too long, the first digits matter.
            let mut at = rect.center() - galley.size() / 2.0;
            at.x = at.x.max(rect.left() + 2.0);
            painter.galley(at, galley, look.text_color());
        }
    }

    /// Draws it as a text field. Returns whether the text has changed.
    fn type_into(&self, ui: &mut Ui, rect: Rect, place: &Place, text: &mut String) -> bool {
        let presses = ui.input_mut(|input| {
            let mut count = |key| input.count_and_consume_key(Modifiers::NONE, key) as f64;
            count(Key::ArrowUp) - count(Key::ArrowDown)
        });
        if presses != 0.0 {
            let is_coarse = matches!(self.value, Number::Whole(_)) || self.unit == "°";
            let step = self.scale.step.unwrap_or(if is_coarse { 1.0 } else { 0.1 });
            *text = self.scale.format(
                self.scale
                    .stored(self.scale.shown(self.value) + presses * step, self.value),
            );
        }
        let field = egui::TextEdit::singleline(text)
            .id(place.id)
            .font(TextStyle::Monospace)
            .hint_text(if self.is_mixed { MIXED } else { "" })
            .vertical_align(egui::Align::Center)
            .min_size(rect.size())
            .desired_width(f32::INFINITY);
        let response = layout::cell(ui, rect, place.id.with("cell")).add(field);
        widgets::label_for_tools(&response, &place.full_label);
        response.changed() || presses != 0.0
    }
}

impl Grid<'_> {
    pub(super) fn number_field(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        place: &Place,
        field: &NumberField,
    ) -> Option<Entered> {
        let id = place.id;
        let mut entry: Option<Entry> = layout::recall(ui, id);
        // Asked for first, so that Tab arrives in a field that is ready for typing.
        let has_focus = ui.is_enabled()
            && ui.memory_mut(|memory| {
                memory.interested_in_focus(id, ui.layer_id());
                memory.has_focus(id)
            });
        let (mut formula, goes_on);
        if has_focus {
            let entry = entry.get_or_insert_with(|| {
                let text = if field.is_mixed {
                    String::new()
                } else {
                    field.scale.format(field.value)
                };
                widgets::focus_and_select(ui, id, text.chars().count());
                field.begin(Some(text))
            });
            let text = entry.text.get_or_insert_default();
            formula = field.type_into(ui, rect, place, text).then(|| text.clone());
            goes_on = ui.memory(|memory| memory.has_focus(id));
        } else {
            let response = ui
                .interact(rect, id, Sense::click_and_drag())
                .on_hover_cursor(egui::CursorIcon::ResizeHorizontal);
            goes_on = response.dragged_by(egui::PointerButton::Primary);
            formula = goes_on
                .then(|| {
                    field.drag(
                        ui,
                        &response,
                        entry.get_or_insert_with(|| field.begin(None)),
                    )
                })
                .flatten();
            field.paint(ui, &response, place, field.is_mixed && !goes_on);
            if response.clicked() {
                response.request_focus();
                ui.ctx().request_repaint();
            }
        }

        let mut entry = entry?;
        entry.has_changed |= formula.is_some();
        let ending = (!goes_on && entry.has_changed).then(|| self.end(ui));
        if ending.is_some() {
            // Once more, so that what is wrong with it is reported now.
            formula = entry
                .text
                .clone()
                .filter(|_| ending == Some(Ending::Confirmed));
        }
        let (start, seed) = (entry.start, entry.seed);
        if goes_on {
            layout::keep(ui, id, entry);
        }
        let text = formula?;
        let text = text.trim().trim_end_matches(field.unit.trim()).to_owned();
        let count = self.look.count.max(1);
        match field.scale.typed(
            &text,
            start,
            Turn {
                index: count - 1,
                count,
                seed,
            },
        ) {
            Ok(value) => Some(Entered {
                value,
                start,
                is_plain: text.parse::<f64>().is_ok(),
                formula: Formula {
                    text,
                    scale: field.scale,
                    seed,
                },
            }),
            Err(why) => {
                if ending.is_some() {
                    self.outcome.ending = Some(Ending::Cancelled);
                    let error = format!(
                        "{} cannot be `{}`: {why}",
                        place.full_label,
                        widgets::shorten(&text, 40)
                    );
                    self.outcome.error = (!text.is_empty()).then_some(error);
                }
                None
            }
        }
    }
}
