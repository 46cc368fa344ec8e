//! Which files and mutants the user means.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use camino::{Utf8Path, Utf8PathBuf};
use globset::{GlobBuilder, GlobMatcher};
use redden_model::Report;
use regex::Regex;

use crate::{Error, Settings};

/// The filters given as flags.
#[derive(Debug, Clone, Default)]
pub struct Filters {
    pub files: Vec<String>,
    pub exclude_files: Vec<String>,
    pub names: Vec<String>,
    pub exclude_names: Vec<String>,
}

impl Filters {
    pub fn is_empty(&self) -> bool {
        [&self.files, &self.exclude_files, &self.names, &self.exclude_names]
            .iter()
            .all(|it| it.is_empty())
    }
}

pub(crate) struct Selection {
    pub(crate) packages: Vec<String>,
    pub(crate) files: FilterSet<FileGlob>,
    pub(crate) names: FilterSet<Regex>,
}

impl Selection {
    pub(crate) fn new(
        packages: Vec<String>,
        settings: &Settings,
        flags: &Filters,
    ) -> Result<Self, Error> {
        let files = FilterSet::new(
            [&flags.files, &flags.exclude_files],
            [&settings.files, &settings.exclude_files],
        )?;
        FilterSet::refuse_lines(&files.exclude)?;
        Ok(Self {
            packages,
            files,
            names: FilterSet::new(
                [&flags.names, &flags.exclude_names],
                [&settings.names, &settings.exclude_names],
            )?,
        })
    }
}

/// The files of a report that `--file` would select with these globs.
pub fn files_matching(report: &Report, globs: &[String]) -> Result<BTreeSet<Utf8PathBuf>, Error> {
    let filters = FilterSet::<FileGlob>::new([globs, &[]], [&[], &[]])?;
    FilterSet::refuse_lines(&filters.include)?;
    let files = Vec::from_iter(report.sources.keys().map(|it| it.as_str()));
    filters.check(&files)?;
    Ok(files.into_iter().filter(|it| filters.keeps(it)).map(From::from).collect())
}

pub(crate) trait Pattern: Sized {
    /// The flags that include and exclude, then the settings that do.
    const SOURCES: [&str; 4];
    /// What is matched, and how to see what there is.
    const HINT: (&str, &str);

    fn compile(text: &str) -> Result<Self, String>;
    fn matches(&self, subject: &str) -> bool;
}

/// With a `/` it matches from the project's root, and without one any file or folder of that name.
/// It may end in `:10` or `:10-20`.
pub(crate) struct FileGlob {
    glob: GlobMatcher,
    lines: Option<RangeInclusive<usize>>,
}

/// Takes the lines off the end of a glob.
fn split_lines(text: &str) -> Result<(&str, Option<RangeInclusive<usize>>), String> {
    let is_range = |it: &str| it.starts_with(|it: char| it.is_ascii_digit() || it == '-');
    let Some((glob, range)) =
        text.rsplit_once(':').filter(|it| is_range(it.1) && !it.1.contains('.'))
    else {
        return Ok((text, None));
    };
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    match (first.parse(), last.parse()) {
        (Ok(first @ 1..), Ok(last)) if first <= last => Ok((glob, Some(first..=last))),
        _ => Err("lines are written as :10 or :10-20, from 1 and the lower first".into()),
    }
}

impl FilterSet<FileGlob> {
    /// Whether any of these lines of a file that is kept is kept too.
    pub(crate) fn keeps_lines(&self, file: &Utf8Path, lines: RangeInclusive<usize>) -> bool {
        let holds = |Filter { pattern, .. }: &Filter<FileGlob>| {
            pattern
                .lines
                .as_ref()
                .is_none_or(|it| it.start() <= lines.end() && lines.start() <= it.end())
                && pattern.matches(file.as_str())
        };
        self.include.iter().all(|it| it.pattern.lines.is_none()) || self.include.iter().any(holds)
    }

    fn refuse_lines(filters: &[Filter<FileGlob>]) -> Result<(), Error> {
        match filters.iter().find(|it| it.pattern.lines.is_some()) {
            Some(it) => Err(Error::Usage(format!(
                "{} takes whole files here; leave the lines out",
                it.label
            ))),
            None => Ok(()),
        }
    }
}

impl Pattern for FileGlob {
    const SOURCES: [&str; 4] = ["--file", "--exclude", "files", "exclude-files"];
    const HINT: (&str, &str) = (
        "audited file",
        "paths start at the project's root, and `cargo redden list --files` shows them",
    );

    fn compile(text: &str) -> Result<Self, String> {
        let (text, lines) = split_lines(text)?;
        let text = text.replace('\\', "/");
        let glob = match text.trim_end_matches('/') {
            name if !name.contains('/') && name != "." => format!("**/{name}"),
            "." => "**".to_owned(),
            path => path.trim_start_matches("./").to_owned(),
        };
        let glob = GlobBuilder::new(&glob).literal_separator(true).build();
        glob.map(|glob| Self { glob: glob.compile_matcher(), lines })
            .map_err(|error| error.kind().to_string())
    }

    fn matches(&self, file: &str) -> bool {
        // `src/*` is the files in `src`, and not those in its folders.
        let depth = if self.glob.glob().glob().ends_with("/*") { 1 } else { usize::MAX };
        Utf8Path::new(file).ancestors().take(depth).any(|it| self.glob.is_match(it))
    }
}

impl Pattern for Regex {
    const SOURCES: [&str; 4] = ["--re", "--exclude-re", "names", "exclude-names"];
    const HINT: (&str, &str) = ("mutant", "`cargo redden list` shows their names");

    fn compile(text: &str) -> Result<Self, String> {
        Regex::new(text).map_err(|error| error.to_string())
    }

    fn matches(&self, name: &str) -> bool {
        self.is_match(name)
    }
}

struct Filter<P> {
    pattern: P,
    /// As a message names it: ``--file `src/a.rs` ``.
    label: String,
    is_flag: bool,
}

/// Keeps what any including filter matches, or everything if there is none, less the excluded.
pub(crate) struct FilterSet<P> {
    include: Vec<Filter<P>>,
    exclude: Vec<Filter<P>>,
}

impl<P: Pattern> FilterSet<P> {
    /// Flags that include replace the setting; flags that exclude add to it.
    fn new(flags: [&[String]; 2], settings: [&[String]; 2]) -> Result<Self, Error> {
        let compile = |texts: &[String], source: &str| {
            let filter = |text: &String| {
                let label = format!("{source} `{text}`");
                let pattern = P::compile(text)
                    .map_err(|cause| Error::Usage(format!("{label} is not valid: {cause}")))?;
                let is_flag = source.starts_with('-');
                Ok(Filter { pattern, label, is_flag })
            };
            texts.iter().map(filter).collect::<Result<Vec<_>, Error>>()
        };
        let include = match flags[0] {
            [] => compile(settings[0], P::SOURCES[2])?,
            texts => compile(texts, P::SOURCES[0])?,
        };
        let mut exclude = compile(flags[1], P::SOURCES[1])?;
        exclude.extend(compile(settings[1], P::SOURCES[3])?);
        Ok(Self { include, exclude })
    }

    pub(crate) fn keeps(&self, subject: &str) -> bool {
        let any = |filters: &[Filter<P>]| filters.iter().any(|it| it.pattern.matches(subject));
        (self.include.is_empty() || any(&self.include)) && !any(&self.exclude)
    }

    /// A flag must match something. A setting serves every run, so it need not match in this one,
    /// so long as something is left.
    pub(crate) fn check(&self, subjects: &[&str]) -> Result<(), Error> {
        let (noun, hint) = P::HINT;
        let filters = || self.include.iter().chain(&self.exclude);
        let idle = |filter: &&Filter<P>| !subjects.iter().any(|it| filter.pattern.matches(it));
        if let Some(Filter { label, .. }) = filters().filter(|it| it.is_flag).find(idle) {
            return Err(Error::Usage(format!("{label} matches no {noun}; {hint}")));
        }
        if !subjects.is_empty() && !subjects.iter().any(|it| self.keeps(it)) {
            let labels: Vec<_> = filters().map(|it| it.label.as_str()).collect();
            let labels = labels.join(", ");
            return Err(Error::Usage(format!("the filters leave no {noun}: {labels}; {hint}")));
        }
        Ok(())
    }

    /// The label of the first including filter that matches nothing.
    pub(crate) fn idle_include(&self, subjects: &[&str]) -> Option<&str> {
        let idle = |filter: &&Filter<P>| !subjects.iter().any(|it| filter.pattern.matches(it));
        self.include.iter().find(idle).map(|filter| filter.label.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filter_set<P: Pattern>(lists: [&str; 4]) -> Result<FilterSet<P>, Error> {
        let [a, b, c, d] = lists.map(|it| Vec::from_iter(it.split_whitespace().map(String::from)));
        FilterSet::new([&a, &b], [&c, &d])
    }

    #[test]
    fn a_glob_matches_a_name_anywhere_or_a_path_from_the_root() {
        let matches = |glob| FileGlob::compile(glob).unwrap().matches("src/net/tcp.rs");
        for glob in ["tcp.rs", "*.rs", "net", "src/", "./src/net", "src/**/t*.rs", r"src\net", "."]
        {
            assert!(matches(glob), "{glob}");
        }
        for glob in ["cp.rs", "net/tcp.rs", "src/*.rs", "src/*", "TCP.rs"] {
            assert!(!matches(glob), "{glob}");
        }
    }

    #[test]
    fn lines_narrow_only_the_file_that_they_follow() {
        let filters = filter_set::<FileGlob>(["a.rs:10-20 a.rs:30 b.rs", "", "", ""]).unwrap();
        let keeps = |(file, line)| {
            let mutant = crate::tests::fixtures::mutant(file, line);
            filters.keeps_lines(&mutant.file, mutant.lines())
        };
        assert_eq!([("a.rs", 10), ("a.rs", 20), ("a.rs", 30), ("b.rs", 1)].map(keeps), [true; 4]);
        assert_eq!([("a.rs", 9), ("a.rs", 21), ("a.rs", 31)].map(keeps), [false; 3]);
        for glob in ["a.rs:0", "a.rs:9-3", "a.rs:3-"] {
            assert!(FileGlob::compile(glob).err().unwrap().starts_with("lines are written as"));
        }
    }

    #[test]
    fn including_flags_replace_the_setting_and_excluding_flags_add_to_it() {
        let kept = |lists| {
            let filter_set = filter_set::<Regex>(lists).unwrap();
            Vec::from_iter(["a1", "a2", "a3", "b1"].into_iter().filter(|it| filter_set.keeps(it)))
        };
        assert_eq!(kept(["", "", "", ""]).len(), 4);
        assert_eq!(kept(["", "", "b", ""]), ["b1"]);
        assert_eq!(kept(["a", "2", "b", "3"]), ["a1"]);
    }

    #[test]
    fn a_flag_must_match_and_the_filters_must_leave_something() {
        let check = |lists| filter_set::<Regex>(lists)?.check(&["a", "b"]);
        let refusal = |lists| check(lists).unwrap_err().to_string();
        assert!(check(["", "", "a x", "y"]).is_ok());
        assert!(check(["b", "", "", ""]).is_ok());
        assert!(refusal(["a x", "", "", ""]).starts_with("--re `x` matches no mutant"));
        assert!(refusal(["", "x", "", ""]).starts_with("--exclude-re `x` matches no mutant"));
        assert!(refusal(["a", "", "", "a"]).contains("no mutant: --re `a`, exclude-names `a`"));
        assert!(refusal(["", "", "(", ""]).starts_with("names `(` is not valid"));
    }
}
