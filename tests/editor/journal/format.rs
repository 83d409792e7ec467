//! The journal's bytes: cut, damaged, from the first version, and from a later one.

use fastrand::Rng;

use super::*;
use crate::history::random_edit;

const HEADER: &[u8] = b"backstage journal 1\n";
/// The file that the sample's edits were made to.
const SAMPLE_FILE: &str = "(\n    version: 1,\n    entities: [\n        // The way in.\n        (id: \"door\", name: \"Door\", components: {\"Transform\": ()}),\n        (id: \"rock\", name: \"Rock\"),\n    ],\n)\n";

/// It must open for ever, so never replace it: add another sample instead.
fn sample() -> Vec<u8> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    fs::read(root.join("tests/editor/journal/version_1.journal")).unwrap()
}

/// Leaves these bytes as the one journal of a dead process.
fn plant(folder: &TempDir, bytes: &[u8]) {
    let _ = fs::remove_dir_all(journal_folder(folder));
    fs::create_dir_all(journal_folder(folder)).unwrap();
    fs::write(journal_folder(folder).join("dead.journal"), bytes).unwrap();
}

/// The payloads of a sound journal. This and [`join`] follow the manual, not the editor's code.
fn split(journal: &[u8]) -> Vec<Vec<u8>> {
    let (mut rest, mut payloads) = (&journal[HEADER.len()..], Vec::new());
    while let Some(length) = rest
        .first_chunk()
        .map(|it| u64::from_le_bytes(*it) as usize)
    {
        payloads.push(rest[16..16 + length].to_vec());
        rest = &rest[16 + length..];
    }
    payloads
}

fn join(payloads: &[Vec<u8>]) -> Vec<u8> {
    let mut journal = HEADER.to_vec();
    for payload in payloads {
        journal.extend((payload.len() as u64).to_le_bytes());
        journal.extend(&blake3::hash(payload).as_bytes()[..8]);
        journal.extend(payload);
    }
    journal
}

#[test]
fn a_journal_cut_at_any_byte_recovers_a_prefix() {
    let (written, read) = (game_folder(), game_folder());
    let start = |folder: &TempDir| Harness::builder().in_folder(folder.path()).start(|_| {});
    let (mut writer, mut reader) = (start(&written), start(&read));
    for seed in 0..3 {
        let random = &mut Rng::with_seed(seed);
        open_scene(&mut writer);
        // The length of the journal after each step, and the scene at that time.
        let mut states = Vec::new();
        for _ in 0..12 {
            random_edit(&mut writer, random);
            match journals(&written).first() {
                Some(file) => states.push((file.metadata().unwrap().len(), writer.text())),
                None => states.clear(),
            }
        }
        states.dedup_by_key(|(length, _)| *length);
        assert!(states.len() > 2, "seed {seed} makes too few steps");
        let journal = fs::read(&journals(&written)[0]).unwrap();

        // Recovering takes a hundred times as long as listing, so it is done wherever the list
        // differs from that of one byte less, at each entry's last two bytes, and at random.
        let mut last_list = Vec::new();
        for cut in 0..=journal.len() as u64 {
            plant(&read, &journal[..cut as usize]);
            let (list, message) = (offers(&mut reader), format!("seed {seed}, cut at {cut}"));
            let Some((end, text)) = states.iter().rfind(|(end, _)| *end <= cut) else {
                assert!(list.is_empty(), "{message}");
                continue;
            };
            assert_eq!(list[0]["damaged"], *end != cut, "{message}");
            let is_last_byte = states.iter().any(|(end, _)| *end == cut + 1);
            if list != last_list || is_last_byte || random.u8(..) == 0 {
                recover(&mut reader);
                assert_eq!(&reader.text(), text, "{message}");
                open_scene(&mut reader);
            }
            last_list = list;
        }
    }
}

fn mutate(bytes: &mut Vec<u8>, random: &mut Rng) {
    const PIECES: [&str; 12] = [
        "0",
        "9",
        "99999999999999999999",
        "-1",
        "null",
        "../",
        "\\\"",
        ")",
        "//",
        "é",
        "\n",
        "door",
    ];
    let at = random.usize(..=bytes.len());
    let end = (at + random.usize(..12)).min(bytes.len());
    let next_digit = bytes[at..].iter().position(u8::is_ascii_digit);
    match (random.u8(..5), next_digit) {
        (0, _) => drop(bytes.drain(at..end)),
        (1, _) => drop(bytes.splice(at..at, random.choice(PIECES).unwrap().bytes())),
        (2, _) => bytes[at..end].fill(random.u8(..)),
        (3, Some(digit)) => bytes[at + digit] = random.u8(b'0'..=b'9'),
        _ => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
    }
}

/// `BACKSTAGE_FUZZ_ROUNDS` makes it run for longer.
#[test]
fn no_mutation_of_a_journal_panics_or_touches_a_file_that_exists() {
    let rounds = std::env::var("BACKSTAGE_FUZZ_ROUNDS").map_or(300, |it| it.parse().unwrap());
    let folder = game_folder();
    let mut editor = launch(&folder);
    editor.write(LEVEL_FILE, SAMPLE_FILE);
    let mut recovered = 0;
    for seed in 0..rounds {
        let (random, mut payloads) = (&mut Rng::with_seed(seed), split(&sample()));
        // Most get a right checksum again, or they would not reach what lies behind it.
        for _ in 0..random.u8(..3) {
            let (a, b) = (
                random.usize(..payloads.len()),
                random.usize(..payloads.len()),
            );
            match random.u8(..8) {
                0 => payloads.swap(a, b),
                1 => payloads.insert(a, payloads[b].clone()),
                _ => mutate(&mut payloads[a], random),
            }
        }
        let mut journal = join(&payloads);
        if journal == sample() {
            mutate(&mut journal, random);
        }
        plant(&folder, &journal);
        let is_offered = offers(&mut editor).iter().any(|it| it["problem"].is_null());
        let world = editor.world_mut();
        let result = world.run_action("recovery.recover", Value::Null);
        assert!(result.is_ok() || !is_offered, "seed {seed}: {result:?}");
        recovered += u64::from(is_offered);

        assert_eq!(editor.read(LEVEL_FILE), SAMPLE_FILE, "seed {seed}");
        assert_eq!(folder.path().read_dir().unwrap().count(), 2, "seed {seed}");
        if Documents::has_unsaved_edits(editor.world()) {
            backstage_runtime::scene::SceneText::parse(&editor.text()).unwrap();
        }
        // Steps on the camera would otherwise pile up in the history.
        while editor.steps() > 0 {
            let world = editor.world_mut();
            world.run_action("edit.undo", Value::Null).unwrap();
        }
        open_scene(&mut editor);
        if seed % 200 == 199 {
            drop(editor);
            fs::remove_dir_all(folder.path().join("assets")).unwrap();
            editor = launch(&folder);
            editor.write(LEVEL_FILE, SAMPLE_FILE);
        }
    }
    assert!(recovered > rounds / 2, "only {recovered} had any work");
}

#[test]
fn a_journal_of_version_1_is_recovered() {
    assert_eq!(join(&split(&sample())), sample());
    let folder = game_folder();
    plant(&folder, &sample());
    let mut editor = launch(&folder);
    editor.write(LEVEL_FILE, SAMPLE_FILE);
    let done = recover(&mut editor);
    assert_eq!(
        (&done["scenes"], &done["lost"]),
        (&json!([LEVEL_FILE]), &json!(["Delete Tür"]))
    );
    assert_eq!((z(&editor, "Camera"), z(&editor, "Tür")), (3.0, 8.0));
    assert!(editor.try_entity("Rock").is_none() && editor.text().contains("// The way in."));
    let mesh = editor.get::<Mesh3d>("Cube");
    assert!(editor.world().resource::<Assets<Mesh>>().contains(mesh));
    editor.act("edit.undo", Value::Null);
    assert_eq!(z(&editor, "Tür"), 7.0);
}

#[test]
fn what_comes_before_the_damage_is_recovered_and_the_journal_is_kept() {
    let folder = game_folder();
    let mut editor = editing(&folder, 1.0);
    set_z(&mut editor, "Door", 2.0);
    let sound = fs::read(&journals(&folder)[0]).unwrap().len();
    set_z(&mut editor, "Door", 3.0);
    set_z(&mut editor, "Door", 4.0);
    drop(editor);
    let mut journal = fs::read(&journals(&folder)[0]).unwrap();
    journal[sound + 40] ^= 1;
    plant(&folder, &journal);

    let mut editor = launch(&folder);
    editor.press(KeyCode::F1);
    editor.frames(3);
    assert!(editor.shows("The journal is damaged"));
    editor.click("Recover");
    assert_eq!(editor.text(), with_door_at(2.0));
    let kept = fs::read(journal_folder(&folder).join("dead.damaged"));
    assert_eq!((kept.unwrap(), offers(&mut editor).len()), (journal, 0));
}

#[test]
fn a_path_in_a_journal_cannot_lead_out_of_the_asset_folder() {
    let folder = game_folder();
    let opened = json!({ "scene": 1, "path": "../out.scene.ron", "placement": "own", "length": 4 });
    let payload = format!("{}\noops", json!({ "opened": [opened] }));
    plant(&folder, &join(&[payload.into_bytes()]));
    let copies = recover(&mut launch(&folder))["copies"].clone();
    assert_eq!(copies, json!(["untitled.recovered.scene.ron"]));
}

#[test]
fn a_journal_of_a_later_version_and_copies_of_an_earlier_release_are_left_alone() {
    let folder = game_folder();
    plant(&folder, b"backstage journal 2\nwho knows");
    let old_copy = folder.path().join(".backstage/unsaved/level-1-1.scene.ron");
    fs::create_dir(old_copy.parent().unwrap()).unwrap();
    fs::write(&old_copy, LEVEL).unwrap();
    let mut editor = launch(&folder);
    editor.press(KeyCode::F1);
    editor.frames(3);
    assert!(editor.shows("it has version 2") && !editor.shows("Recover unsaved work?"));
    for (action, params, expected) in [
        ("recovery.recover", json!({}), "no earlier run"),
        ("recovery.discard", json!({}), "no earlier run"),
        (
            "recovery.recover",
            json!({ "journals": ["dead"] }),
            "version 2",
        ),
        (
            "recovery.discard",
            json!({ "journals": ["../x"] }),
            "no journal",
        ),
    ] {
        let error = editor.world_mut().run_action(action, params).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
    assert!(journals(&folder).len() == 1 && old_copy.exists());
}
