//! The searchable list of the nodes that can be added.

use backstage_runtime::graph::{NodeKind, Port};
use backstage_ui::{
    theme,
    widgets::{self, ListRow},
};
use bevy::math::Vec2;
use egui::{Key, Popup, PopupCloseBehavior, Pos2, Sense, Ui};

use super::{
    NodeCanvas, Work,
    layout::{ROW, WIDTH},
};

const ROWS: f32 = 10.0;

pub(super) struct AddMenu {
    /// On the screen.
    corner: Pos2,
    /// Where in the graph the node goes, unless that is the middle of the view.
    place: Option<Pos2>,
    /// The socket that it is to be linked to: a node, a port, and whether that is an output.
    link: Option<(u32, String, bool)>,
    search: String,
    /// The row that Enter takes.
    cursor: usize,
    is_new: bool,
}

fn sockets(kind: &NodeKind, is_output: bool) -> impl Iterator<Item = &Port> {
    let ports = if is_output {
        &kind.outputs
    } else {
        &kind.inputs
    };
    ports.iter().filter(|it| it.type_name.is_some())
}

impl AddMenu {
    pub fn new(corner: Pos2, place: Option<Pos2>, link: Option<(u32, String, bool)>) -> Self {
        Self {
            corner,
            place,
            link,
            search: String::new(),
            cursor: 0,
            is_new: true,
        }
    }

    /// Those whose names start with the search come first.
    fn offers<'a>(&self, kinds: &'a [NodeKind]) -> Vec<&'a NodeKind> {
        let can_link = |kind| {
            self.link
                .as_ref()
                .is_none_or(|it| sockets(kind, !it.2).next().is_some())
        };
        let is_found = |kind: &NodeKind| {
            widgets::matches_search(&format!("{} {}", kind.name, kind.category), &self.search)
        };
        let mut offers = Vec::from_iter(kinds.iter().filter(|it| can_link(it) && is_found(it)));
        let start = self.search.trim().to_lowercase();
        offers.sort_by_key(|it| {
            (
                it.name.to_lowercase() != start,
                !it.name.to_lowercase().starts_with(&start),
            )
        });
        offers
    }

    fn show<'a>(&mut self, ui: &mut Ui, kinds: &'a [NodeKind]) -> Option<&'a NodeKind> {
        let pressed = |key| ui.input_mut(|it| it.consume_key(egui::Modifiers::NONE, key));
        let (step, is_entered) = (
            isize::from(pressed(Key::ArrowDown)) - isize::from(pressed(Key::ArrowUp)),
            pressed(Key::Enter),
        );
        let field = widgets::search_field(ui, &mut self.search, "Search nodes", 260.0);
        field.request_focus();
        let offers = self.offers(kinds);
        self.cursor = if field.changed() {
            0
        } else {
            self.cursor.saturating_add_signed(step)
        };
        self.cursor = self.cursor.min(offers.len().saturating_sub(1));
        let mut chosen = offers.get(self.cursor).filter(|_| is_entered);
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = egui::ScrollArea::vertical()
            .auto_shrink(false)
            .max_height(ROWS * theme::ROW);
        area.min_scrolled_height(ROWS * theme::ROW).show(ui, |ui| {
            for (index, kind) in offers.iter().enumerate() {
                let row = ListRow::new("", &kind.name)
                    .note(&kind.category)
                    .selected(index == self.cursor);
                let (response, _) = row.show(ui, ui.id().with(index), Sense::CLICK);
                if index == self.cursor && (step != 0 || field.changed()) {
                    response.scroll_to_me(None);
                }
                if response.clicked() {
                    chosen = Some(kind);
                } else if !kind.description.is_empty() {
                    response.on_hover_text(&kind.description);
                }
            }
        });
        chosen.copied()
    }

    /// Adds the node, linked by a port of the socket's type if it has one, and returns its id.
    fn add(self, kind: &NodeKind, work: &mut Work) -> u32 {
        let middle = work.in_graph(work.area.center()) - egui::vec2(WIDTH / 2.0, 2.0 * ROW);
        let mut place = self.place.unwrap_or(middle).round();
        if self.link.as_ref().is_some_and(|it| !it.2) {
            place.x -= WIDTH;
        }
        let mut place = Vec2::new(place.x, place.y);
        while work.graph.nodes.iter().any(|it| it.position == place) {
            place += ROW;
        }
        let id = work.graph.add(&kind.name, place).id;
        if let Some((other, port, is_output)) = self.link {
            let theirs = work
                .graph
                .node(other)
                .and_then(|node| work.catalog.kinds().iter().find(|it| it.name == node.kind));
            let type_name = theirs.and_then(|kind| {
                sockets(kind, is_output)
                    .find(|it| it.name == port)?
                    .type_name
            });
            if let Some(own) = sockets(kind, !is_output).min_by_key(|it| it.type_name != type_name)
            {
                let [from, to] = [(other, &port[..]), (id, &own.name[..])];
                let (from, to) = if is_output { (from, to) } else { (to, from) };
                work.graph.node_mut(to.0).map(|it| it.connect(to.1, from));
            }
        }
        id
    }
}

impl NodeCanvas {
    pub(super) fn show_menu(&mut self, ui: &Ui, work: &mut Work) {
        let Some(mut menu) = self.menu.take() else {
            return;
        };
        // The click that has opened it is outside of it.
        let closing = match std::mem::take(&mut menu.is_new) {
            true => PopupCloseBehavior::IgnoreClicks,
            false => PopupCloseBehavior::CloseOnClickOutside,
        };
        let mut is_open = true;
        let popup = Popup::new(
            ui.id().with("add"),
            ui.ctx().clone(),
            menu.corner,
            ui.layer_id(),
        );
        let popup = popup
            .open_bool(&mut is_open)
            .close_behavior(closing)
            .width(260.0);
        match popup
            .show(|ui| menu.show(ui, work.catalog.kinds()))
            .and_then(|it| it.inner)
        {
            Some(kind) => {
                (self.selected, work.verb) = ([menu.add(kind, work)].into(), Some("Add a node to"))
            }
            None => self.menu = is_open.then_some(menu),
        }
    }
}
