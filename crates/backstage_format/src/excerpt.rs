//! A part of a text that others share.

use std::{
    fmt,
    ops::{Deref, Range},
    sync::Arc,
};

/// The records of a file all point into its one text, which spares a copy and keeps them in order in memory.
#[derive(Clone)]
pub(crate) struct Excerpt {
    whole: Arc<String>,
    range: Range<usize>,
}

impl Excerpt {
    pub fn new(whole: &Arc<String>, range: Range<usize>) -> Self {
        Self {
            whole: whole.clone(),
            range,
        }
    }
}

impl From<&str> for Excerpt {
    fn from(text: &str) -> Self {
        Self {
            whole: Arc::new(text.to_owned()),
            range: 0..text.len(),
        }
    }
}

impl Deref for Excerpt {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        &self.whole[self.range.clone()]
    }
}

impl fmt::Debug for Excerpt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
