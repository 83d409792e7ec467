//! Decodes the values of a large scene on another thread, while this one fills the world.
//!
//! That thread has no world. Whatever names an entity or an asset, or has anything to report, it
//! leaves to [`Values`].

use std::{sync::mpsc, thread};

use backstage_format::Record;
use bevy::{asset::AssetPath, platform::collections::HashMap, prelude::*, reflect::TypeRegistry};

use crate::{
    ComponentType,
    codec::{
        decode::{Decoder, Resolver},
        handle::HandleType,
    },
    prefab::Part,
    values::{Slot, Values},
};

/// Fewer parts than this are not worth a thread.
const FEWEST_PARTS: usize = 2048;
const PARTS_PER_BATCH: usize = 256;
const WAITING_BATCHES: usize = 8;
/// One record in this many is asked for its types. The rare ones that this misses cost little.
const SAMPLED: usize = 61;

/// Values of a part's own record.
#[derive(Default)]
pub(crate) struct Decoded {
    pub slots: Vec<Slot>,
    /// Whether they are all that the part has, in the order in which to insert them.
    pub is_whole: bool,
}

/// Notes that a value needed the world.
struct NoWorld {
    was_asked: bool,
}

impl NoWorld {
    fn refuse<T>(&mut self) -> Result<T, String> {
        self.was_asked = true;
        Err(String::new())
    }
}

impl Resolver for NoWorld {
    fn entity(&mut self, _: &str) -> Result<Entity, String> {
        self.refuse()
    }

    fn file(&mut self, _: HandleType, _: AssetPath<'static>) -> Result<UntypedHandle, String> {
        self.refuse()
    }

    fn embedded(&mut self, _: HandleType, _: &str) -> Result<UntypedHandle, String> {
        self.refuse()
    }
}

type Types<'a> = HashMap<&'a str, (u8, ComponentType)>;

/// The record of a part that no other has a say in.
fn only_record(part: &Part) -> Option<&Record> {
    let is_alone = |it: &&Record| !part.has_base() && it.without().is_empty();
    part.own.as_ref().filter(is_alone)
}

fn decode(registry: &TypeRegistry, types: &mut Types, record: &Record) -> Decoded {
    let (mut slots, mut is_whole) = (Vec::<Slot>::new(), true);
    for (name, text) in record.components() {
        let Some((rank, ty)) = types.get(name) else {
            is_whole = false;
            continue;
        };
        // One type under two names.
        if slots.iter().any(|it| it.ty == *ty) {
            return Decoded::default();
        }
        let mut world = NoWorld { was_asked: false };
        let mut decoder = Decoder::new(registry, &mut world);
        let value = decoder.read(text, ty.value_info()).ok();
        match value.filter(|_| decoder.warnings.is_empty()) {
            Some(value) if !world.was_asked => slots.push(Slot::own(ty.clone(), *rank, value)),
            _ => is_whole = false,
        }
        // The others of its type will most likely ask too.
        if world.was_asked {
            types.remove(name);
        }
    }
    Slot::sort(&mut slots);
    Decoded { slots, is_whole }
}

/// Calls `fill` with the position of each of `parts` in turn, and with what is decoded of it.
pub(crate) fn for_each(
    values: &mut Values,
    parts: &[&Part],
    mut fill: impl FnMut(&mut Values, usize, Decoded),
) {
    let is_worthwhile =
        parts.len() >= FEWEST_PARTS && thread::available_parallelism().is_ok_and(|it| it.get() > 1);
    let registry = values.reader.registry;
    thread::scope(|scope| {
        let (sender, batches) = mpsc::sync_channel::<Vec<Decoded>>(WAITING_BATCHES);
        if is_worthwhile {
            let samples = parts.iter().step_by(SAMPLED);
            let names = (samples.filter_map(|it| only_record(it))).flat_map(Record::components);
            let mut types: Types = names
                .filter_map(|(name, _)| Some((name, values.find(None, name).ok()?)))
                .collect();
            let work = move || {
                let mut decode = |it: &&Part| Some(decode(registry, &mut types, only_record(it)?));
                parts.chunks(PARTS_PER_BATCH).try_for_each(|batch| {
                    let batch = batch.iter().map(|it| decode(it).unwrap_or_default());
                    sender.send(batch.collect())
                })
            };
            // Where there are no threads nothing is sent, and all is decoded here.
            let _ = thread::Builder::new().spawn_scoped(scope, work);
        } else {
            drop(sender);
        }
        let mut decoded = batches.into_iter().flatten().fuse();
        for at in 0..parts.len() {
            fill(values, at, decoded.next().unwrap_or_default());
        }
    });
}
