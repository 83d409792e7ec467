//! Pictures, segmentations and diagnostic captures.

use std::{fs, path::PathBuf, time::Duration};

use base64::prelude::*;
use bevy::{
    asset::RenderAssetUsages, camera::Viewport, render::render_resource::*,
    time::TimeUpdateStrategy,
};
use image::RgbImage;

use super::*;

struct Shot {
    pixels: RgbImage,
    legend: Vec<Value>,
}

impl Shot {
    fn take(editor: &mut Harness, params: Value) -> Vec<Self> {
        let read = |it: &Value| Self {
            pixels: image::load_from_memory(
                &BASE64_STANDARD.decode(it["png"].as_str().unwrap()).unwrap(),
            )
            .unwrap()
            .into(),
            legend: it["legend"].as_array().cloned().unwrap_or_default(),
        };
        editor.call("capture_screenshot", params)["images"]
            .as_array()
            .unwrap()
            .iter()
            .map(read)
            .collect()
    }

    /// What a pixel of a segmentation stands for.
    fn at(&self, x: u32, y: u32) -> &str {
        let [red, green, blue] = self.pixels[(x, y)].0;
        let row = self
            .legend
            .iter()
            .find(|it| it["color"] == format!("#{red:02x}{green:02x}{blue:02x}"));
        row.map_or("", |it| it["name"].as_str().or(it["tag"].as_str()).unwrap())
    }

    fn box_of(&self, name: &str) -> &Value {
        &self.legend.iter().find(|it| it["name"] == name).unwrap()["box"]
    }
}

fn build(editor: &mut Harness) {
    for (name, shape, position, size, tags, color) in [
        (
            "Floor",
            "plane",
            [0, -1, 0],
            [900, 0, 900],
            json!([]),
            "#00ff00",
        ),
        (
            "Near",
            "cube",
            [0, 0, 2],
            [2, 2, 2],
            json!(["crate", "wood"]),
            "#ff0000",
        ),
        (
            "Far",
            "cube",
            [1, 1, -2],
            [2, 2, 2],
            json!(["crate"]),
            "#0000ff",
        ),
        (
            "Buried",
            "sphere",
            [0, 0, 2],
            [1, 1, 1],
            json!(["gem"]),
            "#ffffff",
        ),
    ] {
        editor.call("spawn_entity", json!({ "name": name, "shape": shape, "position": position, "size": size, "tags": tags }));
        editor.call(
            "set_material",
            json!({ "entity": name, "color": color, "unlit": true }),
        );
    }
}

#[test]
fn a_segmentation_has_the_nearest_entity_or_its_tag_at_each_pixel() {
    let mut editor = level(|_| ());
    build(&mut editor);
    let poses = json!([{ "position": [0, 0, 10], "height": 10 }, { "position": [0, 0, -10], "look_at": [0, 0, 0] }]);
    let shots = Shot::take(
        &mut editor,
        json!({ "poses": poses, "segment": "entities", "size": [100, 100] }),
    );
    assert_eq!(
        [shots[0].box_of("Near"), shots[0].box_of("Far")],
        [&json!([40, 40, 60, 60]), &json!([50, 30, 70, 50])]
    );
    assert_eq!(
        [&shots[0].legend[0]["pixels"], &shots[0].legend[1]["pixels"]],
        [400, 300]
    );
    assert_eq!(
        [(55, 45), (65, 35), (5, 5)].map(|(x, y)| shots[0].at(x, y)),
        ["Near", "Far", ""]
    );
    // The floor reaches behind the camera.
    assert_eq!(
        [(45, 45), (55, 55), (0, 99), (50, 0)].map(|(x, y)| shots[1].at(x, y)),
        ["Far", "Near", "Floor", ""]
    );
    assert!(
        shots
            .iter()
            .all(|it| it.legend.iter().all(|it| it["name"] != "Buried"))
    );

    for (tags, expected) in [
        (json!(null), ["crate", "crate"]),
        (json!(["wood"]), ["wood", ""]),
    ] {
        let shot = &Shot::take(
            &mut editor,
            json!({ "poses": [poses[0]], "segment": "tags", "tags": tags, "size": [100, 100] }),
        )[0];
        assert_eq!(
            ([shot.at(55, 45), shot.at(65, 35)], shot.legend.len()),
            (expected, 1)
        );
    }
    editor.act("entity.hide", json!({ "entities": ["Near"] }));
    let mut shows = |view: &str| {
        let shot = Shot::take(
            &mut editor,
            json!({ "view": view, "segment": "entities", "size": [200, 200] }),
        )
        .remove(0);
        ["Near", "Buried"].map(|name| shot.legend.iter().any(|it| it["name"] == name))
    };
    assert_eq!(
        [shows("game"), shows("scene")],
        [[true, false], [false, true]]
    );
}

#[test]
fn sprites_are_segmented_by_their_pixels_under_the_ui_and_in_each_viewport() {
    let mut editor = listening(Harness::builder(), |app| {
        let size = Extent3d {
            width: 2,
            height: 1,
            depth_or_array_layers: 1,
        };
        let texels = [[255; 4], [0; 4]].concat();
        let image = Image::new(
            size,
            TextureDimension::D2,
            texels,
            TextureFormat::Rgba8UnormSrgb,
            RenderAssetUsages::all(),
        );
        let world = app.world_mut();
        let image = world.add_asset(image);
        let half = Sprite {
            image,
            flip_x: true,
            custom_size: Some(Vec2::splat(200.0)),
            ..default()
        };
        world.spawn((Name::new("Half"), half, Transform::from_xyz(0.0, 0.0, 1.0)));
        world.spawn((
            Name::new("Back"),
            Sprite::from_color(Color::WHITE, Vec2::splat(100.0)),
        ));
        let viewport = Viewport {
            physical_position: UVec2::new(640, 0),
            physical_size: UVec2::new(640, 720),
            ..default()
        };
        world.spawn((
            Camera2d,
            Camera {
                viewport: Some(viewport),
                ..default()
            },
        ));
        let bar = Node {
            width: px(400),
            height: px(300),
            ..default()
        };
        world.spawn((Name::new("Bar"), bar, BackgroundColor(Color::BLACK)));
    });
    let shot = &Shot::take(&mut editor, json!({ "segment": "entities" }))[0];
    assert_eq!(shot.box_of("Back"), &json!([910, 310, 960, 410]));
    assert_eq!(shot.box_of("Half"), &json!([960, 260, 1060, 460]));
    assert_eq!(shot.box_of("Bar"), &json!([640, 0, 1040, 300]));
    assert_eq!(shot.at(1000, 280), "Bar");
    let shot = &Shot::take(
        &mut editor,
        json!({ "segment": "entities", "poses": [{ "position": [50, 0, 0] }], "size": [100, 100] }),
    )[0];
    assert_eq!(shot.box_of("Half"), &json!([0, 0, 100, 100]));
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_picture_agrees_with_its_segmentation_without_a_window() {
    let mut editor = listening(Harness::builder().rendering(), game);
    build(&mut editor);
    let pose = json!({ "poses": [{ "position": [6, 4, 8], "look_at": [0, 0, 0] }] });
    for (is_open, mut params) in [
        (false, json!({})),
        (false, pose),
        (true, json!({})),
        (true, json!({ "view": "scene" })),
    ] {
        if is_open && editor.mode().0 == EditorState::Closed {
            editor.press(KeyCode::F1);
        }
        params["size"] = json!([320, 320]);
        let picture = Shot::take(&mut editor, params.clone()).remove(0).pixels;
        params["segment"] = "entities".into();
        let segments = Shot::take(&mut editor, params.clone()).remove(0);
        assert_eq!(
            picture.dimensions(),
            segments.pixels.dimensions(),
            "{params}"
        );
        let agrees = |(x, y, pixel): &(u32, u32, &image::Rgb<u8>)| {
            let brightest = (0..3)
                .max_by_key(|it| pixel[*it])
                .filter(|it| pixel[*it] > 120);
            segments.at(*x, *y) == brightest.map_or("", |it| ["Near", "Floor", "Far"][it])
        };
        let share =
            picture.enumerate_pixels().filter(agrees).count() as f32 / (picture.len() / 3) as f32;
        assert!(
            share > 0.985 && segments.legend.len() == 3,
            "{share} of {params}"
        );
    }
    assert_eq!(
        editor.call("experiment", json!({ "frames": 1 }))["not_restored"],
        json!([])
    );
    editor.call("play", json!({ "command": "step" }));
    let answer = editor.call("experiment", json!({ "frames": 1 }));
    assert!(answer["not_restored"] == json!([]) && answer["images"][0]["width"] == 1280);
}

fn wait_for_capture(editor: &mut Harness, name: &str) -> impl Fn(&str) -> Value + use<> {
    let folder: PathBuf = editor
        .assets()
        .with_file_name(".backstage/captures")
        .join(name);
    editor.wait_for("the capture", |_| folder.exists());
    move |file| {
        let text = fs::read_to_string(folder.join(file)).unwrap();
        serde_json::from_str(&text).unwrap_or(text.into())
    }
}

#[test]
fn a_capture_has_the_world_the_profile_the_systems_and_says_what_it_lacks() {
    let mut editor = level(|app| _ = cube(app, "Box", Transform::IDENTITY));
    let answer = editor.call("capture_diagnostics", json!({}));
    assert!(answer["folder"].as_str().unwrap().ends_with("remote-1"));
    let read = wait_for_capture(&mut editor, "remote-1");
    assert!(read("world.json").to_string().contains(r#""current":80.0"#));
    assert_eq!(read("segmentation.json")[0]["name"], "Box");
    assert!(read("systems.svg").as_str().unwrap().contains("<svg"));
    assert!(
        read("profile.json")["systems"][0]["mean_ms"].is_number() && read("log.json").is_array()
    );
    assert!(
        read("summary.json")["missing"]["picture.png"]
            .as_str()
            .unwrap()
            .contains("does not render")
    );

    editor.menu("Play", "Capture diagnostics");
    assert_eq!(
        wait_for_capture(&mut editor, "capture-1")("summary.json")["cause"],
        "capture"
    );
    let captures = editor.assets().with_file_name(".backstage/captures");
    fs::create_dir(captures.join("remote-10")).unwrap();
    editor.call("capture_diagnostics", json!({}));
    let exists =
        ["remote-1", "remote-10", "remote-11", "capture-1"].map(|it| captures.join(it).exists());
    assert_eq!(exists, [false, true, true, true]);
}

#[test]
fn a_panic_is_captured_with_its_backtrace_and_source() {
    fn stumbles() {
        panic!("a loose stone");
    }
    let mut editor = open(|_| ());
    editor.add_systems(Update, stumbles);
    editor.catching_panics(|editor| {
        editor.act("play.start", json!({}));
        let error = wait_for_capture(editor, "panic-1")("error.json");
        assert!(
            error["code"].to_string().contains("fn stumbles()"),
            "{error}"
        );
        assert!(error["backtrace"].as_str().unwrap().contains("stumbles"));
    });
}

#[test]
fn a_spike_is_captured_once_and_only_if_the_user_has_asked_for_that() {
    let mut editor = open(|_| ());
    editor.act("play.start", json!({}));
    let hitch = |editor: &mut Harness| {
        for (milliseconds, frames) in [(16, 62), (200, 1), (16, 2)] {
            editor.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(
                milliseconds,
            )));
            editor.frames(frames);
        }
    };
    let has_job = |editor: &mut Harness, job: u64| {
        editor
            .world_mut()
            .run_action("job.result", json!({ "job": job }))
            .is_ok()
    };
    editor.press(KeyCode::F1);
    hitch(&mut editor);
    assert!(!has_job(&mut editor, 1));
    editor.act("capture.on_spikes", json!({}));
    hitch(&mut editor);
    let frames = wait_for_capture(&mut editor, "spike-1")("profile.json")["frame_ms"].take();
    assert!(frames.as_array().unwrap().len() > 60);
    hitch(&mut editor);
    assert!(!has_job(&mut editor, 2));
}
