//! What a game and the programs that drive it agree on: how the game is found, who gets in, the
//! limits, and the tools with their parameters. It links no Bevy.

mod address;
mod admission;
pub mod params;
mod tools;

pub use address::{Address, AddressBook, Listing};
pub use admission::{Refusal, admit, new_token};
pub use tools::{TOOLS, Tool};

/// A JSON-RPC method is this, and then the id of an action or the name of a tool.
pub const METHOD_PREFIX: &str = "backstage/";

/// What one request may hold or ask for.
pub mod limits {
    /// The size of its body.
    pub const BODY_BYTES: usize = 4 << 20;
    /// How deep its arrays and objects nest.
    pub const DEPTH: usize = 32;
    /// The length of any of its arrays.
    pub const ITEMS: usize = 10_000;
    /// The steps of a batch or of some input.
    pub const BATCH: usize = 2_000;
    /// The calls in a JSON-RPC array.
    pub const CALLS: usize = 64;
    /// The frames that it runs the game for.
    pub const FRAMES: u32 = 3_600;
    /// The entities that it lists.
    pub const ENTITIES: usize = 1_000;
    /// The lines of the log that it lists.
    pub const LINES: usize = 1_000;
    /// The size of the components and resources in a state of the world, or in its differences.
    pub const STATE_BYTES: usize = 256 << 10;
    /// The side of a picture, in pixels.
    pub const PICTURE_SIDE: u32 = 2_048;
    /// The poses of a virtual camera.
    pub const POSES: usize = 8;
}

/// The `code` of a JSON-RPC error.
pub mod codes {
    /// The body is not JSON.
    pub const PARSE_ERROR: i64 = -32700;
    /// It is not a request, or it is over a limit.
    pub const INVALID_REQUEST: i64 = -32600;
    /// There is no such action.
    pub const METHOD_NOT_FOUND: i64 = -32601;
    /// The parameters are wrong.
    pub const INVALID_PARAMS: i64 = -32602;
    /// The action could not be carried out.
    pub const FAILED: i64 = -23600;
    /// The action cannot run at present, or the game does not answer.
    pub const UNAVAILABLE: i64 = -23601;
    /// The client is not let in, or the user has not allowed the action.
    pub const FORBIDDEN: i64 = -23602;
}
