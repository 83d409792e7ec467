//! What is inside a glTF, read from its JSON alone.

use std::{fs::File, io::Read, path::Path};

use backstage_ui::icons;
use serde_json::Value;

/// A `.gltf` holds its meshes as text too, but not this much of them.
const MOST_JSON_BYTES: u64 = 256 << 20;

/// A labelled asset of a glTF.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Part {
    /// What follows the `#` in its path.
    pub label: String,
    pub name: String,
    pub kind: &'static str,
    pub icon: &'static str,
}

/// The JSON of a `.gltf` or a `.glb`. Bevy itself reports a broken file only later, and only in the log.
pub(crate) fn read_json(file: &Path) -> Result<Value, String> {
    let say = |error: std::io::Error| error.to_string();
    let (mut file, mut bytes) = (File::open(file).map_err(say)?, Vec::new());
    let size = file.metadata().map_err(say)?.len();
    file.by_ref()
        .take(20)
        .read_to_end(&mut bytes)
        .map_err(say)?;
    let mut length = size;
    if bytes.starts_with(b"glTF") {
        let word = |at: usize| {
            Some(u64::from(u32::from_le_bytes(
                *bytes.get(at..)?.first_chunk()?,
            )))
        };
        length = word(12)
            .filter(|_| word(8).is_some_and(|whole| whole <= size))
            .ok_or("the file is cut short")?;
        bytes.clear();
    }
    if length > MOST_JSON_BYTES {
        return Err(format!(
            "it has more than {} MiB of JSON",
            MOST_JSON_BYTES >> 20
        ));
    }
    file.take(length).read_to_end(&mut bytes).map_err(say)?;
    let json: Value =
        serde_json::from_slice(&bytes).map_err(|error| format!("it is not glTF: {error}"))?;
    json.get("asset")
        .ok_or("it is not glTF: it has no `asset`")?;
    Ok(json)
}

pub(crate) fn list<'a>(json: &'a Value, key: &str) -> &'a [Value] {
    json[key].as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn parts_of(json: &Value) -> Vec<Part> {
    let mut parts = Vec::new();
    for (key, prefix, kind, icon) in [
        ("scenes", "Scene", "Scene", icons::TREE_STRUCTURE),
        ("meshes", "Mesh", "Mesh", icons::POLYGON),
        ("materials", "Material", "Material", icons::SPHERE),
        ("textures", "Texture", "Texture", icons::IMAGE),
        ("animations", "Animation", "Clip", icons::PERSON_SIMPLE_RUN),
    ] {
        for (index, item) in list(json, key).iter().enumerate() {
            let label = format!("{prefix}{index}");
            let name = item["name"]
                .as_str()
                .filter(|it| !it.is_empty())
                .map_or_else(|| format!("{kind} {index}"), String::from);
            let image = item["source"]
                .as_u64()
                .map(|it| &json["images"][it as usize]["uri"]);
            // Such a texture is a file of its own, and Bevy gives it no label.
            if image
                .and_then(Value::as_str)
                .is_some_and(|uri| !uri.starts_with("data:"))
            {
                continue;
            }
            match (key, list(item, "primitives").len()) {
                ("meshes", count) => parts.extend((0..count).map(|it| Part {
                    label: format!("{label}/Primitive{it}"),
                    name: if count == 1 {
                        name.clone()
                    } else {
                        format!("{name} {}", it + 1)
                    },
                    kind,
                    icon,
                })),
                _ => parts.push(Part {
                    label,
                    name,
                    kind,
                    icon,
                }),
            }
        }
    }
    parts
}

fn primitive<'a>(json: &'a Value, label: &str) -> Option<&'a Value> {
    let (mesh, primitive) = label.strip_prefix("Mesh")?.split_once("/Primitive")?;
    json["meshes"][mesh.parse::<usize>().ok()?]["primitives"].get(primitive.parse::<usize>().ok()?)
}

/// The index of the material that a glTF gives the primitive with this label.
pub(crate) fn material_of(json: &Value, label: &str) -> Option<u64> {
    primitive(json, label)?["material"].as_u64()
}

/// Whether Bevy's renderer would panic on the primitive with this label, without its joints or weights.
pub(crate) fn needs_its_scene(json: &Value, label: &str) -> bool {
    primitive(json, label).is_some_and(|it| {
        it["attributes"].get("JOINTS_0").is_some() || !list(it, "targets").is_empty()
    })
}

/// The addresses of the files beside it that a glTF needs, as it writes them.
pub(crate) fn uris_of(json: &Value) -> impl Iterator<Item = &str> {
    let items = list(json, "buffers").iter().chain(list(json, "images"));
    items
        .filter_map(|it| it["uri"].as_str())
        .filter(|it| !it.contains(':'))
}
