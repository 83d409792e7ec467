//! The parameters of the tools. Their comments are what an assistant reads.

mod editing;
mod reading;
mod running;

pub use editing::*;
pub use reading::*;
pub use running::*;
use schemars::JsonSchema;
use serde::Deserialize;

/// An entity: an id such as `#12`, a name, a path of names such as `Level/Door`, or its bits as a number.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "an entity: its id or name path as a string, or its bits as a number"
)]
pub enum EntityName {
    /// Its id, name or path.
    Text(String),
    /// Its bits.
    Bits(u64),
}

/// No parameters.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Nothing {}
