//! The files besides its sources that a project's tests may read.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};

use crate::{Project, git};

const LONGEST_NAME: usize = 255;

/// Those that git tracks or a source names, from the project's root. Results and logs are neither,
/// so two checkouts of one commit have the same.
pub fn data_files(project: &Project) -> BTreeSet<Utf8PathBuf> {
    let mut files = BTreeSet::from_iter(
        git::tracked(&project.root).unwrap_or_default().into_iter().map(Utf8PathBuf::from),
    );
    for (file, source) in &project.sources {
        let package = project.package(&source.package).map(|it| it.folder.as_path());
        let is_name = |it: &&str| it.len() <= LONGEST_NAME && !it.contains('\n');
        for name in source.text.split('"').filter(is_name) {
            let name = Utf8Path::new(name.trim_start_matches('/'));
            files.extend(package.iter().chain(&file.parent()).map(|it| it.join(name)));
        }
    }
    // A build may write the lock file.
    files.retain(|it| !it.ends_with("Cargo.lock") && project.root.join(it).is_file());
    files
}
