//! What a folder holds.

use std::{fs, io, path::Path};

use backstage_ui::icons;
use backstage_undo::FileKind;

/// What a file is, going by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Folder,
    Scene,
    Prefab,
    Model,
    Image,
    Sound,
    Font,
    Other,
}

impl Kind {
    pub fn of_file(name: &str) -> Self {
        let extension = name.rsplit_once('.').map(|(_, it)| it.to_ascii_lowercase());
        match extension.as_deref().unwrap_or_default() {
            _ if FileKind::of(name) == Some(FileKind::Scene) => Self::Scene,
            _ if FileKind::of(name) == Some(FileKind::Prefab) => Self::Prefab,
            "glb" | "gltf" => Self::Model,
            "png" | "jpg" | "jpeg" | "webp" | "bmp" | "tga" | "gif" | "qoi" | "dds" | "ktx2"
            | "hdr" | "exr" => Self::Image,
            "ogg" | "wav" | "mp3" | "flac" => Self::Sound,
            "ttf" | "otf" => Self::Font,
            _ => Self::Other,
        }
    }

    pub fn icon(self) -> &'static str {
        match self {
            Self::Folder => icons::FOLDER_SIMPLE,
            Self::Scene => icons::FILM_SLATE,
            Self::Prefab => icons::CUBE_FOCUS,
            Self::Model => icons::PACKAGE,
            Self::Image => icons::IMAGE,
            Self::Sound => icons::MUSIC_NOTES,
            Self::Font => icons::TEXT_AA,
            Self::Other => icons::FILE,
        }
    }

    pub fn can_be_placed(self) -> bool {
        matches!(self, Self::Prefab | Self::Model | Self::Image)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    pub name: String,
    pub kind: Kind,
}

/// Folders first, then by name. Hidden files and Bevy's `.meta` files are left out.
pub(crate) fn list(folder: &Path) -> io::Result<Vec<Entry>> {
    let entry = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok();
        let name = name.filter(|it| !it.starts_with('.') && !it.ends_with(".meta"))?;
        let kind = entry.file_type().ok()?;
        let is_folder = kind.is_dir() || (kind.is_symlink() && entry.path().is_dir());
        let kind = if is_folder {
            Kind::Folder
        } else {
            Kind::of_file(&name)
        };
        Some(Entry { name, kind })
    };
    let mut entries: Vec<Entry> = fs::read_dir(folder)?.flatten().filter_map(entry).collect();
    entries.sort_by_cached_key(|it| (it.kind != Kind::Folder, it.name.to_lowercase()));
    Ok(entries)
}
