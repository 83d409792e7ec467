//! Finding files in the panel.

use super::*;

#[test]
fn files_are_found_by_folder_search_filter_and_category_as_tiles_and_as_a_list() {
    let mut editor = with_assets(game);
    editor.double_click("Assets tab");
    editor.click("Folder /textures");
    assert!(editor.shows("crate.png") && !editor.shows("pine.glb"));
    editor.click("Asset folder");
    editor.click("Category Model");
    assert!(editor.shows("pine.glb") && editor.shows("rock.glb") && editor.shows("Model: 3 items"));

    editor.click("Folder /");
    editor.fill("Search assets", "COIN platf");
    assert!(editor.shows("coin.png") && editor.shows("coin.prefab.ron") && editor.shows("2 items"));
    editor.click("Filter by kind");
    editor.click("Only Image");
    editor.click("Show as a list");
    assert!(editor.shows("coin.png") && !editor.shows("coin.prefab.ron"));
    assert!(editor.find("coin.png").rect.height() < 30.0);
}

#[test]
fn backspace_leaves_an_empty_folder() {
    let mut editor = with_assets(game);
    fs::create_dir(editor.assets().join("void")).unwrap();
    editor.double_click("Assets tab");
    see(&mut editor, "Folder /void");
    editor.click("Folder /void");
    editor.click("Files");
    editor.press(KeyCode::ArrowDown);
    assert!(editor.shows("This folder is empty"));
    editor.press(KeyCode::Backspace);
    editor.frames(2);
    assert!(!editor.shows("This folder is empty"));
}

#[test]
fn clicks_and_keys_select_files_and_an_entity_takes_the_selection_away() {
    let mut editor = with_assets(game);
    for name in [
        "tile10.txt",
        "Tile2.txt",
        "tile1.txt",
        ".hidden",
        "tile1.txt.meta",
    ] {
        put(&editor, &format!("a/{name}"), "");
    }
    see(&mut editor, "a");
    editor.double_click("a");
    see(&mut editor, "tile1.txt");
    editor.click("Camera");
    editor.click("tile1.txt");
    editor.holding(KeyCode::ShiftLeft, |editor| editor.click("tile10.txt"));
    assert_eq!(
        selected_assets(&editor),
        ["a/tile1.txt", "a/Tile2.txt", "a/tile10.txt"]
    );
    assert!(
        editor.selected().is_empty()
            && !editor.shows(".hidden")
            && editor.find_all("tile1.txt.meta").is_empty()
    );
    editor.press(KeyCode::ArrowLeft);
    assert_eq!(selected_assets(&editor), ["a/Tile2.txt"]);
    editor.press(KeyCode::Backspace);
    editor.press(KeyCode::ArrowRight);
    editor.press(KeyCode::Enter);
    assert!(editor.shows("tile10.txt"));
    editor.click("Camera");
    assert!(selected_assets(&editor).is_empty());

    fs::rename(editor.assets().join("a"), editor.assets().join("b")).unwrap();
    see(&mut editor, "Folder /b");
    lose(&mut editor, "Folder /a");
    assert!(
        editor.shows("models"),
        "the panel has left the folder that is gone"
    );
}

#[test]
fn the_parts_of_a_gltf_unfold_and_a_mesh_is_placed_with_its_material() {
    let mut editor = with_assets(game);
    put(&editor, "x/statue.gltf", statue(&["Head"]));
    put(&editor, "x/empty.glb", "");
    see(&mut editor, "x");
    editor.double_click("x");
    see(&mut editor, "Unfold empty.glb");
    see(&mut editor, "Unfold statue.gltf");
    editor.click("Unfold empty.glb");
    assert!(editor.shows("cannot read `x/empty.glb`"));
    editor.click("Unfold statue.gltf");
    assert!(editor.shows("Scene 0"));
    editor.drag(
        editor.find("Stone").rect.center(),
        editor.on_screen(Vec3::ZERO),
    );
    assert!(
        editor
            .text()
            .contains(r#""x/statue.gltf#Mesh0/Primitive0""#)
    );
    let material = editor.get::<MeshMaterial3d<StandardMaterial>>("Stone").id();
    editor.wait_for("the material", |world| {
        world
            .resource::<Assets<StandardMaterial>>()
            .contains(material)
    });
}

#[cfg(unix)]
#[test]
fn loops_and_links_that_lead_out_are_skipped_with_a_notice() {
    use std::os::unix::fs::symlink;
    let (mut editor, outside) = (Harness::new(game), tempfile::tempdir().unwrap());
    put(&editor, "a/one.txt", "");
    put(&editor, "b/two.txt", "");
    let at = |path: &str| editor.assets().join(path);
    for (target, link) in [
        (at("b"), "a/to_b"),
        (at("a"), "b/to_a"),
        (at("gone"), "dead"),
        (outside.path().into(), "out"),
    ] {
        symlink(target, at(link)).unwrap();
    }
    editor.press(KeyCode::F1);
    see(&mut editor, "a");
    let index = editor
        .world()
        .resource::<backstage_assets::index::AssetIndex>()
        .listing()
        .unwrap();
    let files = Vec::from_iter(index.files().map(|(path, _)| path));
    assert_eq!(
        files,
        ["a/one.txt", "a/to_b/two.txt", "b/two.txt", "b/to_a/one.txt"]
    );
    assert_eq!(index.folders().flat_map(|it| &it.problems).count(), 4);
    editor.frames(2);
    assert!(editor.shows("skips some things"));
}

#[test]
fn images_get_thumbnails_that_are_cached_and_a_bad_one_says_why() {
    let mut editor = with_assets(game);
    let mut huge = picture();
    huge[16..24].copy_from_slice(&[0, 1, 0, 0, 0, 1, 0, 0]);
    for (name, bytes) in [
        ("good.PNG", picture()),
        ("cut.png", picture()[..90].into()),
        ("empty.png", vec![]),
        ("huge.png", huge),
        ("photo.jpg", picture()),
    ] {
        put(&editor, &format!("x/{name}"), bytes);
    }
    see(&mut editor, "x");
    editor.double_click("x");
    see(&mut editor, "Thumbnail");
    see(&mut editor, "photo.jpg");
    for (name, why) in [
        ("cut.png", ""),
        ("empty.png", "the file is empty"),
        ("huge.png", ""),
        ("photo.jpg", "this build of the game"),
    ] {
        editor.move_to(editor.find(name).rect.center());
        let why = format!("It cannot be shown: {why}");
        editor.wait_for(name, |world| {
            backstage_testing::widgets(world)
                .iter()
                .any(|it| it.label.starts_with(&why))
        });
        editor.move_to(Vec2::ZERO);
        editor.frames(2);
    }
    let cache = editor.assets().with_file_name(".backstage/thumbnails/1");
    assert_eq!(
        (
            editor.find_all("Thumbnail").len(),
            fs::read_dir(cache).unwrap().count()
        ),
        (1, 1)
    );
}
