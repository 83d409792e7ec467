//! Selecting, moving and resizing the nodes of bevy_ui.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use backstage_viewport::SceneViewAppExt;
use bevy::{input::ButtonState, prelude::*, ui::UiGlobalTransform};
use bevy_backstage::json;

use super::*;
use crate::common::*;

const MENU: &str = r#"(
    version: 1,
    entities: [
        (
            id: "root0001",
            name: "Root",
            components: {
                "Node": (width: Percent(100.0), height: Percent(100.0), align_items: Start, padding: (left: Px(140.0), top: Px(60.0))),
            },
        ),
        (
            id: "card0001",
            parent: "root0001",
            name: "Card",
            components: {
                "Node": (width: Px(300.0), height: Px(200.0), margin: (left: Px(60.0)), padding: (top: Px(50.0)), overflow: (x: Clip, y: Clip), border_radius: (bottom_right: Px(150.0))),
                "BackgroundColor": (Srgba((red: 1.0, green: 0.0, blue: 0.0, alpha: 1.0))),
            },
        ),
        (
            id: "wide0001",
            parent: "card0001",
            name: "Wide",
            components: {
                "Node": (width: Px(500.0), height: Px(40.0), flex_shrink: 0.0),
                "BackgroundColor": (Srgba((red: 0.0, green: 1.0, blue: 0.0, alpha: 1.0))),
            },
        ),
        (
            id: "badg0001",
            parent: "root0001",
            name: "Badge",
            components: {
                "Node": (position_type: Absolute, right: Percent(10.0), bottom: Vh(10.0), width: Vw(20.0), height: Px(100.0)),
                "BackgroundColor": (Srgba((red: 0.0, green: 0.0, blue: 1.0, alpha: 1.0))),
            },
        ),
    ],
)
"#;

/// The editor in the UI mode.
fn open_menu(more: impl FnOnce(&mut App), scale: f32) -> Harness {
    let mut editor = Harness::builder().scale_factor(scale).start(|app| {
        game(app);
        more(app);
    });
    editor.press(KeyCode::F1);
    editor.write("menu.scene.ron", MENU);
    editor.act("scene.open", json!({ "path": "menu.scene.ron" }));
    editor.wait_for("the menu", |world| {
        world.query::<&Node>().iter(world).count() >= 4
    });
    editor.click("UI mode");
    editor
}

/// Where a point of the game's screen is in the view, which shows all of it with a border.
fn in_view(editor: &Harness, x: f32, y: f32) -> Vec2 {
    let (view, screen) = (editor.find("Scene view").rect, Vec2::new(1280.0, 720.0));
    view.center() + (Vec2::new(x, y) - screen / 2.0) * ((view.size() - 56.0) / screen).min_element()
}

fn drag(editor: &mut Harness, from: [f32; 2], by: [f32; 2]) {
    editor.drag(
        in_view(editor, from[0], from[1]),
        in_view(editor, from[0] + by[0], from[1] + by[1]),
    );
}

/// Where a node is laid out, as its left, top, right and bottom.
fn edges(editor: &Harness, name: &str) -> [f32; 4] {
    let (node, place) = (
        editor.get::<ComputedNode>(name),
        editor.get::<UiGlobalTransform>(name),
    );
    let area = Rect::from_center_size(place.translation, node.size);
    [area.min.x, area.min.y, area.max.x, area.max.y]
        .map(|it| (it * node.inverse_scale_factor).round())
}

#[test]
fn nodes_are_picked_as_they_are_drawn_and_no_scene_tool_runs() {
    let runs = Arc::new(AtomicUsize::new(0));
    let counted = runs.clone();
    let count = move |app: &mut App| {
        app.add_scene_tool(move |_, _, _, _| counted.fetch_add(1, Ordering::Relaxed) == usize::MAX);
    };
    let mut editor = open_menu(count, 1.0);
    assert!(runs.swap(0, Ordering::Relaxed) > 0);
    // On the child, where that is clipped, in the rounded corner, and then through all three.
    for (x, y, expected) in [
        (300.0, 130.0, "Wide"),
        (600.0, 130.0, "Root"),
        (490.0, 250.0, "Root"),
        (300.0, 130.0, "Wide"),
        (300.0, 130.0, "Card"),
    ] {
        editor.click_at(in_view(&editor, x, y));
        assert_eq!(editor.selected(), [expected], "at {x}, {y}");
    }
    for label in ["Margin left 60", "Padding top 50", "Node size 300 × 200"] {
        assert!(editor.shows(label), "{label}");
    }
    drag(&mut editor, [1250.0, 700.0], [-500.0, -250.0]);
    assert_eq!(
        (editor.selected(), editor.steps()),
        (vec!["Badge".into()], 0)
    );
    mark(&mut editor, Mark::Locked, "Root/Card", true);
    editor.click_at(in_view(&editor, 300.0, 130.0));
    assert_eq!(editor.selected(), ["Root"]);
    assert_eq!(runs.load(Ordering::Relaxed), 0);

    // F goes to the mode in which the selection is.
    editor.click("3D mode");
    editor.act("selection.set", json!({ "entities": ["Root/Badge"] }));
    editor.press(KeyCode::KeyF);
    let middle = editor
        .find("Resize top left")
        .rect
        .center()
        .midpoint(editor.find("Resize bottom right").rect.center());
    assert!(middle.distance(editor.find("Scene view").rect.center()) < 1.0);
}

#[test]
fn a_node_moves_and_resizes_in_its_own_units_and_each_drag_undoes() {
    for scale in [1.0, 2.0] {
        let mut editor = open_menu(|_| {}, scale);
        let badge = "Root/Badge";
        assert_eq!(edges(&editor, badge), [896.0, 548.0, 1152.0, 648.0]);
        drag(&mut editor, [1000.0, 600.0], [-128.0, -72.0]);
        assert_eq!(edges(&editor, badge), [768.0, 476.0, 1024.0, 576.0]);
        drag(&mut editor, [1024.0, 476.0], [64.0, -50.0]);
        assert_eq!(edges(&editor, badge), [768.0, 426.0, 1088.0, 576.0]);
        let changed = "right: Percent(15.0), bottom: Vh(20.0), width: Vw(25.0), height: Px(150.0)";
        let first = "right: Percent(10.0), bottom: Vh(10.0), width: Vw(20.0), height: Px(100.0)";
        assert_eq!(editor.text(), MENU.replace(first, changed));

        editor.begin_drag(
            MouseButton::Left,
            in_view(&editor, 900.0, 500.0),
            in_view(&editor, 500.0, 500.0),
        );
        editor.frames(1);
        assert_eq!(edges(&editor, badge)[0], 368.0);
        editor.press(KeyCode::Escape);
        editor.mouse(MouseButton::Left, ButtonState::Released);
        assert_eq!(
            (edges(&editor, badge)[0], editor.selected()),
            (768.0, vec!["Badge".into()])
        );
        editor.ctrl(KeyCode::KeyZ);
        assert_eq!(edges(&editor, badge), [768.0, 476.0, 1024.0, 576.0]);
        editor.ctrl(KeyCode::KeyZ);
        assert_eq!(editor.text(), MENU);
    }
}

#[test]
fn nodes_in_a_layout_stretched_ones_and_ones_without_insets_follow_the_pointer() {
    let mut editor = Harness::new(|app| {
        game(app);
        let paint = BackgroundColor(Color::WHITE);
        let row = Node {
            width: percent(100),
            height: px(200),
            padding: UiRect::all(px(40)),
            ..default()
        };
        let grows = Node {
            flex_grow: 1.0,
            ..default()
        };
        let fixed = Node {
            width: percent(25),
            max_width: px(400),
            ..default()
        };
        let absolute = Node {
            position_type: PositionType::Absolute,
            ..default()
        };
        let stretched = Node {
            left: px(100),
            right: px(100),
            top: px(300),
            height: px(100),
            ..absolute.clone()
        };
        let loose = Node {
            width: px(200),
            height: px(100),
            margin: UiRect::top(px(500)),
            ..absolute
        };
        app.world_mut().spawn((
            Name::new("Row"),
            row,
            children![
                (Name::new("Fixed"), fixed, paint),
                (Name::new("Grows"), grows, paint),
                (Name::new("Stretched"), stretched, paint),
                (Name::new("Loose"), loose, paint),
            ],
        ));
    });
    editor.press(KeyCode::F1);
    editor.press(KeyCode::KeyU);
    let node = |editor: &Harness, name: &str| editor.get::<Node>(&format!("Row/{name}")).clone();

    // Shift keeps to one axis, and the sibling stays.
    editor.click_at(in_view(&editor, 200.0, 100.0));
    editor.holding(KeyCode::ShiftLeft, |editor| {
        drag(editor, [200.0, 100.0], [7.0, 30.0])
    });
    assert_eq!(edges(&editor, "Row/Fixed"), [40.0, 70.0, 340.0, 190.0]);
    assert_eq!(edges(&editor, "Row/Grows"), [340.0, 40.0, 1240.0, 160.0]);
    drag(&mut editor, [340.0, 130.0], [300.0, 0.0]);
    assert_eq!(node(&editor, "Fixed").width, percent(33.33));

    editor.click_at(in_view(&editor, 800.0, 100.0));
    drag(&mut editor, [1240.0, 100.0], [-200.0, 0.0]);
    assert_eq!(edges(&editor, "Row/Grows"), [440.0, 40.0, 1040.0, 160.0]);

    editor.click_at(in_view(&editor, 600.0, 350.0));
    editor.holding(KeyCode::ControlLeft, |editor| {
        drag(editor, [100.0, 350.0], [48.0, 0.0])
    });
    let stretched = node(&editor, "Stretched");
    assert_eq!(
        [stretched.left, stretched.right, stretched.width],
        [px(150), px(100), Val::Auto]
    );

    let [left, top, right, bottom] = edges(&editor, "Row/Loose");
    drag(&mut editor, [left + 100.0, top + 50.0], [50.0, 20.0]);
    assert_eq!(
        edges(&editor, "Row/Loose"),
        [left + 50.0, top + 20.0, right + 50.0, bottom + 20.0]
    );
    assert_eq!(editor.steps(), 5);
}

#[test]
fn a_move_leaves_a_width_that_the_game_drives_to_the_game() {
    let mut editor = open_menu(|_| {}, 1.0);
    let drive = |editor: &mut Harness, width| {
        let badge = editor.entity("Badge");
        editor.world_mut().get_mut::<Node>(badge).unwrap().width = Val::Vw(width);
        editor.frames(2);
    };
    drive(&mut editor, 15.0);
    let (from, to) = (
        in_view(&editor, 1100.0, 600.0),
        in_view(&editor, 1000.0, 600.0),
    );
    editor.begin_drag(MouseButton::Left, from, to);
    drive(&mut editor, 10.0);
    editor.mouse(MouseButton::Left, ButtonState::Released);
    assert_eq!(editor.get::<Node>("Badge").width, Val::Vw(10.0));
    let text = editor.text();
    assert!(text.contains("width: Vw(20.0)") && !text.contains("right: Percent(10.0)"));
}
