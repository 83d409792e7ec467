//! Readies a prefab's record for an override to be worked into its text, which is done without types.

use backstage_format::{Record, SceneText, Value};
use bevy::{
    prelude::*,
    reflect::{TypeInfo, TypeRegistry},
};

use crate::{
    codec::{
        decode::Decoder,
        defaults,
        detached::{Detached, with_todays_names},
        patch::encode_fields,
    },
    compare::is_stored_alike,
    names::{find_in_file, key_in},
};

/// Respells two records of `text`, so that `below` with the fields of `above` in it means what the
/// two mean together. Each means the same as before.
pub fn prepare_to_absorb(world: &World, text: &SceneText, below: &mut Record, above: &mut Record) {
    for (name, _) in above.clone().components() {
        prepare_component(world, text, [below, above], name);
    }
}

fn prepare_component(
    world: &World,
    text: &SceneText,
    [below, above]: [&mut Record; 2],
    name: &str,
) -> Option<()> {
    let ty = find_in_file(world, text, name).ok()?;
    let (key, info) = (key_in(world, text, below, &ty)?, ty.value_info());
    let types = &world.resource::<AppTypeRegistry>().read();
    let base = Decoder::new(types, &mut Detached).read(below.component(&key)?, info);
    // Otherwise a field would be there under two names.
    for (record, key) in [(&mut *below, &*key), (&mut *above, name)] {
        if let Some(today) =
            with_todays_names(record.component(key)?, info, base.as_deref().ok(), types)
        {
            record.set_component(key, &today).ok()?;
        }
    }
    // One that inherits is an override itself, and leaves nothing to defaults.
    below
        .prefab()
        .or(below.instance())
        .is_none()
        .then_some(())?;
    let whole = Value::parse(below.component(&key)?).ok()?;
    let patch = Value::parse(above.component(name)?).ok()?;
    let implied = implied(Some(&whole), &patch, info, None, types)?;
    below.patch_component(&key, &implied).ok()
}

/// The structs that `patch` reaches into and `whole` leaves out, where their own default is not the
/// `inherited` one. Once a text says `stats: (speed: 7)`, the rest of `stats` is from its own.
fn implied(
    whole: Option<&Value>,
    patch: &Value,
    info: &TypeInfo,
    inherited: Option<&dyn PartialReflect>,
    types: &TypeRegistry,
) -> Option<String> {
    let fields = info.as_struct().ok().filter(|_| patch.is_struct())?;
    let own = defaults::declared(info, types);
    let own = own.as_deref().map(PartialReflect::as_partial_reflect);
    if let (None, Some(own), Some(inherited)) = (whole, own, inherited)
        && !is_stored_alike(own, inherited, types)
    {
        return encode_fields(inherited, &[""], types, &mut Detached).ok();
    }
    let base = own
        .or(inherited)
        .and_then(|it| it.reflect_ref().as_struct().ok());
    let given = patch.items().iter().filter_map(|item| {
        let name = item.label()?;
        let (whole, inherited) = (
            whole.and_then(|it| it.get(&name)),
            base.and_then(|it| it.field(&name)),
        );
        let text = implied(
            whole,
            item.value(),
            fields.field(&name)?.type_info()?,
            inherited,
            types,
        )?;
        Some(format!("{name}: {text}"))
    });
    let given = Vec::from_iter(given);
    (!given.is_empty()).then(|| format!("({})", given.join(", ")))
}
