//! Rapier in the editor: joints, mesh colliders, layers, and the collider tools.

use backstage_core::action::Actions;
use backstage_runtime::rapier::ColliderShape;
use backstage_testing::Harness;
use bevy::{ecs::system::RunSystemOnce, input::ButtonState, prelude::*};
use bevy_backstage::{json, prelude::*};
use bevy_rapier3d::prelude::*;

use crate::common::*;

const FLOOR: &str = r#"(id: "floor", name: "Floor", components: {
    "Transform": (translation: (0.0, -0.5, 0.0), scale: (20.0, 1.0, 20.0)),
    "Collider": Cuboid(half_extents: (0.5, 0.5, 0.5)),
}),"#;

const BALL: &str = r#"(id: "ball", name: "Ball", components: {
    "Transform": (translation: (0.0, 2.0, 0.0)),
    "RigidBody": Dynamic,
    "Collider": Ball(radius: 0.5),
}),"#;

const HOOK: &str = r#"(id: "hook", name: "Hook", components: {
    "Transform": (translation: (0.0, 4.0, 0.0)),
    "RigidBody": Fixed,
}),"#;

/// A parent that is moved, tilted and scaled.
const RIG: &str = r#"(id: "rig", name: "Rig", components: {
    "Transform": (translation: (1.0, 3.0, 0.0), rotation: (0.0, 0.0, 0.70710677, 0.70710677), scale: (2.0, 2.0, 2.0)),
}),"#;

pub fn rapier(app: &mut App) {
    let (dt, substeps) = (1.0 / 30.0, 2);
    app.add_plugins(RapierPhysicsPlugin::<NoUserData>::default())
        .insert_resource(TimestepMode::Fixed { dt, substeps })
        .insert_resource(CollisionLayerNames::new(["World", "Player"]));
}

fn level(records: &[&str]) -> String {
    let assets = r#""box": (type: "Mesh", value: Cuboid(size: (1.0, 2.0, 3.0))),
        "ring": (type: "Mesh", value: Torus(minor_radius: 0.25, major_radius: 1.0))"#;
    format!(
        "(version: 1, assets: {{{assets}}}, entities: [\n{}\n])",
        records.join("\n")
    )
}

fn open_with(records: &[&str]) -> Harness {
    let builder = Harness::builder().assets_from(concat!(env!("CARGO_MANIFEST_DIR"), "/assets"));
    let mut editor = builder.start(|app| {
        game(app);
        rapier(app);
    });
    editor.press(KeyCode::F1);
    editor.write(LEVEL_FILE, &level(records));
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    editor
}

/// Saves, and returns a game without the editor that has spawned the file.
fn ship(editor: &mut Harness) -> Harness {
    editor.ctrl(KeyCode::KeyS);
    let text = editor.read(LEVEL_FILE);
    assert!(!text.contains("NaN") && !text.contains("inf"), "{text}");
    let mut game = Harness::builder()
        .assets_from(editor.assets())
        .start_without_editor(|app| {
            app.add_plugins(RuntimePlugins);
            rapier(app);
        });
    let file = SceneFile(game.world().resource::<AssetServer>().load(LEVEL_FILE));
    let root = game.world_mut().spawn(file).id();
    game.wait_for("the scene", |world| {
        world.get::<SceneFileInstance>(root).is_some()
    });
    assert_eq!(
        game.world()
            .get::<SceneFileInstance>(root)
            .unwrap()
            .problems(),
        []
    );
    game
}

fn named<'a, C: Component>(game: &'a mut Harness, name: &str) -> &'a C {
    let world = game.world_mut();
    let found = world
        .query::<(&Name, &C)>()
        .iter(world)
        .find(|(it, _)| it.as_str() == name);
    found.unwrap().1
}

fn save_and_reopen(editor: &mut Harness) {
    editor.ctrl(KeyCode::KeyS);
    assert!(!editor.read(LEVEL_FILE).contains("NaN"));
    editor.act("scene.new", json!({}));
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
}

fn play(editor: &mut Harness, frames: usize) {
    editor.ctrl(KeyCode::KeyP);
    editor.frames(frames);
}

fn select(editor: &mut Harness, name: &str) {
    editor.act("selection.set", json!({ "entities": [name] }));
}

fn set(editor: &mut Harness, entity: &str, component: &str, path: &str, value: serde_json::Value) {
    let params = json!({ "entity": entity, "component": component, "path": path, "value": value });
    editor.act("entity.set", params);
}

fn add(editor: &mut Harness, entity: &str, component: &str) {
    editor.act(
        "entity.add_component",
        json!({ "entity": entity, "component": component }),
    );
}

fn shape(editor: &Harness, entity: &str) -> ColliderShape {
    ColliderShape::describe(editor.get(entity)).unwrap()
}

/// The height at which a ray from above meets a collider.
fn surface_at(editor: &mut Harness, x: f32, z: f32) -> Option<f32> {
    let cast = move |physics: ReadRapierContext| {
        let hit = physics.single().unwrap().cast_ray(
            Vec3::new(x, 50.0, z),
            Vec3::NEG_Y,
            100.0,
            true,
            default(),
        );
        hit.map(|(_, distance)| 50.0 - distance)
    };
    editor.world_mut().run_system_once(cast).unwrap()
}

/// Drags a handle that is at `from` in the world.
fn pull(editor: &mut Harness, handle: &str, from: Vec3, to: Vec3) {
    let grip = editor
        .find(&format!("Collider {handle} handle"))
        .rect
        .center();
    assert!(
        grip.distance(editor.on_screen(from)) < 1.0,
        "{handle} is not at {from}"
    );
    editor.drag(grip, editor.on_screen(to));
}

#[test]
fn a_joint_is_added_and_wired_up_in_the_inspector_and_holds_in_the_shipped_game() {
    let mut editor = open_with(&[
        HOOK,
        r#"(id: "ball", name: "Ball", components: {"Transform": (translation: (0.0, 3.0, 0.0)), "RigidBody": Dynamic})"#,
    ]);
    select(&mut editor, "Ball");
    add(&mut editor, "Ball", "ImpulseJoint");
    assert!(editor.shows("Drag an entity with a rigid body"));
    editor.drag(
        editor.find("Hook").rect.center(),
        editor.find("Other body").rect.center(),
    );
    assert!(!editor.shows("Drag an entity with a rigid body"));
    editor.click("Kind");
    editor.click("Rope");
    editor.fill("Kind max distance", "2");
    add(&mut editor, "Ball", "Collider");
    assert!(
        editor.text().contains(r#"other_body: Entity("hook")"#),
        "{}",
        editor.text()
    );

    let mut game = ship(&mut editor);
    game.frames(45);
    assert_near(
        named::<Transform>(&mut game, "Ball").translation,
        Vec3::Y * 2.0,
        0.05,
    );
}

#[test]
fn a_joint_follows_a_change_of_its_other_body_and_its_kind() {
    for joint in ["ImpulseJoint", "MultibodyJoint"] {
        let other = HOOK
            .replace("hook", "nail")
            .replace("Hook", "Nail")
            .replace("(0.0, 4.0", "(3.0, 4.0");
        let mut editor = open_with(&[HOOK, &other, BALL]);
        add(&mut editor, "Ball", joint);
        editor.act("play.step", json!({}));
        editor.act("play.stop", json!({}));
        for body in ["Ball", "Hook", "Nail"] {
            let bits = editor.entity(body).to_bits();
            set(&mut editor, "Ball", joint, "other_body", json!(bits));
            editor.act("play.step", json!({}));
            editor.act("play.edit_here", json!({}));
        }
        let hinge = json!({ "Revolute": { "axis": [0, 0, 1], "other_axis": [0, 0, 1], "limits": null, "motor": null } });
        set(&mut editor, "Ball", joint, "kind", hinge);
        play(&mut editor, 20);
        assert_near(editor.position("Ball"), editor.position("Nail"), 0.05);

        editor.act("entity.delete", json!({ "entities": ["Nail"] }));
        editor.frames(5);
        assert!(editor.position("Ball").y < 3.9, "{joint} lets go");
        editor.act("edit.undo", json!({}));
        editor.frames(20);
        assert_near(editor.position("Ball"), editor.position("Nail"), 0.05);
        editor.act(
            "entity.remove_component",
            json!({ "entity": "Ball", "component": joint }),
        );
        editor.frames(10);
        assert!(editor.position("Ball").y < 3.9, "{joint} is gone");
    }
}

#[test]
fn an_axis_that_is_typed_in_parts_is_saved_as_it_is_shown() {
    let joint = r#""ImpulseJoint": (other_body: Entity("hook"), kind: Revolute(axis: (0, 1, 0))), "RigidBody""#;
    let mut editor = open_with(&[HOOK, &BALL.replace(r#""RigidBody""#, joint)]);
    select(&mut editor, "Ball");
    let ball = editor.entity("Ball");
    assert_eq!(
        backstage_undo::drifted_components(editor.world_mut(), ball),
        []
    );
    set(
        &mut editor,
        "Ball",
        "ImpulseJoint",
        "kind.axis.x",
        json!(1.0),
    );
    set(
        &mut editor,
        "Ball",
        "ImpulseJoint",
        "kind.axis.z",
        json!(1.0),
    );
    let axis = |editor: &Harness| {
        editor
            .get::<ImpulseJoint>("Ball")
            .data
            .as_ref()
            .local_basis2()
            * Vec3::X
    };
    let before = axis(&editor);
    save_and_reopen(&mut editor);
    assert_near(axis(&editor), before, 1e-4);
}

#[test]
fn a_mesh_collider_is_saved_as_its_recipe_and_undo_brings_the_old_collider_back() {
    let mut editor = open_with(&[
        r#"(id: "ring", name: "Ring", components: {"Mesh3d": (Asset("ring")), "Collider": Ball(radius: 3.0)})"#,
    ]);
    add(&mut editor, "Ring", "MeshCollider");
    assert_eq!(
        surface_at(&mut editor, 0.0, 0.0),
        None,
        "the ring has a hole"
    );
    assert!((surface_at(&mut editor, 1.0, 0.01).unwrap() - 0.25).abs() < 0.01);
    editor.ctrl(KeyCode::KeyZ);
    editor.frames(2);
    assert_eq!(shape(&editor, "Ring"), ColliderShape::Ball { radius: 3.0 });

    editor.ctrl(KeyCode::KeyY);
    set(&mut editor, "Ring", "MeshCollider", "", json!("ConvexHull"));
    play(&mut editor, 2);
    editor.ctrl(KeyCode::KeyP);
    assert!((surface_at(&mut editor, 0.0, 0.0).unwrap() - 0.25).abs() < 0.01);
    let mut game = ship(&mut editor);
    game.frames(3);
    assert!((surface_at(&mut game, 0.0, 0.0).unwrap() - 0.25).abs() < 0.01);
    assert!(
        editor
            .read(LEVEL_FILE)
            .contains(r#""MeshCollider": ConvexHull"#)
    );
    assert!(!editor.read(LEVEL_FILE).contains("points"));
}

#[test]
fn a_model_gets_one_collider_from_all_its_meshes_in_the_shipped_game() {
    let mut editor = open_with(&[
        r#"(id: "tree", name: "Tree", components: {"SceneRoot": ("models/tree.glb#Scene0")})"#,
    ]);
    let tree = editor.entity("Tree");
    editor.wait_for("the model", |world| world.get::<Children>(tree).is_some());
    editor.act("physics.fit_to_mesh", json!({ "entities": ["Tree"] }));
    let bounds = editor.get::<Collider>("Tree").raw.compute_local_aabb();
    editor.ctrl(KeyCode::KeyZ);
    add(&mut editor, "Tree", "MeshCollider");

    let mut game = ship(&mut editor);
    game.wait_for("the collider", |world| {
        world.query::<&Collider>().single(world).is_ok()
    });
    let made = named::<Collider>(&mut game, "Tree")
        .raw
        .compute_local_aabb();
    assert!(made.extents().y > 1.0);
    assert_near(made.mins, bounds.mins, 1e-3);
    assert_near(made.maxs, bounds.maxs, 1e-3);
}

#[test]
fn layers_are_picked_by_name_and_unnamed_ones_by_number() {
    let mut editor = open_with(&[
        r#"(id: "a", name: "Ghost", components: {"CollisionGroups": (memberships: (1))})"#,
    ]);
    select(&mut editor, "Ghost");
    assert!(editor.shows("All"));
    editor.click("World");
    editor.click("Player");
    editor.click("Group 3");
    editor.press(KeyCode::Escape);
    assert!(editor.shows("World, Player, Group 3"));
    assert_eq!(editor.steps(), 2);
    save_and_reopen(&mut editor);
    assert_eq!(
        editor.get::<CollisionGroups>("Ghost").memberships.bits(),
        0b111
    );
}

#[test]
fn the_selection_outlines_the_colliders_below_it_at_their_scaled_size() {
    let child = r#"(id: "c", parent: "rig", name: "Child", components: {"Transform": (), "Collider": Cuboid(half_extents: (1.0, 0.25, 0.5))})"#;
    let mut editor = open_with(&[FLOOR, RIG, child]);
    assert!(!editor.shows("Collider of"));
    select(&mut editor, "Rig");
    assert!(!editor.shows("Collider of Floor"));
    let corner =
        |bits: usize| Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }));
    let corners = (0..8).map(|it| {
        editor.on_screen(Vec3::new(1.0, 3.0, 0.0) + corner(it) * Vec3::new(0.5, 2.0, 1.0))
    });
    let expected = corners.fold(Rect::EMPTY, |rect, it| rect.union_point(it));
    let drawn = editor.find("Collider of Child").rect;
    assert!(
        drawn.min.distance(expected.min) + drawn.max.distance(expected.max) < 2.0,
        "{drawn:?} {expected:?}"
    );
}

#[test]
fn the_colliders_only_view_shows_and_picks_colliders_and_not_meshes() {
    let mesh = r#"(id: "m", name: "Mesh", components: {"Transform": (translation: (0.0, 2.9, 3.0)), "Mesh3d": (Asset("box"))})"#;
    let mut editor = open_with(&[FLOOR, BALL, mesh]);
    let ball = editor.on_screen(editor.position("Ball"));
    editor.click_at(ball);
    assert_eq!(editor.selected(), ["Mesh"]);
    editor.press(KeyCode::Escape);

    editor.click("Colliders only");
    assert!(editor.shows("Collider of Ball") && editor.shows("Collider of Floor"));
    editor.click_at(ball);
    assert_eq!(editor.selected(), ["Ball"]);
    let floor = editor.on_screen(Vec3::new(-3.0, 0.0, 2.0));
    editor.holding(KeyCode::ShiftLeft, |editor| editor.click_at(floor));
    assert_eq!(editor.selected(), ["Ball", "Floor"]);
}

#[test]
fn a_handle_resizes_a_collider_under_any_parent_in_one_step_and_escape_cancels() {
    let child = r#"(id: "c", parent: "rig", name: "Child", components: {"Transform": (), "Collider": Cuboid(half_extents: (0.5, 0.5, 0.5))})"#;
    let mut editor = open_with(&[RIG, child]);
    let before = editor.text();
    select(&mut editor, "Rig/Child");
    editor.press(KeyCode::KeyC);
    assert!(editor.find_all("X handle").is_empty());
    // The child's X is the world's Y, at twice the size.
    let (top, higher) = (Vec3::new(1.0, 4.0, 0.0), Vec3::new(1.0, 4.62, 0.0));
    editor.holding(KeyCode::ControlLeft, |editor| {
        pull(editor, "+X", top, higher)
    });
    assert_eq!(
        editor.text(),
        before.replace("(0.5, 0.5, 0.5)", "(0.8, 0.5, 0.5)")
    );
    assert_eq!(editor.steps(), 1);

    let grip = editor.find("Collider +Y handle").rect.center();
    editor.click_at(grip);
    editor.begin_drag(MouseButton::Left, grip, grip - Vec2::X * 60.0);
    let half_extents = Vec3::new(0.8, 0.5, 0.5);
    assert_ne!(
        shape(&editor, "Rig/Child"),
        ColliderShape::Cuboid { half_extents }
    );
    editor.press(KeyCode::Escape);
    editor.mouse(MouseButton::Left, ButtonState::Released);
    assert_eq!(
        shape(&editor, "Rig/Child"),
        ColliderShape::Cuboid { half_extents }
    );
    assert_eq!(
        (editor.steps(), editor.selected()),
        (1, vec!["Child".to_owned()])
    );

    editor.press(KeyCode::KeyW);
    assert!(editor.shows("X handle") && !editor.shows("Collider +X handle"));
}

#[test]
fn a_point_of_a_hull_moves_and_the_others_keep_their_places_in_the_file() {
    let points =
        "[(0.0, 0.0, 0.0), (0.2, 0.2, 0.2), (2.0, 0.0, 0.0), (0.0, 2.0, 0.0), (0.0, 0.0, 2.0)]";
    let hull = format!(
        r#"(id: "h", name: "Wedge", components: {{"Transform": (), "Collider": ConvexHull(points: {points})}})"#
    );
    let mut editor = open_with(&[&hull]);
    let before = editor.text();
    select(&mut editor, "Wedge");
    editor.menu("Physics", "Edit collider");
    editor.hold(KeyCode::ShiftLeft);
    editor.holding(KeyCode::ControlLeft, |editor| {
        pull(editor, "point 2", Vec3::X * 2.0, Vec3::X * 3.0)
    });
    editor.release(KeyCode::ShiftLeft);
    assert_eq!(
        editor.text(),
        before.replace("(2.0, 0.0, 0.0)", "(3.0, 0.0, 0.0)")
    );
    let mut game = ship(&mut editor);
    game.frames(2);
    assert!(surface_at(&mut game, 2.5, 0.1).is_some());
}

#[test]
fn fit_to_mesh_keeps_the_kind_and_reaches_a_mesh_that_is_off_centre() {
    let body = r#"(id: "b", parent: "rig", name: "Body", components: {"Transform": (scale: (1.0, 3.0, 1.0)), "Collider": Cylinder(half_height: 9.0, radius: 9.0)}),"#;
    let skin = r#"(id: "s", parent: "b", name: "Skin", components: {"Transform": (translation: (0.0, 1.0, 0.0)), "Mesh3d": (Asset("box"))})"#;
    let mut editor = open_with(&[RIG, body, skin]);
    select(&mut editor, "Rig/Body");
    editor.click("Fit to mesh");
    let ColliderShape::Compound { parts } = shape(&editor, "Rig/Body") else {
        panic!("only a compound can be off centre");
    };
    let (half_height, radius) = (1.0, 1.5);
    assert_eq!(
        parts[0].shape,
        ColliderShape::Cylinder {
            half_height,
            radius
        }
    );
    assert_eq!((parts[0].translation, editor.steps()), (Vec3::Y, 1));

    editor.press(KeyCode::KeyC);
    editor.press(KeyCode::KeyF);
    let place = *editor.get::<GlobalTransform>("Rig/Body");
    let [from, to] = [1.5, 1.0].map(|x| place.transform_point(Vec3::new(x, 1.0, 0.0)));
    editor.holding(KeyCode::ControlLeft, |editor| {
        pull(editor, "part 0 +X", from, to)
    });
    assert!(editor.text().contains("radius: 1.0"), "{}", editor.text());
}

#[test]
fn dropping_lands_a_pile_under_any_parent_in_one_step_and_lifts_what_has_sunk() {
    let child = r#"(id: "c", parent: "rig", name: "Child", components: {"Transform": (translation: (2.0, 0.5, 0.0)), "Collider": ()}),"#;
    let prop = r#"(id: "p", name: "Prop", components: {"Transform": (translation: (5.0, 0.3, 0.0)), "Mesh3d": (Asset("box"))}),"#;
    let mut editor = open_with(&[FLOOR, BALL, RIG, child, prop]);
    editor.act(
        "selection.set",
        json!({ "entities": ["Rig/Child", "Ball", "Prop"] }),
    );
    for _ in 0..2 {
        editor.menu("Physics", "Drop to the ground");
        editor.frames(1);
        assert_near(editor.position("Ball"), Vec3::Y * 0.5, 2e-3);
        assert_near(editor.position("Rig/Child"), Vec3::Y * 2.0, 2e-3);
        assert_near(editor.position("Prop"), Vec3::new(5.0, 1.0, 0.0), 2e-3);
        assert_eq!(editor.steps(), 1);
    }
    let result =
        (editor.world_mut()).run_action("physics.drop_to_ground", json!({ "entities": ["Floor"] }));
    assert_eq!(
        result,
        Err(ActionError::failed("There is no collider below Floor"))
    );
}

#[test]
fn a_body_that_fell_and_was_moved_after_stop_reopens_as_authored() {
    let moving = BALL.replace(
        r#""RigidBody""#,
        r#""Velocity": (linear: (0.0, -1.0, 0.0)), "RigidBody""#,
    );
    let mut editor = open_with(&[FLOOR, &moving]);
    play(&mut editor, 25);
    assert!(editor.position("Ball").y < 1.0);
    editor.ctrl(KeyCode::KeyP);
    set(
        &mut editor,
        "Ball",
        "Transform",
        "translation.x",
        json!(3.0),
    );
    save_and_reopen(&mut editor);
    assert_eq!(
        editor.read(LEVEL_FILE),
        level(&[FLOOR, &moving.replace("(0.0, 2.0", "(3.0, 2.0")])
    );
    assert!((surface_at(&mut editor, 3.0, 0.0).unwrap() - 2.5).abs() < 1e-3);
    assert_eq!(editor.get::<Velocity>("Ball").linear, Vec3::NEG_Y);
}

#[test]
fn things_land_on_a_floor_that_was_deleted_brought_back_and_reopened() {
    let mut editor = open_with(&[FLOOR, BALL]);
    editor.click("Floor");
    editor.press(KeyCode::Delete);
    assert_eq!(editor.try_entity("Floor"), None);
    editor.ctrl(KeyCode::KeyZ);
    save_and_reopen(&mut editor);
    play(&mut editor, 30);
    assert_near(editor.position("Ball"), Vec3::Y * 0.5, 0.02);
}

#[test]
fn a_jointed_ball_scaled_through_zero_leaves_no_nan_in_the_world_or_the_file() {
    let joint = r#""ImpulseJoint": (other_body: Entity("hook"), kind: Spherical(), anchor: (0, 2, 0)), "RigidBody""#;
    let mut editor = open_with(&[HOOK, &BALL.replace(r#""RigidBody""#, joint)]);
    select(&mut editor, "Ball");
    editor.press(KeyCode::KeyR);
    let (middle, grip) = (
        editor.on_screen(editor.position("Ball")),
        editor.find("X handle").rect.center(),
    );
    editor.begin_drag(MouseButton::Left, grip, middle);
    editor.move_to(middle + (middle - grip) / 2.0);
    editor.mouse(MouseButton::Left, ButtonState::Released);
    assert_eq!(editor.steps(), 1);
    set(&mut editor, "Ball", "Transform", "scale", json!([0, 0, 0]));
    editor.press(KeyCode::KeyC);
    save_and_reopen(&mut editor);
    play(&mut editor, 5);
    editor.act("play.pause", json!({}));
    assert!(editor.get::<Transform>("Ball").is_finite());
    assert!(editor.get::<GlobalTransform>("Ball").affine().is_finite());
    assert_eq!(
        editor.get::<ImpulseJoint>("Ball").parent,
        editor.entity("Hook")
    );
}

#[test]
fn a_game_without_rapier_shows_nothing_of_physics() {
    let editor = open_level();
    assert!(!editor.shows("Physics") && !editor.shows("Colliders only"));
    let mut actions = editor.world().resource::<Actions>().iter();
    assert!(!actions.any(|it| it.id().starts_with("physics.")));
}
