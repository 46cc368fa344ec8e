//! The weave with most function bodies left out, in which the next errors of the others show sooner.
//!
//! rustc gives only one error of inference for each function, and a mutant that moves to a twin may
//! be refused there too. Either would cost another round of the whole crate.

use std::collections::{BTreeSet, HashMap, HashSet};

use camino::Utf8Path;
use redden_model::Span;

use crate::render::Region;
use crate::{Diagnostic, Place, Weave};

/// It has every type.
const STUB: &str = "{loop{}}";

/// The functions that keep their bodies, each by its file and by its body in the original.
pub struct Suspects<'a>(HashSet<(&'a Utf8Path, Span)>);

impl<'a> Suspects<'a> {
    pub fn files(&self) -> BTreeSet<&'a Utf8Path> {
        self.0.iter().map(|&(file, _)| file).collect()
    }
}

/// A body that cannot decide whether other code compiles.
struct HiddenBody<'a> {
    file: &'a Utf8Path,
    original: Span,
    woven: Span,
    /// A macro can write an `impl` that the text does not show, and that an edit elsewhere needs.
    /// So can one that is given the function.
    may_call_a_macro: bool,
}

impl HiddenBody<'_> {
    fn holds(&self, place: &Place) -> bool {
        self.file == place.file && self.woven.contains(place.span)
    }
}

/// It errs towards yes: a `#` may open an attribute, and a `/` a comment before the arguments.
fn may_call_a_macro(body: &str) -> bool {
    let opens_arguments = |rest: &str| rest.trim_start().starts_with(['(', '[', '{', '/']);
    body.contains('#') || body.split('!').skip(1).any(opens_arguments)
}

impl<'a> Weave<'a> {
    /// The functions that may have more errors once these are blamed. Ask before [`Self::blame`].
    pub fn suspects(&self, errors: &[Diagnostic]) -> Suspects<'a> {
        // Each of these kills at once, so the next round is most often the last.
        if errors.iter().all(Diagnostic::is_local) {
            return Suspects(HashSet::new());
        }
        let places = Vec::from_iter(errors.iter().flat_map(|error| &error.places));
        let mut bodies = self.woven_hidden_bodies();
        bodies.retain(|body| places.iter().any(|place| body.holds(place)));
        Suspects(bodies.iter().map(|body| (body.file, body.original)).collect())
    }

    /// Each file's woven text, with a stub for every other hidden body that calls no macro. No byte
    /// moves.
    pub fn reduced_texts(&self, suspects: &Suspects<'a>) -> HashMap<&'a Utf8Path, String> {
        let mut texts =
            HashMap::from_iter(self.texts().map(|(file, text)| (file, text.to_owned())));
        for HiddenBody { file, original, woven, may_call_a_macro } in self.woven_hidden_bodies() {
            if let Some(padding) = woven.range().len().checked_sub(STUB.len())
                && let Some(text) = texts.get_mut(file)
                && !may_call_a_macro
                && !suspects.0.contains(&(file, original))
            {
                text.replace_range(woven.range(), &(STUB.to_owned() + &" ".repeat(padding)));
            }
        }
        texts
    }

    /// Whether these errors of the reduced texts can be blamed. One outside the suspects' edited
    /// copies may come of the stubs, and then so may the rest. One in a macro's rule can be told from
    /// a mutant's only with all of the macro's callers.
    pub fn are_all_in(&self, errors: &[Diagnostic], suspects: &Suspects<'a>) -> bool {
        let mut bodies = self.woven_hidden_bodies();
        bodies.retain(|body| suspects.0.contains(&(body.file, body.original)));
        errors.iter().all(|error| {
            let mut woven = error.places.iter().filter(|it| self.file_index(&it.file).is_some());
            self.copies(&error.places).next().is_some()
                && woven.all(|place| bodies.iter().any(|body| body.holds(place)))
        })
    }

    fn woven_hidden_bodies(&self) -> Vec<HiddenBody<'a>> {
        let hidden = HashSet::<_>::from_iter(self.hidden_bodies());
        let mut bodies = Vec::new();
        for (plan, woven) in self.plans.iter().zip(&self.woven) {
            let file = plan.file.path;
            for &(whole, region) in &woven.regions {
                let Region::Owner(owner) = region else { continue };
                let owner = &plan.tree.owners[owner];
                let Some(original) = owner.function.map(|function| function.body) else { continue };
                // The body is found by the length of the signature, if nothing is woven into that.
                let signature = &plan.file.text[owner.span.start..original.start];
                if hidden.contains(&(file, original))
                    && woven.text[whole.range()].starts_with(signature)
                {
                    let woven = Span::new(whole.start + signature.len(), whole.end);
                    let may_call_a_macro = may_call_a_macro(&plan.file.text[original.range()])
                        || plan.file.outline.macros_round(original).next().is_some();
                    bodies.push(HiddenBody { file, original, woven, may_call_a_macro });
                }
            }
        }
        bodies
    }
}
