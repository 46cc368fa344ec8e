//! The back end of Linux: a subreaper, `/proc`, Landlock, seccomp and inotify.

mod isolation;
mod processes;
mod watch;

use std::io;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use camino::Utf8PathBuf;
use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetStatus, Scope, path_beneath_rules,
};

use super::{Access, BackEnd, ProcessTree, Watch};

pub(super) struct Linux;

impl BackEnd for Linux {
    fn spawn(&self, command: Command) -> io::Result<Arc<dyn ProcessTree>> {
        Ok(Arc::new(processes::Descendants::spawn(command)?))
    }

    fn sample_interval(&self) -> Duration {
        Duration::from_millis(20)
    }

    fn abilities(&self) -> Vec<(&'static str, &'static str)> {
        let strict = || Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        let can_move = strict().handle_access(AccessFs::Refer).is_ok();
        let has_landlock = strict().handle_access(AccessFs::WriteFile).is_ok();
        let either = |holds, yes, no| if holds { yes } else { no };
        let mut abilities = vec![
            ("back end", "Linux"),
            ("processes", "all that a test starts is ended, however far it runs"),
            ("limits", "steps, processor time, waiting, deadlocks and memory"),
            (
                "signals",
                either(
                    strict().scope(Scope::Signal).is_ok(),
                    "a test can signal only its own processes",
                    "a test can signal any process of yours",
                ),
            ),
            (
                "the copy",
                either(
                    self.watch(&[], Access::Write).is_some(),
                    "watched with inotify",
                    "compared file by file after each test, since inotify is at its limit",
                ),
            ),
        ];
        if has_landlock && !can_move {
            abilities.push(("renames", "this Landlock forbids moving a file between folders; if tests do, pass --no-confine"));
        }
        abilities
    }

    fn adopt_orphans(&self) {
        // Without it, a process group is still ended whole.
        let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
    }

    fn confine_thread(&self, writable: &[Utf8PathBuf]) -> bool {
        let writes = AccessFs::from_write(ABI::V3);
        let always = ["/dev", "/proc"].map(Utf8PathBuf::from);
        let restrict = || {
            let rules = path_beneath_rules(writable.iter().chain(&always), writes);
            let ruleset = Ruleset::default().handle_access(writes)?.scope(Scope::Signal)?;
            ruleset.create()?.add_rules(rules)?.restrict_self()
        };
        restrict().is_ok_and(|status| status.ruleset != RulesetStatus::NotEnforced)
    }

    fn isolate(&self, command: &mut Command) -> bool {
        isolation::apply_to(command)
    }

    /// A container may refuse; nothing is lost.
    #[allow(unsafe_code)]
    fn fix_addresses(&self) {
        const QUERY: libc::c_ulong = 0xffff_ffff;
        // SAFETY: it takes no pointer, and affects only programs that this thread starts.
        unsafe {
            libc::personality((libc::personality(QUERY) | libc::ADDR_NO_RANDOMIZE) as libc::c_ulong)
        };
    }

    fn watch(&self, folders: &[Utf8PathBuf], access: Access) -> Option<Box<dyn Watch>> {
        Some(Box::new(watch::Inotify::new(folders, access)?))
    }
}
