//! Covers real folders with private ones that show the same files, and keep all changes in memory.

use std::ffi::CString;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use camino::{Utf8Path, Utf8PathBuf};
use rustix::fs::{Mode, OFlags};
use rustix::mount::{MountFlags, MountPropagationFlags, mount, mount_bind_recursive, mount_change};
use rustix::thread::UnshareFlags;

use super::mounts::{mount_points, unshare};

/// For this thread and all that it starts. Writes beneath `writable` still reach the real files.
pub(super) fn mount_over(folders: &[Utf8PathBuf], writable: &[Utf8PathBuf]) -> io::Result<()> {
    unshare(UnshareFlags::NEWNS)?;
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
    let mut real = Vec::from_iter(writable.iter().filter_map(|path| path.canonicalize().ok()));
    real.sort();
    real.dedup_by(|inner, outer| inner.starts_with(outer));
    let points = mount_points(&fs_err::read("/proc/thread-self/mountinfo")?);
    for folder in folders {
        let kept = Vec::from_iter(real.iter().filter(|path| path.starts_with(folder)));
        let is_hidden = |point: &&PathBuf| {
            point.starts_with(folder)
                && *point != folder.as_std_path()
                && !kept.iter().any(|path| point.starts_with(path))
        };
        if let Some(point) = points.iter().find(is_hidden) {
            return Err(io::Error::other(format!("a stand-in for {folder} would hide {point:?}")));
        }
        let handles = kept.iter().map(|path| handle_of(path)).collect::<io::Result<Vec<_>>>()?;
        cover(folder)?;
        for (handle, path) in handles.iter().zip(kept) {
            mount_bind_recursive(path_of(handle), path)?;
        }
    }
    Ok(())
}

/// The changes go to a file system in memory, which lies hidden between the folder and its overlay.
fn cover(folder: &Utf8Path) -> io::Result<()> {
    let real = handle_of(folder.as_ref())?;
    let permissions = folder.metadata()?.permissions();
    mount("tmpfs", folder.as_std_path(), "tmpfs", MountFlags::empty(), c"size=1g")?;
    let make = |name| {
        fs_err::create_dir(folder.join(name))?;
        handle_of(folder.join(name).as_ref())
    };
    let changes = make("changes")?;
    let work = make("work")?;
    fs_err::set_permissions(folder.join("changes"), permissions)?;
    let [lower, upper, work_path] = [&real, &changes, &work].map(path_of);
    let overlay = |more: &str| {
        let options = format!("lowerdir={lower},upperdir={upper},workdir={work_path}{more}");
        let options = CString::new(options)?;
        let flags = MountFlags::empty();
        io::Result::Ok(mount("overlay", folder.as_std_path(), "overlay", flags, &*options)?)
    };
    // A user namespace needs this option, which Linux has from 5.11.
    overlay(",userxattr").or_else(|_| overlay(""))
}

/// It still leads to the file when a mount has hidden the path.
fn handle_of(path: &Path) -> io::Result<OwnedFd> {
    Ok(rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?)
}

fn path_of(handle: &OwnedFd) -> String {
    format!("/proc/thread-self/fd/{}", handle.as_raw_fd())
}
