//! The Shader panel: a graph on a canvas or as WGSL, beside its preview and its settings.

use backstage_core::{action::ActionWorldExt, notices::Notices};
use backstage_runtime::{
    graph::{GraphNode, NodeKind, Port},
    shader::*,
};
use backstage_ui::{
    AssetKind, AssetPreviews, DockSlot, Panel, UiAppExt, action_button, icons, reveal_panel, theme,
    widgets,
};
use backstage_undo::preview;
use bevy::prelude::*;
use egui::{Color32, Ui};
use serde_json::json;

use crate::{
    NodeCanvas, NodeCatalog,
    file::{self, ShaderFile},
};

const PANEL: &str = "shader";
const SIDE_WIDTH: f32 = 170.0;

#[derive(Resource, Default)]
struct Open(Option<Editor>);

struct Editor {
    file: ShaderFile,
    canvas: NodeCanvas,
    shows_code: bool,
    verdict: Option<Verdict>,
    /// The asset as it last was, and the tidy copy of it that is edited.
    copies: Option<(ShaderGraph, ShaderGraph)>,
    /// For the preview.
    material: Handle<GraphMaterial>,
}

/// What has been found of one version of the graph.
struct Verdict {
    /// As the game has it, but with all nodes at the origin, since moving one changes nothing.
    shader: ShaderGraph,
    analysis: Analysis,
    program: Result<Program, ShaderProblem>,
}

impl Verdict {
    fn renew(slot: &mut Option<Self>, mut shader: ShaderGraph, library: &ShaderNodes) {
        shader
            .graph
            .nodes
            .iter_mut()
            .for_each(|it| it.position = Vec2::ZERO);
        slot.take_if(|it| it.shader != shader);
        slot.get_or_insert_with(|| Self {
            analysis: file::tidied(shader.clone()).analyse(library),
            program: shader.compile(library),
            shader,
        });
    }
}

struct Catalog<'a>(&'a ShaderNodes, &'a Verdict);

impl NodeCatalog for Catalog<'_> {
    fn kinds(&self) -> &[NodeKind] {
        self.0.kinds()
    }

    fn port_color(&self, node: &GraphNode, port: &Port) -> Color32 {
        let (colors, any) = (theme::colors(), self.1.analysis.types.get(&node.id));
        match ShaderType::of(port)
            .unwrap_or_default()
            .or(any.copied().unwrap_or_default())
        {
            ShaderType::Vec2 => colors.axes[1],
            ShaderType::Vec3 => colors.accent,
            ShaderType::Vec4 => colors.axes[0],
            ShaderType::Color => colors.warning,
            _ => colors.text_dim,
        }
    }

    fn problem(&self, node: u32) -> Option<&str> {
        let mut all = self
            .1
            .analysis
            .problems
            .iter()
            .chain(self.1.program.as_ref().err());
        all.find(|it| it.node == Some(node))
            .map(|it| &it.message[..])
    }
}

pub(crate) fn open(world: &mut World, file: ShaderFile) {
    world.resource_mut::<Open>().0 = Some(Editor {
        material: world.add_asset(GraphMaterial::new(file.handle.clone())),
        file,
        canvas: default(),
        shows_code: false,
        verdict: None,
        copies: None,
    });
    reveal_panel(world, PANEL);
}

pub(crate) fn open_file(world: &World) -> Option<ShaderFile> {
    world
        .resource::<Open>()
        .0
        .as_ref()
        .map(|it| it.file.clone())
}

fn show(ui: &mut Ui, world: &mut World) {
    let Some(file) = open_file(world).filter(|it| it.exists(world)) else {
        let advice = "Double-click a shader graph in Assets, or make one with the + there";
        return widgets::empty_state(ui, icons::GRAPH, advice);
    };
    let mut shows_code = world
        .resource::<Open>()
        .0
        .as_ref()
        .is_some_and(|it| it.shows_code);
    let add_button = widgets::header(ui, |ui| {
        widgets::tabs(ui, &mut shows_code, &[(false, "Graph"), (true, "WGSL")]);
        ui.separator();
        let add = ui.add_enabled(
            !shows_code,
            egui::Button::new(format!("{}  Add node", icons::PLUS)),
        );
        widgets::label_for_tools(&add, "Add node");
        action_button(ui, world, "shader.new_material", icons::SPHERE);
        action_button(ui, world, "shader.export", icons::EXPORT);
        ui.add(egui::Label::new(widgets::strong(file.title(world))).truncate());
        add
    });
    let Some(mut editor) = world.resource_mut::<Open>().0.take() else {
        return;
    };
    editor.shows_code = shows_code;
    if add_button.clicked() {
        editor.canvas.offer_nodes(add_button.rect.left_bottom());
    }
    editor.show(ui, world);
    world.resource_mut::<Open>().0.get_or_insert(editor);
}

impl Editor {
    fn show(&mut self, ui: &mut Ui, world: &mut World) {
        let stored = world
            .resource::<Assets<ShaderGraph>>()
            .get(&self.file.handle);
        self.copies.take_if(|it| Some(&it.0) != stored);
        let (_, shader) = self.copies.get_or_insert_with(|| {
            let value = self.file.value(world);
            Verdict::renew(&mut self.verdict, value.clone(), world.resource());
            (value.clone(), file::tidied(value))
        });
        let room = ui.available_rect_before_wrap();
        let Some(verdict) = self.verdict.as_ref().filter(|_| room.is_positive()) else {
            return;
        };
        let (main, side) =
            room.split_left_right_at_x(room.right() - SIDE_WIDTH.min(room.width() / 2.0));
        let mut verb = None;
        egui::ScrollArea::vertical()
            .auto_shrink(false)
            .min_scrolled_height(0.0)
            .show(&mut widgets::part(ui, "side", side), |ui| {
                show_preview(ui, world, &self.material);
                egui::Frame::NONE.inner_margin(theme::GAP).show(ui, |ui| {
                    verb = show_settings(ui, shader).then_some("Change the settings of");
                    if let Err(problem) = &verdict.program {
                        show_problem(ui, problem, shader, &mut self.canvas);
                    }
                });
            });
        let ui = &mut widgets::part(ui, "main", main);
        if !self.shows_code {
            verb = verb.or(self.canvas.show(
                ui,
                world,
                &mut shader.graph,
                &Catalog(world.resource(), verdict),
            ));
        } else if let Ok(program) = &verdict.program {
            show_code(ui, &program.wgsl);
        } else {
            widgets::empty_state(ui, icons::WARNING, "The graph does not compile");
        }
        if let Some(verb) = verb
            && let Some((_, edited)) = self.copies.take()
            && let Err(error) = preview(world, file::change(world, &self.file, verb, edited))
        {
            world.resource_mut::<Notices>().error(error);
        }
    }
}

fn show_preview(ui: &mut Ui, world: &mut World, material: &Handle<GraphMaterial>) {
    let Some(previews) = world.get_resource::<AssetPreviews>().copied() else {
        return;
    };
    // The game's clock stands still while it is edited.
    let real = world.resource::<Time<Real>>().elapsed_secs_wrapped();
    let offset = real - world.resource::<Time>().elapsed_secs_wrapped();
    if let Some(material) = world
        .resource_mut::<Assets<GraphMaterial>>()
        .get_mut(material)
    {
        material.time_offset = offset;
    }
    (previews.foremost_asset)(ui, world, &material.clone().untyped());
}

fn show_settings(ui: &mut Ui, shader: &mut ShaderGraph) -> bool {
    let (before, modes) = (
        (shader.is_lit, shader.is_double_sided, shader.alpha),
        [
            (GraphAlpha::Opaque, "Opaque"),
            (GraphAlpha::Mask, "Alpha cuts holes"),
            (GraphAlpha::Blend, "Alpha blends"),
            (GraphAlpha::Add, "Adds light"),
        ],
    );
    let chosen = modes
        .iter()
        .find(|it| it.0 == shader.alpha)
        .map_or("", |it| it.1);
    let list = widgets::combo_box(ui, "alpha", chosen).show_ui(ui, |ui| {
        modes
            .into_iter()
            .for_each(|(mode, name)| _ = ui.selectable_value(&mut shader.alpha, mode, name));
    });
    widgets::label_for_tools(&list.response, "Alpha mode");
    widgets::checkbox(ui, &mut shader.is_lit, "Lit");
    widgets::checkbox(ui, &mut shader.is_double_sided, "Double-sided");
    before != (shader.is_lit, shader.is_double_sided, shader.alpha)
}

fn show_problem(
    ui: &mut Ui,
    problem: &ShaderProblem,
    shader: &ShaderGraph,
    canvas: &mut NodeCanvas,
) {
    let node = problem.node.and_then(|it| shader.graph.node(it));
    let place = node.map(|it| format!("{}: ", it.kind)).unwrap_or_default();
    ui.separator();
    ui.colored_label(theme::colors().error, format!("{place}{}", problem.message));
    ui.weak("The last shader that compiled stays in use.");
    if let Some(node) = node.filter(|_| ui.button("Show the node").clicked()) {
        canvas.reveal(node.id);
    }
}

fn show_code(ui: &mut Ui, wgsl: &str) {
    ui.painter()
        .rect_filled(ui.max_rect(), 0, theme::colors().chrome);
    egui::ScrollArea::both()
        .auto_shrink(false)
        .min_scrolled_height(0.0)
        .show(ui, |ui| {
            let text = egui::Label::new(egui::RichText::new(wgsl).font(theme::mono_font()));
            egui::Frame::NONE
                .inner_margin(theme::GAP)
                .show(ui, |ui| ui.add(text.extend().selectable(true)));
        });
}

fn follow_move(world: &mut World, from: &str, to: &str) {
    if let Some(editor) = world
        .resource_mut::<Open>()
        .0
        .take_if(|it| it.file.path == from)
    {
        world.resource_mut::<Open>().0 = file::open(world, to).ok().map(|file| Editor {
            material: world.add_asset(GraphMaterial::new(file.handle.clone())),
            file,
            ..editor
        });
    }
}

pub(crate) fn plugin(app: &mut App) {
    let open = |world: &mut World, path: &str| {
        world.run_action_or_notify("shader.open", json!({ "path": path }));
    };
    let kind = AssetKind::new("Shader graph", [SHADER_EXTENSION]).with_icon(icons::GRAPH);
    app.init_resource::<Open>()
        .add_asset_kind(kind.on_open(open).on_move(follow_move))
        .add_panel(
            Panel::new(PANEL, "Shader", icons::GRAPH, DockSlot::Centre, show).closed_at_first(),
        );
}
