//! What `verify` shows besides its findings, and the changed files that nothing judged.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use redden_model::{Entry, Finding, ItemKind, Severity, Table};
use redden_project::{Project, Revision, Role};

use super::compare::Pair;
use super::rules::{self, NOT_AUDITED};
use super::scope::{self, OLD_BODY, Touched};
use crate::code;
use crate::markers::Markers;
use crate::wording::table;

pub(super) struct Summary<'a> {
    pub(super) project: &'a Project,
    pub(super) revision: &'a Revision,
    pub(super) pairs: &'a [Pair<'a>],
    pub(super) touched: &'a [Touched<'a>],
    pub(super) markers: &'a Markers,
    pub(super) entries: &'a [Entry],
}

impl Summary<'_> {
    pub(super) fn not_audited(&self, base: &Project) -> Vec<Finding> {
        let judged: BTreeSet<&Utf8Path> = self
            .entries
            .iter()
            .filter(|it| code::is_tested(it))
            .map(|it| &*it.mutant.file)
            .collect();
        // What is removed has nothing left to judge, and what used it has changed too.
        let changed = self.pairs.iter().filter(|pair| pair.is_changed).filter_map(|pair| pair.new);
        let changed: BTreeSet<&Utf8Path> =
            changed.filter(|side| !side.item.is_test_code).map(|side| side.file.path).collect();
        let check = |(file, before): (&camino::Utf8PathBuf, &Option<Vec<u8>>)| {
            let source = self.project.sources.get(file);
            let why = match source.map(|source| source.role) {
                _ if judged.contains(file.as_path()) => return None,
                Some(Role::Unparsed) if source.is_some_and(|it| it.text.contains("@invariant")) => {
                    return Some(rules::unparsed(file.as_str()));
                }
                Some(Role::Unparsed) => "it cannot be parsed",
                Some(Role::BuildScript) if changed.contains(file.as_path()) => {
                    "build scripts are not mutated"
                }
                _ if changed.contains(file.as_path()) => {
                    "the tests judged no mutant of what changed in it"
                }
                _ if self.is_test_of_a_suite(file) => return None,
                _ if self.project.text_of(file).or(base.text_of(file)).is_some() => return None,
                _ => {
                    let bytes =
                        std::fs::read(self.project.root.join(file)).ok().or(before.clone())?;
                    scope::is_code(file, &bytes).then_some("no target or suite holds it")?
                }
            };
            let remedy = "Review it by hand. \
                          For shell, Python, TypeScript or JavaScript, add a [[suite]] to redden.toml.";
            Some(NOT_AUDITED.finding(
                Severity::Major,
                (file.as_str(), file.as_str()),
                format!("{file} has changed, and {why}."),
                remedy,
            ))
        };
        self.revision.changed.iter().filter_map(check).collect()
    }

    fn is_test_of_a_suite(&self, file: &Utf8Path) -> bool {
        let is_its = |suite: &redden_project::Suite| {
            suite.language.extensions().contains(&file.extension().unwrap_or_default())
        };
        redden_project::is_test_file(file) && self.project.suites.iter().any(is_its)
    }

    /// By invariant, a function that is still there and no longer under it.
    pub(super) fn unmarked<'m>(&'m self, before: &'m Markers) -> BTreeMap<&'m str, &'m str> {
        let mut unmarked = BTreeMap::new();
        for (old, new) in self
            .pairs
            .iter()
            .filter_map(|pair| pair.old.zip(pair.new))
            .filter(|(_, new)| new.item.is_code())
        {
            let kept = self.markers.invariants_on(new.file.path, new.item.span);
            let had = before.invariants_on(old.file.path, old.item.span).into_iter();
            unmarked.extend(had.filter(|id| !kept.contains(id)).map(|id| (id, &*new.item.path)));
        }
        unmarked
    }

    pub(super) fn tables(&self, findings: &[Finding]) -> Vec<Table> {
        let mut changes = BTreeSet::new();
        for pair in self.pairs {
            let side = pair.new.or(pair.old).expect("a pair has a side");
            let name = if side.item.kind == ItemKind::Other {
                "(a type or other item)"
            } else {
                &side.item.path
            };
            changes
                .extend(pair.story().map(|story| [side.file.path.to_string(), name.into(), story]));
        }
        for Touched { side, through, .. } in self.touched {
            let row = |value: &super::compare::Side<'_>| {
                [
                    side.file.path.to_string(),
                    side.item.path.clone(),
                    format!("uses {}", value.item.path),
                ]
            };
            changes.extend(through.iter().map(row));
        }
        let listed = BTreeSet::from_iter(changes.iter().map(|[file, ..]| file.clone()));
        let others =
            self.revision.changed.iter().filter(|(file, _)| !listed.contains(file.as_str()));
        changes.extend(others.map(|(file, before)| {
            [
                file.to_string(),
                String::new(),
                if before.is_some() { "differs" } else { "new" }.into(),
            ]
        }));

        let markers = || {
            self.touched.iter().flat_map(|it| self.markers.on(it.side.file.path, it.side.item.span))
        };
        let mutants =
            Vec::from_iter(self.entries.iter().filter(|entry| entry.mutant.mutator != OLD_BODY));
        let weakened = mutants
            .iter()
            .filter(|it| it.is_open() && !it.old)
            .flat_map(|it| self.markers.on(&it.mutant.file, it.mutant.span));
        let invariants = self
            .markers
            .rows(&markers().chain(weakened).filter_map(|it| it.id.as_deref()).collect(), &mutants);

        let mut reach = BTreeMap::<_, BTreeSet<&str>>::new();
        for entry in self
            .entries
            .iter()
            .filter(|entry| self.touched.iter().any(|it| it.holds(&entry.mutant)))
        {
            code::tests_of(entry)
                .for_each(|test| _ = reach.entry(test).or_default().insert(&entry.mutant.function));
        }
        let reach = reach
            .into_iter()
            .map(|(test, functions)| [test.to_string(), crate::wording::some_of(functions, ", ")]);
        let risks = markers()
            .filter(|it| it.id.is_none())
            .map(|it| [it.location.clone(), format!("risk: {}", it.statement)]);
        let unaudited = findings
            .iter()
            .filter(|it| it.rule == NOT_AUDITED.name)
            .map(|it| [it.location.clone(), "not audited".into()]);
        let unjudged =
            mutants.iter().filter(|it| code::is_unjudged(it) && it.mutant.mutator != code::PROBE);
        let unjudged = unjudged.map(|it| {
            [
                it.mutant.file.to_string(),
                format!("mutants of `{}` without a verdict", it.mutant.function),
            ]
        });
        let old = mutants
            .iter()
            .filter(|entry| entry.old)
            .map(|entry| [entry.mutant.id.to_string(), entry.mutant.name.clone()]);
        let tables = [
            table("Changed", ["file", "item", "change"], changes),
            table(
                "Invariants, by the code that was judged",
                ["id", "status", "statement", "where"],
                invariants,
            ),
            table("Tests to run", ["test", "reaches"], reach),
            table(
                "Unknowns",
                ["where", "what"],
                BTreeSet::from_iter(risks.chain(unaudited).chain(unjudged)),
            ),
            table("Old survivors, which decide nothing", ["id", "mutant"], old),
        ];
        tables.into_iter().flatten().collect()
    }
}
