//! Sprite sheets and flipbooks.

use backstage_runtime::{prelude::*, sprites::ClipMode};

use super::*;

const SHEET: &str = "fox.sheet.ron";

fn flat(app: &mut App) {
    app.world_mut().spawn(Camera2d);
}

/// The Sprites panel on a new sheet for a row of six foxes of 32 pixels.
fn with_fox() -> Harness {
    let mut editor = Harness::new(flat);
    put(
        &editor,
        "fox.png",
        fs::read(format!("{ASSETS}/platformer/fox.png")).unwrap(),
    );
    editor.press(KeyCode::F1);
    see(&mut editor, "fox.png");
    editor.click("fox.png");
    editor.menu("Assets", "Slice into sprites");
    see(&mut editor, "Sheet image");
    editor
}

fn sheet(editor: &Harness, path: &str) -> SpriteSheet {
    let handle = editor
        .world()
        .resource::<AssetServer>()
        .get_handle::<SpriteSheet>(path.to_owned())
        .unwrap();
    editor
        .world()
        .resource::<Assets<SpriteSheet>>()
        .get(&handle)
        .unwrap()
        .clone()
}

fn areas(editor: &Harness) -> Vec<URect> {
    sheet(editor, SHEET)
        .frames
        .iter()
        .map(|it| it.area())
        .collect()
}

fn pixel(editor: &Harness, x: f32, y: f32) -> Vec2 {
    let image = editor.find("Sheet image").rect;
    image.min + Vec2::new(x, y) * image.height() / 32.0
}

/// The frames that a flipbook shows, one for each tenth of a second.
pub fn frames_shown(game: &mut Harness, sheet: &str, clip: &str, count: usize) -> Vec<usize> {
    let sheet = game
        .world()
        .resource::<AssetServer>()
        .load(sheet.to_owned());
    game.wait_for("the sheet", |world| {
        world
            .resource::<AssetServer>()
            .is_loaded_with_dependencies(&sheet)
    });
    let entity = game.world_mut().spawn(Flipbook::new(sheet, clip)).id();
    let shown = |_| {
        game.frames(3);
        let index = game
            .world()
            .get::<Sprite>(entity)
            .unwrap()
            .texture_atlas
            .as_ref()
            .unwrap()
            .index;
        game.frames(3);
        index
    };
    (0..count).map(shown).collect()
}

#[test]
fn a_sheet_is_sliced_given_clips_saved_and_played_in_a_game_without_the_editor() {
    let mut editor = with_fox();
    editor.click("Slice…");
    editor.click("By count");
    editor.fill("Columns", "6");
    editor.click("Make 6 frames");
    assert_eq!(areas(&editor)[5], URect::new(160, 0, 192, 32));

    for (name, first, mode) in [("bounce", 2.0, "Ping-pong"), ("fall", 3.0, "Once")] {
        editor.click_at(pixel(&editor, first * 32.0 + 8.0, 8.0));
        editor.holding(KeyCode::ShiftLeft, |editor| {
            editor.click_at(pixel(editor, 170.0, 8.0))
        });
        editor.click("Add clip");
        editor.fill("Clip name", name);
        editor.click(mode);
    }
    editor.drag(
        editor.find("Step 3").rect.center(),
        editor.find("Step 1").rect.center(),
    );
    see(&mut editor, "Preview of fox 5");
    editor.click_at(pixel(&editor, 8.0, 8.0));
    editor.click("Delete frame");
    assert_eq!(sheet(&editor, SHEET).clips[1].mode, ClipMode::Once);
    editor.act("scene.save", json!({}));

    let mut game = shipped(editor.assets(), |_| {});
    assert_eq!(
        frames_shown(&mut game, SHEET, "bounce", 8),
        [1, 2, 3, 4, 3, 2, 1, 2]
    );
    game.add_observer(|it: On<FlipbookFinished>, mut commands: Commands| {
        _ = commands.entity(it.entity).insert(Name::new("Fallen"))
    });
    assert_eq!(frames_shown(&mut game, SHEET, "fall", 5), [4, 2, 3, 3, 3]);
    assert!(game.try_entity("Fallen").is_some());
    let layout = game
        .world()
        .resource::<AssetServer>()
        .load::<TextureAtlasLayout>("fox.sheet.ron#Layout");
    game.wait_for("the layout", |world| {
        world
            .resource::<Assets<TextureAtlasLayout>>()
            .contains(&layout)
    });
    assert_eq!(
        game.world()
            .resource::<Assets<TextureAtlasLayout>>()
            .get(&layout)
            .unwrap()
            .textures,
        areas(&editor)
    );
}

#[test]
fn a_frame_is_drawn_and_dragged_by_its_handles_each_in_one_step_and_shows_in_the_game() {
    let mut editor = with_fox();
    editor.drag(pixel(&editor, 40.0, 4.0), pixel(&editor, 80.0, 28.0));
    editor.drag(
        editor.find("Top left edge").rect.center(),
        pixel(&editor, 32.0, -2.0),
    );
    editor.drag(pixel(&editor, 45.0, 20.0), pixel(&editor, 55.0, 20.0));
    assert_eq!(
        (areas(&editor), editor.steps()),
        (vec![URect::new(42, 0, 90, 28)], 3)
    );
    editor.begin_drag(
        MouseButton::Left,
        editor.find("Right edge").rect.center(),
        pixel(&editor, 0.0, 9.0),
    );
    assert_eq!(areas(&editor)[0].width(), 1);
    editor.press(KeyCode::Escape);
    editor.mouse(MouseButton::Left, bevy::input::ButtonState::Released);
    assert_eq!((areas(&editor)[0].width(), editor.steps()), (48, 3));

    let components = json!({ "Flipbook": { "sheet": SHEET } });
    editor.act(
        "entity.spawn",
        json!({ "name": "Panel", "components": components }),
    );
    editor.drag(
        editor.find("Pivot handle").rect.center(),
        pixel(&editor, 66.0, 28.0),
    );
    editor.fill("Border left", "4");
    editor.drag(
        editor.find("Left border").rect.center(),
        pixel(&editor, 52.0, 7.0),
    );
    assert_eq!(
        editor.get::<bevy::sprite::Anchor>("Panel").0,
        Vec2::new(0.0, -0.5)
    );
    assert!(
        matches!(&editor.get::<Sprite>("Panel").image_mode, SpriteImageMode::Sliced(it) if it.border.min_inset.x == 10.0)
    );
    editor.fill("Frame width", "20");
    editor.frames(2);
    let atlas = editor
        .get::<Sprite>("Panel")
        .texture_atlas
        .as_ref()
        .unwrap();
    assert_eq!(
        atlas
            .texture_rect(editor.world().resource())
            .unwrap()
            .width(),
        20
    );
}

#[test]
fn islands_and_padded_cells_are_found_and_bad_grids_are_refused() {
    let mut editor = with_fox();
    let by_grid = |grid| json!({ "path": SHEET, "grid": grid });
    editor.act(
        "sheet.slice_grid",
        by_grid(json!({ "cell": [28, 30], "offset": [2, 1], "padding": [4, 4] })),
    );
    assert_eq!(
        (areas(&editor).len(), areas(&editor)[1]),
        (6, URect::new(34, 1, 62, 31))
    );
    for (grid, why) in [
        (json!({ "cell": [0, 8] }), "fits"),
        (json!({ "cell": [1, 1] }), "more than"),
        (json!({}), "either"),
        (json!({ "count": [1, 1], "offset": [u32::MAX, 0] }), "fits"),
    ] {
        assert!(
            refusal(&mut editor, "sheet.slice_grid", by_grid(grid)).contains(why),
            "{why}"
        );
    }

    let names = ["coin", "slime", "flag"];
    let images = names.map(|it| format!("{it}.png"));
    images.iter().for_each(|it| {
        put(
            &editor,
            it,
            fs::read(format!("{ASSETS}/platformer/{it}")).unwrap(),
        )
    });
    editor.act("sheet.pack", json!({ "images": images, "padding": 0 }));
    let packed = sheet(&editor, "atlas.sheet.ron").frames;
    assert_eq!(
        Vec::from_iter(packed.iter().map(|it| (&*it.name, it.size.y))),
        [("coin", 20), ("slime", 20), ("flag", 64)]
    );
    assert!(packed.iter().all(|a| {
        packed
            .iter()
            .all(|b| a == b || a.area().intersect(b.area()).is_empty())
    }));
    assert_eq!(
        editor.act("sheet.pack", json!({ "images": images }))["path"],
        "atlas 2.sheet.ron"
    );

    editor.act("sheet.open", json!({ "path": "slime.png" }));
    assert_eq!(
        editor.act("sheet.slice_islands", json!({ "path": "slime.sheet.ron" }))["frames"],
        1
    );
    put(
        &editor,
        "pair.png",
        fs::read(format!("{VERSION_1}/islands.png")).unwrap(),
    );
    editor.act("sheet.open", json!({ "path": "pair.png" }));
    editor.act(
        "sheet.slice_islands",
        json!({ "path": "pair.sheet.ron", "least_size": 2 }),
    );
    let found = Vec::from_iter(
        sheet(&editor, "pair.sheet.ron")
            .frames
            .iter()
            .map(|it| it.area()),
    );
    assert_eq!(
        found,
        [
            URect::new(1, 2, 4, 5),
            URect::new(6, 1, 13, 8),
            URect::new(2, 10, 4, 12)
        ]
    );
}

#[test]
fn a_sheet_that_is_dropped_into_the_scene_plays_its_first_clip() {
    let mut editor = with_assets(flat);
    editor.double_click("platformer");
    see(&mut editor, SHEET);
    editor.drag(
        editor.find(SHEET).rect.center(),
        editor.find("Scene view").rect.center(),
    );
    let saved = editor.act("scene.save", json!({ "path": LEVEL_FILE }));
    assert_eq!(saved["unstored"], json!([]));
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    let fox = editor.entity("fox");
    editor.ctrl(KeyCode::KeyP);
    editor.wait_for("the second frame of `idle`", |world| {
        let atlas = world.get::<Sprite>(fox).unwrap().texture_atlas.as_ref();
        atlas.is_some_and(|it| it.index == 1)
    });

    editor.act("sheet.open", json!({ "path": "platformer/coin.png" }));
    let blank = json!({ "path": "platformer/coin.sheet.ron" });
    assert!(refusal(&mut editor, "asset.place", blank).contains("no frames"));
}

fn slice_in_six(editor: &mut Harness, path: &str) {
    editor.act(
        "sheet.slice_grid",
        json!({ "path": path, "grid": { "count": [6, 1] } }),
    );
}

#[test]
fn an_unsaved_sheet_shows_in_a_new_flipbook_and_an_undone_border_goes() {
    let mut editor = with_fox();
    slice_in_six(&mut editor, SHEET);
    editor.frames(3);
    editor.act("asset.place", json!({ "path": SHEET }));
    editor.wait_for("the first frame", |world| {
        let mut sprites = world.query::<&Sprite>();
        let atlas = sprites.single(world).unwrap().texture_atlas.as_ref();
        atlas.and_then(|it| it.texture_rect(world.resource())) == Some(URect::new(0, 0, 32, 32))
    });
    editor.click_at(pixel(&editor, 8.0, 8.0));
    let border = |editor: &Harness| match &editor.get::<Sprite>("fox").image_mode {
        SpriteImageMode::Sliced(it) => it.border.min_inset.x,
        _ => 0.0,
    };
    editor.fill("Border left", "4");
    assert_eq!(border(&editor), 4.0);
    editor.ctrl(KeyCode::KeyZ);
    assert_eq!(border(&editor), 0.0);
}

#[test]
fn the_panel_follows_a_renamed_sheet_and_one_that_is_made_again_is_new() {
    let mut editor = with_fox();
    own_trash(&mut editor);
    editor.act(
        "asset.rename",
        json!({ "path": SHEET, "to": "wolf.sheet.ron" }),
    );
    editor.drag(pixel(&editor, 40.0, 4.0), pixel(&editor, 80.0, 28.0));
    editor.act("scene.save", json!({}));
    assert!(editor.read("wolf.sheet.ron").contains("(40, 4)"));

    // That sheet is not this image's.
    put(&editor, "wolf.png", picture());
    for _ in 0..2 {
        let opened = editor.act("sheet.open", json!({ "path": "wolf.png" }));
        assert_eq!(opened["path"], "wolf 2.sheet.ron");
    }

    editor.act("sheet.open", json!({ "path": "fox.png" }));
    editor.act(
        "entity.spawn",
        json!({ "name": "Fox", "components": { "Flipbook": { "sheet": SHEET } } }),
    );
    for _ in 0..2 {
        assert_eq!(areas(&editor), []);
        slice_in_six(&mut editor, SHEET);
        editor.act("scene.save", json!({ "path": LEVEL_FILE }));
        editor.act("scene.save", json!({}));
        assert!(editor.read(SHEET).contains("fox 6"));
        editor.act("asset.delete", json!({ "paths": [SHEET] }));
        lose(&mut editor, "Sheet image");
        editor.act("sheet.open", json!({ "path": "fox.png" }));
    }
}

#[test]
fn packed_frames_get_names_of_their_own() {
    let mut editor = with_fox();
    let images = ["walk.001.png", "walk.002.png", "a/idle.png", "b/idle.png"];
    images.iter().for_each(|it| put(&editor, it, picture()));
    editor.act("sheet.pack", json!({ "images": images }));
    let frames = sheet(&editor, "atlas.sheet.ron").frames.into_iter();
    assert_eq!(
        Vec::from_iter(frames.map(|it| it.name)),
        ["walk.001", "walk.002", "idle", "idle 2"]
    );
}

#[test]
fn the_version_1_sheet_means_what_it_always_did() {
    let mut game = shipped(VERSION_1, |_| {});
    assert_eq!(
        frames_shown(&mut game, "islands.sheet.ron", "blink", 4),
        [1, 1, 0, 0]
    );
    let frame = sheet(&game, "islands.sheet.ron").frames.remove(1);
    assert_eq!(
        (frame.area(), frame.pivot.y, frame.border.z),
        (URect::new(6, 1, 13, 8), -0.5, 3)
    );
}

#[test]
fn the_platformers_sheet_is_what_the_editor_makes_of_its_image() {
    let path = "platformer/fox.sheet.ron";
    let mut editor = Harness::new(flat);
    put(
        &editor,
        "platformer/fox.png",
        fs::read(format!("{ASSETS}/platformer/fox.png")).unwrap(),
    );
    editor.press(KeyCode::F1);
    editor.act("sheet.open", json!({ "path": "platformer/fox.png" }));
    see(&mut editor, "Sheet image");
    editor.click("Slice…");
    editor.click("Make 6 frames");
    for (name, frames, rate) in [("idle", [0.0, 1.0], "2"), ("run", [2.0, 5.0], "12")] {
        let [first, last] = frames.map(|it| pixel(&editor, it * 32.0 + 8.0, 8.0));
        editor.click_at(first);
        editor.holding(KeyCode::ShiftLeft, |editor| editor.click_at(last));
        editor.click("Add clip");
        editor.fill("Clip name", name);
        editor.fill("Clip rate", rate);
    }
    editor.act("scene.save", json!({}));
    let shipped = fs::read_to_string(format!("{ASSETS}/{path}")).unwrap();
    assert_eq!(editor.read(path), shipped.replace("\r\n", "\n"));
}
