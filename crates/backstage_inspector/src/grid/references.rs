//! Fields that point at an entity or an asset. Both take a drop.

use backstage_core::{asset_folder::AssetFolder, entities::is_present};
use backstage_scene::reflection;
use backstage_ui::{
    kinds,
    payloads::{DraggedAsset, DraggedEntities},
    theme, widgets,
};
use bevy::prelude::*;
use egui::{Rect, Response, Ui};

use super::{Grid, Place, layout};

/// Outlines a field while something that it takes is dragged over it, and returns that on release.
fn dropped<T: Send + Sync + 'static>(ui: &Ui, response: &Response) -> Option<std::sync::Arc<T>> {
    response
        .dnd_hover_payload::<T>()
        .filter(|_| ui.is_enabled())?;
    ui.painter().rect_stroke(
        response.rect,
        theme::CORNER,
        (1.5, theme::colors().accent),
        egui::StrokeKind::Inside,
    );
    response.dnd_release_payload()
}

impl Grid<'_> {
    pub(super) fn entity(&mut self, ui: &mut Ui, rect: Rect, place: &Place, entity: &mut Entity) {
        let response = ui.interact(rect, place.id, egui::Sense::hover());
        widgets::label_for_tools(&response, &place.full_label);
        ui.painter()
            .rect_filled(rect, theme::CORNER, theme::colors().control);
        let (text, color) = if is_present(self.world, *entity) {
            (
                format!(
                    "{}  {}",
                    kinds::kind(self.world, *entity).icon,
                    kinds::label(self.world, *entity)
                ),
                theme::colors().text,
            )
        } else {
            ("No entity".to_owned(), theme::colors().text_dim)
        };
        layout::paint_text(ui, rect.shrink2(egui::vec2(4.0, 0.0)), &text, color);
        if let Some(new) =
            dropped::<DraggedEntities>(ui, &response).and_then(|it| it.0.first().copied())
        {
            *entity = new;
            self.change_at_once(place);
        }
        response.on_hover_text("Drag an entity here from the hierarchy");
    }

    pub(super) fn handle(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        place: &Place,
        value: &mut dyn PartialReflect,
        handle: &UntypedHandle,
    ) {
        let shown = handle.path().map(ToString::to_string).unwrap_or_default();
        let hint = if matches!(handle, UntypedHandle::Strong(_)) {
            "Has no file of its own"
        } else {
            "No asset"
        };
        let (response, typed) = Self::confirmed_text(ui, rect, place, &shown, hint);
        let path = dropped::<DraggedAsset>(ui, &response)
            .map(|it| it.0.clone())
            .or(typed);
        response.on_hover_text("Type an asset's path, or drag a file here from the Assets panel");
        let (Some(path), Some(info)) = (
            path.filter(|it| !it.is_empty()),
            value.get_represented_type_info(),
        ) else {
            return;
        };
        let folder = self.world.resource::<AssetFolder>();
        let file = path.split('#').next().unwrap_or_default();
        if !folder
            .clean(file)
            .is_ok_and(|it| folder.locate(&it).is_file())
        {
            self.outcome.error = Some(format!("The asset folder has no file `{file}`"));
            return;
        }
        // A whole glTF file is no scene, but its first scene is what anyone means.
        let is_whole_model = value.represents::<Handle<Scene>>() && file == path;
        let path = if is_whole_model {
            format!("{path}#Scene0")
        } else {
            path
        };
        match reflection::load_handle(self.world, info, &path) {
            Ok(handle) => self.replace(place, value, Some(&*handle)),
            Err(problem) => self.outcome.error = Some(problem.to_string()),
        }
    }
}
