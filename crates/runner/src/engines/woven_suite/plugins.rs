//! The code that runs inside a suite's test tool, and the command that loads it.

use camino::{Utf8Path, Utf8PathBuf};

use crate::engines::suite_tool::{Tool, ToolCommand};
use crate::error::Result;
use crate::sandbox::WorkCopy;

/// What a warm process prints when it waits for a request.
pub(super) const READY: &str = "\n@redden is ready@";

macro_rules! plugins {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../../plugins/", $name)))),*] };
}

const PLUGINS: [(&str, &str); 19] = plugins![
    "redden_switch.py",
    "redden_server.py",
    "redden_trials.py",
    "redden_pytest.py",
    "redden_unittest.py",
    "switch.cjs",
    "server.cjs",
    "vitest.mjs",
    "vitest_runner.mjs",
    "vitest_hooks.mjs",
    "jest.cjs",
    "jest_adapter.cjs",
    "leaks.cjs",
    "node.cjs",
    "node_hooks.cjs",
    "checker.cjs",
    "tsc.cjs",
    "ts_jest_check.cjs",
    "ts_jest_project.cjs"
];

/// Beside the copy, where no test finds it. Tools leave what is under `node_modules` as it is.
pub(super) fn folder(copy: &WorkCopy) -> Utf8PathBuf {
    copy.target().join("node_modules/redden")
}

pub(super) fn install(folder: &Utf8Path) -> Result<()> {
    crate::store::empty(folder)?;
    for (name, text) in PLUGINS {
        fs_err::write(folder.join(name), text)?;
    }
    Ok(())
}

/// The suite's command, with the plugin for its tool.
pub(super) fn command(own: ToolCommand<'_>, folder: &Utf8Path) -> Vec<String> {
    let name = String::from(own.name);
    let file = |name| folder.join(name).into_string();
    let (before, ours) = match own.tool {
        Tool::Pytest if !own.takes_options() => (own.before, vec![name]),
        Tool::Pytest => (own.before, vec![name, "-p".into(), "redden_pytest".into()]),
        Tool::Unittest => (own.before, vec!["redden_unittest".into()]),
        Tool::Jest => {
            let cache = format!("--cacheDirectory={}", file("jest-cache"));
            (own.before, vec![name, format!("--runner={}", file("jest.cjs")), cache])
        }
        Tool::Vitest => (&[][..], vec!["node".into(), file("vitest.mjs")]),
        Tool::Node | Tool::Bun | Tool::Bats => (own.before, vec![name, file("node.cjs")]),
    };
    [own.shell, before, &ours, own.args].concat()
}
