//! Assets that the game changes in a Play.

use backstage_play::PlayAppExt;
use bevy::{
    asset::RenderAssetUsages,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
    text::FontAtlasSet,
};

use crate::*;

fn image(side: u32) -> Image {
    let size = Extent3d {
        width: side,
        height: side,
        ..default()
    };
    let (format, usage) = (TextureFormat::Rgba8Unorm, RenderAssetUsages::all());
    Image::new_fill(size, TextureDimension::D2, &[0; 4], format, usage)
}

fn edit<A: Asset>(app: &mut App, handle: &Handle<A>, change: impl FnOnce(&mut A)) {
    change(
        app.world_mut()
            .resource_mut::<Assets<A>>()
            .get_mut(handle)
            .unwrap(),
    );
}

fn paint(image: &mut Image) {
    image.data.as_mut().unwrap()[0] = 9;
}

fn is_painted(app: &App, image: &Handle<Image>) -> bool {
    app.get::<Assets<Image>>()
        .get(image)
        .unwrap()
        .data
        .as_ref()
        .unwrap()[0]
        == 9
}

#[test]
fn changed_assets_come_back_and_others_are_not_touched() {
    let mut app = full_game(|_| {});
    let world = app.world_mut();
    let [red, plain] = [(); 2].map(|()| world.add_asset(StandardMaterial::default()));
    let mesh: Handle<Mesh> = world.add_asset(Cuboid::default());
    let texture: Handle<Image> = world.add_asset(image(4));
    app.frames(1).act("play.start");
    edit(&mut app, &red, |it: &mut StandardMaterial| {
        it.base_color = Color::BLACK
    });
    edit(&mut app, &texture, paint);
    app.world_mut().resource_mut::<Assets<Mesh>>().remove(&mesh);
    app.frames(3).act("play.stop").frames(1);

    let materials = app.get::<Assets<StandardMaterial>>();
    assert_eq!(materials.get(&red).unwrap().base_color, Color::WHITE);
    assert_eq!(
        app.get::<Assets<Mesh>>().get(&mesh),
        Some(&Cuboid::default().into())
    );
    assert!(!is_painted(&app, &texture));
    let events = app.get::<Messages<AssetEvent<StandardMaterial>>>();
    let was_written = |it: &Handle<_>| events.get_cursor().read(events).any(|e| e.is_modified(it));
    assert_eq!((was_written(&red), was_written(&plain)), (true, false));
    assert_eq!(app.losses(), []);
}

#[test]
fn assets_that_cannot_be_copied_are_reported_if_they_change() {
    #[derive(Asset, TypePath)]
    struct Tune(u8);
    let mut app = full_game(|app| _ = app.init_asset::<Tune>());
    let large: Handle<Image> = app.world_mut().add_asset(image(2048));
    let tune: Handle<Tune> = app.world_mut().add_asset(Tune(1));
    assert_eq!(
        app.frames(2)
            .act("play.start")
            .frames(2)
            .act("play.stop")
            .losses(),
        []
    );
    app.act("play.start");
    edit(&mut app, &large, paint);
    edit(&mut app, &tune, |it| it.0 += 1);
    let expected = [(LossKind::Asset, "Tune"), (LossKind::LargeAsset, "Image")];
    assert_eq!(app.frames(2).act("play.stop").losses(), expected);
}

#[test]
fn render_targets_and_kept_assets_stay_as_they_are() {
    const KEPT: Handle<Image> = bevy::asset::uuid_handle!("0f1d6f5e-6c0b-4f0e-9d52-0d5c1f3b7a11");
    let mut app = full_game(|app| _ = app.keep_assets_at_stop(|_, id| id == KEPT.id().untyped()));
    let target = Image::new_target_texture(4, 4, TextureFormat::Rgba8Unorm, None);
    let target: Handle<Image> = app.world_mut().add_asset(target);
    app.world_mut()
        .resource_mut::<Assets<Image>>()
        .insert(&KEPT, image(4))
        .unwrap();
    app.act("play.start");
    edit(&mut app, &target, paint);
    edit(&mut app, &KEPT, paint);
    app.frames(1).act("play.stop");
    assert!(is_painted(&app, &target) && is_painted(&app, &KEPT));
}

#[test]
fn glyphs_drawn_in_play_stay_in_the_font_atlas() {
    let mut app = full_game(|_| {});
    app.world_mut().spawn(Camera2d);
    let text = app.world_mut().spawn(Text::new("a")).id();
    let pixels = |app: &App| {
        let atlas = app.get::<FontAtlasSet>().values().flatten().next().unwrap();
        app.get::<Assets<Image>>()
            .get(&atlas.texture)
            .unwrap()
            .data
            .clone()
    };
    let before = pixels(app.frames(3).act("play.start"));
    app.world_mut().entity_mut(text).insert(Text::new("xyz"));
    let in_play = pixels(app.frames(2));
    assert!(in_play != before);
    assert!(pixels(app.act("play.stop").frames(2)) == in_play);
    assert_eq!(app.world().get::<Text>(text).unwrap().0, "a");
}
