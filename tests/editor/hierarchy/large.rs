//! Large worlds, and worlds that never stand still.

use backstage_core::entities::{children, content, parent};

use super::*;

#[test]
fn of_thirty_thousand_entities_only_the_visible_rows_are_laid_out_and_a_hidden_one_is_found() {
    let mut units = Vec::new();
    let mut editor = open(|app| {
        app.world_mut().spawn(Name::new("Parent"));
        let names = (0..30_000).map(|it| Name::new(format!("Unit {it}")));
        units.extend(app.world_mut().spawn_batch(names));
    });
    let laid_out = |editor: &Harness| {
        let all = widgets(editor.world()).into_iter();
        all.filter(|it| it.label.starts_with("Unit ")).count()
    };
    assert!((10..25).contains(&laid_out(&editor)));
    click_row(&mut editor, "Parent");
    editor.press(KeyCode::PageDown);
    editor.press(KeyCode::PageDown);
    assert!(
        rows(&editor).contains(&editor.selected()[0]) && !rows(&editor).contains(&"Parent".into())
    );
    editor.act("selection.set", json!({ "entities": ["Unit 29999"] }));
    assert!(rows(&editor).contains(&"Unit 29998".into()) && laid_out(&editor) < 25);
    editor.press(KeyCode::Escape);

    let parent = editor.entity("Parent");
    editor.world_mut().entity_mut(parent).add_children(&units);
    editor.frames(2);
    assert_eq!(laid_out(&editor), 0);
    editor.ctrl(KeyCode::KeyF);
    editor.type_text("t 24680");
    editor.frames(2);
    assert_eq!(rows(&editor), ["Unit 24680"]);

    click_row(&mut editor, "Unit 24680");
    editor.click("Clear search");
    assert!(rows(&editor).contains(&"Unit 24681".into()) && laid_out(&editor) < 25);
    assert_eq!(editor.selected(), ["Unit 24680"]);

    editor.fill("Search entities", "renamed");
    editor.frames(2);
    editor
        .world_mut()
        .get_mut::<Name>(units[17])
        .unwrap()
        .set("Renamed");
    editor.frames(32);
    assert_eq!(rows(&editor), ["Renamed"]);
}

/// What the panel should list below "Spawned by code", with everything unfolded.
fn expected(world: &World) -> Vec<String> {
    let is_top = |it: &Entity| parent(world, *it).is_none() && world.get::<Name>(*it).is_some();
    let mut waiting: Vec<_> = content(world).filter(is_top).collect();
    waiting.sort_by_key(|it| std::cmp::Reverse(it.index_u32()));
    let mut names = Vec::new();
    while let Some(entity) = waiting.pop() {
        names.extend(world.get::<Name>(entity).map(ToString::to_string));
        waiting.extend(children(world, entity).iter().rev());
    }
    names
}

#[test]
fn the_rows_follow_whatever_the_game_does() {
    let mut editor = open(|_| {});
    editor.resize(1280.0, 1400.0);
    let (mut random, mut alive) = (fastrand::Rng::with_seed(5), Vec::new());
    for round in 0..60 {
        let world = editor.world_mut();
        for step in 0..random.usize(1..7) {
            alive.retain(|it| world.get_entity(*it).is_ok());
            let name = Name::new(format!("E{round}.{step}"));
            if alive.len() < 10 {
                alive.push(world.spawn(name).id());
                continue;
            }
            let [one, other] = [(); 2].map(|()| alive[random.usize(..alive.len())]);
            let would_loop = backstage_core::entities::tree(world, one).contains(&other);
            match random.u8(..7) {
                0 => _ = world.despawn(one),
                1 if alive.len() < 20 => alive.push(world.spawn((name, ChildOf(one))).id()),
                2 | 3 if !would_loop => _ = world.entity_mut(one).insert(ChildOf(other)),
                4 => _ = world.entity_mut(one).remove::<ChildOf>(),
                5 => _ = world.spawn((Observer::new(|_: On<Add, Walker>| {}), ChildOf(one))),
                _ => _ = world.entity_mut(one).insert(Health::default()),
            }
        }
        if round % 20 == 10 {
            // Out of sight for long enough to miss what Bevy announces.
            editor.press(KeyCode::F1);
            editor.press(KeyCode::F1);
        }
        editor.act("hierarchy.unfold_all", json!({}));
        let shown = rows(&editor);
        assert_eq!(
            shown[2..shown.len() - 1],
            expected(editor.world()),
            "round {round}"
        );
    }
}
