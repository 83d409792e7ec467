//! Where a panel goes when the user has not said.

use egui_dock::NodeIndex;

use super::{DockSlot, Panel, State};

pub(super) fn default_state(panels: &[Panel]) -> State {
    let tabs = |slot| {
        let in_slot = panels
            .iter()
            .filter(|it| it.slot == slot && it.is_open_at_first);
        in_slot.map(|it| it.id.clone()).collect::<Vec<_>>()
    };
    let mut state = State::new(tabs(DockSlot::Centre));
    let mut centre = NodeIndex::root();
    for slot in [DockSlot::Right, DockSlot::Bottom, DockSlot::Left] {
        let (tree, tabs) = (state.main_surface_mut(), tabs(slot));
        if tabs.is_empty() {
            continue;
        }
        if tree.num_tabs() == 0 {
            state = State::new(tabs);
            continue;
        }
        [centre, _] = match slot {
            DockSlot::Right => tree.split_right(centre, 0.745, tabs),
            DockSlot::Bottom => tree.split_below(centre, 0.74, tabs),
            _ => tree.split_left(centre, 0.25, tabs),
        };
    }
    state
}

/// Opens a closed panel behind another of its slot, or else along that slot's edge.
pub(super) fn open(state: &mut State, panels: &[Panel], panel: &Panel) {
    let id = panel.id.clone();
    let mut neighbours =
        (panels.iter().filter(|it| it.slot == panel.slot)).filter_map(|it| state.find_tab(&it.id));
    let neighbour = neighbours.find(|(surface, ..)| surface.is_main() || !panel.is_see_through);
    drop(neighbours);
    if let Some(leaf) = neighbour.and_then(|(surface, node, _)| state[surface][node].get_leaf_mut())
    {
        return leaf.tabs.push(id);
    }
    let (tree, root) = (state.main_surface_mut(), NodeIndex::root());
    if tree.num_tabs() == 0 {
        *tree = egui_dock::Tree::new(vec![id]);
        return;
    }
    match panel.slot {
        DockSlot::Left => tree.split_left(root, 0.2, vec![id]),
        DockSlot::Right => tree.split_right(root, 0.75, vec![id]),
        DockSlot::Bottom => tree.split_below(root, 0.75, vec![id]),
        DockSlot::Centre => tree.split_above(root, 0.6, vec![id]),
    };
}

pub(super) fn bring_to_front(state: &mut State, panels: &[Panel], id: &String) {
    let Some(panel) = panels.iter().find(|it| it.id == *id) else {
        return;
    };
    if state.find_tab(id).is_none() {
        open(state, panels, panel);
    }
    if let Some(place) = state.find_tab(id) {
        state.set_active_tab(place);
    }
}
