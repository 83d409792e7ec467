//! A list of variants, and the fields of the chosen one.

use backstage_scene::reflection::invent;
use backstage_ui::{icons, theme, widgets};
use bevy::{
    prelude::*,
    reflect::{DynamicEnum, DynamicStruct, DynamicTuple, DynamicVariant, TypeInfo, VariantInfo},
};
use bevy_inspector_egui::inspector_options::Target;
use egui::{Rect, Ui};

use super::{Grid, Place, layout, numbers, part};
use crate::words::sentence;

/// A variant with a fresh value in each field.
fn fresh(world: &World, info: &'static TypeInfo, variant: &VariantInfo) -> Option<DynamicEnum> {
    let fields = match variant {
        VariantInfo::Unit(_) => DynamicVariant::Unit,
        VariantInfo::Tuple(it) => {
            let fields = it.iter().map(|field| invent(world, field.type_info()?));
            DynamicVariant::Tuple(fields.collect::<Option<DynamicTuple>>()?)
        }
        VariantInfo::Struct(it) => {
            let fields = it
                .iter()
                .map(|field| Some((field.name(), invent(world, field.type_info()?)?)));
            DynamicVariant::Struct(fields.collect::<Option<DynamicStruct>>()?)
        }
    };
    let mut value = DynamicEnum::new(variant.name(), fields);
    value.set_represented_type(Some(info));
    Some(value)
}

impl<'a> Grid<'a> {
    pub(super) fn enumeration(
        &mut self,
        ui: &mut Ui,
        place: &Place<'a>,
        value: &mut dyn PartialReflect,
    ) {
        let Ok(current) = value.reflect_ref().as_enum() else {
            return;
        };
        let (variant_index, options) = (current.variant_index(), self.options_of(place, value));
        let only = current
            .field_at(0)
            .filter(|_| current.field_len() == 1 && current.name_at(0).is_none());
        // As in "Px 12": one number shares the row.
        let shares_row = only.is_some_and(numbers::is_number);
        let is_wrapper = only.is_some();
        let rect = layout::row(ui, place);
        let (list, rest) = layout::split(rect, rect.width() * if shares_row { 0.55 } else { 1.0 });
        if self.choose_variant(ui, list, place, value) {
            return;
        }
        // Each variant has its own widgets.
        let place = &Place {
            id: place.id.with(variant_index),
            ..place.clone()
        };
        let Some((_, inner)) = part(value, 0).filter(|_| is_wrapper) else {
            return self.fields(ui, place, value);
        };
        let target = Target::VariantField {
            variant_index,
            field_index: 0,
        };
        let own_row = place
            .below(".0", "Value".to_owned())
            .with_options(options, target);
        if shares_row {
            self.number(ui, rest, &own_row, inner);
        } else if inner.reflect_ref().as_struct().is_ok() && !self.is_leaf(inner) {
            self.fields(ui, &place.within(".0").with_options(options, target), inner);
        } else {
            self.property(ui, &own_row, inner);
        }
    }

    /// Returns whether another variant was chosen.
    fn choose_variant(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        place: &Place,
        value: &mut dyn PartialReflect,
    ) -> bool {
        let (Some(info), Ok(current)) = (
            value.get_represented_type_info(),
            value.reflect_ref().as_enum(),
        ) else {
            return false;
        };
        let current = current.variant_name().to_owned();
        let response = ui.interact(rect, place.id.with("variant"), egui::Sense::click());
        widgets::label_for_tools(&response, &place.full_label);
        let look = ui.style().interact(&response);
        ui.painter().rect(
            rect,
            theme::CORNER,
            look.bg_fill,
            look.bg_stroke,
            egui::StrokeKind::Inside,
        );
        let (text, arrow) = layout::split(
            rect.with_min_x((rect.left() + 6.0).min(rect.right())),
            rect.width() - 26.0,
        );
        layout::paint_text(ui, text, &sentence(&current), look.text_color());
        layout::paint_text(ui, arrow, icons::CARET_DOWN, theme::colors().text_dim);

        let mut chosen = None;
        egui::Popup::menu(&response).show(|ui| {
            ui.set_min_width((rect.width() - 10.0).max(0.0));
            egui::ScrollArea::vertical()
                .max_height(320.0)
                .show(ui, |ui| {
                    for variant in info.as_enum().iter().flat_map(|it| it.iter()) {
                        let is_current = variant.name() == current;
                        if ui
                            .selectable_label(is_current, sentence(variant.name()))
                            .clicked()
                            && !is_current
                        {
                            chosen = Some(variant);
                        }
                    }
                });
        });
        if let Some(variant) = chosen {
            let new = fresh(self.world, info, variant);
            self.replace(
                place,
                value,
                new.as_ref().map(|it| it as &dyn PartialReflect),
            );
        }
        chosen.is_some()
    }
}
