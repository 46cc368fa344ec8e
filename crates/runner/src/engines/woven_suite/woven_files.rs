//! Weaves every file of a suite, with the job's mutants.

use std::collections::{BTreeMap, HashMap};

use camino::Utf8Path;
use redden_model::{Mutant, MutantId};
use redden_project::{Project, Suite};
use redden_scripts::{Script, Switch};

use crate::judge::SiteId;
use crate::store::ScriptFunction;

/// Stands for the folder of the plugins, which each copy has in a place of its own.
const FOLDER: &str = "\"@redden's folder@\"";

#[derive(Default)]
pub(super) struct WovenFiles<'a> {
    texts: Vec<(&'a Utf8Path, String)>,
    pub(super) switches: HashMap<&'a MutantId, Switch>,
    /// By file, and then by place.
    pub(super) functions: Vec<ScriptFunction<'a>>,
    /// Every number of a site is below it.
    pub(super) numbers: u32,
}

impl<'a> WovenFiles<'a> {
    /// Files without mutants are woven too, since a verdict rests on all the functions that ran.
    pub(super) fn new(project: &'a Project, suite: &Suite, mutants: &'a [Mutant]) -> Self {
        let mut by_file = BTreeMap::<&Utf8Path, Vec<&Mutant>>::new();
        for mutant in mutants {
            by_file.entry(&mutant.file).or_default().push(mutant);
        }
        let mut all = Self { numbers: 1, ..Self::default() };
        for (file, script) in
            project.scripts.iter().filter(|(_, it)| project.suites[it.suite] == *suite)
        {
            let own = by_file.remove(file.as_path()).unwrap_or_default();
            let edits = Vec::from_iter(own.iter().map(|it| (it.span, it.replacement.as_str())));
            let woven = redden_syntax::on_big_stack(|| {
                let parsed = Script::parse(script.language, file.as_str(), &script.text).ok()?;
                Some(parsed.weave(&edits, all.numbers, FOLDER))
            });
            let Some(woven) = woven else { continue };
            all.switches.extend(
                own.iter().zip(woven.switches).filter_map(|(it, switch)| Some((&it.id, switch?))),
            );
            all.functions.extend(woven.functions.iter().map(|it| ScriptFunction {
                file,
                body: it.body,
                entry: SiteId(it.entry),
                is_typed: it.is_typed,
            }));
            all.texts.push((file, woven.text));
            all.numbers = woven.next_number;
        }
        all
    }

    pub(super) fn texts(&self, plugins: &Utf8Path) -> Vec<(&'a Utf8Path, String)> {
        let folder = serde_json::Value::from(plugins.as_str()).to_string();
        self.texts.iter().map(|(file, text)| (*file, text.replace(FOLDER, &folder))).collect()
    }
}
