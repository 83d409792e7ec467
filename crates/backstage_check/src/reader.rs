//! Reads a value as a type of the schema. It accepts what the loader accepts.

use backstage_format::{
    Reference, Value, ValueKind,
    names::{is_engine_type, shorten, suggestion},
    schema::{Field, Schema, Shape, is_option, is_vector},
};

use crate::{Base, Data, Severity, Typed, scalars};

const ENTITY: &str = "bevy_ecs::entity::Entity";

/// What is wrong at a byte offset of the value's text.
pub(crate) type Fault = (usize, String);
type Read<T = Typed> = Result<T, Fault>;
type Fields = Vec<(String, Typed)>;

/// Knows what a value says about things outside itself.
pub(crate) trait Surroundings {
    fn entity(&mut self, id: &str) -> Result<String, String>;
    fn file(&mut self, path: &str) -> Result<(), String>;
    fn embedded(&mut self, id: &str, asset_type: &str) -> Result<Data, String>;
    fn is_outdated(&self, ty: &str) -> bool;
}

pub(crate) struct Reader<'a> {
    pub schema: &'a Schema,
    pub surroundings: &'a mut dyn Surroundings,
    /// What is wrong, and does not keep the rest from being read.
    pub faults: Vec<(Severity, Fault)>,
}

fn expected(value: &Value, what: &str) -> Fault {
    (value.offset(), value.complaint(what))
}

fn typed(ty: &str, data: Data) -> Typed {
    Typed {
        ty: ty.to_owned(),
        data,
    }
}

/// A type's name without its modules and arguments.
fn ident(ty: &str) -> Option<&str> {
    ty.split('<').next()?.rsplit("::").next()
}

fn check_length(value: &Value, length: usize) -> Read<()> {
    value
        .check_length(length)
        .map_err(|what| expected(value, &what))
}

impl<'a> Reader<'a> {
    fn shape(&self, ty: &str) -> Option<(&'a Shape, bool)> {
        let found = self
            .schema
            .types
            .get(ty)
            .filter(|_| !self.surroundings.is_outdated(ty))?;
        Some((&found.shape, found.has_default))
    }

    pub fn read(&mut self, value: &Value, ty: &str) -> Read {
        self.read_within(value, ty, false)
    }

    /// `is_in_default` says that the value which holds this one has a default.
    fn read_within(&mut self, value: &Value, ty: &str, is_in_default: bool) -> Read {
        if let Some(read) = scalars::read(ty, value) {
            return Ok(typed(ty, read.map_err(|what| expected(value, &what))?));
        }
        let Some((shape, has_default)) = self.shape(ty) else {
            return Ok(typed(ty, Data::Unknown));
        };
        let data = match shape {
            _ if ty == ENTITY => self.entity(value)?,
            Shape::Opaque(true) => Data::Opaque(value.text().to_owned()),
            Shape::Opaque(false) => {
                let name = shorten(ty);
                return Err((
                    value.offset(),
                    format!(
                        "a `{name}` cannot be read; add `#[reflect(Serialize, Deserialize)]` to it"
                    ),
                ));
            }
            Shape::Handle(asset) => self.handle(value, asset)?,
            Shape::Struct(fields) if is_vector(ty) && !value.is_struct() => {
                Data::Fields(Base::Nothing, self.numbered(value, fields)?)
            }
            Shape::Struct(fields)
                if value.is_empty_as(ident(ty))
                    || value.is_struct() && value.is_named_as(ident(ty)) =>
            {
                let outer = if is_in_default {
                    Base::Outer
                } else {
                    Base::Nothing
                };
                self.structure(
                    value,
                    ty,
                    fields,
                    if has_default { Base::Default } else { outer },
                )?
            }
            Shape::Struct(fields) => {
                let first = fields
                    .first()
                    .map_or_else(String::new, |it| format!("{}: ...", it.name));
                return Err(expected(value, &format!("`({first})`")));
            }
            Shape::TupleStruct(_) if has_default && value.is_empty_as(ident(ty)) => Data::Default,
            Shape::TupleStruct(fields) => {
                let stored = fields.iter().filter(|it| !it.is_skipped).count();
                let is_wrapped = value.wraps(stored, ident(ty));
                Data::Fields(
                    Base::Nothing,
                    match &fields[..] {
                        [only] if !is_wrapped => {
                            vec![(only.name.clone(), self.read(value, &only.ty)?)]
                        }
                        _ => self.numbered(value, fields)?,
                    },
                )
            }
            Shape::Tuple(fields) => Data::Fields(Base::Nothing, self.numbered(value, fields)?),
            Shape::Enum(variants) => self.variant(value, ty, variants, has_default)?,
            Shape::List(item) => self.items(value, item)?,
            Shape::Array(item, length) => {
                check_length(value, *length).and_then(|()| self.items(value, item))?
            }
            Shape::Map(key, item) if value.kind() == ValueKind::Map => {
                let pairs = value
                    .items()
                    .iter()
                    .filter_map(|it| Some((it.key()?, it.value())));
                Data::Pairs(
                    pairs
                        .map(|it| Ok((self.read(it.0, key)?, self.read(it.1, item)?)))
                        .collect::<Read<_>>()?,
                )
            }
            Shape::Map(..) => return Err(expected(value, "a map in braces")),
        };
        Ok(typed(ty, data))
    }

    /// Lays an override over a value. With `Base::Outer` and no fields, that stands for any value.
    pub fn patch(&mut self, value: &Value, below: Typed) -> Read {
        let ty = &below.ty;
        let Some((Shape::Struct(fields), _)) = self
            .shape(ty)
            .filter(|_| value.is_struct() && value.is_named_as(ident(ty)))
        else {
            return self.read(value, ty);
        };
        let (base, mut given) = match below.data {
            Data::Fields(base, given) => (base, given),
            Data::Default => (Base::Default, Vec::new()),
            _ => return Ok(below),
        };
        for (field, _, value) in self.named(value, fields) {
            let old = given
                .iter()
                .position(|it| it.0 == field.name)
                .map(|it| given.remove(it).1);
            let old =
                old.unwrap_or_else(|| typed(&field.ty, Data::Fields(Base::Outer, Vec::new())));
            given.push((field.name.clone(), self.patch(value, old)?));
        }
        Ok(typed(ty, Data::Fields(base, given)))
    }

    /// Each field that a value gives, with the offset of its name.
    fn named<'v>(
        &mut self,
        value: &'v Value,
        fields: &'a [Field],
    ) -> Vec<(&'a Field, usize, &'v Value<'v>)> {
        let mut found = Vec::new();
        for item in value.items() {
            let (name, offset) = (
                item.label().unwrap_or_default(),
                item.key().unwrap_or(value).offset(),
            );
            let former = || {
                fields
                    .iter()
                    .find(|it| it.former_names.iter().any(|it| *it == name))
            };
            match fields.iter().find(|it| it.name == name).or_else(former) {
                Some(field) if field.is_runtime_only => {}
                Some(field) => found.push((field, offset, item.value())),
                None => {
                    let hint = suggestion(&name, fields.iter().map(|it| it.name.as_str()));
                    self.faults.push((
                        Severity::Error,
                        (offset, format!("no field `{name}`{hint}")),
                    ));
                }
            }
        }
        found
    }

    fn structure(
        &mut self,
        value: &Value,
        ty: &str,
        fields: &'a [Field],
        base: Base,
    ) -> Read<Data> {
        Ok(Data::Fields(base, self.fields(value, ty, fields, base)?))
    }

    fn fields(&mut self, value: &Value, ty: &str, fields: &'a [Field], base: Base) -> Read<Fields> {
        let mut given = Fields::new();
        for (field, offset, value) in self.named(value, fields) {
            let read = self.read_within(value, &field.ty, base != Base::Nothing)?;
            if given.iter().any(|it| it.0 == field.name) {
                return Err((
                    offset,
                    format!("`{}` is given twice; remove one", field.name),
                ));
            }
            given.push((field.name.clone(), read));
        }
        for field in fields.iter().filter(|_| base == Base::Nothing) {
            if given.iter().all(|it| it.0 != field.name) {
                given.push((field.name.clone(), self.left_out(value, ty, field)?));
            }
        }
        Ok(given)
    }

    fn left_out(&mut self, value: &Value, owner: &str, field: &Field) -> Read {
        let (name, is_free) = (&field.name, field.is_runtime_only || field.is_computed);
        let has_default = match self.shape(&field.ty) {
            // `#[reflect(default = ..)]` may give it another.
            _ if field.is_skipped => return Ok(typed(&field.ty, Data::Unknown)),
            None => return Ok(typed(&field.ty, Data::Unknown)),
            Some((shape, has_default)) => {
                has_default
                    || is_option(&field.ty)
                    || matches!(shape, Shape::List(_) | Shape::Map(..))
            }
        };
        if !has_default && !is_free {
            return Err((
                value.offset(),
                format!("the field `{name}` is missing, and has no default"),
            ));
        }
        if !is_free && is_engine_type(owner) && !is_option(&field.ty) {
            self.faults.push((
                Severity::Warning,
                (
                    value.offset(),
                    format!("the field `{name}` is left out; give it a value"),
                ),
            ));
        }
        Ok(typed(
            &field.ty,
            if has_default {
                Data::Default
            } else {
                Data::Unknown
            },
        ))
    }

    fn numbered(&mut self, value: &Value, fields: &[Field]) -> Read<Fields> {
        check_length(value, fields.iter().filter(|it| !it.is_skipped).count())?;
        let mut items = value.items().iter();
        let read = |field: &Field| match items.by_ref().take(usize::from(!field.is_skipped)).next()
        {
            Some(item) => Ok((field.name.clone(), self.read(item.value(), &field.ty)?)),
            None => Ok((field.name.clone(), typed(&field.ty, Data::Unknown))),
        };
        fields.iter().map(read).collect()
    }

    fn items(&mut self, value: &Value, item: &str) -> Read<Data> {
        if !value.is_positional() {
            return Err(expected(value, "a list in square brackets"));
        }
        value
            .items()
            .iter()
            .map(|it| self.read(it.value(), item))
            .collect::<Read<_>>()
            .map(Data::Items)
    }

    fn variant(
        &mut self,
        value: &Value,
        ty: &str,
        variants: &'a [(String, Vec<Field>)],
        has_default: bool,
    ) -> Read<Data> {
        let find = |name: &str| variants.iter().find(|it| it.0 == name);
        let Some((name, fields)) = find(value.name()) else {
            if let Some(content) = find("Some")
                .filter(|_| is_option(ty))
                .and_then(|it| it.1.first())
            {
                return Ok(Data::Variant(
                    "Some".into(),
                    vec![("0".into(), self.read(value, &content.ty)?)],
                ));
            }
            if value.text() == "()" && has_default {
                return Ok(Data::Default);
            }
            let names: Vec<_> = variants.iter().map(|it| it.0.as_str()).collect();
            let (offset, message) = expected(value, &format!("one of {}", names.join(", ")));
            return Err((
                offset,
                message + &suggestion(&value.as_str().unwrap_or(value.name().into()), names),
            ));
        };
        let given = match &fields[..] {
            [] if value.items().is_empty() => Vec::new(),
            [] => return Err(expected(value, &format!("just `{name}`"))),
            // `Srgba(red: 1.0)` for `Srgba((red: 1.0))`.
            [only]
                if only.is_numbered()
                    && value.is_struct()
                    && let Some((Shape::Struct(inner), has_default)) = self.shape(&only.ty) =>
            {
                let base = if has_default {
                    Base::Default
                } else {
                    Base::Nothing
                };
                vec![(
                    only.name.clone(),
                    typed(&only.ty, self.structure(value, &only.ty, inner, base)?),
                )]
            }
            [only] if only.is_numbered() && self.shape(&only.ty).is_none() => {
                return Ok(Data::Unknown);
            }
            [first, ..] if first.is_numbered() => self.numbered(value, fields)?,
            _ if value.is_struct() || value.kind() == ValueKind::Word => {
                self.fields(value, ty, fields, Base::Nothing)?
            }
            _ => {
                let names: Vec<_> = fields.iter().map(|it| it.name.as_str()).collect();
                return Err(expected(
                    value,
                    &format!("the fields by name ({})", names.join(", ")),
                ));
            }
        };
        Ok(Data::Variant(name.clone(), given))
    }

    fn entity(&mut self, value: &Value) -> Read<Data> {
        if value.text() == "Placeholder" {
            return Ok(Data::Entity(None));
        }
        let id = Reference::Entity
            .read(value)
            .ok_or_else(|| expected(value, "`Entity(\"id\")`"))?;
        let found = self
            .surroundings
            .entity(&id)
            .map_err(|why| (value.offset(), why))?;
        Ok(Data::Entity(Some(found)))
    }

    fn handle(&mut self, value: &Value, asset_type: &str) -> Read<Data> {
        let found = if let Some(path) = value.as_path() {
            self.surroundings.file(&path).map(|()| Data::File(path))
        } else if let Some(id) = Reference::Asset.read(value) {
            self.surroundings.embedded(&id, asset_type)
        } else if value.text() == "Default" {
            Ok(Data::Default)
        } else if let ("Uuid", [item]) = (value.name(), value.items()) {
            let digits = item
                .value()
                .as_str()
                .map(|it| it.replace('-', ""))
                .filter(|it| it.len() == 32);
            let bits = digits.and_then(|it| u128::from_str_radix(&it, 16).ok());
            Ok(Data::Uuid(bits.ok_or_else(|| {
                expected(item.value(), "a UUID in double quotes")
            })?))
        } else {
            return Err(expected(
                value,
                "an asset path in double quotes, or `Asset(\"id\")`",
            ));
        };
        found.map_err(|why| (value.offset(), why))
    }

    /// All that can be checked of a value whose type is not known.
    pub fn check_references(&mut self, value: &Value) {
        if let Some(id) = Reference::Entity.read(value)
            && let Err(why) = self.surroundings.entity(&id)
        {
            self.faults.push((Severity::Error, (value.offset(), why)));
        }
        value
            .items()
            .iter()
            .for_each(|it| self.check_references(it.value()));
    }
}
