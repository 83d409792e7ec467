//! Sound pauses with the game. This needs an output device, which can be the one in `silence.conf`:
//! `ALSA_CONFIG_PATH=$PWD/tests/editor/silence.conf cargo test --features audio --test editor sound`.

use std::time::Duration;

use backstage_testing::Harness;
use bevy::{audio::Volume, prelude::*};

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
    crate::assets::put(&editor, "tune.flac", "fLaC");
    editor.press(KeyCode::F1);
    editor.act(
        "asset.show",
        bevy_backstage::json!({ "paths": ["tune.flac"] }),
    );
    assert!(editor.shows("switch on Bevy's feature `flac`"));
}
