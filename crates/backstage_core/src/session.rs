//! What one process of the game hands to the next, at a Restart.
//!
//! Each plugin keeps its own part: it names a function that [describes](keep) it, and [`take`]s that
//! description in the new process, in `Startup` or in [`OnLaunched`](crate::schedule::OnLaunched).

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::notices::Notices;

const VERSION: u32 = 1;

type Describe = Box<dyn Fn(&mut World) -> ron::Result<String> + Send + Sync>;

#[derive(Resource, Default)]
struct Parts(Vec<(&'static str, Describe)>);

/// The parts that an earlier process left. As a resource, those that nobody has taken yet.
#[derive(Resource, Debug, Serialize, Deserialize)]
pub struct Session {
    version: u32,
    /// Each is RON of its own, so one that cannot be read does not take the others with it.
    parts: BTreeMap<String, String>,
    #[serde(skip)]
    has_lost_a_part: bool,
}

/// Why a [`Session`] could not be written or read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SessionError {
    /// A part cannot be written as RON.
    #[error(transparent)]
    Write(#[from] ron::Error),
    /// The text is damaged.
    #[error(transparent)]
    Read(#[from] ron::error::SpannedError),
    /// A later release wrote it.
    #[error("it has version {0}, and this editor reads version {VERSION}")]
    Newer(u32),
}

impl Session {
    /// Describes the editor as it is now.
    pub fn write(world: &mut World) -> Result<String, SessionError> {
        world.init_resource::<Parts>();
        let parts = world.resource_scope(|world, parts: Mut<Parts>| {
            let described = parts
                .0
                .iter()
                .map(|(name, describe)| Ok(((*name).to_owned(), describe(world)?)));
            described.collect::<ron::Result<_>>()
        })?;
        let session = Self {
            version: VERSION,
            parts,
            has_lost_a_part: false,
        };
        Ok(ron::ser::to_string_pretty(&session, default())?)
    }

    /// Reads what [`Self::write`] gave.
    pub fn read(text: &str) -> Result<Self, SessionError> {
        let session: Self = ron::from_str(text)?;
        if session.version > VERSION {
            return Err(SessionError::Newer(session.version));
        }
        Ok(session)
    }

    /// Whether [`take`] has met a part that it could not read.
    pub fn has_lost_a_part(&self) -> bool {
        self.has_lost_a_part
    }
}

/// While this is there the process is not replaced, for this reason.
#[derive(Resource, Debug)]
pub struct NoRestart(pub &'static str);

/// Has a Restart carry over what `describe` returns.
pub fn keep<T: Serialize + 'static>(
    app: &mut App,
    name: &'static str,
    describe: fn(&mut World) -> T,
) {
    let describe = Box::new(move |world: &mut World| ron::to_string(&describe(world)));
    app.world_mut()
        .get_resource_or_init::<Parts>()
        .0
        .push((name, describe));
}

/// The part with this name, if this process was started by a Restart.
pub fn take<T: DeserializeOwned>(world: &mut World, name: &str) -> Option<T> {
    let text = world.get_resource_mut::<Session>()?.parts.remove(name)?;
    let complain = |error: &_| {
        world.resource_mut::<Session>().has_lost_a_part = true;
        world
            .resource_mut::<Notices>()
            .error(format!("The restart lost the {name}: {error}"))
    };
    ron::from_str(&text).inspect_err(complain).ok()
}
