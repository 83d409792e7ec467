//! The values that fit into one row.

use std::{borrow::Cow, sync::Arc};

use backstage_core::ownership::{Owner, Ownership};
use backstage_runtime::attributes::DropdownOf;
use backstage_scene::reflection::is_same;
use backstage_ui::{Drawers, ForEach, icons, theme};
use backstage_undo::{Value, values};
use bevy::{prelude::*, reflect::ReflectKind};
use bevy_inspector_egui::{
    inspector_egui_impls::InspectorEguiImpl,
    reflect_inspector::{Context, InspectorUi},
};
use egui::{Rect, Ui};

use super::{Grid, MIXED, Place, assets, colors, entities, layout, numbers};
use crate::{
    model::{change::Intent, number::Number, parts::assign},
    picker::{Choice, Picker},
};

fn dropdown_of(place: &Place, value: &dyn PartialReflect) -> Option<&'static DropdownOf> {
    (place.hints.dropdown)
        .filter(|it| it.is_for(value) || value.reflect_kind() == ReflectKind::Opaque)
}

impl Grid<'_> {
    pub(super) fn is_leaf(&self, place: &Place, value: &dyn PartialReflect) -> bool {
        value.reflect_kind() == ReflectKind::Opaque
            || Drawers::drawer(self.world, value).is_some()
            || dropdown_of(place, value).is_some()
            || numbers::is_vector(value)
            || value.represents::<Quat>()
            || value.represents::<Rot2>()
            || value.represents::<Option<Entity>>()
            || colors::read(place, value).is_some()
            || assets::asset_type(value.get_represented_type_info()).is_some()
            || self.has_widget_of_the_game(value)
    }

    fn has_widget(&self, value: &dyn PartialReflect) -> bool {
        let info = value.get_represented_type_info();
        info.is_some_and(|it| {
            self.types
                .get_type_data::<InspectorEguiImpl>(it.type_id())
                .is_some()
        })
    }

    /// The widgets that bevy-inspector-egui has for the engine's structs are too tall for a row.
    fn has_widget_of_the_game(&self, value: &dyn PartialReflect) -> bool {
        let owners = self.world.resource::<Ownership>();
        self.has_widget(value) && owners.of_name(value.reflect_type_path()) != Owner::Engine
    }

    /// Fills the area of a row that has just been added, and makes the row taller if need be.
    pub(super) fn leaf(
        &mut self,
        outer: &mut Ui,
        rect: Rect,
        place: &Place,
        value: &mut dyn PartialReflect,
    ) {
        let ui = &mut outer.new_child(
            egui::UiBuilder::new()
                .id(place.id.with("leaf"))
                .max_rect(rect),
        );
        if place.hints.is_read_only {
            ui.disable();
            ui.set_opacity(0.75);
        }
        if let Some(dropdown) = dropdown_of(place, value) {
            self.dropdown(ui, rect, place, value, dropdown);
        } else if let Some(draw) = Drawers::drawer(self.world, value) {
            let mut cell = self.foreign_cell(ui, rect, place);
            let is_changed = draw(&mut cell, self.world, value);
            if let Some(each) = ForEach::take(ui) {
                let change = move |value: &mut dyn PartialReflect, _| {
                    each.apply(value);
                    Some(())
                };
                self.change_at_once(place, Intent::Relative(Arc::new(change)));
            } else if is_changed {
                self.change(place, Intent::MergeOrSet);
            }
            ui.expand_to_include_y(cell.min_rect().bottom());
        } else if let Some(color) = colors::read(place, value) {
            self.color(ui, rect, place, value, color);
        } else if Number::of(value).is_some() {
            self.number(ui, rect, place, value);
        } else if numbers::is_vector(value) {
            self.vector(ui, rect, place, value);
        } else if let Some(rotation) = value.try_downcast_mut() {
            self.rotation(ui, rect, place, rotation);
        } else if let Some(flag) = value.try_downcast_mut::<bool>() {
            if let Some(new) = check_box(
                ui,
                rect,
                place,
                Some(*flag).filter(|_| !self.is_mixed(place)),
            ) {
                *flag = new;
                self.change_at_once(place, Intent::Set);
            }
        } else if let Some(text) = value.try_downcast_mut() {
            self.text(ui, rect, place, text);
        } else if let Some(text) = value.try_downcast_mut::<Cow<'static, str>>() {
            self.text(ui, rect, place, text.to_mut());
        } else if let Some(entity) = entities::read(value) {
            self.entity(ui, rect, place, value, entity);
        } else if let Some(asset) = assets::asset_type(value.get_represented_type_info()) {
            self.asset(ui, rect, place, value, asset);
        } else if self.has_widget(value) {
            self.registered_widget(ui, rect, place, value);
        } else {
            let text = if self.is_mixed(place) {
                MIXED.to_owned()
            } else {
                format!("{value:?}")
            };
            layout::paint_text(ui, rect, &text, theme::colors().text_dim);
        }
        outer.add_space((ui.min_rect().bottom() - rect.bottom()).max(0.0));
    }

    /// The room for widgets of the game's own, which know nothing of mixed values.
    pub(super) fn foreign_cell(&self, ui: &mut Ui, mut rect: Rect, place: &Place) -> Ui {
        if self.is_mixed(place) {
            let dash;
            (dash, rect) = layout::split(rect, 14.0);
            layout::paint_text(ui, dash, MIXED, theme::colors().text_dim);
        }
        let flow = egui::Layout::left_to_right(egui::Align::Center);
        let mut cell = ui.new_child(
            egui::UiBuilder::new()
                .id(place.id)
                .max_rect(rect)
                .layout(flow),
        );
        cell.shrink_clip_rect(Rect::from_x_y_ranges(
            rect.expand(1.0).x_range(),
            ui.clip_rect().y_range(),
        ));
        cell.spacing_mut().item_spacing.x = 4.0;
        cell.spacing_mut().button_padding.y = 0.0;
        cell.spacing_mut().interact_size.x = 40.0;
        cell.spacing_mut().slider_width = (rect.width() - 52.0).max(0.0);
        cell
    }

    fn dropdown(
        &mut self,
        ui: &Ui,
        rect: Rect,
        place: &Place,
        value: &mut dyn PartialReflect,
        dropdown: &DropdownOf,
    ) {
        let choices = dropdown.choices(self.world);
        let is_mixed = self.is_mixed(place);
        let current = choices
            .iter()
            .position(|(_, it)| !is_mixed && is_same(it.as_partial_reflect(), value));
        let text = match (current, value.try_downcast_ref::<String>()) {
            (Some(index), _) => choices[index].0.clone(),
            _ if is_mixed => MIXED.to_owned(),
            (_, Some(text)) if text.is_empty() => "Choose…".to_owned(),
            (_, Some(text)) => format!("{text} (not in the list)"),
            _ => format!("{value:?} (not in the list)"),
        };
        let response = layout::chooser(ui, rect, place, &text, current.is_none());
        let list = || {
            let choice = |(index, (label, value))| {
                Choice::new(label, Value::from(value)).current(current == Some(index))
            };
            choices.into_iter().enumerate().map(choice).collect()
        };
        let chosen: Option<Arc<dyn Reflect>> = Picker::new(&response, "Search").show(list);
        match chosen.map(|it| {
            (
                assign(value, it.as_ref().as_partial_reflect(), self.types),
                it,
            )
        }) {
            Some((Some(()), _)) => self.change_at_once(place, Intent::Set),
            Some((None, given)) => {
                let (label, wanted) = (&place.full_label, values::type_name(value));
                let given = values::type_name(given.as_ref().as_partial_reflect());
                self.outcome.error = Some(format!(
                    "{label} is a `{wanted}`, but its `DropdownOf` lists values of `{given}`"
                ));
            }
            None => {}
        }
    }

    /// A widget from bevy-inspector-egui's registry: its own, or one that the game put there.
    fn registered_widget(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        place: &Place,
        value: &mut dyn PartialReflect,
    ) {
        let before = values::copy(value, self.types);
        let mut cell = ui.new_child(egui::UiBuilder::new().id(place.id).max_rect(rect));
        let mut context = Context {
            world: None,
            queue: None,
        };
        let mut inspector = InspectorUi::new_no_short_circuit(self.types, &mut context);
        let is_flagged = inspector.ui_for_reflect_with_options(
            value,
            &mut cell,
            place.id,
            place.options.unwrap_or(&()),
        );
        ui.expand_to_include_y(cell.min_rect().bottom());
        // Its flag is not to be trusted, where there is a way to compare.
        let is_equal = before
            .filter(|it| values::equal(it.as_partial_reflect(), it.as_partial_reflect()))
            .and_then(|it| it.reflect_partial_eq(value));
        if is_equal.map_or(is_flagged, |is_equal| !is_equal) {
            self.change(place, Intent::MergeOrSet);
        }
    }
}

/// A box at the left of an area, which shows a dash for none. Returns what a click makes it.
pub(super) fn check_box(ui: &Ui, rect: Rect, place: &Place, state: Option<bool>) -> Option<bool> {
    let square = egui::Align2::LEFT_CENTER.align_size_within_rect(egui::Vec2::splat(16.0), rect);
    let (response, is_on) = (
        ui.interact(square, place.id.with("box"), egui::Sense::click()),
        state == Some(true),
    );
    let is_enabled = !place.hints.is_read_only;
    response.widget_info(|| {
        egui::WidgetInfo::selected(
            egui::WidgetType::Checkbox,
            is_enabled,
            is_on,
            &place.full_label,
        )
    });
    let look = ui.style().interact(&response);
    let fill = if is_on {
        theme::colors().selected
    } else {
        look.bg_fill
    };
    ui.painter().rect(
        square,
        theme::CORNER,
        fill,
        look.bg_stroke,
        egui::StrokeKind::Inside,
    );
    if state != Some(false) {
        let icon = if is_on { icons::CHECK } else { icons::MINUS };
        ui.painter().text(
            square.center(),
            egui::Align2::CENTER_CENTER,
            icon,
            theme::body_font(),
            theme::colors().text_strong,
        );
    }
    (response.clicked() && is_enabled).then_some(!is_on)
}
