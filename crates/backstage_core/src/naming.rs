//! Names for things that need one of their own.

/// `stem`, and then `stem 2` and so on, for a search for one that is free.
pub fn numbered(stem: &str) -> impl Iterator<Item = String> {
    let others = (2..=u16::MAX).map(move |it| format!("{stem} {it}"));
    std::iter::once(stem.to_owned()).chain(others)
}
