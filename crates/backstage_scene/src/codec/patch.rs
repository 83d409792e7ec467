//! Values that give only some fields and leave the others as they are, as an override does.
//!
//! Only structs with named fields are divided. A vector, an enum or a collection is given whole.

use backstage_format::Value;
use bevy::{
    prelude::*,
    reflect::{ReflectMut, TypeInfo, TypeRegistry},
};

use super::{
    Fault,
    decode::{Decoder, expected},
    defaults,
    encode::{Encoded, Encoder, Namer, Unwritable},
    is_vector, skipped,
    structure::is_named_as,
};
use crate::{
    RuntimeOnly,
    compare::{is_indivisible, is_stored_alike},
    mistakes::normalise_rotation,
    runtime_only,
};

fn divisible(value: &dyn PartialReflect) -> Option<(&dyn Struct, &'static TypeInfo)> {
    let info = value.get_represented_type_info()?;
    let fields = value.reflect_ref().as_struct().ok()?;
    (!is_vector(info)).then_some((fields, info))
}

/// The paths of the stored fields in which two values of one type differ.
pub(crate) fn differences(
    a: &dyn PartialReflect,
    b: &dyn PartialReflect,
    registry: &TypeRegistry,
) -> Vec<String> {
    let (Some((a, info)), Some((b, _))) = (divisible(a), divisible(b)) else {
        let is_alike = is_stored_alike(a, b, registry)
            || runtime_only::differ_only_at_run_time(a, b, registry);
        return Vec::from_iter((!is_alike).then(String::new));
    };
    let (mut paths, skipped) = (Vec::new(), skipped(registry, info));
    for (index, (old, new)) in a.iter_fields().zip(b.iter_fields()).enumerate() {
        if !skipped.is_some_and(|it| it.is_field_skipped(index))
            && !runtime_only::is_marked(a.as_partial_reflect(), index)
        {
            let name = a.name_at(index).unwrap_or_default();
            paths.extend(
                differences(old, new, registry)
                    .iter()
                    .map(|below| match &**below {
                        "" => name.to_owned(),
                        below => format!("{name}.{below}"),
                    }),
            );
        }
    }
    paths
}

/// Changes `live` in the fields in which `new` differs from `old`.
pub(crate) fn carry(
    live: &mut dyn PartialReflect,
    old: &dyn PartialReflect,
    new: &dyn PartialReflect,
    registry: &TypeRegistry,
) {
    if let (Some((old, _)), Some((new, _))) = (divisible(old), divisible(new))
        && let ReflectMut::Struct(live) = live.reflect_mut()
    {
        for (index, (old, new)) in old.iter_fields().zip(new.iter_fields()).enumerate() {
            if let Some(field) = live.field_at_mut(index) {
                carry(field, old, new, registry);
            }
        }
    } else if !is_stored_alike(old, new, registry)
        && let Some(new) = defaults::copy(new, registry)
    {
        assign(live, new.into_partial_reflect());
    }
}

fn assign(slot: &mut dyn PartialReflect, value: Box<dyn PartialReflect>) -> bool {
    match value.try_into_reflect() {
        Ok(value) => slot
            .try_as_reflect_mut()
            .is_some_and(|it| it.set(value).is_ok()),
        // A tuple or an array, which has the length of the slot.
        Err(dynamic) => slot.try_apply(&*dynamic).is_ok(),
    }
}

impl Decoder<'_> {
    pub(crate) fn read_over(
        &mut self,
        text: &str,
        base: &dyn Reflect,
    ) -> Result<Box<dyn Reflect>, Fault> {
        let fault = |message| Fault { offset: 0, message };
        let value = Value::parse(text).map_err(|error| fault(error.kind().to_string()))?;
        let mut copy =
            defaults::copy(base.as_partial_reflect(), self.registry).ok_or_else(|| {
                fault("it cannot be copied; add `#[reflect(Clone)]` to it".to_owned())
            })?;
        self.patch(&value, copy.as_partial_reflect_mut())?;
        if value.get("rotation").is_some() {
            self.warnings.extend(normalise_rotation(&mut *copy, &value));
        }
        Ok(copy)
    }

    fn patch(&mut self, value: &Value, target: &mut dyn PartialReflect) -> Result<(), Fault> {
        let info = target.get_represented_type_info();
        if let Some(info @ TypeInfo::Struct(fields)) = info
            && value.is_struct()
            && is_named_as(value, info)
            && let ReflectMut::Struct(target) = target.reflect_mut()
        {
            for item in value.items() {
                let (name, place) = (
                    item.label().unwrap_or_default(),
                    item.key().unwrap_or(value),
                );
                let fields = fields.iter().as_slice();
                let index = (self.field_index(info, fields, &name, place))
                    .filter(|it| !fields[*it].has_attribute::<RuntimeOnly>());
                if let Some(field) = index.and_then(|it| target.field_at_mut(it)) {
                    self.patch(item.value(), field)?;
                }
            }
            return Ok(());
        }
        let whole = self.decode(value, info, None)?;
        let name = info.map_or("", |it| it.type_path_table().short_path());
        (assign(target, whole).then_some(())).ok_or_else(|| expected(value, &format!("a `{name}`")))
    }
}

/// The text that gives the fields at `paths`, each as far as it can be divided. `""` means all.
pub(crate) fn encode_fields(
    value: &dyn PartialReflect,
    paths: &[impl AsRef<str>],
    registry: &TypeRegistry,
    namer: &mut dyn Namer,
) -> Result<String, String> {
    let paths: Vec<_> = paths.iter().map(AsRef::as_ref).collect();
    let encoded = Encoder { registry, namer }.fields_at(value, &paths);
    encoded.map_err(Unwritable::into_sentence)
}

impl Encoder<'_> {
    fn fields_at(&mut self, value: &dyn PartialReflect, paths: &[&str]) -> Encoded {
        // A tweak of one axis leaves the others to the game.
        let axes = || {
            let is_by_axis = !paths.contains(&"") && !is_indivisible(value);
            Some((
                value
                    .reflect_ref()
                    .as_struct()
                    .ok()
                    .filter(|_| is_by_axis)?,
                value.get_represented_type_info()?,
            ))
        };
        let Some((fields, info)) = divisible(value).or_else(axes) else {
            return self.value(value);
        };
        let (skipped, default) = (
            skipped(self.registry, info),
            defaults::declared(info, self.registry),
        );
        let mut written = Vec::new();
        for (index, field) in fields.iter_fields().enumerate() {
            let name = fields.name_at(index).unwrap_or_default();
            let below: Vec<_> = paths
                .iter()
                .filter_map(|path| below(path, name).or_else(|| below(path, &format!("#{index}"))))
                .collect();
            if below.is_empty()
                || skipped.is_some_and(|it| it.is_field_skipped(index))
                || runtime_only::is_marked(value, index)
            {
                continue;
            }
            let default = || {
                default
                    .as_ref()?
                    .reflect_ref()
                    .as_struct()
                    .ok()?
                    .field_at(index)
            };
            match self.fields_at(field, &below) {
                Ok(text) => written.push(format!("{name}: {text}")),
                Err(_)
                    if paths.contains(&"")
                        && default()
                            .is_some_and(|it| is_stored_alike(it, field, self.registry)) => {}
                Err(error) => return Err(error.within(name)),
            }
        }
        Ok(format!("({})", written.join(", ")))
    }
}

/// What `path` says about the inside of the field `name`, if it leads there.
fn below<'p>(path: &'p str, name: &str) -> Option<&'p str> {
    if path.is_empty() {
        return Some("");
    }
    match path.trim_start_matches('.').strip_prefix(name)? {
        rest if rest.is_empty() || rest.starts_with('[') => Some(""),
        rest if rest.starts_with('#') => Some(rest),
        rest => rest.strip_prefix('.'),
    }
}
