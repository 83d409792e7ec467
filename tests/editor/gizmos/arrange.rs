//! Align, Distribute and Move onto the grid.

use super::*;

#[test]
fn entities_are_aligned_and_distributed_by_what_they_draw_each_in_one_step() {
    let mut editor = with_cubes(&[
        ("Far", Transform::from_xyz(6.0, 0.2, 0.0)),
        ("Near", Transform::from_xyz(-6.0, 1.0, 0.0)),
        (
            "Wide",
            Transform::from_xyz(-3.0, 4.0, 0.0).with_scale(Vec3::splat(3.0)),
        ),
        ("Small", Transform::from_xyz(1.0, 2.0, 0.3)),
    ]);
    let all = |editor: &Harness, axis: usize| {
        ["Near", "Wide", "Small", "Far"].map(|it| (editor.position(it)[axis] * 1e3).round() / 1e3)
    };
    editor.menu("Arrange", "Align Y bottom");
    assert_eq!(all(&editor, 1), [0.2, 1.2, 0.2, 0.2]);
    editor.menu("Arrange", "Distribute along X");
    assert_eq!(all(&editor, 0), [-6.0, -1.667, 2.667, 6.0]);
    editor.menu("Arrange", "Move onto the grid");
    assert_eq!(editor.position("Small"), Vec3::new(2.5, 0.0, 0.5));
    (0..3).for_each(|_| editor.ctrl(KeyCode::KeyZ));
    assert_eq!(all(&editor, 1), [1.0, 4.0, 2.0, 0.2]);

    editor.act(
        "arrange.align_x_centre",
        json!({ "entities": ["Far", "Near"] }),
    );
    assert_eq!(all(&editor, 0), [0.0, -3.0, 1.0, 0.0]);
    let refused = refusal(
        &mut editor,
        "arrange.distribute_z",
        json!({ "entities": ["Far", "Near"] }),
    );
    assert!(refused.contains("at least 3"), "{refused}");
}
