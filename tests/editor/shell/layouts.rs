//! Maximising, and layouts that last.

use backstage_ui::{DockSlot, Panel, UiAppExt, icons, maximised_panel};

use super::*;

fn add_notes(app: &mut App) {
    let show = |ui: &mut egui::Ui, _: &mut World| drop(ui.label("Some notes"));
    app.add_panel(Panel::new(
        "notes",
        "Notes",
        icons::NOTE,
        DockSlot::Right,
        show,
    ));
}

fn tab_menu(editor: &mut Harness, tab: &str, item: &str) {
    editor.click_with(MouseButton::Right, editor.find(tab).rect.center());
    editor.click(item);
    editor.frames(4);
}

fn tabs(editor: &Harness) -> Vec<(String, IVec2)> {
    let widgets = backstage_testing::widgets(editor.world()).into_iter();
    (widgets.filter(|it| it.label.ends_with(" tab")))
        .map(|it| (it.label, it.rect.min.round().as_ivec2()))
        .collect()
}

#[test]
fn a_panel_is_maximised_by_key_double_click_or_name_and_the_layout_returns() {
    let mut editor = open_level();
    let (before, small) = (tabs(&editor), editor.find("Scene view").rect);
    editor.move_to(small.center());
    editor.holding(KeyCode::ShiftLeft, |it| it.press(KeyCode::Space));
    assert_eq!(maximised_panel(editor.world()), Some("scene"));
    assert!(editor.find("Scene view").rect.width() > 1270.0 && tabs(&editor).len() == 1);
    editor.holding(KeyCode::ShiftLeft, |it| it.press(KeyCode::Space));
    assert_eq!(
        (tabs(&editor), editor.find("Scene view").rect),
        (before.clone(), small)
    );

    editor.double_click("Hierarchy tab");
    assert_eq!(maximised_panel(editor.world()), Some("hierarchy"));
    editor.click("Restore layout");
    assert_eq!(tabs(&editor), before);

    editor.act("layout.maximise", json!({ "panel": "game" }));
    assert!(editor.find("Game view").rect.width() > 1270.0);
    editor.menu("View", "Inspector");
    assert_eq!(maximised_panel(editor.world()), None);
    let refused = refusal(&mut editor, "layout.maximise", json!({ "panel": "nope" }));
    assert!(refused.contains("`nope`") && refused.contains("inspector"));
}

#[test]
fn the_layout_outlasts_the_process_and_panels_that_come_and_go() {
    let folder = TempDir::new().unwrap();
    let mut editor = opened(&folder, |_| {});
    let at_first = tabs(&editor);
    editor.click("Camera");
    editor.frames(4);
    assert!(!state_file(&folder, "layouts.ron").exists());
    let splitter = editor.find("Scene view").rect.min + Vec2::new(-1.0, 100.0);
    editor.drag(splitter, splitter + Vec2::X * 120.0);
    tab_menu(&mut editor, "Assets tab", "Close");
    tab_menu(&mut editor, "Play changes tab", "Float");
    let arranged = tabs(&editor);
    assert_ne!(arranged, at_first);
    editor.press(KeyCode::F1);
    editor.press(KeyCode::F1);
    editor.frames(4);
    assert_eq!(tabs(&editor), arranged);
    let written = fs::read_to_string(state_file(&folder, "layouts.ron")).unwrap();
    drop(editor);

    let mut editor = opened(&folder, add_notes);
    let (new, old): (Vec<_>, Vec<_>) = tabs(&editor)
        .into_iter()
        .partition(|it| it.0 == "Notes tab");
    assert_eq!((old, new.len()), (arranged.clone(), 1));
    assert!(
        !editor.shows("Some notes"),
        "a new panel does not come to the front"
    );
    editor.click("Notes tab");
    editor.frames(4);
    let floating = |text: &str| text.split("floating").nth(1).unwrap().to_owned();
    let now = fs::read_to_string(state_file(&folder, "layouts.ron")).unwrap();
    assert!(now.contains("\"notes\""));
    assert_eq!(
        floating(&now),
        floating(&written),
        "a window must not creep"
    );
    drop(editor);

    let mut editor = opened(&folder, |_| {});
    assert_eq!(tabs(&editor), arranged);
    editor.menu("Window", "Reset layout");
    assert_eq!(tabs(&editor), at_first);
    assert_eq!(tabs(&opened(&folder, |_| {})), at_first);
}

#[test]
fn layouts_are_named_exported_imported_and_deleted() {
    let folder = TempDir::new().unwrap();
    let mut editor = opened(&folder, |_| {});
    tab_menu(&mut editor, "Inspector tab", "Close");
    let lean = tabs(&editor);
    editor.menu("Window", "Save layout…");
    editor.press(KeyCode::Enter);
    assert!(editor.shows("1 to 60 characters"));
    editor.type_text("Lean");
    editor.press(KeyCode::Enter);
    editor.menu("Window", "Export layout…");
    editor.fill("File name", "team/lean");
    editor.menu("Window", "Reset layout");
    drop(editor);

    let mut editor = opened(&folder, |_| {});
    assert_ne!(tabs(&editor), lean);
    editor.menu("Window", "Switch to layout");
    editor.click("Lean");
    assert_eq!(tabs(&editor), lean);
    editor.act("layout.reset", json!({}));
    editor.menu("Window", "Import layout…");
    editor.press(KeyCode::Enter);
    assert_eq!(tabs(&editor), lean);
    editor.menu("Window", "Delete layout");
    editor.click("Lean");
    assert!(
        !fs::read_to_string(state_file(&folder, "layouts.ron"))
            .unwrap()
            .contains("Lean")
    );

    editor.write("bad.layout.ron", "(version: 1, layout: (docked: Circle))");
    editor.write("new.layout.ron", "(version: 2)");
    for (action, params, expected) in [
        (
            "layout.load",
            json!({ "name": "Lean" }),
            "no layout is named",
        ),
        (
            "layout.export",
            json!({ "path": "team/lean.layout.ron" }),
            "exists",
        ),
        (
            "layout.export",
            json!({ "path": "../x.layout.ron" }),
            "out of the asset folder",
        ),
        (
            "layout.export",
            json!({ "path": LEVEL_FILE }),
            "must end in",
        ),
        (
            "layout.import",
            json!({ "path": "bad.layout.ron" }),
            "Circle",
        ),
        (
            "layout.import",
            json!({ "path": "new.layout.ron" }),
            "newer",
        ),
    ] {
        let refused = refusal(&mut editor, action, params);
        assert!(refused.contains(expected), "{refused}");
    }
    editor.frames(2);
    assert_eq!(tabs(&editor), lean);
}

#[test]
fn version_1_layouts_are_read_and_senseless_ones_still_give_each_panel_once() {
    let folder = folder_with(&[("layouts.ron", &sample("layouts.ron"))]);
    let mut editor = opened(&folder, |_| {});
    assert!(editor.find("Camera").rect.min.y > 400.0 && !editor.shows("Assets tab"));
    editor.act("layout.load", json!({ "name": "Only the game" }));
    assert!(editor.shows("Game view") && !editor.shows("Scene tab"));
    fs::write(
        editor.assets().join("wide.layout.ron"),
        sample("wide.layout.ron"),
    )
    .unwrap();
    editor.act("layout.import", json!({ "path": "wide.layout.ron" }));
    assert!(
        editor
            .find("History tab")
            .rect
            .min
            .distance(Vec2::new(700.0, 200.0))
            < 30.0
    );

    let leaf = r#"Tabs(panels: ["inspector", "gone", "inspector"], front: "gone")"#;
    let deep = (0..20).fold(leaf.to_owned(), |inner, _| {
        format!("Row(NaN, {leaf}, {inner})")
    });
    let window =
        r#"(position: (inf, -9e30), size: (NaN, -1), area: Tabs(panels: ["game", "assets"]))"#;
    for layout in [
        format!("(docked: {deep}, floating: [{window}, {window}])"),
        "(docked: Column(7, Tabs(panels: []), Tabs(panels: [\"\"])))".to_owned(),
    ] {
        editor.write("odd.layout.ron", &format!("(version: 1, layout: {layout})"));
        editor.act("layout.import", json!({ "path": "odd.layout.ron" }));
        for tab in ["Scene", "Game", "Hierarchy", "Inspector", "Assets"] {
            assert_eq!(
                editor.find_all(&format!("{tab} tab")).len(),
                1,
                "{tab} in {layout}"
            );
        }
    }
}
