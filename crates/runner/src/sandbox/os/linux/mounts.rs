//! Confinement by a mount namespace in which all but some folders are read-only.

use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use camino::Utf8PathBuf;
use rustix::fs::StatVfsMountFlags;
use rustix::io::Errno;
use rustix::mount::{
    MountFlags, MountPropagationFlags, mount_bind_recursive, mount_change, mount_remount,
};
use rustix::thread::{CapabilitySet, UnshareFlags};

/// A device can be written to on a read-only mount too, so `/dev` itself is not among these.
const ALWAYS_WRITABLE: [&str; 3] = ["/dev/mqueue", "/dev/shm", "/proc"];

/// Enters a user namespace in which the user keeps their ids, unless they may mount anyway.
pub(crate) fn gain_the_right_to_mount() -> io::Result<()> {
    if unshare(UnshareFlags::NEWNS).is_ok() {
        return Ok(());
    }
    let user = rustix::process::geteuid().as_raw();
    let group = rustix::process::getegid().as_raw();
    unshare(UnshareFlags::NEWUSER)?;
    fs_err::write("/proc/self/setgroups", "deny")?;
    fs_err::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    fs_err::write("/proc/self/gid_map", format!("{group} {group} 1"))
}

#[allow(unsafe_code)]
pub(super) fn unshare(flags: UnshareFlags) -> io::Result<()> {
    // SAFETY: only unsharing the table of descriptors is unsound, and no caller asks for that.
    Ok(unsafe { rustix::thread::unshare_unsafe(flags) }?)
}

/// From now on this thread, and all that it starts, can write only beneath `writable`.
pub(crate) fn confine_thread(writable: &[Utf8PathBuf]) -> io::Result<()> {
    unshare(UnshareFlags::NEWNS)?;
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
    let mut real = Vec::from_iter(writable.iter().filter_map(|path| path.canonicalize().ok()));
    real.sort();
    // A file cannot be moved from one mount to another, so there are as few as can be.
    real.dedup_by(|inner, outer| inner.starts_with(outer));
    for path in &real {
        mount_bind_recursive(path, path)?;
    }
    real.extend(ALWAYS_WRITABLE.iter().filter_map(|path| std::fs::canonicalize(path).ok()));
    let table = fs_err::read("/proc/thread-self/mountinfo")?;
    for point in mount_points(&table) {
        if !real.iter().any(|path| point.starts_with(path)) {
            match make_read_only(&point) {
                // No test can reach a mount that is closed to this thread, or lies under another.
                Ok(()) | Err(Errno::ACCESS | Errno::NOENT | Errno::INVAL | Errno::NOTCONN) => {}
                Err(error) => return Err(io::Error::other(format!("{point:?}: {error}"))),
            }
        }
    }
    // Without these, a test that runs as root could make the mounts writable again.
    rustix::thread::remove_capability_from_bounding_set(CapabilitySet::SYS_ADMIN)?;
    Ok(rustix::thread::set_no_new_privs(true)?)
}

fn make_read_only(point: &std::path::Path) -> Result<(), Errno> {
    let present = rustix::fs::statvfs(point)?.f_flag;
    let mut flags = MountFlags::BIND | MountFlags::RDONLY;
    // A user namespace may not lift these, and a remount that leaves one out would.
    flags.set(MountFlags::NOSUID, present.contains(StatVfsMountFlags::NOSUID));
    flags.set(MountFlags::NODEV, present.contains(StatVfsMountFlags::NODEV));
    flags.set(MountFlags::NOEXEC, present.contains(StatVfsMountFlags::NOEXEC));
    mount_remount(point, flags, "")
}

/// The fifth field of each line. The kernel writes a space, a tab, a line end or a backslash in it
/// as a backslash and three octal digits.
pub(super) fn mount_points(table: &[u8]) -> Vec<PathBuf> {
    let lines = table.split(|&byte| byte == b'\n');
    let fields = lines.filter_map(|line| line.split(|&byte| byte == b' ').nth(4));
    let unescape = |field: &[u8]| {
        let mut parts = field.split(|&byte| byte == b'\\');
        let mut path = parts.next().unwrap_or_default().to_vec();
        for (digits, rest) in parts.filter_map(|part| part.split_at_checked(3)) {
            path.push(digits.iter().fold(0, |byte, digit| byte << 3 | digit & 7));
            path.extend(rest);
        }
        PathBuf::from(OsString::from_vec(path))
    };
    fields.map(unescape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mount_point_may_have_spaces_and_accents() {
        let table =
            "22 1 8:1 / / rw - ext4 /dev/a rw\n30 22 0:5 / /mnt/ma\\040clé rw - tmpfs t rw\n";
        assert_eq!(mount_points(table.as_bytes()), ["/", "/mnt/ma clé"].map(PathBuf::from));
    }
}
