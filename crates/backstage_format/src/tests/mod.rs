mod deltas;
mod editing;
mod properties;
mod reading;
mod rewriting;

use crate::SceneText;

const SAMPLE: &str = include_str!("version_1.scene.ron");

fn sample() -> SceneText {
    SceneText::parse(SAMPLE).unwrap()
}

/// Everything that a scene says about its entities, without its layout.
fn meaning(scene: &SceneText) -> Vec<String> {
    let describe = |record: &crate::Record| {
        let components: Vec<_> = record.components().collect();
        format!(
            "{:?} {:?} {:?} {components:?}",
            record.id(),
            record.parent(),
            record.name()
        )
    };
    scene.records().map(describe).collect()
}
