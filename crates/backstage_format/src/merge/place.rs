//! Which values merge part by part, and which only as a whole.

use super::syntax::Group;
use crate::{ValueKind, table::TableKind};

/// Vectors whose axes mean something alone. Those of a direction or a rotation do not, and only
/// the field's name tells them apart.
const VECTORS: [&str; 5] = ["translation", "scale", "size", "half_size", "half_extents"];

/// Where in a file a value is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    File,
    Table(TableKind),
    Asset,
    Records,
    Record,
    /// Components or resources.
    Types,
    /// A list of names in no order.
    Set,
    Vector,
    Value,
}

impl Place {
    pub fn child(self, key: &str) -> Self {
        match (self, key) {
            (Self::File, "entities") => Self::Records,
            (Self::File, "types") => Self::Table(TableKind::Types),
            (Self::File, "assets") => Self::Table(TableKind::Assets),
            (Self::File, "resources") | (Self::Record, "components") => Self::Types,
            (Self::Table(TableKind::Assets), _) => Self::Asset,
            (Self::Records, _) => Self::Record,
            (Self::Record, "without") => Self::Set,
            (Self::Value, _) if VECTORS.contains(&key) => Self::Vector,
            _ => Self::Value,
        }
    }

    /// Whether leaving the field out is the same as leaving it empty.
    pub fn is_collection(self) -> bool {
        matches!(
            self,
            Self::Table(_) | Self::Records | Self::Types | Self::Set
        )
    }

    /// The parts of each version of a value, if they can be merged one by one.
    pub fn split(self, values: [Option<&str>; 3]) -> Option<[Option<Group<'_>>; 3]> {
        let mut groups = [None, None, None];
        for (group, value) in groups.iter_mut().zip(values) {
            if let Some(value) = value {
                *group = Some(self.parse(value)?);
            }
        }
        let all = || groups.iter().flatten();
        let first = all().next()?;
        // Another name is another variant. Before a record it is only decoration.
        let alike =
            |it: &Group| it.kind == first.kind && (it.name == first.name || self == Self::Record);
        let is_tuple = |it: &Group| {
            it.kind == ValueKind::Parens
                && !it.is_keyed()
                && it.entries.len() == first.entries.len()
        };
        let divisible = match self {
            Self::Set => true,
            // Two assets that got one id, or one that changed its type, are not versions of each other.
            Self::Asset => {
                let types = groups
                    .each_ref()
                    .map(|it| it.as_ref()?.get("type")?.string());
                types.iter().all(|it| it.is_some() && *it == types[0])
            }
            _ if all().all(Group::is_keyed) => !all().any(is_indivisible),
            Self::Vector => all().all(is_tuple) && first.entries.len() <= 3,
            // `Some(..)` and the like.
            _ => all().all(is_tuple) && first.entries.len() == 1,
        };
        (divisible && all().all(alike)).then_some(groups)
    }

    fn parse(self, value: &str) -> Option<Group<'_>> {
        let mut group = Group::parse(value)?;
        if self == Self::Set {
            if group.kind != ValueKind::List {
                return None;
            }
            for entry in &mut group.entries {
                entry.key = entry.string()?;
            }
        }
        group.has_unique_keys().then_some(group)
    }
}

/// A quaternion with named fields, or a mesh whose lists index one another.
fn is_indivisible(group: &Group) -> bool {
    let is_axis = |key: &&str| matches!(*key, "x" | "y" | "z" | "w");
    group.name == "Vertices" || group.get("w").is_some() && group.keys().iter().all(is_axis)
}
