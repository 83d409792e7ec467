//! Turns the scenes and prefabs in `assets` into Rust.

fn main() {
    backstage_codegen::Generator::new().run();
}
