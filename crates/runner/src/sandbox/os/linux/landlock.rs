//! Confinement by Landlock, which needs no privilege and changes no path that a test sees.

use std::io;

use camino::Utf8PathBuf;
use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetStatus, Scope, path_beneath_rules,
};

/// Shared memory, semaphores and queues are files in these, which a process makes and removes.
const SHARED_MEMORY: [&str; 2] = ["/dev/shm", "/dev/mqueue"];
/// The files in these can be written to, and neither made nor removed.
const DEVICES: [&str; 2] = ["/dev", "/proc"];

fn strict_rules() -> Ruleset {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement)
}

/// Earlier versions let a process cut a file short by its name, and the first forbids moving one.
pub(super) fn is_complete() -> bool {
    strict_rules().handle_access(AccessFs::Truncate).is_ok()
}

pub(super) fn confines_signals() -> bool {
    strict_rules().scope(Scope::Signal).is_ok()
}

/// From now on this thread, and all that it starts, can write only beneath `writable`.
pub(crate) fn confine_thread(writable: &[Utf8PathBuf]) -> io::Result<()> {
    let writes = AccessFs::from_write(ABI::V3);
    let restrict = || {
        Ruleset::default()
            .handle_access(writes)?
            .scope(Scope::Signal)?
            .create()?
            .add_rules(path_beneath_rules(writable, writes))?
            .add_rules(path_beneath_rules(SHARED_MEMORY, writes))?
            .add_rules(path_beneath_rules(DEVICES, AccessFs::WriteFile | AccessFs::Truncate))?
            .restrict_self()
    };
    match restrict().map_err(io::Error::other)?.ruleset {
        RulesetStatus::NotEnforced => Err(io::Error::other("the kernel does not offer it")),
        RulesetStatus::FullyEnforced | RulesetStatus::PartiallyEnforced => Ok(()),
    }
}
