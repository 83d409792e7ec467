//! The Create menu: new entities, placed where the Scene view looks or under a parent.

mod ui;

use std::any::TypeId;

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, ActionWorldExt, Availability, Effect},
    entities::{EntityRef, describe},
    guest::EditorOnly,
    notices::Notices,
};
use backstage_scene::{Shape, add_shape};
use backstage_undo::{Edit, Value, spawn_selected_with_children};
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::{SceneView, scene::land};

type Components = Vec<(TypeId, Value)>;

/// What a menu item makes.
#[derive(Clone, Copy)]
enum Thing {
    Empty,
    /// A 3D shape, and how high its centre is when it stands on the ground.
    Solid(Shape, f32),
    Flat(Shape),
    PointLight,
    SpotLight,
    DirectionalLight,
    Camera,
    Sprite,
    Text,
    Ui(ui::Widget),
}

const SHAPE_COLOR: Color = Color::srgb(0.72, 0.74, 0.78);

/// The end of the action's id, the name, the place in the menu, and the thing.
#[rustfmt::skip]
const MENU: [(&str, &str, u32, Thing); 20] = [
    ("empty", "Empty", 0, Thing::Empty),
    ("camera", "Camera", 1, Thing::Camera),
    ("cube", "Cube", 100, Thing::Solid(Shape::Cuboid { size: Vec3::ONE }, 0.5)),
    ("sphere", "Sphere", 101, Thing::Solid(Shape::Sphere { radius: 0.5 }, 0.5)),
    ("cylinder", "Cylinder", 102, Thing::Solid(Shape::Cylinder { radius: 0.5, height: 1.0 }, 0.5)),
    ("capsule", "Capsule", 103, Thing::Solid(Shape::Capsule { radius: 0.5, length: 1.0 }, 1.0)),
    ("plane", "Plane", 104, Thing::Solid(Shape::Plane { size: Vec2::splat(10.0) }, 0.0)),
    ("cone", "Cone", 105, Thing::Solid(Shape::Cone { radius: 0.5, height: 1.0 }, 0.5)),
    ("torus", "Torus", 106, Thing::Solid(Shape::Torus { minor_radius: 0.15, major_radius: 0.5 }, 0.15)),
    ("point_light", "Point light", 200, Thing::PointLight),
    ("spot_light", "Spot light", 201, Thing::SpotLight),
    ("directional_light", "Directional light", 202, Thing::DirectionalLight),
    ("rectangle", "Rectangle 2D", 301, Thing::Flat(Shape::Rectangle { size: Vec2::splat(100.0) })),
    ("circle", "Circle 2D", 302, Thing::Flat(Shape::Circle { radius: 50.0 })),
    ("sprite", "Sprite", 300, Thing::Sprite),
    ("text", "Text 2D", 303, Thing::Text),
    ("ui_panel", "UI panel", 400, Thing::Ui(ui::Widget::Panel)),
    ("ui_text", "UI text", 401, Thing::Ui(ui::Widget::Text)),
    ("ui_image", "UI image", 402, Thing::Ui(ui::Widget::Image)),
    ("ui_button", "UI button", 403, Thing::Ui(ui::Widget::Button)),
];

fn add_material<M: Asset + From<Color>>(world: &mut World) -> Option<Handle<M>> {
    Some(
        world
            .get_resource_mut::<Assets<M>>()?
            .add(M::from(SHAPE_COLOR)),
    )
}

/// A camera that sees what the Scene view does. It starts switched off if the game has one already,
/// since the two would draw over each other.
fn camera(world: &mut World) -> (Transform, Components) {
    let is_active = world
        .query_filtered::<&Camera, Without<EditorOnly>>()
        .iter(world)
        .all(|it| !it.is_active);
    let sight = world.resource::<SceneView>().sight();
    let kind = if is_flat(world) {
        Edit::component(Camera2d)
    } else {
        Edit::component(Camera3d::default())
    };
    (
        sight.map(|it| it.eye()).unwrap_or_default(),
        vec![
            kind,
            Edit::component(Camera {
                is_active,
                ..default()
            }),
        ],
    )
}

fn is_flat(world: &World) -> bool {
    world
        .resource::<SceneView>()
        .sight()
        .is_some_and(|it| it.is_2d())
}

impl Thing {
    /// Menus offer only what the Scene view would show.
    fn offer(self) -> fn(&World) -> Availability {
        match self {
            Self::Empty | Self::Camera | Self::Ui(_) => |_| Ok(()),
            Self::Flat(_) | Self::Sprite | Self::Text => |world| {
                is_flat(world)
                    .then_some(())
                    .ok_or("the Scene view is in 3D")
            },
            _ => |world| {
                (!is_flat(world))
                    .then_some(())
                    .ok_or("the Scene view is in 2D")
            },
        }
    }

    /// It stands on the point `ground`, or with none is at its parent's origin. None if the game
    /// lacks the plugin that draws it.
    fn components(self, world: &mut World, ground: Option<Vec3>) -> Option<Components> {
        let raised = |height: f32| {
            Transform::from_translation(ground.map_or(Vec3::ZERO, |it| it + Vec3::Y * height))
        };
        let (place, mut components) = match self {
            Self::Empty => (raised(0.0), Vec::new()),
            Self::Solid(shape, height) => {
                let material = MeshMaterial3d::<StandardMaterial>(add_material(world)?);
                let mesh = Mesh3d(add_shape(world, shape)?);
                (
                    raised(height),
                    vec![Edit::component(mesh), Edit::component(material)],
                )
            }
            Self::Flat(shape) => {
                let material = MeshMaterial2d::<ColorMaterial>(add_material(world)?);
                let mesh = Mesh2d(add_shape(world, shape)?);
                (
                    raised(0.0),
                    vec![Edit::component(mesh), Edit::component(material)],
                )
            }
            Self::Sprite => {
                let sprite = Sprite::from_color(Color::WHITE, Vec2::splat(100.0));
                (raised(0.0), vec![Edit::component(sprite)])
            }
            Self::Text => (raised(0.0), vec![Edit::component(Text2d::new("Text"))]),
            Self::Ui(widget) => return Some(widget.components(ground.is_some())),
            Self::Camera if ground.is_none() => (raised(0.0), camera(world).1),
            Self::Camera => camera(world),
            Self::PointLight => (raised(2.0), vec![Edit::component(PointLight::default())]),
            Self::SpotLight => (
                raised(3.0).looking_to(Dir3::NEG_Y, Dir3::NEG_Z),
                vec![Edit::component(SpotLight::default())],
            ),
            Self::DirectionalLight => (
                raised(3.0).looking_to(Vec3::new(-1.0, -2.0, -1.0), Dir3::Y),
                vec![Edit::component(DirectionalLight {
                    shadows_enabled: true,
                    ..default()
                })],
            ),
        };
        components.push(Edit::component(place));
        Some(components)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CreateParams {
    /// Its parent, at whose origin it goes. Left out, it goes where the Scene view looks.
    parent: Option<EntityRef>,
}

fn point_in_view(world: &mut World) -> Vec3 {
    let sight = world.resource::<SceneView>().sight();
    sight.map_or(Vec3::ZERO, |it| land(world, &it, it.rect().center(), true))
}

fn create(
    world: &mut World,
    name: &str,
    thing: Thing,
    params: CreateParams,
) -> Result<(), ActionError> {
    let wanted = params.parent.map(|it| it.find(world)).transpose()?;
    let is_in_ui = wanted.is_some_and(|it| world.get::<Node>(it).is_some());
    let thing = match thing {
        Thing::Empty if is_in_ui => Thing::Ui(ui::Widget::Empty),
        _ => thing,
    };
    // Bevy neither lays out a node under another kind of entity, nor places one of those in a node.
    let parent = wanted.filter(|_| is_in_ui == matches!(thing, Thing::Ui(_)));
    let ground = parent.is_none().then(|| point_in_view(world));
    let components = (thing.components(world, ground)).ok_or_else(|| {
        ActionError::failed(format!("this game has no plugin that draws a {name}"))
    })?;
    let children = match thing {
        Thing::Ui(widget) => widget.children(),
        _ => Vec::new(),
    };
    spawn_selected_with_children(world, name, parent, components, children)?;
    if let Some(refused) = wanted.filter(|_| parent.is_none()) {
        let is = if is_in_ui { "is a" } else { "is no" };
        let who = describe(world, refused);
        let notice = format!("{who} {is} UI node, so the new {name} is at the top level");
        world.resource_mut::<Notices>().info(notice);
    }
    Ok(())
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct InstanceParams {
    /// The prefab's file, relative to the asset folder.
    path: String,
    /// Its parent, at whose origin it goes. Left out, it goes where the Scene view looks.
    parent: Option<EntityRef>,
}

fn create_instance(
    world: &mut World,
    InstanceParams { path, parent }: InstanceParams,
) -> Result<serde_json::Value, ActionError> {
    let position = match parent {
        Some(_) => Vec3::ZERO,
        None => point_in_view(world),
    };
    let resting = parent.is_none() && !is_flat(world);
    let params = json!({ "path": path, "parent": parent, "position": position.to_array(), "resting": resting });
    world.run_action("prefab.place", params)
}

pub(crate) fn plugin(app: &mut App) {
    for (id, name, order, thing) in MENU {
        let place = match thing {
            Thing::Ui(_) => "",
            _ => ", where the Scene view looks",
        };
        app.add_action(
            Action::new(format!("create.{id}"), name, move |world, params| {
                create(world, name, thing, params)
            })
            .effect(Effect::Edits)
            .description(format!("Adds a new {name} to the active scene{place}"))
            .menu("Create", order)
            .offered_if(thing.offer()),
        );
    }
    app.add_action(
        Action::new("create.prefab", "Prefab…", create_instance)
            .effect(Effect::Edits)
            .description(
                "Adds an instance of a prefab to the active scene, where the Scene view looks",
            )
            .menu("Create", 2),
    );
}
