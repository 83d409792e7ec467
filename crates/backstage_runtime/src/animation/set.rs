//! Clips that go by names.

pub use backstage_format::files::SET_EXTENSION;
use bevy::prelude::*;

/// What a clip does at its end.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Default, Clone, PartialEq)]
#[non_exhaustive]
pub enum Repeat {
    /// What its timeline says. A glTF's clip plays once.
    #[default]
    AsAuthored,
    /// It stays there.
    Once,
    /// It starts again.
    Forever,
}

/// A clip in an [`AnimationSet`].
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Default, Clone)]
#[non_exhaustive]
pub struct NamedClip {
    /// The name by which it is played.
    pub name: String,
    /// A timeline, or a clip of a glTF.
    pub clip: Handle<AnimationClip>,
    /// What it does at its end.
    pub repeat: Repeat,
}

impl NamedClip {
    /// One that repeats as it was authored.
    pub fn new(name: impl Into<String>, clip: Handle<AnimationClip>) -> Self {
        Self {
            name: name.into(),
            clip,
            repeat: Repeat::AsAuthored,
        }
    }
}

/// A `*.animset.ron`. The same path loads as an [`AnimationGraph`], with each clip under its root.
#[derive(Asset, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Default, Clone)]
#[non_exhaustive]
pub struct AnimationSet {
    /// The clips.
    pub clips: Vec<NamedClip>,
}

impl AnimationSet {
    /// The node of its graph that plays the clip with this name.
    pub fn node(&self, name: &str) -> Option<AnimationNodeIndex> {
        let position = self.clips.iter().position(|it| it.name == name)?;
        Some(AnimationNodeIndex::new(position + 1))
    }

    /// Its graph.
    pub fn to_graph(&self) -> AnimationGraph {
        AnimationGraph::from_clips(self.clips.iter().map(|it| it.clip.clone())).0
    }
}
