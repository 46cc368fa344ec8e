//! Spells `impl<'a> Parser<'a>` and `impl Parser<'_>` alike, since the compiler reads them so.

use std::collections::BTreeSet;

use redden_model::Token;

/// The tokens of an impl, less the name of each lifetime that is or could be elided. A lifetime is
/// two tokens: a tick and its name.
pub(super) fn with_elided_lifetimes<'t>(tokens: &[&'t Token]) -> Vec<&'t Token> {
    let word = |at: usize| tokens.get(at).map_or("", |token| token.text.as_str());
    let end = (0..tokens.len()).find(|&at| word(at) == "{").unwrap_or(tokens.len());
    let keyword = (0..end).find(|&at| word(at) == "impl");
    // In `fn(&u8)` or `Fn(&u8)`, an elided lifetime stands for all lifetimes, and not for one.
    let Some(keyword) = keyword.filter(|&first| (first..end).all(|at| word(at) != "(")) else {
        return tokens.to_vec();
    };
    let ticks_of = |name| {
        Vec::from_iter(
            (keyword..tokens.len()).filter(|&at| word(at) == "'" && word(at + 1) == name),
        )
    };
    let mut elided = ticks_of("_");
    let mut dropped = BTreeSet::new();
    if word(keyword + 1) == "<" {
        // Lifetimes are declared first. One that has a bound ends the search.
        let mut at = keyword + 2;
        while word(at) == "'" && [",", ">"].contains(&word(at + 2)) {
            if let [_, only_use] = ticks_of(word(at + 1))[..] {
                elided.push(only_use);
                dropped.extend([at, at + 1]);
                // It takes one comma along: the next, or else the one after the last that stays.
                let last_kept = (keyword..at).rfind(|before| !dropped.contains(before));
                let comma =
                    [Some(at + 2), last_kept].into_iter().flatten().find(|&it| word(it) == ",");
                dropped.extend(comma);
            }
            if word(at + 2) == ">" {
                if (keyword + 2..at + 2).all(|inside| dropped.contains(&inside)) {
                    dropped.extend([keyword + 1, at + 2]);
                }
                break;
            }
            at += 3;
        }
    }
    for tick in elided {
        dropped.insert(tick + 1);
        if word(tick - 1) == "&" {
            dropped.insert(tick);
        }
    }
    (0..tokens.len()).filter(|at| !dropped.contains(at)).map(|at| tokens[at]).collect()
}
