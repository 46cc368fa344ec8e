//! `inspect`: one function's markers, the tests that reach it, and its verdicts.

use std::collections::BTreeSet;

use redden_model::Report;
use redden_project::settings::did_you_mean;
use redden_runner::Detail;

use crate::code::{self, PROBE};
use crate::discover::propose;
use crate::markers::Markers;
use crate::wording::table;
use crate::{Audit, Error};

impl Audit<'_> {
    /// `symbol` is a function's path, or the end of one. Every function that it names is judged.
    pub fn inspect(&self, symbol: &str) -> Result<Report, Error> {
        let files = code::read(&self.project, |file, _| self.selects_file(file));
        let all = Vec::from_iter(
            files.values().flat_map(|file| file.code().map(move |item| (file, item))),
        );
        let mut found = all.clone();
        found.retain(|(file, item)| {
            is_named(
                &format!("{}::{}", file.path.file_stem().unwrap_or_default(), item.path),
                symbol,
            )
        });
        if found.is_empty() {
            let hint =
                did_you_mean(symbol, all.iter().flat_map(|(_, item)| [&*item.path, item.name()]));
            return Err(Error::Usage(format!("no audited function is called `{symbol}`{hint}")));
        }
        let (markers, mut candidates) = (Markers::of(&self.project), Vec::new());
        for (file, item) in &found {
            let proposed =
                propose(&self.catalog, &self.project, &[file.path])?.candidates.into_iter();
            candidates.extend(
                proposed
                    .filter(|it| item.span.contains(it.mutant.span) && self.selects(&it.mutant)),
            );
        }
        let mut seen = BTreeSet::new();
        candidates.retain(|it| seen.insert(it.mutant.id.clone()));
        self.bound(&mut candidates)?;
        for (file, item) in &found {
            candidates.extend(code::candidates(
                &self.project,
                file.path,
                Vec::from_iter(file.probe(item)),
            )?);
        }
        let mut judged = self.judge(candidates, Detail::Reach)?;
        self.mark_accepted(&mut judged);
        let on = || found.iter().flat_map(|(file, item)| markers.on(file.path, item.span));
        let invariants = markers.rows(
            &on().filter_map(|it| it.id.as_deref()).collect(),
            &Vec::from_iter(&judged.entries),
        );
        let risks =
            on().filter(|it| it.id.is_none()).map(|it| [it.statement.clone(), it.location.clone()]);
        let tests = BTreeSet::from_iter(
            judged.entries.iter().flat_map(code::tests_of).map(|test| [test.to_string()]),
        );
        judged.entries.retain(|entry| entry.mutant.mutator != PROBE);
        let verdicts = judged.entries.iter().map(|entry| {
            let ((verdict, cause), mutant) = (entry.judgement.verdict.words(), &entry.mutant);
            [mutant.id.to_string(), format!("{verdict}/{cause}"), mutant.name.clone()]
        });
        let tables = [
            table(
                "Functions",
                ["function", "where"],
                found.iter().map(|(file, item)| [item.path.clone(), file.place_of(item)]),
            ),
            table("Invariants", ["id", "status", "statement", "where"], invariants),
            table("Risks", ["risk", "where"], BTreeSet::from_iter(risks)),
            table("Reached by", ["test"], tests),
            table("Verdicts", ["id", "verdict", "mutant"], verdicts),
        ];
        judged.findings.extend(
            markers
                .malformed
                .iter()
                .filter(|it| found.iter().any(|(file, _)| file.path == it.reference))
                .cloned(),
        );
        Ok(Report {
            tables: tables.into_iter().flatten().collect(),
            ..self.report("inspect", judged)
        })
    }
}

/// `Version::fmt` also names `<impl Display for Version>::fmt`, and `Map::get` names `Map<K>::get`.
pub(crate) fn is_named(path: &str, symbol: &str) -> bool {
    let symbol = symbol.trim().trim_end_matches("()");
    let ends_so = |path: &str| {
        path.strip_suffix(symbol)
            .is_some_and(|rest| rest.is_empty() || rest.ends_with([':', '.', ' ']))
    };
    let bare = path.rsplit_once("::").map(|(owner, name)| {
        let owner = owner.rsplit(" for ").next().unwrap_or(owner);
        format!("{}::{name}", owner.split(['<', '>']).next().unwrap_or(owner))
    });
    !symbol.is_empty() && (ends_so(path) || bare.is_some_and(|bare| ends_so(&bare)))
}

#[cfg(test)]
mod tests {
    use super::is_named;

    #[test]
    fn a_symbol_is_the_end_of_a_path() {
        for symbol in ["fmt", "fmt()", "Map::fmt", "<impl Display for Map<K>>::fmt"] {
            assert!(is_named("<impl Display for Map<K>>::fmt", symbol), "{symbol}");
        }
        for symbol in ["mt", "ap::fmt", "Map", ""] {
            assert!(!is_named("<impl Display for Map<K>>::fmt", symbol), "{symbol}");
        }
    }

    #[test]
    fn a_symbol_may_leave_out_modules_traits_and_generics() {
        assert!(is_named("Show.confirm", " confirm "));
        assert!(is_named("a::<impl Display for Map>::fmt", "Map::fmt"));
        assert!(is_named("a::<impl Display for Map>::fmt", "Map>::fmt"));
        assert!(!is_named("", ""));
    }
}
