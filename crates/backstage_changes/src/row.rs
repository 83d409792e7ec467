//! Draws one row: its tick box, its name, and its old and new value.

use backstage_ui::{
    icons, theme,
    widgets::{self, ListRow},
};
use backstage_undo::play_changes::{Change, ChangeKind};
use bevy::prelude::World;
use egui::{
    Align2, Color32, FontId, Id, Rect, Response, Sense, TextFormat, TextStyle, Ui, UiBuilder, Vec2,
    WidgetInfo, WidgetType, pos2, text::LayoutJob, vec2,
};

use crate::outline::{Line, Outline, Tick, title};

const TICK_WIDTH: f32 = 26.0;
const MARK_WIDTH: f32 = 28.0;
const MOST_NAME_WIDTH: f32 = 340.0;

#[derive(Clone, Copy)]
pub(crate) enum Clicked {
    Tick,
    Arrow,
    Pin,
}

pub(crate) fn tick_box(
    ui: &Ui,
    room: Rect,
    id: Id,
    tick: Tick,
    is_enabled: bool,
    label: &str,
) -> Response {
    // Not focusable: the keyboard's focus would swallow the editor's shortcuts.
    let response = ui.interact(
        room,
        id,
        if is_enabled {
            Sense::CLICK
        } else {
            Sense::hover()
        },
    );
    response.widget_info(|| {
        WidgetInfo::selected(WidgetType::Checkbox, is_enabled, tick == Tick::On, label)
    });
    let (icon, fill) = match tick {
        _ if !is_enabled => ("", theme::colors().raised),
        Tick::On => (icons::CHECK, theme::colors().selected),
        Tick::Partly => (icons::MINUS, theme::colors().selected),
        Tick::Off => ("", theme::colors().control_hovered),
    };
    let (painter, square) = (
        ui.painter(),
        Rect::from_center_size(room.center(), Vec2::splat(14.0)),
    );
    painter.rect_filled(square, theme::CORNER, fill);
    if is_enabled && response.hovered() {
        painter.rect_stroke(
            square,
            theme::CORNER,
            (1.0, theme::colors().accent),
            egui::StrokeKind::Inside,
        );
    }
    let font = FontId::proportional(11.0);
    painter.text(
        square.center(),
        Align2::CENTER_CENTER,
        icon,
        font,
        theme::colors().text_strong,
    );
    response
}

/// A row's icon, and the word for what happened where its values do not say it.
fn look(kind: ChangeKind) -> (&'static str, &'static str) {
    match kind {
        ChangeKind::Edit => (icons::PENCIL_SIMPLE, "Your edit"),
        ChangeKind::Entity => (icons::CUBE, ""),
        ChangeKind::Spawned => (icons::PLUS_CIRCLE, "Spawned"),
        ChangeKind::Despawned => (icons::MINUS_CIRCLE, "Despawned"),
        ChangeKind::Reparented => (icons::TREE_STRUCTURE, ""),
        ChangeKind::Component => (icons::PUZZLE_PIECE, ""),
        ChangeKind::Added => (icons::PLUS, "Added"),
        ChangeKind::Removed => (icons::MINUS, "Removed"),
        _ => (icons::DOT_OUTLINE, ""),
    }
}

fn values(ui: &Ui, world: &World, outline: &Outline, row: &Change) -> LayoutJob {
    let (body, mono) = (theme::body_font(), TextStyle::Monospace.resolve(ui.style()));
    let mut job = LayoutJob::default();
    let mut add = |text: &str, font: &FontId, color: Color32| {
        let gap = if job.is_empty() { 0.0 } else { theme::GAP };
        let mut format = TextFormat::simple(font.clone(), color);
        format.valign = egui::Align::Center;
        if !text.is_empty() {
            job.append(text, gap, format);
        }
    };
    add(look(row.kind).1, &body, theme::colors().text_dim);
    if let Some(obstacle) = row.obstacle {
        add(
            &format!("Cannot be kept: {obstacle}"),
            &body,
            theme::colors().warning,
        );
        return job;
    }
    let [old, new] = outline.list.summary(world, row);
    if let Some(old) = &old {
        add(&widgets::shorten(old, 80), &mono, theme::colors().text_dim);
    }
    if let Some(new) = &new {
        add(
            old.map_or("", |_| icons::ARROW_RIGHT),
            &body,
            theme::colors().text_dim,
        );
        add(
            &widgets::shorten(new, 200),
            &mono,
            theme::colors().text_strong,
        );
    }
    job
}

pub(crate) fn show(
    ui: &mut Ui,
    world: &World,
    outline: &Outline,
    line: Line,
    is_chosen: bool,
) -> Option<Clicked> {
    let row = &outline.list.rows()[line.row];
    let (id, words) = (
        Id::new(("play change", &row.id)),
        outline.list.describe(line.row),
    );
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), theme::ROW));
    if ui.rect_contains_pointer(rect) {
        (ui.painter()).rect_filled(
            rect.shrink2(vec2(4.0, 0.0)),
            theme::CORNER,
            theme::colors().raised,
        );
    }
    let column =
        |left: f32, right: f32| Rect::from_x_y_ranges(left..=right.max(left), rect.y_range());
    let name_left = rect.left() + TICK_WIDTH;
    let name_right = name_left + (rect.width() * 0.42).min(MOST_NAME_WIDTH);
    let mark_left = rect.right() - MARK_WIDTH;

    let (tick, can_be_kept) = (outline.ticks[line.row], row.obstacle.is_none());
    let room = column(rect.left() + 6.0, name_left);
    let tick = tick_box(
        ui,
        room,
        id.with("tick"),
        tick,
        can_be_kept,
        &format!("Keep {words}"),
    );

    let label = title(row);
    let mut name_ui = ui.new_child(
        UiBuilder::new()
            .id_salt(id)
            .max_rect(column(name_left, name_right)),
    );
    let (name, is_arrow_clicked) = ListRow::new(look(row.kind).0, &label)
        .in_tree(line.depth, line.is_open)
        .strong(row.part_of.is_none())
        .dim(!can_be_kept)
        .show(&mut name_ui, id, Sense::CLICK);

    let room = column(name_right + theme::GAP, mark_left);
    let mut job = values(ui, world, outline, row);
    let text = job.text.clone();
    job.wrap = egui::text::TextWrapping::truncate_at_width(room.width().max(1.0));
    let galley = ui.painter().layout_job(job);
    let mut cell = ui.interact(room, id.with("values"), Sense::CLICK);
    widgets::label_for_tools(&cell, &format!("{words}: {text}"));
    if galley.elided {
        cell = cell.on_hover_text(text);
    }
    let corner = pos2(room.left(), room.center().y - galley.size().y / 2.0);
    ui.painter().galley(corner, galley, theme::colors().text);

    let room = column(mark_left, rect.right() - 6.0);
    let is_unpinned = mark(
        ui,
        room,
        id.with("mark"),
        row,
        is_chosen && can_be_kept,
        &words,
    );
    match can_be_kept && (tick.clicked() || name.clicked() || cell.clicked()) {
        true => Some(Clicked::Tick),
        false if is_arrow_clicked => Some(Clicked::Arrow),
        false => is_unpinned.then_some(Clicked::Pin),
    }
}

/// A pin for what Stop will keep, or a pencil for what the user has edited. Returns whether the pin
/// was clicked.
fn mark(ui: &Ui, room: Rect, id: Id, row: &Change, is_pinned: bool, words: &str) -> bool {
    let (icon, color, help) = if is_pinned {
        (
            icons::PUSH_PIN,
            theme::colors().accent,
            "Stop will keep this. Click to take that back",
        )
    } else if row.is_edited && row.kind != ChangeKind::Edit {
        (
            icons::PENCIL_SIMPLE,
            theme::colors().text_dim,
            "You have edited this",
        )
    } else {
        return false;
    };
    let font = FontId::proportional(13.0);
    (ui.painter()).text(room.center(), Align2::CENTER_CENTER, icon, font, color);
    let response = ui.interact(room, id, Sense::CLICK).on_hover_text(help);
    if is_pinned {
        widgets::label_for_tools(&response, &format!("Unpin {words}"));
    }
    is_pinned && response.clicked()
}
