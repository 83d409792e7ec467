//! Preferences, and what becomes of a bad file of settings.

use backstage_core::preferences::PreferencesAppExt;
use backstage_ui::{GeneralPreferences, theme::Theme};
use backstage_undo::History;

use super::*;

#[derive(Resource, Reflect, Clone, Debug, PartialEq)]
struct Brush {
    size: f32,
    layers: Vec<String>,
    tint: Option<Color>,
}

impl Default for Brush {
    fn default() -> Self {
        Self {
            size: 2.0,
            layers: vec!["grass".into(), "rock".into()],
            tint: None,
        }
    }
}

#[derive(Resource, Reflect, Default)]
struct Volume(u8);

fn pages(app: &mut App) {
    app.add_preferences::<Brush>("Brush")
        .add_preferences::<Volume>("Volume");
}

fn written(folder: &TempDir) -> String {
    fs::read_to_string(state_file(folder, "preferences.ron")).unwrap()
}

#[test]
fn preferences_outlast_stop_and_the_process_and_wait_for_the_editor_to_open() {
    let folder = TempDir::new().unwrap();
    let mut editor = launch(&folder, pages);
    editor.act("interface.zoom_in", json!({}));
    editor.act("layout.save", json!({ "name": "Mine" }));
    editor.act(
        "shortcuts.bind",
        json!({ "action": "create.cube", "keys": ["F7"] }),
    );
    assert!(!state_file(&folder, "").exists());

    editor.press(KeyCode::F1);
    editor.ctrl(KeyCode::KeyP);
    let brush = Brush {
        size: 2.0,
        layers: vec!["\"sand\"\n".into()],
        tint: Some(Color::srgb(0.25, 0.5, 1.0)),
    };
    editor
        .insert_resource(brush.clone())
        .insert_resource(Volume(7));
    editor.menu("Window", "Light theme");
    editor.ctrl(KeyCode::KeyP);
    assert_eq!(editor.mode().1, PlayState::Editing);
    assert_eq!(*editor.world().resource::<Brush>(), brush);
    assert!(
        !written(&folder).contains("size"),
        "what is at its default follows the default"
    );
    drop(editor);

    let editor = launch(&folder, pages);
    let (world, general) = (
        editor.world(),
        editor.world().resource::<GeneralPreferences>(),
    );
    assert_eq!(
        (world.resource::<Brush>(), world.resource::<Volume>().0),
        (&brush, 7)
    );
    assert_eq!((general.theme, general.zoom), (Theme::Light, 1.1));
    assert_eq!(past_notices(&editor), [""; 0]);
}

#[test]
fn unknown_pages_and_fields_stay_and_a_bad_value_costs_only_itself() {
    let text = r#"(version: 1, pages: {
        "Brush": (size: NaN, layers: ["ice"], tint: 3, softness: Soft(0.5)),
        "Terrain": (detail: High),
    }, synced: true)"#;
    let folder = folder_with(&[("preferences.ron", text.as_bytes())]);
    let mut editor = opened(&folder, pages);
    let brush = editor.world().resource::<Brush>();
    assert_eq!(
        (brush.size, &brush.layers[..], brush.tint),
        (2.0, &["ice".to_owned()][..], None)
    );
    let notice = &past_notices(&editor)[0];
    assert!(
        notice.contains("`size: NaN`") && notice.contains("`tint: 3`"),
        "{notice}"
    );

    // Another game has changed the file meanwhile.
    fs::write(
        state_file(&folder, "preferences.ron"),
        text.replace("High", "Low"),
    )
    .unwrap();
    editor.world_mut().resource_mut::<Brush>().size = 5.0;
    editor.frames(1);
    for kept in [
        "size: 5.0",
        "softness: Soft(0.5)",
        "detail: Low",
        "synced: true",
    ] {
        assert!(
            written(&folder).contains(kept),
            "{kept} in {}",
            written(&folder)
        );
    }
}

const FILES: [&str; 4] = [
    "preferences.ron",
    "shortcuts.ron",
    "layouts.ron",
    "recent.ron",
];

fn change_all(editor: &mut Harness) {
    editor.act("scene.save", json!({ "path": LEVEL_FILE }));
    editor.ctrl(KeyCode::Equal);
    editor.act("layout.save", json!({ "name": "Mine" }));
    editor.act(
        "shortcuts.bind",
        json!({ "action": "create.cube", "keys": ["F7"] }),
    );
}

#[test]
fn a_damaged_file_is_set_aside_with_a_notice_and_a_newer_one_is_left_alone() {
    let damage: [&[u8]; 4] = [
        b"(version: 1, pages: {",
        b"(version: 1, keys: 7)",
        b"\xff\x00\x13",
        b"(version: 1, scenes: [7])",
    ];
    let folder = folder_with(&Vec::from_iter(FILES.into_iter().zip(damage)));
    fs::write(state_file(&folder, "layouts.damaged.ron"), "an earlier one").unwrap();
    let mut editor = launch(&folder, |_| {});
    assert!(FILES.iter().all(|it| state_file(&folder, it).exists()));
    editor.press(KeyCode::F1);
    editor.frames(2);
    let aside = [
        "preferences.damaged.ron",
        "shortcuts.damaged.ron",
        "layouts.damaged-2.ron",
        "recent.damaged.ron",
    ];
    for ((name, aside), bytes) in FILES.into_iter().zip(aside).zip(damage) {
        assert!(editor.shows(&format!("{name} is damaged")), "{name}");
        assert_eq!(fs::read(state_file(&folder, aside)).unwrap(), bytes);
    }
    change_all(&mut editor);
    assert!(FILES.iter().all(|it| state_file(&folder, it).exists()));

    let newer = b"(version: 99, all: New)";
    let folder = folder_with(&FILES.map(|it| (it, &newer[..])));
    let mut editor = opened(&folder, |_| {});
    change_all(&mut editor);
    assert!(
        FILES
            .iter()
            .all(|it| fs::read(state_file(&folder, it)).unwrap() == newer)
    );
    let past = editor.world().resource::<Notices>().past();
    let past = past.filter(|it| it.notice.text.contains("is left as it is"));
    assert_eq!(past.map(|it| it.count).collect::<Vec<_>>(), [1; 4]);
}

#[test]
fn version_1_preferences_and_shortcuts_are_read_as_windows_saves_them() {
    let notepad = |name: &str| {
        let text = String::from_utf8(sample(name))
            .unwrap()
            .replace('\n', "\r\n");
        Vec::from_iter(
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes),
        )
    };
    for read in [sample, notepad] {
        let folder = folder_with(&[
            ("preferences.ron", &read("preferences.ron")),
            ("shortcuts.ron", &read("shortcuts.ron")),
        ]);
        let mut editor = opened(&folder, |_| {});
        let general = editor.world().resource::<GeneralPreferences>();
        assert_eq!((general.theme, general.zoom), (Theme::Light, 1.25));
        assert_eq!(editor.world().resource::<History>().limit_bytes(), 64 << 20);
        editor.press(KeyCode::F7);
        editor.press(KeyCode::Delete);
        assert_eq!(editor.selected(), ["Cube"]);
    }
}
