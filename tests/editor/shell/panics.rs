//! What a game adds to the editor, and what happens when that panics.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
};

use backstage_core::{
    action::{Action, ActionAppExt, NoParams},
    ids::RuntimeId,
};
use backstage_ui::{DockSlot, Panel, ToolbarButton, UiAppExt, icons};
use backstage_undo::{Edit, Transaction, commit, preview};

use super::*;

#[derive(Resource, Default)]
struct Visits(u32);

#[test]
fn a_panel_that_panics_shows_its_error_and_the_editor_goes_on() {
    let is_buggy = Arc::new(AtomicBool::new(true));
    let bug = is_buggy.clone();
    let show = move |ui: &mut egui::Ui, world: &mut World| {
        world.resource_scope(|world, mut visits: Mut<Visits>| {
            visits.0 += 1;
            egui::ScrollArea::vertical().show(ui, |ui| {
                if ui.button("Raise").clicked() {
                    let camera = world
                        .query_filtered::<Entity, With<Camera3d>>()
                        .single(world);
                    let id = RuntimeId::of(world, camera.unwrap());
                    let edit = Edit::set::<Transform>(id, "translation.y", 9.0_f32);
                    preview(world, Transaction::new("Raise", [edit])).unwrap();
                    assert!(!bug.load(Relaxed), "wave 7 has no enemies");
                }
            });
        });
    };
    let mut editor = open(|app| {
        let panel = Panel::new("waves", "Waves", icons::WAVES, DockSlot::Right, show);
        app.init_resource::<Visits>().add_panel(panel);
    });
    editor.click("Waves tab");
    let panic = editor.catching_panics(|it| it.click("Raise")).unwrap();
    assert!(panic.location.unwrap().contains("panics.rs"));
    assert!(editor.shows("The Waves panel has panicked") && editor.shows("wave 7 has no enemies"));
    assert!(click_to_copy(&mut editor, "Copy error").contains("wave 7"));

    let visits = editor.world().resource::<Visits>().0;
    assert_eq!((editor.position("Camera").y, editor.steps()), (9.0, 1));
    editor.ctrl(KeyCode::KeyZ);
    editor.click("Camera");
    assert_eq!(
        (editor.position("Camera").y, editor.selected().len()),
        (6.0, 1)
    );
    assert_eq!(editor.world().resource::<Visits>().0, visits);

    is_buggy.store(false, Relaxed);
    editor.click("Retry");
    editor.click("Raise");
    assert_eq!(editor.position("Camera").y, 9.0);
}

#[test]
fn an_action_or_an_observer_that_panics_is_an_error_and_its_transaction_rolls_back() {
    let mut editor = open(|app| {
        let handler =
            |_: &mut World, _: NoParams| -> Result<(), ActionError> { panic!("no waves") };
        app.add_action(Action::new("waves.next", "Next wave", handler).menu("Waves", 0))
            .add_observer(|_: On<Add, Walker>| -> () { panic!("no walking") });
    });
    editor.catching_panics(|editor| {
        let refused = refusal(editor, "waves.next", json!({}));
        assert!(
            refused.contains("`waves.next` panicked: no waves"),
            "{refused}"
        );
        editor.menu("Waves", "Next wave");
        assert!(editor.shows("panicked: no waves"));

        let camera = editor.entity("Camera");
        let id = RuntimeId::of(editor.world_mut(), camera);
        let edits = [
            Edit::set::<Transform>(id, "translation.y", 9.0_f32),
            Edit::insert(id, Walker),
        ];
        let error = commit(editor.world_mut(), Transaction::new("Walk", edits)).unwrap_err();
        assert!(error.to_string().contains("no walking"));
        editor.frames(1);
    });
    assert_eq!((editor.position("Camera").y, editor.steps()), (6.0, 0));
    assert_eq!(count::<Walker>(&mut editor), 0);
    editor.act("create.cube", json!({}));
    assert_eq!(editor.steps(), 1);
}

#[test]
fn closures_go_into_the_toolbar_and_into_new_menus_and_submenus() {
    let runs = Arc::new(AtomicUsize::new(0));
    let [in_action, in_check, in_menu, in_toolbar] = [(); 4].map(|()| runs.clone());
    let mut editor = open(|app| {
        let handler = move |_: &mut World, _: NoParams| {
            in_action.fetch_add(1, Relaxed);
            Ok(())
        };
        let action = Action::new("waves.boss", "Boss", handler)
            .offered_if(move |_| (in_check.load(Relaxed) == 0).then_some(()).ok_or("once"))
            .menu("Waves/Spawn", 0);
        app.add_action(action)
            .add_menu_rows("Waves", 100, move |ui, _| {
                if ui.button("Wave 3").clicked() {
                    in_menu.fetch_add(10, Relaxed);
                }
            })
            .add_toolbar_button(ToolbarButton::custom(move |ui, _| {
                if ui.button("Hard").clicked() {
                    assert!(in_toolbar.fetch_add(100, Relaxed) < 100, "too hard");
                }
            }));
    });
    let left = |label| editor.find(label).rect.min.x;
    assert!(left("View") < left("Waves") && left("Waves") < left("Window"));
    editor.menu("Waves", "Spawn");
    editor.click("Boss");
    editor.menu("Waves", "Wave 3");
    editor.click("Hard");
    assert_eq!(runs.load(Relaxed), 111);

    assert!(editor.catching_panics(|it| it.click("Hard")).is_some());
    assert!(editor.shows("Time scale") && editor.find_all("Hard").is_empty());
    editor.click("Retry");
    assert!(editor.shows("Hard"));
}

#[test]
#[should_panic = "two widgets have one id"]
fn the_harness_fails_on_a_clash_of_ids() {
    let show = |ui: &mut egui::Ui, _: &mut World| {
        for text in ["One", "Two"] {
            egui::ScrollArea::horizontal().show(ui, |ui| ui.label(text));
        }
    };
    let panel = Panel::new("twins", "Twins", icons::WAVES, DockSlot::Right, show);
    open(|app| _ = app.add_panel(panel)).click("Twins tab");
}
