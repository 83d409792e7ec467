//! Reads the parameters of a call, and says which of them is wrong.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::ActionError;

/// The JSON object that the action with this id was called with.
pub(super) struct Params<'a> {
    id: &'a str,
    object: Value,
}

impl<'a> Params<'a> {
    pub fn new(id: &'a str, given: Value) -> Result<Self, ActionError> {
        let object = match given {
            Value::Null => Value::Object(Map::new()),
            Value::Object(_) => given,
            other => return Err(bad(id, format!("expected a JSON object, found `{other}`"))),
        };
        Ok(Self { id, object })
    }

    pub fn read<P: DeserializeOwned>(self) -> Result<P, ActionError> {
        match P::deserialize(&self.object) {
            Ok(read) => Ok(read),
            Err(error) => Err(self.blame(&error, |it| P::deserialize(it).err())),
        }
    }

    /// The parameter at fault is the one that gives the same error alone. To follow the path while
    /// reading would double the code that is compiled for each type of parameters.
    fn blame(
        &self,
        error: &serde_json::Error,
        error_of: fn(&Value) -> Option<serde_json::Error>,
    ) -> ActionError {
        let reason = error.to_string();
        let fails_alike = |part: Map<String, Value>| {
            error_of(&Value::Object(part)).is_some_and(|it| it.to_string() == reason)
        };
        if !reason.starts_with("missing field") {
            for (name, value) in self.object.as_object().into_iter().flatten() {
                if fails_alike(Map::from_iter([(name.clone(), value.clone())])) {
                    return bad(self.id, format!("`{name}`: {reason}"));
                }
            }
        }
        bad(self.id, reason)
    }
}

fn bad(id: &str, reason: String) -> ActionError {
    let id = id.to_owned();
    ActionError::BadParameters { id, reason }
}
