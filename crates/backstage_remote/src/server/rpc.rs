//! JSON-RPC 2.0, in the form of the Bevy Remote Protocol.

use backstage_core::action::ActionError;
use backstage_protocol::{METHOD_PREFIX, codes, limits};
use backstage_undo::MOST_REMOTE_NUMBER;
use serde_json::{Value, json};

use super::Mailbox;

/// The `error` of a response.
#[derive(Clone, Debug)]
pub(crate) struct Failure {
    code: i64,
    pub message: String,
}

impl Failure {
    pub fn new(code: i64, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { code, message }
    }

    pub(super) fn to_json(&self, id: Value) -> Value {
        json!({ "jsonrpc": "2.0", "id": id, "error": { "code": self.code, "message": self.message } })
    }
}

impl From<ActionError> for Failure {
    fn from(error: ActionError) -> Self {
        let code = match error {
            ActionError::Unknown { .. } => codes::METHOD_NOT_FOUND,
            ActionError::BadParameters { .. } => codes::INVALID_PARAMS,
            ActionError::Unavailable { .. } => codes::UNAVAILABLE,
            _ => codes::FAILED,
        };
        Self::new(code, error.to_string())
    }
}

/// The path of the first value that is over a limit, and which. Whole numbers may be ids or masks.
fn excess(value: &Value, depth: usize) -> Option<(String, String)> {
    let why = match value {
        _ if depth > limits::DEPTH => {
            format!("is nested deeper than the limit of {}", limits::DEPTH)
        }
        Value::Number(it) if it.is_f64() && it.as_f64()?.abs() > MOST_REMOTE_NUMBER => {
            format!("is {it}, which is beyond ±{MOST_REMOTE_NUMBER:e}")
        }
        Value::Array(items) if items.len() > limits::ITEMS => {
            format!("has more items than the limit of {}", limits::ITEMS)
        }
        Value::Array(items) => {
            let mut items = items.iter().enumerate();
            return items.find_map(|(at, it)| {
                excess(it, depth + 1).map(|(path, why)| (format!("[{at}]{path}"), why))
            });
        }
        Value::Object(fields) => {
            let mut fields = fields.iter();
            return fields.find_map(|(at, it)| {
                excess(it, depth + 1).map(|(path, why)| (format!(".{at}{path}"), why))
            });
        }
        _ => return None,
    };
    Some((String::new(), why))
}

fn call(mut request: Value, mailbox: &Mailbox) -> Result<Value, Failure> {
    let params = request
        .get_mut("params")
        .map(Value::take)
        .unwrap_or_default();
    let method = request["method"]
        .as_str()
        .filter(|_| request["jsonrpc"] == "2.0");
    let method = method.ok_or_else(|| {
        let example = r#"a request reads {"jsonrpc": "2.0", "id": 1, "method": "backstage/actions.list", "params": {}}"#;
        Failure::new(codes::INVALID_REQUEST, example)
    })?;
    let name = (method
        .strip_prefix(METHOD_PREFIX)
        .filter(|it| it.len() <= 200))
    .ok_or_else(|| {
        let message =
            "a method is `backstage/` and an action's id; `backstage/actions.list` lists them";
        Failure::new(codes::METHOD_NOT_FOUND, message)
    })?;
    if let Some((path, why)) = excess(&params, 0) {
        return Err(Failure::new(
            codes::INVALID_PARAMS,
            format!("`params{path}` {why}"),
        ));
    }
    mailbox.call(name.to_owned(), params)
}

pub(super) fn answer(body: &[u8], mailbox: &Mailbox) -> Value {
    let one = |request: Value| {
        let id = request["id"].clone();
        match call(request, mailbox) {
            Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
            Err(failure) => failure.to_json(id),
        }
    };
    let failure = match serde_json::from_slice(body) {
        Ok(Value::Array(calls)) if (1..=limits::CALLS).contains(&calls.len()) => {
            return calls.into_iter().map(one).collect();
        }
        Ok(Value::Array(_)) => Failure::new(
            codes::INVALID_REQUEST,
            format!(
                "an array holds 1 to {} calls; `backstage/edit.batch` takes more",
                limits::CALLS
            ),
        ),
        Ok(request) => return one(request),
        Err(error) => Failure::new(
            codes::PARSE_ERROR,
            format!("the body is not JSON, in which no number is NaN or infinite: {error}"),
        ),
    };
    failure.to_json(Value::Null)
}
