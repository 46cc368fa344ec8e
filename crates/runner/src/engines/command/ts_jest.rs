//! Brings out what ts-jest refuses in a file that a test imports as it runs. jest shows that test as
//! red, with no message.

use crate::error::Result;
use crate::sandbox::{Launch, WorkCopy};

const PLUGIN: &str = include_str!("../../../plugins/ts_jest.cjs");

/// Whether jest has named a red test, and has given no reason under the name.
pub(super) fn has_silent_red(output: &str) -> bool {
    let lines = Vec::from_iter(output.lines().filter(|line| !line.trim().is_empty()));
    lines.windows(2).any(|pair| pair[0].starts_with("  ● ") && !pair[1].starts_with("    "))
}

/// Tests can see this, so nothing but the compiler's errors may be taken from such a run.
pub(super) fn print_errors(launch: &mut Launch, copy: &WorkCopy) -> Result<()> {
    let file = copy.target().join("ts_jest.cjs");
    fs_err::create_dir_all(copy.target())?;
    fs_err::write(&file, PLUGIN)?;
    let own = launch.variable("NODE_OPTIONS").unwrap_or_default();
    let quoted = serde_json::Value::from(file.as_str());
    launch.set("NODE_OPTIONS", format!("--require {quoted} {own}"));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_red_is_silent_if_nothing_is_indented_under_its_name() {
        assert!(has_silent_red("  ● names\n\n\n\nTest Suites: 1 failed\n"));
        assert!(!has_silent_red("  ● names\n\n    expect(a).toBe(b)\n\nTest Suites: 1 failed\n"));
    }
}
