use backstage_play::rewind::Rewind;
use bevy::prelude::*;
use bevy_backstage::{json, prelude::*};

use super::play_state;
use crate::common::*;

fn grows(mut it: Single<&mut Transform, With<Walker>>) {
    it.scale += Vec3::ONE;
}

#[test]
fn a_field_is_pinned_from_the_inspector_names_its_writer_and_pauses_the_game() {
    let mut editor = open(|app| {
        app.add_systems(Update, grows);
        app.world_mut()
            .spawn((Name::new("Walker"), Walker, Transform::default()));
    });
    set_field(&mut editor, "Walker", "Transform.scale", json!([1, 1, 1]));
    editor.act("selection.set", json!({ "entities": ["Walker"] }));
    editor.click_with(MouseButton::Right, editor.find("Scale label").rect.center());
    editor.click("Watch");
    editor.frames(2);
    assert!(editor.shows("Walker · Transform.scale"));
    editor.click("When Transform.scale pauses");
    editor.click("Pause above");
    editor.fill("Limit", "20.5");
    editor.act("play.start", json!({}));
    editor.frames(30);
    assert_eq!(play_state(&editor), PlayState::Paused);
    assert!(editor.shows("21, 21, 21") && editor.shows("Changed by grows in frame 20"));

    let plot = editor.find("Plot of Transform.scale").rect;
    editor.click_at(Vec2::new(
        plot.min.x + 4.0 + (plot.width() - 8.0) / 12.0,
        plot.center().y,
    ));
    assert_eq!(editor.world().resource::<Rewind>().position(), 10);
    assert!(editor.shows("11, 11, 11"));
    editor.click("Remove Transform.scale");
    assert_eq!(editor.act("watch.list", json!({})), json!([]));
}
