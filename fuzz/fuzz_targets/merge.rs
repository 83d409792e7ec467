//! Any three files merge, and scenes merge to one that opens however its conflicts are settled.
//!
//! The input is one text that is split at each `~`. Its pieces take turns at being in all versions,
//! then in the base, ours and theirs alone, so that most changes to it leave three files that are alike.

#![no_main]

use backstage_format::{SceneText, decode, merge};

const MARKER_SIZE: usize = 11;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [base, ours, theirs] = [1, 2, 3].map(|own| {
        let pieces = input.split(|it| *it == b'~').enumerate();
        let pieces = pieces.filter(|(index, _)| [0, own].contains(&(index % 4)));
        pieces
            .flat_map(|(_, piece)| piece)
            .copied()
            .collect::<Vec<u8>>()
    });
    let merged = merge(&base, &ours, &theirs, MARKER_SIZE);
    let markers = ["<", "=", ">"].map(|it| it.repeat(MARKER_SIZE));
    let is_plain_scene = |bytes: &Vec<u8>| {
        let has_marker = |text: String| markers.iter().any(|it| text.contains(it));
        SceneText::from_bytes(bytes).is_ok() && !decode(bytes).is_ok_and(has_marker)
    };
    if ![&base, &ours, &theirs].into_iter().all(is_plain_scene) {
        return;
    }

    let text = decode(&merged.bytes).expect("the result is text");
    let context = format!("{:?} in\n{text}", merged.conflicts);
    let gave_up = merged.unreadable
        || merged
            .conflicts
            .iter()
            .any(|it| it.contains("would not load"));
    assert!(!gave_up, "{context}");
    assert_eq!(
        text.contains(&markers[0]),
        !merged.conflicts.is_empty(),
        "{context}"
    );
    for side in 0..2 {
        let mut inside = 2;
        let keep = |line: &&str| match markers.iter().position(|it| line.starts_with(it)) {
            Some(marker) => {
                inside = marker;
                false
            }
            None => inside == 2 || inside == side,
        };
        let resolved = text.split('\n').filter(keep).collect::<Vec<_>>().join("\n");
        if let Err(error) = SceneText::parse(&resolved) {
            panic!("side {side}: {error}: {context}");
        }
    }
});
