//! The text of bevy_backstage scene files: lossless reading, editing and writing.
