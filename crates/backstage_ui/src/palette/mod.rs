//! The command palette: one field that finds actions, entities, assets and whatever plugins add.

mod builtin;
mod row;
mod search;
mod source;

use std::{sync::Arc, time::Duration};

use backstage_core::{
    action::{Action, ActionAppExt, ActionError},
    state::Mode,
};
use bevy::prelude::*;
use egui::{Align2, Key, Modifiers, RichText, Ui, vec2};
use schemars::JsonSchema;
use serde::Deserialize;

use search::{Hit, Search};
pub use source::{PaletteItem, PaletteItems, PaletteSource};

use crate::{GameInput, UiAppExt, icons, theme, widgets};

const OPEN: &str = "palette.open";
const WIDTH: f32 = 560.0;
const MOST_ROWS: usize = 12;
/// For searching in one frame. A slow frame allows a quarter of its own time.
const BUDGET: Duration = Duration::from_millis(4);
const MOST_BUDGET: Duration = Duration::from_millis(100);

#[derive(Resource, Default)]
pub(crate) struct Sources(pub Vec<Arc<dyn PaletteSource>>);

/// This resource exists while the palette is open.
#[derive(Resource)]
struct Palette {
    query: String,
    search: Search,
    /// The row that the user has moved to. Until then the best one is highlighted.
    picked: Option<Hit>,
    keys: Keys,
    /// How far the list is scrolled.
    offset: f32,
    is_new: bool,
}

/// What the user has pressed, and the palette has yet to act on.
#[derive(Default)]
struct Keys {
    rows_down: isize,
    /// Enter, with or without Shift. It waits until the best match is known.
    confirms: Option<bool>,
}

pub(crate) fn is_open(world: &World) -> bool {
    world.contains_resource::<Palette>()
}

pub(crate) fn close(world: &mut World) {
    world.remove_resource::<Palette>();
}

/// Called at the start of a pass, so that no panel acts on the palette's keys.
pub(crate) fn take_keys(context: &egui::Context, world: &mut World) {
    let Some(mut palette) = world.get_resource_mut::<Palette>() else {
        return;
    };
    let page = MOST_ROWS as isize - 1;
    let escapes = context.input_mut(|input| {
        for (modifiers, key, rows) in [
            (Modifiers::NONE, Key::ArrowDown, 1),
            (Modifiers::NONE, Key::ArrowUp, -1),
            (Modifiers::SHIFT, Key::Tab, -1),
            (Modifiers::NONE, Key::Tab, 1),
            (Modifiers::NONE, Key::PageDown, page),
            (Modifiers::NONE, Key::PageUp, -page),
        ] {
            palette.keys.rows_down += rows * input.count_and_consume_key(modifiers, key) as isize;
        }
        if input.consume_key(Modifiers::NONE, Key::Enter) {
            palette.keys.confirms = Some(input.modifiers.shift);
        }
        input.consume_key(Modifiers::NONE, Key::Escape)
    });
    context.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
    if escapes {
        close(world);
    }
}

impl Palette {
    fn highlighted(&self) -> usize {
        let mut hits = self.search.hits().iter();
        hits.position(|it| Some(*it) == self.picked).unwrap_or(0)
    }

    fn show_field(&mut self, ui: &mut Ui) {
        let id = egui::Id::new("palette field");
        if std::mem::take(&mut self.is_new) {
            let end = egui::text::CCursor::new(self.query.chars().count());
            let mut state = egui::text_edit::TextEditState::default();
            (state.cursor).set_char_range(Some(egui::text::CCursorRange::one(end)));
            state.store(ui.ctx(), id);
        }
        ui.memory_mut(|memory| memory.request_focus(id));
        let prefixed = (self.search.sources())
            .filter_map(|it| Some(format!("{} {}", it.prefix()?, it.title().to_lowercase())));
        let hint = format!(
            "Search everything, or only   {}",
            Vec::from_iter(prefixed).join("   ")
        );
        let field = egui::TextEdit::singleline(&mut self.query)
            .id(id)
            .char_limit(200)
            .hint_text(format!("{}  {hint}", icons::MAGNIFYING_GLASS))
            .margin(egui::Margin::symmetric(8, 6))
            .desired_width(f32::INFINITY);
        let response = ui.add(field);
        widgets::label_for_tools(&response, "Search everything");
        if response.changed() {
            self.search.set_query(&self.query);
            (self.picked, self.offset, self.keys.confirms) = (None, 0.0, None);
        }
    }

    fn show_rows(&mut self, ui: &mut Ui, world: &World) {
        let count = self.search.hits().len();
        let room = ui.ctx().content_rect().height() - 150.0;
        let height = (count.min(MOST_ROWS) as f32 * row::HEIGHT).min(room.max(row::HEIGHT));
        let step = std::mem::take(&mut self.keys.rows_down);
        if step != 0 && count > 0 {
            let wanted = self.highlighted() as isize + step;
            let row = match step {
                -1 | 1 => wanted.rem_euclid(count as isize),
                _ => wanted.clamp(0, count as isize - 1),
            };
            self.picked = Some(self.search.hits()[row as usize]);
            let top = row as f32 * row::HEIGHT;
            self.offset = self.offset.max(top + row::HEIGHT - height).min(top);
        }
        let highlighted = self.highlighted();
        let area = egui::ScrollArea::vertical()
            .vertical_scroll_offset(self.offset)
            .min_scrolled_height(height)
            .max_height(height);
        ui.spacing_mut().item_spacing.y = 0.0;
        let output = area.show_rows(ui, row::HEIGHT, count, |ui, rows| {
            for index in rows {
                let hit = self.search.hits()[index];
                let matched = self.search.matched_letters(hit);
                let (source, item) = self.search.get(hit);
                let note = source.note(world, item);
                if row::show(ui, item, &matched, &note, index == highlighted).clicked() {
                    self.picked = Some(hit);
                    self.keys.confirms = Some(ui.input(|input| input.modifiers.shift));
                }
            }
        });
        self.offset = output.state.offset.y;
    }

    fn show_footer(&self, ui: &mut Ui, world: &World) {
        let highlighted = self.search.hits().get(self.highlighted());
        let help = match highlighted.map(|it| self.search.get(*it)) {
            Some((source, item)) => source.help(world, item),
            None if self.search.is_done() => "Nothing matches".to_owned(),
            None => String::new(),
        };
        let tally = match self.search.is_done() {
            true => widgets::count(self.search.matches(), "match", "matches"),
            false => "Searching…".to_owned(),
        };
        ui.add_space(4.0);
        let dim = |text: String| egui::Label::new(RichText::new(text).small().weak());
        let size = vec2(ui.available_width(), theme::FIELD);
        ui.allocate_ui_with_layout(
            size,
            egui::Layout::right_to_left(egui::Align::Center),
            |ui| {
                ui.add_space(theme::GAP);
                ui.add(dim(tally));
                ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                    ui.add_space(theme::GAP);
                    ui.add(dim(help).truncate());
                });
            },
        );
    }

    /// What Enter or a click has chosen, and whether Shift was held.
    fn choice(&mut self) -> Option<(Arc<dyn PaletteSource>, PaletteItem, bool)> {
        let is_known = self.picked.is_some() || self.search.is_done();
        let is_shifted = self.keys.confirms.take_if(|_| is_known)?;
        let (source, item) = self
            .search
            .get(*self.search.hits().get(self.highlighted())?);
        (item.is_enabled).then(|| (source.clone(), item.clone(), is_shifted))
    }
}

/// The palette is out of the world meanwhile, so a source that panics closes it.
pub(crate) fn show(context: &egui::Context, world: &mut World) {
    let Some(mut palette) = world.remove_resource::<Palette>() else {
        return;
    };
    let budget = (world.resource::<Time<Real>>().delta() / 4).clamp(BUDGET, MOST_BUDGET);
    let id = egui::Id::new("palette");
    let area = egui::Modal::default_area(id).anchor(Align2::CENTER_TOP, vec2(0.0, 44.0));
    let modal = egui::Modal::new(id)
        .area(area.fade_in(false))
        .backdrop_color(egui::Color32::TRANSPARENT)
        .frame(egui::Frame::popup(&context.style()).inner_margin(6))
        .show(context, |ui| {
            ui.set_width(WIDTH.min(context.content_rect().width() - 32.0).max(64.0));
            palette.show_field(ui);
            palette.search.advance(world, budget);
            palette.show_rows(ui, world);
            palette.show_footer(ui, world);
        });
    if !palette.search.is_done() {
        context.request_repaint();
    }
    let choice = palette.choice();
    if choice.is_none() && !modal.backdrop_response.clicked() {
        return world.insert_resource(palette);
    }
    context.memory_mut(egui::Memory::stop_text_input);
    context.request_repaint();
    if let Some((source, item, is_shifted)) = choice {
        source.choose(world, &item, is_shifted);
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct OpenParams {
    /// What the field starts with, such as `@` for entities.
    #[serde(default)]
    query: String,
}

fn open(world: &mut World, OpenParams { query }: OpenParams) -> Result<(), ActionError> {
    let mut search = Search::new(world, &world.resource::<Sources>().0);
    search.set_query(&query);
    world.resource_mut::<GameInput>().set_focus(false);
    world.insert_resource(Palette {
        query,
        search,
        picked: None,
        keys: Keys::default(),
        offset: 0.0,
        is_new: true,
    });
    Ok(())
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<builtin::Recent>()
        .add_palette_source(builtin::ActionSource)
        .add_palette_source(builtin::EntitySource)
        .add_action(
            Action::new(OPEN, "Command palette…", open)
                .description("Searches commands, entities and assets")
                .shortcut("Ctrl+K")
                .menu("Window", 0)
                .available_if(|world| match Mode::of(world).is_open() {
                    true => Ok(()),
                    false => Err("the editor is closed"),
                }),
        );
}
