//! Dragging, reordering and grouping.

use bevy::input::ButtonState;

use super::*;

const SHELF: &str = r#"(
    version: 1,
    entities: [
        (id: "a", name: "A", components: {"Transform": (translation: (2.0, 0.0, 0.0))}),
        (id: "b", name: "B", components: {"Transform": (translation: (0.0, 4.0, 0.0))}),
        (id: "c", name: "C", components: {"Transform": (translation: (5.0, 0.0, 5.0), rotation: (0.0, 0.70710677, 0.0, 0.70710677), scale: (2.0, 2.0, 2.0))}),
        (id: "inner", parent: "c", name: "Inner", components: {"Transform": (translation: (1.0, 0.0, 0.0))}),
        (id: "d", name: "D", components: {"Transform": ()}),
    ],
)
"#;
const EDGE: Vec2 = Vec2::new(0.0, 9.0);

fn shelf() -> Harness {
    let mut editor = open(|_| {});
    editor.write(LEVEL_FILE, SHELF);
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    editor
}

fn select(editor: &mut Harness, first: &str, second: &str) {
    click_row(editor, first);
    editor.holding(KeyCode::ControlLeft, |editor| click_row(editor, second));
}

#[test]
fn several_rows_are_reordered_at_the_top_level_and_reparented_in_their_order() {
    let mut editor = shelf();
    select(&mut editor, "D", "A");
    editor.drag(row(&editor, "A"), row(&editor, "B") + EDGE);
    assert_eq!(rows(&editor)[1..5], ["B", "A", "D", "C"]);
    let steps = editor.steps();
    editor.drag(row(&editor, "A"), row(&editor, "C") - EDGE);
    assert_eq!(
        editor.steps(),
        steps,
        "a drop that changes nothing is no step"
    );

    editor.drag(row(&editor, "D"), row(&editor, "C"));
    assert_eq!(editor.children("C"), ["Inner", "A", "D"]);
    assert_near(editor.position("A"), Vec3::X * 2.0, 1e-5);
    editor.ctrl(KeyCode::ArrowUp);
    assert_eq!(editor.children("C"), ["A", "D", "Inner"]);
    editor.drag(row(&editor, "Inner"), row(&editor, LEVEL_FILE));
    click_row(&mut editor, "B");
    editor.ctrl(KeyCode::ArrowDown);
    let order = ["C", "A", "D", "B", "Inner"];
    assert_eq!(rows(&editor)[1..6], order);

    editor.act("scene.reset", json!({}));
    assert_eq!(rows(&editor)[1..6], order);
    assert_near(editor.position("Inner"), Vec3::new(5.0, 0.0, 3.0), 1e-5);
    undo_until(&mut editor, SHELF);
}

#[test]
fn a_drag_unfolds_what_it_rests_on_scrolls_at_the_edge_and_ends_with_escape() {
    let mut editor = shelf();
    let filler = (0..60).map(|it| Name::new(format!("Filler {it}")));
    editor.world_mut().spawn_batch(filler);
    editor.begin_drag(MouseButton::Left, row(&editor, "A"), row(&editor, "C"));
    assert!(!editor.shows("Inner"));
    editor.frames(40);
    assert!(editor.shows("Inner"));
    let bottom = editor.find("Assets tab").rect.min.y - 8.0;
    editor.move_to(row(&editor, "C").with_y(bottom));
    editor.frames(30);
    assert!(!rows(&editor).contains(&"C".into()));
    editor.press(KeyCode::Escape);
    editor.mouse(MouseButton::Left, ButtonState::Released);
    assert_eq!(editor.text(), SHELF);
}

#[test]
fn a_row_is_dragged_into_another_scene_and_a_prefab_onto_a_row() {
    let mut editor = open(|_| {});
    editor.write(GUARD_FILE, GUARD);
    editor.write(LEVEL_FILE, LEVEL);
    editor.write("shelf.scene.ron", SHELF);
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    editor.act("scene.add", json!({ "path": "shelf.scene.ron" }));
    let (before, rows_top) = (rows(&editor), row(&editor, LEVEL_FILE));
    editor.drag(row(&editor, "Hero"), row(&editor, "B") - EDGE);
    assert_eq!(
        rows(&editor)[..6],
        [LEVEL_FILE, "Door", "shelf.scene.ron", "A", "Hero", "B"]
    );
    assert_eq!(
        (editor.children("Hero"), editor.selected()),
        (vec!["Lamp".into()], vec!["Hero".into()])
    );
    editor.ctrl(KeyCode::KeyZ);
    assert_eq!(rows(&editor), before);
    editor.ctrl(KeyCode::KeyY);
    editor.drag(row(&editor, "Door"), row(&editor, "C"));
    assert_near(editor.position("C/Door"), Vec3::X * 4.0, 1e-5);

    editor.wait_for("the file", |world| {
        widgets(world).iter().any(|it| it.label == GUARD_FILE)
    });
    editor.drag(editor.find(GUARD_FILE).rect.center(), row(&editor, "B"));
    assert_eq!(editor.position("B/Guard"), Vec3::Y * 4.0);
    editor.ctrl(KeyCode::KeyS);
    assert!(!editor.read(LEVEL_FILE).contains("name:"));
    assert!(editor.read("shelf.scene.ron").contains("FromAnotherBranch"));

    // Onto the heading of a scene that is not the active one.
    editor.act("scene.activate", json!({ "path": "shelf.scene.ron" }));
    editor.drag(editor.find(GUARD_FILE).rect.center(), rows_top);
    editor.ctrl(KeyCode::KeyS);
    assert!(editor.read(LEVEL_FILE).contains(GUARD_FILE));
}

#[test]
fn a_group_takes_the_place_of_its_first_member_and_moves_nothing() {
    let mut editor = shelf();
    editor.click("Unfold C");
    select(&mut editor, "Inner", "B");
    editor.ctrl(KeyCode::KeyG);
    assert_eq!(rows(&editor)[1..5], ["A", "Group", "C", "D"]);
    assert_eq!(
        (editor.children("Group"), editor.selected()),
        (vec!["B".into(), "Inner".into()], vec!["Group".into()])
    );
    assert_near(editor.position("Group"), Vec3::new(2.5, 2.0, 1.5), 1e-5);
    assert_near(editor.position("Inner"), Vec3::new(5.0, 0.0, 3.0), 1e-5);
    editor.ctrl(KeyCode::KeyZ);
    assert_eq!(editor.text(), SHELF);

    editor.act("create.ui_text", json!({}));
    let mixed = refusal(
        &mut editor,
        "entity.group",
        json!({ "entities": ["A", "UI text"] }),
    );
    assert!(mixed.contains("UI nodes and other entities"), "{mixed}");
    editor.ctrl(KeyCode::KeyG);
    assert_eq!(editor.get::<Node>("Group").width, percent(100));
}
