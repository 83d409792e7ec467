//! Draws the rows that are in sight, and answers the pointer and the keyboard.

mod dropping;
mod entity_row;
mod headings;
mod keys;
mod renaming;
mod search_bar;

use backstage_core::{entities::parent, selection::Selection};
use backstage_ui::{
    context_menu_items, icons, theme,
    widgets::{self, ListRow},
};
use backstage_undo::Documents;
use bevy::prelude::*;
use egui::{Popup, PopupCloseBehavior, Sense, SetOpenCommand, Ui};

use self::{dropping::Dropping, renaming::Renaming};
use crate::{
    actions::{Exchange, Request},
    model::{Item, Row, Tree},
};

#[derive(Resource, Default)]
pub(crate) struct Hierarchy {
    tree: Tree,
    search: String,
    /// The entity that was selected last and its parent, as they were when the panel last saw them.
    seen: Option<(Entity, Option<Entity>)>,
    /// The row that the arrow keys go on from.
    cursor: Option<Item>,
    /// A row to scroll to.
    wanted: Option<Item>,
    has_keyboard: bool,
    opens_menu: bool,
    selects_found: bool,
    renaming: Option<Renaming>,
    dropping: Dropping,
    /// How far the list is scrolled.
    offset: f32,
}

pub(crate) fn show(ui: &mut Ui, world: &mut World) {
    world.resource_scope(|world, mut panel: Mut<Hierarchy>| panel.show(ui, world));
}

impl Hierarchy {
    fn show(&mut self, ui: &mut Ui, world: &mut World) {
        let requests = std::mem::take(&mut world.resource_mut::<Exchange>().requests);
        self.follow_focus(ui);
        let was_searching = self.tree.is_searching();
        let enters_list = self.show_search_bar(ui, world, requests.contains(&Request::Search));
        headings::show_way_back(ui, world);
        self.tree.update(world, &self.search);
        for request in requests {
            self.serve(world, request);
        }
        if was_searching != self.tree.is_searching() {
            // The selection is found again in the other list.
            (self.seen, self.offset) = (None, 0.0);
        }
        self.follow_selection(world);
        self.show_tally(ui, world);
        match enters_list {
            true => self.enter_list(world),
            false => self.answer_keys(ui, world),
        }
        self.show_list(ui, world);
        world.resource_mut::<Exchange>().is_in_results =
            self.has_keyboard && self.tree.is_searching();
    }

    fn serve(&mut self, world: &mut World, request: Request) {
        match request {
            Request::Rename => self.begin_renaming(world),
            Request::Search => {}
            Request::SelectFound => self.selects_found = true,
            Request::FoldAll => self.tree.fold_everything(),
            Request::UnfoldAll => self.tree.unfold_everything(world),
        }
        self.tree.update(world, &self.search);
    }

    /// Brings the selected entity into sight if it was selected elsewhere, or has been moved.
    fn follow_selection(&mut self, world: &mut World) {
        let before = self.seen;
        self.note_selection(world);
        if self.seen != before {
            self.cursor = self.seen.map(|(entity, _)| Item::Entity(entity));
            self.wanted = self.cursor;
            if let Some((entity, _)) = self.seen.filter(|_| !self.tree.is_searching()) {
                self.tree.reveal(world, entity);
                // A prefab that is opened shows what it is made of.
                if Documents::isolated(world).is_some() && parent(world, entity).is_none() {
                    self.tree.set_open(world, Item::Entity(entity), true);
                }
                self.tree.lay_out(world);
            }
        }
    }

    fn note_selection(&mut self, world: &World) {
        self.seen = Selection::primary(world).map(|it| (it, parent(world, it)));
    }

    /// Selects from within the panel, which therefore stays where it is.
    fn select(&mut self, world: &mut World, cursor: Option<Item>, entities: Vec<Entity>) {
        Selection::set(world, entities);
        self.note_selection(world);
        self.cursor = cursor;
    }

    /// The entities of the rows from one to that of the entity that was selected last. That one
    /// comes last again, so the next range starts from it too.
    fn range_to(&self, world: &World, item: Item) -> Vec<Entity> {
        let anchor = Selection::primary(world).map(Item::Entity);
        let [from, to] = [Some(item), anchor].map(|it| self.tree.position(world, it?));
        match from.zip(to) {
            Some((from, to)) if from <= to => self.tree.entities(world, from..=to),
            Some((from, to)) => self.tree.entities(world, (to..=from).rev()),
            None => item.entity().into_iter().collect(),
        }
    }

    /// Scrolls to the row that is wanted: just far enough for one nearby, else to the middle.
    fn scroll(&mut self, world: &World, height: f32) {
        let wanted = self.wanted.take();
        if let Some(index) = wanted.and_then(|it| self.tree.position(world, it)) {
            let top = index as f32 * theme::ROW;
            let nearest = self.offset.max(top + theme::ROW - height).min(top);
            let is_near = (nearest - self.offset).abs() <= 2.0 * theme::ROW;
            self.offset = if is_near { nearest } else { top - height / 2.0 };
        }
        let all = (self.tree.len() + 1) as f32 * theme::ROW;
        self.offset = self.offset.min(all - height).max(0.0);
    }

    fn show_list(&mut self, ui: &mut Ui, world: &mut World) {
        let area = ui.available_rect_before_wrap();
        let background = ui.interact(area, ui.id().with("background"), Sense::CLICK);
        if self.tree.len() == 0 && !self.tree.is_busy() {
            let advice = "Nothing is found. Search by name, by tag:enemy or by has:Light.";
            widgets::empty_state(ui, icons::MAGNIFYING_GLASS, advice);
        }
        self.offset += dropping::scroll_near_edges(ui, area);
        self.scroll(world, area.height());
        ui.spacing_mut().item_spacing.y = 0.0;
        let list = egui::ScrollArea::vertical()
            .auto_shrink(false)
            .min_scrolled_height(0.0)
            .vertical_scroll_offset(self.offset);
        // One row more, so that there is always room to drop at the top level.
        let output = list.show_rows(ui, theme::ROW, self.tree.len() + 1, |ui, range| {
            let rows: Vec<_> = range.filter_map(|it| self.tree.row(world, it)).collect();
            for row in rows {
                self.show_row(ui, world, row);
            }
            ui.cursor().top()
        });
        self.offset = output.state.offset.y;
        self.offer_drop_below(ui, world, area.with_min_y(output.inner));
        self.end_unseen_renaming(world);
        dropping::paint_dragged_entities(ui, world);

        if background.clicked() || background.secondary_clicked() {
            self.select(world, None, Vec::new());
        }
        // Not a row's own, which would close when the game pushes that row out of sight.
        let opens = std::mem::take(&mut self.opens_menu) || background.secondary_clicked();
        // The click that moves it to another row would otherwise close it.
        let closing = match opens {
            true => PopupCloseBehavior::IgnoreClicks,
            false => PopupCloseBehavior::CloseOnClick,
        };
        Popup::context_menu(&background)
            .close_behavior(closing)
            .open_memory(opens.then_some(SetOpenCommand::Bool(true)))
            .show(|ui| context_menu_items(ui, world));
    }

    fn show_row(&mut self, ui: &mut Ui, world: &mut World, row: Row) {
        let was_toggled = match row.item {
            Item::Group(group) => self.show_heading(ui, world, row, group),
            Item::Entity(entity) => self.show_entity(ui, world, row, entity),
            Item::Gone(scene, position) => {
                let look = ListRow::new(icons::GHOST, self.tree.name_of_gone(scene, position))
                    .in_tree(row.depth, None)
                    .dim(true);
                let (response, _) = look.show(ui, ui.id().with(row.item), Sense::hover());
                response.on_hover_text("In the scene's file, but the game has despawned it. Reset scene brings it back.");
                false
            }
        };
        if was_toggled {
            let is_deep = ui.input(|input| input.modifiers.alt);
            self.set_open(world, row.item, row.is_open == Some(false), is_deep);
            ui.ctx().request_repaint();
        }
    }

    fn set_open(&mut self, world: &mut World, item: Item, is_open: bool, is_deep: bool) {
        match is_deep {
            true => self.tree.set_all_open(world, item, is_open),
            false => self.tree.set_open(world, item, is_open),
        }
    }
}
