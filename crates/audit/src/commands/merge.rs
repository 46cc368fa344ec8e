//! Puts the reports of shards together again.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{Finding, Report, Severity, Shard, Timings, UntriedCause};

use crate::select::sample::is_untried;
use crate::{Error, read_report, read_timings};

#[derive(Debug)]
pub(crate) struct Merged {
    /// As one undivided run would have written it.
    pub(crate) report: Report,
    /// The sum of the shards' timings.
    pub(crate) timings: Timings,
    /// Any one of them. What it says of the project is the same in all.
    pub(crate) shard: Shard,
}

/// A folder without a report is a shard that is missing.
pub(crate) fn merge(folders: &[Utf8PathBuf]) -> Result<Merged, Error> {
    let mut merger: Option<Merger> = None;
    let mut timings = Timings::default();
    for folder in folders {
        if !folder.is_file() && !folder.join("report.json").exists() {
            continue;
        }
        let report = read_report(folder)?;
        match &mut merger {
            Some(merger) => merger.add(folder, report)?,
            None => merger = Some(Merger::new(folder, report)?),
        }
        if folder.join("timings.json").exists() {
            timings.add(read_timings(folder)?);
        }
    }
    timings.rechecked = None;
    let none =
        || Error::Usage("none of the folders holds a report.json; name each shard's -o".into());
    let merger = merger.ok_or_else(none)?;
    let shard = merger.first.1.clone();
    Ok(Merged { report: merger.finish(), timings, shard })
}

/// Holds one report however many shards there are, since each shard lists every mutant.
struct Merger {
    whole: Report,
    first: (Utf8PathBuf, Shard),
    /// By index, what each shard adds besides its verdicts.
    parts: BTreeMap<usize, Part>,
}

struct Part {
    complete: bool,
    unjudged: usize,
    reused: usize,
    findings: Vec<Finding>,
}

impl Merger {
    fn new(folder: &Utf8Path, report: Report) -> Result<Self, Error> {
        let mut merger = Self {
            first: (folder.to_owned(), shard_of(folder, &report)?),
            whole: report.clone(),
            parts: BTreeMap::new(),
        };
        merger.add(folder, report)?;
        Ok(merger)
    }

    fn add(&mut self, folder: &Utf8Path, report: Report) -> Result<(), Error> {
        let shard = shard_of(folder, &report)?;
        let (first_folder, first) = &self.first;
        let ids =
            |report: &Report| Vec::from_iter(report.mutants.iter().map(|it| it.mutant.id.clone()));
        let differences = [
            (shard.sources != first.sources, "sources or lock files"),
            (shard.count != first.count, "numbers of shards"),
            (shard.settings != first.settings, "settings or versions of redden"),
            (ids(&report) != ids(&self.whole), "mutators or filters"),
            (shard.division != first.division, "samples or --timings"),
        ];
        if let Some((_, what)) = differences.iter().find(|(differs, _)| *differs) {
            return Err(Error::Usage(format!(
                "{first_folder} and {folder} were run with different {what}; \
                 run every shard on one commit, with the same flags"
            )));
        }
        let part = Part {
            complete: report.complete,
            unjudged: report.summary.untried + report.summary.inconclusive,
            reused: report.reused.unwrap_or(0),
            findings: report.findings,
        };
        // Of two tries at one shard, the one that got further counts.
        let shortfall = |part: &Part| (!part.complete, part.unjudged);
        let earlier = self.parts.get(&shard.index);
        if earlier.is_some_and(|earlier| shortfall(earlier) < shortfall(&part)) {
            return Ok(());
        }
        self.parts.insert(shard.index, part);
        for (merged, entry) in self.whole.mutants.iter_mut().zip(report.mutants) {
            if !is_untried(&entry, UntriedCause::OtherShard) {
                *merged = entry;
            }
        }
        self.whole.tests.extend(report.tests);
        self.whole.tests.sort();
        self.whole.tests.dedup();
        Ok(())
    }

    fn finish(self) -> Report {
        let mut report = self.whole;
        let count = self.first.1.count;
        let parts = || self.parts.values();
        report.findings = parts().flat_map(|part| part.findings.clone()).collect();
        report.reused = Some(parts().map(|part| part.reused).sum());
        report.complete = true;
        for index in 0..count {
            let what = match self.parts.get(&index) {
                Some(part) if part.complete => continue,
                Some(_) => "was interrupted",
                None => "is missing",
            };
            report.complete = false;
            report.findings.push(Finding {
                severity: Severity::Blocker,
                rule: "shard-missing".into(),
                reference: format!("shard {index}/{count}"),
                location: String::new(),
                message: format!("Shard {index}/{count} {what}."),
                impact: "Its mutants are untried, and any of them may be a survivor.".into(),
                remedy: format!("Run `cargo redden --shard {index}/{count}`, and merge again."),
            });
        }
        report.findings.sort();
        report.findings.dedup();
        // A shard's comparison with an earlier report covers only its own mutants.
        for entry in &mut report.mutants {
            entry.old = false;
        }
        report.shard = None;
        report.ratchet = None;
        report.count_verdicts();
        report
    }
}

fn shard_of(folder: &Utf8Path, report: &Report) -> Result<Shard, Error> {
    let shard = report.shard.clone().filter(|it| it.index < it.count);
    shard.ok_or_else(|| {
        Error::Usage(format!(
            "{folder} is not the report of a shard; only runs with --shard can be merged"
        ))
    })
}

#[cfg(test)]
mod tests {
    use redden_model::{Test, Verdict};

    use super::*;
    use crate::tests::fixtures::{finding, killed, report, survived};

    /// One of two shards, which has one mutant each.
    fn shard(index: usize, verdict: Verdict) -> Report {
        let mut verdicts = vec![Verdict::untried(UntriedCause::OtherShard, ""); 2];
        verdicts[index] = verdict;
        let shard = Shard {
            index,
            count: 2,
            sources: "s".into(),
            settings: "s".into(),
            division: "d".into(),
            ..Shard::default()
        };
        Report { shard: Some(shard), ..report(verdicts) }
    }

    fn merged(reports: &[&Report]) -> Result<Report, Error> {
        let mut merger = Merger::new("first".into(), reports[0].clone())?;
        for report in &reports[1..] {
            merger.add("later".into(), (*report).clone())?;
        }
        Ok(merger.finish())
    }

    #[test]
    fn a_retry_replaces_an_interrupted_shard_in_either_order() {
        let zero = shard(0, killed());
        let one = shard(1, survived());
        let mut cut = shard(1, Verdict::untried(UntriedCause::Interrupted, ""));
        cut.complete = false;
        let whole = report([killed(), survived()]);
        assert_eq!(merged(&[&cut, &zero, &one]).unwrap(), whole);
        assert_eq!(merged(&[&one, &cut, &zero]).unwrap(), whole);
        let without_retry = merged(&[&zero, &cut]).unwrap();
        assert!(!without_retry.complete);
        assert_eq!(without_retry.findings[0].message, "Shard 1/2 was interrupted.");
    }

    #[test]
    fn a_missing_shard_is_named() {
        let report = merged(&[&shard(1, killed())]).unwrap();
        assert_eq!((report.complete, report.summary.untried), (false, 1));
        assert_eq!(report.findings[0].message, "Shard 0/2 is missing.");
    }

    #[test]
    fn shards_of_different_audits_are_refused() {
        let refusal = |change: fn(&mut Shard)| {
            let mut other = shard(1, killed());
            change(other.shard.as_mut().unwrap());
            merged(&[&shard(0, killed()), &other]).unwrap_err().to_string()
        };
        assert!(refusal(|it| it.sources.clear()).contains("later were run with different sources"));
        assert!(refusal(|it| it.settings.clear()).contains("different settings"));
        assert!(refusal(|it| it.count = 3).contains("different numbers of shards"));
        assert!(refusal(|it| it.division.clear()).contains("different samples or --timings"));
        assert!(refusal(|it| it.index = 2).contains("later is not the report of a shard"));
    }

    #[test]
    fn each_shard_brings_its_tests_findings_and_reuse() {
        let part = |index, test: &str| Report {
            tests: ["shared", test]
                .map(|it| Test {
                    name: it.into(),
                    target: "a.rs".into(),
                    kind: redden_model::TestKind::Function,
                })
                .into(),
            findings: vec![finding(test, Severity::Major)],
            reused: Some(index + 2),
            ..shard(index, killed())
        };
        let whole = merged(&[&part(0, "one"), &part(1, "other")]).unwrap();
        let tests = Vec::from_iter(whole.tests.iter().map(|it| it.name.as_str()));
        assert_eq!(
            (tests, whole.findings.len(), whole.reused),
            (vec!["one", "other", "shared"], 2, Some(5))
        );
        let unsaid = Report { reused: None, ..shard(0, killed()) };
        assert_eq!(merged(&[&unsaid]).unwrap().reused, Some(0));
    }

    #[test]
    fn every_missing_shard_is_named() {
        let mut third = shard(0, killed());
        third.shard.as_mut().unwrap().count = 3;
        assert_eq!(merged(&[&third]).unwrap().findings.len(), 2);
    }
}
