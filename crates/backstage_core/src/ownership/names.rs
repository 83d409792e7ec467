//! Reads the names that `std::any::type_name` gives to types and systems.

/// The paths in a name, from left to right: `a::B<c::D>` has `a::B` and `c::D`.
pub(super) fn paths(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == ':'))
        .filter(|path| path.contains("::") && !path.starts_with(':'))
}

pub(super) fn crate_of(path: &str) -> &str {
    path.split("::").next().unwrap_or(path)
}

pub(super) fn is_within(path: &str, module: &str) -> bool {
    (path.strip_prefix(module)).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

pub(super) fn is_function_pointer(name: &str) -> bool {
    name.starts_with("fn(") || name.starts_with("for<")
}

/// The systems that make up `Pipe(a, b)`, however deeply piped. Any other name is its one part.
pub(super) fn piped_parts(name: &str) -> impl Iterator<Item = &str> {
    let mut generic_depth = 0_usize;
    let parts = name.split(move |c| {
        match c {
            '<' => generic_depth += 1,
            '>' => generic_depth = generic_depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && generic_depth == 0
    });
    parts.take(if name.starts_with("Pipe(") {
        usize::MAX
    } else {
        1
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pipe_is_split_between_its_systems_only() {
        let parts: Vec<_> = piped_parts("Pipe(Pipe(a::f<b::X, c::Y>, d::g), e::h)")
            .filter_map(|part| paths(part).next())
            .collect();
        assert_eq!(parts, ["a::f", "d::g", "e::h"]);
    }
}
