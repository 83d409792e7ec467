use bevy::prelude::*;

use super::Game;
use crate::{Record, Shape, add_shape};

fn mesh_of<'g>(game: &'g Game, id: &str) -> &'g Mesh {
    game.app
        .world()
        .resource::<Assets<Mesh>>()
        .get(game.get::<Mesh3d>(id))
        .unwrap()
}

#[test]
fn a_shared_material_is_embedded_once() {
    let mut game = Game::new();
    game.text.insert(1, Record::new("b")).unwrap();
    let material = StandardMaterial {
        base_color: Color::srgb(1.0, 0.5, 0.0),
        base_color_texture: Some(
            game.world()
                .resource::<AssetServer>()
                .load("textures/wood.png"),
        ),
        ..default()
    };
    let material = MeshMaterial3d(
        game.world()
            .resource_mut::<Assets<StandardMaterial>>()
            .add(material),
    );
    game.write("a", material.clone()).unwrap();
    game.write("b", material.clone()).unwrap();
    assert_eq!(
        game.read("a"),
        Some(material),
        "reading gives the live asset, not a copy"
    );
    let stored: Vec<_> = game.text.assets().map(|asset| asset.value()).collect();
    assert_eq!(
        stored,
        [
            r#"(base_color: Srgba((red: 1.0, green: 0.5, blue: 0.0, alpha: 1.0)), base_color_texture: Some("textures/wood.png"))"#
        ]
    );

    let game = game.reopened();
    let handle = game.get::<MeshMaterial3d<StandardMaterial>>("a");
    assert_eq!(handle, game.get("b"));
    let material = game
        .app
        .world()
        .resource::<Assets<StandardMaterial>>()
        .get(handle)
        .unwrap();
    assert_eq!(material.base_color, Color::srgb(1.0, 0.5, 0.0));
}

#[test]
fn a_shape_is_one_line_and_goes_with_its_record() {
    let mut game = Game::new();
    let (before, bare) = (game.text.to_string(), game.text.get("a").unwrap().clone());
    let mesh = add_shape(game.world(), Shape::Sphere { radius: 2.0 }).unwrap();
    game.write("a", Mesh3d(mesh)).unwrap();
    let after = game.text.to_string();
    assert!(
        after.contains("(type: \"Mesh\", value: Sphere(radius: 2.0)),\n"),
        "{after}"
    );

    let with_mesh = game.text.replace(bare).unwrap();
    assert_eq!(game.text.to_string(), before);
    game.text.replace(with_mesh);
    assert_eq!(game.text.to_string(), after);
    assert!(mesh_of(&game.reopened(), "a").count_vertices() > 100);
    assert_eq!(
        add_shape(game.world(), Shape::Circle { radius: f32::NAN }),
        None
    );
}

#[test]
fn a_mesh_that_left_its_recipe_is_stored_as_vertices() {
    let mut game = Game::new();
    let handle = add_shape(game.world(), Shape::Cuboid { size: Vec3::ONE }).unwrap();
    let mut meshes = game.world().resource_mut::<Assets<Mesh>>();
    let mesh = meshes.get_mut(&handle).unwrap();
    mesh.translate_by(Vec3::X);
    let mesh = mesh.clone();
    game.write("a", Mesh3d(handle)).unwrap();
    assert_eq!(mesh_of(&game.reopened(), "a"), &mesh);
}

#[test]
fn a_material_with_an_image_made_in_code_is_refused_whole() {
    let mut game = Game::new();
    let image = game
        .world()
        .resource_mut::<Assets<Image>>()
        .add(Image::default());
    let material = game
        .world()
        .resource_mut::<Assets<StandardMaterial>>()
        .add(image);
    let problem = game.write("a", MeshMaterial3d(material)).unwrap_err();
    assert!(
        problem
            .message()
            .contains("`base_color_texture` cannot be saved: an image made in code"),
        "{problem}"
    );
    assert_eq!(game.text.assets().count(), 0);
}

#[test]
fn paths_stay_inside_the_asset_folder() {
    let mut game = Game::new();
    let sprite = |path| format!(r#"(id: "a", components: {{"Sprite": (image: "{path}")}})"#);
    for path in [
        "../hero.png",
        "art/../../hero.png",
        r"..\hero.png",
        "/hero.png",
        r"C:\hero.png",
    ] {
        let problems = game.open(&sprite(path));
        assert!(
            problems[0].contains("outside the asset folder"),
            "{problems:?}"
        );
    }
    assert_eq!(game.open(&sprite(r"art\tiles\new.png")), [""; 0]);
    assert_eq!(
        game.get::<Sprite>("a").image.path().unwrap().to_string(),
        "art/tiles/new.png"
    );
}

#[test]
fn a_bad_embedded_asset_is_named() {
    let mut game = Game::new();
    for (asset, message) in [
        (
            r#""other": (type: "Mesh", value: Sphere(radius: 1))"#,
            "the file has no asset `m`",
        ),
        (
            r#""m": (type: "Image", value: ())"#,
            "is a `Image`, not a `Mesh`",
        ),
        (
            r#""m": (type: "Mesh", value: Spere(radius: 1))"#,
            "did you mean `Sphere`?",
        ),
        (
            r#""m": (type: "Mesh", value: Sphere(radius: -1))"#,
            "negative size",
        ),
        (
            r#""m": (type: "Mesh", value: Vertices(positions: [(0, 0, 0)], indices: [1]))"#,
            "the index 1 is too large",
        ),
    ] {
        let text = format!(
            r#"(version: 1, assets: {{{asset}}}, entities: [(id: "a", components: {{"Mesh3d": (Asset("m"))}})])"#
        );
        let problems = game.open_text(&text);
        assert!(problems[0].contains(message), "{problems:?}");
    }
}

#[test]
fn a_material_setting_that_reflection_hides_is_not_dropped_silently() {
    let mut game = Game::new();
    let two_sided = StandardMaterial {
        cull_mode: None,
        ..default()
    };
    let material = game
        .world()
        .resource_mut::<Assets<StandardMaterial>>()
        .add(two_sided);
    let problem = game.write("a", MeshMaterial3d(material)).unwrap_err();
    assert!(problem.message().contains("`cull_mode`"), "{problem}");
}
