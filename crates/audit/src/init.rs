//! Writes a project's first `redden.toml`.

use camino::{Utf8Path, Utf8PathBuf};
use redden_project::settings;

use crate::Error;
use crate::results::write_atomically;

const TEMPLATE: &str = include_str!("init.toml");

/// Gives the file that was written. Settings for cargo-mutants are carried over, since the new
/// file takes the place of theirs.
pub fn init(start: &Utf8Path) -> Result<Utf8PathBuf, Error> {
    let root = &redden_project::Project::open(start)?.root;
    let path = root.join(settings::FILE);
    if path.symlink_metadata().is_ok() {
        return Err(Error::Usage(format!("{path} exists already; edit it, or delete it first")));
    }
    let text = match settings::carried_over(root)? {
        Some(carried) => format!("# Carried over from .cargo/mutants.toml.\n{carried}"),
        None => TEMPLATE.to_owned(),
    };
    write_atomically(&path, &text)?;
    Ok(path)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Settings;

    #[test]
    fn the_template_changes_nothing_and_each_of_its_suggestions_is_valid() {
        let parse = |text: &str| settings::parse_toml::<Settings>("init".into(), text).unwrap();
        assert_eq!(parse(TEMPLATE), Settings::default());
        let all = parse(&TEMPLATE.replace("\n# ", "\n"));
        assert_eq!(all.exclude_files, ["src/generated"]);
        redden_mutators::Catalog::new(&all.mutators, all.catalog).unwrap();
    }
}
