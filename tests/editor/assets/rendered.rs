//! The tests that need a Vulkan driver: thumbnails, and a folder of other people's files.

use std::path::Path;

use backstage_assets::index::Listing;
use bevy::image::{CompressedImageFormats, ImageType};

use super::{previews::preview, sprites::frames_shown, *};

/// The mean colour of what the stored thumbnail of a file covers.
fn thumbnail_color(assets: &Path, path: &str) -> Option<Vec3> {
    let name = &blake3::hash(path.as_bytes()).to_hex()[..32];
    let bytes = fs::read(assets.with_file_name(".backstage/thumbnails/1").join(name)).ok()?;
    let png = bytes.splitn(2, |it| *it == b'\n').nth(1)?;
    let image = Image::from_buffer(
        png,
        ImageType::Extension("png"),
        CompressedImageFormats::NONE,
        true,
        default(),
        default(),
    );
    let pixels = image.unwrap().data?;
    let covered = Vec::from_iter(
        pixels
            .chunks(4)
            .filter(|it| it[3] > 0)
            .map(|it| Vec3::new(it[0].into(), it[1].into(), it[2].into())),
    );
    (covered.len() > 50).then(|| covered.iter().sum::<Vec3>() / covered.len() as f32)
}

fn wait_for_thumbnail(editor: &mut Harness, path: &str, is_right: impl Fn(Vec3) -> bool) {
    let assets = editor.assets().to_owned();
    editor.wait_for(path, |_| {
        thumbnail_color(&assets, path).is_some_and(&is_right)
    });
}

/// With another tab in front of the Scene view, which would take most of each frame.
fn open_unseen(editor: &mut Harness) {
    editor.press(KeyCode::F1);
    editor.act("panel.sprites", json!({}));
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn thumbnails_are_rendered_stored_and_made_again_when_a_file_that_they_need_changes() {
    let paint = |red, green| {
        format!(
            "(version: 1, type: \"StandardMaterial\", value: (base_color: Srgba((red: {red}, green: {green}, blue: 0, alpha: 1))))"
        )
    };
    let mut editor = Harness::builder().rendering().start(|_| {});
    put(&editor, "paint.material.ron", paint(1, 0));
    let prefab = r#"(version: 1, assets: {"m": (type: "Mesh", value: Cuboid(size: (1, 1, 1)))}, entities: [
        (id: "a", components: {"Mesh3d": (Asset("m")), "MeshMaterial3d<StandardMaterial>": ("paint.material.ron")}),
    ])"#;
    put(&editor, "box.prefab.ron", prefab);
    put(
        &editor,
        "room.scene.ron",
        r#"(version: 1, entities: [(id: "a", prefab: "box.prefab.ron")])"#,
    );
    put(
        &editor,
        "flat.prefab.ron",
        r#"(version: 1, entities: [(id: "a", components: {"Sprite": (image: "crate.png")})])"#,
    );
    put(&editor, "crate.png", picture());
    put(
        &editor,
        "pine.glb",
        fs::read(format!("{ASSETS}/models/pine.glb")).unwrap(),
    );
    put(&editor, "broken.glb", "glTF");
    open_unseen(&mut editor);
    let painted = ["paint.material.ron", "box.prefab.ron", "room.scene.ron"];
    for path in painted {
        wait_for_thumbnail(&mut editor, path, |it| it.x > 100.0 && it.x > 1.5 * it.y);
    }
    wait_for_thumbnail(&mut editor, "pine.glb", |it| it.y > it.x && it.y > 60.0);
    let flat = thumbnail_color(editor.assets(), "crate.png").unwrap();
    wait_for_thumbnail(&mut editor, "flat.prefab.ron", |it| {
        it.distance(flat) < 15.0
    });
    put(&editor, "paint.material.ron", paint(0, 1));
    for path in painted {
        wait_for_thumbnail(&mut editor, path, |it| it.y > 100.0 && it.y > 1.2 * it.x);
    }
    editor.move_to(editor.find("broken.glb").rect.center());
    see(&mut editor, "It cannot be shown: the file is cut short");

    // Opened again, it shows them without rendering one.
    editor.press(KeyCode::F1);
    editor.press(KeyCode::F1);
    editor.wait_for("the stored thumbnails", |world| {
        assert_eq!(world.query::<&Mesh3d>().iter(world).count(), 0);
        backstage_testing::widgets(world)
            .iter()
            .filter(|it| it.label == "Thumbnail")
            .count()
            == 6
    });
}

/// `BACKSTAGE_SAMPLE_ASSETS` names the folder. It is copied, and never changed.
#[test]
#[ignore = "needs a Vulkan driver, and a folder of sample assets"]
fn every_sample_is_browsed_previewed_placed_saved_and_reopened() {
    let Some(samples) = std::env::var_os("BACKSTAGE_SAMPLE_ASSETS") else {
        return eprintln!("skipped: BACKSTAGE_SAMPLE_ASSETS names no folder");
    };
    let mut editor = Harness::builder()
        .assets_from(samples)
        .rendering()
        .start(|_| {});
    open_unseen(&mut editor);
    let kinds = editor
        .world()
        .resource::<backstage_ui::AssetKinds>()
        .clone();
    let files = Vec::from_iter(
        Listing::read(editor.assets(), &kinds)
            .files()
            .map(|it| it.0),
    );
    assert!(!files.is_empty());
    let mut placed = Vec::new();
    for path in &files {
        preview(&mut editor, path);
        let name = path.rsplit('/').next().unwrap();
        see(&mut editor, name);
        let kind = kinds.of(path).map_or("", |it| it.label());
        let expected = match kind {
            "Model" => "Triangles: ",
            "Image" => "Format: ",
            "Font" => "Glyphs: ",
            "Text" => "Lines: ",
            "Sound" if !cfg!(feature = "audio") => "switch on the feature `audio`",
            "Sound" => "Sample rate: ",
            _ => "it is not text",
        };
        assert!(editor.shows(expected), "{path}");
        if editor.shows("Play the clip") {
            editor.click("Play the clip");
            editor.click("Wireframe");
            editor.frames(5);
            assert!(editor.shows("Pause the clip"));
        }
        #[cfg(feature = "audio")]
        if kind == "Sound" {
            crate::sound::try_sample(&mut editor, path);
        }
        if matches!(kind, "Model" | "Image") {
            wait_for_thumbnail(&mut editor, path, |it| it.max_element() > 20.0);
            editor.act("asset.place", json!({ "path": path, "sprite": true }));
            placed.push((kinds.split(name).0, path));
        }
    }
    assert_eq!(
        editor.act("scene.save", json!({ "path": LEVEL_FILE }))["unstored"],
        json!([])
    );
    editor.act("scene.new", json!({}));
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    #[cfg(feature = "audio")]
    crate::sound::check_reopened(&mut editor, &files);
    for (name, path) in placed {
        let entity = editor.entity(&format!("/{name}"));
        editor.wait_for(path, |world| match world.get::<Sprite>(entity) {
            Some(sprite) => world.resource::<Assets<Image>>().contains(&sprite.image),
            None => backstage_core::entities::tree(world, entity)
                .iter()
                .any(|it| world.get::<Mesh3d>(*it).is_some()),
        });
    }

    let Some(gabe) = files.iter().find(|it| it.ends_with("gabe-idle-run.png")) else {
        return eprintln!("skipped the slicing: there is no gabe-idle-run.png");
    };
    let sheet = editor.act("sheet.open", json!({ "path": gabe }))["path"]
        .as_str()
        .unwrap()
        .to_owned();
    see(&mut editor, "Sheet image");
    editor.click("Slice…");
    editor.fill("Cell width", "24");
    editor.fill("Cell height", "24");
    editor.click("Make 7 frames");
    editor.click("Add clip");
    editor.fill("Clip name", "run");
    see(&mut editor, "Preview of gabe-idle-run 7");
    editor.act("scene.save", json!({}));
    let mut game = shipped(editor.assets(), |_| {});
    assert_eq!(
        frames_shown(&mut game, &sheet, "run", 8),
        [0, 1, 2, 3, 4, 5, 6, 0]
    );
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_cube_map_or_a_height_map_where_a_picture_belongs_ends_nothing() {
    let mut editor = Harness::builder().rendering().start(game);
    let heights = image::ImageBuffer::<image::Luma<u16>, _>::new(4, 4);
    heights.save(editor.assets().join("heights.png")).unwrap();
    put(&editor, "sky.ktx2", cube_map());
    editor.press(KeyCode::F1);
    for (path, why) in [("heights.png", "16-bit grey"), ("sky.ktx2", "a cube map")] {
        assert!(refusal(&mut editor, "asset.place", json!({ "path": path })).contains(why));
    }
    let text = r#"(version: 1, assets: {
"m": (type: "StandardMaterial", value: (base_color_texture: "sky.ktx2", emissive_texture: "sky.ktx2")),
"f": (type: "ColorMaterial", value: (texture: "sky.ktx2")),
"c": (type: "Mesh", value: Cuboid(size: (1, 1, 1))),
}, entities: [
(id: "a", components: {"Camera2d": (), "Camera": (order: 1)}),
(id: "b", name: "Land", components: {"Sprite": (image: "heights.png")}),
(id: "c", name: "Frame", components: {"ImageNode": (image: "sky.ktx2")}),
(id: "d", components: {"Mesh3d": (Asset("c")), "MeshMaterial3d<StandardMaterial>": (Asset("m"))}),
(id: "e", components: {"Mesh2d": (Asset("c")), "MeshMaterial2d<ColorMaterial>": (Asset("f"))}),
])"#;
    editor.write(LEVEL_FILE, text);
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    editor.click("Game tab");
    for notice in [
        "`Sprite` of Land",
        "`ImageNode` of Frame",
        "`sky.ktx2` is no flat image",
    ] {
        editor.wait_for(notice, |world| {
            let notices = world.resource::<backstage_core::notices::Notices>();
            notices.past().any(|it| it.notice.text.contains(notice))
        });
    }
    editor.frames(10);
    assert_eq!(editor.text(), text);
}

/// A KTX2 file with six faces of one pixel.
fn cube_map() -> Vec<u8> {
    // RGBA8, the sizes, where the format's description is, the only level, and an empty description.
    let words = [
        37, 1, 1, 1, 0, 0, 6, 1, 0, 104, 4, 0, 0, 0, 0, 0, 0, 108, 0, 24, 0, 24, 0, 4_u32,
    ];
    let header = words.iter().flat_map(|it| it.to_le_bytes());
    (b"\xabKTX 20\xbb\r\n\x1a\n".iter().copied())
        .chain(header)
        .chain([255; 24])
        .collect()
}
