//! Whose code a system is, as both panels show it and filter by it.

use backstage_core::ownership::Owner;
use backstage_ui::{theme, widgets};
use egui::{Color32, RichText, Ui};

const ALL: [Owner; 4] = [Owner::Game, Owner::Library, Owner::Engine, Owner::Editor];

pub(crate) fn name(owner: Owner) -> &'static str {
    match owner {
        Owner::Game => "Game",
        Owner::Library => "Library",
        Owner::Engine => "Engine",
        Owner::Editor => "Editor",
    }
}

pub(crate) fn color(owner: Owner) -> Color32 {
    let colors = theme::colors();
    match owner {
        Owner::Game => colors.accent,
        Owner::Library => colors.sensor,
        Owner::Engine => colors.axes[1],
        Owner::Editor => colors.text_dim,
    }
}

/// The owners whose systems are shown.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Owners(pub Vec<Owner>);

impl Owners {
    pub fn all() -> Self {
        Self(ALL.into())
    }

    pub fn has(&self, owner: Owner) -> bool {
        self.0.contains(&owner)
    }

    /// A button for each, which is also the key to its colour.
    pub fn show(&mut self, ui: &mut Ui) {
        for owner in ALL {
            let (is_on, colors) = (self.has(owner), theme::colors());
            let text = RichText::new(format!("    {}", name(owner)));
            let response = widgets::toggle(
                ui,
                is_on,
                text.color(if is_on { colors.text } else { colors.text_dim }),
            );
            let dot = response.rect.left_center() + egui::vec2(11.0, 0.0);
            (ui.painter()).circle_filled(
                dot,
                3.5,
                if is_on {
                    color(owner)
                } else {
                    colors.control_hovered
                },
            );
            let label = format!("List {} systems", name(owner).to_lowercase());
            widgets::label_for_tools(&response, &label);
            if response.clicked() {
                self.0.retain(|it| *it != owner);
                self.0.extend((!is_on).then_some(owner));
            }
        }
    }
}
