//! The values that fit into one row.

use std::borrow::Cow;

use backstage_scene::reflection;
use backstage_ui::{Drawers, icons, theme, widgets};
use backstage_undo::values;
use bevy::{prelude::*, reflect::ReflectKind};
use bevy_inspector_egui::{
    inspector_egui_impls::InspectorEguiImpl,
    reflect_inspector::{Context, InspectorUi},
};
use egui::{Rect, Ui};

use super::{Grid, Place, layout, numbers};

/// A colour that a swatch can show. One brighter than white is shown as its numbers instead.
fn as_color(value: &dyn PartialReflect) -> Option<Srgba> {
    let color = (value.try_downcast_ref::<Color>().copied())
        .or_else(|| value.try_downcast_ref::<Srgba>().map(|it| (*it).into()))
        .or_else(|| {
            value
                .try_downcast_ref::<LinearRgba>()
                .map(|it| (*it).into())
        });
    color
        .map(Srgba::from)
        .filter(|it| it.to_vec4().max_element() <= 1.001)
}

fn set_color(value: &mut dyn PartialReflect, color: Srgba) {
    if let Some(value) = value.try_downcast_mut::<Color>() {
        *value = color.into();
    } else if let Some(value) = value.try_downcast_mut::<LinearRgba>() {
        *value = color.into();
    } else if let Some(value) = value.try_downcast_mut::<Srgba>() {
        *value = color;
    }
}

impl<'a> Grid<'a> {
    pub(super) fn is_leaf(&self, value: &dyn PartialReflect) -> bool {
        value.reflect_kind() == ReflectKind::Opaque
            || Drawers::drawer(self.world, value).is_some()
            || numbers::is_vector(value)
            || value.represents::<Quat>()
            || as_color(value).is_some()
            || value
                .get_represented_type_info()
                .is_some_and(reflection::is_handle)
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
        let path = value.reflect_type_path();
        !path.starts_with("bevy_") && !path.starts_with("glam::") && self.has_widget(value)
    }

    pub(super) fn leaf(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        place: &Place,
        value: &mut dyn PartialReflect,
    ) {
        if let Some(draw) = Drawers::drawer(self.world, value) {
            if draw(&mut layout::cell(ui, rect, place.id), self.world, value) {
                self.change(place);
            }
        } else if numbers::is_number(value) {
            self.number(ui, rect, place, value);
        } else if numbers::is_vector(value) {
            self.vector(ui, rect, place, value);
        } else if let Some(rotation) = value.try_downcast_mut() {
            self.rotation(ui, rect, place, rotation);
        } else if let Some(flag) = value.try_downcast_mut() {
            self.flag(ui, rect, place, flag);
        } else if let Some(text) = value.try_downcast_mut() {
            self.text(ui, rect, place, text);
        } else if let Some(text) = value.try_downcast_mut::<Cow<'static, str>>() {
            self.text(ui, rect, place, text.to_mut());
        } else if let Some(entity) = value.try_downcast_mut() {
            self.entity(ui, rect, place, entity);
        } else if let Some(handle) = reflection::as_handle(value) {
            self.handle(ui, rect, place, value, &handle);
        } else if let Some(color) = as_color(value) {
            self.color(ui, rect, place, value, color);
        } else if self.has_widget(value) {
            self.registered_widget(ui, rect, place, value);
        } else {
            layout::paint_text(ui, rect, &format!("{value:?}"), theme::colors().text_dim);
        }
    }

    fn flag(&mut self, ui: &mut Ui, rect: Rect, place: &Place, flag: &mut bool) {
        let square =
            egui::Align2::LEFT_CENTER.align_size_within_rect(egui::Vec2::splat(16.0), rect);
        let response = ui.interact(square, place.id, egui::Sense::click());
        if response.clicked() {
            *flag = !*flag;
            self.change_at_once(place);
        }
        response.widget_info(|| {
            egui::WidgetInfo::selected(
                egui::WidgetType::Checkbox,
                ui.is_enabled(),
                *flag,
                &place.full_label,
            )
        });
        let look = ui.style().interact(&response);
        let fill = if *flag {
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
        if *flag {
            ui.painter().text(
                square.center(),
                egui::Align2::CENTER_CENTER,
                icons::CHECK,
                theme::body_font(),
                theme::colors().text_strong,
            );
        }
    }

    fn text(&mut self, ui: &mut Ui, rect: Rect, place: &Place, text: &mut String) {
        let lines = text.split('\n').count().min(6);
        let field = if lines > 1 {
            egui::TextEdit::multiline(text).desired_rows(1)
        } else {
            egui::TextEdit::singleline(text)
        };
        let extra = (lines - 1) as f32 * ui.text_style_height(&egui::TextStyle::Body);
        ui.add_space(extra);
        let mut cell = layout::cell(ui, rect.with_max_y(rect.bottom() + extra), place.id);
        let response = cell.add(
            field
                .desired_width(f32::INFINITY)
                .background_color(theme::colors().control),
        );
        self.follow(place, &response, response.changed());
    }

    /// A text field that takes effect only once it is confirmed. Returns the text then, if it is new.
    pub(super) fn confirmed_text(
        ui: &mut Ui,
        rect: Rect,
        place: &Place,
        shown: &str,
        hint: &str,
    ) -> (egui::Response, Option<String>) {
        let id = place.id.with("typed");
        let mut text = ui
            .data(|data| data.get_temp(id))
            .unwrap_or_else(|| shown.to_owned());
        let field = egui::TextEdit::singleline(&mut text)
            .hint_text(hint)
            .desired_width(f32::INFINITY)
            .background_color(theme::colors().control);
        let response = layout::cell(ui, rect, id).add(field);
        widgets::label_for_tools(&response, &place.full_label);
        if response.has_focus() {
            ui.data_mut(|data| data.insert_temp(id, text));
            return (response, None);
        }
        let is_cancelled = ui.input(|input| input.key_pressed(egui::Key::Escape));
        let typed = ui.data_mut(|data| data.remove_temp::<String>(id));
        (
            response,
            typed
                .map(|it| it.trim().to_owned())
                .filter(|it| !is_cancelled && it != shown),
        )
    }

    fn color(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        place: &Place,
        value: &mut dyn PartialReflect,
        color: Srgba,
    ) {
        let (swatch, rest) = layout::split(rect, rect.width() * 0.45);
        let mut bytes = color.to_u8_array();
        let response =
            layout::cell(ui, swatch, place.id).color_edit_button_srgba_unmultiplied(&mut bytes);
        widgets::label_for_tools(&response, &format!("{} swatch", place.full_label));
        if response.changed() && bytes != color.to_u8_array() {
            set_color(value, Srgba::from_u8_array(bytes));
            self.change(place);
        }
        match Self::confirmed_text(ui, rest, place, &color.to_hex(), "")
            .1
            .map(|it| Srgba::hex(&it).map_err(|_| it))
        {
            Some(Ok(color)) => {
                set_color(value, color);
                self.change_at_once(place);
            }
            Some(Err(typed)) => {
                self.outcome.error = Some(format!("`{typed}` is no colour; write one as #FF8800"))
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
        ui.add_space((cell.min_rect().bottom() - rect.bottom()).max(0.0));
        // Its flag is not to be trusted, where there is a way to compare.
        let is_equal = before
            .filter(|it| values::equal(it.as_partial_reflect(), it.as_partial_reflect()))
            .and_then(|it| it.reflect_partial_eq(value));
        if is_equal.map_or(is_flagged, |is_equal| !is_equal) {
            self.change(place);
        }
    }
}
