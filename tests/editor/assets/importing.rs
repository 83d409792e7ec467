//! Import settings.

use bevy::image::{ImageAddressMode, ImageFilterMode, ImageSampler};

use super::{previews::preview, *};

fn wait_for_image(editor: &mut Harness, image: &Handle<Image>, is_so: impl Fn(&Image) -> bool) {
    editor.wait_for("the image", |world| {
        world
            .resource::<Assets<Image>>()
            .get(image)
            .is_some_and(&is_so)
    });
}

#[test]
fn settings_go_to_the_meta_show_in_the_game_undo_and_spare_a_damaged_file() {
    let mut editor = open(|_| {});
    editor.resize(1280.0, 900.0);
    put(&editor, "a.png", picture());
    put(&editor, "B.PNG", picture());
    let image = editor.world().resource::<AssetServer>().load("a.png");
    wait_for_image(&mut editor, &image, |_| true);
    preview(&mut editor, "a.png");
    for (setting, choice) in [
        ("Import: Filter", "Nearest (pixel art)"),
        ("Import: Wrap", "Repeat"),
    ] {
        editor.click(setting);
        editor.click(choice);
        editor.frames(2);
    }
    wait_for_image(&mut editor, &image, |it| {
        matches!(&it.sampler, ImageSampler::Descriptor(it)
            if (it.mag_filter, it.address_mode_v) == (ImageFilterMode::Nearest, ImageAddressMode::Repeat))
    });
    let by_hand = format!("// Keep me.\n{}", editor.read("a.png.meta")).replace('\n', "\r\n");
    editor.write("a.png.meta", &by_hand);
    editor.click("Import: Is sRGB");
    assert_eq!(
        editor.read("a.png.meta"),
        by_hand.replace("is_srgb: true", "is_srgb: false")
    );
    wait_for_image(&mut editor, &image, |it| {
        !it.texture_descriptor.format.is_srgb()
    });
    editor.ctrl(KeyCode::KeyZ);
    wait_for_image(&mut editor, &image, |it| {
        it.texture_descriptor.format.is_srgb()
    });
    editor.ctrl(KeyCode::KeyZ);
    assert!(editor.shows("another program has changed") && editor.read("a.png.meta") == by_hand);

    let set = |settings| json!({ "paths": ["B.PNG", "a.png"], "settings": settings });
    let sampler = by_hand
        .split("sampler: ")
        .nth(1)
        .unwrap()
        .split(",\r\n")
        .next()
        .unwrap();
    for (settings, why) in [
        (json!({ "is_srgb": 3 }), "`is_srgb` cannot be `3`"),
        (json!({ "srgb": true }), "no setting `srgb`"),
        (
            json!({ "sampler": sampler.replace("anisotropy_clamp:1", "anisotropy_clamp:8") }),
            "all filters `Linear`",
        ),
    ] {
        let error = refusal(&mut editor, "asset.set_import_settings", set(settings));
        assert!(error.contains(why), "{error}");
    }
    for damaged in [
        "",
        "(asset: Load(",
        "(meta_format_version: \"1.0\", asset: Load(loader: \"gone::Loader\", settings: ()))",
    ] {
        editor.write("a.png.meta", damaged);
        refusal(
            &mut editor,
            "asset.set_import_settings",
            set(json!({ "is_srgb": false })),
        );
        assert!(
            editor.read("a.png.meta") == damaged && !editor.assets().join("B.PNG.meta").exists()
        );
    }
    lose(&mut editor, "Import: Filter");
    assert!(editor.shows("a loader that this game lacks"));
    editor.click("Reset to defaults");
    assert!(!editor.assets().join("a.png.meta").exists());
    editor.ctrl(KeyCode::KeyZ);
    assert!(editor.read("a.png.meta").contains("gone::Loader"));

    // The game holds only a part of this one, and has no file watcher.
    put(&editor, "STATUE.GLTF", statue(&["Head"]));
    editor.act("asset.place", json!({ "path": "STATUE.GLTF" }));
    wait_for_meshes(&mut editor, 1);
    put(&editor, "STATUE.GLTF", statue(&["Head", "Arm"]));
    preview(&mut editor, "STATUE.GLTF");
    editor.click("Reimport");
    wait_for_meshes(&mut editor, 2);
    editor.act("asset.reset_import_settings", json!({}));
    assert!(editor.read("STATUE.GLTF.meta").contains("GltfLoader"));
}

#[test]
fn settings_of_a_deleted_file_do_not_hold_up_undo() {
    let mut editor = open(|_| {});
    own_trash(&mut editor);
    put(&editor, "a.png", picture());
    editor.act("entity.spawn", json!({ "name": "Early" }));
    let linear = json!({ "paths": ["a.png"], "settings": { "is_srgb": false } });
    editor.act("asset.set_import_settings", linear);
    editor.act("asset.delete", json!({ "paths": ["a.png"] }));
    while editor.steps() > 0 {
        editor.act("edit.undo", json!({}));
    }
    assert!(editor.try_entity("Early").is_none() && !editor.assets().join("a.png.meta").exists());
}

#[test]
fn one_choice_for_several_images_leaves_each_the_rest_of_its_sampler() {
    let mut editor = open(|_| {});
    editor.resize(1280.0, 900.0);
    for (path, filter) in [
        ("a.png", "Nearest (pixel art)"),
        ("b.png", "Linear (smooth)"),
    ] {
        put(&editor, path, picture());
        preview(&mut editor, path);
        editor.click("Import: Filter");
        editor.click(filter);
    }
    let metas = |editor: &Harness| ["a.png.meta", "b.png.meta"].map(|it| editor.read(it));
    let before = metas(&editor);
    backstage_ui::AssetSelection::set(editor.world_mut(), ["a.png", "b.png"].map(String::from));
    editor.frames(3);
    editor.click("Import: Wrap");
    editor.click("Repeat");
    assert_eq!(
        metas(&editor),
        before.map(|it| it.replace("ClampToEdge", "Repeat"))
    );
}
