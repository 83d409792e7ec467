//! "Fit to mesh".

use super::*;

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
