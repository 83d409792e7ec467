//! Runs the editor's egui context, and draws it over the game's window.
//!
//! The context is not one of bevy_egui's, which only renders its output. So a game that uses egui
//! itself keeps its one context, its input and its `EguiWantsInput` as they are.

use backstage_core::{
    guest::{despawn_editor_only, spawn_editor_only},
    preferences::save_preferences,
    schedule::{EditorFrame, EditorSystems},
    state::Mode,
};
use backstage_play::PlayAppExt;
use bevy::{
    asset::UntypedAssetId,
    camera::{CameraMainTextureUsages, CameraOutputMode, MsaaWriteback, visibility::RenderLayers},
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    prelude::*,
    render::render_resource::{BlendState, TextureUsages},
    window::{CursorIcon, PrimaryWindow, RequestRedraw},
};
use bevy_egui::{EguiContextSettings, EguiManagedTextures, EguiRenderOutput};

use crate::{
    GameInput, GeneralPreferences, appearance, bars, dialogs, dock, guarded, input,
    notices::toasts, palette, shortcuts, theme,
};

/// Above any camera of a game. Not the very top, since picking turns orders into `f32`s.
pub(crate) const CAMERA_ORDER: isize = 1 << 20;

/// Enough for a new camera's pipelines to be ready.
const WIPE_FRAMES: u8 = 3;

/// A camera that blanks the window of a game that has none.
#[derive(Resource)]
struct Wipe {
    camera: Entity,
    frames_left: u8,
}

fn finish_wipe(world: &mut World) {
    let is_open = Mode::of(world).is_open();
    let mut wipe = world.resource_mut::<Wipe>();
    wipe.frames_left -= 1;
    if (is_open || wipe.frames_left == 0)
        && let Some(wipe) = world.remove_resource::<Wipe>()
    {
        despawn_editor_only(world, wipe.camera);
    }
}

/// The editor's user interface. This resource exists while the editor is open.
#[derive(Resource)]
pub struct Overlay {
    context: egui::Context,
    camera: Entity,
    window: Entity,
    zoom: f32,
    output: egui::PlatformOutput,
    /// While the editor shows a cursor: that, and the window's own.
    cursors: Option<(CursorIcon, Option<CursorIcon>)>,
}

impl Overlay {
    /// The egui context of the editor's panels.
    pub fn context(&self) -> &egui::Context {
        &self.context
    }

    /// What the last frame asked of the platform, with its accessibility tree if that is on.
    pub fn output(&self) -> &egui::PlatformOutput {
        &self.output
    }

    /// The window that the editor is shown in.
    pub fn window(&self) -> Entity {
        self.window
    }

    /// How many of the window's logical pixels one of egui's points covers.
    pub fn zoom(&self) -> f32 {
        self.zoom
    }

    fn open(world: &mut World, window: Entity) -> Self {
        let camera = (
            Camera2d,
            Camera {
                order: CAMERA_ORDER,
                msaa_writeback: MsaaWriteback::Off,
                clear_color: ClearColorConfig::Custom(Color::NONE),
                output_mode: CameraOutputMode::Write {
                    blend_state: Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                    clear_color: ClearColorConfig::None,
                },
                ..default()
            },
            Msaa::Off,
            Tonemapping::None,
            DebandDither::Disabled,
            RenderLayers::none(),
            // Usages that no other camera has get it a texture of its own to clear.
            CameraMainTextureUsages::default().with(TextureUsages::COPY_DST),
            EguiContextSettings::default(),
            EguiRenderOutput::default(),
        );
        let context = egui::Context::default();
        theme::install(&context);
        Self {
            context,
            camera: spawn_editor_only(world, camera),
            window,
            zoom: 1.0,
            output: default(),
            cursors: None,
        }
    }

    fn close(mut self, world: &mut World) {
        backstage_undo::finish_gesture(world);
        self.show_cursor(world, egui::CursorIcon::Default);
        despawn_editor_only(world, self.camera);
        if world.query::<&Camera>().iter(world).all(|it| !it.is_active) {
            // Nothing else would draw, and the editor's last frame would stay in the window.
            let black = Camera {
                order: -CAMERA_ORDER,
                clear_color: Color::BLACK.into(),
                ..default()
            };
            let camera = spawn_editor_only(world, (Camera2d, black, RenderLayers::none()));
            world.insert_resource(Wipe {
                camera,
                frames_left: WIPE_FRAMES,
            });
        }
        if let Some(mut textures) = world.get_resource_mut::<EguiManagedTextures>() {
            textures.retain(|(camera, _), _| *camera != self.camera);
        }
    }

    /// Shows a cursor in place of the game's, which returns with the default one.
    fn show_cursor(&mut self, world: &mut World, icon: egui::CursorIcon) {
        let Ok(mut window) = world.get_entity_mut(self.window) else {
            return;
        };
        let system = bevy_egui::helpers::egui_to_winit_cursor_icon(icon);
        let wanted = system
            .filter(|_| icon != egui::CursorIcon::Default)
            .map(CursorIcon::System);
        let now = window.get::<CursorIcon>().cloned();
        let (own, is_replaced) = match self.cursors.take() {
            Some((shown, own)) if now.as_ref() == Some(&shown) => (own, true),
            // The game may have set another meanwhile.
            _ => (now.clone(), false),
        };
        match wanted {
            Some(icon) => {
                if now.as_ref() != Some(&icon) {
                    window.insert(icon.clone());
                }
                self.cursors = Some((icon, own));
            }
            None if is_replaced => _ = window.insert(own.unwrap_or_default()),
            None => {}
        }
    }

    fn present(&mut self, world: &mut World, output: egui::FullOutput) {
        if let Some(mut rendered) = world.get_mut::<EguiRenderOutput>(self.camera) {
            rendered.paint_jobs = self
                .context
                .tessellate(output.shapes, output.pixels_per_point);
            rendered.textures_delta = output.textures_delta;
        }
        if let Some(mut settings) = world.get_mut::<EguiContextSettings>(self.camera) {
            settings.scale_factor = self.zoom;
        }
        for command in &output.platform_output.commands {
            if let egui::OutputCommand::CopyText(text) = command {
                crate::set_clipboard_text(world, text.clone());
            }
        }
        self.show_cursor(world, output.platform_output.cursor_icon);
        self.output = output.platform_output;
        // For games that only update on input.
        if self.context.has_requested_repaint() {
            world.write_message(RequestRedraw);
        }
    }
}

fn run_overlay(world: &mut World, windows: &mut QueryState<Entity, With<PrimaryWindow>>) {
    let window = windows
        .single(world)
        .ok()
        .filter(|_| Mode::of(world).is_open());
    if let Some(overlay) = world.get_resource::<Overlay>()
        && (window != Some(overlay.window) || world.get_entity(overlay.camera).is_err())
    {
        dock::close(world);
        palette::close(world);
        backstage_undo::set_stroke(world, false);
        if let Some(overlay) = world.remove_resource::<Overlay>() {
            overlay.close(world);
        }
    }
    let Some(window) = window else {
        return;
    };
    if !world.contains_resource::<Overlay>() {
        let overlay = Overlay::open(world, window);
        world.insert_resource(overlay);
    }
    let context = world.resource::<Overlay>().context.clone();
    // The field that sets the zoom would run away from the pointer that drags it.
    if !context.input(|input| input.pointer.any_down()) {
        world.resource_mut::<Overlay>().zoom = world.resource::<GeneralPreferences>().usable_zoom();
    }
    theme::adopt(world);
    theme::switch_to(&context, theme::Theme::of(world));
    let zoom = world.resource::<Overlay>().zoom;
    let input = input::egui_input(world, window, zoom);
    // Each press and release has a frame of its own, however slow frames are.
    let frame = world.resource::<Time<Real>>().delta_secs_f64();
    context.options_mut(|it| it.input_options.max_double_click_delay = 0.3 + 3.0 * frame.min(1.0));
    let output = context.run(input, |context| show(context, world));
    world.resource_scope(|world, mut overlay: Mut<Overlay>| overlay.present(world, output));
}

fn show(context: &egui::Context, world: &mut World) {
    let is_fresh = |(_, is_repeat): &(_, bool)| !is_repeat;
    if context.input(|input| input.pointer.any_pressed())
        || shortcuts::presses(context, world).iter().any(is_fresh)
    {
        backstage_undo::set_stroke(world, true);
    }
    let pressed = guarded::run(context, world, "A shortcut", |world| {
        shortcuts::record(context, world);
        palette::take_keys(context, world);
        shortcuts::pressed(context, world)
    });
    let zoom = world.resource::<Overlay>().zoom;
    world.resource_mut::<GameInput>().begin_pass(zoom);
    bars::show(context, world);
    dock::show(context, world);
    _ = guarded::run(context, world, "A dialog", |world| {
        dialogs::show(context, world)
    });
    for action in pressed.unwrap_or_default() {
        crate::invoke(world, action.id());
        context.request_repaint();
    }
    _ = guarded::run(context, world, "The command palette", |world| {
        palette::show(context, world)
    });
    toasts::show(context, world);
    shortcuts::remember_focus(context);
    if !context.input(|input| input.pointer.any_down()) {
        rest(context, world);
    }
}

/// What waits until the user has let go of the mouse.
fn rest(context: &egui::Context, world: &mut World) {
    if context.input(|input| input.keys_down.is_empty()) {
        backstage_undo::set_stroke(world, false);
    }
    // A widget that vanished in mid-gesture has had no chance to end it.
    if !context.wants_keyboard_input() {
        backstage_undo::finish_gesture(world);
        // Not while 512 is being typed, which starts as 5.
        appearance::limit_history(world);
    }
    save_preferences(world);
    shortcuts::save(world);
}

/// Puts text on the system's clipboard, whether or not the editor is open.
pub fn copy_text(world: &mut World, text: &str) {
    if let Some(overlay) = world.get_resource::<Overlay>() {
        overlay.context().copy_text(text.to_owned());
    } else {
        crate::set_clipboard_text(world, text.to_owned());
    }
}

/// egui sends each glyph once, so a font texture that Stop put back would lack some for good.
fn is_egui_texture(world: &World, asset: UntypedAssetId) -> bool {
    let textures = world.get_resource::<EguiManagedTextures>();
    textures.is_some_and(|it| it.values().any(|texture| asset == texture.handle.id()))
}

pub(crate) fn plugin(app: &mut App) {
    app.keep_assets_at_stop(is_egui_texture).add_systems(
        EditorFrame,
        (finish_wipe.run_if(resource_exists::<Wipe>), run_overlay)
            .chain()
            .in_set(EditorSystems::Ui),
    );
}
