//! A game's own drawers and inspectors.

use backstage_ui::UiAppExt;

use super::*;

#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
struct Dice {
    count: u8,
    sides: u8,
}

#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
struct Trap {
    damage: Dice,
}

#[test]
fn a_drawer_and_an_inspector_change_only_what_they_touch_on_each_entity() {
    let mut editor = open(|app| {
        let text = String::from("One more die");
        app.add_drawer(move |ui, _, dice: &mut Dice| {
            let is_clicked = ui.button(&text).clicked();
            dice.count += u8::from(is_clicked);
            is_clicked
        });
        app.add_inspector::<Health>(|ui, health| {
            if ui.button("Heal").clicked() {
                health.current = 100.0;
            }
            match health.entities().len() {
                1 => health.default_grid(ui),
                _ => health.field(ui, "current"),
            }
            health.row(ui, "Share", |ui, health| {
                let slider =
                    ui.add(egui::Slider::new(&mut health.current, 0.0..=200.0).show_value(false));
                backstage_ui::widgets::label_for_tools(&slider, "Share");
            });
            if health.is_mixed("regenerates") && ui.button("Deselect them").clicked() {
                health.run_action("selection.clear", json!({}));
            }
        });
        for (name, sides, current) in [("A", 6, 1.0), ("B", 20, 2.0)] {
            let health = Health {
                current,
                regenerates: sides == 6,
            };
            app.world_mut().spawn((
                Name::new(name),
                Trap {
                    damage: Dice { count: 1, sides },
                },
                health,
            ));
        }
    });
    let healths = |editor: &Harness| {
        ["A", "B"]
            .map(|it| editor.get::<Health>(it))
            .map(|it| (it.current, it.regenerates))
    };
    let changed_at = |editor: &Harness| {
        editor
            .world()
            .entity(editor.entity("B"))
            .get_ref::<Health>()
            .unwrap()
            .last_changed()
    };
    let before = changed_at(&editor);
    editor.click("B");
    assert!(has(&editor, "Regenerates") && changed_at(&editor) == before);

    select(&mut editor, &["A", "B"]);
    assert!(has(&editor, "Damage is mixed") && !has(&editor, "Regenerates"));
    editor.click("One more die");
    let dice = ["A", "B"].map(|it| editor.get::<Trap>(it).damage);
    assert_eq!(
        dice,
        [
            Dice { count: 2, sides: 6 },
            Dice {
                count: 2,
                sides: 20
            }
        ]
    );
    editor.fill("Current", "*=10");
    assert_eq!(healths(&editor), [(10.0, true), (20.0, false)]);
    editor.click("Heal");
    assert_eq!(healths(&editor), [(100.0, true), (100.0, false)]);
    drag_by(&mut editor, "Share", 150.0);
    assert_eq!(
        (healths(&editor), editor.steps()),
        ([(200.0, true), (200.0, false)], 4)
    );
    editor.ctrl(KeyCode::KeyZ);
    editor.ctrl(KeyCode::KeyZ);
    assert_eq!(healths(&editor), [(10.0, true), (20.0, false)]);
    editor.click("Deselect them");
    assert!(editor.selected().is_empty());
}
