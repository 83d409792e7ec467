//! Shows a prefab that is being edited alone, and keeps it out of the game's cameras.
//!
//! Nothing is hidden through its components, which the inspector shows and files hold. The lists of
//! what each view sees are filtered instead, after the engine has made them.

use backstage_core::{entities::tree, guest::EditorOnly, schedule::EditorReveal, state::Mode};
use backstage_scene::SceneFileInstance;
use backstage_ui::theme;
use backstage_undo::{DocumentId, Documents};
use bevy::{
    camera::visibility::{
        CascadesVisibleEntities, CubemapVisibleEntities, VisibilitySystems, VisibleEntities,
        VisibleMeshEntities,
    },
    ecs::entity::EntityHashSet,
    light::SimulationLightSystems,
    prelude::*,
};

use super::{Flat, Orbit, SceneView, camera};

/// The prefab that the view was last aimed at, and where it had looked before the first.
#[derive(Resource, Default)]
struct Visit(Option<(DocumentId, Orbit, Flat)>);

/// The entities of the prefab that is being edited, if one is.
pub(super) fn members(world: &World) -> Option<EntityHashSet> {
    let root = Documents::live_root(world, Documents::isolated(world)?)?;
    let linked = world.get::<SceneFileInstance>(root)?.entities().into_iter();
    let tops = linked.filter(|it| world.get::<ChildOf>(*it).is_none());
    Some(tops.flat_map(|it| tree(world, it)).collect())
}

/// Frames a prefab that has just been opened, and goes back when it is left.
pub(super) fn follow(world: &mut World) {
    let (now, before) = (Documents::isolated(world), world.resource::<Visit>().0);
    if now == before.map(|(id, ..)| id) {
        return;
    }
    let mut view = world.resource_mut::<SceneView>();
    let (orbit, flat) = before.map_or((view.orbit, view.flat), |(_, orbit, flat)| (orbit, flat));
    (view.orbit, view.flat) = (orbit, flat);
    world.resource_mut::<Visit>().0 = now.map(|id| (id, orbit, flat));
    if now.is_some() {
        super::frame_selection(world);
    }
}

pub(super) fn paint_frame(ui: &egui::Ui, world: &World, rect: egui::Rect) {
    if Documents::isolated(world).is_some() {
        ui.painter().rect_stroke(
            rect,
            0,
            (2.0, theme::colors().prefab),
            egui::StrokeKind::Inside,
        );
    }
}

/// The Scene view's camera, and the entities that it alone sees.
#[derive(Resource, Default)]
struct Stage(Option<(Option<Entity>, EntityHashSet)>);

fn note_stage(world: &mut World) {
    let stage = members(world).map(|it| (camera::entity(world), it));
    world.resource_mut::<Stage>().0 = stage;
}

/// Not an exclusive system, from which the editor's entities would be hidden at this point.
fn filter_views(
    stage: Res<Stage>,
    // The grid is the editor's own, and is on a layer that only the Scene view sees.
    props: Query<(), With<EditorOnly>>,
    mut views: Query<(Entity, &mut VisibleEntities)>,
    mut suns: Query<&mut CascadesVisibleEntities>,
    mut lamps: Query<&mut CubemapVisibleEntities>,
    mut spots: Query<&mut VisibleMeshEntities>,
) {
    let Some((own, members)) = &stage.0 else {
        return;
    };
    let belongs = |view, entity: &Entity| {
        members.contains(entity) == (Some(view) == *own) || props.contains(*entity)
    };
    for (view, mut seen) in &mut views {
        seen.entities
            .values_mut()
            .for_each(|it| it.retain(|it| belongs(view, it)));
    }
    for mut casters in &mut suns {
        for (view, cascades) in &mut casters.entities {
            cascades
                .iter_mut()
                .for_each(|it| it.retain(|it| belongs(*view, it)));
        }
    }
    // All views share the shadows of these lights, and the Scene view is the one that matters.
    for mut faces in &mut lamps {
        faces
            .iter_mut()
            .for_each(|it| it.retain(|it| members.contains(it)));
    }
    for mut casters in &mut spots {
        casters.retain(|it| members.contains(it));
    }
}

pub(super) fn plugin(app: &mut App) {
    let is_open = |mode: Res<Mode>| mode.is_open();
    let filter = filter_views
        .run_if(is_open)
        .after(VisibilitySystems::CheckVisibility)
        .after(SimulationLightSystems::CheckLightVisibility);
    app.init_resource::<Visit>()
        .init_resource::<Stage>()
        .add_systems(EditorReveal, note_stage.run_if(is_open))
        .add_systems(PostUpdate, filter);
}
