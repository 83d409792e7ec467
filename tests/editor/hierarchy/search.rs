//! The search field.

use super::*;
use backstage_runtime::Tags;

fn crowd() -> Harness {
    open(|app| {
        let tagged = |name: &'static str, tags: &[&str]| {
            (Name::new(name), Tags::from_iter(tags.iter().copied()))
        };
        app.world_mut().spawn((
            Name::new("Camp"),
            children![
                (tagged("Orc", &["enemy"]), Health::default()),
                (
                    tagged("Orc king", &["enemy", "Big boss"]),
                    PointLight::default()
                ),
                tagged("Spawner", &["enemy source"]),
                (Name::new("Große Tür"), SpotLight::default()),
            ],
        ));
    })
}

#[test]
fn it_finds_by_name_tag_and_component_however_deep() {
    let mut editor = crowd();
    let door = editor.entity("Große Tür").to_string();
    for (search, found) in [
        ("ORC", &["Orc", "Orc king"][..]),
        ("king orc", &["Orc king"]),
        ("\"c k", &["Orc king"]),
        ("TÜR", &["Große Tür"]),
        (&door, &["Große Tür"]),
        ("tag:enemy", &["Orc", "Orc king", "Spawner"]),
        ("tag:\"enemy\"", &["Orc", "Orc king"]),
        ("Tag: “big boss”", &["Orc king"]),
        ("has:Light", &["Große Tür", "Orc king"]),
        ("has:light tag:", &["Orc king"]),
        ("has:common::Health", &["Orc"]),
        ("has:\"Light\"", &[]),
        ("has:Window", &[]),
        ("is:\" :", &[]),
    ] {
        editor.ctrl(KeyCode::KeyF);
        editor.type_text(search);
        editor.frames(1);
        let mut shown = rows(&editor);
        shown.sort();
        assert_eq!(shown, found, "{search}");
        assert!(editor.shows(&format!("{} found", found.len())));
    }
}

#[test]
fn what_is_found_follows_edits_and_can_be_selected_with_the_keys() {
    let mut editor = crowd();
    editor.click("Filter entities");
    editor.click("Tagged enemy");
    assert_eq!(rows(&editor).len(), 2);
    editor
        .world_mut()
        .spawn((Name::new("Rat"), Tags::from_iter(["enemy"])));
    editor.ctrl(KeyCode::KeyF);
    editor.press(KeyCode::ArrowDown);
    assert_eq!(editor.selected(), rows(&editor)[..1]);
    editor.ctrl(KeyCode::KeyA);
    let mut selected = editor.selected();
    selected.sort();
    assert_eq!(selected, ["Orc", "Orc king", "Rat"]);
    editor.press(KeyCode::Delete);
    assert!(rows(&editor).is_empty() && editor.try_entity("Spawner").is_some());
    editor.ctrl(KeyCode::KeyZ);
    assert_eq!(rows(&editor).len(), 3);

    editor.act("selection.set", json!({ "entities": ["Spawner"] }));
    editor.press(KeyCode::F2);
    editor.type_text("Nest");
    editor.press(KeyCode::Enter);
    assert!(rows(&editor).contains(&"Nest".into()) && !editor.shows(" found"));
}
