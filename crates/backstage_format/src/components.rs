//! The names of a record's components, and where their values stand in its text.

use std::{cell::RefCell, ops::Range, sync::Arc};

use crate::{Value, ValueKind, error::Fault, read::check_unique};

/// How many lists of names a thread remembers. Neighbouring records mostly have one of a few.
const REMEMBERED: usize = 8;

#[derive(Default)]
pub(crate) struct Components {
    /// Shared with the records that have the same, which makes a pass over a large scene much faster.
    pub names: Arc<[Box<str>]>,
    pub values: Box<[Range<usize>]>,
    pub has_strings: bool,
}

impl Components {
    pub fn read(map: &Value) -> Result<Self, Fault> {
        if map.kind != ValueKind::Map {
            return Err(Fault::syntax(
                map.start,
                "`components` must be a map, such as `{\"Transform\": ()}`",
            ));
        }
        let values = map.items.iter().map(|it| &it.value);
        Ok(Self {
            names: shared_names(map)?,
            values: values.clone().map(|it| it.start..it.end()).collect(),
            has_strings: values
                .into_iter()
                .any(|it| it.text.as_bytes().contains(&b'"')),
        })
    }
}

fn shared_names(map: &Value) -> Result<Arc<[Box<str>]>, Fault> {
    thread_local!(static RECENT: RefCell<Vec<Arc<[Box<str>]>>> = RefCell::default());
    let names = || map.items.iter().map(|it| it.label().unwrap_or_default());
    RECENT.with_borrow_mut(|recent| {
        let is_same = |known: &&Arc<[Box<str>]>| {
            known.len() == map.items.len() && names().zip(known.iter()).all(|(a, b)| *a == **b)
        };
        if let Some(known) = recent.iter().find(is_same) {
            return Ok(known.clone());
        }
        check_unique(map)?;
        recent.truncate(REMEMBERED - 1);
        recent.insert(0, names().map(Into::into).collect());
        Ok(recent[0].clone())
    })
}
