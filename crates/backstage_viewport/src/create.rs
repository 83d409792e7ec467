//! The Create menu: new entities, placed where the Scene view looks.

use std::any::TypeId;

use backstage_core::action::{Action, ActionAppExt, ActionError, NoParams};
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
}

const SHAPE_COLOR: Color = Color::srgb(0.72, 0.74, 0.78);

/// The end of the action's id, the name, the place in the menu, and the thing.
#[rustfmt::skip]
const MENU: [(&str, &str, u32, Thing); 11] = [
    ("empty", "Empty", 0, Thing::Empty),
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

impl Thing {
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
                "Adds a new {name} to the active scene, in the middle of the Scene view"
            ))
            .menu("Create", order),
        );
    }
}
