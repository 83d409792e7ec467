//! From text to structs, tuples, enums and collections.

use backstage_format::{Value, ValueKind};
use bevy::{
    prelude::*,
    reflect::{
        DynamicArray, DynamicEnum, DynamicList, DynamicMap, DynamicSet, DynamicStruct,
        DynamicTuple, DynamicTupleStruct, DynamicVariant, EnumInfo, Map, NamedField, Set,
        StructInfo, TypeInfo, UnnamedField, VariantInfo,
    },
};

use super::{
    Fault,
    decode::{Decoded, Decoder, expected, fault},
    defaults, is_option, is_vector, skipped,
};
use crate::{RuntimeOnly, adapter::FormerFields, engine, names::suggestion};

/// The fields that the text gives, by their index in the type.
type Given = Vec<Option<Box<dyn PartialReflect>>>;

impl Decoder<'_> {
    pub(super) fn structure(
        &mut self,
        value: &Value,
        info: &'static TypeInfo,
        inherited: Option<&dyn PartialReflect>,
    ) -> Decoded {
        let dynamic: Box<dyn PartialReflect> = match info {
            TypeInfo::Struct(fields) => return self.whole_struct(value, info, fields, inherited),
            TypeInfo::TupleStruct(_)
                if is_empty(value, info)
                    && let Some(default) = defaults::declared(info, self.registry) =>
            {
                return Ok(default.into_partial_reflect());
            }
            TypeInfo::TupleStruct(fields) => {
                Box::new(self.tuple_struct(value, info, fields.iter().as_slice())?)
            }
            TypeInfo::Tuple(fields) => Box::new(self.tuple(value, fields.iter().as_slice())?),
            TypeInfo::Enum(variants) => Box::new(self.variant(value, info, variants)?),
            TypeInfo::List(list) => Box::new(DynamicList::from_iter(
                self.sequence(value, list.item_info())?,
            )),
            TypeInfo::Array(array) => {
                check_length(value, array.capacity())?;
                Box::new(DynamicArray::from_iter(
                    self.sequence(value, array.item_info())?,
                ))
            }
            TypeInfo::Set(set) => {
                let item = self.registry.get_type_info(set.value_ty().id());
                let mut set = DynamicSet::default();
                for item in self.sequence(value, item)? {
                    set.insert_boxed(hashable(item, value)?);
                }
                Box::new(set)
            }
            TypeInfo::Map(types) if value.kind() == ValueKind::Map => {
                let mut map = DynamicMap::default();
                for (key, value) in value
                    .items()
                    .iter()
                    .filter_map(|item| Some((item.key()?, item.value())))
                {
                    let key = hashable(self.decode(key, types.key_info(), None)?, key)?;
                    map.insert_boxed(key, self.decode(value, types.value_info(), None)?);
                }
                Box::new(map)
            }
            TypeInfo::Map(_) | TypeInfo::Opaque(_) => {
                return Err(expected(value, "a map in braces"));
            }
        };
        Ok(defaults::concrete(dynamic, info, self.registry))
    }

    fn whole_struct(
        &mut self,
        value: &Value,
        info: &'static TypeInfo,
        fields: &StructInfo,
        inherited: Option<&dyn PartialReflect>,
    ) -> Decoded {
        if let Some(vector) = plain_vec3(value, info) {
            return Ok(Box::new(vector));
        }
        let fields = fields.iter().as_slice();
        let default = defaults::declared(info, self.registry);
        let base = default
            .as_deref()
            .map(PartialReflect::as_partial_reflect)
            .or(inherited);
        let base = base.and_then(|base| base.reflect_ref().as_struct().ok());

        let given: Given = if is_vector(info) && !value.is_struct() {
            check_length(value, fields.len())?;
            let item = fields.first().and_then(NamedField::type_info);
            self.sequence(value, item)?.into_iter().map(Some).collect()
        } else if is_empty(value, info) || value.is_struct() && is_named_as(value, info) {
            self.named_fields(value, info, fields, base)?
        } else {
            let first = fields
                .first()
                .map_or_else(String::new, |field| format!("{}: ...", field.name()));
            return Err(expected(value, &format!("`({first})`")));
        };

        // Assigning to the default is several times faster than going through a dynamic struct.
        if default.is_some()
            && given
                .iter()
                .flatten()
                .all(|field| field.try_as_reflect().is_some())
        {
            return default
                .and_then(|default| assign(default, given))
                .ok_or_else(|| expected(value, info.type_path()));
        }
        let dynamic = self.fill(value, info, fields, given, base)?;
        Ok(defaults::concrete(Box::new(dynamic), info, self.registry))
    }

    fn named_fields(
        &mut self,
        value: &Value,
        owner: &TypeInfo,
        fields: &[NamedField],
        base: Option<&dyn Struct>,
    ) -> Result<Given, Fault> {
        let mut given: Given = fields.iter().map(|_| None).collect();
        for item in value.items() {
            let (name, place) = (
                item.label().unwrap_or_default(),
                item.key().unwrap_or(value),
            );
            let Some(index) = self.field_index(owner, fields, &name, place) else {
                continue;
            };
            // The file may be older than the attribute.
            if fields[index].has_attribute::<RuntimeOnly>() {
                continue;
            }
            let inherited = base.and_then(|base| base.field_at(index));
            let field = self.decode(item.value(), fields[index].type_info(), inherited)?;
            if given[index].replace(field).is_some() {
                return Err(fault(place, format!("`{name}` is given twice; remove one")));
            }
        }
        Ok(given)
    }

    /// The field that has, or once had, this name. If there is none, that is a warning.
    pub(super) fn field_index(
        &mut self,
        owner: &TypeInfo,
        fields: &[NamedField],
        name: &str,
        place: &Value,
    ) -> Option<usize> {
        let find = |name: &str| {
            (fields.iter()).position(|field| field.name().trim_start_matches("r#") == name)
        };
        let index = find(name).or_else(|| {
            let former = self
                .registry
                .get_type_data::<FormerFields>(owner.type_id())?;
            let index = find(former.0.get(name)?)?;
            let range = place.offset()..place.offset() + place.text().len();
            self.renamed.push((range, fields[index].name()));
            Some(index)
        });
        if index.is_none() {
            let hint = suggestion(name, fields.iter().map(NamedField::name));
            self.warnings
                .push(fault(place, format!("no field `{name}`{hint}")));
        }
        index
    }

    /// Completes `given` from `base`, and where there is none from the types of the fields.
    fn fill(
        &mut self,
        value: &Value,
        info: &TypeInfo,
        fields: &[NamedField],
        given: Given,
        base: Option<&dyn Struct>,
    ) -> Result<DynamicStruct, Fault> {
        let skipped = skipped(self.registry, info);
        let mut filled = DynamicStruct::default();
        for (index, (field, given)) in fields.iter().zip(given).enumerate() {
            let known = given.or_else(|| {
                let inherited = base.and_then(|base| base.field_at(index)?.reflect_clone().ok());
                Some(
                    inherited
                        .or_else(|| skipped?.generate_default(index))?
                        .into_partial_reflect(),
                )
            });
            let content = known.map_or_else(|| self.guess(value, info, field), Ok)?;
            filled.insert_boxed(field.name(), content);
        }
        Ok(filled)
    }

    /// The default of a field's type, for an owner that has none. A game that adds a field expects
    /// that of its old levels. In one of Bevy's types, such as a far plane, it is seldom what was meant.
    fn guess(&mut self, value: &Value, owner: &TypeInfo, field: &NamedField) -> Decoded {
        if (field.has_attribute::<RuntimeOnly>() || engine::computes(owner, field.name()))
            && let Some(any) = field
                .type_info()
                .and_then(|it| defaults::invent(it, self.registry))
        {
            return Ok(any);
        }
        let name = field.name();
        let default = (field
            .type_info()
            .and_then(|info| defaults::evident(info, self.registry)))
        .ok_or_else(|| {
            fault(
                value,
                format!("the field `{name}` is missing, and has no default"),
            )
        })?;
        if engine::owns(owner.type_path()) && !field.type_info().is_some_and(is_option) {
            self.warnings.push(fault(
                value,
                format!("the field `{name}` is left out, so it is {default:?}; give it a value"),
            ));
        }
        Ok(default)
    }

    fn tuple_struct(
        &mut self,
        value: &Value,
        info: &TypeInfo,
        fields: &[UnnamedField],
    ) -> Result<DynamicTupleStruct, Fault> {
        let skipped = skipped(self.registry, info);
        let stored = fields.len() - skipped.map_or(0, |skipped| skipped.len());
        let wrapped = value.wraps(stored, info.type_path_table().ident());
        if let ([only], false) = (fields, wrapped) {
            // `GravityScale(2.0)` may be written `2.0`.
            return Ok(DynamicTupleStruct::from_iter([self.decode(
                value,
                only.type_info(),
                None,
            )?]));
        }
        check_length(value, stored)?;
        let mut items = value.items().iter();
        (fields.iter())
            .map(|field| {
                match skipped.and_then(|skipped| skipped.generate_default(field.index())) {
                    Some(default) => Ok(default.into_partial_reflect()),
                    None => self.decode(
                        items.next().map_or(value, |item| item.value()),
                        field.type_info(),
                        None,
                    ),
                }
            })
            .collect()
    }

    fn tuple(&mut self, value: &Value, fields: &[UnnamedField]) -> Result<DynamicTuple, Fault> {
        check_length(value, fields.len())?;
        (value.items().iter().zip(fields))
            .map(|(item, field)| self.decode(item.value(), field.type_info(), None))
            .collect()
    }

    fn sequence(
        &mut self,
        value: &Value,
        item: Option<&'static TypeInfo>,
    ) -> Result<Vec<Box<dyn PartialReflect>>, Fault> {
        if !value.is_positional() {
            return Err(expected(value, "a list in square brackets"));
        }
        (value.items().iter())
            .map(|entry| self.decode(entry.value(), item, None))
            .collect()
    }

    fn variant(
        &mut self,
        value: &Value,
        info: &'static TypeInfo,
        variants: &EnumInfo,
    ) -> Result<DynamicEnum, Fault> {
        let Some(variant) = variants.variant(value.name()) else {
            return self.unnamed_variant(value, info, variants);
        };
        let fields = match variant {
            VariantInfo::Unit(_) if value.items().is_empty() => DynamicVariant::Unit,
            VariantInfo::Unit(_) => {
                return Err(expected(value, &format!("just `{}`", variant.name())));
            }
            VariantInfo::Tuple(fields) => match fields.iter().as_slice() {
                // `Srgba(red: 1.0)` for `Srgba((red: 1.0))`.
                [only]
                    if value.is_struct()
                        && let Some(inner @ TypeInfo::Struct(fields)) = only.type_info() =>
                {
                    let default = defaults::declared(inner, self.registry);
                    let base = default
                        .as_ref()
                        .and_then(|default| default.reflect_ref().as_struct().ok());
                    let fields = fields.iter().as_slice();
                    let given = self.named_fields(value, inner, fields, base)?;
                    let mut tuple = DynamicTuple::default();
                    tuple.insert(self.fill(value, inner, fields, given, base)?);
                    tuple.into()
                }
                fields => self.tuple(value, fields)?.into(),
            },
            VariantInfo::Struct(fields) if value.is_struct() || value.kind() == ValueKind::Word => {
                let fields = fields.iter().as_slice();
                let given = self.named_fields(value, info, fields, None)?;
                self.fill(value, info, fields, given, None)?.into()
            }
            VariantInfo::Struct(fields) => {
                return Err(expected(
                    value,
                    &format!("the fields by name ({})", fields.field_names().join(", ")),
                ));
            }
        };
        Ok(DynamicEnum::new(variant.name(), fields))
    }

    /// An enum written without a variant: an option's content without `Some`, or `()` for the default.
    fn unnamed_variant(
        &mut self,
        value: &Value,
        info: &'static TypeInfo,
        variants: &EnumInfo,
    ) -> Result<DynamicEnum, Fault> {
        if is_option(info)
            && let Some(VariantInfo::Tuple(some)) = variants.variant("Some")
        {
            let content = self.decode(
                value,
                some.field_at(0).and_then(UnnamedField::type_info),
                None,
            )?;
            return Ok(DynamicEnum::new("Some", DynamicTuple::from_iter([content])));
        }
        if value.text() == "()"
            && let Some(default) = defaults::declared(info, self.registry)
            && let Ok(default) = default.reflect_ref().as_enum()
        {
            return Ok(default.to_dynamic_enum());
        }
        let mut error = expected(
            value,
            &format!("one of {}", variants.variant_names().join(", ")),
        );
        let written = value.as_str().unwrap_or(value.name().into());
        error.message += &suggestion(&written, variants.variant_names().iter().copied());
        Err(error)
    }
}

/// The commonest of values, in its commonest spelling.
fn plain_vec3(value: &Value, info: &TypeInfo) -> Option<Vec3> {
    let [x, y, z] = value.items() else {
        return None;
    };
    let number = |it: &backstage_format::Item| it.value().text().parse().ok();
    (info.is::<Vec3>() && value.is_positional()).then_some(())?;
    Some(Vec3::new(number(x)?, number(y)?, number(z)?)).filter(|it| it.is_finite())
}

fn assign(mut target: Box<dyn Reflect>, given: Given) -> Option<Box<dyn PartialReflect>> {
    let fields = target.reflect_mut().as_struct().ok()?;
    for (index, field) in given.into_iter().enumerate() {
        if let Some(field) = field {
            let slot = fields.field_at_mut(index)?.try_as_reflect_mut()?;
            slot.set(field.try_into_reflect().ok()?).ok()?;
        }
    }
    Some(target.into_partial_reflect())
}

pub(super) fn is_named_as(value: &Value, info: &TypeInfo) -> bool {
    value.is_named_as(info.type_path_table().ident())
}

fn is_empty(value: &Value, info: &TypeInfo) -> bool {
    value.is_empty_as(info.type_path_table().ident())
}

fn check_length(value: &Value, length: usize) -> Result<(), Fault> {
    value
        .check_length(length)
        .map_err(|what| expected(value, &what))
}

/// Bevy's dynamic maps and sets panic on a key that they cannot hash or compare.
fn hashable(key: Box<dyn PartialReflect>, place: &Value) -> Decoded {
    if super::is_hashable(&*key) {
        return Ok(key);
    }
    Err(fault(place, super::unhashable(&*key)))
}
