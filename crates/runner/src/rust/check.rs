//! Calls rustc again as cargo has called it, but only as far as `cargo check` goes.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};

use super::cargo::{Build, Cargo, Failure, in_project};
use super::diagnostics::Diagnostics;
use super::shim;
use super::slow_constant::WATCH;
use crate::error::Result;
use crate::judge::Limits;
use crate::sandbox::{End, Launch, Launcher, Reading, WorkCopy};

/// They use what cargo has built of other crates, which must hold no edit.
pub(crate) struct Checks(Vec<Launch>);

impl Checks {
    /// Of the targets with these root files. `None` if the build has compiled none of them.
    pub(crate) fn of(build: Build, copy: &WorkCopy, roots: &BTreeSet<Utf8PathBuf>) -> Option<Self> {
        let output = copy.target().join("redden-checks");
        let wanted = build.rustc_calls.into_iter().filter(|it| Self::compiles_any(it, copy, roots));
        let checks: Vec<_> = wanted.map(|it| as_check(it, &output)).collect::<Option<_>>()?;
        (!checks.is_empty()).then_some(Self(checks))
    }

    /// Of each target with one of these root files, one of the `calls`: not its test's, if it has two.
    pub(crate) fn one_for_each(
        calls: &[Launch],
        copy: &WorkCopy,
        roots: &BTreeSet<Utf8PathBuf>,
    ) -> Option<Self> {
        let check_of = |root: &Utf8PathBuf| {
            let only_root = BTreeSet::from([root.clone()]);
            let own = calls.iter().filter(|call| Self::compiles_any(call, copy, &only_root));
            let call = own.min_by_key(|call| call.args.iter().any(|arg| arg == "--test"))?;
            as_single_check(call, copy)
        };
        let checks = Vec::from_iter(roots.iter().filter_map(check_of));
        (!checks.is_empty()).then_some(Self(checks))
    }

    /// `None` if the call is not as expected.
    pub(crate) fn of_call(call: &Launch, copy: &WorkCopy) -> Option<Self> {
        Some(Self(vec![as_single_check(call, copy)?]))
    }

    /// Whether the call compiles a target with one of these root files.
    pub(crate) fn compiles_any(
        call: &Launch,
        copy: &WorkCopy,
        roots: &BTreeSet<Utf8PathBuf>,
    ) -> bool {
        let file = |arg| in_project(copy.mirror.root(), call.folder.join(arg));
        call.args.iter().any(|arg| roots.contains(&file(arg)))
    }

    /// Gives the first that fails.
    pub(crate) fn run(
        &self,
        cargo: &Cargo<'_>,
        copy: &WorkCopy,
        launcher: &mut Launcher,
        limits: Limits,
    ) -> Result<Option<Failure>> {
        for launch in &self.0 {
            let mut launch = launch.clone();
            let shim = shim::path(&cargo.shims, shim::RUSTC).into();
            let rustc = std::mem::replace(&mut launch.program, shim);
            launch.args.splice(..0, [WATCH.into(), rustc]);
            let ended = launcher.run(&launch, limits, &Reading::All)?;
            if ended.end != End::Exit(0) {
                let mut said = Diagnostics::new(cargo.project, copy.mirror.root());
                for message in ended.output.lines().filter_map(|it| serde_json::from_str(it).ok()) {
                    said.add(message);
                }
                return Ok(Some(said.into_failure(ended.end)));
            }
        }
        Ok(None)
    }
}

/// For a text that is checked only once, so that rustc's cache would cost more than it saves.
fn as_single_check(call: &Launch, copy: &WorkCopy) -> Option<Launch> {
    let mut check = as_check(call.clone(), &copy.target().join("redden-checks"))?;
    if let Some(at) = check.args.iter().position(|arg| arg.starts_with("incremental=")) {
        check.args.drain(at.checked_sub(1)?..=at);
    }
    Some(check)
}

/// `None` if the call is not as expected, and might write over cargo's own files.
fn as_check(mut launch: Launch, output: &Utf8Path) -> Option<Launch> {
    let args = &mut launch.args;
    let folder = args.iter().position(|arg| arg == "--out-dir")? + 1;
    *args.get_mut(folder)? = output.to_string();
    *args.iter_mut().find(|arg| arg.starts_with("--emit="))? = "--emit=metadata".into();
    for arg in args.iter_mut().filter(|arg| arg.starts_with("incremental=")) {
        *arg = format!("incremental={}", output.join("incremental"));
    }
    // It names descriptors of a cargo that has ended.
    launch.env.remove("CARGO_MAKEFLAGS");
    Some(launch)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_check_writes_nothing_where_cargo_does() {
        let check = |args: &str| {
            let args = args.split(' ').map(String::from).collect();
            as_check(Launch { args, ..Launch::default() }, "o".as_ref()).map(|it| it.args.join(" "))
        };
        assert_eq!(
            check("a.rs --emit=dep-info,link --out-dir t -C incremental=t").unwrap(),
            "a.rs --emit=metadata --out-dir o -C incremental=o/incremental"
        );
        assert_eq!(check("@arguments"), None);
    }
}
