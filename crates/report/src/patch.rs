//! A mutant as a unified diff.

use redden_model::Mutant;

const CONTEXT_LINES: usize = 3;

/// The patch that `git apply` or `patch -p1` takes at the project's root, byte for byte.
///
/// `source` is the text of the mutant's file. An edit that changes nothing has an empty patch.
pub fn patch(mutant: &Mutant, source: &str) -> String {
    let hunk = hunk(mutant, source);
    if hunk.is_empty() {
        return hunk;
    }
    // With a `diff --git` line, git would look for the file from the repository's root, and
    // silently skip the patch in a project that lives in a subfolder.
    let [old, new] = ["a", "b"].map(|side| label(&format!("{side}/{}", mutant.file)));
    format!("--- {old}\n+++ {new}\n{hunk}")
}

/// The patch without its two header lines. Reads only the lines that it prints.
pub(crate) fn hunk(mutant: &Mutant, source: &str) -> String {
    if mutant.original == mutant.replacement {
        return String::new();
    }
    let (before, after) = surroundings(mutant, source, CONTEXT_LINES);
    let first = mutant.line.saturating_sub(before.matches('\n').count());
    let [old, new] = [&mutant.original, &mutant.replacement].map(|it| [before, it, after].concat());
    let [old, new] = [&old, &new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let head = shared(old.iter(), new.iter());
    let tail = shared(old[head..].iter().rev(), new[head..].iter().rev());

    let [old_range, new_range] = [old.len(), new.len()].map(|lines| match lines {
        0 => "0,0".to_owned(),
        _ => format!("{first},{lines}"),
    });
    let mut hunk = format!("@@ -{old_range} +{new_range} @@\n");
    for (sign, lines) in [
        (' ', &old[..head]),
        ('-', &old[head..old.len() - tail]),
        ('+', &new[head..new.len() - tail]),
        (' ', &old[old.len() - tail..]),
    ] {
        for line in lines {
            hunk.push(sign);
            hunk.push_str(line);
            if !line.ends_with('\n') {
                hunk.push_str("\n\\ No newline at end of file\n");
            }
        }
    }
    hunk
}

/// The text on each side of the edit: the rest of its lines, and `lines` whole lines more.
pub(crate) fn surroundings<'a>(
    mutant: &Mutant,
    source: &'a str,
    lines: usize,
) -> (&'a str, &'a str) {
    let before = &source[..mutant.span.start];
    let after = &source[mutant.span.end..];
    let start = before.rmatch_indices('\n').nth(lines);
    let end = after.match_indices('\n').nth(lines);
    (start.map_or(before, |(at, _)| &before[at + 1..]), end.map_or(after, |(at, _)| &after[..=at]))
}

fn shared<T: PartialEq>(old: impl Iterator<Item = T>, new: impl Iterator<Item = T>) -> usize {
    old.zip(new).take_while(|(old, new)| old == new).count()
}

/// A path as git spells it: quoted where it must be, and closed by a tab if it has a space.
fn label(path: &str) -> String {
    let plain = |byte: u8| (b' '..=b'~').contains(&byte) && !b"\"\\".contains(&byte);
    if path.bytes().all(plain) {
        return [path, if path.contains(' ') { "\t" } else { "" }].concat();
    }
    let spell = |byte| match plain(byte) {
        true => char::from(byte).to_string(),
        false => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", path.bytes().map(spell).collect::<String>())
}
