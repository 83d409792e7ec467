//! The fields of the selected frames.

use backstage_runtime::sprites::SheetFrame;
use backstage_ui::widgets;
use bevy::prelude::*;
use egui::{DragValue, Ui, emath::Numeric};

use super::Work;
use crate::sheet::renumber_clips;

/// A row of a grid with two numbers, which tests and screen readers know by `names`.
pub(super) fn pair<N: Numeric>(
    ui: &mut Ui,
    label: &str,
    names: [&str; 2],
    values: [&mut N; 2],
    range: std::ops::RangeInclusive<N>,
) {
    ui.label(label);
    for (name, value) in names.into_iter().zip(values) {
        let field = DragValue::new(value)
            .speed(if N::INTEGRAL { 0.2 } else { 0.005 })
            .range(range.clone())
            .clamp_existing_to_range(false);
        widgets::label_for_tools(
            &ui.add_sized([52.0, 20.0], field.update_while_editing(false))
                .on_hover_text(name),
            name,
        );
    }
    ui.end_row();
}

pub(super) fn show(ui: &mut Ui, work: &mut Work) {
    let Some(&last) = work.selected.last() else {
        ui.weak("Slice the sheet, or drag over the image to add a frame. Click a frame to edit it, with Ctrl or Shift for several.");
        return;
    };
    egui::ScrollArea::vertical()
        .auto_shrink(false)
        .min_scrolled_height(0.0)
        .show(ui, |ui| {
            let (old, mut new) = (
                work.sheet.frames[last].clone(),
                work.sheet.frames[last].clone(),
            );
            show_fields(ui, &mut new, work.picture.size(), work.selected.len());
            // Several share what makes sense for all: the size, the pivot and the border.
            for frame in work.selected.iter().filter(|_| new != old) {
                let frame = &mut work.sheet.frames[*frame];
                frame.size = UVec2::select(new.size.cmpne(old.size), new.size, frame.size);
                frame.pivot = if new.pivot == old.pivot {
                    frame.pivot
                } else {
                    new.pivot
                };
                frame.border =
                    UVec4::select(new.border.cmpne(old.border), new.border, frame.border);
            }
            work.sheet.frames[last] = new;
            if ui
                .button(if work.selected.len() == 1 {
                    "Delete frame"
                } else {
                    "Delete frames"
                })
                .clicked()
            {
                delete(work);
            }
        });
}

fn show_fields(ui: &mut Ui, frame: &mut SheetFrame, image: UVec2, count: usize) {
    if count == 1 {
        let name = egui::TextEdit::singleline(&mut frame.name).desired_width(f32::INFINITY);
        widgets::label_for_tools(&ui.add(name), "Frame name");
    } else {
        ui.label(widgets::strong(format!("{count} frames")));
    }
    let most = image.max_element();
    egui::Grid::new("frame fields")
        .spacing([4.0, 3.0])
        .min_col_width(52.0)
        .show(ui, |ui| {
            if count == 1 {
                pair(
                    ui,
                    "Position",
                    ["Frame X", "Frame Y"],
                    AsMut::<[u32; 2]>::as_mut(&mut frame.position).each_mut(),
                    0..=most,
                );
            }
            pair(
                ui,
                "Size",
                ["Frame width", "Frame height"],
                AsMut::<[u32; 2]>::as_mut(&mut frame.size).each_mut(),
                1..=most,
            );
            pair(
                ui,
                "Pivot",
                ["Pivot X", "Pivot Y"],
                AsMut::<[f32; 2]>::as_mut(&mut frame.pivot).each_mut(),
                -10.0..=10.0,
            );
            let [left, top, right, bottom] =
                AsMut::<[u32; 4]>::as_mut(&mut frame.border).each_mut();
            pair(
                ui,
                "Border X",
                ["Border left", "Border right"],
                [left, right],
                0..=frame.size.x,
            );
            pair(
                ui,
                "Border Y",
                ["Border top", "Border bottom"],
                [top, bottom],
                0..=frame.size.y,
            );
        });
    ui.menu_button("Put the pivot at…", |ui| {
        for (index, name) in [
            "Top left",
            "Top",
            "Top right",
            "Left",
            "Centre",
            "Right",
            "Bottom left",
            "Bottom",
            "Bottom right",
        ]
        .into_iter()
        .enumerate()
        {
            if ui.button(name).clicked() {
                frame.pivot = Vec2::new((index % 3) as f32 - 1.0, 1.0 - (index / 3) as f32) / 2.0;
            }
        }
    });
}

fn delete(work: &mut Work) {
    let gone = std::collections::BTreeSet::from_iter(work.selected.drain(..));
    gone.iter()
        .rev()
        .for_each(|it| drop(work.sheet.frames.remove(*it)));
    renumber_clips(&mut work.sheet, |it| {
        (!gone.contains(&it)).then(|| it - gone.range(..it).count())
    });
    work.verb = "Delete frames of";
}
