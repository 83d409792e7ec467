//! What a game adds to the editor, by the example that shows it.

use backstage_testing::Harness;
use bevy::prelude::*;

use crate::{
    assets::see,
    common::{Inspect, assert_near},
    extend_example::{Side, Soldier, Vigour, editor_extensions, game},
};

#[test]
fn every_part_of_the_example_works_and_undoes() {
    // Before the editor's plugins, which is the order that could go wrong.
    let mut editor = Harness::builder().start_without_editor(|app| {
        app.add_plugins((game, editor_extensions, bevy_backstage::EditorPlugins));
    });
    editor.press(KeyCode::F1);
    let health = |editor: &Harness| editor.get::<Vigour>("Archer").current;

    editor.click("Archer");
    editor.click("Find a property");
    editor.fill("Search properties", "vigour");
    editor.click("Halve");
    assert_eq!(health(&editor), 17.5);
    editor.menu("Army", "Heal");
    assert_eq!(health(&editor), 100.0);
    editor.ctrl(KeyCode::KeyZ);
    editor.click_with(MouseButton::Right, editor.find("Archer").rect.center());
    editor.click("Heal");
    assert_eq!(health(&editor), 100.0);
    editor.fill("Search properties", "team");
    editor.click("Red");
    assert_eq!(editor.get::<Soldier>("Archer").team, Side::Red);

    editor.click("Recruit");
    editor.click_at(editor.on_screen(Vec3::new(0.0, 0.0, 4.0)));
    assert_near(editor.position("Recruit"), Vec3::new(0.0, 1.0, 4.0), 0.05);
    assert!(editor.text().contains("\"Soldier\": (team: Blue)"));

    editor.click("Create asset");
    assert!(editor.shows("New weapon"));
    editor.click("New orders");
    see(&mut editor, "Asset name");
    editor.press(KeyCode::Enter);
    assert_eq!(editor.read("new_orders.orders.txt"), "Hold the line.\n");

    editor.menu("View", "Roster");
    let rows = editor.find_all("Knight").into_iter();
    editor.click_at(
        rows.max_by_key(|it| it.rect.min.y as u32)
            .unwrap()
            .rect
            .center(),
    );
    assert_eq!(editor.selected(), ["Knight"]);
    (0..6).for_each(|_| editor.ctrl(KeyCode::KeyZ));
    assert_eq!(
        (health(&editor), editor.try_entity("Recruit")),
        (35.0, None)
    );
}
