//! Gathers the repository's scenes and prefabs in one asset folder, and generates their code.

use std::{env, fs, path::Path};

fn copy(from: &Path, to: &Path) {
    if from.is_dir() {
        fs::create_dir_all(to).unwrap();
        for entry in fs::read_dir(from).unwrap() {
            let name = entry.unwrap().file_name();
            copy(&from.join(&name), &to.join(name));
        }
    } else if !to.ends_with("game.tweaks.ron") {
        fs::copy(from, to).unwrap();
    }
}

fn main() {
    let assets = Path::new(&env::var("OUT_DIR").unwrap()).join("assets");
    _ = fs::remove_dir_all(&assets);
    for (from, to) in [
        ("assets", ""),
        ("../../assets", ""),
        ("../../examples/orchard/assets", ""),
        ("../editor/version_1", ""),
        (
            "../../crates/backstage_scene/src/tests/version_1.scene.ron",
            "values.scene.ron",
        ),
        (
            "../../crates/backstage_build/template/main.scene.ron",
            "new.scene.ron",
        ),
        (
            "../../crates/backstage_build/template/spinner.prefab.ron",
            "prefabs/spinner.prefab.ron",
        ),
        ("../../assets/textures/crate.png", "textures/wood.png"),
    ] {
        println!("cargo::rerun-if-changed={from}");
        copy(Path::new(from), &assets.join(to));
    }
    // The template names a type of the game that it is for.
    let spinner = assets.join("prefabs/spinner.prefab.ron");
    let text = fs::read_to_string(&spinner).unwrap();
    fs::write(
        spinner,
        text.replace("{{name}}::Spin", "backstage_typed_tests::samples::Rotor"),
    )
    .unwrap();
    let generator = backstage_codegen::Generator::new().assets(&assets);
    let generated = generator.schema("backstage.schema.json").generate();
    println!("cargo::rerun-if-changed=backstage.schema.json");
    for source in &generated.sources {
        println!("cargo::rerun-if-changed={}", source.display());
    }
    // Some files are here to be warned of, which a test checks.
    let (errors, warnings): (Vec<_>, Vec<_>) =
        generated.findings.iter().partition(|it| it.is_error());
    errors.iter().for_each(|it| println!("cargo::error={it}"));
    let warnings: String = warnings.iter().map(|it| format!("{it}\n")).collect();
    fs::write(assets.with_file_name("warnings.txt"), warnings).unwrap();
    fs::write(assets.with_file_name("backstage.rs"), generated.code).unwrap();
}
