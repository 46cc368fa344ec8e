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
use crate::invocation::{self, Opened, Watch};

pub(crate) fn mutants(list: &List) -> Result<(), Error> {
    let opened = Opened::open(&list.flags)?;
    if list.files {
        return files(&opened, list.json);
    }
    let mut candidates = opened.invoke(Watch::default(), |workspace, it| workspace.list(it))?;
    let left_out = [UntriedCause::SampledOut, UntriedCause::OtherShard];
    candidates.retain(|it| match &it.verdict {
        Some(Verdict::Untried { cause, .. }) => list.json && !left_out.contains(cause),
        _ => true,
    });
    let mutants = Vec::from_iter(candidates.iter().map(|it| &it.mutant));
    if list.json {
        emit(&(serde_json::to_string_pretty(&mutants).expect("every key is a string") + "\n"));
        return Ok(());
    }
    let mut text = String::new();
    for mutant in mutants {
        let id = if list.ids { format!("{}  ", mutant.id) } else { String::new() };
        text += &visible(&format!("{id}{}\n", mutant.name));
        if list.diff
            && let Some(source) = opened.workspace.project().text_of(&mutant.file)
        {
            text += &visible(&patch(mutant, source));
        }
    }
    emit(&text);
    Ok(())
}

fn files(opened: &Opened<'_>, is_json: bool) -> Result<(), Error> {
    let files = opened.invoke(Watch::default(), |workspace, it| workspace.files(it))?;
    if is_json {
        let sources = &opened.workspace.project().sources;
        let package = |file| sources.get(file).map(|source| &source.package);
        let objects = files.iter().map(|file| json!({ "path": file, "package": package(file) }));
        emit(&format!("{:#}\n", json!(Vec::from_iter(objects))));
    } else {
        emit(&String::from_iter(files.iter().map(|file| visible(&format!("{file}\n")))));
    }
    Ok(())
}

pub(crate) fn mutators(flags: &Flags, json: bool) -> Result<(), Error> {
    // Outside a project there is still the built-in catalog to show.
    let mut settings = match invocation::open(flags.place.location()) {
        Err(Error::Project(ProjectError::NoManifest(_))) => Settings::default(),
        opened => opened?.settings().settings.clone(),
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
