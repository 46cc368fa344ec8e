//! Makes edits into candidates: each gets its name, its id and its pre-check.

use std::collections::{BTreeSet, HashMap};

use camino::Utf8Path;
use redden_model::{Lines, Mutant, MutantId, RejectedCause, Span, Verdict};

use crate::bulk_check::sound_edits;
use crate::edit::Edit;
use crate::nest::Nest;
use crate::precheck::Pieces;
use crate::site::Passed;
use crate::tokens::normal;
use crate::{BODY, Candidate};

pub(crate) struct Namer<'a> {
    path: &'a Utf8Path,
    pub pieces: Pieces<'a>,
    lines: Lines<'a>,
    /// Functions and `macro_rules!` definitions.
    items: Nest<String>,
    /// The digest of each statement's tokens.
    statements: HashMap<Span, MutantId>,
}

impl<'a> Namer<'a> {
    pub(crate) fn new(path: &'a Utf8Path, pieces: Pieces<'a>, items: Nest<String>) -> Self {
        Self { path, lines: Lines::new(pieces.text), pieces, items, statements: HashMap::new() }
    }

    /// An id for each edit. Equal edits of equal statements in one item are numbered by position,
    /// those that a macro passes on last: what can be seen into must not change the others' ids.
    pub(crate) fn ids<'e>(
        &mut self,
        edits: impl Iterator<Item = (&'e str, &'e Edit, Passed)>,
    ) -> Vec<MutantId> {
        let stems: Vec<_> = edits
            .map(|(mutator, edit, passed)| (self.stem(mutator, edit), (passed, edit.span)))
            .collect();
        let mut places = HashMap::<_, BTreeSet<_>>::new();
        for (stem, place) in &stems {
            places.entry(stem).or_default().insert(*place);
        }
        let places: HashMap<_, _> =
            places.into_iter().map(|(stem, spans)| (stem, Vec::from_iter(spans))).collect();
        let id = |(stem, place): &(MutantId, (Passed, Span))| match places[stem]
            .partition_point(|other| other < place)
        {
            0 => stem.clone(),
            ordinal => MutantId::from_parts([stem.as_str(), &ordinal.to_string()]),
        };
        stems.iter().map(id).collect()
    }

    fn stem(&mut self, mutator: &str, edit: &Edit) -> MutantId {
        let text = self.pieces.text;
        let edition = self.pieces.edition;
        let item = self.items.innermost(edit.span).map_or("", String::as_str);
        let replacement = normal(&edit.replacement, edition);
        // A replaced body is the same mutant whatever the body was.
        if mutator == BODY {
            return MutantId::from_parts([self.path.as_str(), item, &replacement]);
        }
        let around = self.pieces.around(edit.span).find(|(_, grammar)| grammar.is_statement());
        let around = around.map_or(edit.span, |(span, _)| span);
        let statement = self
            .statements
            .entry(around)
            .or_insert_with(|| MutantId::from_parts([&*normal(&text[around.range()], edition)]));
        MutantId::from_parts([
            self.path.as_str(),
            item,
            &replacement,
            &normal(&text[edit.span.range()], edition),
            statement.as_str(),
        ])
    }

    /// A candidate for each edit, in their order.
    pub(crate) fn candidates(&self, edits: Vec<(MutantId, &str, Edit)>) -> Vec<Candidate> {
        let sound = sound_edits(&self.pieces, edits.iter().map(|(_, _, edit)| edit));
        let candidate = |(index, (id, mutator, edit))| {
            self.candidate(id, mutator, edit, sound.contains(&index))
        };
        edits.into_iter().enumerate().map(candidate).collect()
    }

    pub(crate) fn candidate(
        &self,
        id: MutantId,
        mutator: &str,
        edit: Edit,
        is_known_to_parse: bool,
    ) -> Candidate {
        let Edit { span, replacement, description, .. } = edit;
        let original = &self.pieces.text[span.range()];
        let function = self.items.innermost(span).cloned().unwrap_or_default();
        let description = match &*function {
            _ if description.contains(Edit::FUNCTION) => {
                description.replace(Edit::FUNCTION, &function)
            }
            "" => description,
            function => format!("{description} in {function}"),
        };
        let fault =
            if is_known_to_parse { None } else { self.pieces.syntax_fault(span, &replacement) };
        let verdict = fault.or_else(|| {
            let message = "the edit changes no token";
            (self.pieces.keeps_tokens(span, &replacement))
                .then(|| Verdict::Rejected { cause: RejectedCause::NoOp, message: message.into() })
        });
        let line = self.lines.line(span.start);
        let column = self.lines.column(span.start);
        let name = format!("{}:{line}:{column}: {description}", self.path);
        let file = self.path.to_owned();
        let mutator = mutator.to_owned();
        let original = original.to_owned();
        Candidate {
            mutant: Mutant {
                id,
                name,
                mutator,
                file,
                function,
                line,
                column,
                span,
                original,
                replacement,
            },
            verdict,
        }
    }
}
