//! Editing several entities at once.

use backstage_core::selection::Selection;
use bevy::input::ButtonState;

use super::*;

const NAMES: [&str; 3] = ["A", "B", "C"];

fn three() -> Harness {
    let mut editor = open(|app| {
        for (index, name) in NAMES.into_iter().enumerate() {
            let at = index as f32;
            let sheet = Sheet {
                title: name.into(),
                move_speed: 2.0,
                is_alive: index == 2,
                weapon: if index == 1 {
                    Weapon::Fists
                } else {
                    Weapon::Bow {
                        arrows: index as u8,
                    }
                },
                scores: vec![index as i32; index],
                stock: [(name.into(), 1)].into(),
                ..default()
            };
            let place = Transform::from_xyz(at, 5.0, -at)
                .with_rotation(Quat::from_rotation_x(at * 10_f32.to_radians()));
            let mut entity = app.world_mut().spawn((Name::new(name), sheet, place));
            if index > 0 {
                entity.insert(Health::default());
            }
        }
    });
    make_tall(&mut editor);
    editor.click("A");
    editor.holding(KeyCode::ControlLeft, |editor| {
        editor.click("B");
        editor.click("C");
    });
    editor
}

fn each<C: Component, T>(editor: &Harness, read: impl Fn(&C) -> T) -> [T; 3] {
    NAMES.map(|it| read(editor.get(it)))
}

#[test]
fn what_differs_is_marked_and_an_edit_changes_only_that_field_of_each() {
    let mut editor = three();
    let before = contents(editor.world_mut());
    let shown = [
        "Translation X",
        "Translation Y",
        "Rotation X",
        "Rotation Y",
        "Move speed",
        "Weapon",
    ];
    assert_eq!(
        shown.map(|it| value_of(&editor, it)),
        ["—", "5", "—", "0°", "2", "—"]
    );
    assert!(has(&editor, "Title is mixed") && !has(&editor, "Move speed is mixed"));
    assert!(!has(&editor, "Health section") && !has(&editor, "Weapon arrows"));

    // The value that the last one has already.
    editor.fill("Translation X", "2");
    assert_eq!(
        each(&editor, |it: &Transform| it.translation.to_array()),
        [[2.0, 5.0, 0.0], [2.0, 5.0, -1.0], [2.0, 5.0, -2.0]]
    );
    assert_eq!(
        (value_of(&editor, "Translation X"), editor.steps()),
        ("2".into(), 1)
    );
    editor.fill("Rotation Y", "90");
    for (index, rotation) in each(&editor, |it: &Transform| it.rotation)
        .into_iter()
        .enumerate()
    {
        let expected = Quat::from_rotation_y(90_f32.to_radians())
            * Quat::from_rotation_x((index as f32 * 10.0).to_radians());
        assert!(rotation.abs_diff_eq(expected, 1e-5));
    }
    editor.fill("Title", "Same");
    editor.click("Is alive");
    editor.click("Weapon");
    editor.click("Bow");
    editor.click("Add to Scores");
    editor.fill("Stock new key", "gold");
    editor.click("Add to Stock");
    editor.fill("Stock gold", "7");
    for (index, sheet) in each(&editor, Sheet::clone).into_iter().enumerate() {
        let expected = Sheet {
            title: "Same".into(),
            move_speed: 2.0,
            is_alive: true,
            weapon: Weapon::Bow {
                arrows: [0, 2, 2][index],
            },
            scores: [vec![index as i32; index], vec![0]].concat(),
            stock: [(NAMES[index].into(), 1), ("gold".into(), 7)].into(),
            ..default()
        };
        assert_eq!(sheet, expected);
    }
    assert_eq!(editor.steps(), 8);
    for _ in 0..8 {
        editor.ctrl(KeyCode::KeyZ);
    }
    assert_same(&contents(editor.world_mut()), &before);
}

#[test]
fn formulas_and_drags_start_from_the_value_of_each() {
    let mut editor = three();
    let xs = |editor: &Harness| each(editor, |it: &Transform| it.translation.x);
    editor.fill("Translation X", "+=100");
    assert_eq!(xs(&editor), [100.0, 101.0, 102.0]);
    editor.fill("Translation X", "L(0,8)");
    assert_eq!(xs(&editor), [0.0, 4.0, 8.0]);
    drag_by(&mut editor, "Translation X", -62.5);
    assert_eq!(xs(&editor), [-2.0, 2.0, 6.0]);
    editor.fill("Translation X", "R(20,30)");
    let random = xs(&editor);
    assert!(random.iter().all(|it| (20.0..=30.0).contains(it)) && random[0] != random[1]);
    editor.click("Translation X");
    editor.type_text("*=2");
    editor.press(KeyCode::Escape);
    assert_eq!((xs(&editor), editor.steps()), (random, 4));

    editor.click("Reset Translation");
    assert_eq!(
        each(&editor, |it: &Transform| it.translation),
        [Vec3::ZERO; 3]
    );
    pick(&mut editor, "Add component", "health");
    editor.fill("Current", "9");
    assert_eq!(each(&editor, |it: &Health| it.current), [9.0; 3]);
    editor.click("Health menu");
    editor.click("Remove component");
    assert_eq!((count::<Health>(&mut editor), editor.steps()), (0, 8));

    // The camera cannot be flattened, and so neither is the other.
    select(&mut editor, &["A", "Camera"]);
    editor.fill("Scale X", "0");
    assert_eq!(
        (editor.get::<Transform>("A").scale, editor.steps()),
        (Vec3::ONE, 8)
    );
    assert!(editor.shows("cannot be scaled to zero"));
}

#[test]
fn a_vast_selection_is_compared_over_frames_and_changed_when_the_drag_ends() {
    let mut all = Vec::new();
    let mut editor = open(|app| {
        let health = |index| Health {
            current: 1.0,
            regenerates: index == 2500,
        };
        all.extend(app.world_mut().spawn_batch((0..3000).map(health)));
    });
    Selection::set(editor.world_mut(), all.clone());
    editor.wait_for("the comparison", |world| {
        backstage_testing::widgets(world)
            .iter()
            .any(|it| it.label == "The components that all of them have")
    });
    assert!(has(&editor, "Regenerates is mixed") && !has(&editor, "Current is mixed"));

    let currents = |editor: &Harness| {
        Vec::from_iter(
            all.iter()
                .map(|it| editor.world().get::<Health>(*it).unwrap().current),
        )
    };
    let field = editor.find("Current").rect.center();
    editor.begin_drag(MouseButton::Left, field, field + Vec2::X * 50.0);
    editor.frames(1);
    assert_eq!(
        (value_of(&editor, "Current"), currents(&editor)),
        ("2".into(), vec![1.0; 3000])
    );
    editor.mouse(MouseButton::Left, ButtonState::Released);
    assert_eq!((currents(&editor), editor.steps()), (vec![2.0; 3000], 1));
}

#[test]
fn a_pinned_inspector_keeps_its_entity() {
    let mut editor = open_level();
    editor.click("Hero");
    editor.click("Pin the inspector");
    editor.click("Door");
    editor.fill("Current", "5");
    assert_eq!(
        (editor.get::<Health>("Hero").current, editor.selected()),
        (5.0, vec!["Door".to_owned()])
    );
    editor.click("Pin the inspector");
    assert!(!has(&editor, "Current"));

    editor.act("create.cube", json!({}));
    assert!(has(&editor, "Standard material menu"));
    editor.click("Pin the inspector");
    editor.click("Door");
    assert!(
        has(&editor, "Standard material section") && !has(&editor, "Standard material menu"),
        "that menu would act on Door"
    );
}

#[test]
fn a_list_in_a_map_and_a_bright_colour_stay_each_ones_own() {
    #[derive(Component, Reflect)]
    #[reflect(Component)]
    struct Hoard {
        loot: BTreeMap<String, Vec<u32>>,
        gleam: LinearRgba,
    }
    let mut editor = open(|app| {
        for (name, coins, gleam) in [
            ("A", vec![1, 2, 3], LinearRgba::RED),
            ("B", vec![9], LinearRgba::BLUE),
        ] {
            let loot = [("chest".to_owned(), coins)].into();
            app.world_mut()
                .spawn((Name::new(name), Hoard { loot, gleam }));
        }
    });
    make_tall(&mut editor);
    select(&mut editor, &["A", "B"]);
    editor.click("Add to Loot chest");
    editor.fill("Loot chest 0", "7");
    editor.fill("Gleam intensity", "4");
    let [a, b] = ["A", "B"].map(|it| editor.get::<Hoard>(it));
    assert_eq!(
        [&a.loot["chest"][..], &b.loot["chest"]],
        [&[7, 2, 3, 0][..], &[7, 0]]
    );
    assert_near(a.gleam.to_vec3(), Vec3::X * 4.0, 1e-4);
    assert_near(b.gleam.to_vec3(), Vec3::Z * 4.0, 1e-4);
}

#[test]
fn a_ramp_over_shapes_reaches_its_end() {
    let mut editor = open(|_| {});
    make_tall(&mut editor);
    let cubes = [(); 3].map(|()| {
        editor.act("create.cube", json!({}));
        Selection::entities(editor.world())
            .next()
            .unwrap()
            .to_bits()
    });
    editor.act("selection.set", json!({ "entities": cubes }));
    editor.fill("Shape size Y", "L(2,4)");
    for height in 2..=4 {
        let shape = format!("Cuboid(size: (1.0, {height}.0, 1.0))");
        assert!(editor.text().contains(&shape), "{}", editor.text());
    }
}
