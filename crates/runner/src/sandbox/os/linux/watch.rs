//! inotify, read on the caller's thread, so that it can answer at once after a launch.

use std::collections::HashMap;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;

use camino::Utf8PathBuf;
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};

use crate::sandbox::os::{Access, Watch};

pub(super) struct Inotify {
    events: OwnedFd,
    flags: WatchFlags,
    folders: HashMap<i32, Utf8PathBuf>,
}

impl Inotify {
    /// `None` if the system's limit on watches is reached.
    pub(super) fn new(folders: &[Utf8PathBuf], access: Access) -> Option<Self> {
        let events = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
        let flags = match access {
            Access::FirstRead => WatchFlags::OPEN | WatchFlags::ONESHOT,
            Access::Read => WatchFlags::OPEN,
            Access::Write => {
                let entries = WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MOVE;
                // A write through `mmap` shows only when the file is closed.
                entries | WatchFlags::MODIFY | WatchFlags::ATTRIB | WatchFlags::CLOSE_WRITE
            }
        };
        let mut watch = Self { events, flags, folders: HashMap::new() };
        watch.renew(folders).then_some(watch)
    }
}

impl Watch for Inotify {
    /// Closing a watch to open another would take milliseconds.
    fn renew(&mut self, folders: &[Utf8PathBuf]) -> bool {
        while self.touched().is_none() {}
        for folder in folders {
            let added = inotify::add_watch(&self.events, folder.as_std_path(), self.flags);
            let Ok(number) = added else { return false };
            self.folders.insert(number, folder.clone());
        }
        true
    }

    fn touched(&self) -> Option<Vec<Utf8PathBuf>> {
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut reader = inotify::Reader::new(&self.events, &mut buffer);
        let mut touched = Vec::new();
        while let Ok(event) = reader.next() {
            let name = event.file_name().map(|name| name.to_string_lossy()).unwrap_or_default();
            touched.push(self.folders.get(&event.wd())?.join(&*name));
        }
        Some(touched)
    }
}
