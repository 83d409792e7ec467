//! The manual stays true: its Rust compiles, the actions in that run, and its links lead somewhere.

#[rustfmt::skip]
mod compiled;
#[rustfmt::skip]
mod run;

use std::{
    fs,
    path::{Path, PathBuf},
};

/// The README, and the pages under `docs`, with their texts.
fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = fs::read_dir(root.join("docs")).unwrap();
    let files = files.map(|it| it.unwrap().path());
    let files = files.filter(|it| it.extension().is_some_and(|it| it == "md"));
    let read = |file: PathBuf| (file.clone(), fs::read_to_string(file).unwrap());
    files.chain([root.join("README.md")]).map(read).collect()
}

/// Without its layout and its lines of comment.
fn bare(code: &str) -> String {
    let lines = code.lines().filter(|it| !it.trim().starts_with("//"));
    lines.flat_map(str::split_whitespace).collect()
}

#[test]
fn each_piece_of_rust_is_compiled_somewhere() {
    let compiled = bare(concat!(
        include_str!("compiled.rs"),
        include_str!("run.rs"),
        include_str!("../../examples/orchard/build.rs"),
    ));
    // `tests/ship/install` builds the README's game, and only a package with a build script has generated code.
    let is_elsewhere = |code: &str| code.contains(r#"feature = "dev""#) || code.contains("OUT_DIR");
    for (file, text) in pages() {
        for piece in text.split("```rust").skip(1) {
            let (code, _) = piece.split_once("```").unwrap();
            assert!(
                is_elsewhere(code) || compiled.contains(&bare(code)),
                "tests/manual lacks this from {}:{code}",
                file.display()
            );
        }
    }
}

/// As GitHub makes it of a heading.
fn anchor(line: &str) -> Option<String> {
    let heading = line.strip_prefix('#')?.trim_start_matches('#').trim();
    let is_kept = |it: &char| it.is_alphanumeric() || matches!(it, '-' | '_');
    let heading = heading.to_lowercase().replace(' ', "-");
    Some(heading.chars().filter(is_kept).collect())
}

#[test]
fn each_link_leads_to_a_file_and_a_heading_that_exist() {
    let mut broken = Vec::new();
    for (page, text) in pages() {
        let links = text.split("](").skip(1).filter_map(|it| it.split_once(')'));
        for (link, _) in links.filter(|it| !it.0.contains("://")) {
            let (path, heading) = link.split_once('#').unwrap_or((link, ""));
            let file = match path {
                "" => page.clone(),
                path => page.with_file_name(path),
            };
            let has_heading =
                |text: String| text.lines().filter_map(anchor).any(|it| it == heading);
            if !file.exists()
                || (!heading.is_empty() && !fs::read_to_string(file).is_ok_and(has_heading))
            {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
