//! The tags of the selected entities: the row that shows them, and the actions that change them.

use std::{any::TypeId, collections::BTreeMap};

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, ActionWorldExt, Effect},
    entities::{EntityRef, is_present},
    ids::RuntimeId,
    project::GameSettings,
    selection::Targets,
};
use backstage_runtime::Tags;
use backstage_ui::{icons, theme, widgets};
use backstage_undo::{Edit, Transaction, commit, step_label};
use bevy::prelude::*;
use egui::{Sense, Ui, vec2};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::{
    model::subject::Subject,
    picker::{Choice, Picker},
};

/// More would push the components out of reach.
const MOST_SHOWN: usize = 40;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Params {
    /// The entities. Left out, the selection.
    entities: Option<Vec<EntityRef>>,
    /// The tag.
    tag: String,
}

fn is_required(world: &World, entity: Entity) -> bool {
    let (tags, mut all) = (
        world.component_id::<Tags>(),
        world.inspect_entity(entity).into_iter().flatten(),
    );
    all.any(|it| {
        it.required_components()
            .iter_ids()
            .any(|it| Some(it) == tags)
    })
}

/// `change` returns whether it has changed an entity's tags.
fn change_tags(
    world: &mut World,
    verb: &str,
    entities: Option<Vec<EntityRef>>,
    change: impl Fn(&mut Tags) -> bool,
) -> Result<(), ActionError> {
    let (mut entities, mut edits) = (Targets::from(entities).find(world)?, Vec::new());
    entities.sort();
    entities.dedup();
    for &target in &entities {
        let mut tags = world.get::<Tags>(target).cloned().unwrap_or_default();
        if change(&mut tags) {
            let entity = RuntimeId::of(world, target);
            edits.push(
                match tags == Tags::default() && !is_required(world, target) {
                    true => Edit::Remove {
                        entity,
                        component: TypeId::of::<Tags>(),
                    },
                    false => Edit::insert(entity, tags),
                },
            );
        }
    }
    let label = step_label(world, verb, &entities);
    Ok(commit(world, Transaction::new(label, edits))?)
}

fn add(world: &mut World, Params { entities, tag }: Params) -> Result<(), ActionError> {
    let tag = tag.trim();
    if tag.is_empty() || tag.contains(char::is_control) {
        return Err(ActionError::failed("a tag is one line of text"));
    }
    change_tags(world, &format!("Add the tag {tag} to"), entities, |tags| {
        tags.insert(tag)
    })
}

fn remove(world: &mut World, Params { entities, tag }: Params) -> Result<(), ActionError> {
    change_tags(
        world,
        &format!("Remove the tag {tag} from"),
        entities,
        |tags| tags.remove(&tag),
    )
}

/// The project's tags and those that any entity has, each with how many do.
fn in_use(world: &World) -> BTreeMap<&str, usize> {
    let listed = world
        .resource::<GameSettings>()
        .tags
        .iter()
        .map(|it| (it.trim(), 0));
    let mut counts: BTreeMap<_, _> = listed.filter(|it| !it.0.is_empty()).collect();
    if let Some(mut tagged) = world.try_query::<(Entity, &Tags)>() {
        let present = tagged.iter(world).filter(|(it, _)| is_present(world, *it));
        for tag in present.flat_map(|(_, it)| it.iter()) {
            *counts.entry(tag).or_default() += 1;
        }
    }
    counts
}

/// Returns the action that was asked for. A tag that only some have is hollow, and a click gives it to all.
fn chip(ui: &mut Ui, tag: &str, is_on_all: bool) -> Option<&'static str> {
    let colors = theme::colors();
    let color = if is_on_all {
        colors.text_strong
    } else {
        colors.text_dim
    };
    let galley = ui
        .painter()
        .layout_no_wrap(widgets::shorten(tag, 28), theme::body_font(), color);
    let (rect, response) =
        ui.allocate_exact_size(vec2(galley.size().x + 28.0, theme::FIELD), Sense::CLICK);
    let fill = if is_on_all {
        colors.control
    } else {
        colors.panel
    };
    ui.painter().rect(
        rect,
        10,
        fill,
        (1.0, colors.control_hovered),
        egui::StrokeKind::Inside,
    );
    ui.painter().galley(
        rect.left_center() + vec2(8.0, -galley.size().y / 2.0),
        galley,
        color,
    );

    let cross = ui.interact(
        rect.with_min_x(rect.right() - 20.0),
        response.id.with("remove"),
        Sense::CLICK,
    );
    widgets::label_for_tools(&cross, &format!("Remove tag {tag}"));
    let color = if cross.hovered() {
        colors.text_strong
    } else {
        colors.text_dim
    };
    ui.painter().text(
        cross.rect.center(),
        egui::Align2::CENTER_CENTER,
        icons::X,
        egui::FontId::proportional(10.0),
        color,
    );
    if is_on_all {
        widgets::label_for_tools(&response, &format!("Tag {tag}"));
    } else {
        widgets::label_for_tools(&response, &format!("Tag {tag} is mixed"));
        if response
            .on_hover_text("Only some have it. Click to give it to all")
            .clicked()
        {
            return Some("entity.add_tag");
        }
    }
    cross.clicked().then_some("entity.remove_tag")
}

pub(crate) fn show(ui: &mut Ui, world: &mut World, subject: &Subject) {
    let (findings, mut asked) = (&subject.findings, None);
    let margin = egui::Margin {
        left: 8,
        right: 8,
        top: 0,
        bottom: 4,
    };
    egui::Frame::NONE.inner_margin(margin).show(ui, |ui| {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = egui::Vec2::splat(4.0);
            for (tag, count) in findings.tags.iter().take(MOST_SHOWN) {
                if let Some(action) = chip(ui, tag, *count >= findings.compared) {
                    asked = Some((action, tag.clone()));
                }
            }
            if findings.tags.len() > MOST_SHOWN {
                ui.weak(format!("and {} more", findings.tags.len() - MOST_SHOWN));
            }
            let text = egui::RichText::new(format!("{}  Add tag", icons::TAG))
                .color(theme::colors().text_dim);
            let button = ui.add(
                egui::Button::new(text)
                    .frame_when_inactive(false)
                    .corner_radius(10),
            );
            widgets::label_for_tools(&button, "Add tag");
            let picker = Picker::new(&button, "Tag").making(|typed| {
                Choice::new(typed, typed.to_owned())
                    .icon(icons::PLUS)
                    .note("new".into())
            });
            let chosen = picker.show(|| {
                let is_on_all = |tag: &str| {
                    findings
                        .tags
                        .get(tag)
                        .is_some_and(|it| *it >= findings.compared)
                };
                let choice = |(tag, count): (&str, usize)| {
                    Choice::new(tag, tag.to_owned())
                        .icon(icons::TAG)
                        .note(count.to_string())
                        .current(is_on_all(tag))
                };
                in_use(world).into_iter().map(choice).collect()
            });
            asked = asked.take().or(chosen.map(|tag| ("entity.add_tag", tag)));
        });
    });
    if let Some((action, tag)) = asked {
        world.run_action_or_notify(
            action,
            json!({ "entities": subject.bits(world), "tag": tag }),
        );
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_action(
        Action::new("entity.add_tag", "Add tag", add)
            .effect(Effect::Edits)
            .description("Gives entities a tag, which the game finds in their `Tags`"),
    )
    .add_action(
        Action::new("entity.remove_tag", "Remove tag", remove)
            .effect(Effect::Edits)
            .description("Takes a tag away from the entities that have it"),
    );
}
