//! The parts of the name that rustdoc gives a doctest.

/// The file and the line in a doctest's name, such as `src/a.rs - f (line 3)`.
pub(crate) fn place(name: &str) -> Option<(&str, usize)> {
    let ((file, _), (_, line)) = name.split_once(" - ").zip(name.rsplit_once("(line "))?;
    Some((file, line.split_once(')')?.0.parse().ok()?))
}

/// A doctest's name less its line: `src/a.rs - f (line 3)` is a doctest of `src/a.rs - f `.
pub(crate) fn item(name: &str) -> &str {
    name.rsplit_once("(line ").map_or(name, |(item, _)| item)
}
