//! Indexing an asset folder beside a bare walk of it, and the browser's frame as the folder grows.
//!
//! `cargo bench --bench assets`. Peers take turns within one run, and each figure is a median.

#[expect(dead_code, reason = "each benchmark uses a part of it")]
mod common;

use std::{fs, hint::black_box, path::Path};

use backstage_assets::index::{AssetIndex, Listing};
use backstage_testing::Harness;
use bevy::prelude::*;
use common::{median_ms, time};

const SIZES: [usize; 2] = [500, 50_000];
const ROUNDS: usize = 15;

/// Half of the files lie in the folder that the browser shows, and the rest in folders of 100.
fn fill(assets: &Path, count: usize) {
    for index in 0..count {
        let folder = match index % 2 {
            0 => assets.to_owned(),
            _ => assets.join(format!("more/set {}", index / 200)),
        };
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(format!("note {index}.txt")), "").unwrap();
    }
}

fn bare_walk(folder: &Path) {
    for item in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        if black_box(item.metadata().unwrap()).is_dir() {
            bare_walk(&item.path());
        }
    }
}

fn main() {
    let mut editors = SIZES.map(|size| {
        let mut editor = Harness::new(|app| _ = app.world_mut().spawn(Camera2d));
        fill(editor.assets(), size);
        editor.press(KeyCode::F1);
        editor.wait_for("the index", |world| {
            world.resource::<AssetIndex>().listing().is_some()
        });
        editor.frames(100);
        editor
    });

    let (root, kinds) = (editors[1].assets(), editors[1].world().resource());
    let turns = (0..ROUNDS).map(|_| {
        (
            time(|| bare_walk(root)).0,
            time(|| Listing::read(root, kinds)).0,
        )
    });
    let (walks, reads): (Vec<_>, Vec<_>) = turns.unzip();
    let (walk, read) = (median_ms(walks), median_ms(reads));
    println!(
        "{} files\n  {:28} {walk:7.2} ms\n  {:28} {read:7.2} ms {:5.2}x",
        SIZES[1],
        "A walk that reads metadata",
        "Indexing",
        read / walk
    );

    for label in ["Frame, browsing", "Frame, searching"] {
        let mut samples: [Vec<_>; 2] = default();
        for _ in 0..ROUNDS {
            for (editor, samples) in editors.iter_mut().zip(&mut samples) {
                samples.extend((0..30).map(|_| time(|| editor.update()).0));
            }
        }
        let [few, many] = samples.map(median_ms);
        println!(
            "  {label:28} {many:7.2} ms {:5.2}x that with {} files",
            many / few,
            SIZES[0]
        );
        editors
            .iter_mut()
            .for_each(|it| it.fill("Search assets", "note"));
    }
}
