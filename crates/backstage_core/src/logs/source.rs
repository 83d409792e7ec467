//! The code that a line of the log came from.

use std::{
    env, fs,
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use super::LogLine;

/// No source file is longer, but the path could be that of anything.
const MOST_SOURCE_BYTES: u64 = 8 << 20;

impl LogLine {
    /// Reads its line of source and as many on each side, with their numbers. There are none if
    /// the file cannot be found.
    pub fn code(&self, around: u32) -> Vec<(u32, String)> {
        let read = |(file, number): &(String, u32)| {
            let file = fs::File::open(locate_source(file)?).ok()?;
            let lines = BufReader::new(file.take(MOST_SOURCE_BYTES)).lines();
            let wanted = (1..=number.saturating_add(around)).zip(lines.map_while(Result::ok));
            Some(
                wanted
                    .filter(|it| it.0.abs_diff(*number) <= around)
                    .collect(),
            )
        };
        self.source.as_ref().and_then(read).unwrap_or_default()
    }
}

/// Finds a file that the compiler has named.
pub fn locate_source(file: &str) -> Option<PathBuf> {
    // It names one from the root of its workspace, which is at or above these.
    let starts = [
        env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from),
        env::current_dir().ok(),
        env::current_exe().ok(),
    ];
    let mut folders = starts.iter().flatten().flat_map(|it| Path::ancestors(it));
    folders.find_map(|it| Some(it.join(file)).filter(|it| it.is_file()))
}
