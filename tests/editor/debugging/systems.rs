use backstage_testing::Harness;
use bevy::prelude::*;
use bevy_backstage::json;
use serde_json::Value;

use crate::common::*;

#[derive(Component)]
struct Cart;

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
enum Stage {
    Named(&'static str),
}

fn steers(_: Query<&Transform, With<Cart>>) {}

fn rolls(mut carts: Query<&mut Transform, With<Cart>>) {
    carts.iter_mut().for_each(|mut it| it.translation.x += 1.0);
}

fn brakes(_: Query<&mut Transform, Without<Cart>>) {}

fn with_a_cart() -> Harness {
    open(|app| {
        app.world_mut()
            .spawn((Name::new("Cart"), Cart, Transform::default()));
        let driving = (steers, rolls).chain().in_set(Stage::Named("<&>"));
        app.add_systems(Update, (driving, brakes).chain());
    })
}

#[test]
fn the_graph_shows_the_order_and_a_system_is_switched_from_it() {
    let mut editor = with_a_cart();
    editor.act("panel.systems", json!({}));
    editor.double_click("Systems tab");
    let left = |name| editor.find(name).rect.min.x;
    assert!(left("steers") < left("rolls") && left("rolls") < left("brakes"));
    editor.click("rolls");
    assert!(editor.shows("Game (editor)") && editor.shows("Transform"));
    let has_rolled = |editor: &mut Harness| {
        let before = editor.position("Cart");
        editor.frames(2);
        editor.position("Cart") != before
    };
    assert!(!has_rolled(&mut editor));
    editor.click("Run rolls while editing");
    assert!(has_rolled(&mut editor));
    editor.click("Run rolls");
    editor.act("play.start", json!({}));
    assert!(!has_rolled(&mut editor) && editor.shows("1 system off"));
    editor.act("systems.switch_all_on", json!({}));
    assert!(has_rolled(&mut editor));
    let params = json!({ "system": "rols", "on": false });
    assert!(refusal(&mut editor, "systems.switch", params).contains("no system `rols`"));
}

#[test]
fn only_the_systems_whose_queries_reach_the_selection_are_listed() {
    let mut editor = with_a_cart();
    let listed = editor.act(
        "systems.list",
        json!({ "entity": "Cart", "schedule": "Update" }),
    );
    let games = listed
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["owner"] == "game");
    let uses: Vec<Value> = games.map(|it| json!([it["reads"], it["writes"]])).collect();
    assert_eq!(
        uses,
        [json!([["Transform"], []]), json!([[], ["Transform"]])]
    );
    editor.act("selection.set", json!({ "entities": ["Cart"] }));
    editor.act("panel.systems", json!({}));
    editor.click("Selection");
    assert!(
        editor.find("rolls").rect.min.y < editor.find("steers").rect.min.y
            && !editor.shows("brakes")
    );
    editor.click("List");
    assert!(editor.shows("brakes"));
}

#[test]
fn a_schedule_is_exported_with_its_names_as_text() {
    let mut editor = with_a_cart();
    let mut export = |format| {
        let params = json!({ "schedule": "Update", "format": format, "owners": ["game"] });
        std::fs::read_to_string(
            editor.act("systems.export", params)["file"]
                .as_str()
                .unwrap(),
        )
        .unwrap()
    };
    let (dot, svg) = (export("dot"), export("svg"));
    let node = |name| {
        let line = dot
            .lines()
            .find(|it| it.contains(&format!("label=\"{name}\"")))
            .unwrap();
        line.split_whitespace().next().unwrap()
    };
    let edges: Vec<_> = dot
        .lines()
        .filter(|it| it.contains("->"))
        .map(str::trim)
        .collect();
    let edge = |from, to| format!("{} -> {};", node(from), node(to));
    assert_eq!(edges, [edge("steers", "rolls"), edge("rolls", "brakes")]);
    assert!(dot.contains(r#"label="Named(\"<&>\")";"#), "{dot}");
    assert!(
        svg.contains(r#">Named("&lt;&amp;&gt;")</text>"#) && svg.contains(">rolls</text>"),
        "{svg}"
    );
    let params = json!({ "schedule": "Updat", "format": "svg" });
    assert!(refusal(&mut editor, "systems.export", params).contains("PostUpdate"));
}
