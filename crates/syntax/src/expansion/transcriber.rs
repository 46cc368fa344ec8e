//! Writes out a rule's right side with what its left side has bound.

use proc_macro2::{Punct, Spacing, TokenStream, TokenTree};

use super::matcher::{Binding, Bindings};
use super::pattern::{Pattern, Repetition, variables};
use crate::tokens::refilled;

/// `None` where rustc would refuse: a variable at the wrong depth, or counts that differ.
pub(super) fn transcribe(patterns: &[Pattern], bindings: &Bindings) -> Option<TokenStream> {
    let mut transcriber = Transcriber { bindings, rounds: Vec::new() };
    Some(transcriber.sequence(patterns)?.into_iter().collect())
}

struct Transcriber<'a> {
    bindings: &'a Bindings,
    /// The round of each repetition that is being written, outermost first.
    rounds: Vec<usize>,
}

impl<'a> Transcriber<'a> {
    fn sequence(&mut self, patterns: &[Pattern]) -> Option<Vec<TokenTree>> {
        let mut tokens = Vec::new();
        for pattern in patterns {
            match pattern {
                Pattern::Token(token) => tokens.push(token.clone()),
                Pattern::Group(group, body) => tokens.push(refilled(group, self.sequence(body)?)),
                Pattern::Variable(name, _) => match self.binding(&name.to_string()) {
                    Some(Binding::Tokens(bound)) => tokens.extend_from_slice(bound),
                    Some(Binding::Repeated(_)) => return None,
                    None if name == "crate" => tokens.push(name.clone().into()),
                    // It belongs to a macro that this one defines.
                    None => {
                        tokens.extend([Punct::new('$', Spacing::Alone).into(), name.clone().into()])
                    }
                },
                Pattern::Repetition(repetition) => tokens.extend(self.repeat(repetition)?),
            }
        }
        Some(tokens)
    }

    fn repeat(&mut self, repetition: &Repetition) -> Option<Vec<TokenTree>> {
        let mut counts = Vec::new();
        for name in variables(&repetition.body) {
            if let Some(Binding::Repeated(rounds)) = self.binding(&name) {
                counts.push(rounds.len());
            }
        }
        counts.dedup();
        let [count] = counts[..] else { return None };
        let mut tokens = Vec::new();
        for round in 0..count {
            if round > 0 {
                tokens.extend_from_slice(&repetition.separator);
            }
            self.rounds.push(round);
            tokens.extend(self.sequence(&repetition.body)?);
            self.rounds.pop();
        }
        Some(tokens)
    }

    fn binding(&self, name: &str) -> Option<&'a Binding> {
        let mut binding = self.bindings.get(name)?;
        for &round in &self.rounds {
            if let Binding::Repeated(rounds) = binding {
                binding = rounds.get(round)?;
            }
        }
        Some(binding)
    }
}
