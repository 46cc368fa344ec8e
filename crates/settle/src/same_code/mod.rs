//! Shows that a survivor compiles to the code of the original.
//!
//! Equal code proves something only if it holds the edited function whole. So some edits are refused
//! for their syntax, and for the others a build with a mark in each function must show that mark in
//! a function that other crates could call.

mod eligible;

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use redden_model::{Mutant, MutantId, Settlement, Stage};
use redden_project::Project;
use redden_runner::{Copies, LentCopy, RustcCall};
use tracing::debug;

use self::eligible::{OUTSIDE, Survey};
use crate::{Packages, Result};

/// The marks are this number and those after it, which no code is likely to hold.
const FIRST_MARK: u64 = 0x5eed_c0de_0000_0000;

const NO_ORIGINAL: &str = "the compiler did not give the original's";

/// An edit whose code can be compared.
struct Candidate<'a> {
    mutant: &'a Mutant,
    /// Its function's name, and the place of a mark in it. An equal constant has none.
    function: Option<(String, usize)>,
}

/// Compares the edits that one set of targets compiles.
struct Comparison<'a> {
    calls: Vec<&'a RustcCall>,
    /// The files of the edits, without their hints to inline. No byte has moved.
    texts: BTreeMap<&'a Utf8Path, String>,
    project: &'a Project,
}

/// For each mutant, `SameCode`, or else `Open` with the reason.
pub(crate) fn compare<'a>(
    copies: &Copies<'a>,
    first: &mut LentCopy<'a>,
    packages: &Packages<'_>,
    mutants: &[&Mutant],
    equal_constants: &BTreeSet<MutantId>,
) -> Result<BTreeMap<MutantId, Settlement>> {
    if mutants.is_empty() {
        return Ok(BTreeMap::new());
    }
    let project = packages.project;
    let calls = packages.record_calls(first)?;
    let build_values = packages.build_values(first)?;
    let files = Vec::from_iter(BTreeSet::from_iter(mutants.iter().map(|it| it.file.as_path())));
    let surveys = redden_syntax::in_parallel(&files, |&file| {
        Survey::of(&project.sources[file].text, project.sources[file].edition)
    });
    let surveys = BTreeMap::from_iter(files.into_iter().zip(surveys));
    let varying = project.sources.values().filter(|it| eligible::differs_in_tests(it));
    let varying = BTreeSet::from_iter(varying.flat_map(|it| &it.roots));
    let mut found = BTreeMap::new();
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for &mutant in mutants {
        let source = &project.sources[&mutant.file];
        let survey = &surveys[&*mutant.file];
        let roots = Vec::from_iter(source.roots.iter().filter(|it| calls.contains_key(*it)));
        let function = survey.function_at(mutant.span);
        // Equal code would then hold only here. A constant is judged by its whole file.
        let around = function.as_ref().map_or(&source.text, |(name, _)| name);
        let rests_on_build =
            || build_values.may_shape(around) || build_values.may_shape(&mutant.replacement);
        let why = match function {
            _ if roots.is_empty() => "no library or binary was seen to compile it",
            _ if roots.iter().any(|it| varying.contains(it)) => {
                "its crate is compiled otherwise for unit tests"
            }
            Err(why) if why != OUTSIDE || !equal_constants.contains(&mutant.id) => why,
            _ if survey.disturbs_unseen_code(source, mutant) => {
                "it moves or removes other code that cannot be compared, such as a generic function, which may report its own line"
            }
            _ if rests_on_build() => {
                "it may rest on a value that the build takes from this machine"
            }
            _ => {
                groups
                    .entry(roots)
                    .or_default()
                    .push(Candidate { mutant, function: function.ok() });
                continue;
            }
        };
        found.insert(mutant.id.clone(), open(why));
    }
    let wanted = groups.values().map(|it| it.len() + 2).max().unwrap_or(0);
    let mut others = (1..copies.jobs().min(wanted))
        .map(|number| copies.plain(number))
        .collect::<Result<Vec<_>>>()?;
    let mut workers = Vec::from_iter([first].into_iter().chain(&mut others));
    for (roots, candidates) in groups {
        let without_hints = |file: &Utf8Path| {
            let mut text = project.sources[file].text.clone();
            for hint in &surveys[file].inline_hints {
                let blank =
                    text[hint.range()].bytes().map(|it| if it == b'\n' { '\n' } else { ' ' });
                text.replace_range(hint.range(), &String::from_iter(blank));
            }
            text
        };
        let files = BTreeSet::from_iter(candidates.iter().map(|it| it.mutant.file.as_path()));
        let texts = files.into_iter().map(|file| (file, without_hints(file))).collect();
        let comparison =
            Comparison { calls: roots.iter().map(|it| &calls[*it]).collect(), texts, project };
        let settlements = comparison.run(copies, &mut workers, &candidates)?;
        found.extend(candidates.iter().map(|it| it.mutant.id.clone()).zip(settlements));
    }
    Ok(found)
}

fn open(why: &str) -> Settlement {
    Settlement::Open { reason: format!("its code is not compared, since {why}") }
}

impl Comparison<'_> {
    fn run(
        &self,
        copies: &Copies<'_>,
        workers: &mut [&mut LentCopy<'_>],
        candidates: &[Candidate<'_>],
    ) -> Result<Vec<Settlement>> {
        let marked = Vec::from_iter(BTreeSet::from_iter(
            candidates.iter().filter_map(|it| Some((&*it.mutant.file, it.function.as_ref()?.1))),
        ));
        let mut with_marks = self.texts.clone();
        for (number, (file, at)) in marked.iter().enumerate().rev() {
            let mark = format!(
                "{{ extern crate core as c; c::hint::black_box({}_u64); }}",
                FIRST_MARK + number as u64
            );
            with_marks.entry(file).or_default().insert_str(*at, &mark);
        }
        let with_edit = |mutant: &Mutant| {
            let mut texts = self.texts.clone();
            let text = texts.get_mut(&*mutant.file).expect("each edited file has a text");
            *text = mutant.apply(text);
            texts
        };
        copies.begin(Stage::CompilingOriginal);
        let builds = [(&self.texts, false), (&with_marks, true)];
        let built = copies.share(workers, &builds, |copy, (texts, has_checks)| {
            self.code(copy, texts, *has_checks)
        })?;
        let [Some(unchecked), Some(with_marks)] = &built[..] else {
            return Ok(vec![open(NO_ORIGINAL); candidates.len()]);
        };
        let shown = marks_in_functions(with_marks);
        copies.begin(Stage::ComparingCode(candidates.len()));
        let refusals =
            copies.share(workers, candidates, |copy, Candidate { mutant, function }| {
                if let Some((name, at)) = function {
                    let mark = marked
                        .binary_search(&(&*mutant.file, *at))
                        .map(|it| FIRST_MARK + it as u64);
                    if !shown
                        .iter()
                        .any(|(number, head)| Ok(*number) == mark && head.contains(name))
                    {
                        return Ok(Some(open("its function has no code of its own")));
                    }
                }
                self.refusal(copies, copy, &with_edit(mutant), false, unchecked)
            })?;
        // Most edits differ already, and then the original is not needed with its checks.
        let alike = refusals.iter().filter(|it| it.is_none()).count();
        let checked = if alike > 0 { self.code(workers[0], &self.texts, true)? } else { None };
        let (target, compiler) = copies.toolchain();
        let features = match self.calls[0].features().join(", ") {
            none if none.is_empty() => "no features".into(),
            some => format!("features {some}"),
        };
        let scope = format!("{target}, {features}, {compiler}");
        let so_far = Vec::from_iter(candidates.iter().zip(refusals));
        if alike > 0 {
            copies.begin(Stage::ComparingCode(candidates.len()));
        }
        copies.share(workers, &so_far, |copy, (Candidate { mutant, .. }, refusal)| {
            let refusal = match (refusal, &checked) {
                (Some(_), _) => refusal.clone(),
                (None, None) => Some(open(NO_ORIGINAL)),
                (None, Some(it)) => self.refusal(copies, copy, &with_edit(mutant), true, it)?,
            };
            Ok(refusal.unwrap_or_else(|| Settlement::SameCode { scope: scope.clone() }))
        })
    }

    /// `None` if these texts compile to the `original` code.
    fn refusal(
        &self,
        copies: &Copies<'_>,
        copy: &mut LentCopy<'_>,
        texts: &BTreeMap<&Utf8Path, String>,
        has_checks: bool,
        original: &str,
    ) -> Result<Option<Settlement>> {
        if copies.is_over_budget() {
            return Ok(Some(open("the budget was spent")));
        }
        let is_same = self.code(copy, texts, has_checks)?.as_deref() == Some(original);
        Ok((!is_same).then(|| Settlement::Open { reason: "its code differs".into() }))
    }

    /// Of all the targets, with these texts in place. `None` if one does not compile.
    fn code(
        &self,
        copy: &mut LentCopy<'_>,
        texts: &BTreeMap<&Utf8Path, String>,
        has_checks: bool,
    ) -> Result<Option<String>> {
        for (file, text) in texts {
            copy.write(file, text)?;
        }
        let parts = self
            .calls
            .iter()
            .map(|call| copy.optimised_code(call, has_checks))
            .collect::<Result<Vec<_>>>()?;
        for file in texts.keys() {
            copy.write(file, &self.project.sources[*file].text)?;
        }
        let whole = parts.into_iter().collect::<std::result::Result<String, _>>();
        Ok(whole.inspect_err(|said| debug!(said, "rustc gives no code")).ok().map(without_places))
    }
}

/// Inline assembly, as in `black_box`, carries its offset in the source for the sake of errors.
fn without_places(code: String) -> String {
    let places = code.split(", !srcloc ").skip(1).filter_map(|it| it.split([',', '\n']).next());
    let places = BTreeSet::from_iter(places);
    // LLVM shares equal nodes, and a small number may be an alignment too.
    let is_place = |line: &&str| {
        line.split_once(" = !{i64 ")
            .is_some_and(|(name, rest)| places.contains(name) && rest.len() > 10)
    };
    Vec::from_iter(code.lines().filter(|it| !is_place(it))).join("\n")
}

/// Each mark, with the first line of a function that holds it and that LLVM must keep whole.
fn marks_in_functions(code: &str) -> Vec<(u64, &str)> {
    let mut found = Vec::new();
    let mut head = None;
    for line in code.lines() {
        if let Some(rest) = line.strip_prefix("define ") {
            let is_local = ["internal ", "private ", "available_externally "]
                .iter()
                .any(|it| rest.starts_with(it));
            head = (!is_local).then_some(line);
        } else if let (Some(head), Some(rest)) =
            (head, line.trim_start().strip_prefix("store i64 "))
        {
            let number = rest.split(',').next().and_then(|it| it.parse().ok());
            found.extend(number.filter(|it| it >> 32 == FIRST_MARK >> 32).map(|it| (it, head)));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_counts_only_in_a_function_that_llvm_must_keep_whole() {
        let function = |head| {
            format!(
                "define {head} {{\n  store i64 {FIRST_MARK}, ptr %0\n  store i64 1, ptr %0\n}}\n"
            )
        };
        let code = function("internal void @a()") + &function("hidden void @b()");
        assert_eq!(marks_in_functions(&code), [(FIRST_MARK, "define hidden void @b() {")]);
    }
}
