//! Decides which of the game's entities each camera draws.
//!
//! The Scene view leaves out what the user has hidden, a prefab that is being edited is seen there
//! alone and nowhere else, and the outline's camera sees just the selection. None of this goes
//! through an entity's components, which the inspector shows and files hold. The lists of what each
//! view sees are changed instead, after the engine has made them.

use std::sync::Arc;

use backstage_core::{
    marks::Mark,
    schedule::{EditorFrame, EditorLate, EditorSystems},
    selection::Selection,
    state::editor_is_open,
};
use backstage_scene::Scaffolding;
use backstage_ui::GameInput;
use bevy::{
    camera::visibility::{
        CascadesVisibleEntities, CubemapVisibleEntities, RenderLayers, VisibilityClass,
        VisibleEntities, VisibleMeshEntities,
    },
    ecs::entity::EntityHashSet,
    prelude::*,
};

use super::{isolation, render::Drawing};

/// What the user has chosen. The descendants are found later in the frame, when all are there.
#[derive(Resource, Default)]
struct Roots {
    hidden: Vec<Entity>,
    outlined: Vec<Entity>,
}

fn gather(world: &mut World) {
    let drawing = world.resource::<Drawing>();
    let mut roots = Roots::default();
    if drawing.view.is_some() {
        roots.hidden.extend(Mark::Hidden.entities(world));
    }
    if drawing.outline.is_some() {
        roots.outlined.extend(Selection::entities(world));
    }
    let members = isolation::members(world).map(Arc::new);
    let is_alone = world.resource::<GameInput>().view().is_none();
    let mut drawing = world.resource_mut::<Drawing>();
    (drawing.members, drawing.is_alone) = (members, is_alone && drawing.view.is_some());
    world.insert_resource(roots);
}

fn with_descendants(roots: &[Entity], children: &Query<&Children>) -> EntityHashSet {
    let (mut found, mut waiting) = (EntityHashSet::with_capacity(roots.len()), roots.to_vec());
    while let Some(entity) = waiting.pop() {
        if found.insert(entity) {
            waiting.extend(children.get(entity).into_iter().flatten());
        }
    }
    found
}

fn leave_out(
    roots: Res<Roots>,
    mut drawing: ResMut<Drawing>,
    (children, helpers): (Query<&Children>, Query<(Entity, &Scaffolding)>),
    mut views: Query<(Entity, &mut VisibleEntities)>,
    mut suns: Query<&mut CascadesVisibleEntities>,
    mut lamps: Query<&mut CubemapVisibleEntities>,
    mut spots: Query<&mut VisibleMeshEntities>,
) {
    if roots.hidden.is_empty() && drawing.members.is_none() {
        return;
    }
    let drawing = &mut *drawing;
    drawing.hidden = Some(Arc::new(with_descendants(&roots.hidden, &children)));
    for set in [&mut drawing.hidden, &mut drawing.members]
        .into_iter()
        .flatten()
    {
        for (helper, Scaffolding { owner }) in &helpers {
            if set.contains(owner) {
                Arc::make_mut(set).insert(helper);
            }
        }
    }
    let keep = |view: Entity, seen: &mut Vec<Entity>| match &drawing.members {
        _ if Some(view) == drawing.view => seen.retain(|it| drawing.shows(*it)),
        Some(members) => seen.retain(|it| !members.contains(it)),
        None => {}
    };
    for (view, mut seen) in &mut views {
        seen.entities.values_mut().for_each(|it| keep(view, it));
    }
    for mut casters in &mut suns {
        for (view, cascades) in &mut casters.entities {
            cascades.iter_mut().for_each(|it| keep(*view, it));
        }
    }
    // All views share the shadows of these lights. A Game view that is showing keeps its own.
    let casts = |it: &Entity| match &drawing.members {
        _ if drawing.is_alone => drawing.shows(*it),
        Some(members) => !members.contains(it),
        None => true,
    };
    for mut faces in &mut lamps {
        faces.iter_mut().for_each(|it| it.retain(casts));
    }
    for mut casters in &mut spots {
        casters.retain(casts);
    }
}

/// That camera has no render layer, so the engine has left its lists empty.
fn show_selection_to_outline(
    roots: Res<Roots>,
    drawing: Res<Drawing>,
    children: Query<&Children>,
    drawn: Query<(&ViewVisibility, &VisibilityClass, Option<&RenderLayers>)>,
    mut views: Query<(&mut VisibleEntities, &RenderLayers)>,
) {
    let cameras = drawing.view.zip(drawing.outline);
    let Some([(_, layers), (mut seen, _)]) =
        cameras.and_then(|it| views.get_many_mut(it.into()).ok())
    else {
        return;
    };
    for entity in with_descendants(&roots.outlined, &children) {
        if let Ok((visibility, classes, own)) = drawn.get(entity)
            && visibility.get()
            && layers.intersects(own.unwrap_or_default())
            && drawing.shows(entity)
        {
            classes.iter().for_each(|class| seen.push(entity, *class));
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    let filters = (leave_out, show_selection_to_outline)
        .chain()
        .run_if(editor_is_open);
    app.init_resource::<Roots>()
        .add_systems(EditorFrame, gather.in_set(EditorSystems::Apply))
        .add_systems(EditorLate, filters);
}
