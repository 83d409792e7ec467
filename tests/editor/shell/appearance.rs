//! Zoom and themes.

use backstage_ui::{
    GameInput, GeneralPreferences, Overlay,
    theme::{self, Theme},
};
use bevy::{color::Luminance, input::ButtonState};

use super::*;

#[test]
fn at_any_zoom_what_is_under_the_pointer_is_what_is_hit() {
    let mut editor = Harness::builder().scale_factor(1.5).start(|app| {
        game(app);
        cube(
            app,
            "Small",
            Transform::from_xyz(3.0, 1.0, 0.0).with_scale(Vec3::splat(0.4)),
        );
    });
    editor.press(KeyCode::F1);
    let row_height = editor.find("Small").rect.height();
    for (key, presses, zoom) in [(KeyCode::Equal, 3, 1.5), (KeyCode::Minus, 5, 0.8)] {
        (0..presses).for_each(|_| editor.ctrl(key));
        assert_eq!(editor.world().resource::<Overlay>().zoom(), zoom);
        assert!((editor.find("Small").rect.height() - row_height * zoom).abs() < 0.1);
        let start = editor.position("Small");
        editor.click_at(editor.on_screen(start));
        assert_eq!(editor.selected(), ["Small"]);
        let grip = editor.find("X handle").rect.center();
        editor.drag(
            grip,
            grip + editor.on_screen(start - Vec3::X) - editor.on_screen(start),
        );
        assert_near(editor.position("Small"), start - Vec3::X, 0.15);
        editor.press(KeyCode::Escape);

        editor.ctrl(KeyCode::KeyP);
        let panel = editor.find("Game view").rect;
        let view = editor.world().resource::<GameInput>().view().unwrap();
        assert!(
            panel
                .center()
                .distance(Vec2::new(view.center().x, view.center().y))
                < 1.0
        );
        let viewport = editor.get::<Camera>("Camera").viewport.clone().unwrap();
        assert!(
            viewport
                .physical_position
                .as_vec2()
                .distance(panel.min * 1.5)
                < 1.5
        );
        assert!(
            viewport
                .physical_size
                .as_vec2()
                .distance(panel.size() * 1.5)
                < 2.0
        );
        for (offset, reaches_game) in [(-8.0, true), (12.0, false)] {
            editor.move_to(panel.max + offset);
            editor.frames(1);
            editor.mouse(MouseButton::Left, ButtonState::Pressed);
            let buttons = editor.world().resource::<ButtonInput<MouseButton>>();
            assert_eq!(buttons.pressed(MouseButton::Left), reaches_game, "{zoom}");
            editor.mouse(MouseButton::Left, ButtonState::Released);
        }
        editor.ctrl(KeyCode::KeyP);
    }
    editor.ctrl(KeyCode::Digit0);
    assert_eq!(editor.find("Small").rect.height(), row_height);
    assert!(refusal(&mut editor, "interface.zoom", json!({ "zoom": 0 })).contains("from 0.5 to 3"));
    for (written, used) in [(f32::NAN, 1.0), (-4.0, 0.5), (1e9, 3.0)] {
        editor.world_mut().resource_mut::<GeneralPreferences>().zoom = written;
        editor.frames(2);
        assert_eq!(editor.world().resource::<Overlay>().zoom(), used);
    }
}

#[test]
fn two_apps_on_one_thread_each_have_their_own_theme() {
    let (mut light, mut dark) = (open(|_| {}), open(|_| {}));
    light.menu("Window", "Light theme");
    for _ in 0..2 {
        for (editor, expected) in [(&mut dark, Theme::Dark), (&mut light, Theme::Light)] {
            editor.frames(1);
            let style = editor.world().resource::<Overlay>().context().style();
            assert_eq!(style.visuals.panel_fill, expected.colors().panel);
            assert_eq!(theme::colors(), expected.colors());
        }
    }
}

#[test]
fn text_is_legible_on_every_surface_of_both_themes() {
    let luminance = |color| theme::to_bevy(color).to_linear().luminance() + 0.05;
    for (theme, it) in [Theme::Dark, Theme::Light].map(|it| (it, it.colors())) {
        let surfaces = [it.chrome, it.chrome_playing, it.panel, it.raised];
        let coloured = [it.accent, it.prefab, it.warning, it.error];
        let pairs: [(&[_], &[_]); 5] = [
            (&[it.text_strong, it.text, it.text_dim], &surfaces),
            (&[it.text_strong, it.text, it.text_dim], &[it.control]),
            (&[it.text_strong], &[it.selected, it.control_hovered]),
            (&coloured, &surfaces),
            (&it.axes, &[it.panel, it.raised]),
        ];
        for (texts, surfaces) in pairs {
            for (text, surface) in texts
                .iter()
                .flat_map(|a| surfaces.iter().map(move |b| (*a, *b)))
            {
                let ratio = luminance(text) / luminance(surface);
                assert!(
                    ratio.max(ratio.recip()) >= 4.5,
                    "{theme:?}: {text:?} on {surface:?}"
                );
            }
        }
    }
}

#[test]
fn what_is_drawn_over_the_world_is_the_same_in_both_themes() {
    let mut editor = open(|_| {});
    let view = editor.find("Scene view").rect.inflate(-4.0);
    let painted = |editor: &mut Harness| {
        editor.move_to(view.center());
        editor.frames(2);
        let mut outputs = editor.world_mut().query::<&bevy_egui::EguiRenderOutput>();
        let jobs = outputs.iter(editor.world()).flat_map(|it| &it.paint_jobs);
        let vertices = jobs.flat_map(|job| match &job.primitive {
            egui::epaint::Primitive::Mesh(mesh) => &mesh.vertices[..],
            egui::epaint::Primitive::Callback(_) => &[],
        });
        let inside = vertices.filter(|it| view.contains(Vec2::new(it.pos.x, it.pos.y)));
        std::collections::BTreeSet::from_iter(inside.map(|it| it.color.to_array()))
    };
    let dark = painted(&mut editor);
    editor.menu("Window", "Light theme");
    editor.frames(30);
    assert!(dark.len() > 3);
    assert_eq!(painted(&mut editor), dark);
}
