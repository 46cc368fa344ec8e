//! The lines that a unified diff touches.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use camino::{Utf8Path, Utf8PathBuf};
use diffy::{Line, Patch};
use redden_model::Mutant;
use redden_project::Project;

use crate::Error;

const REMAKE: &str = "make one with `git diff --no-color`";
/// How git says that a file's contents differ, where it has no lines to show.
const WITHOUT_LINES: [&str; 4] =
    ["Binary files ", "GIT binary patch", "deleted file mode ", "new file mode "];

/// By file, the added lines and those on either side of a deletion.
#[derive(Debug)]
pub(crate) struct ChangedLines(BTreeMap<Utf8PathBuf, BTreeSet<usize>>);

impl ChangedLines {
    /// `-` is the standard input. The diff's new side must be the sources as they are now.
    pub(crate) fn read(path: &Utf8Path, project: &Project) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        match path.as_str() {
            "-" => drop(std::io::Read::read_to_end(&mut std::io::stdin(), &mut bytes)?),
            _ => bytes = fs_err::read(path)?,
        }
        let refusal = |cause: String| Error::Usage(format!("--in-diff {path}: {cause}"));
        let diff = text_of(&bytes).map_err(refusal)?;
        // Git names files from the repository's root, which may be above the project's.
        let fits = project.root.ancestors().map(|it| (Self::files_that_fit(&diff, it), it));
        let base = fits.filter(|it| it.0 > 0).min_by_key(|it| std::cmp::Reverse(it.0));
        let find = |named: &Utf8Path| {
            let is_meant = |known: &&Utf8PathBuf| match base {
                Some((_, folder)) => folder.join(named) == project.root.join(known),
                // It was made in some other folder, so only the ending of a path can be trusted.
                None => shared_ending(named, known) > 0,
            };
            let known = project.sources.keys().chain(project.scripts.keys()).filter(is_meant);
            Vec::from_iter(known.filter_map(|it| Some((it.as_path(), project.text_of(it)?))))
        };
        Self::parse(&diff, find).map_err(refusal)
    }

    /// How many files the diff describes if it was made in this folder; 0 if one contradicts it.
    fn files_that_fit(diff: &str, folder: &Utf8Path) -> usize {
        let headers = diff.lines().filter_map(|line| line.strip_prefix("+++ "));
        // A path that leaves its folder does not show which folder that was.
        let names = headers.filter(|it| !it.contains("../")).flat_map(possible_names);
        let read = |name: Utf8PathBuf| {
            let bytes = std::fs::read(Some(folder.join(&name)).filter(|it| it.is_file())?).ok()?;
            Some((name, String::from_utf8_lossy(&bytes).into_owned()))
        };
        let texts = BTreeMap::from_iter(names.filter_map(read));
        let find =
            |name: &Utf8Path| texts.get_key_value(name).map(|it| (it.0.as_path(), it.1.as_str()));
        Self::parse(diff, find).map_or(0, |it| it.0.len())
    }

    /// diffy reads one header or hunk at a time. Its `PatchSet` would drop, without an error, every
    /// hunk that follows a line that it does not know.
    fn parse<'a, Found: IntoIterator<Item = (&'a Utf8Path, &'a str)>>(
        diff: &str,
        find: impl Fn(&Utf8Path) -> Found,
    ) -> Result<Self, String> {
        let diff = diff.trim_start_matches('\u{feff}');
        let mut sections = Vec::<(&str, Vec<Hunk>)>::new();
        let mut is_diff = diff.trim().is_empty();
        let mut has_header = false;
        // `\ No newline at end of file` changes no line number, and some tools translate it.
        let lines = diff.lines().filter(|line| !line.starts_with('\\'));
        // Editors add and strip white space at the ends of lines.
        let lines = Vec::from_iter(lines.map(str::trim_end));
        let mut rest = lines.as_slice();
        while let Some((line, after)) = rest.split_first() {
            rest = after;
            if let Some(header) = line.strip_prefix("+++ ") {
                has_header = true;
                sections.push((header, Vec::new()));
                if rest
                    .iter()
                    .take_while(|it| !it.starts_with("+++ "))
                    .all(|it| !it.starts_with("@@"))
                {
                    return Err(format!("no hunk follows `{line}`; {REMAKE}"));
                }
            } else if line.starts_with("diff --git ") {
                if lacks_its_hunks(rest) {
                    return Err(format!("it is malformed or cut short after `{line}`; {REMAKE}"));
                }
                is_diff = true;
                has_header = false;
            } else if line.starts_with("@@@") {
                return Err(
                    "it is the combined diff of a merge; make one against a single parent, \
                            as with `git diff HEAD~1`"
                        .into(),
                );
            } else if line.starts_with("@@ ") {
                let hunk = Hunk::read(line, rest).ok_or_else(|| {
                    format!("the hunk `{line}` is malformed or cut short; {REMAKE}")
                })?;
                let section = if has_header { sections.last_mut() } else { None };
                let Some((_, hunks)) = section else {
                    return Err(format!(
                        "no `+++` line names the file of the hunk `{line}`; {REMAKE}"
                    ));
                };
                is_diff = true;
                rest = &rest[hunk.length..];
                hunks.push(hunk);
            }
        }
        if !is_diff {
            return Err(format!("it is not a unified diff; {REMAKE}"));
        }
        let mut changed = BTreeMap::<_, BTreeSet<_>>::new();
        for (header, hunks) in sections {
            let mut found = Vec::new();
            for name in possible_names(header) {
                let files = find(&name).into_iter();
                found.extend(files.map(|(file, text)| (shared_ending(&name, file), file, text)));
            }
            if let Some(file) = file_of(header, &hunks, found)? {
                let touched = hunks.into_iter().flat_map(|hunk| hunk.touched);
                changed.entry(file.to_path_buf()).or_default().extend(touched);
            }
        }
        Ok(Self(changed))
    }

    pub(crate) fn touch(&self, mutant: &Mutant) -> bool {
        self.touch_lines(&mutant.file, mutant.lines())
    }

    pub(crate) fn touch_lines(&self, file: &Utf8Path, lines: RangeInclusive<usize>) -> bool {
        let changed = self.0.get(file);
        changed.is_some_and(|changed| changed.range(lines).next().is_some())
    }
}

/// How many parts two paths have in common at their ends.
fn shared_ending(one: &Utf8Path, other: &Utf8Path) -> usize {
    one.iter().rev().zip(other.iter().rev()).take_while(|(one, other)| one == other).count()
}

/// Chooses the file that fits the hunks and shares the longest ending with the header. Each of
/// `found` is the length of that ending, a file and its text.
fn file_of<'a>(
    header: &str,
    hunks: &[Hunk],
    mut found: Vec<(usize, &'a Utf8Path, &str)>,
) -> Result<Option<&'a Utf8Path>, String> {
    let first_difference = |text: &str| {
        let source = Vec::from_iter(text.lines());
        hunks.iter().find_map(|hunk| hunk.first_difference(&source))
    };
    found.sort_by_cached_key(|it| (first_difference(it.2).is_some(), std::cmp::Reverse(it.0)));
    let Some(&(length, file, text)) = found.first() else { return Ok(None) };
    if let Some(number) = first_difference(text) {
        return Err(format!(
            "it does not match {file}:{number}; make the diff again from these sources"
        ));
    }
    let mut rivals = found.iter().filter(|it| it.0 == length && it.1 != file);
    if let Some((_, rival, _)) = rivals.find(|it| first_difference(it.2).is_none()) {
        return Err(format!(
            "`{}` may be {file} or {rival}; make the diff in the workspace's root, without \
             `--relative`",
            file_name(header)
        ));
    }
    Ok(Some(file))
}

#[derive(Default)]
struct Hunk {
    /// How many lines follow its header.
    length: usize,
    /// The new side's lines, with their numbers.
    new: Vec<(usize, String)>,
    touched: Vec<usize>,
}

impl Hunk {
    fn read(header: &str, rest: &[&str]) -> Option<Self> {
        let body = rest.iter().take_while(|line| !line.starts_with("@@ "));
        let text = String::from_iter([&header].into_iter().chain(body).flat_map(|it| [it, "\n"]));
        let patch = Patch::from_str(&text).ok()?;
        let [parsed] = patch.hunks() else { return None };
        let range = parsed.new_range();
        // An empty range is named by the line before it.
        let mut number = range.start().checked_add(usize::from(range.is_empty()))?;
        let mut hunk = Self { length: parsed.lines().len(), ..Self::default() };
        for line in parsed.lines() {
            match line {
                Line::Delete(_) => hunk.touched.extend([number.saturating_sub(1), number]),
                Line::Insert(text) | Line::Context(text) => {
                    if matches!(line, Line::Insert(_)) {
                        hunk.touched.push(number);
                    }
                    hunk.new.push((number, text.to_string()));
                    number += 1;
                }
            }
        }
        Some(hunk)
    }

    fn first_difference(&self, source: &[&str]) -> Option<usize> {
        let bare = |line: &'_ str| line.trim_start_matches('\u{feff}').trim_end().to_owned();
        let differs = |(number, text): &&(usize, String)| {
            source.get(number.wrapping_sub(1)).map(|it| bare(it)) != Some(bare(text))
        };
        self.new.iter().find(differs).map(|(number, _)| *number)
    }
}

/// Whether the lines after a `diff --git` say that the contents differ, and then do not show how.
fn lacks_its_hunks(rest: &[&str]) -> bool {
    let section = || rest.iter().take_while(|line| !line.starts_with("diff --git "));
    let has = |start: &str| section().any(|line| line.starts_with(start));
    let differs = has("index ") || has("--- ") || section().any(|line| line.contains("@@ -"));
    differs && !has("+++ ") && !WITHOUT_LINES.into_iter().any(has)
}

/// The text of a diff, with `\n` between its lines.
fn text_of(bytes: &[u8]) -> Result<String, String> {
    // PowerShell's `>` writes UTF-16, in which the letters of a diff each have a zero byte.
    if bytes.iter().take(8).any(|&byte| byte == 0) {
        return Err(format!("it is UTF-16 or no text; save it as UTF-8, or {REMAKE}"));
    }
    let text = String::from_utf8_lossy(bytes);
    // Among line feeds, a carriage return is part of a line of the sources.
    let has_line_feeds = text.trim_end().contains('\n');
    Ok(if has_line_feeds { text.into_owned() } else { text.replace('\r', "\n") })
}

/// The files that a header may name, the likeliest first: with and without a folder such as `b/`.
fn possible_names(header: &str) -> Vec<Utf8PathBuf> {
    let name = file_name(header);
    // An editor may have turned the tab before a time stamp into spaces.
    let is_before_date = |&at: &usize| name[at..].trim_start().starts_with(char::is_numeric);
    let undated = name.match_indices(' ').map(|(at, _)| at).find(is_before_date);
    let undated = &name[..undated.unwrap_or(name.len())];
    let mut names = Vec::new();
    for spelling in [name.clone(), undated.replace('\\', "/")] {
        let path = Utf8PathBuf::from(spelling);
        names.extend([path.clone(), path.components().skip(1).collect()]);
    }
    names
}

/// Drops a time stamp and trailing spaces, and undoes git's quoting of names with accents.
fn file_name(header: &str) -> String {
    let name = header.split('\t').next().unwrap_or(header).trim();
    match Patch::from_str(&format!("+++ {name}\n")) {
        Ok(patch) => patch.modified().unwrap_or(name).to_owned(),
        // diffy refuses a backslash outside quotes, which a path on Windows has.
        Err(_) => name.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::fixtures::mutant;

    const FILE: &str = "src/é.rs";

    fn parse(diff: &str) -> Result<ChangedLines, String> {
        let text = "one\r\ntwo\r\n\r\n++ four\r\nfive\r\n";
        ChangedLines::parse(diff, |file| (file == FILE).then_some((FILE.into(), text)))
    }

    fn touched(hunks: &str) -> Vec<usize> {
        let changed = parse(&format!("--- a/x\n+++ \"b/src/\\303\\251.rs\"\n{hunks}")).unwrap();
        (1..=5).filter(|line| changed.touch(&mutant(FILE, *line))).collect()
    }

    #[test]
    fn added_lines_and_the_neighbours_of_deleted_ones_are_touched() {
        assert_eq!(touched("@@ -2,3 +2,4 @@ fn f\n two\n\n+++ four\n five\n"), [4]);
        assert_eq!(touched("@@ -1,3 +1,2 @@\n one\n-gone\n two\n"), [1, 2]);
        assert_eq!(touched("@@ -3 +2,0 @@\n-gone\n"), [2, 3]);
        assert_eq!(touched("@@ -5 +5 @@\n-V\n\\ No newline\n+five\n"), [4, 5]);
        assert_eq!(touched("@@ -4 +4,2 @@\n-IV\n\\ No newline\n+++ four\n+five\n"), [3, 4, 5]);
    }

    #[test]
    fn a_mutant_of_several_lines_is_touched_by_any_of_them() {
        let changed = parse("+++ src/é.rs\t2001-01-01\n@@ -1,0 +2 @@\n+two\n").unwrap();
        let mut body = mutant(FILE, 1);
        assert!(!changed.touch(&body));
        body.original = "one\ntwo".into();
        assert!(changed.touch(&body));
    }

    #[test]
    fn a_diff_of_other_sources_or_no_diff_at_all_is_refused() {
        assert!(parse("\n").unwrap().0.is_empty());
        for (diff, expected) in [
            ("+++ b/src/é.rs\n@@ -1,0 +2 @@\n+deux\n", "does not match src/é.rs:2"),
            ("+++ b/src/é.rs\n@@ -1,2 +1,2 @@\n one\n", "malformed or cut short"),
            ("+++ b/src/é.rs\n@@@ -1 -1 +1 @@@\n++one\n", "combined diff of a merge"),
            ("src/é.rs | 2 +-\n", "not a unified diff"),
        ] {
            let message = parse(diff).unwrap_err();
            assert!(message.contains(expected), "{message}");
        }
    }

    #[test]
    fn other_files_a_byte_order_mark_and_blank_line_ends_make_no_difference() {
        let other = "+++ b/other.rs\n@@ -1 +1 @@\n-a\n\\ No newline\n+b\n";
        let own = "+++ b/src/é.rs\nsee @@ -9 +9 @@\n@@ -0,0 +1 @@\n+\u{feff}one \n";
        for diff in [format!("{other}{own}"), format!("\u{feff}{own}")] {
            assert!(parse(&diff).unwrap().touch(&mutant(FILE, 1)), "{diff}");
        }
        assert_eq!(file_name(r#""a\"b\\c""#), r#"a"b\c"#);
    }

    #[test]
    fn a_hunk_ends_where_its_header_says_and_a_later_one_is_never_lost() {
        let first = "@@ -1,0 +2 @@\n+two\n";
        assert_eq!(touched(&format!("{first}a remark\n@@ -4,0 +5 @@\n+five\n")), [2, 5]);
        assert_eq!(touched("@@ -3,0 +4 @@\n+++ four\n@@ -3,0 +5 @@\n+five"), [4, 5]);
        assert_eq!(touched("@@ -2,2 +2,3 @@\r\n two\r\n\r\n+++ four\r\n"), [4]);
        assert_eq!(touched("@@ -5 +5 @@\n-see @@ -1 +1 @@\n+five\n"), [4, 5]);
        assert_eq!(file_name("b\\src\\a.rs\t2001-01-01\t"), r"b\src\a.rs");
    }

    const SAVED: &str = "diff --git a/src/é.rs b/src/é.rs\n--- a/src/é.rs\n+++ b/src/é.rs\n\
                         @@ -1,3 +1,3 @@\n one\n-II\n+two\n \n";

    fn parse_bytes(bytes: &[u8]) -> Result<ChangedLines, String> {
        parse(&text_of(bytes)?)
    }

    #[test]
    fn a_diff_touches_the_same_lines_however_it_was_saved() {
        let clean = parse(SAVED).unwrap().0;
        assert_eq!(clean[Utf8Path::new(FILE)], [1, 2].into());
        for saved in [
            SAVED.replace('\n', "\r\n"),
            SAVED.replace('\n', "\r\r\n"),
            SAVED.replace('\n', "\r"),
            SAVED.replace('\n', "\r") + "\n",
            SAVED.replace('\n', "  \n"),
            SAVED.replace('\n', " \t\r\n"),
            SAVED.replace(" \n", "\n"),
            SAVED.replace("+++ b/src/é.rs", r"+++ b\src\é.rs    2001-01-01 10:00"),
            format!("\u{feff}{SAVED}\n\n"),
        ] {
            assert_eq!(parse_bytes(saved.as_bytes()).unwrap().0, clean, "{saved:?}");
        }
    }

    #[test]
    fn a_diff_that_cannot_be_read_is_refused_with_the_remedy() {
        let wide = |to_bytes: fn(u16) -> [u8; 2], mark: &str| {
            Vec::from_iter(format!("{mark}{SAVED}").encode_utf16().flat_map(to_bytes))
        };
        for (bytes, expected) in [
            (wide(u16::to_le_bytes, "\u{feff}"), "it is UTF-16"),
            (wide(u16::to_be_bytes, ""), "it is UTF-16"),
            (SAVED.replace('\n', "\n  ").into(), "malformed or cut short after"),
            (SAVED.replace("+++", "\x1b[1m+++").into(), "cut short after `diff --git"),
            ("@@ -1 +1 @@\n-a\n+b\n".into(), "no `+++` line names the file"),
            (SAVED.replace("@@ -", " @@ -").into(), "no hunk follows `+++ b/src/é.rs`"),
            ("diff is the tool to use\n".into(), "not a unified diff"),
            ("diff a b\n1c1\n< one\n---\n> two\n".into(), "not a unified diff"),
        ] {
            let message = parse_bytes(&bytes).unwrap_err();
            assert!(message.contains(expected) && message.ends_with(REMAKE), "{message}");
        }
    }

    #[test]
    fn a_rename_or_a_new_mode_is_a_diff_that_touches_nothing() {
        for change in ["rename from a\nrename to b\n", "old mode 100644\nnew mode 100755\n"] {
            assert!(parse(&format!("diff --git a/a b/b\n{change}")).unwrap().0.is_empty());
        }
    }

    #[test]
    fn a_hunk_that_miscounts_or_prose_about_a_diff_is_refused() {
        for (diff, expected) in [
            ("+++ b/src/é.rs\n@@ -0,0 +1 @@\n one\n", "malformed"),
            ("+++ b/src/é.rs\n@@ -1 +1,0 @@\n+one\n-a\n", "malformed"),
            ("+++ b/src/é.rs\n@@ -0,0 +0 @@\n+one\n", "does not match src/é.rs:0"),
            ("+++ b/src/é.rs\n@@ -1 +18446744073709551615,0 @@\n-a\n", "malformed"),
            ("a diff or +++ b", "not a unified diff"),
        ] {
            let message = parse(diff).unwrap_err();
            assert!(message.contains(expected), "{diff}: {message}");
        }
    }
}
