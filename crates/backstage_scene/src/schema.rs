//! Describes a game's types, for tools that do not link it.

use backstage_format::schema::{Field, Schema, Shape, Storage, Type};
use bevy::{
    asset::ReflectAsset,
    prelude::*,
    reflect::{NamedField, TypeInfo, TypeRegistry, Typed, UnnamedField, VariantInfo},
};

use crate::{
    AssetFileType, ComponentType, ResourceType, RuntimeOnly,
    adapter::{Catalog, FormerFields},
    assets::mesh::Vertices,
    codec::{handle::HandleType, skipped},
    engine,
};

struct Describer<'a> {
    registry: &'a TypeRegistry,
    waiting: Vec<&'static TypeInfo>,
}

impl Describer<'_> {
    /// A type without information is left out of the schema, and so cannot be stored.
    fn name(&mut self, info: Option<&'static TypeInfo>) -> String {
        self.waiting.extend(info);
        info.map_or("", TypeInfo::type_path).to_owned()
    }

    fn named(&mut self, owner: &TypeInfo, fields: &[NamedField]) -> Vec<Field> {
        let former = self.registry.get_type_data::<FormerFields>(owner.type_id());
        let skipped = skipped(self.registry, owner);
        let field = |(index, field): (usize, &NamedField)| {
            let name = field.name().trim_start_matches("r#");
            let former = former.into_iter().flat_map(|it| &it.0);
            let mut former_names =
                Vec::from_iter(former.filter(|it| it.1 == name).map(|it| it.0.clone()));
            former_names.sort();
            Field {
                name: name.to_owned(),
                ty: self.name(field.type_info()),
                former_names,
                is_skipped: skipped.is_some_and(|it| it.is_field_skipped(index)),
                is_runtime_only: field.has_attribute::<RuntimeOnly>(),
                is_computed: engine::computes(owner, name),
            }
        };
        fields.iter().enumerate().map(field).collect()
    }

    fn numbered(&mut self, owner: &TypeInfo, fields: &[UnnamedField]) -> Vec<Field> {
        let skipped = skipped(self.registry, owner);
        let field = |field: &UnnamedField| Field {
            name: field.index().to_string(),
            ty: self.name(field.type_info()),
            is_skipped: skipped.is_some_and(|it| it.is_field_skipped(field.index())),
            ..default()
        };
        fields.iter().map(field).collect()
    }

    fn shape(&mut self, info: &'static TypeInfo) -> Shape {
        if let Some(handle) = HandleType::of(info) {
            return Shape::Handle(handle.asset.path().to_owned());
        }
        match info {
            TypeInfo::Struct(it) => Shape::Struct(self.named(info, it.iter().as_slice())),
            TypeInfo::TupleStruct(it) => {
                Shape::TupleStruct(self.numbered(info, it.iter().as_slice()))
            }
            TypeInfo::Tuple(it) => Shape::Tuple(self.numbered(info, it.iter().as_slice())),
            TypeInfo::List(it) => Shape::List(self.name(it.item_info())),
            TypeInfo::Set(it) => {
                Shape::List(self.name(self.registry.get_type_info(it.value_ty().id())))
            }
            TypeInfo::Array(it) => Shape::Array(self.name(it.item_info()), it.capacity()),
            TypeInfo::Map(it) => Shape::Map(self.name(it.key_info()), self.name(it.value_info())),
            TypeInfo::Enum(it) => {
                let variant = |variant: &VariantInfo| {
                    let fields = match variant {
                        VariantInfo::Struct(it) => self.named(info, it.iter().as_slice()),
                        VariantInfo::Tuple(it) => self.numbered(info, it.iter().as_slice()),
                        VariantInfo::Unit(_) => Vec::new(),
                    };
                    (variant.name().to_owned(), fields)
                };
                Shape::Enum(it.iter().map(variant).collect())
            }
            TypeInfo::Opaque(_) => {
                let serde = self
                    .registry
                    .get_type_data::<ReflectDeserialize>(info.type_id());
                Shape::Opaque(serde.is_some())
            }
        }
    }
}

/// The components, resources and assets that this app's files can hold, of those whose full names it `keeps`.
pub fn schema_of(world: &World, keeps: impl Fn(&str) -> bool) -> Schema {
    let (components, resources) = (ComponentType::all(world), ResourceType::all(world));
    let registry = world.resource::<AppTypeRegistry>().read();
    let mut describer = Describer {
        registry: &registry,
        waiting: vec![crate::Shape::type_info(), Vertices::type_info()],
    };
    let mut schema = Schema::default();
    for ty in components.iter().filter(|it| keeps(it.full_name())) {
        let storage = match ty.is_derived() {
            true => Storage::Derived,
            false => match describer.name(Some(ty.value_info())) {
                _ if ty.value_type_id() == ty.type_id() => Storage::Plain,
                description => Storage::Adapted(description),
            },
        };
        schema.components.insert(ty.full_name().to_owned(), storage);
    }
    for ty in resources.iter().filter(|it| keeps(it.full_name())) {
        schema
            .resources
            .insert(describer.name(Some(ty.info())), Storage::Plain);
    }
    for (ty, _) in registry.iter_with_data::<ReflectAsset>() {
        if keeps(ty.type_info().type_path()) {
            let extension = ty.data::<AssetFileType>().map(|it| it.extension.to_owned());
            schema
                .assets
                .insert(describer.name(Some(ty.type_info())), extension);
        }
    }
    for (former, id) in &world.resource::<Catalog>().renamed {
        let component = components
            .iter()
            .find(|it| it.type_id() == *id)
            .map(|it| it.full_name());
        let name = component.or_else(|| Some(registry.get_type_info(*id)?.type_path()));
        schema
            .renamed
            .extend(name.map(|it| (former.clone(), it.to_owned())));
    }
    while let Some(info) = describer.waiting.pop() {
        if !schema.types.contains_key(info.type_path()) {
            let ty = Type {
                shape: describer.shape(info),
                has_default: registry
                    .get_type_data::<ReflectDefault>(info.type_id())
                    .is_some(),
            };
            schema.types.insert(info.type_path().to_owned(), ty);
        }
    }
    schema
}
