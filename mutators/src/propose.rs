//! From a file's text to its candidates.

use camino::Utf8Path;
use redden_model::Span;
use redden_syntax::{
    Edition, Link, MacroItem, Macros, Obstacle, Outline, SyntaxError, parse, span,
};

use crate::attributes::{self, Marking, Order};
use crate::catalog::MUTATORS;
use crate::declarations::Declarations;
use crate::edit::{Edit, Set};
use crate::filters::FILTERS;
use crate::naming::Namer;
use crate::nest::Nest;
use crate::precheck::Pieces;
use crate::rule::Matcher;
use crate::sift::{Gathered, Proposal};
use crate::site::{Node, Passed, Site, Source};
use crate::unmutated::{Census, Function};
use crate::walk::walk;
use crate::{
    Candidate, Catalog, Config, CustomEdit, DELETE_GUARD, Examined, Guard, Proposals, guard, skips,
};

/// What the rest of the project says about a file.
#[derive(Debug, Clone, Copy, Default)]
pub struct Surroundings<'a> {
    /// The macros that its package can call.
    pub macros: Option<&'a Macros>,
    /// It is in a module that another file marks with `#[mutants::skip]`.
    pub is_skipped: bool,
}

/// A file, outlined.
struct Outlined<'a> {
    path: &'a Utf8Path,
    text: &'a str,
    edition: Edition,
    outline: Outline,
    macro_items: Vec<MacroItem>,
}

impl<'a> Outlined<'a> {
    fn new(
        path: &'a Utf8Path,
        text: &'a str,
        edition: Edition,
        macros: Option<&Macros>,
    ) -> Result<Self, SyntaxError> {
        let (outline, macro_items) =
            Outline::with_macros(text, edition, macros.unwrap_or(&Macros::default()))?;
        Ok(Self { path, text, edition, outline, macro_items })
    }

    /// Calls `on_site` with every site of the file, and gives what is needed to name its edits.
    fn survey(
        &self,
        config: &Config,
        opens_calls: bool,
        on_site: &mut dyn FnMut(&Site<'_>),
    ) -> Namer<'a> {
        let Self { path, text, edition, .. } = *self;
        // A file that `include!` reads may be one expression, which is left alone.
        let empty = syn::File { shebang: None, attrs: Vec::new(), items: Vec::new() };
        let file = parse(text, edition).unwrap_or(empty);
        let declarations = Declarations::of(&file);
        let layout =
            walk(&file, &Source { text, edition, config, declarations, opens_calls }, on_site);
        let pieces =
            Pieces { text, edition: Some(edition), nest: layout.pieces.into_iter().collect() };
        let functions = self.outline.functions.iter().map(|it| (it.span, it.path.clone()));
        Namer::new(path, pieces, layout.macros.into_iter().chain(functions).collect())
    }
}

impl Catalog {
    /// The candidates of one file, by position, with nothing known of the project's other files.
    pub fn propose(
        &self,
        path: &Utf8Path,
        text: &str,
        edition: Edition,
    ) -> Result<Proposals, SyntaxError> {
        Ok(self.examine(path, text, edition, Surroundings::default())?.proposals)
    }

    /// The candidates of one file, and the code in it that gets none.
    pub fn examine(
        &self,
        path: &Utf8Path,
        text: &str,
        edition: Edition,
        surroundings: Surroundings<'_>,
    ) -> Result<Examined, SyntaxError> {
        let file = Outlined::new(path, text, edition, surroundings.macros)?;
        let (namer, mut gathered) = self.gather(&file);
        if surroundings.is_skipped {
            let whole = Span::new(0, text.len());
            gathered.markings.push(Marking {
                attribute: whole,
                expression: None,
                order: Order::Skip,
            });
        }

        let test_only: Nest<()> = file.outline.test_only.iter().map(|&span| (span, ())).collect();
        let is_product = |place: Span| test_only.innermost(place).is_none();
        let (arguments, items): (Vec<_>, Vec<_>) = file
            .macro_items
            .iter()
            .filter(|it| is_product(it.code))
            .partition(|it| it.obstacle.as_ref().is_some_and(Obstacle::is_of_argument));
        let (compiled, mut hidden): (Vec<_>, Vec<_>) =
            items.into_iter().partition(|it| it.obstacle.is_none());
        let dropped: Nest<()> = file.outline.dropped_arguments.iter().map(|&it| (it, ())).collect();
        let compiled: Nest<()> = compiled.iter().map(|item| (item.code, ())).collect();
        let obstructed: Nest<()> = hidden.iter().map(|item| (item.code, ())).collect();
        gathered.proposals.retain(|it| {
            let is_compiled = match it.passed {
                Passed::ByWrapper | Passed::AsArgumentInWrapper => {
                    compiled.innermost(it.edit.span).is_some()
                }
                _ => obstructed.innermost(it.edit.span).is_none(),
            };
            let is_dropped =
                it.passed >= Passed::AsArgument && dropped.innermost(it.edit.span).is_some();
            is_compiled && !is_dropped && is_product(it.edit.span)
        });
        // What a filter leaves alone, such as the fields of a log line, is not missed.
        let filtered: Nest<()> = gathered.filtered.iter().map(|&(span, _)| (span, ())).collect();
        hidden.extend(arguments.into_iter().filter(|it| {
            filtered.innermost(it.code).is_none() && obstructed.innermost(it.code).is_none()
        }));
        let (proposals, unwanted) = self.sift(path, namer, gathered);

        let functions = file.outline.functions.iter().filter(|it| is_product(it.body));
        let functions = functions.map(|it| Function { path: &it.path, body: it.body }).collect();
        let census = Census { path, text, functions, hidden, unwanted: &unwanted };
        Ok(Examined { unmutated: census.unmutated(&proposals.candidates), proposals })
    }

    fn gather<'a>(&self, file: &Outlined<'a>) -> (Namer<'a>, Gathered<'_>) {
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
        let mut found = Gathered::default();
        let namer = file.survey(&self.config, true, &mut |site| {
            // An edit of a constant needs a build of its own, so few mutators go there.
            let mutators =
                mutators.iter().filter(|it| it.set == Set::Classic || !site.scope.constant);
            let built_in =
                mutators.flat_map(|it| (it.propose)(site).into_iter().map(|edit| (it.name, edit)));
            let own =
                matchers.iter().filter_map(|it| Some((it.rule.name.as_str(), it.propose(site)?)));
            let is_beyond_classic = site.scope.beyond_classic;
            let passed = site.scope.passed;
            for (mutator, edit) in built_in.chain(own) {
                found.proposals.push(Proposal { mutator, edit, is_beyond_classic, passed });
            }
            for filter in &filters {
                found
                    .filtered
                    .extend((filter.covers)(site).into_iter().map(|span| (span, filter.name)));
            }
            found.filtered.extend(self.skipped_arguments(site).map(|span| (span, "skip-calls")));
            found.markings.extend(attributes::markings(site));
        });
        if file.text.contains("redden:") {
            found.comments = redden_syntax::comments(file.text);
        }
        (namer, found)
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

/// The links of a file that `#[mutants::skip]` covers. The files that they lead to are skipped too.
pub fn skipped_links(text: &str, edition: Edition) -> Vec<Link> {
    let file =
        text.contains("mutants::skip").then(|| Outlined::new("".into(), text, edition, None));
    let Some(Ok(file)) = file else { return Vec::new() };
    let mut markings = Vec::new();
    let namer = file.survey(&Config::default(), true, &mut |site| {
        markings.extend(
            attributes::markings(site).into_iter().filter(|it| matches!(it.order, Order::Skip)),
        );
    });
    let skips =
        markings.into_iter().filter_map(|it| skips::of_marking(file.path, &namer.pieces, it).ok());
    let covered = Vec::from_iter(skips.map(|skip| skip.covers));
    let is_covered = |link: &Link| covered.iter().any(|span| span.contains(link.span));
    file.outline.links.into_iter().filter(is_covered).collect()
}

/// Names and pre-checks edits of one file: one candidate for each, in their order.
pub fn candidates_from(
    path: &Utf8Path,
    text: &str,
    edition: Edition,
    edits: Vec<CustomEdit>,
) -> Result<Vec<Candidate>, SyntaxError> {
    let namer =
        Outlined::new(path, text, edition, None)?.survey(&Config::default(), false, &mut |_| {});
    Ok(name_edits(namer, edits))
}

pub(crate) fn name_edits(mut namer: Namer<'_>, edits: Vec<CustomEdit>) -> Vec<Candidate> {
    let text = namer.pieces.text;
    let convert = |CustomEdit { mutator, span, replacement, description }| {
        let edit = Edit::replace(text, span, replacement);
        (mutator, Edit { description: description.unwrap_or(edit.description), ..edit })
    };
    let edits: Vec<_> = edits.into_iter().map(convert).collect();
    let ids =
        namer.ids(edits.iter().map(|(mutator, edit)| (mutator.as_str(), edit, Passed::Directly)));
    // Unlike the catalog's, these edits may mend one another, so none is checked with another.
    let named = edits.into_iter().zip(ids);
    named.map(|((mutator, edit), id)| namer.candidate(id, &mutator, edit, false)).collect()
}

/// The guards of a file outside its test code, by position.
pub fn guards(path: &Utf8Path, text: &str, edition: Edition) -> Result<Vec<Guard>, SyntaxError> {
    let mut conditions = std::collections::HashMap::new();
    Outlined::new(path, text, edition, None)?.survey(&Config::default(), true, &mut |site| {
        if let Node::Statement(statement, _) = site.node {
            conditions
                .extend(guard::condition(statement).map(|condition| (span(statement), condition)));
        }
    });
    let catalog = Catalog::new(&[DELETE_GUARD.into()], Config::default()).expect("it is built in");
    let deletions =
        catalog.propose(path, text, edition)?.candidates.into_iter().map(|it| it.mutant);
    Ok(deletions
        .map(|deletion| Guard { condition: conditions[&deletion.span], deletion })
        .collect())
}
