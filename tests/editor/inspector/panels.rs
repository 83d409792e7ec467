//! The Resources and Preferences panels.

use backstage_core::preferences::PreferencesAppExt;
use bevy::input::ButtonState;

use super::*;

#[derive(Resource, Reflect, Default)]
#[reflect(Resource, Default)]
struct Economy {
    gold_rate: f32,
    has_taxes: bool,
}

#[derive(Resource)]
struct Atlas;

#[derive(States, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Season {
    #[default]
    Summer,
    Winter,
}

#[derive(Resource, Reflect, Default)]
struct Brush {
    brush_size: f32,
    is_soft: bool,
}

fn with_resources() -> Harness {
    let mut editor = open(|app| {
        app.init_resource::<Economy>()
            .insert_resource(Atlas)
            .init_state::<Season>()
            .register_type_mutable_state::<Season>()
            .insert_resource(Brush {
                brush_size: 3.0,
                is_soft: false,
            })
            .add_preferences::<Brush>("Painting");
    });
    make_tall(&mut editor);
    editor
}

#[test]
fn resources_and_states_are_found_edited_and_undone() {
    let mut editor = with_resources();
    let changed_at = |editor: &Harness| editor.world().resource_ref::<Economy>().last_changed();
    let before = changed_at(&editor);
    editor.click("Resources tab");
    assert!(has(&editor, "Atlas is not reflected") && !editor.shows("Brush"));
    for section in ["Kept by the engine section", "Engine settings section"] {
        editor.click(section);
    }
    assert!(has(&editor, "Clear color section") && changed_at(&editor) == before);

    editor.fill("Search resources", "rate gold");
    assert!(
        !has(&editor, "Has taxes")
            && !has(&editor, "Season")
            && !has(&editor, "Clear color section")
    );
    editor.fill("Gold rate", "2*4");
    editor.click("Economy menu");
    editor.click("Save with the scene");
    assert!(editor.text().contains("gold_rate: 8.0"));
    editor.click("Economy menu");
    editor.click("Reset to default");
    assert!(editor.text().contains("gold_rate: 0.0"));
    editor.act(
        "resource.set",
        json!({ "resource": "Economy", "value": { "has_taxes": true } }),
    );
    editor.fill("Search resources", "season");
    editor.click("Season");
    editor.click("Winter");

    let now = |editor: &Harness| {
        let (economy, season) = (
            editor.world().resource::<Economy>(),
            editor.world().resource::<State<Season>>(),
        );
        (
            economy.gold_rate,
            economy.has_taxes,
            **season,
            editor.steps(),
        )
    };
    assert_eq!(now(&editor), (0.0, true, Season::Winter, 5));
    for _ in 0..3 {
        editor.ctrl(KeyCode::KeyZ);
    }
    assert_eq!(now(&editor), (8.0, false, Season::Summer, 2));
}

#[test]
fn preferences_change_when_an_edit_ends_and_are_no_steps() {
    let mut editor = with_resources();
    let brush = |editor: &Harness| {
        let brush = editor.world().resource::<Brush>();
        (brush.brush_size, brush.is_soft)
    };
    let changed_at = |editor: &Harness| editor.world().resource_ref::<Brush>().last_changed();
    let before = changed_at(&editor);
    editor.click("Add setting");
    assert!(!has(&editor, "Brush"));
    editor.press(KeyCode::Escape);
    editor.ctrl(KeyCode::Comma);
    editor.fill("Search preferences", "painting");
    editor.click("Brush size");
    editor.type_text("9");
    editor.press(KeyCode::Escape);
    assert!(!has(&editor, "Reset Brush size") && changed_at(&editor) == before);

    let field = editor.find("Brush size").rect.center();
    editor.begin_drag(MouseButton::Left, field, field + Vec2::X * 50.0);
    assert_eq!(brush(&editor), (3.0, false));
    editor.mouse(MouseButton::Left, ButtonState::Released);
    editor.click("Is soft");
    assert_eq!((brush(&editor), editor.steps()), ((4.0, true), 0));
    editor.click("Reset the page Painting");
    assert_eq!(brush(&editor), (3.0, false));
    assert!(
        refusal(&mut editor, "preferences.reset", json!({ "page": "Nope" })).contains("Painting")
    );
}
