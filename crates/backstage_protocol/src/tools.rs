//! The few actions that an assistant is offered by name. It reaches the others through `run_action`.

use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Map, Value};

use crate::params::*;

/// An action under a name and a description that are meant for an assistant.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Tool {
    /// Its name.
    pub name: &'static str,
    /// The id of the action.
    pub action: &'static str,
    /// What it does, and when to use it.
    pub description: &'static str,
    /// Whether it leaves the game as it is.
    pub only_reads: bool,
    /// Gives the JSON Schema of its parameters.
    pub schema: fn() -> Map<String, Value>,
}

impl Tool {
    /// The id of the action that a name stands for, be it that of a tool or an id itself.
    pub fn action_named(name: &str) -> &str {
        let tool = TOOLS.iter().find(|it| it.name == name);
        tool.map_or(name, |it| it.action)
    }

    /// A schema that every client can read: it has no references, and always has `properties`.
    pub fn schema_of<P: JsonSchema>() -> Map<String, Value> {
        let settings = SchemaSettings::default().with(|it| it.inline_subschemas = true);
        let schema = settings.into_generator().into_root_schema_for::<P>();
        let mut object = schema.as_object().cloned().unwrap_or_default();
        object.retain(|key, _| !["$schema", "title", "description"].contains(&key.as_str()));
        object.entry("properties").or_insert(Map::new().into());
        object
    }
}

/// All tools.
pub const TOOLS: &[Tool] = &[
    Tool {
        name: "list_entities",
        action: "world.list",
        description: "Lists the game's entities by id, name, parent and component names, filtered and in pages. Start here.",
        only_reads: true,
        schema: Tool::schema_of::<ListEntities>,
    },
    Tool {
        name: "get_world_state",
        action: "world.state",
        description: "Returns the values of entities' components and of resources, with the game's states. Filter it, also by what a camera sees: the answer is cut at a size limit.",
        only_reads: true,
        schema: Tool::schema_of::<WorldState>,
    },
    Tool {
        name: "get_schema",
        action: "world.schema",
        description: "Describes a component or a resource: its fields, documentation, and default value in the JSON shape that other tools take. Without `type` it lists the types.",
        only_reads: true,
        schema: Tool::schema_of::<Schema>,
    },
    Tool {
        name: "spawn_entity",
        action: "entity.build",
        description: "Makes an entity, with a coloured primitive shape and any components, as one undo step. Returns its id.",
        only_reads: false,
        schema: Tool::schema_of::<SpawnEntity>,
    },
    Tool {
        name: "spawn_model",
        action: "entity.spawn_model",
        description: "Places a glTF model, a prefab or an image from the asset folder, as one undo step. Returns its id.",
        only_reads: false,
        schema: Tool::schema_of::<SpawnModel>,
    },
    Tool {
        name: "set_transform",
        action: "entity.set_transform",
        description: "Moves, turns or scales an entity, relative to its parent. What is left out stays.",
        only_reads: false,
        schema: Tool::schema_of::<SetTransform>,
    },
    Tool {
        name: "set_material",
        action: "entity.set_material",
        description: "Gives an entity, or the meshes below it, a material file or a colour and surface of its own. Other entities that shared the material are not changed.",
        only_reads: false,
        schema: Tool::schema_of::<SetMaterial>,
    },
    Tool {
        name: "set_component",
        action: "entity.set",
        description: "Sets one field of a component, or the whole, which adds it if it is missing. get_schema shows the shapes.",
        only_reads: false,
        schema: Tool::schema_of::<SetComponent>,
    },
    Tool {
        name: "delete_entity",
        action: "entity.delete",
        description: "Deletes entities with their children, as one undo step.",
        only_reads: false,
        schema: Tool::schema_of::<DeleteEntity>,
    },
    Tool {
        name: "batch",
        action: "edit.batch",
        description: "Runs many edits in one frame as one undo step. If one fails, none has happened. Later steps can name the entities of earlier ones.",
        only_reads: false,
        schema: Tool::schema_of::<Batch>,
    },
    Tool {
        name: "play",
        action: "play.control",
        description: "Plays, pauses or stops the game, or steps it by some frames and answers when they have run. Stop returns the world to the moment before Play, and takes back the edits made since.",
        only_reads: false,
        schema: Tool::schema_of::<Play>,
    },
    Tool {
        name: "send_input",
        action: "input.send",
        description: "Holds keys and mouse buttons in the game for some frames each, and answers when they have run. A frozen game is stepped. It starts a Play if there is none, so Stop takes it all back.",
        only_reads: false,
        schema: Tool::schema_of::<SendInput>,
    },
    Tool {
        name: "experiment",
        action: "play.experiment",
        description: "Tries something out and leaves no trace: takes a checkpoint, applies edits and input, runs some frames, returns what changed with the log and a picture, and rolls back.",
        only_reads: false,
        schema: Tool::schema_of::<Experiment>,
    },
    Tool {
        name: "capture_screenshot",
        action: "capture.screenshot",
        description: "Returns a picture of the game, the Scene view or the editor, or one for each pose of a virtual camera. With `segment`, each entity or tag is one flat colour, with a legend and boxes.",
        only_reads: true,
        schema: Tool::schema_of::<Screenshot>,
    },
    Tool {
        name: "capture_diagnostics",
        action: "capture.diagnostics",
        description: "Writes a picture, its segmentation, the profile, the world, the system graph, the log and the last error with its source to one folder. Returns its path, the picture and the error.",
        only_reads: true,
        schema: Tool::schema_of::<Nothing>,
    },
    Tool {
        name: "get_logs",
        action: "console.read",
        description: "Returns the latest lines of the game's log, with panics and their backtraces.",
        only_reads: true,
        schema: Tool::schema_of::<Logs>,
    },
    Tool {
        name: "get_profile",
        action: "profiler.sample",
        description: "Times the next frames of a running game, and returns frame times and the slowest systems. A frozen game gives those of the frames that it was stepped through.",
        only_reads: true,
        schema: Tool::schema_of::<Profile>,
    },
    Tool {
        name: "get_editor_state",
        action: "editor.state",
        description: "Returns what the user has selected and recently edited, the open scenes, the state of the Play, and where the Scene view looks.",
        only_reads: true,
        schema: Tool::schema_of::<Nothing>,
    },
    Tool {
        name: "list_actions",
        action: "actions.list",
        description: "Searches the editor's and the game's own actions, such as undo, save, prefabs, rewind and watches, with their parameters.",
        only_reads: true,
        schema: Tool::schema_of::<ListActions>,
    },
];
