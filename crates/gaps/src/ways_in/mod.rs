//! How a test can get to each item, and what sets a condition.
//!
//! This takes the whole project, and a report holds only the files that have mutants. So a run
//! writes it into the report.

mod search;
mod settings;

use std::collections::HashMap;

use camino::Utf8Path;
use redden_model::{BytePlace, ItemAccess, Report, Span};
use redden_syntax::{Edition, Item, Mentions, Outline, in_parallel, parse};
use syn::visit::Visit;

use self::search::Search;
use self::settings::Settings;
use crate::nested::Nested;

/// One Rust file of a project.
#[derive(Debug, Clone)]
pub struct SourceFile<'a> {
    pub path: &'a Utf8Path,
    pub text: &'a str,
    pub edition: Edition,
    pub outline: &'a Outline,
    /// It is part of a library, and not only of a program.
    pub is_in_library: bool,
    /// Each `mod` on the way to it from its root is `pub`.
    pub is_public_module: bool,
    /// It holds only tests, examples or benches.
    pub is_test_code: bool,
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
        if file.is_test_code {
            return Parsed { mentions, ..Parsed::default() };
        }
        let items = Nested::new(file.outline.items.clone(), |it| it.span);
        let mut settings = Settings::default();
        if let Ok(parsed) = parse(file.text, file.edition) {
            settings.visit_file(&parsed);
        }
        Parsed { items, mentions, settings }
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

/// Gives a report the ways in to the items that hold its mutants, and the setters.
pub fn add_ways_in(report: &mut Report, files: &[SourceFile<'_>]) {
    let parsed = parse_all(files);
    let numbers = HashMap::<_, _>::from_iter(files.iter().map(|it| it.path).zip(0..));
    let holders = report.mutants.iter().filter_map(|judged| {
        let file: usize = *numbers.get(&*judged.mutant.file)?;
        Some((file, parsed[file].items.innermost(judged.mutant.span)?))
    });
    let search = Search::new(files, &parsed);
    let place = |file: usize, offset| BytePlace { file: files[file].path.to_owned(), offset };
    let access = |(file, at): (usize, usize)| {
        let item = &parsed[file].items.all[at];
        ItemAccess {
            place: place(file, item.span.start),
            label: item.label(),
            way_in: search.way_in((file, at)),
            uses: search.uses((file, at)).iter().map(|&(file, at)| place(file, at)).collect(),
        }
    };
    report.ways_in = search.with_values_that_use(holders).into_iter().map(access).collect();
    if !report.ways_in.is_empty() {
        report.setters = settings::setters(&parsed, |file, at| search.is_public((file, at)));
    }
}
