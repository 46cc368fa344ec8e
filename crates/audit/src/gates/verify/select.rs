//! Chooses the mutants that a change puts at risk.

use std::collections::BTreeSet;

use redden_mutators::Candidate;

use super::base::Base;
use super::change::Change;
use super::old_code;
use super::scope::Weakened;
use crate::select::discover::{product_files, propose};
use crate::source::{code, reach};
use crate::{Audit, Error};

/// The mutants of changed code and those that a changed test may have killed, and then each
/// touched function's old code and probe. The base is asked what the changed tests killed.
pub(super) fn select<'a>(
    audit: &'a Audit<'a>,
    change: &Change<'a>,
) -> Result<(Vec<Candidate>, Base<'a>), Error> {
    let project = audit.project;
    let touched = &change.touched;
    let mut files = product_files(project);
    files.retain(|file| {
        audit.selects_file(file)
            && (change.weakened != Weakened::None
                || touched.iter().any(|it| it.side.file.path == *file))
    });
    let mut candidates = propose(&audit.catalog, project, &files)?.candidates;
    let mut base = Base::new(audit, change.sources.earlier, change.pairs, &candidates)?;
    candidates.retain(|it| audit.selects(&it.mutant));
    let exposed = base.exposed(&change.weakened, &candidates)?;
    candidates.retain(|it| exposed.contains(&it.mutant.id) || change.puts_at_risk(&it.mutant));
    audit.bound(&mut candidates)?;
    let imported = touched.iter().flat_map(|it| &it.through).map(|it| it.file);
    let product = product_files(project);
    let others = imported.chain(change.beyond_functions.keys().copied());
    files.extend(others.filter(|file| audit.selects_file(file) && product.contains(file)));
    for file in BTreeSet::from_iter(files) {
        let own = touched.iter().filter(|it| it.side.file.path == file);
        let mut edits = old_code::of_imports(change, file);
        edits.extend(old_code::of_file(change, file));
        for it in own {
            edits.extend(old_code::of_item(change, it));
            edits.extend(reach::probe(it.side.file, it.side.item));
        }
        if !edits.is_empty() {
            candidates.extend(code::candidates(project, file, edits)?);
        }
    }
    Ok((candidates, base))
}
