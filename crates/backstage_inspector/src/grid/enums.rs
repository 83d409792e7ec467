//! Enums: a list of variants, or a box for an option, and the fields of the chosen one.

use backstage_scene::reflection::invent;
use backstage_ui::theme;
use bevy::{
    prelude::*,
    reflect::{DynamicEnum, DynamicStruct, DynamicTuple, DynamicVariant, TypeInfo, VariantInfo},
};
use egui::{Rect, Ui};

use super::{Grid, MIXED, Place, layout, leaves::check_box};
use crate::{
    model::{
        change::Intent,
        number::Number,
        parts::{part, part_mut, part_name, variant_of},
    },
    picker::{Choice, Picker},
    words::sentence,
};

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

pub(super) fn is_option(info: &TypeInfo) -> bool {
    info.type_path().starts_with("core::option::Option<")
}

impl Grid<'_> {
    pub(super) fn enumeration(
        &mut self,
        ui: &mut Ui,
        place: &Place,
        value: &mut dyn PartialReflect,
    ) {
        let Some(info) = value.get_represented_type_info() else {
            return;
        };
        let place = &self.with_options(place, value);
        // The fields of one variant mean nothing to an entity that has another.
        let variant = variant_of(value).filter(|_| !self.is_shape_mixed(place));
        let is_wrapper = part(value, 1).is_none() && part_name(value, 0).is_none();
        let inner = part(value, 0)
            .filter(|_| is_wrapper && variant.is_some())
            .map(|it| (place.within(value, 0), it));
        // As in "Px 12".
        let shares_row = inner
            .as_ref()
            .is_some_and(|(place, inner)| match is_option(info) {
                true => self.is_leaf(place, *inner),
                false => Number::of(*inner).is_some(),
            });
        let inner = inner.map(|(place, _)| place);

        let rect = self.row(ui, place, value, None).value;
        let (chosen, rest) = if is_option(info) {
            let ticked = check_box(ui, rect, &place.beside("is set"), variant.map(|it| it == 1));
            let rest = layout::split(rect, 16.0).1;
            if variant == Some(0) {
                layout::paint_text(ui, rest, "None", theme::colors().text_dim);
            }
            (ticked.map(usize::from), rest)
        } else {
            let (list, rest) =
                layout::split(rect, rect.width() * if shares_row { 0.55 } else { 1.0 });
            (choose_variant(ui, list, place, info, variant), rest)
        };
        if let Some(index) = chosen.filter(|it| Some(*it) != variant) {
            return self.switch(place, value, info, index);
        }
        match (inner, part_mut(value, 0)) {
            (Some(inner), Some(value)) => {
                let own_row = inner.clone().labelled("Value".to_owned());
                if shares_row {
                    self.leaf(ui, rest, &own_row, value);
                } else if value.reflect_ref().as_struct().is_ok() && !self.is_leaf(&inner, value) {
                    self.fields(ui, &inner, value);
                } else {
                    self.property(ui, &own_row, value);
                }
            }
            _ if variant.is_some() => self.fields(ui, place, value),
            _ => {}
        }
    }

    fn switch(
        &mut self,
        place: &Place,
        value: &mut dyn PartialReflect,
        info: &'static TypeInfo,
        index: usize,
    ) {
        // Where the entities differ, the shown one may be of that variant already.
        if variant_of(value) == Some(index) {
            return self.change_at_once(place, Intent::Variant);
        }
        let variant = info.as_enum().ok().and_then(|it| it.variant_at(index));
        let mut fresh = variant.and_then(|it| fresh(self.world, info, it));
        // From "Px 12" to "Percent 12".
        if let (Some(slot), Some(old)) = (
            fresh.as_mut().and_then(|it| part_mut(it, 0)),
            part(value, 0),
        ) && part(value, 1).is_none()
            && part_name(value, 0).is_none()
            && old.represents::<f32>()
            && slot.represents::<f32>()
        {
            slot.apply(old);
        }
        let default = place.default.filter(|it| variant_of(*it) == Some(index));
        let fresh = fresh.as_ref().map(|it| it as &dyn PartialReflect);
        self.replace(place, value, default.or(fresh), Intent::Variant);
    }
}

fn choose_variant(
    ui: &Ui,
    rect: Rect,
    place: &Place,
    info: &'static TypeInfo,
    current: Option<usize>,
) -> Option<usize> {
    let variants = info.as_enum().ok()?;
    let name = current
        .and_then(|it| variants.variant_at(it))
        .map(|it| sentence(it.name()));
    let response = layout::chooser(ui, rect, place, name.as_deref().unwrap_or(MIXED), false);
    Picker::new(&response, "Search").show(|| {
        let choice = |(index, it): (usize, &'static VariantInfo)| {
            Choice::new(sentence(it.name()), index)
                .current(current == Some(index))
                .docs(it.docs())
        };
        variants.iter().enumerate().map(choice).collect()
    })
}
