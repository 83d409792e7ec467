//! The Sprites panel: its state, and how its parts are laid out.
//!
//! Each part edits a copy of the sheet. What then differs is previewed, and becomes one step when
//! the pointer and the keyboard let go.

mod canvas;
mod clips;
mod frame;
mod grips;
mod picture;
mod slicer;

use backstage_core::{
    action::{ActionError, ActionWorldExt},
    notices::Notices,
};
use backstage_runtime::sprites::{Flipbook, SHEET_EXTENSION, SpriteSheet};
use backstage_ui::{AssetKind, DockSlot, Panel, UiAppExt, icons, reveal_panel, theme, widgets};
use backstage_undo::{Edit, preview};
use bevy::prelude::*;
use egui::Ui;
use serde_json::json;

use crate::sheet::{SheetFile, change, open_sheet};
use picture::Picture;

const PANEL: &str = "sprites";

/// The sheet that is open, if one is.
#[derive(Resource, Default)]
struct Open(Option<Editor>);

struct Editor {
    file: SheetFile,
    /// Positions of frames, in the order in which they were picked.
    selected: Vec<usize>,
    canvas: canvas::Canvas,
    clips: clips::Clips,
    slicer: slicer::Slicer,
}

/// What the parts of the panel work on in one frame.
struct Work<'a> {
    sheet: SpriteSheet,
    stem: &'a str,
    selected: &'a mut Vec<usize>,
    picture: &'a Picture,
    /// What the user has done to `sheet`, as in "Move a frame of".
    verb: &'static str,
}

pub(crate) fn open(world: &mut World, path: &str) -> Result<(), ActionError> {
    let file = open_sheet(world, path)?;
    world.resource_mut::<Open>().0 = Some(Editor {
        file,
        selected: Vec::new(),
        canvas: default(),
        clips: default(),
        slicer: default(),
    });
    reveal_panel(world, PANEL);
    Ok(())
}

fn follow_move(world: &mut World, from: &str, to: &str) {
    if let Some(editor) = (world.resource_mut::<Open>().0).take_if(|it| it.file.path == from) {
        let moved = open_sheet(world, to).ok();
        world.resource_mut::<Open>().0 = moved.map(|file| Editor { file, ..editor });
    }
}

fn show(ui: &mut Ui, world: &mut World) {
    let open = world.resource_mut::<Open>().0.take();
    let Some(mut editor) = open.filter(|it| it.file.exists(world)) else {
        return widgets::empty_state(
            ui,
            icons::FILM_STRIP,
            "Double-click a sprite sheet in Assets, or right-click an image there and choose Slice into sprites",
        );
    };
    editor.show(ui, world);
    world.resource_mut::<Open>().0.get_or_insert(editor);
}

impl Editor {
    fn show(&mut self, ui: &mut Ui, world: &mut World) {
        let sheet = self.file.value(world);
        let picture = match Picture::of(ui.ctx(), world, &sheet) {
            Some(Ok(picture)) => picture,
            Some(Err(why)) => return widgets::empty_state(ui, icons::IMAGE_BROKEN, &why),
            None => return widgets::empty_state(ui, icons::HOURGLASS, "Reading the image…"),
        };
        self.selected.retain(|it| *it < sheet.frames.len());
        let title = self.file.title(world);
        let mut work = Work {
            sheet,
            stem: self.file.stem(),
            selected: &mut self.selected,
            picture: &picture,
            verb: "Edit",
        };
        let asked = widgets::header(ui, |ui| {
            let asked = self.slicer.show(ui, &picture);
            self.canvas.show_buttons(ui);
            ui.label(widgets::strong(title));
            ui.weak(widgets::count(work.sheet.frames.len(), "frame", "frames"));
            asked
        });
        let surface = egui::Frame::NONE
            .fill(theme::colors().panel)
            .inner_margin(6);
        egui::TopBottomPanel::bottom("clips")
            .frame(surface)
            .exact_height(clips::HEIGHT)
            .show_inside(ui, |ui| self.clips.show(ui, &mut work));
        egui::SidePanel::right("frame")
            .frame(surface)
            .exact_width(200.0)
            .resizable(false)
            .show_inside(ui, |ui| frame::show(ui, &mut work));
        let is_cancelled = self.canvas.show(ui, &mut work, self.slicer.proposed());

        let Work { sheet, verb, .. } = work;
        let change = change(world, &self.file, verb, sheet);
        if is_cancelled {
            backstage_undo::cancel_gesture(world);
        } else if !change.edits.is_empty()
            && let Err(error) = preview(world, change)
        {
            world.resource_mut::<Notices>().error(error);
        }
        if let Some((action, mut params)) = asked {
            params["path"] = json!(self.file.path);
            world.run_action_or_notify(action, params);
        }
    }
}

/// It plays the sheet's first clip.
fn flipbook(world: &mut World, path: &str) -> Result<Flipbook, ActionError> {
    let handle = open_sheet(world, path)?.handle;
    let sheet = world.resource::<Assets<SpriteSheet>>().get(&handle);
    let sheet = sheet.filter(|it| !it.frames.is_empty());
    let sheet = sheet.ok_or_else(|| ActionError::failed("it has no frames yet"))?;
    let first = (sheet.clips.first()).map_or(&sheet.frames[0].name, |it| &it.name);
    Ok(Flipbook::new(handle.clone(), first))
}

pub(crate) fn plugin(app: &mut App) {
    let open = |world: &mut World, path: &str| {
        drop(world.run_action_or_notify("sheet.open", json!({ "path": path })))
    };
    app.init_resource::<Open>()
        .add_asset_kind(
            AssetKind::new("Sprite sheet", [SHEET_EXTENSION])
                .with_icon(icons::FILM_STRIP)
                .on_open(open)
                .on_place(|world, path| flipbook(world, path).map(Edit::component))
                .on_move(follow_move),
        )
        .add_panel(
            Panel::new(PANEL, "Sprites", icons::FILM_STRIP, DockSlot::Centre, show)
                .closed_at_first(),
        );
}
