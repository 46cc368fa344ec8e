//! Finds the moves that may leave a user behind: that of a program, and that of code from a script
//! which something still names.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use camino::Utf8Path;
use redden_model::{Language, Token};
use redden_project::{Project, Target, TargetKind};
use redden_scripts::{Import, Script, starts_statement};

use super::Remainders;
use crate::gates::verify::change::Sources;
use crate::gates::verify::compare::Pair;
use crate::gates::verify::scope::is_code;

pub(super) fn compare<'a>(
    sources: &'a Sources<'a>,
    pairs: &[Pair<'a>],
    found: &mut Remainders<'a>,
) {
    for old in programs(sources.earlier) {
        if programs(sources.project).all(|new| new.name != old.name) {
            found.alter(&old.root_file, &format!("the program `{}` is renamed or gone", old.name));
        }
    }
    let both = pairs.iter().filter_map(|pair| pair.old.zip(pair.new));
    let moved = both.filter(|(old, new)| old.file.path != new.file.path);
    let left = BTreeSet::from_iter(moved.map(|(old, _)| old.file.path));
    let users = LazyCell::new(|| sources.project.own_files());
    for &file in sources.old_files.keys() {
        let Some(script) = sources.earlier.scripts.get(file) else { continue };
        let has_moved = left.contains(file) || sources.old_names.file_now(file) != file;
        // A program is run by its path, and a package's index is loaded without being named.
        let is_known_by_place = script.language == Language::Shell
            || script.text.starts_with("#!")
            || matches!(file.file_stem(), Some("index" | "__init__" | "__main__"));
        if has_moved && is_known_by_place {
            found.alter(file, "code has moved out of it, and its users may know it by its place");
        } else if (has_moved || !sources.project.scripts.contains_key(file))
            && let Some(user) = users.iter().find(|it| still_names(sources, it, file))
        {
            found.alter(file, &format!("code has left it, and {user} still names it"));
        }
    }
}

fn programs(project: &Project) -> impl Iterator<Item = &Target> {
    project.packages.iter().flat_map(|it| &it.targets).filter(|it| it.kind == TargetKind::Bin)
}

/// Whether `user` may reach the script `left`, other than by an import that finds all it takes.
fn still_names(sources: &Sources<'_>, user: &Utf8Path, left: &Utf8Path) -> bool {
    let stem = left.file_stem().unwrap_or_default();
    let text = std::fs::read_to_string(sources.project.root.join(user)).unwrap_or_default();
    if !text.contains(stem) {
        return false;
    }
    let by_extension = [Language::Python, Language::TypeScript, Language::JavaScript]
        .into_iter()
        .find(|it| it.extensions().contains(&user.extension().unwrap_or_default()));
    let language = sources.project.scripts.get(user).map(|it| it.language).or(by_extension);
    let language = language.filter(|it| *it != Language::Shell);
    let Some(script) = language.and_then(|it| Script::parse(it, user.as_str(), &text).ok()) else {
        return (is_code(user, text.as_bytes()) || sources.project.scripts.contains_key(user))
            && has_path(&text, stem);
    };
    let imports = script.imports();
    let follows = |import: &Import| {
        // Python's search path is not known, so the old words are not shown to find a new place.
        let is_stale = !sources.project.scripts.contains_key(left)
            && sources.old_names.scripts.loads(user, &import.module, left);
        !is_stale && sources.new_names.scripts.does_without(user, import, left)
    };
    let is_followed = |token: &Token| {
        let mut own = imports.iter().filter(|it| it.statement.contains(token.span)).peekable();
        own.peek().is_some() && own.all(follows)
    };
    let folder = left.parent().and_then(Utf8Path::file_name).unwrap_or_default();
    let tokens = script.exact_tokens();
    let mut is_in_import = false;
    for (at, token) in tokens.iter().enumerate() {
        if at > 0 && starts_statement(&tokens[at - 1]) {
            is_in_import =
                language == Some(Language::Python) && ["import", "from"].contains(&&*token.text);
        }
        let is_in_package = at > 1 && tokens[at - 2].text == folder && tokens[at - 1].text == ".";
        let names_it = token.text == stem && (is_in_import || is_in_package)
            || token.text.starts_with('"') && has_path(&token.text, stem);
        if names_it && !is_followed(token) {
            return true;
        }
    }
    false
}

/// Whether a text has the word as a path or a module's name would, and not as a sentence does.
fn has_path(text: &str, word: &str) -> bool {
    let is_in_word = |sign: char| sign.is_alphanumeric() || sign == '_';
    text.match_indices(word).any(|(at, _)| {
        let before = &text[..at];
        let after = &text[at + word.len()..];
        let is_led = before.ends_with(['/', '\\', '.'])
            || ["-m ", "from ", "import "].iter().any(|it| before.ends_with(it));
        let goes_on = after.strip_prefix(['.', ':']).is_some_and(|it| it.starts_with(is_in_word));
        let is_whole =
            before.ends_with(['"', '\'']) && (after.is_empty() || after.starts_with(['"', '\'']));
        !before.ends_with(is_in_word)
            && !after.starts_with(is_in_word)
            && (is_led || goes_on || is_whole)
    })
}
