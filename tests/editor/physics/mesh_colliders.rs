//! Colliders that are made from meshes by a recipe.

use super::*;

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
fn what_a_recipe_has_made_cannot_be_edited_and_reaches_no_file() {
    for recipe in ["TriangleMesh", "ConvexHull"] {
        let mut editor = open_with(&[&format!(
            r#"(id: "b", name: "Box", components: {{"Mesh3d": (Asset("box")), "MeshCollider": {recipe}}})"#
        )]);
        select(&mut editor, "Box");
        assert!(editor.shows("Drop to the ground") && !editor.shows("Compound"));
        let ball = json!({ "entity": "Box", "component": "Collider", "path": "", "value": { "Ball": { "radius": 1 } } });
        assert!(refusal(&mut editor, "entity.set", ball).contains("made from"));
        let reset = json!({ "entity": "Box", "component": "Collider" });
        assert!(refusal(&mut editor, "entity.reset_component", reset).contains("made from"));

        let model = editor.entity("Box");
        let parts = (
            editor.get::<Mesh3d>("Box").clone(),
            *editor.get::<backstage_runtime::prelude::MeshCollider>("Box"),
        );
        editor.world_mut().spawn((Name::new("Coded"), parts));
        editor.frames(2);
        editor.act(
            "prefab.bake",
            json!({ "entity": model.to_bits(), "path": "a.prefab.ron" }),
        );
        editor.act("entity.duplicate", json!({ "entities": ["Coded"] }));
        editor.act(
            "entity.save_as_scene",
            json!({ "entities": ["Coded"], "path": "b.scene.ron" }),
        );
        for text in [
            editor.read("a.prefab.ron"),
            editor.read("b.scene.ron"),
            editor.text(),
        ] {
            assert!(
                text.contains(recipe) && !text.contains(r#""Collider""#),
                "{text}"
            );
        }
    }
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
