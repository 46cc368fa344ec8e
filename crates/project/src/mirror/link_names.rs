//! Whether the file system shows that a link was followed, and what stands in where it does not.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::disk;

/// Longer than a tick of the clock that dates files.
const TICK: Duration = Duration::from_millis(15);

pub(super) fn was_followed(link: &Path) -> bool {
    link.symlink_metadata().is_ok_and(|it| it.accessed().ok() > it.modified().ok())
}

/// Beside the copy, where no test can follow it.
fn probe(top: &Path) -> PathBuf {
    top.with_file_name("link-probe")
}

/// To be called when the copy's links are made anew.
pub(super) fn lay_probe(top: &Path) -> io::Result<()> {
    disk::remove(&probe(top))?;
    disk::make_link(&probe(top), top)
}

pub(super) fn can_see_following(top: &Path) -> bool {
    let shows = || probe(top).exists() && was_followed(&probe(top));
    shows() || {
        std::thread::sleep(TICK);
        shows()
    }
}

/// The targets of those links whose names a text or a variable holds as a part of a path. Names such
/// as `tmp` and `usr` are everywhere, so a link above the folder that holds `root` must follow `..`.
pub(super) fn named<'a>(
    root: &Path,
    links: impl Iterator<Item = (&'a PathBuf, &'a PathBuf)>,
    texts: impl Iterator<Item = String>,
) -> Vec<PathBuf> {
    let mut names = HashSet::new();
    let mut names_after_climbing = HashSet::new();
    let values = std::env::vars_os().filter_map(|(_, value)| value.into_string().ok());
    for text in texts.chain(values) {
        let parts = text.split(|it| "/\\\"'`\r\n\t=:,;()".contains(it)).map(str::trim);
        let mut is_climbing = false;
        for part in parts.filter(|part| !part.is_empty()) {
            let first_word = part.split(' ').next().unwrap_or(part);
            for name in [part, first_word].map(str::to_owned) {
                if is_climbing {
                    names_after_climbing.insert(name.clone());
                }
                names.insert(name);
            }
            is_climbing = part.ends_with("..");
        }
    }
    let above = root.parent().unwrap_or(root);
    let is_named = |link: &Path| {
        let names = if link.starts_with(above) { &names } else { &names_after_climbing };
        link.file_name().is_some_and(|name| names.contains(&*name.to_string_lossy()))
    };
    links.filter(|(link, _)| is_named(link)).map(|(_, target)| target.clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_neighbour_counts_by_its_name_and_a_link_further_up_only_after_climbing() {
        let links = ["/top/far-away", "/top/far-off", "/top/work/my data", "/top/work/unnamed"];
        let links = links.map(PathBuf::from);
        let text = "cat ../../far-away/a\nfar-off\nparent.join(\"my data\")";
        let pairs = links.iter().map(|link| (link, link));
        let named = named(Path::new("/top/work/app"), pairs, [text.to_owned()].into_iter());
        assert_eq!(named, [links[0].clone(), links[2].clone()]);
    }
}
