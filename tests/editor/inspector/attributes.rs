//! The attributes of fields.

use super::*;

#[derive(Resource)]
struct Ammunition(Vec<String>);

#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default)]
struct Turret {
    /// How far it [`shoots`](Self).
    #[reflect(@FieldHeader("Aim"), @InRange(0.0, 50.0), @StepSize(0.5), @InUnit("m"))]
    reach: f32,
    /// Not this.
    #[reflect(@InDegrees, @InRange::at_most(90.0), @FieldTooltip("The width of its cone"))]
    spread: f32,
    #[reflect(@SpaceAbove(30.0))]
    fires_bursts: bool,
    #[reflect(@ShowWhen::new(|it: &Turret| it.fires_bursts), @2..=9)]
    burst: u8,
    #[reflect(@Foldout("Advanced"), @ReadOnlyField)]
    serial: u32,
    #[reflect(@HideInInspector)]
    secret: u32,
    #[reflect(@Multiline)]
    story: String,
    #[reflect(@AsColor::Srgb)]
    paint: [u8; 3],
    #[reflect(@AsColor::Linear)]
    beam: Vec4,
    #[reflect(@DropdownOf::new(|world| world.get_resource::<Ammunition>().map_or(Vec::new(), |it| it.0.clone())))]
    rounds: Vec<String>,
    #[reflect(@Foldout("Advanced"), @InRange(-1.0, 1.0))]
    offset: Vec2,
    plate: Plate,
}

#[derive(Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(@ReadOnlyField)]
struct Plate {
    year: u32,
}

fn with_turret() -> Harness {
    let mut editor = open(|app| {
        app.insert_resource(Ammunition(vec!["Stone".into()]));
        app.world_mut()
            .spawn((Name::new("Tower"), Turret::default()));
    });
    make_tall(&mut editor);
    editor.click("Tower");
    editor
}

#[test]
fn attributes_shape_what_can_be_entered() {
    let mut editor = with_turret();
    editor.fill("Reach", "12.3");
    editor.fill("Spread", "120");
    assert_eq!(
        [value_of(&editor, "Reach"), value_of(&editor, "Spread")],
        ["12.5 m", "90°"]
    );
    drag_by(&mut editor, "Reach", -400.0);
    editor.click("Fires bursts");
    editor.fill("Burst", "1");
    editor.click("Unfold Advanced");
    editor.fill("Offset Y", "-5");
    drag_by(&mut editor, "Serial", 50.0);
    drag_by(&mut editor, "Plate year", 50.0);
    editor.click("Story");
    editor.type_text("Old");
    editor.press(KeyCode::Enter);
    editor.type_text("oak");
    editor.fill("Paint", "#FF8000");
    editor.fill("Beam", "#0000FFFF");
    editor.click("Add to Rounds");
    editor
        .world_mut()
        .resource_mut::<Ammunition>()
        .0
        .push("Fire".into());
    editor.click("Rounds 0");
    editor.click("Fire");
    let expected = Turret {
        spread: std::f32::consts::FRAC_PI_2,
        fires_bursts: true,
        burst: 2,
        story: "Old\noak".into(),
        paint: [255, 128, 0],
        beam: Vec4::new(0.0, 0.0, 1.0, 1.0),
        rounds: vec!["Fire".into()],
        offset: Vec2::NEG_Y,
        ..default()
    };
    assert_eq!(
        (editor.get::<Turret>("Tower"), editor.steps()),
        (&expected, 11)
    );
}

#[test]
fn attributes_arrange_hide_and_explain_fields() {
    let mut editor = with_turret();
    let top = |editor: &Harness, label: &str| editor.find(label).rect.min.y;
    assert!(top(&editor, "Aim") < top(&editor, "Reach"));
    let row = top(&editor, "Spread label") - top(&editor, "Reach label");
    assert_eq!(
        top(&editor, "Fires bursts label") - top(&editor, "Spread label"),
        row + 30.0
    );
    assert!(
        ["Burst", "Secret", "Serial", "Offset X"]
            .iter()
            .all(|it| !has(&editor, it))
    );
    editor.click("Unfold Advanced");
    assert!(top(&editor, "Offset X") < top(&editor, "Story") && !editor.find("Serial").is_enabled);

    for (label, tooltip) in [
        ("Reach label", "How far it shoots."),
        ("Spread label", "The width of its cone"),
    ] {
        editor.move_to(editor.find(label).rect.center());
        editor.frames(50);
        editor.find(tooltip);
    }
}

#[test]
fn every_kind_of_row_is_drawn_in_a_window_of_any_size() {
    let mut editor = with_turret();
    let sheet = Sheet {
        scores: vec![1, 2],
        rival: Some(editor.entity("Camera")),
        move_speed: f32::NAN,
        ..default()
    };
    let tower = editor.entity("Tower");
    editor.world_mut().entity_mut(tower).insert((
        sheet,
        Sprite::default(),
        Tags::from_iter(["tall"]),
    ));
    for (width, height) in [
        (400.0, 1300.0),
        (150.0, 1300.0),
        (70.0, 1300.0),
        (1280.0, 200.0),
        (1280.0, 1300.0),
    ] {
        editor.resize(width, height);
    }
    assert_eq!(value_of(&editor, "Move speed"), "NaN");
    drag_by(&mut editor, "Move speed", 20.0);
    assert!(editor.get::<Sheet>("Tower").move_speed > 0.0);
}
