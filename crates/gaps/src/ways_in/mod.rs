//! How a test can get to each item, and what sets a condition.
//!
//! This takes the whole project, and a report holds only the files that have mutants. So a run
//! writes it into two tables, which no verdict changes.

mod mentions;
mod search;
mod settings;

use std::collections::HashMap;

use camino::Utf8Path;
use redden_model::{Mutant, Report, Span, Table};
use redden_syntax::{Edition, in_parallel, parse};

use self::mentions::Mentions;
use self::search::Search;
use self::settings::Settings;
use crate::code::{Item, items};
use crate::nested::Nested;

/// One Rust file of a project.
#[derive(Debug, Clone)]
pub struct SourceFile<'a> {
    pub path: &'a Utf8Path,
    pub text: &'a str,
    pub edition: Edition,
    /// It is part of a library, and not only of a program.
    pub is_in_library: bool,
    /// Each `mod` on the way to it from its root is `pub`.
    pub is_public_module: bool,
    /// It holds only tests, examples or benches.
    pub is_test_code: bool,
}

impl<'a> SourceFile<'a> {
    /// A public module of a library.
    pub fn new(path: &'a Utf8Path, text: &'a str, edition: Edition) -> Self {
        Self {
            path,
            text,
            edition,
            is_in_library: true,
            is_public_module: true,
            is_test_code: false,
        }
    }
}

/// What a test does to have an item run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum WayIn {
    /// It names the item itself, as this.
    Direct(String),
    /// It calls the nearest public function that leads there.
    Through(String),
    /// It uses a trait of a public type, by an operator or a macro as often as by a name.
    Trait {
        name: String,
        on_type: String,
    },
    Program,
    /// No code names the item.
    Unused,
    Unknown,
}

impl WayIn {
    fn cells(&self) -> [String; 2] {
        let (word, name) = match self {
            Self::Direct(name) => ("direct", name.clone()),
            Self::Through(name) => ("through", name.clone()),
            Self::Trait { name, on_type } => ("trait", format!("{name} for {on_type}")),
            Self::Program => ("program", String::new()),
            Self::Unused => ("unused", String::new()),
            Self::Unknown => ("unknown", String::new()),
        };
        [word.into(), name]
    }

    fn of_cells(word: &str, name: &str) -> Self {
        match (word, name.split_once(" for ")) {
            ("direct", _) => Self::Direct(name.into()),
            ("through", _) => Self::Through(name.into()),
            ("trait", Some((name, on))) => Self::Trait { name: name.into(), on_type: on.into() },
            ("program", _) => Self::Program,
            ("unused", _) => Self::Unused,
            _ => Self::Unknown,
        }
    }
}

#[derive(Default)]
struct Parsed {
    items: Nested<Item>,
    mentions: Mentions,
    settings: Settings,
}

fn parse_all(files: &[SourceFile<'_>]) -> Vec<Parsed> {
    in_parallel(files, |file| {
        let mentions = Mentions::of(file.text, file.edition);
        match (!file.is_test_code).then(|| parse(file.text, file.edition)) {
            Some(Ok(it)) => Parsed { items: items(&it), settings: Settings::of(&it), mentions },
            _ => Parsed { mentions, ..Parsed::default() },
        }
    })
}

/// The items that name one, and those that come to it through others, the nearest first.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Callers {
    pub direct: Vec<String>,
    pub indirect: Vec<String>,
}

/// For the item round each place. Test code is left out.
pub fn callers(files: &[SourceFile<'_>], places: &[(&Utf8Path, Span)]) -> Vec<Callers> {
    let parsed = parse_all(files);
    let search = Search::new(files, &parsed);
    let of_place = |&(path, span): &(&Utf8Path, Span)| {
        let file = files.iter().position(|it| it.path == path)?;
        let mut callers = Callers::default();
        for ((file, at), is_direct) in search.users((file, parsed[file].items.innermost(span)?)) {
            let list = if is_direct { &mut callers.direct } else { &mut callers.indirect };
            list.push(parsed[file].items.all[at].label());
        }
        Some(callers)
    };
    places.iter().map(|it| of_place(it).unwrap_or_default()).collect()
}

/// The tables for a report of these mutants; none that would be empty.
pub fn ways_in<'m>(
    files: &[SourceFile<'_>],
    mutants: impl IntoIterator<Item = &'m Mutant>,
) -> Vec<Table> {
    let parsed = parse_all(files);
    let numbers = HashMap::<_, _>::from_iter(files.iter().map(|it| it.path).zip(0..));
    let holder = |mutant: &Mutant| {
        let file: usize = *numbers.get(&*mutant.file)?;
        Some((file, parsed[file].items.innermost(mutant.span)?))
    };
    let search = Search::new(files, &parsed);
    let row = |(file, at): (usize, usize)| {
        let item = &parsed[file].items.all[at];
        let uses = search.uses((file, at)).iter();
        let uses = Vec::from_iter(uses.map(|&(file, at)| format!("{}@{at}", files[file].path)));
        let [way, name] = search.way_in((file, at)).cells();
        vec![
            format!("{}@{}", files[file].path, item.span.start),
            item.label(),
            way,
            name,
            uses.join("\n"),
        ]
    };
    let listed = search.with_values_that_use(mutants.into_iter().filter_map(holder));
    let ways = Table {
        title: Table::WAYS_IN.into(),
        columns: ["file@byte", "item", "way in", "by", "used at"].map(String::from).into(),
        rows: listed.into_iter().map(row).collect(),
    };
    if ways.rows.is_empty() {
        return Vec::new();
    }
    let set_by = Table {
        title: Table::SET_BY.into(),
        columns: ["name", "set by"].map(String::from).into(),
        rows: settings::rows(&parsed, |file, at| search.is_public((file, at))),
    };
    [ways, set_by].into_iter().filter(|it| !it.rows.is_empty()).collect()
}

/// A place in a file of a report.
pub(crate) type Place<'a> = (&'a Utf8Path, Span);

/// Those tables, read back.
#[derive(Default)]
pub(crate) struct Known<'a> {
    /// By file and the start of an item's name: the way in, and every use if all are known.
    pub(crate) items: HashMap<(&'a Utf8Path, usize), (WayIn, Vec<Place<'a>>)>,
    pub(crate) set_by: HashMap<&'a str, &'a str>,
}

impl<'a> Known<'a> {
    pub(crate) fn of(report: &'a Report) -> Self {
        let rows = |title| report.table(title).into_iter().flat_map(|it| &it.rows);
        let place = |text: &'a str| {
            let (file, at) = text.rsplit_once('@')?;
            Some((Utf8Path::new(file), at.parse().ok()?))
        };
        let mut known = Self::default();
        for row in rows(Table::WAYS_IN) {
            if let [at, _, way, name, uses] = &row[..] {
                let uses =
                    uses.lines().filter_map(place).map(|(file, at)| (file, Span::new(at, at + 1)));
                let found = (WayIn::of_cells(way, name), uses.collect());
                known.items.extend(place(at).map(|at| (at, found)));
            }
        }
        for row in rows(Table::SET_BY) {
            if let [name, by] = &row[..] {
                known.set_by.insert(name, by);
            }
        }
        known
    }
}
