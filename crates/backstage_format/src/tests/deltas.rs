//! Deltas lead to the same scene, and are as small as the change.

use fastrand::Rng;

use super::{SAMPLE, meaning};
use crate::{Baseline, Delta, Record, SceneText};

fn flat(count: usize) -> SceneText {
    let mut scene = SceneText::default();
    for at in 0..count {
        scene.insert(at, Record::new(format!("r{at}"))).unwrap();
    }
    scene
}

fn start(scene: &SceneText) -> (Baseline, SceneText) {
    let (baseline, file, first) = Baseline::of(scene);
    let copy = first.apply(SceneText::from_bytes(&file).unwrap());
    (baseline, copy.unwrap())
}

fn change(scene: &mut SceneText, shelf: &mut Vec<Record>, rng: &mut Rng) {
    let any = scene.records().nth(rng.usize(..=scene.len())).cloned();
    match (rng.u8(..6), any) {
        (0, Some(record)) => shelf.extend(scene.remove(record.id()).map(|(_, it)| it)),
        (1, Some(record)) => {
            scene.remove(record.id());
            scene.insert(rng.usize(..=scene.len()), record).unwrap();
        }
        (2, Some(mut record)) => {
            let (name, asset) = (format!("T{}", rng.u8(..4)), format!("a{}", rng.u32(..)));
            scene.declare_type(&name, &format!("game::{name}"));
            scene.add_asset(&asset, "Mesh", "Sphere()").unwrap();
            let value = format!("(Asset(\"{asset}\"))");
            record.set_component(&name, &value).unwrap();
            scene.replace(record);
        }
        (3, Some(mut record)) => {
            record.remove_component(&format!("T{}", rng.u8(..4)));
            scene.replace(record);
        }
        _ => {
            let record = (shelf.pop()).unwrap_or_else(|| Record::new(format!("n{}", rng.u64(..))));
            scene.insert(rng.usize(..=scene.len()), record).unwrap();
        }
    }
}

#[test]
fn any_changes_are_followed_from_any_start() {
    for seed in 0..300 {
        let (rng, shelf) = (&mut Rng::with_seed(seed), &mut Vec::new());
        let has_tables = seed % 2 == 0;
        let mut scene = match has_tables {
            true => SceneText::parse(&SAMPLE.replace('\n', "\r\n")).unwrap(),
            false => flat(12),
        };
        (0..rng.usize(..6)).for_each(|_| change(&mut scene, shelf, rng));
        let (mut baseline, mut copy) = start(&scene);
        for _ in 0..8 {
            assert_eq!(meaning(&copy), meaning(&scene), "seed {seed}");
            // A row of the file that was unused at the start may come back in another place, and
            // its last record keeps the comma that it needed while it was not the last.
            let lines = |scene: &SceneText| {
                let text = scene.to_string().replace(", // no comma", " // no comma");
                let mut lines: Vec<_> = text.split('\n').map(String::from).collect();
                if has_tables {
                    lines.sort();
                }
                lines
            };
            assert_eq!(lines(&copy), lines(&scene), "seed {seed}");
            (0..rng.usize(..6)).for_each(|_| change(&mut scene, shelf, rng));
            copy = baseline.advance(&scene).unwrap().apply(copy).unwrap();
        }
    }
}

#[test]
fn a_delta_holds_only_the_records_that_changed_or_moved() {
    let mut scene = flat(1000);
    let (mut baseline, _) = start(&scene);
    assert_eq!(baseline.advance(&scene), Some(Delta::default()));
    for (id, position) in [("r0", 999), ("r0", 0), ("r500", 3), ("r2", 700)] {
        let (_, record) = scene.remove(id).unwrap();
        scene.insert(position, record).unwrap();
        assert_eq!(baseline.advance(&scene).unwrap().removed, [id]);
    }
    for id in ["r1", "r998"] {
        let mut record = scene.get(id).unwrap().clone();
        record.set_name(Some("Far apart"));
        scene.replace(record);
    }
    assert_eq!(baseline.advance(&scene).unwrap().inserted.len(), 2);
}

#[test]
fn a_file_that_was_read_anew_has_no_delta() {
    let (mut baseline, _) = start(&flat(2));
    let read = SceneText::from_bytes(&flat(2).to_bytes()).unwrap();
    assert_eq!(baseline.advance(&read), None);
}
