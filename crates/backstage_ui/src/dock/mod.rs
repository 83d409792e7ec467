//! The panels, and the dock that arranges them.

mod actions;
mod dragging;
mod files;
mod layout;
mod panel;
mod placing;
mod style;
mod viewer;

use std::sync::Arc;

use backstage_core::{
    action::{Action, ActionAppExt, NoParams},
    session,
};
use bevy::prelude::*;
use egui_dock::{DockArea, DockState};

pub(crate) use files::{LAYOUT_EXTENSION, Layouts};
use layout::Layout;
pub use panel::{DockSlot, Panel};
use viewer::{Requests, Viewer};

use crate::{icons, theme, widgets};

/// A floating window takes a few passes to find its size.
const SETTLING_PASSES: u8 = 4;

type State = DockState<String>;

#[derive(Resource, Default)]
struct Dock {
    panels: Arc<Vec<Panel>>,
    /// How the panels stood when that was last looked at. None for the default.
    layout: Option<Layout>,
    /// None until it is built from `layout`, and while its panels are being drawn.
    state: Option<State>,
    /// A panel has replaced the layout, so the state that is being drawn is out of date.
    is_replaced: bool,
    /// The passes left until the state, which may have changed, is looked at.
    settling: u8,
    /// Whether a difference from `layout` would be the user's doing, and so worth saving.
    is_touched: bool,
    to_reveal: Vec<String>,
    maximised: Option<String>,
    dragging: dragging::Dragging,
    hovered: Option<String>,
    last_clicked: Option<String>,
}

impl Dock {
    fn has(&self, id: &str) -> bool {
        self.panels.iter().any(|it| it.id == id)
    }

    fn replace(&mut self, layout: Option<Layout>) {
        (self.layout, self.state, self.maximised) = (layout, None, None);
        (self.is_replaced, self.is_touched) = (true, false);
        self.to_reveal.clear();
    }

    fn touch(&mut self) {
        (self.is_touched, self.settling) = (true, SETTLING_PASSES);
    }

    /// Takes the state out, with the panels that were asked for in front.
    fn take_state(&mut self) -> State {
        let mut state = self.state.take().unwrap_or_else(|| {
            self.settling = SETTLING_PASSES;
            match &self.layout {
                Some(layout) => layout.build(&self.panels),
                None => placing::default_state(&self.panels),
            }
        });
        for id in std::mem::take(&mut self.to_reveal) {
            placing::bring_to_front(&mut state, &self.panels, &id);
            self.touch();
        }
        state
    }

    /// How the panels stand now.
    fn current(world: &mut World) -> Layout {
        let context = world
            .get_resource::<crate::Overlay>()
            .map(|it| it.context().clone());
        let dock = world.resource_mut::<Self>().into_inner();
        match (&dock.state, &dock.layout) {
            (Some(state), _) => Layout::of(state, &dock.panels, context.as_ref()),
            (None, Some(layout)) => layout.clone(),
            (None, None) => Layout::of(&placing::default_state(&dock.panels), &dock.panels, None),
        }
    }
}

/// Brings a panel to the front, opening it again if it was closed. Another that is maximised is
/// restored. An unknown id is ignored.
pub fn reveal_panel(world: &mut World, id: &str) {
    if let Some(mut dock) = world.get_resource_mut::<Dock>().filter(|it| it.has(id)) {
        dock.maximised.take_if(|it| it != id);
        dock.to_reveal.retain(|it| it != id);
        dock.to_reveal.push(id.to_owned());
    }
}

/// Has a panel fill the dock, or restores the layout if it does already. An unknown id is ignored.
pub fn toggle_maximised(world: &mut World, id: &str) {
    reveal_panel(world, id);
    if let Some(mut dock) = world.get_resource_mut::<Dock>().filter(|it| it.has(id)) {
        dock.maximised = dock.maximised.is_none().then(|| id.to_owned());
    }
}

/// The id of the panel that fills the dock, if one does.
pub fn maximised_panel(world: &World) -> Option<&str> {
    world.get_resource::<Dock>()?.maximised.as_deref()
}

/// The id of the panel that was last clicked in.
pub fn focused_panel(world: &World) -> Option<&str> {
    world.get_resource::<Dock>()?.last_clicked.as_deref()
}

pub(crate) fn add(app: &mut App, panel: Panel) {
    let mut dock = app.world_mut().get_resource_or_init::<Dock>();
    let panels = Arc::make_mut(&mut dock.panels);
    panels.retain(|it| it.id != panel.id);
    let place = panels.partition_point(|it| !it.is_early);
    panels.insert(place, panel.clone());
    // Those that are seldom needed come last.
    let order = if panel.is_open_at_first { 100 } else { 150 } + panels.len() as u32;
    let id = panel.id.clone();
    let reveal = move |world: &mut World, _: NoParams| {
        reveal_panel(world, &id);
        Ok(())
    };
    let action = Action::new(format!("panel.{}", panel.id), &panel.title, reveal)
        .description(format!("Shows the {} panel", panel.title))
        .menu("View", order);
    app.add_action(panel.shortcut.into_iter().fold(action, Action::shortcut));
}

fn draw(ui: &mut egui::Ui, state: &mut State, viewer: &mut Viewer) {
    let has_room = ui.available_size().min_elem() >= 2.0 * theme::BAR;
    if !has_room || state.main_surface().num_tabs() == 0 {
        (ui.painter()).rect_filled(ui.max_rect(), 0, theme::colors().panel);
        widgets::empty_state(ui, icons::LAYOUT, "Open a panel from the View menu");
    }
    if !has_room {
        return;
    }
    let whole = ui.max_rect();
    let style = style::dock_style(ui.style(), crate::bars::chrome_color(viewer.world));
    state.translations.tab_context_menu.eject_button = "Float".into();
    let mut dragging = viewer.world.resource::<Dock>().dragging;
    let id = dragging.dock_id(state);
    DockArea::new(state)
        .id(id)
        .style(style)
        .draggable_tabs(!viewer.is_maximised)
        .show_close_buttons(false)
        .show_leaf_close_all_buttons(false)
        .show_leaf_collapse_buttons(false)
        .show_inside(ui, viewer);
    dragging.follow(ui.ctx(), state, viewer.requests.is_tab_pressed);
    viewer.world.resource_mut::<Dock>().dragging = dragging;
    if viewer.is_maximised {
        let corner = whole.right_top() + egui::vec2(-theme::BAR, 3.0);
        let place = egui::Rect::from_min_size(corner, egui::Vec2::splat(theme::FIELD));
        let button = widgets::IconButton::new(icons::CORNERS_IN, "Restore layout").small();
        if ui
            .put(place, button)
            .on_hover_text("Restore layout")
            .clicked()
        {
            viewer.requests.toggle_maximised = state.iter_all_tabs().next().map(|it| it.1.clone());
        }
    }
}

pub(crate) fn show(context: &egui::Context, world: &mut World) {
    let mut dock = world.resource_mut::<Dock>();
    let (panels, mut state) = (dock.panels.clone(), dock.take_state());
    let mut alone = dock.maximised.clone().map(|it| State::new(vec![it]));
    dock.is_replaced = false;
    let mut viewer = Viewer {
        world,
        panels: &panels,
        is_maximised: alone.is_some(),
        requests: Requests::default(),
    };
    egui::CentralPanel::default()
        .frame(egui::Frame::NONE)
        .show(context, |ui| {
            draw(ui, alone.as_mut().unwrap_or(&mut state), &mut viewer)
        });

    let requests = viewer.requests;
    let mut dock = world.resource_mut::<Dock>();
    if let Some(place) = requests.close.and_then(|it| state.find_tab(&it)) {
        state.remove_tab(place);
        dock.maximised = None;
    }
    let pointer = context.input(|input| input.pointer.clone());
    if pointer.any_pressed() && requests.hovered.is_some() {
        dock.last_clicked.clone_from(&requests.hovered);
    }
    dock.hovered = requests.hovered;
    if !dock.is_replaced {
        dock.state = Some(state);
        if pointer.any_released() {
            dock.touch();
        }
    }
    if dock.settling > 0 && !pointer.any_down() {
        dock.settling -= 1;
        context.request_repaint();
        if dock.settling == 0 {
            take_note(world);
        }
    }
    if let Some(id) = requests.toggle_maximised {
        toggle_maximised(world, &id);
    }
    files::save(world);
}

/// Brings the layout up to date with the state, and has it saved if the user has changed it.
fn take_note(world: &mut World) {
    let now = Some(Dock::current(world));
    let mut dock = world.resource_mut::<Dock>();
    let is_changed = std::mem::take(&mut dock.is_touched) && dock.layout != now;
    dock.layout.clone_from(&now);
    if is_changed {
        world.resource_mut::<Layouts>().set_current(now);
    }
}

/// Called while the overlay is still there. Its next context would not know where windows float.
pub(crate) fn close(world: &mut World) {
    take_note(world);
    world.resource_mut::<Dock>().state = None;
}

fn resume(world: &mut World) {
    let saved = files::load(world);
    let carried = session::take::<Option<Layout>>(world, "layout").flatten();
    world.resource_mut::<Dock>().layout = saved.or(carried);
}

pub(crate) fn plugin(app: &mut App) {
    session::keep(app, "layout", |world| {
        let is_shown = world.resource::<Dock>().state.is_some();
        is_shown.then(|| Dock::current(world))
    });
    let mut dock = app.world_mut().get_resource_or_init::<Dock>();
    for panel in Arc::make_mut(&mut dock.panels) {
        panel.is_early = true;
    }
    app.add_systems(Startup, resume)
        .add_plugins((files::plugin, actions::plugin));
}
