//! Laying out a level with keys, and where new things land.

use backstage_testing::Harness;
use bevy::prelude::*;
use bevy_backstage::json;

use crate::common::*;

fn shifted(editor: &mut Harness, key: KeyCode) {
    editor.holding(KeyCode::ShiftLeft, |editor| editor.press(key));
}

#[test]
fn arrows_nudge_and_tile_along_the_ground_and_a_row_goes_on_by_its_stride() {
    let mut editor = open(|_| {});
    editor.menu("Create", "Cube");
    let start = editor.position("Cube");
    assert_eq!(
        start,
        start.round().with_y(0.5),
        "it lands on round numbers"
    );

    editor.click("Cube");
    editor.press(KeyCode::ArrowRight);
    assert_eq!(
        editor.position("Cube"),
        start,
        "the hierarchy has the arrows"
    );
    editor.click_with(MouseButton::Middle, editor.on_screen(start));
    editor.press(KeyCode::ArrowUp);
    assert_near(editor.position("Cube"), start - Vec3::Z * 0.1, 1e-6);
    editor.ctrl(KeyCode::KeyZ);

    shifted(&mut editor, KeyCode::ArrowRight);
    assert_eq!(editor.position("Cube 2"), start + Vec3::X);
    editor.press(KeyCode::KeyY);
    editor.press(KeyCode::ArrowDown);
    let steps = editor.steps();
    shifted(&mut editor, KeyCode::KeyD);
    shifted(&mut editor, KeyCode::KeyD);
    assert_eq!(editor.position("Cube 4"), start + Vec3::new(3.0, 0.0, 1.5));
    assert_eq!(editor.steps(), steps + 2);

    editor.act("selection.set", json!({ "entities": ["Cube 4", "Cube"] }));
    editor.ctrl(KeyCode::KeyD);
    assert_eq!(
        editor.position("Cube 5"),
        start,
        "copies are numbered from the top"
    );
}

#[test]
fn a_primitive_is_resized_alone_and_its_prefab_lands_on_the_ground_and_the_grid() {
    let mut editor = open(|_| {});
    editor.menu("Create", "Cube");
    editor.ctrl(KeyCode::KeyD);
    editor.click("Find a property");
    editor.fill("Search properties", "size");
    editor.fill("Shape size Y", "3");
    for shape in [
        "Cuboid(size: (1.0, 1.0, 1.0))",
        "Cuboid(size: (1.0, 3.0, 1.0))",
    ] {
        assert!(editor.text().contains(shape), "{}", editor.text());
    }
    editor.ctrl(KeyCode::KeyZ);
    assert_eq!(editor.get::<Mesh3d>("Cube"), editor.get::<Mesh3d>("Cube 2"));
    editor.ctrl(KeyCode::KeyY);

    editor.act("prefab.create", json!({ "path": "post.prefab.ron" }));
    editor.press(KeyCode::KeyY);
    crate::assets::see(&mut editor, "post.prefab.ron");
    let goal = editor.on_screen(Vec3::new(-2.1, 0.0, 1.9));
    editor.drag(editor.find("post.prefab.ron").rect.center(), goal);
    assert_eq!(editor.position("Cube 3"), Vec3::new(-2.0, 1.5, 2.0));
}
