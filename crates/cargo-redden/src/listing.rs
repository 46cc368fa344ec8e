//! `list` and `mutators`.

use redden_audit::{Error, Settings};
use redden_model::{UntriedCause, Verdict};
use redden_mutators::{Catalog, Listing};
use redden_project::ProjectError;
use redden_report::{patch, visible};
use serde_json::json;

use crate::args::List;
use crate::console::emit;
use crate::flags::Flags;
use crate::session;

pub(crate) fn mutants(list: &List) -> Result<(), Error> {
    session::with(&list.flags, false, |invocation| {
        let (audit, mut text) = (&invocation.audit, String::new());
        if list.files {
            let files = audit.files()?;
            let package = |file| audit.project.sources.get(file).map(|source| &source.package);
            let objects =
                files.iter().map(|&file| json!({ "path": file, "package": package(file) }));
            let lines = files.iter().map(|file| visible(&format!("{file}\n")));
            emit(&if list.json {
                format!("{:#}\n", json!(Vec::from_iter(objects)))
            } else {
                lines.collect()
            });
            return Ok(());
        }
        let mut candidates = audit.list()?;
        let left_out = [UntriedCause::SampledOut, UntriedCause::OtherShard];
        candidates.retain(|it| match &it.verdict {
            Some(Verdict::Untried { cause, .. }) => !left_out.contains(cause),
            _ => true,
        });
        if list.json {
            let mutants: Vec<_> = candidates.iter().map(|it| &it.mutant).collect();
            text = serde_json::to_string_pretty(&mutants).expect("every key is a string") + "\n";
        } else {
            for mutant in candidates
                .iter()
                .filter(|it| !matches!(it.verdict, Some(Verdict::Untried { .. })))
                .map(|it| &it.mutant)
            {
                let id = if list.ids { format!("{}  ", mutant.id) } else { String::new() };
                text += &visible(&format!("{id}{}\n", mutant.name));
                let source = audit.project.text_of(&mutant.file).filter(|_| list.diff);
                text.extend(source.map(|source| visible(&patch(mutant, source))));
            }
        }
        emit(&text);
        Ok(())
    })
}

pub(crate) fn mutators(flags: &Flags, json: bool) -> Result<(), Error> {
    // Outside a project there is still the built-in catalog to show.
    let mut settings = match session::open(&flags.place) {
        Err(Error::Project(ProjectError::NoManifest(_))) => Settings::default(),
        opened => opened?.1,
    };
    flags.override_settings(&mut settings);
    let listing = Catalog::new(&settings.mutators, settings.catalog)?.listing();
    let describe = |Listing { name, sets, summary, before, after, advice, selected }: &Listing| {
        let after: String = after.iter().map(|code| format!("  + {code}\n")).collect();
        let state = if *selected { "" } else { "; not selected" };
        visible(&format!(
            "{name} ({}{state})\n  {summary}\n  - {before}\n{after}  To kill: {advice}\n\n",
            sets.join(", ")
        ))
    };
    emit(&if json {
        format!("{:#}\n", json!(listing))
    } else {
        listing.iter().map(describe).collect()
    });
    Ok(())
}
