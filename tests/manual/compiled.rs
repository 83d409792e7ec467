//! The manual's Rust, laid out as it is there, with what it takes for granted.

#![expect(dead_code, unused_variables, reason = "it is only to compile")]

use std::sync::Arc;

use bevy::{log::LogPlugin, prelude::*};
use bevy_backstage::{extend::*, prelude::*};

fn animation(mut commands: Commands, assets: &AssetServer, door: Name, fox: Handle<Scene>) {
    commands.spawn((door, Animator::new(assets.load("door.anim.ron"))));
    commands.spawn((SceneRoot(fox), Animator::from_set(assets.load("fox.animset.ron"), "Walk")));
}

fn assets(app: &mut App, mut commands: Commands, assets: &AssetServer) {
    #[derive(Asset, Reflect, Clone, Default)]
    struct Weapon;
    type WaterMaterial = Weapon;

    app.register_asset_file::<WaterMaterial>(backstage_runtime::MATERIAL_EXTENSION) // after its `MaterialPlugin`
        .register_asset_file::<Weapon>("weapon.ron");

    commands.spawn(Flipbook::new(assets.load("fox.sheet.ron"), "run"));
    let layout: Handle<TextureAtlasLayout> = assets.load("fox.sheet.ron#Layout");
}

fn baking(app: &mut App) {
    #[derive(Component, Reflect, Clone, Default, PartialEq)]
    #[reflect(Component, Default)]
    struct Fence {
        posts: u8,
    }

    impl Bake for Fence {
        fn bake(&self, baking: &mut Baking) -> Result<(), BakeError> {
            for post in 0..self.posts {
                baking.spawn((Name::new("Post"), Transform::from_xyz(post.into(), 0.0, 0.0)));
            }
            Ok(())
        }
    }

    app.register_baker::<Fence>();
}

fn code_first(mut commands: Commands, asset_server: &AssetServer) -> impl Bundle {
    commands.spawn(SceneFile(asset_server.load("scenes/level.scene.ron")));

    // Lamp
    (
        Transform::from_xyz(1.0, 2.5, 0.0)
            .with_rotation(Quat::from_rotation_y(f32::to_radians(45.0))),
        PointLight { color: Color::srgb(1.0, 0.5, 0.25), ..default() },
        // Flicker was removed
    )
}

fn debugging() -> impl PluginGroup {
    use bevy_backstage::CountingAllocator;

    #[global_allocator]
    static ALLOCATOR: CountingAllocator = CountingAllocator::system();

    DefaultPlugins.set(LogPlugin { custom_layer: bevy_backstage::log_layer, ..default() })
}

fn extending(app: &mut App, heal: fn(&mut World, Targets) -> Result<(), ActionError>) {
    use bevy_backstage::extend::*;

    app.add_action(Action::new("army.heal", "Heal", heal).menu("Army", 0).in_context_menu(600).shortcut("Ctrl+Shift+H"));
}

fn hierarchy(app: &mut App, heal_selection: fn(&mut World, Targets) -> Result<(), ActionError>) {
    app.add_action(
        Action::new("game.heal", "Heal", heal_selection)
            .in_context_menu(600)
            .offered_if(Selection::is_not_empty),
    );
}

fn inspector(app: &mut App) {
    #[derive(Component, Reflect, Clone)]
    struct Health { current: f32, most: f32 }

    #[derive(Component, Reflect, Default)]
    #[reflect(Component, Default)]
    struct Turret {
        /// How far it shoots.
        #[reflect(@FieldHeader("Aim"), @InRange(0.0, 50.0), @InUnit("m"))]
        reach: f32,
        fires_bursts: bool,
        #[reflect(@ShowWhen::new(|it: &Turret| it.fires_bursts), @2..=9)]
        burst: u8,
    }

    app.add_inspector::<Health>(|ui, health| {
        health.default_grid(ui); // or one at a time: health.field(ui, "current")
        if ui.button("Heal").clicked() {
            health.current = health.most;
        }
    });
}

fn particles(mut commands: Commands, assets: &AssetServer, hit: Vec3) {
    commands.spawn((ParticleEmitter::once(assets.load("sparks.particle.ron")), Transform::from_translation(hit)));
}

fn physics(app: &mut App) {
    app.insert_resource(CollisionLayerNames::new(["World", "Player", "Pickups"]));
}

mod scene_format {
    use backstage_runtime::prelude::*;
    use bevy::prelude::*;

    fn main() {
        App::new()
            .add_plugins((DefaultPlugins, RuntimePlugins))
            .add_systems(Startup, |mut commands: Commands, assets: Res<AssetServer>| {
                commands.spawn(SceneFile(assets.load("levels/one.scene.ron")));
            })
            .run();
    }
}

fn scene_view(app: &mut App) {
    fn draw_patrol_routes() {}

    app.add_systems(Update, draw_patrol_routes).run_while_editing(draw_patrol_routes);
}

fn shaders(app: &mut App, mut commands: Commands, assets: &AssetServer, materials: &mut Assets<GraphMaterial>, mesh: Handle<Mesh>) {
    let mut material = GraphMaterial::new(assets.load("shaders/dissolve.shader.ron"));
    material.set("Dissolve", 0.5);
    commands.spawn((Mesh3d(mesh), MeshMaterial3d(materials.add(material))));

    use backstage_runtime::shader::{ShaderNode, ShaderType};

    app.add_shader_node(
        ShaderNode::new("Posterize", "Game")
            .input("In", ShaderType::Any, 0.0)
            .input("Steps", ShaderType::Number, 4.0)
            .output("Out", ShaderType::Any, "floor({In} * {Steps}) / {Steps}"),
    );
}

fn graphs(world: &mut World, ui: &mut egui::Ui, canvas: &mut NodeCanvas, kinds: Vec<NodeKind>) -> Result<(), ActionError> {
    #[derive(Asset, Reflect, Clone, Default)]
    struct Dialogue { graph: NodeGraph }

    let file = AssetFile::<Dialogue>::open(world, "intro.talk.ron", "dialogue")?;
    let mut graph = file.value(world).graph;
    if let Some(verb) = canvas.show(ui, world, &mut graph, &kinds) {
        preview(world, file.step(verb, [(true, "graph", Arc::new(graph) as _)]))?;
    }
    Ok(())
}

mod tutorial {
    use bevy::prelude::*;

    #[derive(Component, Reflect)]
    #[reflect(Component)]
    pub struct Player { /* .. */ }
}

fn typed_scenes(mut commands: Commands, assets: &AssetServer) {
    commands.spawn((PrefabRoot::new(assets.load("arrow.prefab.ron")), Transform::from_xyz(0.0, 1.0, 0.0)));
}
