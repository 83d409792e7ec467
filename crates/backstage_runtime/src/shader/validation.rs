//! Checks a graph's WGSL before the renderer sees it. That panics on a binding which it does not have.

use std::error::Error;

use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::writing::TEXTURES;

/// Stands in for Bevy's passes, which only its own preprocessor can read.
const STAGE: &str = "@fragment fn fragment(@location(0) uv: vec2f) -> @location(0) vec4f {
    var in: GraphInput;
    in.uv = uv;
    return surface(in).color;
}";

/// The error comes with its line, from 1, if that is known.
pub(super) fn check(wgsl: &str) -> Result<(), (Option<usize>, String)> {
    let source = wgsl.replace("#{MATERIAL_BIND_GROUP}", "3") + STAGE;
    let line = |it: naga::SourceLocation| it.line_number as usize;
    let module = naga::front::wgsl::parse_str(&source)
        .map_err(|it| (it.location(&source).map(line), it.message().to_owned()))?;
    let bound = module
        .global_variables
        .iter()
        .filter(|it| it.1.binding.is_some());
    if bound.count() > 1 + 2 * TEXTURES.len()
        || module.entry_points.len() > 1
        || !module.overrides.is_empty()
    {
        return Err((
            None,
            "a node declares a binding, an override or an entry point".to_owned(),
        ));
    }
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::empty());
    validator.validate(&module).map(drop).map_err(|error| {
        let innermost = error.spans().last().map(|it| line(it.0.location(&source)));
        let causes =
            std::iter::successors(Some(error.as_inner() as &dyn Error), |it| (*it).source());
        (
            innermost,
            causes.last().map(ToString::to_string).unwrap_or_default(),
        )
    })
}
