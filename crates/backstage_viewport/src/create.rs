//! The Create menu: new entities, placed where the Scene view looks.

use std::any::TypeId;

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Availability, NoParams},
    guest::EditorOnly,
};
use backstage_scene::{Shape, add_shape};
use backstage_undo::{Edit, Value, spawn_selected};
use bevy::prelude::*;

use crate::{SceneView, landing_point};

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
}

const SHAPE_COLOR: Color = Color::srgb(0.72, 0.74, 0.78);

/// The end of the action's id, the name, the place in the menu, and the thing.
#[rustfmt::skip]
const MENU: [(&str, &str, u32, Thing); 12] = [
    ("empty", "Empty", 0, Thing::Empty),
    ("camera", "Camera", 1, Thing::Camera),
    ("cube", "Cube", 100, Thing::Solid(Shape::Cuboid { size: Vec3::ONE }, 0.5)),
    ("sphere", "Sphere", 101, Thing::Solid(Shape::Sphere { radius: 0.5 }, 0.5)),
    ("cylinder", "Cylinder", 102, Thing::Solid(Shape::Cylinder { radius: 0.5, height: 1.0 }, 0.5)),
    ("capsule", "Capsule", 103, Thing::Solid(Shape::Capsule { radius: 0.5, length: 1.0 }, 1.0)),
    ("plane", "Plane", 104, Thing::Solid(Shape::Plane { size: Vec2::splat(4.0) }, 0.01)),
    ("point_light", "Point light", 200, Thing::PointLight),
    ("spot_light", "Spot light", 201, Thing::SpotLight),
    ("directional_light", "Directional light", 202, Thing::DirectionalLight),
    ("rectangle", "Rectangle 2D", 300, Thing::Flat(Shape::Rectangle { size: Vec2::splat(100.0) })),
    ("circle", "Circle 2D", 301, Thing::Flat(Shape::Circle { radius: 50.0 })),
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
            Self::Empty | Self::Camera => |_| Ok(()),
            Self::Flat(_) => |world| {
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

    /// None if the game lacks the plugin that draws it.
    fn components(self, world: &mut World, at: Vec3) -> Option<Components> {
        let raised = |height| Transform::from_translation(at + Vec3::Y * height);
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
            Self::Camera => camera(world),
            Self::PointLight => (raised(2.0), vec![Edit::component(PointLight::default())]),
            Self::SpotLight => (
                raised(3.0).looking_to(Dir3::NEG_Y, Dir3::NEG_Z),
                vec![Edit::component(SpotLight::default())],
            ),
            Self::DirectionalLight => (
                raised(3.0).looking_to(Vec3::new(-1.0, -2.0, -1.0), Dir3::Y),
                vec![Edit::component(DirectionalLight::default())],
            ),
        };
        components.push(Edit::component(place));
        Some(components)
    }
}

fn create(world: &mut World, name: &str, thing: Thing) -> Result<(), ActionError> {
    let sight = world.resource::<SceneView>().sight();
    let at = sight.map_or(Vec3::ZERO, |it| {
        landing_point(world, &it, it.rect().center())
    });
    let components = (thing.components(world, at)).ok_or_else(|| {
        ActionError::failed(format!("this game has no plugin that draws a {name}"))
    })?;
    spawn_selected(world, name, None, components)?;
    Ok(())
}

pub(crate) fn plugin(app: &mut App) {
    for (id, name, order, thing) in MENU {
        app.add_action(
            Action::new(format!("create.{id}"), name, move |world, _: NoParams| {
                create(world, name, thing)
            })
            .description(format!(
                "Adds a new {name} to the active scene, where the Scene view looks"
            ))
            .menu("Create", order)
            .offered_if(thing.offer()),
        );
    }
}
