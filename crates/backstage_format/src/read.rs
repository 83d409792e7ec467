//! From source text to a [`SceneText`], with the checks that concern the file as a whole.

use std::{collections::HashSet, ops::Range, sync::Arc, thread};

use crate::{
    FormatErrorKind, Item, Location, MAX_NESTING, Record, SceneText, VERSION, Value, ValueKind,
    error::Fault,
    excerpt::Excerpt,
    header::own_asset,
    parser::Parser,
    record::RECORD_NESTING,
    scene::Slot,
    table::{Table, TableKind},
    write::{Frame, Usage},
};

/// The file's parentheses and the brackets of `entities`.
const SCENE_NESTING: usize = 2;
pub(crate) const FILE_NESTING: usize = SCENE_NESTING + RECORD_NESTING + MAX_NESTING;

const EXAMPLE: &str = "a scene looks like `(version: 1, entities: [])`";

pub(crate) fn read_scene(source: &Arc<String>) -> Result<SceneText, Fault> {
    if source.trim().is_empty() {
        return Err(Fault::syntax(0, format!("the file is empty; {EXAMPLE}")));
    }
    let root = Parser::new(source, FILE_NESTING, SCENE_NESTING)
        .whole()
        .map_err(|fault| explain(source, fault))?;
    check_version(&root)?;
    check_unique(&root)?;
    // A world file holds nothing but resources, and an asset's file nothing but that.
    let no_entities = Parser::new("[]", 1, 1).whole()?;
    let entities = (root.get("entities"))
        .or((root.get("resources").is_some() || own_asset(&root).is_some()).then_some(&no_entities))
        .ok_or_else(|| {
            Fault::syntax(root.start, format!("the file has no `entities`; {EXAMPLE}"))
        })?;
    if entities.kind != ValueKind::List {
        return Err(Fault::syntax(
            entities.start,
            "`entities` must be a list in square brackets",
        ));
    }
    let table = |kind: TableKind| {
        let map = root.get(kind.field());
        map.map_or_else(
            || Ok(Table::default()),
            |map| Table::read(kind, source, map),
        )
    };
    let mut scene = SceneText {
        charset: Default::default(),
        framing: Default::default(),
        types: table(TableKind::Types)?.into(),
        assets: table(TableKind::Assets)?.into(),
        frame: Arc::new(Frame::new(source, &root)),
        undeclared: Arc::default(),
        order: Arc::default(),
        index: Default::default(),
    };

    let mut order = Vec::with_capacity(entities.items.len());
    let records = each_item(source, entities, |range, origin| {
        Record::parse_excerpt(&Excerpt::new(source, range), Some(origin))
    });
    for (near, record) in records.enumerate() {
        let record = record?;
        order.push(record.clone());
        if let Some(first) = scene
            .index
            .insert(record.shared_id(), Slot { record, near })
        {
            return Err(Fault {
                offset: entities.items[near].value.start,
                kind: FormatErrorKind::DuplicateId(first.record.id().to_owned()),
            });
        }
    }
    scene.order = order.into();
    check_cycles(&scene, entities)?;

    let Usage { types, assets } = Usage::of(&scene);
    let types: HashSet<Box<str>> = types.into_iter().map(Into::into).collect();
    Arc::make_mut(&mut scene.assets).pin(|id| !assets.contains(id));
    Arc::make_mut(&mut scene.types).pin(|name| !types.contains(name));
    scene.undeclared = Arc::new(
        types
            .into_iter()
            .filter(|name| scene.types.get(name).is_none())
            .collect(),
    );
    Ok(scene)
}

/// Fewer items than this are not worth a thread.
const ITEMS_PER_THREAD: usize = 2048;

/// Parses each item of `list` from its own part of the source, given with the place where that starts.
pub(crate) fn each_item<T: Send>(
    source: &str,
    list: &Value,
    parse: impl Fn(Range<usize>, Location) -> Result<T, Fault> + Sync,
) -> impl Iterator<Item = Result<T, Fault>> {
    let parse_all = |items: &[Item]| {
        let mut next = Location::START.after(&source[..items.first().map_or(0, |item| item.start)]);
        Vec::from_iter(items.iter().map(|item| {
            let text = &source[item.start..item.end];
            let origin = next;
            next = next.after(text);
            parse(item.start..item.end, origin).map_err(|fault| Fault {
                offset: item.start + fault.offset,
                ..fault
            })
        }))
    };
    let threads = match list.items.len() / ITEMS_PER_THREAD {
        0 | 1 => 1,
        worthwhile => {
            thread::available_parallelism().map_or(1, |it| it.get().min(worthwhile).min(8))
        }
    };
    let mut shares = list.items.chunks(list.items.len().div_ceil(threads).max(1));
    let (first, parse_all) = (shares.next().unwrap_or_default(), &parse_all);
    let parsed = thread::scope(|scope| {
        let start = |share| {
            (
                share,
                thread::Builder::new().spawn_scoped(scope, move || parse_all(share)),
            )
        };
        let others = Vec::from_iter(shares.map(start));
        let finish =
            |(share, thread): (_, std::io::Result<thread::ScopedJoinHandle<_>>)| match thread {
                Ok(thread) => thread
                    .join()
                    .unwrap_or_else(|it| std::panic::resume_unwind(it)),
                Err(_) => parse_all(share),
            };
        Vec::from_iter(std::iter::once(parse_all(first)).chain(others.into_iter().map(finish)))
    });
    parsed.into_iter().flatten()
}

pub(crate) fn check_unique(group: &Value) -> Result<(), Fault> {
    let items = &group.items;
    // Nearly every group is a record's few fields, where hashing costs more than it saves.
    let repeated = if items.len() <= 8 {
        let labels: [_; 8] = std::array::from_fn(|at| items.get(at).and_then(Item::label));
        (1..items.len()).find(|&at| labels[..at].contains(&labels[at]))
    } else {
        let mut seen = HashSet::new();
        items.iter().position(|item| !seen.insert(item.label()))
    };
    repeated.map_or(Ok(()), |at| {
        let label = items[at].label().unwrap_or_default();
        Err(Fault::syntax(
            items[at].body_start(),
            format!("`{label}` is given twice; remove one"),
        ))
    })
}

/// Looks for the cause behind a syntax error: a merge conflict, or syntax from a later version.
fn explain(source: &str, fault: Fault) -> Fault {
    let mut offset = 0;
    for line in source.split_inclusive('\n') {
        if ["<<<<<<<", "|||||||", "=======", ">>>>>>>"]
            .iter()
            .any(|marker| line.starts_with(marker))
        {
            return Fault {
                offset,
                kind: FormatErrorKind::MergeConflict,
            };
        }
        if offset < fault.offset
            && let Some(number) = line.strip_prefix("    version:")
            && let Ok(version) = number.trim().trim_end_matches(',').parse::<u64>()
            && version > VERSION.into()
        {
            return Fault {
                offset,
                kind: FormatErrorKind::NewerVersion(version),
            };
        }
        offset += line.len();
    }
    fault
}

fn check_version(root: &Value) -> Result<(), Fault> {
    let Some(version) = root.get("version").filter(|_| root.is_struct()) else {
        return Err(Fault::syntax(
            root.start,
            format!("the file has no `version`; {EXAMPLE}"),
        ));
    };
    match version.text.trim_end_matches(".0").parse::<u64>() {
        Ok(newer) if newer > VERSION.into() => Err(Fault {
            offset: version.start,
            kind: FormatErrorKind::NewerVersion(newer),
        }),
        Ok(1..) => Ok(()),
        _ => Err(Fault::syntax(
            version.start,
            "`version` must be a whole number from 1",
        )),
    }
}

/// Climbs from each record, and stops at one that an earlier climb has passed: linear in all.
fn check_cycles(scene: &SceneText, entities: &Value) -> Result<(), Fault> {
    const NAMED: usize = 8;
    let parent_of = |&at: &usize| Some(scene.index.get(scene.order[at].parent()?)?.near);
    let mut first_climb = vec![None; scene.len()];
    for climb in 0..scene.len() {
        for at in std::iter::successors(Some(climb), parent_of) {
            match first_climb[at] {
                None => first_climb[at] = Some(climb),
                Some(earlier) if earlier != climb => break,
                Some(_) => {
                    let id = |at: usize| scene.order[at].id().to_owned();
                    let mut others = std::iter::successors(parent_of(&at), parent_of)
                        .take_while(|&other| other != at);
                    let mut chain = vec![id(at)];
                    chain.extend(others.by_ref().take(NAMED).map(id));
                    chain.extend(others.next().map(|_| "...".to_owned()));
                    chain.push(id(at));
                    return Err(Fault {
                        offset: entities.items[at].value.start,
                        kind: FormatErrorKind::ParentCycle(chain),
                    });
                }
            }
        }
    }
    Ok(())
}
