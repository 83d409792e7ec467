//! Reading and writing a value apart from any scene, for what does not depend on its entities and assets.

use bevy::{
    asset::AssetPath,
    prelude::*,
    reflect::{TypeInfo, TypeRegistry},
};

use super::{
    decode::{Decoder, Resolver},
    encode::Namer,
    handle::HandleType,
};

/// Reads each reference as one to nothing, and writes none.
pub(crate) struct Detached;

impl Resolver for Detached {
    fn entity(&mut self, _: &str) -> Result<Entity, String> {
        Ok(Entity::PLACEHOLDER)
    }

    fn file(&mut self, ty: HandleType, _: AssetPath<'static>) -> Result<UntypedHandle, String> {
        Ok(ty.default_handle())
    }

    fn embedded(&mut self, ty: HandleType, _: &str) -> Result<UntypedHandle, String> {
        Ok(ty.default_handle())
    }
}

impl Namer for Detached {
    fn entity(&mut self, _: Entity) -> Result<String, String> {
        Err("it names an entity".into())
    }

    fn embed(&mut self, _: HandleType, _: UntypedHandle) -> Result<String, String> {
        Err("it holds an asset".into())
    }
}

/// `source` with today's names for its fields, if it has a former one. An override has a `base`.
pub(crate) fn with_todays_names(
    source: &str,
    info: &'static TypeInfo,
    base: Option<&dyn Reflect>,
    types: &TypeRegistry,
) -> Option<String> {
    let resolver = &mut Detached;
    let mut decoder = Decoder::new(types, resolver);
    // The names are of use also where a field is missing.
    _ = match base {
        Some(base) => decoder.read_over(source, base),
        None => decoder.read(source, info),
    };
    let mut text = (!decoder.renamed.is_empty()).then(|| source.to_owned())?;
    for (range, name) in decoder.renamed.into_iter().rev() {
        text.replace_range(range, name);
    }
    Some(text)
}
