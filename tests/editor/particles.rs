//! Particle systems: their panel, their emitters and their files. `windowed` looks at their pixels.

use backstage_runtime::{curves::*, particles::*};
use backstage_testing::Harness;
use bevy::prelude::*;
use bevy_backstage::json;

use crate::{assets::see, common::*};

const FILE: &str = "fire.particle.ron";

/// The level, with a new system in a panel that fills a tall window.
fn with_system() -> Harness {
    let mut editor = open_level();
    editor.act(
        "asset.create",
        json!({ "kind": "Particle system", "path": "fire" }),
    );
    see(&mut editor, FILE);
    editor.double_click(FILE);
    see(&mut editor, "Particle preview");
    editor.click("Particle preview");
    editor.holding(KeyCode::ShiftLeft, |it| it.press(KeyCode::Space));
    editor.resize(1280.0, 1400.0);
    editor
}

fn system(editor: &Harness) -> &ParticleSystem {
    let handle = editor.world().resource::<AssetServer>().get_handle(FILE);
    editor
        .world()
        .resource::<Assets<ParticleSystem>>()
        .get(&handle.unwrap())
        .unwrap()
}

/// A point of a curve or a gradient, from 0 to 1 along it and up it.
fn inside(area: Rect, x: f32, y: f32) -> Vec2 {
    let area = area.inflate(-8.0);
    Vec2::new(
        area.min.x.lerp(area.max.x, x),
        area.max.y.lerp(area.min.y, y),
    )
}

fn double_click_at(editor: &mut Harness, at: Vec2) {
    editor.frames(40);
    (0..2).for_each(|_| editor.click_with(MouseButton::Left, at));
}

#[test]
fn settings_curves_and_the_gradient_are_edited_one_step_each_and_saved() {
    let mut editor = with_system();
    editor.fill("Rate", "100");
    assert!(editor.shows("Up to 150 particles"));

    let curve = editor.find_all("Curve")[0].rect;
    editor.drag(inside(curve, 1.0, 1.0), inside(curve, 1.2, 0.0));
    double_click_at(&mut editor, inside(curve, 0.25, 0.5));
    editor.click_with(MouseButton::Right, inside(curve, 0.25, 0.5));
    editor.click("Stepped tangent");
    let step = Key::new(0.25, 0.5).with_tangent(Tangent::Stepped);
    assert_eq!(
        system(&editor).size_curve.keys,
        [Key::new(0.0, 1.0), step, Key::new(1.0, 0.0)]
    );

    let gradient = editor.find("Gradient").rect;
    double_click_at(&mut editor, inside(gradient, 0.5, 0.5));
    editor.drag(inside(gradient, 0.5, 0.5), inside(gradient, 0.8, 0.5));
    assert_eq!(
        system(&editor).color.stops[1],
        GradientStop::new(0.8, Srgba::WHITE.with_alpha(0.5))
    );
    editor.click("Delete stop");
    assert_eq!((system(&editor).color.stops.len(), editor.steps()), (2, 7));
    editor.ctrl(KeyCode::KeyZ);
    editor.ctrl(KeyCode::KeyS);
    let saved = editor.read(FILE);
    assert!(
        ["rate: 100.0", "tangent: Stepped", "at: 0.8"]
            .iter()
            .all(|it| saved.contains(it)),
        "{saved}"
    );
}

#[test]
fn the_preview_plays_pauses_scrubs_and_restarts_and_leaves_nothing_behind() {
    let mut editor = with_system();
    let time = |editor: &Harness| editor.world().resource::<ParticlePreview>().time;
    editor.click("Restart particles");
    editor.frames(30);
    editor.click("Play particles");
    let paused = time(&editor);
    editor.frames(5);
    assert!(
        (0.5..0.8).contains(&paused) && time(&editor) == paused,
        "{paused}"
    );
    editor.click("Preview time");
    assert!((time(&editor) - 1.75).abs() < 0.05);

    editor.click("Add to scene");
    assert_eq!(editor.get::<ParticleEmitter>("fire").time, 0.0);
    editor.press(KeyCode::F1);
    editor.frames(20);
    assert!(!editor.world().contains_resource::<ParticlePreview>());
    assert_eq!(count::<ParticleEmitter>(&mut editor), 1);
}

#[test]
fn an_emitter_pauses_stops_and_saves_with_the_rest() {
    let mut editor = with_system();
    editor.click("Add to scene");
    let time = |editor: &Harness| editor.get::<ParticleEmitter>("fire").time;
    editor.act("play.start", json!({}));
    editor.frames(30);
    editor.act("play.pause", json!({}));
    editor.frames(2);
    let paused = time(&editor);
    editor.frames(10);
    assert!(
        (0.45..0.55).contains(&paused) && time(&editor) == paused,
        "{paused}"
    );
    editor.act("play.stop", json!({}));
    editor.frames(3);
    assert_eq!(time(&editor), 0.0);

    editor.act("play.step", json!({ "frames": 5 }));
    editor.frames(8);
    editor.act("play.edit_here", json!({}));
    set_field(&mut editor, "fire", "ParticleEmitter.seed", json!(7));
    let text = editor.text();
    assert!(
        text.contains(FILE) && text.contains("seed: 7") && !text.contains(" time:"),
        "{text}"
    );
}

#[test]
fn the_version_1_file_plays_once_without_the_editor() {
    let mut game = shipped(VERSION_1, |_| {});
    let handle = game
        .world()
        .load_asset::<ParticleSystem>("smoke.particle.ron");
    game.wait_for("the file", |world| {
        world.resource::<Assets<_>>().contains(&handle)
    });
    let system = game.world().resource::<Assets<_>>().get(&handle).unwrap();
    assert_eq!(
        (system.room_needed(), system.shape),
        (17, EmitterShape::Disc { radius: 0.5 })
    );
    assert_eq!(
        (system.size_curve.sample(0.5), system.color.sample(0.5)),
        (Some(2.0), Srgba::new(0.5, 0.5, 0.5, 0.5))
    );
    let missing = game.world().load_asset("missing.particle.ron");
    game.world_mut().spawn(ParticleEmitter::once(handle));
    game.frames(58);
    assert_eq!(count::<ParticleEmitter>(&mut game), 1);
    game.frames(4);
    assert_eq!(count::<ParticleEmitter>(&mut game), 0);
    let orphan = game.world_mut().spawn(ParticleEmitter::once(missing)).id();
    game.wait_for("its end", |world| world.get_entity(orphan).is_err());
}

#[test]
fn a_damaged_file_gives_its_line_and_cause_and_is_left_as_it_was() {
    let mut editor = open(|_| {});
    let whole = std::fs::read_to_string(format!("{VERSION_1}/smoke.particle.ron")).unwrap();
    for (good, bad, cause) in [
        ("Disc", "Disk", "Disc"),
        ("count: 12", "count: 1.5", "whole number"),
        ("drag: 1.0,", "drag: 1.0,,", "expected"),
    ] {
        let line = whole[..whole.find(good).unwrap()].lines().count();
        let (path, text) = (format!("{line}.particle.ron"), whole.replacen(good, bad, 1));
        editor.write(&path, &text);
        let message = refusal(&mut editor, "particles.open", json!({ "path": path }));
        assert!(
            message.contains(&format!("{path}:{line}:")) && message.contains(cause),
            "{message}"
        );
        editor.ctrl(KeyCode::KeyS);
        assert_eq!(editor.read(&path), text);
    }
}
