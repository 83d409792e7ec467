//! The Remote panel, and the marks in the history.

use backstage_remote::RemoteSettings;

use super::*;

#[test]
fn the_panel_lists_each_change_and_its_switch_stops_them() {
    let mut editor = level(|_| ());
    editor.click("Remote control is on");
    editor.call("spawn_entity", json!({ "name": "Tower" }));
    editor.call("list_entities", json!({}));
    editor.click("Create Tower");
    assert!(editor.shows(r#"{"name":"Tower"}"#) && editor.shows("1 read"));

    editor.click("Read-only");
    assert!(
        editor
            .refused("spawn_entity", json!({ "name": "Wall" }))
            .contains("read-only")
    );
    assert!(editor.shows("has made remote control read-only"));
    set_field(&mut editor, "Door", "Transform.scale.x", json!(2));
    let steps = editor.act("history.list", json!({}))["steps"].take();
    assert_eq!([&steps[0]["remote"], &steps[1]["remote"]], [true, false]);

    editor.click("Remote control");
    assert!(address(editor.world()).is_none() && !editor.shows("Remote control is on"));
}

#[test]
fn the_switches_are_kept_and_version_1_of_their_file_is_read() {
    let folder = tempfile::tempdir().unwrap();
    let launch = || {
        let running = RunFolder(folder.path().join("running"));
        Harness::builder()
            .in_folder(folder.path())
            .start(|app| _ = app.insert_resource(running))
    };
    let mut editor = launch();
    editor.press(KeyCode::F1);
    for action in ["remote.listen", "remote.read_only", "capture.on_spikes"] {
        editor.act(action, json!({}));
    }
    let settings = |it: &Harness| {
        let settings = it.world().resource::<RemoteSettings>();
        [
            address(it.world()).is_some(),
            settings.read_only,
            settings.allow_risky,
            settings.capture_spikes,
        ]
    };
    assert_eq!(settings(&launch()), [true, true, false, true]);
    let file = folder.path().join(".backstage/remote.ron");
    std::fs::write(
        &file,
        "(version: 1, on: true, read_only: false, allow_risky: true, capture_spikes: false)",
    )
    .unwrap();
    assert_eq!(settings(&launch()), [true, false, true, false]);
    std::fs::write(&file, "(version: 1, on: true, read_only: yes)").unwrap();
    assert_eq!(settings(&launch()), [false; 4]);
}
