//! The panels, and the dock that arranges them.

mod style;

use backstage_core::{
    action::{Action, ActionAppExt, NoParams},
    session,
};
use bevy::prelude::*;
use egui_dock::{DockArea, DockState, NodeIndex, SurfaceIndex, TabViewer};

use crate::widgets;

/// Where a panel stands in the default layout. Panels that share a slot are tabs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DockSlot {
    /// The large area in the middle.
    Centre,
    /// The column on the left.
    Left,
    /// The column on the right.
    Right,
    /// The strip along the bottom.
    Bottom,
}

/// A tab of the dock. It keeps its state in resources, where actions can reach it too.
#[derive(Clone, Copy, Debug)]
pub struct Panel {
    id: &'static str,
    title: &'static str,
    icon: &'static str,
    slot: DockSlot,
    show: fn(&mut egui::Ui, &mut World),
    is_see_through: bool,
}

impl Panel {
    /// A panel that `show` draws. That can run twice in a frame, the second time without input.
    pub fn new(
        id: &'static str,
        title: &'static str,
        icon: &'static str,
        slot: DockSlot,
        show: fn(&mut egui::Ui, &mut World),
    ) -> Self {
        Self {
            id,
            title,
            icon,
            slot,
            show,
            is_see_through: false,
        }
    }

    /// Gives it no background, so that the game's window shows where it paints nothing. Such a
    /// panel cannot float above others.
    #[must_use]
    pub fn see_through(mut self) -> Self {
        self.is_see_through = true;
        self
    }
}

type Layout = DockState<&'static str>;

#[derive(Resource, Default)]
struct Dock {
    panels: Vec<Panel>,
    /// None until it is first shown, after a reset, and while its panels are being drawn.
    layout: Option<Layout>,
    to_reveal: Vec<&'static str>,
}

/// Brings a panel to the front, opening it again if it was closed. An unknown id is ignored.
pub fn reveal_panel(world: &mut World, id: &'static str) {
    if let Some(mut dock) = world.get_resource_mut::<Dock>() {
        dock.to_reveal.retain(|it| *it != id);
        dock.to_reveal.push(id);
    }
}

pub(crate) fn add(app: &mut App, panel: Panel) {
    let mut dock = app.world_mut().get_resource_or_init::<Dock>();
    dock.panels.push(panel);
    let order = 100 + dock.panels.len() as u32;
    let reveal = move |world: &mut World, _: NoParams| {
        reveal_panel(world, panel.id);
        Ok(())
    };
    app.add_action(
        Action::new(format!("panel.{}", panel.id), panel.title, reveal)
            .description(format!("Shows the {} panel", panel.title))
            .menu("View", order),
    );
}

fn default_layout(panels: &[Panel]) -> Layout {
    let tabs = |slot| {
        panels
            .iter()
            .filter(|it| it.slot == slot)
            .map(|it| it.id)
            .collect::<Vec<_>>()
    };
    let mut layout = Layout::new(tabs(DockSlot::Centre));
    let mut centre = NodeIndex::root();
    for slot in [DockSlot::Right, DockSlot::Bottom, DockSlot::Left] {
        let (tree, tabs) = (layout.main_surface_mut(), tabs(slot));
        if tabs.is_empty() {
            continue;
        }
        if tree.num_tabs() == 0 {
            layout = Layout::new(tabs);
            continue;
        }
        [centre, _] = match slot {
            DockSlot::Right => tree.split_right(centre, 0.745, tabs),
            DockSlot::Bottom => tree.split_below(centre, 0.74, tabs),
            _ => tree.split_left(centre, 0.25, tabs),
        };
    }
    layout
}

fn bring_to_front(layout: &mut Layout, panels: &[Panel], id: &'static str) {
    let Some(panel) = panels.iter().find(|it| it.id == id) else {
        return;
    };
    if layout.find_tab(&id).is_none() {
        let neighbours = panels.iter().filter(|it| it.slot == panel.slot);
        match neighbours.filter_map(|it| layout.find_tab(&it.id)).next() {
            Some((surface, node, _)) => layout[surface][node].append_tab(id),
            None if layout.main_surface().num_tabs() == 0 => layout.push_to_first_leaf(id),
            None => {
                let (tree, root) = (layout.main_surface_mut(), NodeIndex::root());
                match panel.slot {
                    DockSlot::Left => tree.split_left(root, 0.2, vec![id]),
                    DockSlot::Right => tree.split_right(root, 0.75, vec![id]),
                    DockSlot::Bottom => tree.split_below(root, 0.75, vec![id]),
                    DockSlot::Centre => tree.split_above(root, 0.6, vec![id]),
                };
            }
        }
    }
    if let Some(place) = layout.find_tab(&id) {
        layout.set_active_tab(place);
    }
}

struct Viewer<'a> {
    world: &'a mut World,
    panels: &'a [Panel],
    to_close: Option<&'static str>,
}

impl Viewer<'_> {
    fn panel(&self, id: &str) -> Option<&Panel> {
        self.panels.iter().find(|it| it.id == id)
    }
}

impl TabViewer for Viewer<'_> {
    type Tab = &'static str;

    fn id(&mut self, tab: &mut Self::Tab) -> egui::Id {
        egui::Id::new(tab)
    }

    fn title(&mut self, tab: &mut Self::Tab) -> egui::WidgetText {
        let title = self
            .panel(tab)
            .map(|it| format!("{}  {}", it.icon, it.title));
        title.unwrap_or_default().into()
    }

    fn on_tab_button(&mut self, tab: &mut Self::Tab, response: &egui::Response) {
        if let Some(panel) = self.panel(tab) {
            widgets::label_for_tools(response, &format!("{} tab", panel.title));
        }
    }

    fn ui(&mut self, ui: &mut egui::Ui, tab: &mut Self::Tab) {
        // egui's layout asserts on negative sizes, and nothing would be legible anyway.
        if let Some(panel) = self
            .panel(tab)
            .filter(|_| ui.available_size().min_elem() >= 1.0)
        {
            (panel.show)(ui, self.world);
        }
    }

    fn context_menu(
        &mut self,
        ui: &mut egui::Ui,
        tab: &mut Self::Tab,
        _: SurfaceIndex,
        _: NodeIndex,
    ) {
        if ui.button("Close").clicked() {
            self.to_close = Some(tab);
        }
    }

    fn clear_background(&self, tab: &Self::Tab) -> bool {
        !self.panel(tab).is_some_and(|it| it.is_see_through)
    }

    fn allowed_in_windows(&self, tab: &mut Self::Tab) -> bool {
        self.clear_background(tab)
    }

    fn scroll_bars(&self, _: &Self::Tab) -> [bool; 2] {
        [false; 2]
    }
}

pub(crate) fn show(context: &egui::Context, world: &mut World) {
    let mut dock = world.resource_mut::<Dock>();
    let panels = dock.panels.clone();
    let mut layout = dock
        .layout
        .take()
        .unwrap_or_else(|| default_layout(&panels));
    for id in dock.to_reveal.drain(..) {
        bring_to_front(&mut layout, &panels, id);
    }
    let style = style::dock_style(&context.style(), crate::bars::chrome_color(world));
    egui::CentralPanel::default()
        .frame(egui::Frame::NONE)
        .show(context, |ui| {
            let has_room = ui.available_size().min_elem() >= 2.0 * crate::theme::BAR;
            if !has_room || layout.main_surface().num_tabs() == 0 {
                ui.painter()
                    .rect_filled(ui.max_rect(), 0, crate::theme::colors().panel);
                widgets::empty_state(ui, crate::icons::LAYOUT, "Open a panel from the View menu");
            }
            if has_room {
                let mut viewer = Viewer {
                    world,
                    panels: &panels,
                    to_close: None,
                };
                layout.translations.tab_context_menu.eject_button = "Float".into();
                DockArea::new(&mut layout)
                    .style(style)
                    .show_close_buttons(false)
                    .show_leaf_close_all_buttons(false)
                    .show_leaf_collapse_buttons(false)
                    .show_inside(ui, &mut viewer);
                if let Some(place) = viewer.to_close.and_then(|it| layout.find_tab(&it)) {
                    layout.remove_tab(place);
                }
            }
        });
    world.resource_mut::<Dock>().layout = Some(layout);
}

fn describe(world: &mut World) -> Option<DockState<String>> {
    Some(
        world
            .resource::<Dock>()
            .layout
            .as_ref()?
            .map_tabs(ToString::to_string),
    )
}

fn resume(world: &mut World) {
    if let Some(Some(layout)) = session::take::<Option<DockState<String>>>(world, "layout") {
        let mut dock = world.resource_mut::<Dock>();
        let layout =
            layout.filter_map_tabs(|id| dock.panels.iter().map(|it| it.id).find(|it| it == id));
        dock.layout = Some(layout);
    }
}

pub(crate) fn plugin(app: &mut App) {
    session::keep(app, "layout", describe);
    app.init_resource::<Dock>()
        .add_systems(Startup, resume)
        .add_action(
            Action::new("layout.reset", "Reset layout", |world, _: NoParams| {
                world.resource_mut::<Dock>().layout = None;
                Ok(())
            })
            .description("Puts every panel back where it was at first")
            .menu("View", 200),
        );
}
