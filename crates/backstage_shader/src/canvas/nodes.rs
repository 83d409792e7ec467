//! The nodes that are in sight, with their sockets and fields, through egui-snarl.

use std::{
    collections::HashMap,
    sync::atomic::{AtomicU64, Ordering},
};

use backstage_runtime::graph::{InputSource, PortField};
use backstage_ui::{icons, theme, widgets};
use bevy::prelude::*;
use egui::{
    Align2, Color32, Frame, LayerId, Painter, Pos2, Rect, Stroke, Style, Ui, emath::TSTransform,
    vec2,
};
use egui_snarl::{
    InPin, NodeId, OutPin, Snarl,
    ui::{
        BackgroundPattern, NodeLayout, PinPlacement, PinWireInfo, SelectionStyle, SnarlPin,
        SnarlStyle, SnarlViewer, SnarlWidget, WireStyle,
    },
};

use super::{
    LEAST_ZOOM, Work,
    layout::{Layout, Placed, REACH, ROW, WIDTH},
    painting::title_color,
};
use crate::fields;

/// The ids of the nodes that egui-snarl has. It keeps a node's size by its own id, so one stays
/// for as long as it is near the view.
pub(super) struct Shown {
    snarl: Snarl<u32>,
    /// Each with its numbers of inputs and outputs.
    places: HashMap<u32, (NodeId, [usize; 2])>,
    /// Keeps what egui remembers of an earlier one, such as a dragged link, from this one.
    salt: u64,
}

impl Default for Shown {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self {
            snarl: default(),
            places: default(),
            salt: NEXT.fetch_add(1, Ordering::Relaxed),
        }
    }
}

impl Shown {
    /// The one that egui-snarl draws in.
    pub fn layer(&self, ui: &Ui) -> LayerId {
        LayerId::new(ui.layer_id().order, ui.id().with(("nodes", self.salt)))
    }

    /// Returns whether the user has made a link.
    pub fn show(&mut self, ui: &mut Ui, world: &World, layout: &Layout, work: &mut Work) -> bool {
        let near = (work.view.inverse() * work.area).expand(ROW);
        let is_near = |at: &usize| work.is_detailed() && layout.nodes[*at].rect.intersects(near);
        // egui-snarl panics if the socket goes whose link is being dragged.
        let is_held = ui.input(|it| it.pointer.primary_down() || it.pointer.primary_released());
        let counts = |at: &usize| [false, true].map(|it| layout.nodes[*at].ports(it).len());
        let is_intact = |(id, place): (&u32, &(NodeId, _))| {
            layout.positions.get(id).map(counts) == Some(place.1)
        };
        if is_held && !self.places.iter().all(is_intact) {
            *self = default();
        }
        self.places.retain(|id, (place, known)| {
            *known = layout.positions.get(id).map_or(*known, counts);
            let stays = is_held || layout.positions.get(id).is_some_and(is_near);
            stays || self.snarl.remove_node(*place) != *id
        });
        for (at, node) in work.graph.nodes.iter().enumerate() {
            if is_near(&at) {
                self.places
                    .entry(node.id)
                    .or_insert_with(|| (self.snarl.insert_node(Pos2::ZERO, node.id), counts(&at)));
            }
            if let Some(shown) = self
                .places
                .get(&node.id)
                .and_then(|it| self.snarl.get_node_info_mut(it.0))
            {
                shown.pos = layout.nodes[at].rect.min;
            }
        }
        let mut viewer = Viewer {
            world,
            layout,
            work,
            has_linked: false,
            is_escaped: ui.input(|it| it.key_pressed(egui::Key::Escape)),
        };
        let id = self.layer(ui).id;
        ui.spacing_mut().item_spacing = egui::Vec2::ZERO;
        SnarlWidget::new()
            .id(id)
            .style(style())
            .show(&mut self.snarl, &mut viewer, ui);
        viewer.has_linked
    }
}

fn style() -> SnarlStyle {
    SnarlStyle {
        node_layout: Some(NodeLayout::flipped_sandwich()),
        header_drag_space: Some(egui::Vec2::ZERO),
        collapsible: Some(false),
        pin_placement: Some(PinPlacement::Outside { margin: 0.0 }),
        wire_width: Some(2.0),
        bg_frame: Some(Frame::NONE),
        bg_pattern: Some(BackgroundPattern::NoPattern),
        min_scale: Some(LEAST_ZOOM),
        centering: Some(false),
        // It has a selection of its own, which is not used.
        select_stoke: Some(Stroke::NONE),
        select_fill: Some(Color32::TRANSPARENT),
        select_style: Some(SelectionStyle::default()),
        ..default()
    }
}

/// None for a setting.
struct Pin(Option<(Pos2, Color32)>);

impl SnarlPin for Pin {
    fn pin_rect(&self, x: f32, top: f32, _: f32, _: f32) -> Rect {
        match self.0 {
            Some((centre, _)) => Rect::from_center_size(centre, egui::Vec2::splat(2.0 * REACH)),
            // Out of the pointer's reach, which is a few points around even the smallest.
            None => Rect::from_min_size(egui::pos2(x, top - 1e7), egui::Vec2::ZERO),
        }
    }

    fn draw(self, _: &SnarlStyle, _: &Style, rect: Rect, painter: &Painter) -> PinWireInfo {
        if let Some((centre, color)) = self.0 {
            painter.circle(
                centre,
                0.28 * rect.width(),
                color,
                (1.0, theme::colors().chrome),
            );
        }
        PinWireInfo {
            color: self.0.map_or(Color32::TRANSPARENT, |it| it.1),
            style: WireStyle::Bezier3,
        }
    }
}

struct Viewer<'a, 'w> {
    world: &'a World,
    layout: &'a Layout<'a>,
    work: &'a mut Work<'w>,
    has_linked: bool,
    /// egui-snarl takes Escape for a drop.
    is_escaped: bool,
}

impl<'a> Viewer<'a, '_> {
    fn find(&self, id: u32) -> Option<(usize, Placed<'a>)> {
        let at = *self.layout.positions.get(&id)?;
        Some((at, self.layout.nodes[at]))
    }

    /// Paints a port's name, and returns its socket.
    fn show_port(&self, ui: &mut Ui, id: u32, index: usize, is_output: bool) -> Pin {
        ui.allocate_space(vec2(WIDTH, ROW));
        let Some((at, placed)) = self.find(id) else {
            return Pin(None);
        };
        let (node, port) = (&self.work.graph.nodes[at], &placed.ports(is_output)[index]);
        let mut room = placed.row(index, is_output).shrink2(vec2(REACH + 2.0, 0.0));
        if let Some(field) = placed.field(node, index).filter(|_| !is_output) {
            room.max.x = field.left();
        }
        let side = if is_output {
            Align2::RIGHT_CENTER
        } else {
            Align2::LEFT_CENTER
        };
        widgets::paint_line(
            ui.painter(),
            (room, side),
            &port.name,
            theme::body_font(),
            theme::colors().text,
        );
        let socket = || {
            (
                placed.socket(index, is_output),
                self.work.catalog.port_color(node, port),
            )
        };
        Pin(port.type_name.map(|_| socket()))
    }

    fn show_field(&mut self, ui: &mut Ui, id: u32, index: usize) -> Option<()> {
        let (at, placed) = self.find(id)?;
        let (node, port) = (&mut self.work.graph.nodes[at], &placed.ports(false)[index]);
        let place = egui::UiBuilder::new()
            .id_salt((id, index))
            .max_rect(placed.field(node, index)?);
        let ui = &mut ui.new_child(place.layout(egui::Layout::left_to_right(egui::Align::Center)));
        let label = format!("{} {}", node.kind, port.name);
        let source = match port.field {
            PortField::Numbers(count) => {
                let mut values = node.value(port).to_array();
                let (used, unused) = values.split_at_mut(count.clamp(1, 4).into());
                unused.fill(0.0);
                fields::numbers(ui, &label, used).then(|| Some(InputSource::Value(values.into())))
            }
            PortField::Color => {
                let mut color = LinearRgba::from_vec4(node.value(port));
                widgets::color_field(ui, &label, &mut color)
                    .then(|| Some(InputSource::Value(color.to_vec4())))
            }
            PortField::Text => {
                let mut text = node.text(&port.name).to_owned();
                fields::text(ui, &label, &mut text).then_some(Some(InputSource::Text(text)))
            }
            PortField::Image => {
                let mut image = match node.input(&port.name) {
                    Some(InputSource::Image(image)) => Some(image.clone()),
                    _ => None,
                };
                fields::image(ui, self.world, &label, &mut image)
                    .then(|| image.map(InputSource::Image))
            }
            _ => None,
        };
        node.set(&port.name, source?);
        self.work.verb = Some("Edit a node of");
        Some(())
    }
}

impl SnarlViewer<u32> for Viewer<'_, '_> {
    fn title(&mut self, id: &u32) -> String {
        let node = self.find(*id).map(|it| &self.work.graph.nodes[it.0]);
        node.map(|it| it.kind.clone()).unwrap_or_default()
    }

    fn inputs(&mut self, id: &u32) -> usize {
        self.find(*id).map_or(0, |it| it.1.ports(false).len())
    }

    fn outputs(&mut self, id: &u32) -> usize {
        self.find(*id).map_or(0, |it| it.1.ports(true).len())
    }

    fn node_frame(
        &mut self,
        _: Frame,
        _: NodeId,
        _: &[InPin],
        _: &[OutPin],
        _: &Snarl<u32>,
    ) -> Frame {
        Frame::NONE
            .fill(theme::colors().raised)
            .corner_radius(theme::CORNER)
            .inner_margin(egui::Margin {
                bottom: 4,
                ..default()
            })
    }

    fn header_frame(
        &mut self,
        _: Frame,
        _: NodeId,
        _: &[InPin],
        _: &[OutPin],
        _: &Snarl<u32>,
    ) -> Frame {
        Frame::NONE
    }

    fn show_header(
        &mut self,
        node: NodeId,
        _: &[InPin],
        _: &[OutPin],
        ui: &mut Ui,
        snarl: &mut Snarl<u32>,
    ) {
        let (id, colors) = (snarl[node], theme::colors());
        let Some((at, placed)) = self.find(id) else {
            return;
        };
        // One of an unknown kind has no rows to give it its height.
        ui.allocate_space(vec2(WIDTH, placed.kind.map_or(2.0 * ROW, |_| ROW)));
        let top = egui::CornerRadius {
            sw: 0,
            se: 0,
            ..theme::CORNER.into()
        };
        ui.painter()
            .rect_filled(placed.title(), top, title_color(self.work, &placed));
        let room = (
            placed.title().shrink2(vec2(REACH, 0.0)),
            Align2::LEFT_CENTER,
        );
        widgets::paint_line(
            ui.painter(),
            room,
            &self.work.graph.nodes[at].kind,
            theme::strong_font(),
            colors.text_strong,
        );
    }

    fn final_node_rect(&mut self, node: NodeId, _: Rect, ui: &mut Ui, snarl: &mut Snarl<u32>) {
        let (id, colors, painter) = (snarl[node], theme::colors(), ui.painter());
        let Some((_, Placed { rect, .. })) = self.find(id) else {
            return;
        };
        if let Some(problem) = self.work.catalog.problem(id) {
            let text = format!("{} {}", icons::WARNING, widgets::shorten(problem, 200));
            let galley = painter.layout(text, theme::body_font(), colors.error, WIDTH - 8.0);
            let place = Rect::from_min_size(rect.left_bottom() + vec2(4.0, 7.0), galley.size());
            painter.rect_filled(place.expand(3.0), theme::CORNER, colors.chrome);
            painter.galley(place.min, galley, colors.error);
        }
    }

    fn show_input(
        &mut self,
        pin: &InPin,
        ui: &mut Ui,
        snarl: &mut Snarl<u32>,
    ) -> impl SnarlPin + 'static {
        let id = snarl[pin.id.node];
        self.show_field(ui, id, pin.id.input);
        self.show_port(ui, id, pin.id.input, false)
    }

    fn show_output(
        &mut self,
        pin: &OutPin,
        ui: &mut Ui,
        snarl: &mut Snarl<u32>,
    ) -> impl SnarlPin + 'static {
        self.show_port(ui, snarl[pin.id.node], pin.id.output, true)
    }

    fn connect(&mut self, from: &OutPin, to: &InPin, snarl: &mut Snarl<u32>) {
        let source = snarl[from.id.node];
        if !self.is_escaped
            && let Some(((_, output), (at, input))) =
                self.find(source).zip(self.find(snarl[to.id.node]))
            && let Some((output, input)) = output
                .ports(true)
                .get(from.id.output)
                .zip(input.ports(false).get(to.id.input))
        {
            self.work.graph.nodes[at].connect(&input.name, (source, &output.name));
            (self.work.verb, self.has_linked) = (Some("Link nodes of"), true);
        }
    }

    fn current_transform(&mut self, to_global: &mut TSTransform, _: &mut Snarl<u32>) {
        *to_global = self.work.view;
    }
}
