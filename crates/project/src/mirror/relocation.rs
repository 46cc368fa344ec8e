//! Rewrites the absolute paths in a text, so that they lead to a copy.

use std::path::{Path, PathBuf};

/// Pairs of a folder and the folder that takes its place.
#[derive(Debug, Clone, Default)]
pub struct Relocation {
    moves: Vec<(String, String)>,
}

impl Relocation {
    /// Adds a move. Of two folders that both hold a path, the inner one decides.
    pub fn with(mut self, from: impl AsRef<Path>, to: impl AsRef<Path>) -> Self {
        let text_of = |path: &Path| {
            let without_last_slash: PathBuf = path.components().collect();
            without_last_slash.to_string_lossy().into_owned()
        };
        self.moves.push((text_of(from.as_ref()), text_of(to.as_ref())));
        self.moves.sort_by_key(|(from, _)| std::cmp::Reverse(from.len()));
        self
    }

    /// Only whole paths are moved: `/work/app` is neither in `/work/app2` nor in `/old/work/app`.
    pub fn apply(&self, text: &str) -> String {
        // Each copy has every module at the top of `site-packages` looked through, and few hold a path.
        if !self.moves.iter().any(|(from, _)| text.contains(from)) {
            return text.into();
        }
        let mut moved = String::new();
        let mut rest = text;
        while let Some(next) = rest.chars().next() {
            let is_at_start_of_path = !moved.ends_with(is_part_of_name);
            match self.move_at_start_of(rest) {
                Some((to, after)) if is_at_start_of_path => {
                    moved.push_str(to);
                    rest = after;
                }
                _ => {
                    moved.push(next);
                    rest = &rest[next.len_utf8()..];
                }
            }
        }
        moved
    }

    /// The new folder, and the text after the old one.
    fn move_at_start_of<'t>(&self, text: &'t str) -> Option<(&str, &'t str)> {
        self.moves.iter().find_map(|(from, to)| {
            let after = text.strip_prefix(from.as_str())?;
            (!after.starts_with(is_part_of_name)).then_some((to.as_str(), after))
        })
    }
}

fn is_part_of_name(character: char) -> bool {
    character.is_alphanumeric() || "._-".contains(character)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_paths_are_moved() {
        let relocation = Relocation::default().with("/work/app/", "/copy/work/app");
        assert_eq!(relocation.apply("{'a': '/work/app/src'}"), "{'a': '/copy/work/app/src'}");
        assert_eq!(relocation.apply("/work/app:/work/app2"), "/copy/work/app:/work/app2");
        assert_eq!(relocation.apply("/copy/work/app"), "/copy/work/app");
    }

    #[test]
    fn the_inner_folder_decides() {
        let relocation = Relocation::default().with("/app", "/copy").with("/app/.venv", "/own");
        assert_eq!(relocation.apply("/app/.venv/bin /app/src"), "/own/bin /copy/src");
    }
}
