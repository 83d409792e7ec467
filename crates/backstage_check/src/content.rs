//! What one file brings into the world, with its prefabs and overrides worked in.

use std::collections::{BTreeMap, HashSet};

use backstage_format::{
    Location, Problem, Reference, SceneText, Value,
    expansion::{Part, Source, tree_order},
    names::{shorten, suggestion},
    schema::Storage,
};

use crate::{
    AssetKey, Base, Checker, Data, Finding, Severity, Typed,
    lookup::Kind,
    reader::{Reader, Surroundings},
};

const MESH: &str = "bevy_mesh::mesh::Mesh";
const MOST_ASSET_CHAIN: usize = 16;

/// What one record says about a value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layer {
    /// Its text.
    pub text: String,
    /// Each id of an entity in it, and what that is in the scene.
    pub entities: Vec<(String, String)>,
    /// The asset path of its file.
    pub file: String,
    /// Its place there.
    pub location: Option<Location>,
}

/// A component or a resource.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stored {
    /// The full name of its type, or the file's name for it if the schema does not know it.
    pub name: String,
    /// Its value, which is an adapter's description if its type is not `name`.
    pub value: Typed,
    /// The texts that make it up, each overriding those before it.
    pub layers: Vec<Layer>,
}

/// One entity of a [`Content`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContentEntity {
    /// Its id in the scene.
    pub id: String,
    /// Its `Name`.
    pub name: Option<String>,
    /// The index of its parent.
    pub parent: Option<usize>,
    /// Whether it stands for the node of a model.
    pub is_node: bool,
    /// Its components, in file order.
    pub components: Vec<Stored>,
}

/// What a file brings.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Content {
    /// Parents first, and a prefab's root before all.
    pub entities: Vec<ContentEntity>,
    /// Those of its world file included.
    pub resources: Vec<Stored>,
    /// The embedded assets that they use.
    pub assets: BTreeMap<AssetKey, Typed>,
    /// What is wrong, also in the files that it uses.
    pub findings: Vec<Finding>,
}

/// The text that a value stands in.
#[derive(Clone, Copy)]
struct Home<'a> {
    path: &'a str,
    text: &'a SceneText,
    source: Option<&'a Source<()>>,
    record: Option<&'a str>,
    /// How many embedded assets lead here.
    depth: usize,
}

pub(crate) struct Gatherer<'a> {
    checker: &'a Checker<'a>,
    /// The file that is being checked.
    path: &'a str,
    ids: HashSet<&'a str>,
    pub content: Content,
}

struct Around<'a, 'g> {
    gatherer: &'a mut Gatherer<'g>,
    home: Home<'a>,
}

impl Surroundings for Around<'_, '_> {
    fn entity(&mut self, id: &str) -> Result<String, String> {
        let in_scene = self
            .home
            .source
            .map_or_else(|| id.to_owned(), |it| it.id_in_scene(id));
        // An override may yet mend what a prefab says.
        let is_inherited = self.home.source.is_some()
            && self.home.path != self.gatherer.path
            && self.home.depth == 0;
        let is_there = is_inherited || self.gatherer.ids.contains(&*in_scene);
        is_there
            .then_some(in_scene)
            .ok_or_else(|| format!("the scene has no entity with the id `{id}`"))
    }

    fn file(&mut self, path: &str) -> Result<(), String> {
        self.gatherer.checker.find_file(path).map(drop)
    }

    fn embedded(&mut self, id: &str, asset_type: &str) -> Result<Data, String> {
        let (home, checker) = (self.home, self.gatherer.checker);
        let Some(asset) = home.text.asset(id) else {
            let hint = suggestion(id, home.text.assets().take(1000).map(|it| it.id()));
            return Err(format!("the file has no asset `{id}`{hint}"));
        };
        let (given, needed) = (asset.type_name(), shorten(asset_type));
        if shorten(home.text.full_type_name(given).unwrap_or(given)) != needed {
            return Err(format!("the asset `{id}` is a `{given}`, not a `{needed}`"));
        }
        if home.depth == MOST_ASSET_CHAIN {
            return Err(format!(
                "embedded assets refer to each other in a circle, or more than {MOST_ASSET_CHAIN} deep"
            ));
        }
        let key = (home.path.to_owned(), id.to_owned());
        if !self.gatherer.content.assets.contains_key(&key) {
            let ty = match asset_type {
                MESH if asset.value().starts_with("Vertices") => {
                    "backstage_scene::assets::mesh::Vertices"
                }
                MESH => "backstage_scene::assets::shape::Shape",
                _ if checker.types.schema.assets.contains_key(asset_type)
                    || checker.is_outdated(asset_type) =>
                {
                    asset_type
                }
                _ => {
                    return Err(format!(
                        "a `{needed}` is not a reflected asset; load it from a file"
                    ));
                }
            };
            let (inner, title) = (
                Home {
                    depth: home.depth + 1,
                    ..home
                },
                format!("the asset `{id}`"),
            );
            let read = self
                .gatherer
                .value(inner, &title, asset.value(), Start::Whole(ty), &|it| {
                    asset.locate(it)
                });
            self.gatherer.content.assets.insert(key.clone(), read);
        }
        Ok(Data::Embedded(key))
    }

    fn is_outdated(&self, ty: &str) -> bool {
        self.gatherer.checker.is_outdated(ty)
    }
}

enum Start<'a> {
    Whole(&'a str),
    Over(Typed),
}

type Locate<'a> = &'a dyn Fn(usize) -> Option<Location>;

impl<'a> Gatherer<'a> {
    pub fn new(checker: &'a Checker<'a>, path: &'a str) -> Self {
        Self {
            checker,
            path,
            ids: HashSet::new(),
            content: Content::default(),
        }
    }

    fn report(
        &mut self,
        home: Home,
        severity: Severity,
        location: Option<Location>,
        message: String,
    ) {
        self.content.findings.push(Finding {
            severity,
            file: home.path.to_owned(),
            location,
            message,
            record: home.record.map(String::from),
        });
    }

    pub fn report_all(&mut self, path: &str, problems: impl IntoIterator<Item = Problem>) {
        let findings = problems
            .into_iter()
            .map(|it| Finding::new(Severity::Error, &it, path));
        self.content.findings.extend(findings);
    }

    fn value(
        &mut self,
        home: Home,
        title: &str,
        text: &str,
        start: Start,
        locate: Locate,
    ) -> Typed {
        let ty = match &start {
            Start::Whole(ty) => (*ty).to_owned(),
            Start::Over(below) => below.ty.clone(),
        };
        let Ok(value) = Value::parse(text) else {
            return Typed {
                ty,
                data: Data::Unknown,
            };
        };
        let schema = &self.checker.types.schema;
        let surroundings = &mut Around {
            gatherer: self,
            home,
        };
        let mut reader = Reader {
            schema,
            surroundings,
            faults: Vec::new(),
        };
        let read = match start {
            Start::Whole(ty) => reader.read(&value, ty),
            Start::Over(below) => reader.patch(&value, below),
        };
        reader.check_references(&value);
        let mut faults = reader.faults;
        faults.extend(read.clone().err().map(|it| (Severity::Error, it)));
        for (severity, (offset, message)) in faults {
            self.report(
                home,
                severity,
                locate(offset),
                format!("{title}: {message}"),
            );
        }
        read.unwrap_or(Typed {
            ty,
            data: Data::Unknown,
        })
    }

    /// The full name of what a file names, and the type of its value. None if that is an error.
    fn find(
        &mut self,
        home: Home,
        kind: Kind,
        name: &str,
        location: Option<Location>,
    ) -> Option<(String, String)> {
        let declared = home.text.full_type_name(name).unwrap_or(name);
        let why = match self.checker.types.find(kind, declared) {
            Ok((full, Storage::Plain)) => return Some((full.clone(), full.clone())),
            Ok((full, Storage::Adapted(description))) => {
                return Some((full.clone(), description.clone()));
            }
            Ok(_) => format!(
                "`{name}`: it is computed while the game runs, so it does not belong in a file"
            ),
            Err(_) if self.checker.is_outdated(declared) => {
                return Some((declared.to_owned(), declared.to_owned()));
            }
            Err(why) => why,
        };
        self.report(home, Severity::Error, location, why);
        None
    }

    fn stored(
        &mut self,
        home: Home,
        (name, ty): (String, String),
        text: &str,
        below: Option<Stored>,
        locate: Locate,
    ) -> Stored {
        let (start, mut layers) = below.map_or((Start::Whole(&ty), Vec::new()), |it| {
            (Start::Over(it.value), it.layers)
        });
        let value = self.value(home, &format!("`{}`", shorten(&name)), text, start, locate);
        let in_scene = |id: String| {
            (
                id.clone(),
                home.source
                    .map_or_else(|| id.clone(), |it| it.id_in_scene(&id)),
            )
        };
        layers.push(Layer {
            text: text.to_owned(),
            entities: Reference::Entity
                .ids(text)
                .into_iter()
                .map(in_scene)
                .collect(),
            file: home.path.to_owned(),
            location: locate(0),
        });
        Stored {
            name,
            value,
            layers,
        }
    }

    /// `is_patch` says that the entity exists already, so that no field has to be given.
    fn components(
        &mut self,
        path: &str,
        text: &SceneText,
        part: &Part<()>,
        is_patch: bool,
    ) -> Vec<Stored> {
        let mut all = Vec::<Stored>::new();
        for (source, record) in part.layers() {
            let (path, text) = source.map_or((path, text), |it| (&it.file.path, &it.file.text));
            let home = Home {
                path,
                text,
                source,
                record: Some(record.id()),
                depth: 0,
            };
            let (removed, mut given) = (
                record.without().iter().map(|it| (it.as_str(), None)),
                Vec::new(),
            );
            for (name, value) in removed.chain(record.components().map(|it| (it.0, Some(it.1)))) {
                let locate = |offset| record.locate(name, offset).or(record.location());
                // The name stands just before its value.
                let at_name = locate(0).map(|it| Location {
                    column: it
                        .column
                        .checked_sub(name.chars().count() + 4)
                        .filter(|it| *it > 0 && value.is_some())
                        .unwrap_or(it.column),
                    ..it
                });
                let Some(found) = self.find(home, Kind::Component, name, at_name) else {
                    continue;
                };
                let known = all.iter().position(|it| {
                    it.name == found.0
                        || (!it.name.contains("::") || !found.0.contains("::"))
                            && shorten(&it.name) == shorten(&found.0)
                });
                let below = known
                    .map(|it| all.remove(it))
                    .filter(|it| !given.contains(&it.name));
                let anything = || Stored {
                    name: found.0.clone(),
                    value: Typed {
                        ty: found.1.clone(),
                        data: Data::Fields(Base::Outer, Vec::new()),
                    },
                    layers: Vec::new(),
                };
                let below = below.or_else(|| is_patch.then(anything));
                if let Some(value) = value {
                    given.push(found.0.clone());
                    let stored = self.stored(home, found, value, below, &locate);
                    all.insert(known.unwrap_or(all.len()), stored);
                }
            }
        }
        all
    }

    /// For a reference that a part inherits and keeps, and that leads to no entity of the scene.
    fn lost_reference(
        &self,
        text: &SceneText,
        part: &Part<()>,
        stored: &Stored,
    ) -> Option<Problem> {
        let inherited = stored.layers.iter().filter(|it| it.file != self.path);
        let (_, id) = inherited.flat_map(|it| &it.entities).find(|(_, id)| {
            let is_kept = stored.value.names(id) || stored.layers.len() == 1;
            is_kept && !self.ids.contains(&**id)
        })?;
        let why = format!(
            "`{}` of `{}`: the scene has no entity with the id `{id}`, which its prefab refers to",
            shorten(&stored.name),
            part.id()
        );
        let location = text.owner(part.id()).and_then(|it| it.location());
        Some(
            Problem::new(why)
                .at(part.id(), None)
                .in_file(Some(self.path), location),
        )
    }

    pub fn entities(
        &mut self,
        path: &str,
        text: &SceneText,
        parts: &'a [Part<()>],
        are_tweaks: bool,
    ) {
        self.ids.extend(parts.iter().map(Part::id));
        let (mut problems, mut indices) = (Vec::new(), vec![0; parts.len()]);
        for (index, parent) in tree_order(parts, &mut problems) {
            let (part, is_node) = (&parts[index], parts[index].node().is_some());
            indices[index] = self.content.entities.len();
            let entity = ContentEntity {
                id: part.id().to_owned(),
                name: part.name().map(String::from),
                parent: parent.map(|it| indices[it]),
                is_node,
                components: self.components(path, text, part, is_node || are_tweaks),
            };
            for stored in &entity.components {
                problems.extend(self.lost_reference(text, part, stored));
            }
            self.content.entities.push(entity);
        }
        self.report_all(path, problems);
    }

    pub fn resources(&mut self, path: &str, text: &SceneText) {
        let home = Home {
            path,
            text,
            source: None,
            record: None,
            depth: 0,
        };
        for (name, value) in text.resources() {
            let locate = |offset| text.locate_resource(name, offset);
            if let Some(found) = self.find(home, Kind::Resource, name, locate(0)) {
                let stored = self.stored(home, found, value, None, &locate);
                self.content.resources.retain(|it| it.name != stored.name);
                self.content.resources.push(stored);
            }
        }
    }

    /// For a file that consists of one asset.
    pub fn asset(&mut self, path: &str, text: &SceneText) {
        let home = Home {
            path,
            text,
            source: None,
            record: None,
            depth: 0,
        };
        let (locate, assets) = (
            |it| text.locate_asset_value(it),
            &self.checker.types.schema.assets,
        );
        let Some((name, value)) = text.asset_value(None) else {
            return self.report(
                home,
                Severity::Error,
                None,
                "the file holds no asset; it needs `type` and `value`".into(),
            );
        };
        let short = shorten(name);
        match assets
            .iter()
            .find(|it| it.1.is_some() && shorten(it.0) == short)
        {
            Some((ty, _)) => {
                _ = self.value(
                    home,
                    &format!("`{short}`"),
                    value,
                    Start::Whole(ty),
                    &locate,
                )
            }
            None if self.checker.is_outdated(name) => {}
            None => {
                let names: Vec<_> = assets.keys().map(|it| shorten(it)).collect();
                let hint = suggestion(&short, names.iter().map(String::as_str));
                self.report(
                    home,
                    Severity::Error,
                    locate(0),
                    format!("no asset `{name}` is registered{hint}"),
                );
            }
        }
    }
}
