//! From a value to the Rust expression that makes it.
//!
//! Text from a file only ever appears as a string literal. An error says why a value needs reflection.

use std::collections::HashMap;

use backstage_check::{AssetKey, Base, Content, Data, Typed};
use backstage_format::{
    Value,
    names::shorten,
    schema::{Shape, is_option, is_vector},
};

use crate::{catalog::Catalog, modules::escaped};

pub(crate) const BUILD: &str = "::backstage_runtime::scene::typed::build";
const DEFAULT: &str = "::core::default::Default::default()";
/// Rapier's sets of flags, whose one field is private.
const FLAGS: [&str; 5] = [
    "ActiveCollisionTypes",
    "ActiveEvents",
    "ActiveHooks",
    "Group",
    "LockedAxes",
];

pub(crate) type Code = Result<String, String>;

#[derive(Clone, PartialEq, Eq)]
enum Handle {
    File(String, String),
    Embedded(AssetKey),
}

pub(crate) struct Expressions<'a> {
    catalog: &'a Catalog,
    content: &'a Content,
    indices: HashMap<&'a str, usize>,
    handles: Vec<Handle>,
    /// One for each embedded asset.
    pub functions: Vec<String>,
    pub has_references: bool,
}

/// The schema is a file too.
fn member(name: &str) -> Code {
    let is_word = !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || it == '_');
    is_word
        .then(|| escaped(name))
        .ok_or_else(|| "the schema is damaged".to_owned())
}

impl<'a> Expressions<'a> {
    pub fn new(catalog: &'a Catalog, content: &'a Content) -> Self {
        Self {
            catalog,
            content,
            indices: content
                .entities
                .iter()
                .enumerate()
                .map(|(index, it)| (it.id.as_str(), index))
                .collect(),
            handles: Vec::new(),
            functions: Vec::new(),
            has_references: false,
        }
    }

    pub fn handle_count(&self) -> usize {
        self.handles.len()
    }

    pub fn entity_index(&mut self, id: &str) -> Option<usize> {
        self.has_references = true;
        self.indices.get(id).copied()
    }

    /// For a component or a resource, whose type nothing around it gives away.
    pub fn write_whole(&mut self, value: &Typed) -> Code {
        if matches!(value.data, Data::Default) {
            self.catalog.path(&value.ty)?;
        }
        self.write(value)
    }

    pub fn write(&mut self, value: &Typed) -> Code {
        let ty = value.ty.as_str();
        Ok(match &value.data {
            Data::Unknown => return Err(self.catalog.obstacle(ty)),
            Data::Default if is_option(ty) => "::core::option::Option::None".to_owned(),
            Data::Default => self.catalog.path(ty).map_or_else(
                |_| DEFAULT.to_owned(),
                |it| format!("<{it} as ::core::default::Default>::default()"),
            ),
            Data::Literal(text) if ty == "bool" => text.clone(),
            Data::Literal(text) => format!("{text}_{}", self.catalog.path(ty)?),
            Data::Text(text) => format!("::std::string::String::from({text:?})"),
            Data::Opaque(text) => opaque(ty, text)
                .ok_or_else(|| format!("a `{}` is read by its own serde", shorten(ty)))?,
            Data::Entity(id) => match id.as_ref().and_then(|it| self.entity_index(it)) {
                Some(index) => format!("b.entity({index})"),
                None => "::bevy::ecs::entity::Entity::PLACEHOLDER".to_owned(),
            },
            Data::File(path) => format!(
                "b.file({}, {path:?})",
                self.slot(Handle::File(ty.to_owned(), path.clone()))
            ),
            Data::Embedded(key) => self.embedded(key)?,
            Data::Uuid(bits) => format!(
                "::bevy::asset::Handle::Uuid(::bevy::asset::uuid::Uuid::from_u128({bits:#x}), ::core::marker::PhantomData)"
            ),
            Data::Fields(base, fields) => self.structure(ty, *base, fields)?,
            Data::Variant(name, fields) => {
                if !is_option(ty) && self.catalog.definition(ty)?.hidden.contains(name) {
                    return Err(format!(
                        "`{}::{name}` has fields that reflection does not see",
                        shorten(ty)
                    ));
                }
                let path = format!("{}::{}", self.catalog.path(ty)?, member(name)?);
                self.literal(&path, fields, &[])?
            }
            Data::Items(items) => {
                let list = self.list(items)?;
                match self.catalog.schema.types.get(ty).map(|it| &it.shape) {
                    Some(Shape::Array(..)) => format!("[{list}]"),
                    _ if ty.starts_with("alloc::vec::Vec<") => format!("::std::vec![{list}]"),
                    _ => collected(&list),
                }
            }
            Data::Pairs(pairs) => {
                let pairs = pairs.iter().map(|(key, value)| {
                    Ok(format!("({}, {})", self.write(key)?, self.write(value)?))
                });
                collected(&pairs.collect::<Result<Vec<_>, String>>()?.join(", "))
            }
        })
    }

    fn list<'t>(&mut self, values: impl IntoIterator<Item = &'t Typed>) -> Code {
        Ok(values
            .into_iter()
            .map(|it| self.write(it))
            .collect::<Result<Vec<_>, _>>()?
            .join(", "))
    }

    fn slot(&mut self, handle: Handle) -> usize {
        self.handles
            .iter()
            .position(|it| *it == handle)
            .unwrap_or_else(|| {
                self.handles.push(handle);
                self.handles.len() - 1
            })
    }

    fn embedded(&mut self, key: &AssetKey) -> Code {
        let asset = self
            .content
            .assets
            .get(key)
            .ok_or("an embedded asset is missing")?;
        let (known, result) = (self.handles.len(), self.catalog.path(&asset.ty)?);
        let slot = self.slot(Handle::Embedded(key.clone()));
        if slot == known {
            let body = self.write(asset)?;
            self.functions.push(format!(
                "fn asset_{slot}(b: &mut {BUILD}::Build) -> {result} {{ {body} }}"
            ));
        }
        let method = match asset.ty.as_str() {
            "backstage_scene::assets::shape::Shape" => "shape",
            "backstage_scene::assets::mesh::Vertices" => "vertices",
            _ => "embedded",
        };
        Ok(format!("b.{method}({slot}, asset_{slot})"))
    }

    fn structure(&mut self, ty: &str, base: Base, fields: &[(String, Typed)]) -> Code {
        let shape = self.catalog.schema.types.get(ty).map(|it| &it.shape);
        if let Some(Shape::Tuple(_)) = shape {
            return self.list(fields.iter().map(|it| &it.1)).map(|it| {
                if it.is_empty() {
                    "()".to_owned()
                } else {
                    format!("({it},)")
                }
            });
        }
        let path = self.catalog.path(ty)?;
        match (base, fields) {
            (Base::Nothing, _) if is_vector(ty) => {
                let ordered =
                    ["x", "y", "z", "w"].map(|axis| fields.iter().find(|it| it.0 == axis));
                let maker = if ty.contains("Quat") {
                    "from_xyzw"
                } else {
                    "new"
                };
                Ok(format!(
                    "{path}::{maker}({})",
                    self.list(ordered.into_iter().flatten().map(|it| &it.1))?
                ))
            }
            (Base::Nothing, [(_, bits)])
                if ty.starts_with("bevy_rapier3d::") && FLAGS.contains(&&*shorten(ty)) =>
            {
                Ok(format!("{path}::from_bits_retain({})", self.write(bits)?))
            }
            (
                Base::Nothing,
                [
                    (
                        _,
                        Typed {
                            data: Data::Items(tags),
                            ..
                        },
                    ),
                ],
            ) if ty == "backstage_runtime::tags::Tags" => {
                let inserts = tags
                    .iter()
                    .map(|it| Ok(format!("it.insert({}); ", self.write(it)?)));
                Ok(format!(
                    "{{ let mut it: {path} = {DEFAULT}; {}it }}",
                    inserts.collect::<Code>()?
                ))
            }
            (Base::Nothing, _) => {
                let definition = self.catalog.definition(ty)?;
                if definition.is_closed {
                    return Err(format!(
                        "`{}` has private fields and no `#[reflect(Default)]`",
                        shorten(ty)
                    ));
                }
                self.literal(&path, fields, &definition.ignored)
            }
            (Base::Default, _) => Ok(format!(
                "{{ let mut it: {path} = {DEFAULT}; {}it }}",
                self.assignments("it", ty, fields)?
            )),
            (Base::Outer, _) => Err("it overrides a value that only the game knows".to_owned()),
        }
    }

    /// Braces serve for every kind of struct and variant.
    fn literal(&mut self, path: &str, fields: &[(String, Typed)], ignored: &[String]) -> Code {
        let given = fields
            .iter()
            .map(|(name, it)| Ok(format!("{}: {}", member(name)?, self.write(it)?)));
        let all = given.chain(
            ignored
                .iter()
                .map(|it| Ok(format!("{}: {DEFAULT}", member(it)?))),
        );
        Ok(format!(
            "{path} {{ {} }}",
            all.collect::<Result<Vec<_>, String>>()?.join(", ")
        ))
    }

    fn assignments(&mut self, place: &str, ty: &str, fields: &[(String, Typed)]) -> Code {
        let mut code = String::new();
        for (name, value) in fields {
            if !ty.starts_with("glam::") && self.catalog.definition(ty)?.hidden.contains(name) {
                return Err(format!(
                    "the field `{name}` of `{}` is private; make it `pub(crate)`",
                    shorten(ty)
                ));
            }
            let place = format!("{place}.{}", member(name)?);
            code += &match &value.data {
                Data::Fields(Base::Outer, inner) => self.assignments(&place, &value.ty, inner)?,
                _ => format!("{place} = {}; ", self.write(value)?),
            };
            if name == "rotation" && ty == "bevy_transform::components::transform::Transform" {
                code += &format!("{place} = {BUILD}::unit({place}); ");
            }
        }
        Ok(code)
    }
}

fn collected(list: &str) -> String {
    match list {
        "" => DEFAULT.to_owned(),
        _ => format!("::core::iter::FromIterator::from_iter([{list}])"),
    }
}

/// The opaque types of the standard library that games often have.
fn opaque(ty: &str, text: &str) -> Option<String> {
    let value = Value::parse(text).ok()?;
    let scalar = |name: &str, ty: &str| match ty {
        "f32" => Some(format!(
            "{:?}_f32",
            value
                .get(name)?
                .as_float::<f32>()
                .filter(|it| it.is_finite())?
        )),
        "u32" => Some(format!(
            "{}_u32",
            value.get(name)?.text().parse::<u32>().ok()?
        )),
        "u64" => Some(format!(
            "{}_u64",
            value.get(name)?.text().parse::<u64>().ok()?
        )),
        _ => None,
    };
    Some(
        match ty.trim_end_matches('>').split_once('<').unwrap_or((ty, "")) {
            ("alloc::borrow::Cow", "str") => {
                format!("::std::borrow::Cow::Borrowed({:?})", value.as_str()?)
            }
            ("std::path::PathBuf", _) => {
                format!("::std::path::PathBuf::from({:?})", value.as_str()?)
            }
            ("core::time::Duration", _) => {
                let (seconds, nanos) = (scalar("secs", "u64")?, scalar("nanos", "u32")?);
                format!(
                    "::core::time::Duration::from_secs({seconds}).saturating_add(::core::time::Duration::from_nanos({nanos} as u64))"
                )
            }
            ("core::ops::Range", of) => format!("{}..{}", scalar("start", of)?, scalar("end", of)?),
            ("core::ops::RangeInclusive", of) => {
                format!("{}..={}", scalar("start", of)?, scalar("end", of)?)
            }
            _ => return None,
        },
    )
}
