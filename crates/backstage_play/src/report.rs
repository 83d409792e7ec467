//! Tells the user what Stop could not put back.

use std::collections::BTreeSet;

use backstage_core::{
    capture::{Loss, LossKind},
    notices::Notices,
};
use bevy::prelude::*;

/// What the last Stop could not put back.
#[derive(Resource, Clone, Debug, Default)]
pub struct StopReport(Vec<Loss>);

impl StopReport {
    /// Each type once, sorted by the kind of loss. It is empty if Stop was exact.
    pub fn losses(&self) -> &[Loss] {
        &self.0
    }
}

/// One line for each kind of loss, as all of its types have the same fix.
pub(crate) fn text(doer: &str, losses: &[Loss]) -> String {
    let mut text = match losses.iter().all(|it| it.kind == LossKind::StaleEntity) {
        true => format!("{doer} put everything back, some entities under new ids"),
        false => format!("{doer} could not put everything back"),
    };
    for losses in losses.chunk_by(|a, b| a.kind == b.kind) {
        let names: Vec<_> = losses.iter().map(|it| format!("`{}`", it.name)).collect();
        let kind = losses[0].kind;
        text += &format!("\n{} {}: {}", names.join(", "), kind.problem(), kind.fix());
    }
    text
}

pub(crate) fn publish(world: &mut World, losses: BTreeSet<Loss>) {
    let report = StopReport(losses.into_iter().collect());
    if !report.0.is_empty() {
        world
            .resource_mut::<Notices>()
            .warn(text("Stop", &report.0));
    }
    world.insert_resource(report);
}
