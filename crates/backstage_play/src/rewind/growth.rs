//! Holds the cap for values that cannot be weighed, such as a `Vec` in a type that is only `Clone`.
//!
//! It watches the memory of the whole process. Once that has grown by the cap, the timeline gets no
//! longer, and the copies of new frames take the room of old ones.

/// Twenty minutes at 60 frames a second.
const MOST_FRAMES: usize = 72_000;
/// The process may also grow for reasons of the game's own.
const LEAST_FRAMES: usize = 30;
const FRAMES_PER_LOOK: u32 = 4;

#[derive(Default)]
pub(super) struct Growth {
    /// The least memory that the process has had.
    least_bytes: Option<usize>,
    most_frames: Option<usize>,
}

impl Growth {
    pub fn watch(&mut self, frame: u32, frames: usize, cap_bytes: usize) {
        let usage = frame
            .is_multiple_of(FRAMES_PER_LOOK)
            .then(memory_stats::memory_stats);
        if let Some(bytes) = usage.flatten().map(|it| it.physical_mem) {
            let least = bytes.min(self.least_bytes.unwrap_or(bytes));
            self.least_bytes = Some(least);
            if bytes - least > cap_bytes {
                self.most_frames.get_or_insert(frames.max(LEAST_FRAMES));
            }
        }
    }

    pub fn most_frames(&self) -> usize {
        self.most_frames.unwrap_or(MOST_FRAMES)
    }
}
