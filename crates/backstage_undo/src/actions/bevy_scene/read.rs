//! Reading a `.scn.ron` one component at a time, since Bevy's own reader gives up at the first
//! that it does not know.

use std::{any::TypeId, collections::HashMap};

use backstage_format::{Item, Value, ValueKind};
use backstage_scene::ComponentType;
use bevy::{ecs::entity::EntityHashSet, prelude::*};

use super::values::{deserialize, is_relationship_target};

const EXAMPLE: &str = "a Bevy scene looks like `(resources: {}, entities: {1: (components: {})})`";

/// An entity of the file.
pub(super) struct Source {
    /// Its id in the file.
    pub id: Entity,
    /// The file, line and column, for messages.
    pub place: String,
    pub parent: Option<Entity>,
    pub children: Vec<Entity>,
    pub components: Vec<Part>,
}

pub(super) struct Part {
    pub kind: ComponentType,
    pub value: Box<dyn Reflect>,
    pub place: String,
}

/// The entities of a file, in its order. What cannot be read of them goes to `left_out`.
pub(super) fn read(
    world: &mut World,
    path: &str,
    bytes: &[u8],
    left_out: &mut Vec<String>,
) -> Result<Vec<Source>, String> {
    let refuse = |error: backstage_format::FormatError| {
        format!(
            "{path}:{}:{}: {}",
            error.line(),
            error.column(),
            error.kind()
        )
    };
    let text = backstage_format::decode(bytes).map_err(refuse)?;
    let root = Value::parse(&text).map_err(refuse)?;
    let extensions = ron::Deserializer::from_str(&text).map(|it| it.extensions());
    let line_ends = text.match_indices('\n').map(|(at, _)| at + 1);
    let mut reader = Reader {
        world,
        path,
        text: &text,
        line_starts: std::iter::once(0).chain(line_ends).collect(),
        options: ron::Options::default()
            .with_default_extension(extensions.unwrap_or(ron::extensions::Extensions::empty())),
        kinds: HashMap::new(),
        left_out,
    };
    reader.scene(&root)
}

struct Reader<'a> {
    world: &'a mut World,
    path: &'a str,
    text: &'a str,
    line_starts: Vec<usize>,
    options: ron::Options,
    /// What each type name stands for. `None` is a component that is computed from others.
    kinds: HashMap<String, Result<Option<ComponentType>, String>>,
    left_out: &'a mut Vec<String>,
}

impl Reader<'_> {
    fn scene(&mut self, root: &Value) -> Result<Vec<Source>, String> {
        let entities = self.map(root, "entities")?;
        for resource in root.get("resources").map_or(&[][..], Value::items) {
            let (place, name) = (
                self.place_of(resource),
                resource.label().unwrap_or_default(),
            );
            self.left_out.push(format!(
                "{place}: `{name}` is a resource, and only entities are imported"
            ));
        }
        let (mut sources, mut seen) = (Vec::new(), EntityHashSet::new());
        for item in entities {
            let (place, key) = (self.place_of(item), item.label().unwrap_or_default());
            let id: Entity = ron::from_str(&key)
                .map_err(|_| format!("{place}: `{key}` is not the number of an entity"))?;
            if !seen.insert(id) {
                return Err(format!(
                    "{place}: the entity `{key}` is given twice; renumber one"
                ));
            }
            let mut source = Source {
                id,
                place,
                parent: None,
                children: Vec::new(),
                components: Vec::new(),
            };
            for component in self.map(item.value(), "components")? {
                if let Err(why) = self.component(component, &mut source) {
                    self.left_out.push(why);
                }
            }
            sources.push(source);
        }
        Ok(sources)
    }

    fn map<'v, 't>(&self, holder: &'v Value<'t>, field: &str) -> Result<&'v [Item<'t>], String> {
        match holder.get(field) {
            Some(map) if map.kind() == ValueKind::Map => Ok(map.items()),
            other => {
                let place = self.place(other.unwrap_or(holder).offset());
                Err(format!(
                    "{place}: expected `{field}` as a map in braces; {EXAMPLE}"
                ))
            }
        }
    }

    fn component(&mut self, item: &Item, source: &mut Source) -> Result<(), String> {
        let (place, name) = (self.place_of(item), item.label().unwrap_or_default());
        let world = &mut *self.world;
        let kind = (self.kinds.entry(name.to_string())).or_insert_with(|| importable(world, &name));
        let Some(kind) = kind.clone().map_err(|why| format!("{place}: {why}"))? else {
            return Ok(());
        };
        let (short, types) = (
            kind.short_name(),
            self.world.resource::<AppTypeRegistry>().read(),
        );
        if source.components.iter().any(|it| it.kind == kind) {
            return Err(format!(
                "{place}: `{short}` is given twice, and the first counts"
            ));
        }
        let registration = (types
            .get(kind.type_id())
            .filter(|_| kind.value_type_id() == kind.type_id()))
        .ok_or_else(|| format!("{place}: `{short}` has an adapter, so it cannot be imported"))?;
        let written = item.value();
        let value =
            deserialize(written.text(), &self.options, registration, &types).map_err(|error| {
                let start = error.span.start;
                let lines = written
                    .text()
                    .split_inclusive('\n')
                    .take(start.line.saturating_sub(1));
                let line: usize = lines.map(str::len).sum();
                let before = written.text()[line..]
                    .chars()
                    .take(start.col.saturating_sub(1));
                let offset = written.offset() + line + before.map(char::len_utf8).sum::<usize>();
                format!("{}: `{short}`: {}", self.place(offset), error.code)
            })?;
        if let Some(child_of) = value.downcast_ref::<ChildOf>() {
            source.parent = Some(child_of.parent());
        } else if let Some(children) = value.downcast_ref::<Children>() {
            source.children = children.to_vec();
        } else {
            source.components.push(Part { kind, value, place });
        }
        Ok(())
    }

    fn place_of(&self, item: &Item) -> String {
        self.place(item.key().unwrap_or(item.value()).offset())
    }

    fn place(&self, offset: usize) -> String {
        let line = self.line_starts.partition_point(|start| *start <= offset);
        let column = self.text[self.line_starts[line - 1]..offset]
            .chars()
            .count()
            + 1;
        format!("{}:{line}:{column}", self.path)
    }
}

fn importable(world: &mut World, name: &str) -> Result<Option<ComponentType>, String> {
    // The type may have moved to another module, but a game's type never turns into one of Bevy's.
    let moved = ComponentType::by_name(world, &ShortName(name).to_string()).ok();
    let moved = moved.filter(|it| it.full_name().starts_with("bevy_") == name.starts_with("bevy_"));
    let kind = (ComponentType::by_name(world, name).or_else(|problem| moved.ok_or(problem)))
        .map_err(|problem| problem.to_string())?;
    if [TypeId::of::<ChildOf>(), TypeId::of::<Children>()].contains(&kind.type_id()) {
        return Ok(Some(kind));
    }
    let types = world.resource::<AppTypeRegistry>().clone();
    let component = types
        .read()
        .get_type_data::<ReflectComponent>(kind.type_id())
        .cloned();
    let id = component.map(|it| it.register_component(world));
    let is_computed = kind.is_derived() || id.is_some_and(|it| is_relationship_target(world, it));
    Ok((!is_computed).then_some(kind))
}
