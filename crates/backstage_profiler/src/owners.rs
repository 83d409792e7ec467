//! Whose code a system is, as both panels show it and filter by it.

use backstage_core::ownership::Owner;
use backstage_ui::{theme, widgets};
use egui::{Color32, Ui, text::LayoutJob};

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
            let (is_on, colors, mut text) =
                (self.has(owner), theme::colors(), LayoutJob::default());
            let format = |color| egui::TextFormat::simple(theme::body_font(), color);
            text.append(
                "●",
                0.0,
                format(if is_on {
                    color(owner)
                } else {
                    colors.control_hovered
                }),
            );
            text.append(
                name(owner),
                4.0,
                format(if is_on { colors.text } else { colors.text_dim }),
            );
            let response = widgets::toggle(ui, is_on, text);
            widgets::label_for_tools(
                &response,
                &format!("List {} systems", name(owner).to_lowercase()),
            );
            if response.clicked() {
                self.0.retain(|it| *it != owner);
                self.0.extend((!is_on).then_some(owner));
            }
        }
    }
}
