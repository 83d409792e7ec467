//! From a value to the text that a file holds for it, with the assets that it needs embedded.

use backstage_format::{SceneText, Value, rewrite};
use bevy::{
    prelude::*,
    reflect::{TypeInfo, TypeRegistry},
};

use crate::{
    SceneFileInstance,
    codec::{
        detached::with_todays_names,
        encode::encode,
        patch::{differences, encode_fields},
    },
    edit::{instance_of, invalid},
    resolve::{Naming, NewAsset, Reader, Writer},
};

/// A value's text, and the assets that it needs in the file.
type Encoded = (String, Vec<NewAsset>);

/// A scene's text together with its spawned instance.
pub(crate) struct Scene<'a> {
    pub world: &'a mut World,
    registry: &'a TypeRegistry,
    pub naming: Naming<'a>,
    instance: &'a SceneFileInstance,
    pub text: &'a mut SceneText,
}

impl Scene<'_> {
    pub fn with<T>(
        world: &mut World,
        root: Entity,
        text: &mut SceneText,
        work: impl FnOnce(&mut Scene) -> T,
    ) -> T {
        let instance = &instance_of(world, root);
        Self::named(world, Naming::Linked(root), instance, text, work)
    }

    pub fn named<T>(
        world: &mut World,
        naming: Naming,
        instance: &SceneFileInstance,
        text: &mut SceneText,
        work: impl FnOnce(&mut Scene) -> T,
    ) -> T {
        let registry = world.resource::<AppTypeRegistry>().clone();
        work(&mut Scene {
            world,
            registry: &registry.read(),
            naming,
            instance,
            text,
        })
    }

    /// The whole value, or its fields at `paths`.
    pub fn encode(&self, value: &dyn Reflect, paths: Option<&[&str]>) -> Result<Encoded, String> {
        let mut writer = Writer::new(
            self.world,
            self.registry,
            self.text,
            self.naming,
            self.instance,
        );
        let text = match paths {
            Some(paths) => encode_fields(
                value.as_partial_reflect(),
                paths,
                self.registry,
                &mut writer,
            ),
            None => encode(value.as_partial_reflect(), self.registry, &mut writer),
        };
        Ok((text?, writer.new_assets))
    }

    /// What the editor writes for a value: the fields that differ from `base`, and nothing if none does.
    fn canonical(
        &self,
        base: Option<&dyn Reflect>,
        value: &dyn Reflect,
    ) -> Result<Option<Encoded>, String> {
        let paths = base.map(|it| {
            differences(
                it.as_partial_reflect(),
                value.as_partial_reflect(),
                self.registry,
            )
        });
        match paths
            .as_ref()
            .map(|it| it.iter().map(String::as_str).collect::<Vec<_>>())
        {
            Some(paths) if paths.is_empty() => Ok(None),
            paths => self.encode(value, paths.as_deref()).map(Some),
        }
    }

    /// Adds the assets that a value needs, and returns its text.
    pub fn embed(&mut self, (value, assets): Encoded) -> Result<String, String> {
        // Parsing can still refuse a value that nests too deep, so it goes before any change.
        for source in assets
            .iter()
            .map(|asset| &asset.text)
            .chain(assets.first().map(|_| &value))
        {
            Value::parse(source).map_err(invalid)?;
        }
        for NewAsset {
            id,
            ty,
            handle,
            text,
        } in assets
        {
            // The handle that refers to an asset gives its type, so the short name is never in doubt.
            self.text
                .add_asset(&id, ty.asset.short_path(), &text)
                .map_err(invalid)?;
            self.instance.embedded().link(id, handle);
        }
        Ok(value)
    }

    /// `source`, changed as little as it takes to mean `value`. `None` if nothing needs saying.
    pub fn write(
        &mut self,
        source: Option<&str>,
        info: &'static TypeInfo,
        base: Option<&dyn Reflect>,
        value: &dyn Reflect,
    ) -> Result<Option<String>, String> {
        let after = self
            .canonical(base, value)?
            .map(|it| self.embed(it))
            .transpose()?;
        let wanted = after.as_deref().unwrap_or("()");
        let types = self.registry;
        let renamed = |text: &str| with_todays_names(text, info, base, types);
        let rewritten = source.and_then(|source| {
            let kept = self.rewrite(source, info, base, wanted);
            let Some(today) = renamed(source).and_then(|it| self.rewrite(&it, info, base, wanted))
            else {
                return kept;
            };
            // Former names stay, unless the edit is of a field that has one.
            kept.filter(|it| renamed(it).as_ref() == Some(&today))
                .or(Some(today))
        });
        Ok(rewritten
            .filter(|it| after.is_some() || it != "()")
            .or(after))
    }

    fn rewrite(
        &mut self,
        source: &str,
        info: &'static TypeInfo,
        base: Option<&dyn Reflect>,
        wanted: &str,
    ) -> Option<String> {
        // What the editor would write for the value that a text stands for.
        let mut meaning = |source: &str| {
            let mut reader = Reader::new(self.world, self.registry, self.text, self.instance);
            let read = match base {
                Some(base) => reader.read_over(source, base),
                None => reader.read(source, info),
            };
            let canonical = self.canonical(base, &*read.ok()?.0).ok()?;
            Some(canonical.map_or_else(|| "()".to_owned(), |(text, _)| text))
        };
        let rewritten = rewrite(source, &meaning(source)?, wanted).ok()?;
        // The rewrite knows no types, and people spell values in many ways: keeping their
        // spelling is never worth a wrong value.
        (meaning(&rewritten)? == wanted).then_some(rewritten)
    }
}
