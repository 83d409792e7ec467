//! Finds the editor's widgets by their labels, in the tree that egui builds for screen readers.

use backstage_core::schedule::{EditorFrame, EditorSystems};
use backstage_ui::Overlay;
use bevy::prelude::*;
use egui::accesskit::Role;

use crate::Harness;

/// Has the editor describe its widgets, for [`widgets`]. A [`Harness`] has it already.
#[derive(Debug, Default)]
pub struct WidgetTreePlugin;

impl Plugin for WidgetTreePlugin {
    fn build(&self, app: &mut App) {
        let enable = |overlay: If<Res<Overlay>>| overlay.context().enable_accesskit();
        app.add_systems(EditorFrame, enable.in_set(EditorSystems::Apply));
    }
}

/// A widget of the editor, as it was last drawn.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Widget {
    /// Its text, or the name that it has for screen readers.
    pub label: String,
    /// What a field holds.
    pub value: Option<String>,
    /// Where it is in the window, in logical pixels.
    pub rect: Rect,
    /// Whether it can be used.
    pub is_enabled: bool,
}

/// The widgets that have a label, from top to bottom. A closed editor has none.
pub fn widgets(world: &World) -> Vec<Widget> {
    let tree = world
        .get_resource::<Overlay>()
        .and_then(|it| it.output().accesskit_update.as_ref());
    let nodes = tree
        .into_iter()
        .flat_map(|it| &it.nodes)
        .filter(|(_, it)| it.role() != Role::TextRun);
    let zoom = world.get_resource::<Overlay>().map_or(1.0, Overlay::zoom);
    let widget = |(_, node): &(_, egui::accesskit::Node)| {
        let bounds = node.bounds()?;
        Some(Widget {
            label: node.label().or(node.value())?.to_owned(),
            value: node.value().map(String::from),
            rect: Rect::new(
                bounds.x0 as f32 * zoom,
                bounds.y0 as f32 * zoom,
                bounds.x1 as f32 * zoom,
                bounds.y1 as f32 * zoom,
            ),
            is_enabled: !node.is_disabled(),
        })
    };
    let mut widgets: Vec<_> = nodes.filter_map(widget).collect();
    widgets.sort_by(|a, b| {
        a.rect
            .min
            .y
            .total_cmp(&b.rect.min.y)
            .then(a.rect.min.x.total_cmp(&b.rect.min.x))
    });
    widgets
}

impl Harness {
    /// The widgets with exactly this label, from top to bottom.
    pub fn find_all(&self, label: &str) -> Vec<Widget> {
        widgets(self.world())
            .into_iter()
            .filter(|it| it.label == label)
            .collect()
    }

    /// The topmost widget with exactly this label.
    #[track_caller]
    pub fn find(&self, label: &str) -> Widget {
        let Some(widget) = self.find_all(label).into_iter().next() else {
            let labels: Vec<_> = widgets(self.world())
                .into_iter()
                .map(|it| it.label)
                .collect();
            panic!("no widget is labelled {label:?}; there are {labels:?}");
        };
        widget
    }

    /// Whether any widget's label has this text in it.
    pub fn shows(&self, text: &str) -> bool {
        widgets(self.world())
            .iter()
            .any(|it| it.label.contains(text))
    }
}
