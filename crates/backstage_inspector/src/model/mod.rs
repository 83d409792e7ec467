//! What the panels work out, apart from any drawing.

pub(crate) mod asset_paths;
pub(crate) mod catalog;
pub(crate) mod change;
pub(crate) mod compare;
pub(crate) mod formula;
pub(crate) mod number;
pub(crate) mod parts;
pub(crate) mod sections;
pub(crate) mod shapes;
pub(crate) mod subject;
pub(crate) mod survey;
pub(crate) mod target;
