//! Keeps a flat image from the renderer where that needs a cube or a volume, which would end the process.
//!
//! Such a component's default image is flat, too. For each frame it gets one that never loads.

use backstage_core::{
    entities::describe,
    guest::on_withdraw,
    notices::Notices,
    schedule::{EditorFrame, EditorReveal, EditorSystems},
    sleep,
};
use bevy::{
    asset::uuid_handle,
    core_pipeline::Skybox,
    ecs::component::Mutable,
    light::{FogVolume, IrradianceVolume},
    prelude::*,
    render::render_resource::{TextureDimension, TextureViewDimension},
};

const NEVER_LOADED: Handle<Image> = uuid_handle!("5d0f6a51-93c2-4b7e-a1d8-2c6e40b9f713");

type Field<C> = fn(&mut C) -> Option<&mut Handle<Image>>;
type Return = Box<dyn FnOnce(&mut World) + Send + Sync>;

#[derive(Resource, Default)]
struct Withheld(Vec<Return>);

fn is_cube(image: &Image) -> bool {
    let view = image.texture_view_descriptor.as_ref();
    view.is_some_and(|it| it.dimension == Some(TextureViewDimension::Cube))
}

fn is_volume(image: &Image) -> bool {
    image.texture_descriptor.dimension == TextureDimension::D3
}

fn guard<C: Component<Mutability = Mutable>>(
    app: &mut App,
    (need, fits): (&'static str, fn(&Image) -> bool),
    field: Field<C>,
) {
    let withhold = move |mut holders: Query<(Entity, &mut C)>,
                         images: If<Res<Assets<Image>>>,
                         mut withheld: ResMut<Withheld>,
                         mut known: Local<Vec<Entity>>,
                         mut commands: Commands| {
        let told = std::mem::take(&mut *known);
        for (entity, mut holder) in &mut holders {
            let handle = field(holder.bypass_change_detection());
            let Some(handle) = handle.filter(|it| images.get(&**it).is_some_and(|it| !fits(it)))
            else {
                continue;
            };
            let own = std::mem::replace(handle, NEVER_LOADED);
            let is_news = !told.contains(&entity) && own != Handle::default();
            known.extend((own != Handle::default()).then_some(entity));
            withheld.0.push(Box::new(move |world| {
                if let Some(mut holder) = world.get_mut::<C>(entity)
                    && let Some(handle) = field(holder.bypass_change_detection())
                    && *handle == NEVER_LOADED
                {
                    *handle = own;
                }
            }));
            if is_news {
                commands.queue(move |world: &mut World| {
                    let (kind, who) = (ShortName::of::<C>(), describe(world, entity));
                    world.resource_mut::<Notices>().warn(format!(
                        "The `{kind}` of {who} needs {need}, and is not drawn. Without the editor, Bevy panics on it."
                    ));
                });
            }
        }
    };
    app.add_systems(EditorReveal, withhold);
}

fn give_back(world: &mut World) {
    for give_back in std::mem::take(&mut world.resource_mut::<Withheld>().0) {
        give_back(world);
    }
}

pub(crate) fn plugin(app: &mut App) {
    let cube = ("a cube map", is_cube as fn(&Image) -> bool);
    let volume = ("a 3D image", is_volume as fn(&Image) -> bool);
    guard::<Skybox>(app, cube, |it| Some(&mut it.image));
    guard::<EnvironmentMapLight>(app, cube, |it| Some(&mut it.diffuse_map));
    guard::<EnvironmentMapLight>(app, cube, |it| Some(&mut it.specular_map));
    guard::<IrradianceVolume>(app, volume, |it| Some(&mut it.voxels));
    guard::<FogVolume>(app, volume, |it| it.density_texture.as_mut());
    on_withdraw(app.init_resource::<Withheld>(), give_back);
    // A closed editor withdraws nothing.
    app.add_systems(EditorFrame, give_back.in_set(EditorSystems::Sync));
    sleep::wake_if(app, |world| !world.resource::<Withheld>().0.is_empty());
}
