//! A value of a file, with the type of each part and its spelling taken out.

/// A value and the full name of its type.
#[derive(Clone, Debug, PartialEq)]
pub struct Typed {
    /// The type.
    pub ty: String,
    /// The value.
    pub data: Data,
}

impl Typed {
    /// Whether it refers to this entity, as far as its type is known.
    pub(crate) fn names(&self, id: &str) -> bool {
        match &self.data {
            Data::Entity(own) => own.as_deref() == Some(id),
            Data::Fields(_, fields) | Data::Variant(_, fields) => {
                fields.iter().any(|it| it.1.names(id))
            }
            Data::Items(items) => items.iter().any(|it| it.names(id)),
            Data::Pairs(pairs) => pairs.iter().any(|it| it.0.names(id) || it.1.names(id)),
            _ => false,
        }
    }
}

/// An embedded asset: the path of its file, and its id there.
pub type AssetKey = (String, String);

/// Where the fields of a struct come from that a file leaves out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    /// From its `Default`.
    Default,
    /// From the value that holds it, or that it overrides.
    Outer,
    /// None is left out.
    Nothing,
}

/// What a [`Typed`] holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Data {
    /// The type's `Default`, or an empty collection.
    Default,
    /// A number or a truth value, as Rust spells it.
    Literal(String),
    /// A `String`.
    Text(String),
    /// The text of a value that only its type's own serde can read.
    Opaque(String),
    /// A value of a type that the schema does not describe, or no longer does.
    Unknown,
    /// An entity by its id in the scene, or the placeholder.
    Entity(Option<String>),
    /// A handle, by its asset path.
    File(String),
    /// A handle to an embedded asset.
    Embedded(AssetKey),
    /// A constant handle.
    Uuid(u128),
    /// A struct, a tuple struct or a tuple.
    Fields(Base, Vec<(String, Typed)>),
    /// A variant of an enum, with all its fields.
    Variant(String, Vec<(String, Typed)>),
    /// A list, a set or an array.
    Items(Vec<Typed>),
    /// A map.
    Pairs(Vec<(Typed, Typed)>),
}
