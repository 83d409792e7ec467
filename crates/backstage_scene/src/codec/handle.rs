//! `Handle<A>` for an `A` that is known only at run time.
//!
//! `ReflectHandle` is missing for scenes, fonts and audio, so this leans on how `Handle` itself is
//! reflected: as an enum of `Strong(Arc<StrongHandle>)` and `Uuid(Uuid)`.

use std::{any::TypeId, sync::Arc};

use bevy::{
    asset::{AssetPath, StrongHandle, uuid::Uuid},
    prelude::*,
    reflect::{DynamicEnum, DynamicTuple, Type, TypeInfo},
};

/// Stands for `Handle::default()`.
pub(super) const DEFAULT: &str = "Default";
/// Names a handle by its constant id: `Uuid("…")`.
pub(super) const UUID: &str = "Uuid";

#[derive(Clone, Copy)]
pub(crate) struct HandleType {
    pub handle: TypeId,
    pub asset: Type,
}

impl HandleType {
    pub fn of(info: &'static TypeInfo) -> Option<Self> {
        let names = info.type_path_table();
        if names.ident() != Some("Handle") || names.crate_name() != Some("bevy_asset") {
            return None;
        }
        Some(Self {
            handle: info.type_id(),
            asset: *info.generics().first()?.ty(),
        })
    }

    pub fn with_uuid(self, uuid: Uuid) -> UntypedHandle {
        UntypedHandle::Uuid {
            type_id: self.asset.id(),
            uuid,
        }
    }

    pub fn default_handle(self) -> UntypedHandle {
        self.with_uuid(AssetId::<()>::DEFAULT_UUID)
    }

    pub(crate) fn untyped(self, value: &dyn PartialReflect) -> Option<UntypedHandle> {
        let field = value.reflect_ref().as_enum().ok()?.field_at(0)?;
        match field.try_downcast_ref::<Arc<StrongHandle>>() {
            Some(strong) => Some(UntypedHandle::Strong(strong.clone())),
            None => Some(self.with_uuid(*field.try_downcast_ref()?)),
        }
    }
}

/// The handle in the shape that `FromReflect` turns into a typed one.
pub(crate) fn reflected(handle: UntypedHandle) -> DynamicEnum {
    let mut fields = DynamicTuple::default();
    let variant = match handle {
        UntypedHandle::Strong(strong) => {
            fields.insert(strong);
            "Strong"
        }
        UntypedHandle::Uuid { uuid, .. } => {
            fields.insert(uuid);
            "Uuid"
        }
    };
    DynamicEnum::new(variant, fields)
}

/// Parses an asset path, and refuses one that leads out of the asset folder on any platform.
pub(crate) fn checked_path(text: &str) -> Result<AssetPath<'static>, String> {
    let path = AssetPath::try_parse(text)
        .map_err(|error| format!("`{text}` is not an asset path: {error}"))?;
    let file = path.path().to_string_lossy();
    if file.is_empty() {
        return Err(format!(
            "the asset path is empty; write `{DEFAULT}` for no asset"
        ));
    }
    let has_drive = file
        .split('/')
        .next()
        .is_some_and(|first| first.contains(':'));
    let on_the_web = matches!(path.source().as_str(), Some("http" | "https"));
    if path.is_unapproved() || has_drive || on_the_web {
        return Err(format!(
            "`{text}` is outside the asset folder; move the file there, and use a path relative to it"
        ));
    }
    Ok(path.into_owned())
}
