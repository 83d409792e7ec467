//! The actions of the panel.

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Effect, NoParams},
    entities::{self, children, is_content, topmost},
    selection::{Selection, Targets},
};
use backstage_ui::reveal_panel;
use bevy::prelude::*;

use crate::PANEL;

/// Something for the panel to do when it is next drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Request {
    Rename,
    Search,
    SelectFound,
    FoldAll,
    UnfoldAll,
}

/// What passes between the actions and the panel, whose own resource is out of the world while it
/// is drawn and its menus run actions.
#[derive(Resource, Default)]
pub(crate) struct Exchange {
    pub requests: Vec<Request>,
    /// Whether the panel has the keyboard, and lists what a search has found.
    pub is_in_results: bool,
}

fn requesting(id: &str, label: &str, request: Request) -> Action {
    Action::new(id, label, move |world, _: NoParams| {
        let requests = &mut world.resource_mut::<Exchange>().into_inner().requests;
        requests.retain(|it| *it != request);
        requests.push(request);
        reveal_panel(world, PANEL);
        Ok(())
    })
}

fn select_children(world: &mut World, targets: Targets) -> Result<(), ActionError> {
    let tops = topmost(world, &targets.find(world)?);
    let trees = tops.iter().flat_map(|it| entities::tree(world, *it));
    let all: Vec<_> = trees.filter(|it| is_content(world, *it)).collect();
    Selection::set(world, all);
    Ok(())
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Exchange>()
        .add_action(
            requesting("hierarchy.rename", "Rename", Request::Rename)
                .description("Edits the name of the selected entity in the hierarchy")
                .shortcut("F2")
                .menu("Edit", 201)
                .in_context_menu(200)
                .available_if(Selection::is_not_empty),
        )
        .add_action(
            requesting("hierarchy.search", "Find entities", Request::Search)
                .description("Searches the world by name, by `tag:` and by component with `has:`")
                .shortcut("Ctrl+F")
                .menu("Edit", 303),
        )
        .add_action(
            requesting(
                "hierarchy.select_found",
                "Select found",
                Request::SelectFound,
            )
            .description("Selects all that the hierarchy's search has found")
            .shortcut("Ctrl+A")
            .taking_precedence()
            .offered_if(|world| {
                let is_in_results = world.resource::<Exchange>().is_in_results;
                is_in_results
                    .then_some(())
                    .ok_or("the hierarchy's search is not in use")
            }),
        )
        .add_action(
            requesting("hierarchy.fold_all", "Fold all", Request::FoldAll)
                .description("Folds every entity in the hierarchy"),
        )
        .add_action(
            requesting("hierarchy.unfold_all", "Unfold all", Request::UnfoldAll)
                .description("Unfolds every entity in the hierarchy"),
        )
        .add_action(
            Action::new("selection.children", "Select children", select_children)
                .effect(Effect::Edits)
                .description("Selects entities with all that is below them")
                .menu("Edit", 302)
                .in_context_menu(300)
                .offered_if(|world| {
                    let has_any =
                        Selection::entities(world).any(|it| !children(world, it).is_empty());
                    has_any
                        .then_some(())
                        .ok_or("no entity with children is selected")
                }),
        );
}
