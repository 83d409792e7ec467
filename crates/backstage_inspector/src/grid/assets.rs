//! Fields that hold an asset: typed as a path, chosen from a list, or dropped from the Assets panel.

use backstage_scene::{Snippets, reflection};
use backstage_ui::{icons, payloads::DraggedAsset, theme};
use bevy::{
    prelude::*,
    reflect::{Type, TypeInfo},
};
use egui::{Rect, Ui};

use super::{Grid, MIXED, Place, enums::is_option, layout, text::confirmed_text};
use crate::{
    model::{asset_paths, change::Intent, parts::part},
    picker::{Choice, Picker},
};

/// The type of the asset, if this is a handle or an optional one.
pub(super) fn asset_type(info: Option<&'static TypeInfo>) -> Option<Type> {
    let mut info = info?;
    if is_option(info) {
        info = info
            .as_enum()
            .ok()?
            .variant("Some")?
            .as_tuple_variant()
            .ok()?
            .field_at(0)?
            .type_info()?;
    }
    Some(
        *info
            .generics()
            .first()
            .filter(|_| reflection::is_handle(info))?
            .ty(),
    )
}

impl Grid<'_> {
    pub(super) fn asset(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        place: &Place,
        value: &mut dyn PartialReflect,
        asset: Type,
    ) {
        let is_mixed = self.is_mixed(place);
        let handle =
            reflection::as_handle(value).or_else(|| reflection::as_handle(part(value, 0)?));
        let path = handle
            .as_ref()
            .and_then(UntypedHandle::path)
            .filter(|_| !is_mixed);
        let shown = path.map(ToString::to_string).unwrap_or_default();
        let hint = match handle {
            _ if is_mixed => MIXED,
            Some(UntypedHandle::Strong(_)) => "Has no file of its own",
            _ => "No asset",
        };
        let field = layout::split(rect, rect.width() - theme::FIELD).0;
        let (response, typed) = confirmed_text(ui, field, place, &shown, hint);
        let dropped = layout::dropped::<DraggedAsset>(ui, place, &response).map(|it| it.0.clone());
        response.on_hover_text(format!(
            "{}: type a path, or drag a file here from the Assets panel",
            asset.short_path()
        ));

        let end = rect.with_max_x(rect.right() + 2.0);
        let button = layout::end_button(
            ui,
            end,
            icons::FOLDER_OPEN,
            &format!("Choose {}", place.full_label),
        );
        let chosen = Picker::new(&button, "Search assets")
            .always_searching()
            .show(|| {
                let choice = |path: String| {
                    let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
                    Choice::new(name, path.clone())
                        .note(folder.to_owned())
                        .icon(icons::FILE)
                        .current(path == shown)
                };
                let none = Choice::new("No asset", String::new()).icon(icons::PROHIBIT);
                [none]
                    .into_iter()
                    .chain(asset_paths::all(self.world, asset).into_iter().map(choice))
                    .collect()
            });
        if let Some((path, info)) = dropped
            .or(typed)
            .or(chosen)
            .zip(value.get_represented_type_info())
            && let Some(new) = self.load(info, asset, &path)
        {
            self.replace(place, value, Some(new.as_partial_reflect()), Intent::Set);
        }
    }

    /// A value of the type `info` with the asset at a path, or with none for an empty one.
    pub(super) fn load(
        &mut self,
        info: &'static TypeInfo,
        asset: Type,
        path: &str,
    ) -> Option<Box<dyn Reflect>> {
        let text = match path {
            "" => Ok(if is_option(info) { "None" } else { "Default" }.to_owned()),
            path => {
                asset_paths::check(self.world, asset, path).map(|it| backstage_format::quote(&it))
            }
        };
        let read = |text: String| {
            Snippets::default()
                .read(self.world, &text, info, None)
                .map_err(|it| it.to_string())
        };
        text.and_then(read)
            .map_err(|it| self.outcome.error = Some(it))
            .ok()
            .map(|(value, _)| value)
    }
}
