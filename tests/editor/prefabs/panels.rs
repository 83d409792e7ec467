//! Prefabs by mouse and keyboard.

use bevy::camera::visibility::VisibleEntities;

use super::*;

#[test]
fn a_prefab_is_created_from_the_menu_and_dropped_from_the_assets() {
    let mut editor = open_level();
    editor.click("Hero");
    editor.menu("Prefab", "Create prefab…");
    editor.type_text("hero");
    editor.press(KeyCode::Enter);
    assert!(editor.shows("Instance of hero.prefab.ron"));

    editor.wait_for("the new file", |world| {
        backstage_testing::widgets(world)
            .iter()
            .any(|it| it.label == "hero.prefab.ron")
    });
    let spot = Vec3::new(-3.0, 0.0, 2.0);
    editor.drag(
        editor.find("hero.prefab.ron").rect.center(),
        editor.on_screen(spot),
    );
    assert_near(editor.position("Hero 2/Lamp"), spot, 0.02);
    editor.ctrl(KeyCode::KeyZ);
    assert!(editor.try_entity("Hero 2").is_none());
}

#[test]
fn the_inspector_marks_an_override_and_reverts_or_applies_it() {
    let mut editor = two_guards();
    editor.click("A");
    assert!(editor.find_all("Current is overridden").is_empty());
    editor.fill("Current", "20");
    editor.click("Current is overridden");
    editor.click("Revert override");
    assert_eq!(
        (editor.get::<Health>("A").current, editor.text()),
        (50.0, TWO_GUARDS.to_owned())
    );

    editor.fill("Current", "30");
    editor.click("Apply Current");
    assert_eq!(editor.get::<Health>("B").current, 30.0);
    assert!(editor.find_all("Current is overridden").is_empty());
    editor.ctrl(KeyCode::KeyS);
    assert_eq!(editor.read(GUARD_FILE), GUARD.replace("50.0", "30.0"));
}

#[test]
fn a_click_selects_the_instance_and_the_next_one_its_part() {
    let mut editor = two_guards();
    editor.act(
        "prefab.create",
        json!({ "path": "squad.prefab.ron", "entities": ["A", "B"] }),
    );
    editor.press(KeyCode::Escape);
    for selected in ["squad", "B"] {
        editor.click_at(editor.on_screen(Vec3::new(5.0, -0.5, 0.9)));
        assert_eq!(editor.selected(), [selected]);
        editor.frames(40);
    }
}

#[test]
fn a_box_an_icon_and_a_ctrl_click_take_whole_instances() {
    let mut editor = two_guards();
    editor.click_at(editor.on_screen(editor.position("A/Arm/Lamp")));
    assert_eq!(editor.selected(), ["A"]);

    editor.act(
        "prefab.create",
        json!({ "path": "squad.prefab.ron", "entities": ["A", "B"] }),
    );
    let view = editor.find("Scene view").rect;
    editor.drag(view.min + 10.0, view.max - 10.0);
    assert_eq!(editor.selected(), ["squad"]);
    editor.holding(KeyCode::ControlLeft, |editor| {
        editor.click_at(editor.on_screen(Vec3::new(5.0, -0.5, 0.9)))
    });
    assert_eq!(editor.selected(), [""; 0]);
}

#[test]
fn in_isolation_the_panels_show_only_the_prefab_and_the_game_does_not_see_it() {
    let mut editor = two_guards();
    editor.click("B");
    editor.click("Edit prefab");
    editor.frames(2);
    assert_eq!(editor.selected(), ["Guard"]);
    assert!(editor.find_all("B").is_empty() && editor.find_all("Camera").is_empty());
    let guards = ["Guard", "A"].map(|it| editor.entity(it));
    let mut views = editor
        .world_mut()
        .query::<(Has<Name>, &Camera3d, &VisibleEntities)>();
    let mut seen: Vec<_> = (views.iter(editor.world()))
        .map(|(is_game, _, seen)| {
            (
                is_game,
                guards.map(|guard| seen.entities.values().flatten().any(|it| *it == guard)),
            )
        })
        .filter(|(_, seen)| seen.contains(&true))
        .collect();
    seen.retain(|it| *it != (true, [false, true]));
    // The view, and the outline of the selection.
    assert_eq!(seen, [(false, [true, false]); 2]);

    editor.ctrl(KeyCode::KeyA);
    let mut all = editor.selected();
    all.sort();
    assert_eq!(all, ["Arm", "Guard", "Hat", "Lamp"]);
    editor.click("Guard");
    assert!(refusal(&mut editor, "view.align_camera", json!({})).contains("this prefab"));
    editor.click("Target");
    assert!(editor.shows("No entity") && editor.find_all("Camera").is_empty());
    editor.press(KeyCode::Escape);

    editor.fill("Current", "1");
    editor.click("Leave prefab");
    assert_eq!(
        (editor.selected(), editor.get::<Health>("B").current),
        (vec!["B".to_owned()], 1.0)
    );
    editor.request_close();
    assert!(editor.shows("Unsaved edits would be lost in guard.prefab.ron"));
}
