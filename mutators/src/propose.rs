//! From a file's text to its candidates.

use std::collections::HashSet;

use camino::Utf8Path;
use redden_model::{Span, UntriedCause, Verdict};
use redden_syntax::{Edition, Outline, SyntaxError, parse, span};

use crate::catalog::MUTATORS;
use crate::declarations::Declarations;
use crate::edit::{Edit, Set};
use crate::filters::FILTERS;
use crate::naming::Namer;
use crate::nest::Nest;
use crate::precheck::Pieces;
use crate::rule::Matcher;
use crate::site::{Node, Site, Source};
use crate::skips::{self, Skip};
use crate::walk::walk;
use crate::{Candidate, Catalog, Config, CustomEdit, DELETE_GUARD, Guard, Proposals, guard};

/// Calls `on_site` with every site of a file, and gives what is needed to name its edits.
fn survey<'a>(
    (path, text, edition): (&'a Utf8Path, &'a str, Edition),
    config: &Config,
    on_site: &mut dyn FnMut(&Site<'_>),
) -> Result<(Namer<'a>, Nest<()>), SyntaxError> {
    let outline = Outline::of(text, edition)?;
    // A file that `include!` reads may be one expression, which is left alone.
    let file = parse(text, edition).unwrap_or(syn::File {
        shebang: None,
        attrs: Vec::new(),
        items: Vec::new(),
    });
    let layout = walk(
        &file,
        &Source { text, edition, config, declarations: Declarations::of(&file) },
        on_site,
    );
    let pieces = Pieces { text, edition: Some(edition), nest: layout.pieces.into_iter().collect() };
    let functions = outline.functions.iter().map(|function| (function.span, function.path.clone()));
    Ok((
        Namer::new(path, pieces, layout.macros.into_iter().chain(functions).collect()),
        outline.test_only.iter().map(|&span| (span, ())).collect(),
    ))
}

pub(crate) struct Proposal<'a> {
    pub mutator: &'a str,
    pub edit: Edit,
    pub is_beyond_classic: bool,
}

/// What a walk over a file finds.
#[derive(Default)]
pub(crate) struct Gathered<'a> {
    pub proposals: Vec<Proposal<'a>>,
    /// Code that a filter covers, and the filter's name.
    pub filtered: Vec<(Span, &'static str)>,
    /// Each `#[mutants::skip]`.
    pub attributes: Vec<Span>,
    pub comments: Vec<Span>,
}

impl Catalog {
    /// The candidates of one file, by position.
    pub fn propose(
        &self,
        path: &Utf8Path,
        text: &str,
        edition: Edition,
    ) -> Result<Proposals, SyntaxError> {
        let mutators =
            Vec::from_iter(MUTATORS.iter().filter(|it| self.selected.contains_key(it.name)));
        let rules = self
            .config
            .rules
            .iter()
            .filter(|rule| rule.language.is_none() && self.selected.contains_key(&rule.name));
        let matchers: Vec<_> = rules.filter_map(|rule| Matcher::new(rule).ok()).collect();
        let filters = Vec::from_iter(
            FILTERS.iter().filter(|it| !self.config.filters_off.iter().any(|off| off == it.name)),
        );
        let (mut proposals, mut filtered, mut attributes) = (Vec::new(), Vec::new(), Vec::new());
        let (namer, test_only) = survey((path, text, edition), &self.config, &mut |site| {
            // An edit of a constant needs a build of its own, so few mutators go there.
            let mutators =
                mutators.iter().filter(|it| it.set == Set::Classic || !site.scope.constant);
            let built_in =
                mutators.flat_map(|it| (it.propose)(site).into_iter().map(|edit| (it.name, edit)));
            let own =
                matchers.iter().filter_map(|it| Some((it.rule.name.as_str(), it.propose(site)?)));
            let is_beyond_classic = site.scope.beyond_classic;
            proposals.extend(built_in.chain(own).map(|(mutator, edit)| Proposal {
                mutator,
                edit,
                is_beyond_classic,
            }));
            filtered.extend(
                filters
                    .iter()
                    .flat_map(|it| (it.covers)(site).into_iter().map(|span| (span, it.name))),
            );
            filtered.extend(self.skipped_arguments(site).map(|span| (span, "skip-calls")));
            if let Node::Attribute(attribute) = site.node {
                attributes.extend(skips::is_skip_attribute(attribute).then(|| span(attribute)));
            }
        })?;
        proposals.retain(|it| test_only.innermost(it.edit.span).is_none());
        let comments =
            if text.contains("redden:") { redden_syntax::comments(text) } else { Vec::new() };
        Ok(self.sift(path, namer, Gathered { proposals, filtered, attributes, comments }))
    }

    /// Drops what is unwanted or made twice, and marks what is filtered or skipped.
    pub(crate) fn sift(
        &self,
        path: &Utf8Path,
        mut namer: Namer<'_>,
        gathered: Gathered<'_>,
    ) -> Proposals {
        let (Gathered { mut proposals, filtered, attributes, comments }, text) =
            (gathered, namer.pieces.text);
        proposals.sort_by_key(|it| {
            let rank = MUTATORS.iter().position(|known| known.name == it.mutator);
            (!self.selected[it.mutator].as_classic, rank.unwrap_or(usize::MAX))
        });
        let ids = namer.ids(proposals.iter().map(|it| (it.mutator, &it.edit)));
        let (mut skips, mut findings) =
            skips::of_comments(path, &namer.pieces, &comments, |name| self.advice(name).is_some());
        skips.extend(attributes.into_iter().map(|at| skips::of_attribute(&namer.pieces, at)));
        let (filtered, skipped): (Nest<_>, Nest<_>) =
            (filtered.into_iter().collect(), skips.iter().map(|it| (it.covers, it)).collect());

        let (mut candidates, mut seen, mut used_skips) =
            (Vec::new(), HashSet::new(), HashSet::new());
        for (Proposal { mutator, edit, is_beyond_classic }, id) in proposals.into_iter().zip(ids) {
            let wanted = self.selected[mutator];
            let is_classic = wanted.as_classic && !is_beyond_classic;
            let is_wanted = is_classic || wanted.widely && (wanted.even_doubtful || !edit.doubtful);
            if !is_wanted || !seen.insert(least_edit(text, &edit)) && !is_classic {
                continue;
            }
            let applies =
                |skip: &&Skip| skip.mutator.as_deref().is_none_or(|named| named == mutator);
            let start = Span::new(edit.span.start, edit.span.start + 1);
            let skips: Vec<_> =
                skipped.around(start).map(|(_, _, skip)| *skip).filter(applies).collect();
            used_skips.extend(skips.iter().map(|skip| skip.line));
            let filter = filtered.innermost(edit.span).filter(|_| !is_classic).copied();
            let reason = skips.first().map(|skip| skip.reason.as_str()).or(filter);
            let mut candidate = namer.candidate(id, mutator, edit);
            candidate.verdict =
                reason.map(|it| Verdict::untried(UntriedCause::Skipped, it)).or(candidate.verdict);
            candidates.push(candidate);
        }
        candidates.sort_by_key(|it| it.mutant.span.start);
        // A skip that only an unselected mutator would match is not stale.
        let was_looked_for = |skip: &&Skip| match &skip.mutator {
            Some(name) => self.selected.get(name).is_some_and(|it| it.widely),
            None => MUTATORS.iter().all(|it| {
                it.set == Set::All || self.selected.get(it.name).is_some_and(|it| it.widely)
            }),
        };
        let unused =
            skips.iter().filter(was_looked_for).filter(|skip| !used_skips.contains(&skip.line));
        findings.extend(unused.filter_map(|skip| Some(skips::stale(path, skip.line?))));
        Proposals { candidates, findings }
    }

    fn skipped_arguments(&self, site: &Site<'_>) -> Option<Span> {
        let is_named = |expr| {
            crate::shape::callee(expr).is_some_and(|name| self.config.skip_calls.contains(&name))
        };
        match site.expr().filter(|expr| !self.config.skip_calls.is_empty() && is_named(expr))? {
            syn::Expr::Call(call) => Some(call.paren_token.span.join().byte_range().into()),
            syn::Expr::MethodCall(call) => Some(call.paren_token.span.join().byte_range().into()),
            _ => None,
        }
    }
}

/// The edit less what it leaves as it was, so that two spellings of one edit are equal.
fn least_edit(text: &str, edit: &Edit) -> (usize, usize, Vec<u8>) {
    let (old, new) = (text[edit.span.range()].as_bytes(), edit.replacement.as_bytes());
    let head = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let tail = old[head..]
        .iter()
        .rev()
        .zip(new[head..].iter().rev())
        .take_while(|(old, new)| old == new)
        .count();
    (edit.span.start + head, edit.span.end - tail, new[head..new.len() - tail].to_vec())
}

/// Names and pre-checks edits of one file: one candidate for each, in their order.
pub fn candidates_from(
    path: &Utf8Path,
    text: &str,
    edition: Edition,
    edits: Vec<CustomEdit>,
) -> Result<Vec<Candidate>, SyntaxError> {
    let (namer, _) = survey((path, text, edition), &Config::default(), &mut |_| {})?;
    Ok(name_edits(namer, edits))
}

pub(crate) fn name_edits(mut namer: Namer<'_>, edits: Vec<CustomEdit>) -> Vec<Candidate> {
    let text = namer.pieces.text;
    let convert = |CustomEdit { mutator, span, replacement, description }| {
        let edit = Edit::replace(text, span, replacement);
        (mutator, Edit { description: description.unwrap_or(edit.description), ..edit })
    };
    let edits: Vec<_> = edits.into_iter().map(convert).collect();
    let ids = namer.ids(edits.iter().map(|(mutator, edit)| (mutator.as_str(), edit)));
    edits
        .into_iter()
        .zip(ids)
        .map(|((mutator, edit), id)| namer.candidate(id, &mutator, edit))
        .collect()
}

/// The guards of a file outside its test code, by position.
pub fn guards(path: &Utf8Path, text: &str, edition: Edition) -> Result<Vec<Guard>, SyntaxError> {
    let mut conditions = std::collections::HashMap::new();
    survey((path, text, edition), &Config::default(), &mut |site| {
        if let Node::Statement(statement, _) = site.node {
            conditions
                .extend(guard::condition(statement).map(|condition| (span(statement), condition)));
        }
    })?;
    let catalog = Catalog::new(&[DELETE_GUARD.into()], Config::default()).expect("it is built in");
    let deletions =
        catalog.propose(path, text, edition)?.candidates.into_iter().map(|it| it.mutant);
    Ok(deletions
        .map(|deletion| Guard { condition: conditions[&deletion.span], deletion })
        .collect())
}
