//! The lines that a unified diff touches.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::Mutant;
use redden_project::Project;

use crate::Error;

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
        // Git names files from the repository's root, which may be above the project's.
        let find = |named: &Utf8Path| {
            project.root.ancestors().find_map(|above| {
                let file = above.join(named);
                let file = file.strip_prefix(&project.root).ok()?;
                let known = project
                    .sources
                    .keys()
                    .chain(project.scripts.keys())
                    .find(|known| *known == file)?;
                Some((known.as_path(), project.text_of(known)?))
            })
        };
        Self::parse(&String::from_utf8_lossy(&bytes), find)
            .map_err(|cause| Error::Usage(format!("--in-diff {path}: {cause}")))
    }

    fn parse<'a>(
        diff: &str,
        find: impl Fn(&Utf8Path) -> Option<(&'a Utf8Path, &'a str)>,
    ) -> Result<Self, String> {
        let diff = diff.trim_start_matches('\u{feff}');
        let mut changed = BTreeMap::<_, BTreeSet<_>>::new();
        let mut current: Option<(&Utf8Path, Vec<&str>)> = None;
        let mut is_diff = diff.trim().is_empty();
        let mut lines = diff.lines();
        while let Some(line) = lines.next() {
            is_diff |= line.starts_with("diff ") || line.starts_with("+++ ");
            if let Some(header) = line.strip_prefix("+++ ") {
                let named = file_name(header);
                let named = Utf8Path::new(&named);
                let without_side: Utf8PathBuf = named.components().skip(1).collect();
                let found = find(named).or_else(|| find(&without_side));
                current = found.map(|(file, text)| (file, text.lines().collect()));
            } else if line.starts_with("@@ ") {
                let hunk = Hunk::read(line, &mut lines)
                    .ok_or_else(|| format!("the hunk `{line}` is malformed or cut short"))?;
                let Some((file, source)) = &current else {
                    continue;
                };
                if let Some(number) = hunk.first_difference(source) {
                    return Err(format!(
                        "it does not match {file}:{number}; make the diff again from these sources"
                    ));
                }
                changed.entry(file.to_path_buf()).or_default().extend(hunk.touched);
            }
        }
        match is_diff {
            true => Ok(Self(changed)),
            false => Err("it is not a unified diff; make one with `git diff --no-color`".into()),
        }
    }

    pub(crate) fn touch(&self, mutant: &Mutant) -> bool {
        let lines = mutant.line..=mutant.line + mutant.original.matches('\n').count();
        let changed = self.0.get(&mutant.file);
        changed.is_some_and(|changed| changed.range(lines).next().is_some())
    }
}

#[derive(Default)]
struct Hunk<'a> {
    /// The new side's lines, with their numbers.
    new: Vec<(usize, &'a str)>,
    touched: Vec<usize>,
}

impl<'a> Hunk<'a> {
    fn read(header: &str, lines: &mut impl Iterator<Item = &'a str>) -> Option<Self> {
        let mut ranges = header.split(' ').skip(1).map(|range| {
            let (start, length) = range.split_once(',').unwrap_or((range, "1"));
            let number = |text: &str| text.parse::<u32>().ok().map(|it| it as usize);
            number(start.get(1..)?).zip(number(length))
        });
        let ((_, mut old_left), (start, mut new_left)) = (ranges.next()??, ranges.next()??);
        // An empty range is named by the line before it.
        let mut number = if new_left == 0 { start + 1 } else { start };
        let mut hunk = Self::default();
        let mut after_deletion = false;
        while old_left + new_left > 0 {
            let line = lines.next()?;
            let (sign, text) = line.split_at_checked(1).unwrap_or((" ", line));
            match sign {
                "\\" => continue,
                "-" | " " => old_left = old_left.checked_sub(1)?,
                "+" => {}
                _ => return None,
            }
            if sign == "-" {
                hunk.touched.push(number.saturating_sub(1));
            } else {
                new_left = new_left.checked_sub(1)?;
                hunk.new.push((number, text));
                if sign == "+" || after_deletion {
                    hunk.touched.push(number);
                }
                number += 1;
            }
            after_deletion = sign == "-";
        }
        hunk.touched.extend(after_deletion.then_some(number));
        Some(hunk)
    }

    fn first_difference(&self, source: &[&str]) -> Option<usize> {
        let bare = |line: &'_ str| line.trim_start_matches('\u{feff}').trim_end().to_owned();
        let differs = |(number, text): &&(usize, &str)| {
            source.get(number.wrapping_sub(1)).map(|it| bare(it)) != Some(bare(text))
        };
        self.new.iter().find(differs).map(|(number, _)| *number)
    }
}

/// Drops a time stamp, and undoes git's quoting of names with accents.
fn file_name(header: &str) -> String {
    let name = header.split('\t').next().unwrap_or(header);
    let Some(mut rest) = name.strip_prefix('"').and_then(|it| it.strip_suffix('"')) else {
        return name.to_owned();
    };
    let mut bytes = Vec::new();
    while let Some((plain, escaped)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let octal = escaped.get(..3).and_then(|it| u8::from_str_radix(it, 8).ok());
        bytes.extend(octal.or(escaped.bytes().next()));
        rest = escaped.get(octal.map_or(1, |_| 3)..).unwrap_or_default();
    }
    bytes.extend(rest.bytes());
    String::from_utf8_lossy(&bytes).into_owned()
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
    fn a_hunk_that_miscounts_or_prose_about_a_diff_is_refused() {
        for (diff, expected) in [
            ("+++ b/src/é.rs\n@@ -0,0 +1 @@\n one\n", "malformed"),
            ("+++ b/src/é.rs\n@@ -1 +1,0 @@\n+one\n-a\n", "malformed"),
            ("+++ b/src/é.rs\n@@ -0,0 +0 @@\n+one\n", "does not match src/é.rs:0"),
            ("a diff or +++ b", "not a unified diff"),
        ] {
            let message = parse(diff).unwrap_err();
            assert!(message.contains(expected), "{diff}: {message}");
        }
    }
}
