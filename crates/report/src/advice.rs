//! The words for a gap: its title, and the test to write.

use redden_gaps::{Condition, Gap, Missing, Way};
use redden_model::{JudgedMutant, Report, SurvivalCause, WayIn, count};

use crate::diagnosis::description;
use crate::text::{one_line, quoted};

const MOST_ARMS: usize = 16;
const MOST_ARMS_IN_TITLE: usize = 2;
const MOST_SETTINGS: usize = 4;
/// Longer code is better read in the listing than in a sentence.
const LONGEST_QUOTE: usize = 80;

/// One line that names a gap.
pub(crate) fn title(gap: &Gap<'_>) -> String {
    let item = quoted(&gap.item);
    let size = gap.entries.len();
    let what = match &gap.missing {
        Missing::Use if gap.way_in == WayIn::Unused => format!("nothing uses {item}"),
        Missing::Use => format!("no test reaches {item}"),
        Missing::Check => format!("the whole body of {item} can be replaced"),
        Missing::Failure => format!("no test checks that {item} passes each error on"),
        Missing::Branches(all) => {
            let unmet = gap.conditions.iter().filter(|it| !it.is_met).map(clause);
            let all = Vec::from_iter(unmet.chain([one_of(all, MOST_ARMS_IN_TITLE)])).join(" and ");
            let place = if gap.item.is_empty() { String::new() } else { format!(", in {item}") };
            format!("no test in which {all}{place}")
        }
        _ if size == 1 => return description(&gap.lead().mutant),
        _ => return format!("{}, and {} more", description(&gap.lead().mutant), size - 1),
    };
    format!("{what} ({})", count(size, "survivor"))
}

/// The test to write for one of a gap's survivors.
pub(crate) fn step(report: &Report, gap: &Gap<'_>, entry: &JudgedMutant) -> String {
    let item = quoted(&gap.item);
    if gap.way_in == WayIn::Unused && gap.missing == Missing::Use {
        return format!("No code names {item}. Can it be deleted?");
    }
    if entry.is_equal_constant() {
        return "Test a build in which it differs, or accept it if there is none.".into();
    }
    let outer = Vec::from_iter(gap.conditions.iter().map(clause));
    let given = outer.join(" and ");
    let ask = match &gap.missing {
        Missing::Use => match &gap.way_in {
            WayIn::Direct(name) => {
                return format!("Add a test that uses {} and checks the result.", quoted(name));
            }
            _ => "Add a test that gets there, and check the result.".into(),
        },
        Missing::Check => format!("Check a result that depends on what {item} returns or changes."),
        Missing::Failure => "Make each of these calls fail in turn, and only that one, and check \
            that the error comes back."
            .into(),
        Missing::Branches(all) => {
            let cases = if all.len() == 1 { "a case" } else { "a case for each way" };
            // Where not all are named, the survivor's own comes first.
            let mut all = all.clone();
            if all.len() > MOST_ARMS {
                all.sort_by_key(|it| it.line != entry.mutant.line);
            }
            let own = one_of(&all, MOST_ARMS);
            let line = all.first().map_or(entry.mutant.line, |it| it.line);
            let own = if given.is_empty() { own } else { format!("{given} and {own}") };
            format!("Add {cases} in which {own} (line {line}), and check the result.")
        }
        // The conditions are those of the lead, which may be in another arm.
        _ if given.is_empty() || !std::ptr::eq(entry, gap.lead()) => difference(report, gap, entry),
        _ => format!("{} It runs where {given}.", difference(report, gap, entry)),
    };
    let variables = gap.variables.iter().filter(|(_, value)| value.len() <= LONGEST_QUOTE);
    let variables =
        variables.map(|(name, value)| format!("{} is {}.", quoted(name), quoted(value)));
    let parts = std::iter::once(ask).chain(variables.take(2)).chain(way_in(gap));
    Vec::from_iter(parts).join(" ")
}

/// A green run does not show whether a changed value is lost on its way or only not looked at, so
/// an assertion alone is never asked for.
fn difference(report: &Report, gap: &Gap<'_>, entry: &JudgedMutant) -> String {
    let advice = report.advice.get(&entry.mutant.mutator).map(|it| one_line(it));
    let sides = match &gap.missing {
        Missing::Difference { original, edited } if std::ptr::eq(entry, gap.lead()) => {
            let is_short = |it: &String| (1..=LONGEST_QUOTE).contains(&it.len());
            let is_statement = original.ends_with([';', '}']);
            (is_short(original) && is_short(edited) && !is_statement)
                .then(|| format!("{} and {}", quoted(original), quoted(edited)))
        }
        _ => None,
    };
    // A test has already brought the input that a mutator's advice asks for, unless that is a text.
    let is_text = entry.mutant.original.starts_with('"');
    let (ask, advice) = match (entry.survival_cause(), sides) {
        (Some(SurvivalCause::Unnoticed), _) => (
            "Check a result that this value decides; if the tests have none, it takes a new input."
                .into(),
            if is_text { advice } else { None },
        ),
        (Some(SurvivalCause::Unreached), _) => {
            (format!("Add a case that runs this code on line {}.", entry.mutant.line), advice)
        }
        (_, Some(sides)) => {
            (format!("Add a case in which {sides} differ, and check the result."), None)
        }
        (Some(SurvivalCause::Uninfected), None) => {
            let advice = if entry.mutant.replaces_body() { None } else { advice };
            ("Add an input for which the edit changes the value.".into(), advice)
        }
        _ if advice.is_some() => (String::new(), advice),
        _ => ("Add a test that tells the edit from the original.".into(), None),
    };
    one_line(&format!("{ask} {}", advice.unwrap_or_default()))
}

fn way_in(gap: &Gap<'_>) -> Option<String> {
    let settings = gap.set_by.iter().take(MOST_SETTINGS);
    let (flags, methods): (Vec<_>, Vec<_>) = settings.partition(|it| it.starts_with(['-', '<']));
    let [flags, methods] =
        [flags, methods].map(|it| Vec::from_iter(it.iter().map(|it| quoted(it))).join(", "));
    let own = match &gap.way_in {
        WayIn::Direct(name) | WayIn::Through(name) => Some(quoted(name)),
        WayIn::Trait { name, on_type } => Some(format!("to {}", use_of_trait(name, on_type))),
        WayIn::Program if flags.is_empty() => Some("to run the program".into()),
        _ => None,
    };
    let program = (!flags.is_empty()).then(|| format!("to run the program with {flags}"));
    let ways = Vec::from_iter(program.into_iter().chain(own)).join(", or ");
    match (ways.is_empty(), methods.is_empty()) {
        (true, true) => None,
        (true, false) => Some(format!("What leads there is set by {methods}.")),
        (false, true) => Some(format!("The way in is {ways}.")),
        (false, false) => {
            Some(format!("The way in is {ways}; what leads there is set by {methods}."))
        }
    }
}

fn use_of_trait(name: &str, on_type: &str) -> String {
    let value = quoted(on_type);
    match name {
        "Display" => format!("format a {value} with `{{}}`"),
        "Debug" => format!("format a {value} with `{{:?}}`"),
        "Drop" => format!("drop a {value}"),
        "Hash" => format!("hash a {value}"),
        "Clone" => format!("clone a {value}"),
        "PartialEq" => format!("compare two of {value} with `==`"),
        "PartialOrd" => format!("compare two of {value} with `<`"),
        "Ord" => format!("compare two of {value} with `cmp`"),
        _ => format!("use {} on a {value}", quoted(name)),
    }
}

/// All are arms of one `match`, if there are several.
fn one_of(all: &[Condition], limit: usize) -> String {
    let pattern = |it: &Condition| match &it.way {
        Way::Matches(pattern) => Some(pattern_words(pattern)),
        _ => None,
    };
    if limit == MOST_ARMS_IN_TITLE && all.len() > limit {
        return format!("{} matches one of {} patterns", quoted(&all[0].subject), all.len());
    }
    let mut text = all.first().map(clause).unwrap_or_default();
    text.extend(all.iter().take(limit).skip(1).filter_map(pattern).map(|it| format!(", or {it}")));
    if all.len() > limit {
        text += &format!(", or {} more", all.len() - limit);
    }
    text
}

fn pattern_words(pattern: &str) -> String {
    if pattern == "_" { "no other arm".into() } else { quoted(pattern) }
}

fn clause(Condition { subject, way, .. }: &Condition) -> String {
    let rest = match way {
        Way::True => "is true".into(),
        Way::False => "is false".into(),
        Way::Matches(it) => format!("matches {}", pattern_words(it)),
        Way::DoesNotMatch(it) => format!("does not match {}", quoted(it)),
        Way::NotEmpty => "has an item".into(),
        Way::Fails => "fails".into(),
        _ => "calls its closure".into(),
    };
    format!("{} {rest}", quoted(subject))
}
