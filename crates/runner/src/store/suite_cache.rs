//! Verdicts of a woven suite that are reused after an edit.
//!
//! The project is cut into function bodies, files of tests, and the rest. A change to the rest starts
//! a new journal. Within one, a verdict rests on the files of tests that were run for it, and on
//! every function that they entered.

use std::collections::{BTreeSet, HashMap};

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{Language, Mutant, MutantId, Span, Verdict};
use redden_project::{Project, Suite};
use serde::{Deserialize, Serialize};

use super::journal::{self, Journal};
use super::{Digests, Recalled, VerdictCache, digest};
use crate::error::Result;
use crate::judge::{Batch, Decision, Plan, Policy, SiteId, TestList};

/// An outermost function of a woven file.
pub(crate) struct ScriptFunction<'a> {
    pub(crate) file: &'a Utf8Path,
    pub(crate) body: Span,
    pub(crate) entry: SiteId,
    /// No type outside it can depend on its body.
    pub(crate) is_typed: bool,
}

/// The place of the function that a mutant ends in. They are sorted by file and place.
pub(crate) fn function_at(functions: &[ScriptFunction<'_>], mutant: &Mutant) -> Option<usize> {
    let at =
        functions.partition_point(|it| (it.file, it.body.end) < (&mutant.file, mutant.span.end));
    functions
        .get(at)
        .filter(|it| it.file == mutant.file && it.body.overlaps(mutant.span))
        .map(|_| at)
}

pub(crate) struct SuiteInputs {
    pub(crate) folder: Utf8PathBuf,
    /// All that a verdict can depend on.
    pub(crate) digests: Digests,
    pub(crate) is_fresh: bool,
}

pub(crate) struct SuiteCache<'a> {
    journal: Journal<Record>,
    project: &'a Project,
    functions: Vec<ScriptFunction<'a>>,
    bodies: Vec<String>,
    by_entry: HashMap<SiteId, usize>,
    /// A copy of a host has no sites in it, so its text stands for what is in it.
    hosts: HashMap<&'a MutantId, Span>,
    /// By binary.
    test_files: Vec<String>,
    wants_all_killers: bool,
}

#[derive(Serialize, Deserialize)]
struct Record {
    batches_run: usize,
    functions: BTreeSet<usize>,
    digest: Option<String>,
    verdict: Verdict,
}

impl<'a> SuiteCache<'a> {
    /// `loaded` has the sites that are reached before any run.
    pub(crate) fn open(
        SuiteInputs { folder, mut digests, is_fresh }: SuiteInputs,
        (project, suite): (&'a Project, &Suite),
        (functions, hosts, loaded): (
            Vec<ScriptFunction<'a>>,
            HashMap<&'a MutantId, Span>,
            &BTreeSet<SiteId>,
        ),
        tests: &TestList,
        policy: Policy,
    ) -> Result<Self> {
        let names = Vec::from_iter(tests.0.iter().map(|it| Utf8Path::new(it.name.as_str())));
        let read =
            |file: &&Utf8Path| std::fs::read_to_string(project.root.join(file)).unwrap_or_default();
        let texts = Vec::from_iter(names.iter().map(read));
        let is_code = |file: &Utf8PathBuf| {
            file.extension()
                .is_some_and(|it| Language::ALL.iter().any(|own| own.extensions().contains(&it)))
        };
        let mut mentions = HashMap::<String, BTreeSet<Utf8PathBuf>>::new();
        for file in project.own_files().into_iter().filter(is_code) {
            let text = read(&file.as_path());
            let words = text.split(|it: char| !it.is_alphanumeric() && !"_-".contains(it));
            for word in words
                .chain(text.split(['/', '"', '\'']))
                .filter(|it| it.contains("test") || it.contains("spec"))
            {
                let stem = word.strip_suffix(".js").or(word.strip_suffix(".ts")).unwrap_or(word);
                mentions.entry(stem.into()).or_default().insert(file.clone());
            }
        }
        for (file, text) in names.iter().zip(&texts) {
            let stem = file.file_stem().unwrap_or_default();
            let may_be_imported = !stem.contains("test") && !stem.contains("spec")
                || mentions.get(stem).is_some_and(|all| all.iter().any(|it| it != file));
            let on_import = if suite.language == Language::Python {
                run_on_import(text)
            } else {
                String::new()
            };
            match (may_be_imported, on_import.is_empty()) {
                (true, _) => {}
                (false, true) => _ = digests.remove(&format!("{file:?}")),
                (false, false) => _ = digests.insert(format!("{file:?}"), digest([on_import])),
            }
        }
        let text_of = |file| project.text_of(file).unwrap_or_default();
        let stands_apart = |it: &&ScriptFunction<'_>| {
            !loaded.contains(&it.entry) && (it.is_typed || suite.check.is_none())
        };
        for own in functions.chunk_by(|a, b| a.file == b.file) {
            let (text, mut at, mut parts) = (text_of(own[0].file), 0, Vec::new());
            for function in own.iter().filter(stands_apart) {
                parts.push(&text[at..function.body.start]);
                at = function.body.end;
            }
            digests.insert(
                format!("{:?}", own[0].file),
                digest(parts.into_iter().chain([&text[at..]])),
            );
        }
        let rest = digest(digests.iter().flat_map(|(name, value)| [name, value]));
        Ok(Self {
            journal: Journal::open(&folder, &rest, is_fresh)?,
            bodies: functions
                .iter()
                .map(|it| digest([&text_of(it.file)[it.body.range()]]))
                .collect(),
            by_entry: functions.iter().enumerate().map(|(at, it)| (it.entry, at)).collect(),
            test_files: names
                .iter()
                .zip(&texts)
                .map(|(name, text)| digest([name.as_str(), text]))
                .collect(),
            wants_all_killers: policy.wants_all_killers,
            project,
            functions,
            hosts,
        })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.journal.is_empty()
    }

    /// `None` if something that it should cover is gone.
    fn digest(
        &self,
        mutant: &Mutant,
        batches: &[Batch],
        functions: &BTreeSet<usize>,
    ) -> Option<String> {
        let host = &self.project.text_of(&mutant.file)?[self.hosts.get(&mutant.id)?.range()];
        let runs =
            batches.iter().map(|it| format!("{} {:?}", self.test_files[it.binary.0], it.tests));
        let bodies =
            functions.iter().map(|&at| self.bodies.get(at).cloned()).collect::<Option<Vec<_>>>()?;
        Some(digest(runs.chain(bodies).chain([host.into()])))
    }
}

/// The statements of a Python file that are no definition or import. All files of tests share the
/// process that runs them.
fn run_on_import(text: &str) -> String {
    let mut is_kept = false;
    let lines = text.lines().filter(|line| {
        if line.starts_with(|it: char| !it.is_whitespace() && !"#)]}".contains(it)) {
            is_kept = !["def ", "async def ", "class ", "@", "import ", "from "]
                .iter()
                .any(|it| line.starts_with(it));
        }
        is_kept && !line.trim().is_empty()
    });
    lines.flat_map(|line| [line, "\n"]).collect()
}

impl VerdictCache for SuiteCache<'_> {
    fn recall(&self, mutant: &Mutant, plan: &Plan<'_>) -> Recalled {
        let Some(record) = self.journal.get(&journal::key(mutant)) else {
            return Recalled::Miss("it is new, or something outside function bodies has changed");
        };
        let batches_needed = match record.verdict {
            Verdict::KilledByTest { .. } if self.wants_all_killers => {
                record.batches_run.max(plan.reaching)
            }
            Verdict::KilledByTest { .. } | Verdict::KilledByCompiler { .. } => record.batches_run,
            Verdict::Survived { .. } => plan.batches.len(),
            _ => return Recalled::Miss("it was inconclusive"),
        };
        let now = plan
            .batches
            .get(..batches_needed)
            .and_then(|it| self.digest(mutant, it, &record.functions));
        match now.is_some() && now == record.digest {
            true => Recalled::Verdict(record.verdict.clone()),
            false => Recalled::Miss("one of its tests, or a function that they ran, has changed"),
        }
    }

    fn remember(&self, mutant: &Mutant, plan: &Plan<'_>, decision: &Decision) -> Result<()> {
        let entered = decision.sites_run.iter().filter_map(|site| self.by_entry.get(site).copied());
        let functions = entered.chain(function_at(&self.functions, mutant)).collect();
        let record = Record {
            batches_run: decision.batches_run,
            digest: self.digest(mutant, &plan.batches[..decision.batches_run], &functions),
            verdict: decision.verdict.clone(),
            functions,
        };
        Ok(self.journal.put(&journal::key(mutant), &record)?)
    }
}
