//! Sound pauses with the game. This needs an output device, which can be the one in `silence.conf`:
//! `ALSA_CONFIG_PATH=$PWD/tests/editor/silence.conf cargo test --features audio --test editor sound`.

use std::time::Duration;

use backstage_testing::Harness;
use bevy::{audio::Volume, ecs::entity_disabling::Disabled, prelude::*};
use bevy_backstage::json;

use crate::{assets::put, common::refusal};

fn play(editor: &mut Harness, name: &'static str, settings: PlaybackSettings) -> Entity {
    let tone = editor
        .world_mut()
        .add_asset::<Pitch>(Pitch::new(440.0, Duration::from_secs(1)));
    let entity = editor
        .world_mut()
        .spawn((Name::new(name), AudioPlayer(tone), settings))
        .id();
    editor.frames(2);
    entity
}

#[test]
fn sound_pauses_with_the_game_and_stop_puts_it_back() {
    let mut editor = Harness::new(|_| {});
    let music = play(&mut editor, "Music", PlaybackSettings::LOOP);
    play(&mut editor, "Held", PlaybackSettings::LOOP.paused());
    let paused =
        |editor: &Harness| ["Music", "Held"].map(|it| editor.get::<AudioSink>(it).is_paused());
    assert_eq!(paused(&editor), [false, true]);
    editor.press(KeyCode::F1);
    assert_eq!(paused(&editor), [true, true]);
    editor.ctrl(KeyCode::KeyP);
    assert_eq!(paused(&editor), [false, true]);

    let mut sink = editor.world_mut().get_mut::<AudioSink>(music).unwrap();
    sink.pause();
    sink.set_volume(Volume::SILENT);
    play(&mut editor, "Bang", PlaybackSettings::LOOP);
    editor.ctrl(KeyCode::KeyP);
    assert!(editor.try_entity("Bang").is_none() && !editor.shows("could not"));
    editor.ctrl(KeyCode::KeyP);
    assert_eq!(paused(&editor), [false, true]);
    assert_eq!(editor.get::<AudioSink>("Music").volume().to_linear(), 1.0);
}

#[test]
fn a_sound_that_this_build_cannot_decode_says_which_feature_it_needs() {
    let mut editor = Harness::new(|_| {});
    put(&editor, "tune.flac", "fLaC");
    editor.press(KeyCode::F1);
    editor.act("asset.show", json!({ "paths": ["tune.flac"] }));
    assert!(editor.shows("switch on Bevy's feature `flac`"));
}

#[test]
fn a_sound_that_is_added_while_editing_waits_for_play_and_starts_anew_in_each() {
    let mut editor = Harness::new(|_| {});
    editor.press(KeyCode::F1);
    let horn = play(&mut editor, "Horn", PlaybackSettings::ONCE);
    for speed in [2.0, 3.0] {
        assert!(editor.get::<AudioSink>("Horn").is_paused());
        let settings = PlaybackSettings::ONCE.with_speed(speed);
        editor.world_mut().entity_mut(horn).insert(settings);
        editor.ctrl(KeyCode::KeyP);
        let sink = editor.get::<AudioSink>("Horn");
        assert_eq!((sink.is_paused(), sink.speed()), (false, speed));
        editor.wait_for("its end", |world| {
            world.get::<AudioSink>(horn).unwrap().empty()
        });
        editor.ctrl(KeyCode::KeyP);
        assert!(!editor.get::<AudioSink>("Horn").empty() && !editor.shows("could not"));
    }
}

#[test]
fn a_sound_that_would_make_bevy_panic_is_not_placed_and_stays_silent() {
    let mut editor = Harness::new(|_| {});
    put(&editor, "noise.ogg", "OggS, and no more");
    editor.press(KeyCode::F1);
    let refused = refusal(&mut editor, "asset.place", json!({ "path": "noise.ogg" }));
    assert!(refused.contains("cannot be decoded"), "{refused}");
    let components = json!({ "AudioPlayer<AudioSource>": ["noise.ogg"] });
    editor.act(
        "entity.spawn",
        json!({ "name": "Noise", "components": components }),
    );
    editor.wait_for("the notice", |world| {
        let mut past = world.resource::<backstage_core::notices::Notices>().past();
        past.any(|it| it.notice.text.contains("stays silent"))
    });
}

/// Plays and pauses the sound whose preview is shown, and places it.
pub fn try_sample(editor: &mut Harness, path: &str) {
    let playing = |editor: &mut Harness| {
        let mut sinks = editor
            .world_mut()
            .query_filtered::<&AudioSink, Allow<Disabled>>();
        (sinks.iter(editor.world()).filter(|it| !it.is_paused())).count()
    };
    for (button, count) in [("Play the sound", 1), ("Pause the sound", 0)] {
        editor.click(button);
        assert_eq!(playing(editor), count);
    }
    editor.act("asset.place", json!({ "path": path }));
}

/// Each sound among `files` is in the scene, and is silent.
pub fn check_reopened(editor: &mut Harness, files: &[String]) {
    for path in files.iter().filter(|it| it.ends_with(".ogg")) {
        editor.wait_for(path, |world| {
            let mut sounds = world.query::<(&AudioPlayer, &AudioSink)>();
            sounds.iter(world).any(|(player, sink)| {
                player.0.path().is_some_and(|it| it.to_string() == *path) && sink.is_paused()
            })
        });
    }
}
