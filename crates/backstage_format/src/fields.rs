//! Values that give only some fields, as an override does: laying one over another, and taking one apart.

use crate::{FormatError, Item, Record, Value, ValueKind, splice};

/// Whether the fields of a value stand for themselves. A name before them may be an enum's variant,
/// whose fields only make sense together.
fn is_divisible(value: &Value) -> bool {
    value.is_struct() && value.name.is_empty()
}

/// The paths of the fields that the text of an override gives, such as `translation` or
/// `stats.speed`. A value that is given whole has the one path `""`.
pub fn field_paths(text: &str) -> Vec<String> {
    fn collect(value: &Value, path: &str, paths: &mut Vec<String>) {
        if !is_divisible(value) {
            return paths.push(path.to_owned());
        }
        for item in &value.items {
            let name = item.label().unwrap_or_default();
            let dot = if path.is_empty() { "" } else { "." };
            collect(&item.value, &format!("{path}{dot}{name}"), paths);
        }
    }
    let mut paths = Vec::new();
    if let Ok(value) = Value::parse(text) {
        collect(&value, "", &mut paths);
    }
    paths
}

impl Record {
    /// Gives a component the fields that `patch` has, and leaves its others as they are.
    pub fn patch_component(&mut self, name: &str, patch: &str) -> Result<(), FormatError> {
        match self.component(name).map(|base| overlay(base, patch)) {
            Some(value) => self.set_component(name, &value),
            None => self.set_component(name, patch),
        }
    }
}

/// `base` with the fields that `patch` gives. The rest of `base` keeps its spelling and comments.
fn overlay(base: &str, patch: &str) -> String {
    let (Ok(below), Ok(above)) = (Value::parse(base), Value::parse(patch)) else {
        return patch.to_owned();
    };
    let fits = above.is_struct()
        && (above.name.is_empty() || above.name == below.name)
        && (below.is_struct() || above.items.iter().all(|it| axis(&below, it).is_some()));
    if !fits || (!below.is_struct() && above.items.is_empty()) {
        return patch.to_owned();
    }
    let set = |text: String, item: &Item| {
        let (group, name) = (Value::parse(&text).ok()?, item.label()?);
        Some(match group.index_of(&name).or_else(|| axis(&group, item)) {
            Some(index) => {
                let old = &group.items[index].value;
                // The fields of an enum's variant are given whole.
                let new = match above.name {
                    "" => overlay(old.text, item.value.text),
                    _ => item.value.text.to_owned(),
                };
                splice::replace(&text, old.start..old.end(), &new)
            }
            None => {
                let field = format!("{}: {}", item.key.as_ref()?.text, item.value.text);
                splice::insert(&text, &group, group.items.len(), &field, None)
            }
        })
    };
    (above.items.iter().try_fold(base.to_owned(), set)).unwrap_or_else(|| patch.to_owned())
}

/// The index that `y: 2.0` stands for in a vector that is written `(0.0, 1.0, 0.0)`.
fn axis(vector: &Value, item: &Item) -> Option<usize> {
    let name = item.label()?;
    let index = ["x", "y", "z", "w"].iter().position(|it| *it == name)?;
    let number = vector.items.get(index)?;
    (number.key.is_none() && number.value.kind == ValueKind::Number).then_some(index)
}

/// Takes the field at `path` out of a value. Returns what is left, if anything, and a value with
/// that field alone. A path that leads into an indivisible value takes all of that.
pub(crate) fn split(text: &str, path: &str) -> Option<(Option<String>, String)> {
    let value = Value::parse(text).ok()?;
    if path.is_empty() || !is_divisible(&value) {
        return Some((None, text.to_owned()));
    }
    let (name, below) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
    let index = value.index_of(name)?;
    let Item {
        key, value: field, ..
    } = &value.items[index];
    let (left, taken) = split(field.text, below.trim_start_matches('.'))?;
    let left = match left {
        Some(left) => Some(splice::replace(text, field.start..field.end(), &left)),
        None if value.items.len() == 1 => None,
        None => Some(splice::remove_keeping_comments(text, &value, index)),
    };
    Some((left, format!("({}: {taken})", key.as_ref()?.text)))
}

/// Divides a value into the fields that `is_taken` does not want, and those that it does. It is
/// asked with a field's path, and the text of a value with that field alone.
pub(crate) fn partition(
    text: &str,
    is_taken: impl Fn(&str, &str) -> bool,
) -> (Option<String>, Option<String>) {
    let (mut left, mut taken) = (Some(text.to_owned()), None::<String>);
    let mut paths = field_paths(text);
    if paths.is_empty() {
        paths.push(String::new());
    }
    for path in paths {
        if let Some((rest, field)) = left.as_deref().and_then(|it| split(it, &path))
            && is_taken(&path, &field)
        {
            left = rest;
            taken = Some(match taken {
                Some(earlier) => overlay(&earlier, &field),
                None => field,
            });
        }
    }
    (left, taken)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overlay_changes_only_the_fields_that_it_gives() {
        for (base, patch, result) in [
            (
                "(a: 1 /* one */, b: (c: 2))",
                "(b: (d: 3))",
                "(a: 1 /* one */, b: (c: 2, d: 3))",
            ),
            ("Health(a: 1)", "(b: 2)", "Health(a: 1, b: 2)"),
            ("(at: (0, 1, 0))", "(at: (z: 4.0))", "(at: (0, 1, 4.0))"),
            ("(s: Ball(r: 1))", "(s: Cube(w: 2))", "(s: Cube(w: 2))"),
            ("(list: [1, 2])", "(list: [3])", "(list: [3])"),
            ("(a: 1)", "()", "(a: 1)"),
            ("Hidden", "()", "()"),
        ] {
            assert_eq!(overlay(base, patch), result);
        }
    }

    #[test]
    fn a_field_is_split_off_with_the_structs_around_it() {
        let text = "(a: (1, 2), b: (c: Some((d: 1))))";
        assert_eq!(field_paths(text), ["a", "b.c"]);
        let split = |path| split(text, path).map(|(left, taken)| (left.unwrap_or_default(), taken));
        assert_eq!(
            split("a.x").unwrap(),
            ("(b: (c: Some((d: 1))))".into(), "(a: (1, 2))".into())
        );
        assert_eq!(
            split("b.c").unwrap(),
            ("(a: (1, 2))".into(), "(b: (c: Some((d: 1))))".into())
        );
        assert_eq!(split("e"), None);
    }
}
