//! Ties the parameters and numbers that a spec states to the constants and literals of the code.

use std::collections::BTreeSet;

use camino::Utf8Path;
use redden_model::{ItemKind, Mutant, Span};
use redden_mutators::CustomEdit;
use regex::Regex;

use super::definitions::Definitions;
use super::prose::{Parameter, numbers, plain_number};
use super::ties::Ties;
use crate::source::code::{File, Files};

/// These stand in most code, for other reasons than a requirement.
const TOO_COMMON: [&str; 2] = ["0", "1"];

/// A stated value, and the code that holds it.
pub(super) struct Value<'a> {
    /// The parameter's name, or the requirement's id.
    pub(super) reference: &'a str,
    pub(super) location: &'a str,
    pub(super) number: String,
    /// Literals, and the values of constants.
    places: Vec<(&'a File<'a>, Span)>,
}

impl Value<'_> {
    /// Its Rust constants that are one number, made greater by one. The catalog edits their uses instead.
    pub(super) fn edits(&self) -> impl Iterator<Item = (&Utf8Path, CustomEdit)> {
        self.places.iter().filter_map(|&(file, span)| {
            let text = &file.text[span.range()];
            let item = file.anatomy.item_at(span)?;
            if item.body != span || file.path.extension() != Some("rs") {
                return None;
            }
            let number = plain_number(text)?;
            let next = number.parse::<f64>().ok()? + 1.0;
            let replacement =
                if text.contains('.') { format!("{next:?}") } else { next.to_string() };
            Some((
                file.path,
                CustomEdit { mutator: "stated-value".into(), span, replacement, description: None },
            ))
        })
    }

    pub(super) fn is_edited_by(&self, mutant: &Mutant) -> bool {
        self.places
            .iter()
            .any(|(file, span)| file.path == mutant.file && span.contains(mutant.span))
    }
}

/// Only those that the code has.
pub(super) fn values<'a>(
    parameters: &[Parameter<'a>],
    definitions: &'a Definitions,
    ids: &Regex,
    ties: &Ties<'a>,
    files: &'a Files<'a>,
) -> Vec<Value<'a>> {
    let code =
        Vec::from_iter(files.values().flat_map(|file| file.code().map(move |it| (file, it))));
    let constants = Vec::from_iter(code.iter().filter(|it| it.1.kind == ItemKind::Value));
    let tokens = || {
        code.iter().flat_map(|&(file, item)| {
            file.anatomy.tokens_in(item.body).iter().map(move |it| (file, it))
        })
    };
    // A test that names the constant follows it to any value, so its uses show nothing.
    let bodies = |is_wanted: &dyn Fn(&str) -> bool| {
        let own = constants.iter().filter(|it| is_wanted(it.1.name())).map(|it| (it.0, it.1.body));
        Vec::from_iter(own)
    };
    let mut all = Vec::new();
    let mut seen = BTreeSet::new();
    for Parameter { name, value, location, .. } in
        parameters.iter().filter(|it| seen.insert(it.name))
    {
        let places = bodies(&|word| word == *name);
        all.push(Value { reference: name, location, number: value.clone(), places });
    }
    for (id, stated) in definitions {
        let (requirement, location) = &stated[0];
        let ties = &ties[id.as_str()];
        let wanted = numbers(&requirement.statement, ids);
        for number in wanted.into_iter().filter(|it| !TOO_COMMON.contains(&it.as_str())) {
            let is_it = |word: &str| plain_number(word).as_ref() == Some(&number);
            let holders = constants.iter().filter(|(file, item)| {
                matches!(file.anatomy.tokens_in(item.body), [only] if is_it(&only.text))
                    && !seen.contains(item.name())
            });
            let holders = BTreeSet::from_iter(holders.map(|it| it.1.name()));
            let tied = tokens().filter(|(_, it)| is_it(&it.text) || holders.contains(&*it.text));
            let tied = Vec::from_iter(
                tied.filter(|(file, it)| ties.iter().any(|tie| tie.covers(file.path, it.span))),
            );
            let used = BTreeSet::from_iter(
                tied.iter().map(|it| &*it.1.text).filter(|it| holders.contains(it)),
            );
            let mut places = bodies(&|word| used.contains(word));
            places.extend(
                tied.iter().filter(|it| is_it(&it.1.text)).map(|(file, it)| (*file, it.span)),
            );
            all.push(Value { reference: id, location, number, places });
        }
    }
    all.retain(|it| !it.places.is_empty());
    all
}
