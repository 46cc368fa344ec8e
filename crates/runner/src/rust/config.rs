//! Cargo's settings, as cargo itself has merged them from its files, `include` and `--config`.

use camino::{Utf8Path, Utf8PathBuf};
use toml_edit::{DocumentMut, Item, Value};

/// What `cargo config get --show-origin` writes after a value that a flag has set.
const FROM_FLAG: &str = "--config cli option";
/// Opens the end of the listing, which is no TOML where a value has several lines. `get` reads the
/// variables for itself.
const VARIABLES: &str = "# The following environment variables";

pub(super) struct Config {
    listing: DocumentMut,
    /// Where cargo is started.
    folder: Utf8PathBuf,
}

/// One setting's words, and the folder at which a path among them starts.
#[derive(Debug, PartialEq)]
pub(super) struct Setting {
    pub(super) words: Vec<String>,
    is_list: bool,
    base: Utf8PathBuf,
}

impl Config {
    pub(super) fn parse(listing: &str, folder: &Utf8Path) -> Result<Self, toml_edit::TomlError> {
        let values = listing.lines().take_while(|line| !line.starts_with(VARIABLES));
        Ok(Self { listing: Vec::from_iter(values).join("\n").parse()?, folder: folder.to_owned() })
    }

    pub(super) fn text(&self) -> String {
        self.listing.to_string()
    }

    /// A flag outranks the key's variable, and that outranks the files.
    pub(super) fn get(&self, key: &[&str]) -> Option<Setting> {
        let item = key.iter().try_fold(self.listing.as_item(), |item, part| item.get(part));
        let listed = item.and_then(Item::as_value).map(|value| (value, origin(value)));
        let from_variable = std::env::var(variable(key)).ok();
        match (listed, from_variable) {
            (None, None) => None,
            (Some((value, origin @ FROM_FLAG)), _) | (Some((value, origin)), None) => {
                let values = value.as_array().map_or(vec![value], |list| list.iter().collect());
                // Two folders above the file, which is the one that holds `.cargo`.
                let base = Utf8Path::new(origin).ancestors().nth(2).unwrap_or("".into());
                Some(Setting {
                    words: values.iter().filter_map(|it| it.as_str()).map(String::from).collect(),
                    is_list: value.is_array(),
                    base: self.folder.join(base),
                })
            }
            (_, Some(text)) => {
                Some(Setting { words: vec![text], is_list: false, base: self.folder.clone() })
            }
        }
    }

    /// The names under `[target]`: triples, and `cfg(..)` expressions.
    pub(super) fn targets(&self) -> impl Iterator<Item = &str> {
        let table = self.listing.get("target").and_then(Item::as_table_like);
        table.into_iter().flat_map(|table| table.iter()).map(|(name, _)| name)
    }

    /// A tool of `[build]`, which a variable of its own name outranks.
    pub(super) fn tool(&self, name: &str) -> Option<String> {
        let own = std::env::var(name.to_uppercase().replace('-', "_")).ok();
        let own =
            own.map(|it| Setting { words: vec![it], is_list: false, base: self.folder.clone() });
        let setting = own.or_else(|| self.get(&["build", name]))?;
        setting.words.first().filter(|it| !it.is_empty()).map(|it| setting.program(it))
    }
}

impl Setting {
    /// A program and its arguments. A single string is split at spaces.
    pub(super) fn command(&self) -> Vec<String> {
        let mut words = match self.is_list {
            true => self.words.clone(),
            false => self.words.concat().split_whitespace().map(String::from).collect(),
        };
        if let Some(program) = words.first_mut() {
            *program = self.program(program);
        }
        words
    }

    /// A bare name is looked for on the PATH.
    fn program(&self, word: &str) -> String {
        if word.contains(['/', '\\']) { self.base.join(word).into() } else { word.into() }
    }
}

/// The variable by which cargo lets a key be set.
pub(super) fn variable(key: &[&str]) -> String {
    format!("CARGO_{}", key.join("_").to_uppercase().replace(['-', '.'], "_"))
}

/// The comment after a value, or after a list's last element.
fn origin(value: &Value) -> &str {
    let comment = value.as_array().map_or(value.decor().suffix(), |list| Some(list.trailing()));
    comment.and_then(|it| it.as_str()).unwrap_or_default().trim().trim_start_matches("# ")
}

#[cfg(test)]
mod tests {
    use super::*;

    const LISTING: &str = r#"build.linter = "tools/my lint" # /a b/.cargo/more.toml
target."cfg(unix)".runner = [
    "./run it", # /a/.cargo/config.toml
    "x y", # /a/.cargo/config.toml
]
target.board.runner = "bin/flash --now" # --config cli option
target.host.runner = "sudo -E" # /a/.cargo/config.toml
env.BANNER = """
# Title""" # /a/.cargo/config.toml
# The following environment variables may affect the loaded values.
# CARGO_PKG_DESCRIPTION='A tool.
Two lines.'
"#;

    #[test]
    fn a_program_s_path_starts_beside_the_file_that_names_it() {
        let config = Config::parse(LISTING, "/start".into()).unwrap();
        let runner = |target| config.get(&["target", target, "runner"]).map(|it| it.command());
        assert_eq!(runner("cfg(unix)").unwrap(), ["/a/./run it", "x y"]);
        assert_eq!(runner("board").unwrap(), ["/start/bin/flash", "--now"]);
        assert_eq!(runner("host").unwrap(), ["sudo", "-E"]);
        assert_eq!(runner("other"), None);
        assert_eq!(config.get(&["env", "BANNER"]).unwrap().words, ["# Title"]);
        assert_eq!(config.tool("linter").unwrap(), "/a b/tools/my lint");
        assert_eq!(Vec::from_iter(config.targets()), ["cfg(unix)", "board", "host"]);
    }
}
