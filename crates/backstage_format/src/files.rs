//! The names of the editor's files, and writing one so that no crash can leave half of it.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

/// The project's settings, beside the asset folder.
pub const PROJECT_FILE: &str = "backstage.project.ron";

/// How the name of a material's file ends, after a dot.
pub const MATERIAL_EXTENSION: &str = "material.ron";
/// The same for a sprite sheet.
pub const SHEET_EXTENSION: &str = "sheet.ron";
/// The same for an animation's timeline.
pub const TIMELINE_EXTENSION: &str = "anim.ron";
/// The same for a set of animations.
pub const SET_EXTENSION: &str = "animset.ron";
/// The same for a shader graph.
pub const SHADER_EXTENSION: &str = "shader.ron";
/// The same for a particle system.
pub const PARTICLES_EXTENSION: &str = "particle.ron";

/// All of these.
pub const ASSET_EXTENSIONS: [&str; 6] = [
    MATERIAL_EXTENSION,
    SHEET_EXTENSION,
    TIMELINE_EXTENSION,
    SET_EXTENSION,
    SHADER_EXTENSION,
    PARTICLES_EXTENSION,
];

/// Whether a name ends in a dot and this extension.
pub fn has_extension(name: &str, extension: &str) -> bool {
    (name.strip_suffix(extension)).is_some_and(|it| it.ends_with('.'))
}

/// Whether a file is RON with none of the fields of an asset file. Other libraries use such endings as `anim.ron` too.
pub fn is_foreign(bytes: &[u8]) -> bool {
    let text = crate::decode(bytes).unwrap_or_default();
    crate::Value::parse(&text).is_ok_and(|whole| {
        !whole.items().is_empty()
            && ["version", "type", "value", "entities"]
                .iter()
                .all(|it| whole.get(it).is_none())
    })
}

/// What follows the last slash of an asset path.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// An asset path as its file and its label, as in `fox.glb#Scene0`. As in Bevy, the last `#` counts.
pub fn split_label(path: &str) -> (&str, Option<&str>) {
    (path.rsplit_once('#')).map_or((path, None), |(file, label)| (file, Some(label)))
}

/// Replaces a file in one step: whatever happens, it holds all of the old bytes or all of the new.
pub fn write_atomically(file: &Path, bytes: &[u8]) -> io::Result<()> {
    stream_atomically(file, |it| it.write_all(bytes))
}

/// [The same](write_atomically) for bytes that are made as they are written.
pub fn stream_atomically(
    file: &Path,
    write: impl FnOnce(&mut fs::File) -> io::Result<()>,
) -> io::Result<()> {
    // Renaming onto a link would replace the link, not the file behind it.
    let file = file.canonicalize().or_else(|_| std::path::absolute(file))?;
    let folder = file.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    let permissions = fs::metadata(&file).ok().map(|it| it.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::new(
            io::ErrorKind::PermissionDenied,
            "the file is read-only",
        ));
    }
    // Made as any new file is, since a temporary file's own mode would lock team-mates out.
    let mut temporary = tempfile::Builder::new()
        .prefix(".saving-")
        .make_in(folder, |path| fs::File::create_new(path))?;
    write(temporary.as_file_mut())?;
    if let Some(permissions) = permissions {
        temporary.as_file().set_permissions(permissions)?;
    }
    temporary.as_file().sync_all()?;
    temporary.persist(&file)?;
    Ok(())
}
