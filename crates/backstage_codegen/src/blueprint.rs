//! The module that spawns one scene or prefab.

use std::fmt::Write;

use backstage_check::{Content, ContentEntity, Finding, Severity, Stored};
use backstage_format::{Problem, Reference, names::shorten};

use crate::{
    catalog::Catalog,
    expression::{BUILD, Code, Expressions},
};

/// More would take the compiler minutes, and a scene this large loads in parallel.
const MOST_ENTITIES: usize = 5_000;
/// Bevy's bundles are tuples of up to 15.
const BUNDLE: usize = 12;

/// A file, and the name of its function.
pub(crate) struct Source<'a> {
    pub path: &'a str,
    pub name: &'a str,
    pub is_prefab: bool,
}

struct Writer<'a> {
    expressions: Expressions<'a>,
    is_prefab: bool,
    warnings: Vec<Finding>,
}

/// The statements for one entity, but for the one that makes it.
#[derive(Default)]
struct Statements {
    name: Option<String>,
    bundle: Vec<String>,
    after: String,
}

fn tuple(mut items: Vec<String>) -> String {
    while items.len() > BUNDLE {
        items = items.chunks(BUNDLE).map(|it| tuple(it.to_vec())).collect();
    }
    format!(
        "({})",
        items.iter().map(|it| format!("{it}, ")).collect::<String>()
    )
}

impl Writer<'_> {
    /// The arguments with which a value is read through reflection.
    fn reflected(&mut self, stored: &Stored, why: String) -> Code {
        if stored
            .layers
            .iter()
            .any(|it| !Reference::Asset.ids(&it.text).is_empty())
        {
            return Err(why);
        }
        let mut layers = String::new();
        for layer in &stored.layers {
            let known = layer
                .entities
                .iter()
                .filter_map(|(own, id)| Some((own, self.expressions.entity_index(id)?)));
            _ = write!(
                layers,
                "{BUILD}::Layer {{ text: {:?}, entities: &{:?} }}, ",
                layer.text,
                Vec::from_iter(known)
            );
        }
        let problem = Problem::new(format!(
            "`{}` is read through reflection: {why}",
            shorten(&stored.name)
        ));
        let warning = |it: &backstage_check::Layer| {
            Finding::new(
                Severity::Warning,
                &problem.in_file(None, it.location),
                &it.file,
            )
        };
        self.warnings.extend(stored.layers.first().map(warning));
        Ok(format!("{:?}, &[{layers}]", stored.name))
    }

    fn entity(&mut self, index: usize, entity: &ContentEntity) -> Result<Statements, String> {
        let mut made = Statements::default();
        let is_root = self.is_prefab && index == 0;
        let or_given = |code: String| match is_root {
            true => format!("match b.given() {{ Some(it) => it, None => {code} }}"),
            false => code,
        };
        let name = entity.name.as_ref();
        made.name = name.map(|it| or_given(format!("::bevy::ecs::name::Name::new({it:?})")));
        for stored in &entity.components {
            // Each would be in the bundle twice.
            let is_name = stored.name == "bevy_ecs::name::Name";
            match self.expressions.write_whole(&stored.value).and_then(|it| {
                if is_name {
                    Err("a name belongs in `name`".to_owned())
                } else {
                    Ok(it)
                }
            }) {
                Ok(code) if stored.value.ty == stored.name => {
                    // As from a file, hooks and observers find the components that stand before their own.
                    let code = or_given(code);
                    match made.after.is_empty() || stored.name.starts_with("bevy_") {
                        true => made.bundle.push(code),
                        false => _ = write!(made.after, " let it = {code}; b.fill({index}, it);"),
                    }
                }
                Ok(code) => _ = write!(made.after, " let it = {code}; b.adapt({index}, it);"),
                Err(why) => {
                    made.after += &format!(" b.reflect({index}, {});", self.reflected(stored, why)?)
                }
            }
        }
        let parent = entity.parent.or((self.is_prefab && index > 0).then_some(0));
        made.bundle
            .extend(parent.map(|it| format!("::bevy::ecs::hierarchy::ChildOf(b.entity({it}))")));
        Ok(made)
    }

    /// The function `build`, and those that it calls.
    fn functions(&mut self, content: &Content) -> Code {
        if content.entities.iter().any(|it| it.is_node) {
            return Err("it changes the nodes of a model".to_owned());
        }
        if content.entities.len() > MOST_ENTITIES {
            return Err(format!("it has more than {MOST_ENTITIES} entities"));
        }
        let entities = content
            .entities
            .iter()
            .enumerate()
            .map(|(index, it)| self.entity(index, it));
        let entities: Vec<_> = entities.collect::<Result<_, _>>()?;
        let (mut code, mut calls) = (String::new(), String::new());
        let mut names = String::new();
        for (
            index,
            Statements {
                name,
                mut bundle,
                after,
            },
        ) in entities.into_iter().enumerate()
        {
            match name {
                // A hook or an observer may read the name of an entity that comes later.
                Some(name) if self.expressions.has_references => {
                    _ = write!(names, " let it = {name}; b.fill({index}, it);");
                }
                name => _ = bundle.splice(..0, name),
            }
            let put = match content.entities[index].parent {
                None if !self.is_prefab => format!("b.top({index}); b.fill({index}, it);"),
                _ if !self.is_prefab || index == 0 || self.expressions.has_references => {
                    format!("b.fill({index}, it);")
                }
                _ => "b.spawn(it);".to_owned(),
            };
            _ = writeln!(
                code,
                "fn entity_{index}(b: &mut {BUILD}::Build) {{ let it = {}; {put}{after} }}",
                tuple(bundle)
            );
            _ = write!(calls, " entity_{index}(b);");
        }
        for stored in &content.resources {
            calls += &match self.expressions.write_whole(&stored.value) {
                Ok(value) => format!(" let it = {value}; b.resource(it);"),
                Err(why) => format!(" b.reflect_resource({});", self.reflected(stored, why)?),
            };
        }
        self.expressions
            .functions
            .iter()
            .for_each(|it| _ = writeln!(code, "{it}"));
        Ok(format!(
            "{code}fn build(b: &mut {BUILD}::Build) {{{names}{calls} }}\n"
        ))
    }
}

/// The contents of a module with the static `BLUEPRINT`.
pub(crate) fn write(
    source: &Source,
    content: &Content,
    catalog: &Catalog,
    findings: &mut Vec<Finding>,
) -> String {
    let Source {
        path,
        name,
        is_prefab,
    } = *source;
    let mut writer = Writer {
        expressions: Expressions::new(catalog, content),
        is_prefab,
        warnings: Vec::new(),
    };
    // That there is none has been said.
    let has_schema = !catalog.schema.types.is_empty();
    let functions = has_schema
        .then(|| writer.functions(content))
        .and_then(|made| {
            let warn = |why| Problem::new(format!("the file is loaded while the game runs: {why}"));
            made.map_err(|why| findings.push(Finding::new(Severity::Warning, &warn(why), path)))
                .ok()
        });
    let (mut ids, mut build) = (Vec::new(), "None");
    if functions.is_some() {
        (ids, build) = (
            content.entities.iter().map(|it| &it.id).collect(),
            "Some(build)",
        );
        for warning in writer.warnings {
            findings.extend(
                Some(warning).filter(|new| findings.iter().all(|it| it.message != new.message)),
            );
        }
    }
    format!(
        "{}pub static BLUEPRINT: {BUILD}::Blueprint = {BUILD}::Blueprint {{ name: {name:?}, path: {path:?}, build: {build}, ids: &{ids:?}, has_references: {}, assets: {} }};\n",
        functions.unwrap_or_default(),
        writer.expressions.has_references,
        writer.expressions.handle_count(),
    )
}
