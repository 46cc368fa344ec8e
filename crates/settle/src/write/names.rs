//! Names a test for what it checks: the function, what comes of it, and the input.

use std::collections::BTreeSet;

use redden_driver::{Datum, Kind, Outcome, Term};

use super::{Test, own_panic};
use crate::operations::{Catalog, Operation};
use crate::ty::{Ty, VEC, last_name};

const MOST_LENGTH: usize = 76;
const MOST_SPELLED: usize = 12;
#[rustfmt::skip]
const SIGNS: [(char, &str); 36] = [
    (' ', "space"), ('\n', "newline"), ('\r', "return"), ('\t', "tab"), ('\0', "nul"), ('!', "bang"),
    ('"', "quote"), ('#', "hash"), ('$', "dollar"), ('%', "percent"), ('&', "amp"), ('\'', "quote"),
    ('(', "paren"), (')', "paren"), ('*', "star"), ('+', "plus"), (',', "comma"), ('-', "dash"),
    ('.', "dot"), ('/', "slash"), (':', "colon"), (';', "semicolon"), ('<', "lt"), ('=', "eq"),
    ('>', "gt"), ('?', "question"), ('@', "at"), ('[', "bracket"), ('\\', "backslash"), (']', "bracket"),
    ('^', "caret"), ('_', "underscore"), ('{', "brace"), ('|', "bar"), ('}', "brace"), ('~', "tilde"),
];

/// Each test comes with the function whose mutant it kills first. That names it where its input does not.
pub(crate) fn unique_names(catalog: &Catalog, tests: &[(&Test, &str)]) -> Vec<String> {
    let mut taken = BTreeSet::new();
    let unique = |&(test, function): &(&Test, &str)| {
        let (claim, call) = claim(catalog, test);
        let inside = snake_case(last_name(function));
        let is_called = |it: &(_, &Term)| catalog.operations[it.1.operation].verb == inside;
        let input = match &test.original {
            outcome if let Some(message) = own_panic(outcome) => format!("when {message}"),
            _ if !snake_case(&claim).contains(&inside)
                && !holds_change_anywhere(catalog, &test.case)
                && test.case.parts().iter().any(is_called)
                && catalog.operations[call.operation].inputs.len() == 1 =>
            {
                format!("after {inside}")
            }
            _ => input(catalog, &test.case, call),
        };
        let by_input = identifier(&format!("{claim} {input}"));
        let is_other = !inside.is_empty() && !by_input.contains(&inside) && inside != "fmt";
        let is_vague = input.contains(" chars") || input.contains("non ascii") && input.len() > 16;
        let by_function = is_other.then(|| identifier(&format!("{claim} through {inside}")));
        let by_type = stated_type(catalog, call).map(|it| format!("{by_input}_{it}"));
        let mut names = Vec::from_iter([Some(by_input), by_type].into_iter().flatten());
        names.splice(if is_vague { 0..0 } else { names.len()..names.len() }, by_function);
        let numbered = (2..).map(|it| format!("{}_{it}", names[0]));
        let mut all = names.iter().cloned().chain(numbered);
        all.find(|it| taken.insert(it.clone())).expect("the numbers do not end")
    };
    tests.iter().map(unique).collect()
}

pub(super) fn snake_case(words: &str) -> String {
    let mut spaced = String::new();
    let mut last = ' ';
    for character in words.replace("r#", "").chars() {
        if character.is_uppercase() && last.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(character.to_ascii_lowercase());
        last = character;
    }
    Vec::from_iter(spaced.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty()))
        .join("_")
}

/// What a test says of which function, and the call of that function.
fn claim<'t>(catalog: &Catalog, Test { case, original, .. }: &'t Test) -> (String, &'t Term) {
    let of = |term: &Term| &catalog.operations[term.operation];
    let mut verbs = Vec::new();
    let mut call = case;
    // The last function that says more than how a value is looked at, and the views after it.
    loop {
        let operation = of(call);
        verbs.insert(0, operation.verb.as_str());
        let is_view = ["message", "debug", "items"].iter().any(|it| operation.verb.starts_with(it));
        let inner = call
            .args
            .first()
            .filter(|it| it.parts().iter().any(|(_, it)| of(it).kind == Kind::Function));
        match inner {
            Some(inner)
                if operation.kind != Kind::Function || is_view && !holds_change(catalog, inner) =>
            {
                call = inner
            }
            _ => break,
        }
    }
    verbs.retain(|it| !it.is_empty());
    let owner = if verbs.is_empty() { of(case).output.short_name() } else { &of(call).owner };
    let head = format!("{owner} {}", verbs.join(" "));
    let (head, result) = match original {
        Outcome::Panic { .. } => (head, "panics".into()),
        Outcome::Value(text) if matches!(of(case).verb.as_str(), "hash" | "eq") => {
            let noun = if of(case).verb == "hash" { "hashes" } else { "values" };
            (
                of(case).owner.clone(),
                format!("{noun} {}", if text == "true" { "are equal" } else { "differ" }),
            )
        }
        _ if let Some(rest) = head.strip_suffix("is_err") => (rest.into(), "fails".into()),
        _ if let Some(rest) = head.strip_suffix("is_ok") => (rest.into(), "succeeds".into()),
        Outcome::Value(text) if text == "true" && head.contains("is_") => (head, String::new()),
        Outcome::Value(text) if text == "\"\"" || text == "[]" => (head, "is empty".into()),
        Outcome::Value(text)
            if text.len() <= 8 && text.chars().all(|it| it.is_ascii_alphanumeric()) =>
        {
            (head, format!("is {text}"))
        }
        _ => (head, String::new()),
    };
    (format!("{head} {result}"), call)
}

fn identifier(words: &str) -> String {
    let name = snake_case(words);
    let name = if name.starts_with(char::is_alphabetic) { name } else { format!("test_{name}") };
    match name.get(..=MOST_LENGTH).and_then(|it| it.rfind('_')) {
        Some(end) => name[..end].trim_end_matches("_and").into(),
        None if name.contains('_') => name,
        // It could be a keyword, or the name of the function that it calls.
        None => format!("{name}_works"),
    }
}

fn holds_change(catalog: &Catalog, term: &Term) -> bool {
    match catalog.operations[term.operation].kind {
        Kind::Borrow => holds_change(catalog, &term.args[0]),
        kind => kind == Kind::Change,
    }
}

fn holds_change_anywhere(catalog: &Catalog, term: &Term) -> bool {
    term.parts().iter().any(|(_, it)| catalog.operations[it.operation].kind == Kind::Change)
}

/// The type at which a generic function is called, if a number decides it.
fn stated_type<'c>(catalog: &'c Catalog, call: &Term) -> Option<&'c str> {
    let is_inferred = &catalog.operations[call.operation].is_inferred;
    let mut generic = call.args.iter().zip(is_inferred).filter(|it| *it.1);
    generic.find_map(|(it, _)| match &catalog.operations[it.operation].output {
        Ty::Primitive(name) => Some(&**name),
        _ => None,
    })
}

/// The steps before the call, or else its literals, or else the functions that made its arguments.
fn input(catalog: &Catalog, case: &Term, call: &Term) -> String {
    let mut parts = case.parts();
    parts.sort();
    let of = |term: &Term| &catalog.operations[term.operation];
    let mut steps = Vec::new();
    for (_, change) in parts.iter().filter(|(_, it)| of(it).kind == Kind::Change) {
        for step in &change.args[1..] {
            let verb = step
                .parts()
                .into_iter()
                .map(|(_, it)| of(it).verb.as_str())
                .find(|it| !it.is_empty());
            steps.extend(verb.filter(|it| !steps.contains(it)));
        }
    }
    let of_argument = |argument: &Term| {
        let mut parts = argument.parts();
        parts.sort();
        let is_list = |it: &Term| {
            let ty = &of(it).output;
            of(it).kind != Kind::Function
                && (matches!(ty, Ty::Array(..)) || matches!(ty.as_named(), Some((VEC, _))))
        };
        // The values in a collection say less than its size.
        if let Some((_, list)) = parts.iter().find(|(_, it)| is_list(it) && !it.args.is_empty()) {
            return match list.args.len() {
                1 => "one item".into(),
                many => format!("{many} items"),
            };
        }
        let all =
            parts.iter().filter(|(_, it)| it.args.is_empty() && of(it).kind != Kind::Function);
        let named =
            Vec::from_iter(all.map(|(_, it)| words(it, of(it))).filter(|it| !it.is_empty()));
        let is_compared =
            matches!(&call.args[..], [one, other] if of(one).output == of(other).output);
        if named.is_empty() && is_compared {
            return parts.last().map_or_else(String::new, |(_, it)| of(it).verb.clone());
        }
        // Inside a larger value, what is absent goes without saying.
        let told = named.iter().filter(|it| named.len() == 1 || *it != "none");
        Vec::from_iter(told.take(4).cloned()).join(" ")
    };
    let mut literals =
        Vec::from_iter(call.args.iter().map(of_argument).filter(|it| !it.is_empty()));
    if matches!(&call.args[..], [one, other] if one == other) {
        literals = vec!["equal values".into()];
    }
    let joint = if call.args.last().is_some_and(|it| of(it).output == Ty::Width) {
        " at "
    } else {
        " and "
    };
    let makers =
        parts.iter().filter(|(_, it)| of(it).kind == Kind::Function && !std::ptr::eq(*it, call));
    let maker = makers.map(|(_, it)| of(it).verb.as_str()).next_back();
    match (&steps[..], &literals[..], maker) {
        ([_, ..], _, _) => format!("after {}", steps.join(" and ")),
        (_, [_, ..], _) => format!("for {}", literals.join(joint)),
        (_, _, Some(maker)) => format!("after {maker}"),
        _ => String::new(),
    }
}

fn words(literal: &Term, operation: &Operation) -> String {
    let signed = |number: String| number.replacen('-', "minus ", 1);
    match &literal.datum {
        Datum::None if operation.shown == "None" => "none".into(),
        Datum::None => operation.verb.clone(),
        Datum::Number(number) if operation.output.is("bool") => (*number == 1).to_string(),
        Datum::Number(256..)
            if operation.output.range().is_some_and(|it| literal.datum == Datum::Number(it.1)) =>
        {
            "max".into()
        }
        Datum::Number(number @ 1_000_000_000..) => format!("{} digits", number.ilog10() + 1),
        Datum::Number(number) => signed(number.to_string()),
        Datum::Float(bits) => signed(
            format!("{:?}", f64::from_bits(*bits)).trim_end_matches(".0").chars().take(8).collect(),
        ),
        Datum::Character(code) => {
            text_words(&char::from_u32(*code).unwrap_or_default().to_string(), "chars")
        }
        Datum::Text(text) => text_words(text, "chars"),
        Datum::Bytes(bytes) if bytes.iter().all(u8::is_ascii_graphic) => {
            text_words(&String::from_utf8_lossy(bytes), "bytes")
        }
        Datum::Bytes(bytes) => redden_model::count(bytes.len(), "byte"),
    }
}

fn text_words(text: &str, unit: &str) -> String {
    let characters = Vec::from_iter(text.chars());
    let word = |(at, &character): (usize, &char)| {
        let is_digit = |at: Option<usize>| {
            at.and_then(|at| characters.get(at)).is_some_and(char::is_ascii_digit)
        };
        match SIGNS.iter().find(|it| it.0 == character) {
            _ if character.is_ascii_alphanumeric() => character.to_ascii_lowercase().to_string(),
            Some(('.', _)) if is_digit(at.checked_sub(1)) && is_digit(Some(at + 1)) => " ".into(),
            Some((_, name)) => format!(" {name} "),
            None => " control ".into(),
        }
    };
    match characters.len() {
        0 => "empty".into(),
        _ if !text.is_ascii() => "non ascii".into(),
        1..=MOST_SPELLED => characters.iter().enumerate().map(word).collect(),
        length => format!("{length} {unit}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_becomes_a_few_plain_words() {
        for (text, expected) in [("", "empty"), (">=1.0-a", "gt_eq_1_0_dash_a"), ("é", "non_ascii")]
        {
            assert_eq!(snake_case(&text_words(text, "chars")), expected);
        }
        assert_eq!(text_words(&"a".repeat(13), "bytes"), "13 bytes");
        assert_eq!(snake_case("VersionReq r#match"), "version_req_match");
    }
}
