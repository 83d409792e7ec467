//! The context menu.

use backstage_core::{
    action::{Action, ActionAppExt, Actions, NoParams},
    selection::Selection,
};
use backstage_viewport::SceneView;

use super::*;

#[test]
fn it_creates_under_the_row_that_was_clicked_or_at_the_top_level() {
    let mut editor = open_level();
    editor.write(GUARD_FILE, GUARD);
    editor.act("selection.set", json!({ "entities": ["Door", "Hero"] }));
    choose(&mut editor, "Door", &["Create child", "Cone"]);
    assert_eq!(editor.position("Door/Cone"), Vec3::X * 4.0);
    assert!(rows(&editor).contains(&"Cone".into()));
    choose(&mut editor, "Door", &["Create child", "Prefab…"]);
    editor.press(KeyCode::Enter);
    assert_eq!(editor.position("Door/Guard"), Vec3::X * 4.0);

    choose(&mut editor, "Door", &["Create child", "UI panel"]);
    assert!(editor.try_entity("/UI panel").is_some() && editor.shows("Door is no UI node"));
    choose(&mut editor, "UI panel", &["Create child", "UI button"]);
    assert_eq!(editor.get::<Text>("UI panel/UI button/Label").0, "Button");
    editor.ctrl(KeyCode::KeyZ);
    assert!(editor.children("UI panel").is_empty());

    editor.click_with(
        MouseButton::Right,
        row(&editor, "Engine internals") + Vec2::Y * 40.0,
    );
    assert!(editor.selected().is_empty() && editor.find_all("Duplicate").is_empty());
    editor.click("Create here");
    editor.click("Spot light");
    assert!(editor.try_entity("/Spot light").is_some());
}

#[test]
fn all_that_can_be_created_is_saved_whole_and_loads_again() {
    let mut editor = open(|_| {});
    let ids = editor
        .world()
        .resource::<Actions>()
        .iter()
        .map(|it| it.id().to_owned());
    let ids: Vec<_> = ids
        .filter(|it| it.starts_with("create.") && it != "create.prefab")
        .collect();
    for id in &ids {
        editor.act(id, json!({}));
    }
    let saved = editor.act("scene.save", json!({ "path": LEVEL_FILE }));
    assert_eq!(saved["unstored"], json!([]));
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    assert_eq!(problems(&mut editor), [""; 0]);
    assert_eq!(
        editor.get::<Sprite>("Sprite").custom_size,
        Some(Vec2::splat(100.0))
    );
    assert_eq!(editor.get::<Text2d>("Text 2D").0, "Text");
    assert_eq!(editor.get::<Node>("UI image").width, px(100));
    editor.get::<Button>("UI button");
}

#[test]
fn it_selects_children_frames_and_saves_a_prefab() {
    let mut editor = open_level();
    choose(&mut editor, "Hero", &["Select children"]);
    assert_eq!(editor.selected(), ["Hero", "Lamp"]);
    choose(&mut editor, "Door", &["Frame selection"]);
    editor.frames(40);
    let view = editor
        .world()
        .resource::<SceneView>()
        .sight()
        .unwrap()
        .rect()
        .center();
    assert!(
        editor
            .on_screen(Vec3::X * 4.0)
            .distance(Vec2::new(view.x, view.y))
            < 2.0
    );
    choose(&mut editor, "Door", &["Create prefab…"]);
    editor.press(KeyCode::Enter);
    assert!(editor.read("prefabs/door.prefab.ron").contains("Door"));
    choose(&mut editor, "Door", &["Unpack prefab"]);
    assert!(!editor.text().contains("prefab"));
}

#[test]
fn a_game_s_action_joins_it_where_it_is_offered() {
    #[derive(Resource)]
    struct Healed(Entity);
    let heal = Action::new("game.heal", "Heal", |world, _: NoParams| {
        world.insert_resource(Healed(Selection::primary(world).unwrap()));
        Ok(())
    });
    let mut editor = open_level();
    editor.add_action(heal.in_context_menu(600).offered_if(|world| {
        let health = Selection::primary(world).and_then(|it| world.get::<Health>(it));
        health.map(drop).ok_or("it has no health")
    }));
    editor.click_with(MouseButton::Right, row(&editor, "Door"));
    assert!(editor.shows("Duplicate") && editor.find_all("Heal").is_empty());
    choose(&mut editor, "Hero", &["Heal"]);
    assert_eq!(editor.world().resource::<Healed>().0, editor.entity("Hero"));
}
