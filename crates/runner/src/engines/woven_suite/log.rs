//! What the plugins and the woven code write down, an event to a line, and what it comes to.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::judge::{Cost, SiteId};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Event {
    Hit(u32),
    /// From here on the project is loaded in a way that can be repeated with an edit on.
    Loading,
    File(String),
    /// The tool's settings have it load this file round the tests.
    Setup(String),
    Refusal(String),
    Start(String),
    /// With its seconds and steps.
    Stop(String, f64, u64),
    Green(String),
    Red(Failure),
    Fault(String),
    Doubt(String),
    /// The trial with this index is red, and its control is green.
    Stands(usize),
    Keeps(Keeper),
    Joined,
    Done,
}

#[derive(Debug, Deserialize)]
pub(super) struct Failure {
    pub(super) test: String,
    pub(super) message: String,
    /// Holds `file:line` for each frame, the innermost first.
    pub(super) stack: String,
}

/// What holds on to state from one run to the next, and so has to be new for a red to count.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Keeper {
    /// The plugin replaces it for a cold request.
    Worker,
    Process,
}

/// Of the start of a warm process, or of one run in it.
#[derive(Debug, Default)]
pub(super) struct Log {
    pub(super) files: BTreeSet<String>,
    pub(super) setup_files: BTreeSet<String>,
    /// The sites that were reached before the project was loaded for its tests.
    pub(super) early_sites: BTreeSet<SiteId>,
    /// Those that were reached while no test ran.
    pub(super) other_sites: BTreeSet<SiteId>,
    /// For each site, how many tests had begun when it was first reached.
    pub(super) tests_begun: BTreeMap<SiteId, usize>,
    /// In the order of their starts.
    pub(super) tests: Vec<Ran>,
    /// The places in `tests` of those that have not stopped.
    pub(super) running: Vec<usize>,
    pub(super) has_overlap: bool,
    pub(super) reds: Vec<Failure>,
    /// Why the tests could not be loaded.
    pub(super) fault: Option<String>,
    /// Why the plugin cannot speak for its tool.
    pub(super) doubt: Option<String>,
    /// The indices of the trials whose kills stand.
    pub(super) standing: BTreeSet<usize>,
    pub(super) keeper: Option<Keeper>,
    /// The user's command lets state pass between files, in an order that no woven run can repeat.
    pub(super) are_files_joined: bool,
    pub(super) is_done: bool,
}

#[derive(Debug, Default)]
pub(super) struct Ran {
    pub(super) name: String,
    pub(super) sites: BTreeSet<SiteId>,
    pub(super) cost: Cost,
    pub(super) is_green: bool,
}

impl Log {
    pub(super) fn read(text: &[u8]) -> Self {
        let mut log = Self::default();
        let mut places = BTreeMap::new();
        for line in text.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()) {
            let unread = || Event::Doubt("a line of the plugin's log cannot be read".into());
            match serde_json::from_slice(line).unwrap_or_else(|_| unread()) {
                Event::Hit(site) => {
                    log.tests_begun.entry(SiteId(site)).or_insert(log.tests.len());
                    if log.running.is_empty() {
                        log.other_sites.insert(SiteId(site));
                    }
                    for &at in &log.running {
                        log.tests[at].sites.insert(SiteId(site));
                    }
                }
                Event::Loading => log.early_sites.append(&mut log.other_sites),
                Event::File(file) => _ = log.files.insert(file),
                Event::Setup(file) => _ = log.setup_files.insert(file),
                Event::Start(name) => {
                    // A test that is tried again starts twice.
                    let at = *places.entry(name.clone()).or_insert_with(|| {
                        log.tests.push(Ran { name, ..Ran::default() });
                        log.tests.len() - 1
                    });
                    log.running.retain(|&other| other != at);
                    log.has_overlap |= !log.running.is_empty();
                    log.running.push(at);
                }
                Event::Stop(name, cpu, steps) => {
                    let Some(&at) = places.get(&name) else { continue };
                    log.tests[at].cost = Cost { cpu, steps, ..Cost::default() };
                    log.running.retain(|&other| other != at);
                }
                Event::Green(name) => {
                    places.get(&name).into_iter().for_each(|&at| log.tests[at].is_green = true)
                }
                Event::Red(failure) if log.reds.iter().any(|it| it.test == failure.test) => {}
                Event::Red(failure) => log.reds.push(failure),
                Event::Fault(why) => _ = log.fault.get_or_insert(why),
                Event::Doubt(why) | Event::Refusal(why) => _ = log.doubt.get_or_insert(why),
                Event::Stands(index) => _ = log.standing.insert(index),
                Event::Keeps(keeper) => log.keeper = log.keeper.max(Some(keeper)),
                Event::Joined => log.are_files_joined = true,
                Event::Done => log.is_done = true,
            }
        }
        log
    }

    pub(super) fn is_green(&self) -> bool {
        self.is_done && self.reds.is_empty() && self.fault.is_none() && self.doubt.is_none()
    }

    pub(super) fn sites(&self) -> BTreeSet<SiteId> {
        self.tests.iter().flat_map(|it| &it.sites).chain(&self.other_sites).copied().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_belongs_to_every_test_that_is_running() {
        let events = r#"{"hit":1} "loading" {"hit":2} {"start":"a"} {"hit":3} {"start":"b"} {"hit":4}
            {"stop":["a",0.5,7]} {"hit":5}"#;
        let log = Log::read(Vec::from_iter(events.split_whitespace()).join("\n").as_bytes());
        let sites = [&log.early_sites, &log.other_sites, &log.tests[0].sites, &log.tests[1].sites];
        let numbers = sites.map(|all| Vec::from_iter(all.iter().map(|it| it.0)));
        assert_eq!(numbers, [vec![1], vec![2], vec![3, 4], vec![4, 5]]);
        assert_eq!((log.has_overlap, &log.running, log.is_green()), (true, &vec![1], false));
    }
}
