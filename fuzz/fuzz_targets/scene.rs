//! Any bytes are refused or read, and what is read is written back as it was.

#![no_main]

use backstage_format::SceneText;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(scene) = SceneText::from_bytes(bytes) {
        assert!(scene.to_bytes() == bytes, "saving gave\n{scene}");
    }
});
