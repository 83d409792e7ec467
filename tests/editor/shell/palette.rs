//! The command palette.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use backstage_ui::{PaletteItem, PaletteItems, PaletteSource, UiAppExt, icons};

use super::*;

fn search(editor: &mut Harness, query: &str) {
    editor.ctrl(KeyCode::KeyK);
    editor.type_text(query);
    editor.wait_for("the search", |world| {
        backstage_testing::widgets(world)
            .iter()
            .all(|it| it.label != "Searching…")
    });
}

fn results(editor: &Harness) -> Vec<String> {
    let widgets = backstage_testing::widgets(editor.world());
    (widgets
        .iter()
        .filter_map(|it| it.label.strip_suffix(" result")))
    .map(String::from)
    .collect()
}

#[test]
fn the_keyboard_alone_runs_actions_selects_entities_and_opens_assets() {
    let mut editor = Harness::new(game);
    fs::create_dir(editor.assets().join("maps")).unwrap();
    editor.write("maps/level.scene.ron", LEVEL);
    editor.write("maps/notes.txt", "");
    editor.press(KeyCode::F1);
    search(&mut editor, "/mps lvl");
    assert_eq!(results(&editor), ["level.scene.ron"]);
    editor.press(KeyCode::Enter);
    assert!(editor.try_entity("Hero").is_some() && !editor.shows("Search everything"));

    search(&mut editor, ">sel");
    assert_eq!(
        results(&editor)[0],
        "Select all",
        "a label counts for more than an id"
    );
    editor.press(KeyCode::Escape);
    search(&mut editor, "delete");
    assert!(!editor.find("Delete result").is_enabled);
    editor.click("Delete result");
    assert!(editor.shows("Not now: nothing is selected"));
    editor.press(KeyCode::Escape);

    search(&mut editor, "@lamp");
    editor.press(KeyCode::Enter);
    search(&mut editor, "@o");
    let found = results(&editor);
    editor.press(KeyCode::ArrowDown);
    editor.holding(KeyCode::ShiftLeft, |it| it.press(KeyCode::Enter));
    assert_eq!(editor.selected(), ["Lamp", &found[1]]);

    // Its letters and its Escape are shortcuts anywhere else.
    search(&mut editor, "wer");
    editor.press(KeyCode::Delete);
    editor.press(KeyCode::Escape);
    assert_eq!((editor.selected().len(), editor.steps()), (2, 0));

    search(&mut editor, "create sphre");
    editor.press(KeyCode::Enter);
    assert_eq!(editor.selected(), ["Sphere"]);
    search(&mut editor, "");
    assert_eq!(
        results(&editor)[0],
        "Sphere",
        "the last command comes first"
    );
    editor.type_text("save scene as");
    editor.press(KeyCode::Enter);
    assert!(
        editor.shows("File name"),
        "an action that needs a file asks for it"
    );
    editor.press(KeyCode::Escape);

    search(&mut editor, ">list play changes");
    assert!(editor.shows("Nothing matches"));
    editor.press(KeyCode::Escape);
    search(&mut editor, "notes.txt");
    editor.press(KeyCode::Enter);
    assert!(editor.shows("maps") && editor.shows("notes.txt"));
}

#[test]
fn enter_waits_for_the_best_of_a_hundred_thousand_entities() {
    let mut editor = open(|_| {});
    editor.act("layout.maximise", json!({ "panel": "assets" }));
    let world = editor.world_mut();
    world.spawn_batch((0..100_000).map(|it| Name::new(format!("Nested doodle {it}"))));
    world.spawn(Name::new("Needle"));
    editor.act("palette.open", json!({ "query": "@nedle" }));
    assert!(editor.shows("Searching…") && results(&editor).len() < 20);
    editor.press(KeyCode::Enter);
    editor.wait_for("the choice", |world| {
        backstage_core::selection::Selection::primary(world).is_some()
    });
    assert_eq!(editor.selected(), ["Needle"]);
}

#[test]
fn a_source_that_never_ends_still_leaves_the_editor_its_frames() {
    struct Numbers(Arc<AtomicUsize>);
    impl PaletteSource for Numbers {
        fn title(&self) -> &str {
            "Numbers"
        }
        fn prefix(&self) -> Option<char> {
            Some('#')
        }
        fn list(&self, _: &World) -> PaletteItems {
            let mut numbers = 1..;
            PaletteItems::lazy(move |_| {
                let number: u64 = numbers.next()?;
                Some(PaletteItem::new(icons::HASH, number.to_string()).with_key(number))
            })
        }
        fn choose(&self, _: &mut World, item: &PaletteItem, _: bool) {
            self.0.store(item.key() as usize, Ordering::Relaxed);
        }
    }
    let chosen = Arc::new(AtomicUsize::new(0));
    let mut editor = open(|app| _ = app.add_palette_source(Numbers(chosen.clone())));
    editor.ctrl(KeyCode::KeyK);
    editor.type_text("#42");
    editor.click("42 result");
    assert_eq!(chosen.load(Ordering::Relaxed), 42);
}
