//! Holds the schema against the source, and knows how generated code names each type.

use std::{
    collections::{HashMap, HashSet},
    path::PathBuf,
};

use backstage_format::{
    names::{crate_of, is_engine_type, shorten},
    schema::{Field, Schema, Shape},
};

use crate::{
    definition::{Definition, Outline, words},
    engine,
    modules::Crate,
};

const PRIMITIVES: &str = "bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize";

pub(crate) struct Catalog {
    pub schema: Schema,
    pub files: Vec<PathBuf>,
    own_crates: Vec<String>,
    definitions: HashMap<String, Definition>,
    /// The names of all those, without their modules.
    idents: HashSet<String>,
    /// The game's types of which the schema has an old picture.
    outdated: HashSet<String>,
}

/// A type's name without its parameters, and those.
fn split(ty: &str) -> (&str, Vec<&str>) {
    let Some((base, list)) = ty.strip_suffix('>').and_then(|it| it.split_once('<')) else {
        return (ty, Vec::new());
    };
    let mut depth = 0;
    let parameters = list.split(|it| {
        depth += i32::from("<([".contains(it)) - i32::from(">)]".contains(it));
        it == ',' && depth == 0
    });
    (base, parameters.map(str::trim).collect())
}

fn members(shape: &Shape) -> Vec<(String, &str)> {
    fn fields<'a>(prefix: &str, all: &'a [Field]) -> Vec<(String, &'a str)> {
        all.iter()
            .map(|it| (format!("{prefix}{}", it.name), it.ty.as_str()))
            .collect()
    }
    match shape {
        Shape::Struct(all) | Shape::TupleStruct(all) => fields("", all),
        Shape::Enum(variants) => (variants.iter())
            .flat_map(|(name, all)| {
                [vec![(name.clone(), "")], fields(&format!("{name}."), all)].concat()
            })
            .collect(),
        _ => Vec::new(),
    }
}

/// The crates whose types do not change under a game, beside those of Bevy that have components.
const STEADY: [&str; 13] = [
    "alloc",
    "backstage_runtime",
    "backstage_scene",
    "bevy_platform",
    "bevy_reflect",
    "core",
    "foldhash",
    "glam",
    "indexmap",
    "smallvec",
    "smol_str",
    "std",
    "uuid",
];

/// Reflection also spells out the parameters that have a default, such as a map's hasher.
fn is_same_type(source: &[String], reflected: &str) -> bool {
    let reflected = words(&shorten(reflected));
    let has_more = reflected
        .iter()
        .any(|it| it.contains("Hash") || it == "AudioPlayer");
    let mut rest = reflected.iter();
    source == reflected
        || (has_more
            && source.first() == reflected.first()
            && source.iter().all(|word| rest.any(|it| it == word)))
}

impl Catalog {
    pub fn new(schema: Schema, crates: &[(String, PathBuf)]) -> Self {
        let (mut definitions, mut files): (HashMap<_, _>, _) =
            (engine::definitions().collect(), Vec::new());
        for (index, (name, root)) in crates.iter().enumerate() {
            let mut read = Crate::read(root, index == 0);
            files.append(&mut read.files);
            let prefix = if index == 0 {
                "crate".to_owned()
            } else {
                format!("::{name}")
            };
            definitions.extend(read.definitions(name, &prefix));
        }
        let mut catalog = Self {
            schema,
            files,
            own_crates: crates.iter().map(|it| it.0.clone()).collect(),
            idents: definitions.keys().map(|it| shorten(it)).collect(),
            definitions,
            outdated: HashSet::new(),
        };
        let own = catalog.schema.types.keys().filter(|it| catalog.is_own(it));
        let outline = |ty: &str| catalog.definitions.get(ty)?.outline.as_ref();
        catalog.outdated = own
            .filter(|ty| !outline(ty).is_some_and(|it| catalog.agrees(ty, it)))
            .cloned()
            .collect();
        catalog
    }

    fn is_own(&self, ty: &str) -> bool {
        self.own_crates.iter().any(|it| it == crate_of(ty))
    }

    fn agrees(&self, ty: &str, outline: &Outline) -> bool {
        let (known, reflects) = (&self.schema.types[ty], |name: &str| {
            outline.reflects.iter().any(|it| it == name)
        });
        let members = members(&known.shape);
        let is_there = |(name, words): &(String, Vec<String>)| {
            members
                .iter()
                .any(|it| it.0 == *name && is_same_type(words, it.1))
        };
        !outline.varies
            && known.has_default == reflects("Default")
            && (reflects("Component") || !self.schema.components.contains_key(ty))
            && members.len() == outline.members.len()
            && outline.members.iter().all(is_there)
    }

    /// Whether the schema is no guide to a type. If it lacks one that exists nowhere, that is a mistake in the file.
    pub fn is_outdated(&self, name: &str) -> bool {
        let base = split(name).0;
        // An array or a tuple belongs to no crate.
        let is_named = base.contains("::") && !base.starts_with(['[', '(', '&']);
        let is_of_a_library = is_named && !self.is_own(base) && !is_engine_type(base);
        if self.schema.types.contains_key(name) {
            // Its source is out of sight, and may have changed since.
            let is_unseen =
                !self.definitions.contains_key(base) && !STEADY.contains(&crate_of(base));
            return self.outdated.contains(name) || is_of_a_library && is_unseen;
        }
        is_of_a_library || self.idents.contains(&shorten(base))
    }

    /// Why generated code cannot name a type.
    pub fn obstacle(&self, ty: &str) -> String {
        let definition = self.definitions.get(split(ty).0);
        let why = match definition {
            Some(it) if it.outline.as_ref().is_some_and(|it| it.varies) => {
                "is generic or only in some builds"
            }
            Some(Definition { path: None, .. }) => {
                "is private; make it `pub(crate)`, with the modules around it"
            }
            None if self.schema.types.contains_key(ty) && !self.is_own(ty) => {
                "is in a crate whose source was not named"
            }
            None if self.schema.types.contains_key(ty) => {
                "is not found in the source, as when it has moved or a macro defines it"
            }
            _ => "is not as the schema has it; open the editor to renew that",
        };
        format!("`{}` {why}", shorten(ty))
    }

    pub fn definition(&self, ty: &str) -> Result<&Definition, String> {
        let found = self
            .definitions
            .get(split(ty).0)
            .filter(|it| it.path.is_some() && !self.outdated.contains(ty));
        found.ok_or_else(|| self.obstacle(ty))
    }

    /// A path for a type that also serves in an expression. Nothing of a file or the schema is in it as it was written.
    pub fn path(&self, ty: &str) -> Result<String, String> {
        let (base, parameters) = split(ty);
        let path = match base.strip_prefix("glam::") {
            _ if PRIMITIVES.split(' ').any(|it| it == ty) => ty.to_owned(),
            _ if ty == "alloc::string::String" => "::std::string::String".to_owned(),
            _ if base == "core::option::Option" => "::core::option::Option".to_owned(),
            Some(name) if name.chars().all(|it| it.is_ascii_alphanumeric()) => {
                format!("::bevy::math::{name}")
            }
            _ => self.definition(ty)?.path.clone().unwrap_or_default(),
        };
        if parameters.is_empty() || base == "core::option::Option" {
            return Ok(path);
        }
        let parameters: Result<Vec<_>, _> = parameters.iter().map(|it| self.path(it)).collect();
        Ok(format!("{path}::<{}>", parameters?.join(", ")))
    }
}
