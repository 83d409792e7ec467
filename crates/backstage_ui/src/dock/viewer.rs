//! Draws the tabs and their panels, and notes what the user asks of them.

use bevy::prelude::*;
use egui_dock::{NodeIndex, SurfaceIndex, TabViewer};

use super::Panel;
use crate::{guarded, widgets};

/// What the user has done to the tabs in one pass, each by its panel's id.
#[derive(Default)]
pub(super) struct Requests {
    pub is_tab_pressed: bool,
    pub close: Option<String>,
    pub toggle_maximised: Option<String>,
    pub hovered: Option<String>,
}

pub(super) struct Viewer<'a> {
    pub world: &'a mut World,
    pub panels: &'a [Panel],
    pub is_maximised: bool,
    pub requests: Requests,
}

impl<'a> Viewer<'a> {
    fn panel(&self, id: &str) -> Option<&'a Panel> {
        self.panels.iter().find(|it| it.id == id)
    }
}

impl TabViewer for Viewer<'_> {
    type Tab = String;

    fn id(&mut self, tab: &mut String) -> egui::Id {
        egui::Id::new(tab)
    }

    fn title(&mut self, tab: &mut String) -> egui::WidgetText {
        let title = self
            .panel(tab)
            .map(|it| format!("{}  {}", it.icon, it.title));
        title.unwrap_or_default().into()
    }

    fn on_tab_button(&mut self, tab: &mut String, response: &egui::Response) {
        self.requests.is_tab_pressed |= response.is_pointer_button_down_on();
        if let Some(panel) = self.panel(tab) {
            widgets::label_for_tools(response, &format!("{} tab", panel.title));
        }
        if response.contains_pointer() {
            self.requests.hovered = Some(tab.clone());
        }
        if response.double_clicked() {
            self.requests.toggle_maximised = Some(tab.clone());
        } else if response.middle_clicked() {
            self.requests.close = Some(tab.clone());
        }
    }

    fn ui(&mut self, ui: &mut egui::Ui, tab: &mut String) {
        // egui's layout asserts on negative sizes, and nothing would be legible anyway.
        let has_room = ui.available_size().min_elem() >= 1.0;
        let Some(panel) = self.panel(tab).filter(|_| has_room) else {
            return;
        };
        if ui.rect_contains_pointer(ui.max_rect()) {
            self.requests.hovered = Some(tab.clone());
        }
        guarded::panel(ui, self.world, &panel.title, &panel.show);
    }

    fn context_menu(&mut self, ui: &mut egui::Ui, tab: &mut String, _: SurfaceIndex, _: NodeIndex) {
        let label = if self.is_maximised {
            "Restore"
        } else {
            "Maximise"
        };
        if ui.button(label).clicked() {
            self.requests.toggle_maximised = Some(tab.clone());
        }
        if ui.button("Close").clicked() {
            self.requests.close = Some(tab.clone());
        }
    }

    fn clear_background(&self, tab: &String) -> bool {
        !self.panel(tab).is_some_and(|it| it.is_see_through)
    }

    fn allowed_in_windows(&self, tab: &mut String) -> bool {
        self.clear_background(tab) && !self.is_maximised
    }

    fn scroll_bars(&self, _: &String) -> [bool; 2] {
        [false; 2]
    }
}
