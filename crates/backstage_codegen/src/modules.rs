//! Reads a crate's modules, and finds a path to each of its types that generated code may use.
//!
//! Reflection names a type by the module that defines it, which is often private.

use std::{
    collections::{BTreeMap, VecDeque},
    fs,
    path::{Path, PathBuf},
};

use syn::{Item, UseTree, Visibility};

use crate::definition::{Definition, has, plain, words_in};

/// `#[path]` can make a module contain itself.
const DEEPEST: usize = 64;

/// The names of a module and those around it, outermost first.
type Module = Vec<String>;

#[derive(Clone, PartialEq, Eq)]
struct Binding {
    /// Where the module or the type is defined.
    target: Module,
    is_visible: bool,
}

struct Import {
    into: Module,
    path: Vec<String>,
    /// None for a glob.
    name: Option<String>,
    is_visible: bool,
}

pub(crate) struct Crate {
    /// Whether the generated code is a part of it.
    is_local: bool,
    names: BTreeMap<Module, BTreeMap<String, Binding>>,
    imports: Vec<Import>,
    types: BTreeMap<Module, Definition>,
    pub files: Vec<PathBuf>,
}

fn child(module: &[String], name: &str) -> Module {
    [module, &[name.to_owned()]].concat()
}

/// A name as Rust source spells it.
pub(crate) fn escaped(name: &str) -> String {
    let is_plain = name.starts_with(|it: char| it.is_ascii_digit())
        || (name != "gen" && syn::parse_str::<syn::Ident>(name).is_ok());
    if is_plain {
        name.to_owned()
    } else {
        format!("r#{name}")
    }
}

impl Crate {
    /// A file that is missing or has a syntax error has no types. The compiler says what is wrong with it.
    pub fn read(root: &Path, is_local: bool) -> Self {
        let mut read = Self {
            is_local,
            names: BTreeMap::new(),
            imports: Vec::new(),
            types: BTreeMap::new(),
            files: Vec::new(),
        };
        read.add_file(root, root.parent().unwrap_or(root), &[], false);
        while read.follow_imports() {}
        read
    }

    fn is_visible(&self, visibility: &Visibility, module: &[String]) -> bool {
        match visibility {
            Visibility::Public(_) => true,
            Visibility::Restricted(to) if to.path.is_ident("crate") => self.is_local,
            Visibility::Restricted(to) => {
                self.is_local && to.path.is_ident("super") && module.len() == 1
            }
            Visibility::Inherited => self.is_local && module.is_empty(),
        }
    }

    fn add_file(&mut self, file: &Path, folder: &Path, module: &[String], is_conditional: bool) {
        if let Ok(text) = fs::read_to_string(file) {
            self.files.push(file.to_owned());
            if let Ok(parsed) = syn::parse_file(&text) {
                let is_conditional = is_conditional || has(&parsed.attrs, "cfg");
                self.add_items(
                    &parsed.items,
                    [file.parent().unwrap_or(folder), folder],
                    module,
                    is_conditional,
                );
            }
        }
    }

    /// `#[path]` starts from the first of `folders`, and other modules are in the second.
    fn add_items(
        &mut self,
        items: &[Item],
        folders: [&Path; 2],
        module: &[String],
        is_conditional: bool,
    ) {
        self.names.entry(module.to_vec()).or_default();
        for item in items {
            let (ident, visibility, definition) = match item {
                Item::Struct(it) => {
                    let definition =
                        Definition::of_struct(it, self.is_local, |it| self.is_visible(it, module));
                    (&it.ident, &it.vis, Some(definition))
                }
                Item::Enum(it) => (
                    &it.ident,
                    &it.vis,
                    Some(Definition::of_enum(it, self.is_local)),
                ),
                Item::Mod(it)
                    if module.len() < DEEPEST && words_in(&it.attrs, "cfg") != ["test"] =>
                {
                    self.add_module(it, folders, module, is_conditional || has(&it.attrs, "cfg"));
                    (&it.ident, &it.vis, None)
                }
                Item::Use(it)
                    if it.leading_colon.is_none() && !(self.is_local && has(&it.attrs, "cfg")) =>
                {
                    self.add_use(
                        &it.tree,
                        Vec::new(),
                        module,
                        self.is_visible(&it.vis, module),
                    );
                    continue;
                }
                _ => continue,
            };
            let (target, is_visible) = (
                child(module, &plain(ident)),
                self.is_visible(visibility, module),
            );
            if let Some(mut definition) = definition {
                definition
                    .outline
                    .iter_mut()
                    .for_each(|it| it.varies |= is_conditional);
                self.types.insert(target.clone(), definition);
            }
            self.names
                .entry(module.to_vec())
                .or_default()
                .insert(plain(ident), Binding { target, is_visible });
        }
    }

    fn add_module(
        &mut self,
        item: &syn::ItemMod,
        [beside, below]: [&Path; 2],
        outer: &[String],
        is_conditional: bool,
    ) {
        let name = plain(&item.ident);
        let (module, folder) = (child(outer, &name), below.join(&name));
        let paths = item.attrs.iter().filter(|it| it.path().is_ident("path"));
        let given = paths
            .filter_map(|it| it.meta.require_name_value().ok())
            .find_map(|it| match &it.value {
                syn::Expr::Lit(syn::ExprLit {
                    lit: syn::Lit::Str(path),
                    ..
                }) => Some(beside.join(path.value())),
                _ => None,
            });
        match (&item.content, given) {
            (Some((_, items)), _) => {
                self.add_items(items, [&folder, &folder], &module, is_conditional)
            }
            (None, Some(file)) => self.add_file(
                &file,
                file.parent().unwrap_or(beside),
                &module,
                is_conditional,
            ),
            (None, None) => {
                for file in [below.join(format!("{name}.rs")), folder.join("mod.rs")] {
                    self.add_file(&file, &folder, &module, is_conditional);
                }
            }
        }
    }

    fn add_use(&mut self, tree: &UseTree, path: Vec<String>, module: &[String], is_visible: bool) {
        let (path, name) = match tree {
            UseTree::Path(it) => {
                return self.add_use(
                    &it.tree,
                    child(&path, &plain(&it.ident)),
                    module,
                    is_visible,
                );
            }
            UseTree::Group(it) => {
                return it
                    .items
                    .iter()
                    .for_each(|it| self.add_use(it, path.clone(), module, is_visible));
            }
            UseTree::Glob(_) => (path, None),
            UseTree::Name(it) if it.ident == "self" => (path.clone(), path.last().cloned()),
            UseTree::Name(it) => (child(&path, &plain(&it.ident)), Some(plain(&it.ident))),
            UseTree::Rename(it) if it.rename == "_" => return,
            UseTree::Rename(it) => (child(&path, &plain(&it.ident)), Some(plain(&it.rename))),
        };
        self.imports.push(Import {
            into: module.to_vec(),
            path,
            name,
            is_visible,
        });
    }

    fn resolve(&self, from: &[String], path: &[String]) -> Option<Module> {
        path.iter()
            .try_fold(from.to_vec(), |at, name| match name.as_str() {
                "crate" => Some(Vec::new()),
                "self" => Some(at),
                "super" => Some(at.split_last()?.1.to_vec()),
                _ => Some(self.names.get(&at)?.get(name)?.target.clone()),
            })
    }

    /// Returns whether that has brought a new name.
    fn follow_imports(&mut self) -> bool {
        let mut found = Vec::new();
        for Import {
            into,
            path,
            name,
            is_visible,
        } in &self.imports
        {
            let is_named = |name: &String| {
                self.imports
                    .iter()
                    .any(|it| it.into == *into && it.name.as_ref() == Some(name))
            };
            match (self.resolve(into, path), name) {
                (Some(target), Some(name)) => found.push((
                    into,
                    name.clone(),
                    Binding {
                        target,
                        is_visible: *is_visible,
                    },
                )),
                // A name that is spelt out hides that of a glob.
                (Some(from), None) if *is_visible => {
                    let all = self.names.get(&from).into_iter().flatten();
                    let new = all.filter(|(name, it)| {
                        it.is_visible && !self.names[into].contains_key(*name) && !is_named(name)
                    });
                    found.extend(new.map(|(name, it)| (into, name.clone(), it.clone())));
                }
                _ => {}
            }
        }
        let mut has_grown = false;
        for (into, name, binding) in found {
            self.names
                .entry(into.clone())
                .or_default()
                .entry(name)
                .or_insert_with(|| {
                    has_grown = true;
                    binding
                });
        }
        has_grown
    }

    /// Its types by their full names. `prefix` is the path of its root.
    pub fn definitions(
        mut self,
        name: &str,
        prefix: &str,
    ) -> impl Iterator<Item = (String, Definition)> {
        let (mut waiting, mut seen) = (
            VecDeque::from([(Module::new(), prefix.to_owned())]),
            vec![Module::new()],
        );
        while let Some((module, path)) = waiting.pop_front() {
            for (name, Binding { target, .. }) in
                self.names[&module].iter().filter(|it| it.1.is_visible)
            {
                let path = format!("{path}::{}", escaped(name));
                if let Some(definition) = self.types.get_mut(target) {
                    definition.path.get_or_insert(path);
                } else if self.names.contains_key(target) && !seen.contains(target) {
                    seen.push(target.clone());
                    waiting.push_back((target.clone(), path));
                }
            }
        }
        self.types
            .into_iter()
            .map(move |(path, it)| (format!("{name}::{}", path.join("::")), it))
    }
}
