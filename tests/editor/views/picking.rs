//! What a click and a box select.

use backstage_viewport::{SceneViewAppExt, surface_under, world_bounds};
use bevy::{
    asset::RenderAssetUsages,
    camera::visibility::NoFrustumCulling,
    input::ButtonState,
    mesh::{
        PrimitiveTopology, VertexAttributeValues,
        skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    },
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};

use super::*;
use crate::common::*;

#[track_caller]
fn assert_picks(editor: &mut Harness, point: Vec3, expected: &[&str]) {
    // Without the handles of what was selected before.
    editor.press(KeyCode::Escape);
    editor.click_at(editor.on_screen(point));
    assert_eq!(editor.selected(), expected, "at {point}");
}

/// Its left half is solid, and its right half clear.
fn half_clear(app: &mut App) -> Handle<Image> {
    let size = Extent3d {
        width: 2,
        height: 1,
        depth_or_array_layers: 1,
    };
    let texels = vec![255, 255, 255, 255, 255, 255, 255, 0];
    let format = TextureFormat::Rgba8UnormSrgb;
    app.world_mut().add_asset(Image::new(
        size,
        TextureDimension::D2,
        texels,
        format,
        RenderAssetUsages::all(),
    ))
}

fn thing(
    app: &mut App,
    name: &str,
    mesh: impl Into<Mesh>,
    look: StandardMaterial,
    more: impl Bundle,
) {
    let world = app.world_mut();
    let (mesh, look) = (
        world.add_asset::<Mesh>(mesh),
        world.add_asset::<StandardMaterial>(look),
    );
    world.spawn((
        Name::new(name.to_owned()),
        Mesh3d(mesh),
        MeshMaterial3d(look),
        more,
    ));
}

#[test]
fn with_a_wide_left_panel_a_small_cube_is_hit_at_any_display_scale() {
    for scale in [1.0, 1.5, 2.0] {
        let mut editor = Harness::builder().scale_factor(scale).start(|app| {
            game(app);
            cube(
                app,
                "Small",
                Transform::from_xyz(1.0, 0.0, 1.0).with_scale(Vec3::splat(0.2)),
            );
        });
        editor.press(KeyCode::F1);
        let narrow = editor.find("Scene view").rect;
        let splitter = Vec2::new(narrow.min.x - 2.0, narrow.center().y);
        editor.drag(splitter, splitter + Vec2::X * 250.0);
        let view = editor.find("Scene view").rect;
        assert!(view.min.x > narrow.min.x + 200.0);

        let camera = scene_cameras(&mut editor)[0];
        let camera = editor.world().entity(camera);
        let drawn_at = camera
            .get::<Camera>()
            .unwrap()
            .world_to_viewport(camera.get().unwrap(), editor.position("Small"));
        let drawn_at = view.min + drawn_at.unwrap();
        editor.click_at(drawn_at + Vec2::X * 8.0);
        assert!(editor.selected().is_empty());
        editor.click_at(drawn_at);
        assert_eq!(editor.selected(), ["Small"]);
    }
}

#[test]
fn clicks_on_one_spot_go_through_what_is_there_and_pass_the_hidden_and_the_locked() {
    let mut editor = open(|app| {
        for (name, z) in [("Middle", 0.0), ("Near", 2.0), ("Far", -2.0)] {
            cube(
                app,
                name,
                Transform::from_xyz(0.0, 0.0, z).with_scale(Vec3::new(12.0, 8.0, 1.0)),
            );
        }
    });
    editor.press(KeyCode::Digit1);
    let spot = Vec3::new(-5.0, -3.0, 0.0);
    for expected in ["Near", "Middle", "Far", "Near", "Middle"] {
        editor.click_at(editor.on_screen(spot));
        assert_eq!(editor.selected(), [expected]);
    }
    editor.click_at(editor.on_screen(spot + Vec3::X));
    assert_eq!(editor.selected(), ["Near"]);

    mark(&mut editor, Mark::Hidden, "Near", true);
    mark(&mut editor, Mark::Locked, "Middle", true);
    assert_picks(&mut editor, spot, &["Far"]);
    // Things still land on what is locked.
    let (sight, middle) = (sight(&editor), editor.entity("Middle"));
    let mut depth = |except: &[Entity]| {
        surface_under(
            editor.world_mut(),
            &sight,
            sight.project(spot).unwrap(),
            except,
        )
        .map(|it| it.0.z)
    };
    assert_eq!((depth(&[]), depth(&[middle])), (Some(0.5), Some(-1.5)));
    let bounds = world_bounds(editor.world(), &[middle, editor.entity("Far")]).unwrap();
    assert_eq!(
        (bounds.min, bounds.max),
        (Vec3::new(-6.0, -4.0, -2.5), Vec3::new(6.0, 4.0, 0.5))
    );
}

#[test]
fn a_click_goes_through_the_handles_of_a_small_thing_even_if_it_slips() {
    let mut editor = open(|app| {
        for (name, z) in [("Near", 2.0), ("Far", -2.0)] {
            cube(
                app,
                name,
                Transform::from_xyz(0.0, 0.0, z).with_scale(Vec3::splat(0.3)),
            );
        }
    });
    editor.press(KeyCode::Digit1);
    let spot = editor.on_screen(Vec3::ZERO);
    for expected in ["Near", "Far", "Near"] {
        editor.click_at(spot);
        assert_eq!(editor.selected(), [expected]);
    }
    editor.drag(spot, spot + 1.0);
    assert_eq!((editor.selected(), editor.steps()), (vec!["Far".into()], 0));
    editor.click("X handle");
    assert_eq!(editor.selected(), ["Far"], "nothing is behind that handle");
    editor.drag(spot, spot + Vec2::X * 40.0);
    assert_eq!((editor.selected(), editor.steps()), (vec!["Far".into()], 1));
}

#[test]
fn a_box_selects_what_is_wholly_in_it_unless_a_tool_has_the_press() {
    let mut editor = open(|app| {
        cube(
            app,
            "Wall",
            Transform::from_xyz(0.0, 0.0, -3.0).with_scale(Vec3::new(40.0, 40.0, 1.0)),
        );
        for (name, x) in [("A", -5.0), ("B", -2.0), ("C", 4.0)] {
            cube(app, name, Transform::from_xyz(x, -3.0, 0.0));
        }
        app.world_mut().spawn((
            Name::new("Lamp"),
            PointLight::default(),
            Transform::from_xyz(1.0, -3.0, 0.0),
        ));
        let mut presses = 0;
        app.add_scene_tool(move |ui, _, _, view| {
            let is_press = view.contains_pointer() && ui.input(|it| it.pointer.primary_pressed());
            presses += usize::from(is_press);
            is_press && presses == 1
        });
    });
    editor.press(KeyCode::Digit1);
    let corners = |editor: &Harness, from: f32, to: f32| {
        (
            editor.on_screen(Vec3::new(from, -4.5, 0.0)),
            editor.on_screen(Vec3::new(to, -1.5, 0.0)),
        )
    };
    let select = |editor: &mut Harness, from, to| {
        let (from, to) = corners(editor, from, to);
        editor.drag(from, to);
    };
    select(&mut editor, -6.0, 4.0);
    assert!(editor.selected().is_empty());
    select(&mut editor, -6.0, 4.0);
    assert_eq!(editor.selected(), ["Lamp", "A", "B"]);
    editor.holding(KeyCode::ShiftLeft, |editor| select(editor, 5.0, 3.0));
    editor.holding(KeyCode::ControlLeft, |editor| select(editor, -6.0, -4.0));
    assert_eq!(editor.selected(), ["Lamp", "B", "C"]);

    let (from, to) = corners(&editor, -6.0, -4.0);
    editor.begin_drag(MouseButton::Left, from, to);
    editor.press(KeyCode::Escape);
    editor.mouse(MouseButton::Left, ButtonState::Released);
    assert_eq!(editor.selected(), ["Lamp", "B", "C"]);
    mark(&mut editor, Mark::Locked, "B", true);
    select(&mut editor, -6.0, 0.0);
    assert_eq!(editor.selected(), ["A"]);
}

#[test]
fn a_mesh_is_hit_where_it_is_drawn() {
    let at = |x, y| Transform::from_xyz(x, y, 0.0);
    let mut editor = open(|app| {
        let (quad, away) = (
            Rectangle::new(2.0, 2.0),
            Quat::from_rotation_y(std::f32::consts::PI),
        );
        thing(app, "Ball", Sphere::new(1.0), default(), at(-5.0, 3.0));
        thing(
            app,
            "Back",
            quad,
            default(),
            at(-2.0, 3.0).with_rotation(away),
        );
        thing(
            app,
            "Leaf",
            quad,
            StandardMaterial {
                cull_mode: None,
                ..default()
            },
            at(1.0, 3.0).with_rotation(away),
        );
        let fence = StandardMaterial {
            base_color_texture: Some(half_clear(app)),
            alpha_mode: AlphaMode::Mask(0.5),
            ..default()
        };
        thing(app, "Fence", quad, fence, at(-5.0, 0.0));
        thing(
            app,
            "Unbounded",
            quad,
            default(),
            (at(-2.0, 0.0), NoFrustumCulling),
        );
        thing(
            app,
            "Squashed",
            quad,
            default(),
            at(1.0, 0.0).with_scale(Vec3::new(1.0, 1.0, 0.0)),
        );
        let wire = Mesh::new(PrimitiveTopology::LineStrip, default()).with_inserted_attribute(
            Mesh::ATTRIBUTE_POSITION,
            vec![[-1.0, -1.0, 0.0], [1.0, 1.0, 0.0]],
        );
        thing(app, "Wire", wire, default(), at(-5.0, -3.0));

        let bound = Mesh::from(quad)
            .with_inserted_attribute(
                Mesh::ATTRIBUTE_JOINT_INDEX,
                VertexAttributeValues::Uint16x4(vec![[0; 4]; 4]),
            )
            .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![[1.0, 0.0, 0.0, 0.0]; 4]);
        let skin = SkinnedMesh {
            inverse_bindposes: app
                .world_mut()
                .add_asset::<SkinnedMeshInverseBindposes>(vec![Mat4::IDENTITY]),
            joints: vec![app.world_mut().spawn(at(1.0, -3.0)).id()],
        };
        thing(app, "Puppet", bound, default(), (at(-2.0, -3.0), skin));
    });
    editor.press(KeyCode::Digit1);
    let cases: [(f32, f32, &[&str]); 12] = [
        (-5.6, 3.6, &["Ball"]),
        (-5.9, 3.9, &[]),
        (-2.0, 3.0, &[]),
        (1.0, 3.0, &["Leaf"]),
        (-5.5, 0.0, &["Fence"]),
        (-4.5, 0.0, &[]),
        (-2.0, 0.0, &["Unbounded"]),
        (1.0, 0.0, &["Squashed"]),
        (-4.5, -2.5, &["Wire"]),
        (-4.5, -3.5, &[]),
        (-2.0, -3.0, &[]),
        (1.0, -3.0, &["Puppet"]),
    ];
    for (x, y, expected) in cases {
        assert_picks(&mut editor, Vec3::new(x, y, 0.0), expected);
    }
}

#[test]
fn a_sprite_is_hit_on_its_pixels_and_text_on_its_lines() {
    let mut editor = Harness::new(|app| {
        let sprite = Sprite {
            image: half_clear(app),
            custom_size: Some(Vec2::splat(200.0)),
            ..default()
        };
        let world = app.world_mut();
        world.spawn((Name::new("Eye"), Camera2d));
        world.spawn((
            Name::new("Half"),
            sprite.clone(),
            Transform::from_xyz(-400.0, 0.0, 1.0),
        ));
        world.spawn((
            Name::new("Flipped"),
            Sprite {
                flip_x: true,
                ..sprite
            },
            Transform::from_xyz(-150.0, 0.0, 1.0),
        ));
        let text = (
            Text2d::new("A long first line\nEnd"),
            TextFont::from_font_size(30.0),
        );
        world.spawn((
            Name::new("Sign"),
            text,
            Transform::from_xyz(300.0, 0.0, 1.0),
        ));
    });
    editor.press(KeyCode::F1);
    let cases: [(f32, f32, &[&str]); 7] = [
        (-450.0, 0.0, &["Half"]),
        (-350.0, 0.0, &[]),
        (-200.0, 0.0, &[]),
        (-100.0, 0.0, &["Flipped"]),
        (400.0, 18.0, &["Sign"]),
        (400.0, -18.0, &[]),
        (170.0, -18.0, &["Sign"]),
    ];
    for (x, y, expected) in cases {
        assert_picks(&mut editor, Vec3::new(x, y, 0.0), expected);
    }
    editor.drag(
        editor.on_screen(Vec3::new(-280.0, 250.0, 0.0)),
        editor.on_screen(Vec3::new(500.0, -250.0, 0.0)),
    );
    assert_eq!(editor.selected(), ["Flipped", "Sign"]);
    // The camera's icon is in the corner of its frame.
    editor.click_at(editor.on_screen(Vec3::new(-640.0, 360.0, 0.0)) + 18.0);
    assert_eq!(editor.selected(), ["Eye"]);
}
