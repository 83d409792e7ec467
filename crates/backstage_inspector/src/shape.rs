//! The section of a primitive mesh: its kind and its size.

use std::{collections::BTreeSet, sync::Arc};

use bevy::prelude::*;
use egui::Ui;

use crate::{
    editor,
    grid::Look,
    model::{compare::mixed_paths, shapes, target::Target},
    section_bar::{Bar, show_bar},
};

/// Each gets a new mesh in every frame of a drag, so more are not edited together.
const MOST_AT_ONCE: usize = 64;

/// Does nothing unless the entities all have a primitive, and the search finds anything of it.
pub(crate) fn show(
    ui: &mut Ui,
    world: &mut World,
    entities: &Arc<[Entity]>,
    search: &str,
) -> Option<()> {
    let few = Some(entities).filter(|it| it.len() <= MOST_AT_ONCE)?;
    let all: Vec<_> = few
        .iter()
        .map(|it| shapes::of_entity(world, *it))
        .collect::<Option<_>>()?;
    let ((shown, others), target) = (all.split_last()?, Target::Shape(entities.clone()));
    let look = editor::searched(world, &target, Look::new("shape", "Shape"), search)?;
    if show_bar(ui, &Bar::open("Shape")).1 || !look.search.is_empty() {
        let mut mixed = BTreeSet::new();
        for other in others {
            mixed_paths(shown, other, &mut |path: &str| {
                _ = mixed.insert(path.to_owned())
            });
        }
        ui.add_space(2.0);
        editor::show(
            ui,
            world,
            &target,
            Look {
                mixed: Some(&mixed),
                ..look
            },
        );
        ui.add_space(4.0);
    }
    Some(())
}
