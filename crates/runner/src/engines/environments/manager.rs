//! The tools that make a Python project's environment, and what each must be told in a copy.

use camino::{Utf8Path, Utf8PathBuf};

use crate::engines::suite_tool::program_name;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Manager {
    /// Before each run it installs the project, from the folder that it runs in, into `.venv`.
    Uv,
    /// It keeps an environment for each path of a project, unless there is a `.venv`.
    Poetry,
    /// It uses the Python that `.pdm-python` names by its absolute path.
    Pdm,
    /// It keeps environments for each path of a project, and installs what they lack on each run.
    Hatch,
}

/// Each variable moves a folder that a tool writes to, and that confined tests could not. A cache
/// changes how long an install takes, and not what is installed, so no verdict can turn on it.
pub(super) const CACHES: [(&str, &str); 6] = [
    ("UV_CACHE_DIR", "uv"),
    ("POETRY_CACHE_DIR", "poetry"),
    ("PDM_CACHE_DIR", "pdm"),
    ("HATCH_CACHE_DIR", "hatch"),
    ("PIP_CACHE_DIR", "pip"),
    ("VIRTUALENV_OVERRIDE_APP_DATA", "virtualenv"),
];

/// Each variable moves a folder in which a tool keeps something under the project's path, so that
/// nothing of a copy's piles up in the user's. Under a new path, the tool would find nothing there.
pub(super) const RECORDS: [(&str, &str); 4] = [
    ("POETRY_VIRTUALENVS_PATH", "poetry"),
    ("PDM_VENV_LOCATION", "pdm"),
    ("PDM_LOG_DIR", "pdm"),
    ("HATCH_DATA_DIR", "hatch"),
];

/// These make Poetry and PDM use the copy's `.venv`. They choose where packages are, and not which.
pub(super) const IN_PROJECT: [&str; 2] = ["POETRY_VIRTUALENVS_IN_PROJECT", "PDM_VENV_IN_PROJECT"];

impl Manager {
    pub(super) const ALL: [Self; 4] = [Self::Uv, Self::Poetry, Self::Pdm, Self::Hatch];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Uv => "uv",
            Self::Poetry => "poetry",
            Self::Pdm => "pdm",
            Self::Hatch => "hatch",
        }
    }

    /// The last one among a command's words, which is the one that starts the tests.
    pub(crate) fn named_in(words: &[String]) -> Option<Self> {
        words.iter().rev().find_map(|word| Self::of_word(word))
    }

    fn of_word(word: &str) -> Option<Self> {
        match program_name(word) {
            "uvx" => Some(Self::Uv),
            name => Self::ALL.into_iter().find(|manager| manager.name() == name),
        }
    }

    /// The words of a command up to this tool's name, if it is among them.
    pub(super) fn start_in(self, words: &[String]) -> Option<&[String]> {
        let at = words.iter().position(|word| Self::of_word(word) == Some(self))?;
        Some(&words[..=at])
    }

    /// Whether it has written to `folder`, which held the [`CACHES`] and [`RECORDS`] of a run.
    pub(super) fn has_run_with(self, folder: &Utf8Path) -> bool {
        folder.join(self.name()).exists()
    }
}

/// The name of the environment that Hatch runs a command in, from the words after `hatch`.
pub(super) fn hatch_environment(args: &[String]) -> Option<&str> {
    let mut args = args.iter().map(String::as_str);
    while let Some(arg) = args.next() {
        match arg {
            "-e" | "--env" => return args.next(),
            "test" => return Some("hatch-test"),
            "run" => {
                let program = args.find(|arg| !arg.starts_with(['+', '-']))?;
                return program.split_once(':').map(|(environment, _)| environment);
            }
            _ => {}
        }
    }
    None
}

/// The Python that PDM has chosen for the project.
pub(super) fn pdm_python(origin: &Utf8Path) -> Option<Utf8PathBuf> {
    let saved = || std::fs::read_to_string(origin.join(".pdm-python")).ok();
    let python = std::env::var("PDM_PYTHON").ok().or_else(saved)?;
    Some(python.trim().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_environment_of_hatch_is_read_from_its_command() {
        let environment = |args: &str| {
            let args = Vec::from_iter(args.split(' ').map(String::from));
            hatch_environment(&args).map(String::from)
        };
        assert_eq!(environment("test -x").unwrap(), "hatch-test");
        assert_eq!(environment("-e test run pytest").unwrap(), "test");
        assert_eq!(environment("run +py=3.12 unit:pytest").unwrap(), "unit");
        assert_eq!(environment("run test a.py::b"), None);
    }
}
