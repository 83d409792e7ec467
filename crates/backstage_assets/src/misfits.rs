//! Keeps an image from the renderer where that needs another kind, which would end the process.
//!
//! A skybox's default image is such a one, too. For each frame a component gets one that never loads.

use backstage_core::{
    entities::describe,
    guest::on_withdraw,
    notices::Notices,
    schedule::{EditorFrame, EditorReveal, EditorSystems},
    sleep,
};
use backstage_runtime::images;
use bevy::{
    asset::uuid_handle,
    core_pipeline::Skybox,
    ecs::{component::Mutable, schedule::ScheduleConfigs, system::ScheduleSystem},
    light::{FogVolume, IrradianceVolume},
    prelude::*,
    reflect::Typed,
    render::render_resource::{TextureDimension, TextureViewDimension, WgpuFeatures},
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

fn is_plain(image: &Image) -> bool {
    images::is_plain(image, WgpuFeatures::FLOAT32_FILTERABLE)
}

/// Spares most games a look at each sprite and material.
fn has_odd_file(images: Option<Res<Assets<Image>>>, server: Res<AssetServer>) -> bool {
    images.is_some_and(|all| {
        all.iter()
            .any(|(id, it)| !is_plain(it) && server.get_path(id).is_some())
    })
}

/// The renderer keeps a material from frame to frame, so that loses the texture. Its file does not.
fn strip<M: Asset + Struct + Typed>(
    mut materials: If<ResMut<Assets<M>>>,
    images: Res<Assets<Image>>,
    mut notices: ResMut<Notices>,
) {
    type Slot = Option<Handle<Image>>;
    let fields = M::type_info()
        .as_struct()
        .into_iter()
        .flat_map(|it| it.iter());
    let slots = Vec::from_iter(
        (0..)
            .zip(fields)
            .filter(|it| it.1.is::<Slot>())
            .map(|it| it.0),
    );
    let is_odd = |material: &M, index| {
        let slot = material
            .field_at(index)
            .and_then(|it| it.try_downcast_ref::<Slot>());
        slot.and_then(|it| images.get(it.as_ref()?))
            .is_some_and(|it| !images::is_flat(it))
    };
    let mut odd = Vec::new();
    for (id, material) in materials.iter() {
        odd.extend(
            slots
                .iter()
                .filter(|it| is_odd(material, **it))
                .map(|it| (id, *it)),
        );
    }
    for (id, index) in odd {
        let field = materials.get_mut(id).and_then(|it| it.field_at_mut(index));
        if let Some(image) = field.and_then(|it| it.try_downcast_mut::<Slot>()?.take()) {
            let name = image
                .path()
                .map_or("An image".into(), |it| format!("`{it}`"));
            notices.warn(format!(
                "{name} is no flat image, so its material is shown without it. Without the editor, Bevy panics on it."
            ));
        }
    }
}

fn guard<C: Component<Mutability = Mutable>>(
    (need, fits): (&'static str, fn(&Image) -> bool),
    field: Field<C>,
) -> ScheduleConfigs<ScheduleSystem> {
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
    withhold.into_configs()
}

fn give_back(world: &mut World) {
    for give_back in std::mem::take(&mut world.resource_mut::<Withheld>().0) {
        give_back(world);
    }
}

pub(crate) fn plugin(app: &mut App) {
    let cube = ("a cube map", is_cube as fn(&Image) -> bool);
    let volume = ("a 3D image", is_volume as fn(&Image) -> bool);
    let plain = ("a flat image of colours", is_plain as fn(&Image) -> bool);
    let common = (
        guard::<Sprite>(plain, |it| Some(&mut it.image)),
        guard::<ImageNode>(plain, |it| Some(&mut it.image)),
        strip::<StandardMaterial>,
        strip::<ColorMaterial>,
    );
    app.add_systems(
        EditorReveal,
        (
            guard::<Skybox>(cube, |it| Some(&mut it.image)),
            guard::<EnvironmentMapLight>(cube, |it| Some(&mut it.diffuse_map)),
            guard::<EnvironmentMapLight>(cube, |it| Some(&mut it.specular_map)),
            guard::<IrradianceVolume>(volume, |it| Some(&mut it.voxels)),
            guard::<FogVolume>(volume, |it| it.density_texture.as_mut()),
            common.run_if(has_odd_file),
        ),
    );
    on_withdraw(app.init_resource::<Withheld>(), give_back);
    // A closed editor withdraws nothing.
    app.add_systems(EditorFrame, give_back.in_set(EditorSystems::Sync));
    sleep::wake_if(app, |world| !world.resource::<Withheld>().0.is_empty());
}
