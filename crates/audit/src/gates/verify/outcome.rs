//! What the tests, and then a search, make of each changed function's old code.

use std::collections::BTreeMap;

use redden_model::{
    JudgedMutant, Kill, Mutant, MutantId, Report, Settlement, Table, TestName, count,
};

use super::old_code::{is_of_a_file, is_old_code};
use super::scope::Touched;
use crate::source::code;
use crate::wording::some_of;

/// How a script fails where a compiler would refuse: the old code does not fit the new.
const MISFIT: [&str; 8] = [
    "AttributeError",
    "ImportError",
    "NameError",
    "ReferenceError",
    "command not found",
    "is not a function",
    "positional argument",
    "unexpected keyword argument",
];

/// Of the old code that is green.
pub(super) type Settlements = BTreeMap<MutantId, Settlement>;

#[derive(Clone, Copy)]
pub(super) enum Outcome<'a> {
    Red(&'a TestName),
    /// Every test is green, and an input gives another result.
    Differs(&'a JudgedMutant),
    SameCode,
    Green,
    /// It does not build among the new code.
    Unusable,
    NotPutBack,
    Unjudged,
    New,
}

/// `None` for one that is touched only by a new marker.
pub(super) fn of<'a>(
    touched: &Touched<'_>,
    entries: &'a [JudgedMutant],
    settled: &Settlements,
) -> Option<Outcome<'a>> {
    if touched.old.is_none() && (touched.is_new || touched.through.is_empty()) {
        return touched.is_new.then_some(Outcome::New);
    }
    let side = touched.side;
    let old_code = entries.iter().filter(|it| is_old_code(&it.mutant));
    let of_those = |is_wanted: &dyn Fn(&Mutant) -> bool| {
        of_edits(&Vec::from_iter(old_code.clone().filter(|it| is_wanted(&it.mutant))), settled)
    };
    let own = of_those(&|it| touched.holds(it));
    let of_file = of_those(&|it| is_of_a_file(it) && it.file == side.file.path);
    let has_cfg = side.tokens(side.item.body).iter().any(|it| it.text == "cfg");
    // Only Rust's tests are known to reach a function or not.
    let reaches = |test: &TestName| {
        let mut own = entries.iter().filter(|it| touched.holds(&it.mutant));
        side.file.path.extension() != Some("rs")
            || own.any(|it| code::tests_of(it).any(|it| it == test))
    };
    Some(match (own, of_file) {
        (Outcome::NotPutBack | Outcome::SameCode, _) if !touched.through.is_empty() => {
            match of_those(&|mutant| touched.through.iter().any(|it| it.holds(mutant))) {
                Outcome::Red(test) if !reaches(test) => Outcome::Green,
                outcome => outcome,
            }
        }
        (Outcome::SameCode, _) if has_cfg || touched.is_entangled => Outcome::Green,
        // Old and new parts that do not fit together show a difference that the change does not make.
        (Outcome::Red(_) | Outcome::Differs(_), Outcome::Green) if touched.is_entangled => {
            Outcome::Green
        }
        (Outcome::Red(_), Outcome::Differs(_)) if touched.is_entangled => Outcome::Green,
        (Outcome::Unusable, Outcome::Red(test)) if reaches(test) => of_file,
        (Outcome::Unusable, Outcome::Green | Outcome::Differs(_)) => Outcome::Green,
        _ => own,
    })
}

pub(super) fn of_edits<'a>(edits: &[&'a JudgedMutant], settled: &Settlements) -> Outcome<'a> {
    let settlement = |it: &JudgedMutant| settled.get(&it.mutant.id);
    let is_witnessed =
        |it: &&&JudgedMutant| matches!(settlement(it), Some(Settlement::Witness { .. }));
    let is_same = |it: &&JudgedMutant| matches!(settlement(it), Some(Settlement::SameCode { .. }));
    let mut kills = edits.iter().flat_map(|it| it.judgement.verdict.kills());
    let is_of_behaviour = |kill: &&Kill| !MISFIT.iter().any(|it| kill.message.contains(it));
    if let Some(kill) = kills.find(is_of_behaviour) {
        Outcome::Red(&kill.test)
    } else if let Some(entry) = edits.iter().find(is_witnessed) {
        Outcome::Differs(entry)
    } else if edits.is_empty() {
        Outcome::NotPutBack
    } else if edits.iter().all(is_same) {
        Outcome::SameCode
    } else if edits.iter().any(|it| it.judgement.verdict.is_survivor()) {
        Outcome::Green
    } else if edits.iter().all(|it| code::is_unjudged(it) || it.is_untried()) {
        Outcome::Unjudged
    } else {
        Outcome::Unusable
    }
}

/// The old code whose witness is one of the change, each with a function that it speaks for, if any.
pub(super) fn witnessed<'t, 'a>(
    touched: &'t [Touched<'t>],
    entries: &'a [JudgedMutant],
    settled: &Settlements,
) -> Vec<(&'a JudgedMutant, Option<&'t Touched<'t>>)> {
    let mut found = Vec::<(&JudgedMutant, _)>::new();
    for it in touched {
        if let Some(Outcome::Differs(entry)) = of(it, entries, settled) {
            found.push((entry, Some(it)));
        }
    }
    for entry in entries.iter().filter(|it| is_of_a_file(&it.mutant)) {
        let is_told = found.iter().any(|it| it.0.mutant.file == entry.mutant.file);
        if !is_told && matches!(of_edits(&[entry], settled), Outcome::Differs(_)) {
            found.push((entry, None));
        }
    }
    found
}

/// The functions that a reader counts: a constant goes with those that use it.
pub(super) fn of_all<'t, 'a>(
    touched: &'t [Touched<'t>],
    entries: &'a [JudgedMutant],
    settled: &Settlements,
) -> Vec<(&'t Touched<'t>, Outcome<'a>)> {
    let is_used = |value: &Touched<'_>| touched.iter().any(|it| it.uses(value));
    let counted = touched.iter().filter(|it| !is_used(it));
    counted.filter_map(|it| Some((it, of(it, entries, settled)?))).collect()
}

pub(super) fn as_table(all: &[(&Touched<'_>, Outcome<'_>)]) -> Option<Table> {
    let row = |(Touched { side, .. }, outcome): &(&Touched<'_>, Outcome<'_>)| {
        let (word, test) = match outcome {
            Outcome::Red(test) => ("red", test.to_string()),
            Outcome::Differs(_) => ("green, and gives another result", String::new()),
            Outcome::SameCode => ("the same code", String::new()),
            Outcome::Green => ("green", String::new()),
            Outcome::Unusable => ("does not build", String::new()),
            Outcome::NotPutBack => ("not put back", String::new()),
            Outcome::Unjudged => ("not judged", String::new()),
            Outcome::New => ("none: it is new", String::new()),
        };
        [side.item.path.clone(), side.file.place_of(side.item), word.into(), test]
    };
    Table::of(Report::OLD_CODE, ["function", "where", "old code", "red test"], all.iter().map(row))
}

fn names_of(
    all: &[(&Touched<'_>, Outcome<'_>)],
    is_wanted: fn(&Outcome<'_>) -> bool,
) -> Vec<String> {
    let name = |(touched, outcome): &(&Touched<'_>, Outcome<'_>)| match outcome {
        Outcome::Red(test) => format!("`{}` (`{test}`)", touched.side.item.path),
        _ => format!("`{}`", touched.side.item.path),
    };
    all.iter().filter(|it| is_wanted(&it.1)).map(name).collect()
}

fn list(opening: &str, names: &[String]) -> Option<String> {
    (!names.is_empty()).then(|| format!("{opening}: {}.", some_of(names, ", ")))
}

/// The line that says whether the change is tested.
pub(super) fn lead(all: &[(&Touched<'_>, Outcome<'_>)]) -> Option<String> {
    let names = |is_wanted| names_of(all, is_wanted);
    let red = names(|it| matches!(it, Outcome::Red(_)));
    let without = names(|it| !matches!(it, Outcome::Red(_) | Outcome::SameCode | Outcome::New));
    let changed = red.len() + without.len();
    let share = format!(
        "{} of {} {} a test that is red on the old code",
        red.len(),
        count(changed, "changed function"),
        if red.len() == 1 || changed == 1 { "has" } else { "have" }
    );
    let sentences = [
        list(&share, &red).or((changed > 0).then(|| format!("{share}."))),
        list("Without one", &without),
        list(
            "The same code as before, in this build",
            &names(|it| matches!(it, Outcome::SameCode)),
        ),
        list("New", &names(|it| matches!(it, Outcome::New))),
    ];
    (!all.is_empty()).then(|| Vec::from_iter(sentences.into_iter().flatten()).join(" "))
}

pub(super) fn note_on_refactorings(all: &[(&Touched<'_>, Outcome<'_>)]) -> Option<String> {
    let alike =
        names_of(all, |it| matches!(it, Outcome::Green | Outcome::Unusable | Outcome::NotPutBack));
    list("A refactoring, or a change that nothing has told from the old code", &alike)
}
