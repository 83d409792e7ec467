//! The bevy_ui nodes of the Create menu.

use backstage_undo::Edit;
use bevy::prelude::*;

use super::Components;

#[derive(Clone, Copy)]
pub(super) enum Widget {
    Empty,
    Panel,
    Text,
    Image,
    Button,
}

const PANEL_COLOR: Color = Color::srgba(0.1, 0.11, 0.14, 0.85);
const BUTTON_COLOR: Color = Color::srgb(0.25, 0.28, 0.35);

fn sized(width: f32, height: f32) -> Node {
    Node {
        width: px(width),
        height: px(height),
        ..default()
    }
}

impl Widget {
    /// A root floats near the window's corner, and any other joins its parent's layout.
    pub fn components(self, is_root: bool) -> Components {
        let (mut node, mut components) = match self {
            Self::Empty => (Node::default(), Vec::new()),
            Self::Panel => (
                Node {
                    flex_direction: FlexDirection::Column,
                    padding: UiRect::all(px(12)),
                    row_gap: px(8),
                    ..sized(320.0, 200.0)
                },
                vec![Edit::component(BackgroundColor(PANEL_COLOR))],
            ),
            Self::Text => (Node::default(), vec![Edit::component(Text::new("Text"))]),
            Self::Image => (
                sized(100.0, 100.0),
                vec![Edit::component(ImageNode::solid_color(Color::WHITE))],
            ),
            Self::Button => (
                Node {
                    align_items: AlignItems::Center,
                    justify_content: JustifyContent::Center,
                    ..sized(160.0, 44.0)
                },
                vec![
                    Edit::component(Button),
                    Edit::component(BackgroundColor(BUTTON_COLOR)),
                ],
            ),
        };
        if is_root {
            (node.position_type, node.left, node.top) = (PositionType::Absolute, px(40), px(40));
        }
        components.insert(0, Edit::component(node));
        components
    }

    pub fn children(self) -> Vec<Components> {
        match self {
            Self::Button => vec![vec![
                Edit::component(Name::new("Label")),
                Edit::component(Text::new("Button")),
            ]],
            _ => Vec::new(),
        }
    }
}
