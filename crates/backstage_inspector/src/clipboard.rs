//! Copying and pasting components and their fields, in the text that a scene file has for them.

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Effect},
    entities::{EntityRef, describe},
    ids::RuntimeId,
    notices::Notices,
    selection::{Selection, Targets},
};
use backstage_format::{Value, ValueKind, quote};
use backstage_scene::{ComponentType, Snippets};
use backstage_ui::{clipboard_text, set_clipboard_text};
use backstage_undo::{Edit, Transaction, commit, finish_gesture, step_label};
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::model::sections::Sections;

/// The entities, and the assets without a file, that the last copy refers to.
#[derive(Resource, Default)]
struct Copied(Snippets);

pub(crate) fn copy_value(world: &mut World, value: &dyn Reflect) -> Result<(), String> {
    let mut snippets = Snippets::default();
    let text = snippets
        .write(world, value.as_partial_reflect())
        .map_err(|it| format!("Nothing was copied: {it}"))?;
    world.insert_resource(Copied(snippets));
    set_clipboard_text(world, text);
    Ok(())
}

/// The value on the clipboard, as one of the type of `old`.
pub(crate) fn paste_value(
    world: &mut World,
    old: &dyn Reflect,
) -> Result<Box<dyn Reflect>, String> {
    let text = clipboard_text(world);
    let snippets = &world.resource::<Copied>().0;
    let read = snippets.read(
        world,
        text.trim().trim_end_matches(','),
        old.reflect_type_info(),
        Some(old),
    );
    let (value, warnings) = read.map_err(|it| it.to_string())?;
    // With one field that fits and one that does not, it is some other type.
    warnings.into_iter().next().map_or(Ok(value), Err)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CopyParams {
    /// The entity. Left out, the one that was selected last.
    entity: Option<EntityRef>,
    /// The component's short or full type name. Left out, all that can be edited.
    component: Option<String>,
}

fn copy(world: &mut World, params: CopyParams) -> Result<serde_json::Value, ActionError> {
    let entity = match params.entity {
        Some(named) => named.find(world)?,
        None => {
            Selection::primary(world).ok_or_else(|| ActionError::failed("nothing is selected"))?
        }
    };
    let kinds = match &params.component {
        Some(name) => vec![ComponentType::by_name(world, name).map_err(ActionError::failed)?],
        None => Sections::of(world, entity).editable,
    };
    // A value that is still being typed counts.
    finish_gesture(world);
    let (mut snippets, mut lines, mut left_out) = (Snippets::default(), Vec::new(), Vec::new());
    for kind in kinds {
        let is_clear = ComponentType::by_name(world, kind.short_name()).is_ok_and(|it| it == kind);
        let name = if is_clear {
            kind.short_name()
        } else {
            kind.full_name()
        };
        let value = kind.try_get(world, entity).transpose();
        let value = value.ok_or_else(|| {
            ActionError::failed(format!("{} has no `{name}`", describe(world, entity)))
        })?;
        match value.and_then(|it| snippets.write(world, it.as_partial_reflect())) {
            Ok(text) => lines.push(format!("{}: {text},\n", quote(name))),
            Err(problem) => left_out.push(format!("`{name}` was not copied: {problem}")),
        }
    }
    if lines.is_empty() {
        return Err(ActionError::failed(
            left_out
                .pop()
                .unwrap_or_else(|| "it has no component to copy".into()),
        ));
    }
    warn(world, left_out);
    world.insert_resource(Copied(snippets));
    set_clipboard_text(world, lines.concat());
    Ok(json!({ "text": lines.concat() }))
}

fn warn(world: &mut World, mut warnings: Vec<String>) {
    warnings.truncate(8);
    if !warnings.is_empty() {
        world.resource_mut::<Notices>().warn(warnings.join("\n"));
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PasteParams {
    /// The entities. Left out, the selection.
    entities: Option<Vec<EntityRef>>,
    /// Components as a scene file has them. Left out, what is on the clipboard.
    text: Option<String>,
    /// The only component to take from the text.
    component: Option<String>,
}

/// The components in lines such as `"Health": (current: 3.0),`, with or without the braces around them.
fn parse(world: &World, text: &str) -> Result<Vec<(ComponentType, String)>, ActionError> {
    let refuse = || {
        ActionError::failed(
            r#"there is no component to paste; one reads as in `"Transform": (scale: (2.0, 2.0, 2.0))`"#,
        )
    };
    let text = text.trim_start_matches('\u{feff}').trim();
    let text = text
        .strip_prefix("components:")
        .unwrap_or(text)
        .trim()
        .trim_end_matches(',');
    let braced = if text.starts_with('{') {
        text.to_owned()
    } else {
        format!("{{{text}\n}}")
    };
    let map = Value::parse(&braced)
        .ok()
        .filter(|it| it.kind() == ValueKind::Map && !it.items().is_empty());
    let entry = |item: &backstage_format::Item| {
        let kind = ComponentType::by_name(world, &item.label().ok_or_else(refuse)?);
        Ok((
            kind.map_err(ActionError::failed)?,
            item.value().text().to_owned(),
        ))
    };
    map.ok_or_else(refuse)?.items().iter().map(entry).collect()
}

fn paste(world: &mut World, params: PasteParams) -> Result<(), ActionError> {
    let entities = Targets::from(params.entities).find(world)?;
    let text = params.text.unwrap_or_else(|| clipboard_text(world));
    let mut components = parse(world, &text)?;
    if let Some(name) = params.component {
        let only = ComponentType::by_name(world, &name).map_err(ActionError::failed)?;
        components.retain(|(kind, _)| *kind == only);
        if components.is_empty() {
            return Err(ActionError::failed(format!(
                "what was copied has no `{}`",
                only.short_name()
            )));
        }
    }
    finish_gesture(world);
    let ids: Vec<_> = entities
        .iter()
        .map(|it| RuntimeId::of(world, *it))
        .collect();
    let (mut edits, mut warnings) = (Vec::new(), Vec::new());
    for (kind, text) in &components {
        let refuse = |why: &dyn std::fmt::Display| {
            ActionError::failed(format!("cannot paste `{}`: {why}", kind.short_name()))
        };
        let info = world
            .resource::<AppTypeRegistry>()
            .read()
            .get_type_info(kind.value_type_id());
        let info = info.ok_or_else(|| refuse(&"its type is not registered"))?;
        for (&target, &entity) in entities.iter().zip(&ids) {
            // What the text leaves out stays as it is.
            let old = kind.get(world, target);
            let read = world
                .resource::<Copied>()
                .0
                .read(world, text, info, old.as_deref());
            let (value, about_it) = read.map_err(|it| refuse(&it))?;
            let (component, value) = (kind.type_id(), value.into());
            edits.push(match old {
                Some(_) => Edit::Set {
                    entity,
                    component,
                    path: String::new(),
                    value,
                },
                None => Edit::Insert {
                    entity,
                    component,
                    value,
                },
            });
            if entity == ids[0] {
                warnings.extend(
                    about_it
                        .iter()
                        .map(|it| format!("`{}`: {it}", kind.short_name())),
                );
            }
        }
    }
    let verb = match &components[..] {
        [(only, _)] => format!("Paste {} to", only.short_name()),
        all => format!("Paste {} components to", all.len()),
    };
    let label = step_label(world, &verb, &entities);
    commit(world, Transaction::new(label, edits))?;
    warn(world, warnings);
    Ok(())
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Copied>()
        .add_action(
            Action::new("entity.copy_components", "Copy components", copy)
                .description("Puts one component of an entity, or all, on the clipboard as a scene file has them, and returns that `text`")
                .menu("Edit", 150)
                .offered_if(Selection::is_not_empty),
        )
        .add_action(
            Action::new("entity.paste_components", "Paste components", paste)
                .effect(Effect::Edits)
                .description("Gives entities the components on the clipboard, adding those that they lack")
                .menu("Edit", 151)
                .offered_if(Selection::is_not_empty),
        );
}
