//! A change that retires a `cfg` option, as when old compilers are no longer supported, is compared
//! with the base as this build has compiled it.

use std::collections::BTreeMap;

use redden_project::{Project, Revision, Role};
use redden_syntax::{FixedOptions, with_options_fixed};

use super::change::Sources;
use crate::wording::some_of;

/// By package, the options that the base declared, with the values that they had in its build.
#[derive(Default)]
pub(super) struct RetiredCfgs(BTreeMap<String, FixedOptions>);

impl RetiredCfgs {
    /// Of the options that the build no longer declares, those that the code has ceased to name. One
    /// that it never named may be there for another crate's macro.
    pub(super) fn of(
        mut undeclared: BTreeMap<String, FixedOptions>,
        sources: &Sources<'_>,
    ) -> Self {
        let names = |project: &Project, option: &str| {
            let mut code = project.sources.values().filter(|it| it.role != Role::BuildScript);
            code.any(|source| has_word(&source.text, option))
        };
        for options in undeclared.values_mut() {
            options.retain(|it, _| names(sources.earlier, it) && !names(sources.project, it));
        }
        undeclared.retain(|_, options| !options.is_empty());
        Self(undeclared)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each option with its package.
    pub(super) fn all(&self) -> impl Iterator<Item = (&str, &str)> {
        let packages = self.0.iter();
        packages.flat_map(|(package, options)| options.keys().map(move |it| (&**package, &**it)))
    }

    /// The revision, with these options taken out of its files. Its build stays what it was.
    pub(super) fn taken_out_of(&self, revision: &Revision, earlier: &Project) -> Revision {
        let mut changed = revision.changed.clone();
        for (file, before) in &mut changed {
            // A build script is compiled without the options that it sets, and another package has its own.
            if let Some(source) = earlier.sources.get(file)
                && source.role != Role::BuildScript
                && !source.runs_at_build_time
                && let Some(options) = self.0.get(&source.package)
                && let Some(package) = earlier.package(&source.package)
                && source
                    .roots
                    .iter()
                    .all(|root| package.targets.iter().any(|it| it.root_file == *root))
            {
                let fix = || with_options_fixed(&source.text, source.edition, options);
                *before = Some(redden_syntax::on_big_stack(fix).into_bytes());
            }
        }
        Revision { changed }
    }

    pub(super) fn note(&self) -> Option<String> {
        let names = some_of(self.all().map(|(_, name)| format!("`{name}`")), ", ");
        (!self.is_empty()).then(|| {
            format!(
                "The change retires the cfg {names}. It is compared with the base as this build \
                 compiled it, so review what it does to builds that set that otherwise."
            )
        })
    }
}

fn has_word(text: &str, word: &str) -> bool {
    text.split(|sign: char| !sign.is_alphanumeric() && sign != '_').any(|it| it == word)
}
