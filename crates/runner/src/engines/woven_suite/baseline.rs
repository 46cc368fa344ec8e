//! Runs each file of tests with no mutant, to learn its tests, their costs and their sites.

use std::collections::{BTreeSet, HashMap, HashSet};

use redden_model::TestName;
use redden_project::Secrets;

use super::SuiteWorker;
use super::log::Log;
use super::process::{Answer, Mode, Request};
use crate::engines::command::end_of_output;
use crate::engines::suite_tool::Tool;
use crate::error::Result;
use crate::judge::{
    Binary, BinaryId, Case, Cost, Limits, RunOptions, SharedState, SiteId, TestId, TestList, Unit,
};
use crate::parallel;
use crate::sandbox::End;

/// A *binary* here is a file of tests.
#[derive(Default)]
pub(super) struct Measured {
    pub(super) tests: TestList,
    /// By binary and test, the name that the plugin knows.
    pub(super) own_names: Vec<Vec<String>>,
    /// The names that tests have been given so far.
    taken: HashSet<String>,
    /// By binary, whether it is green only in a process of its own.
    pub(super) is_always_cold: Vec<bool>,
    /// For each site, every file that reaches it as a whole, and those of its tests that do.
    pub(super) reach: HashMap<SiteId, Vec<Unit>>,
    /// The sites that are reached before the tool lets a switch be on.
    pub(super) early_sites: BTreeSet<SiteId>,
    /// Those that Python reaches while it collects the tests.
    pub(super) import_sites: BTreeSet<SiteId>,
    /// What it takes to start the tool, and then to load the slowest file for the first time.
    pub(super) cold_seconds: f64,
    /// The first file that is not green when woven and alone. Such files are in no list here.
    pub(super) red_file: Option<String>,
    /// Whether a file may find what another has left, in a way that only the command shows.
    pub(super) are_files_joined: bool,
}

/// `start` is how the first worker's tool has started.
///
/// `known` has the green tests as the suite's own command spells them. The inner error says why
/// the suite cannot be woven.
pub(super) fn measure(
    workers: &mut [SuiteWorker<'_>],
    start: Answer,
    tool: Tool,
    known: &HashSet<&str>,
    limits: Limits,
) -> Result<std::result::Result<Measured, String>> {
    let secrets = workers[0].woven.copy.secrets.clone();
    if start.ended.end != End::Stopped {
        return Ok(Err(secrets.mask(&trouble(&start))));
    }
    let files = Vec::from_iter(&start.log.files);
    let answers = parallel::share(workers, &files, |worker, file| {
        let request = Request { file: Some(file), stops_at_red: true, ..Request::default() };
        let how = |exclusive| RunOptions { exclusive, limits, ..RunOptions::default() };
        let answer = worker.woven.run(&request, Mode::Measuring, how(false))?;
        if answer.log.is_green() {
            return Ok((answer, false));
        }
        worker.woven.distrust();
        // Some tests do what a thread cannot, such as changing their folder.
        let request = Request { is_cold: tool == Tool::Node, ..request };
        let again = worker.woven.run(&request, Mode::Measuring, how(true))?;
        worker.woven.distrust();
        Ok((again, request.is_cold))
    })?;
    let mut measured =
        Measured { are_files_joined: start.log.are_files_joined, ..Measured::default() };
    for (file, (answer, is_cold)) in files.iter().zip(&answers) {
        if answer.log.is_green() {
            measured.add(file, answer, tool, known, &secrets);
            measured.is_always_cold.push(*is_cold);
        } else {
            measured.red_file.get_or_insert_with(|| {
                format!("{file} is green only unwoven ({})", secrets.mask(&trouble(answer)))
            });
        }
    }
    let loads = measured.tests.0.iter().map(|it| it.overhead.cpu);
    measured.cold_seconds = start.seconds + loads.fold(0.0, f64::max);
    Log { early_sites: measured.early_sites, other_sites: measured.import_sites, .. } = start.log;
    // Silence is no evidence: the tests may load the code from somewhere else.
    Ok(match measured.reach.is_empty() && measured.import_sites.is_empty() {
        true => Err(measured.red_file.unwrap_or("its tests run none of the woven code".into())),
        false => Ok(measured),
    })
}

/// Why a start or a run is not green, in one line.
pub(super) fn trouble(Answer { log, ended, .. }: &Answer) -> String {
    let red = log.reds.first().map(|it| format!("`{}`: {}", it.test, it.message));
    let said = log.doubt.clone().or(log.fault.clone()).or(red).unwrap_or_else(|| {
        let output = end_of_output(&ended.output);
        let line = output.lines().rfind(|it| it.contains("Error")).or(output.lines().last());
        format!("the test tool ended early{}", line.map(|it| format!(": {it}")).unwrap_or_default())
    });
    first_line(&said)
}

/// It has no colours, which ts-jest puts into the messages of its errors.
fn first_line(said: &str) -> String {
    anstream::adapter::strip_str(said.lines().next().unwrap_or_default()).to_string()
}

impl Measured {
    fn add(
        &mut self,
        file: &str,
        Answer { log, seconds, ended }: &Answer,
        tool: Tool,
        known: &HashSet<&str>,
        secrets: &Secrets,
    ) {
        let id = BinaryId(self.tests.0.len());
        let green = Vec::from_iter(log.tests.iter().filter(|it| it.is_green));
        for site in log.sites() {
            self.reach.entry(site).or_default().push(Unit { binary: id, test: None });
        }
        for (at, test) in green.iter().enumerate() {
            for &site in &test.sites {
                self.reach
                    .entry(site)
                    .or_default()
                    .push(Unit { binary: id, test: Some(TestId(at)) });
            }
        }
        let of_tests: Cost = log.tests.iter().map(|it| it.cost).sum();
        let overhead = Cost {
            cpu: (seconds - of_tests.cpu).max(0.0),
            peak: ended.cost.peak,
            written: ended.cost.written,
            ..Cost::default()
        };
        let mut name = |own: &str| {
            // A test may be named after its parameters.
            let own = &*secrets.mask(own);
            let spelled = spellings(own).into_iter().find(|it| known.contains(it.as_str()));
            let free = spelled.filter(|it| !self.taken.contains(it));
            let name = free.unwrap_or(own.into());
            self.taken.insert(name.clone());
            TestName::from(&*name)
        };
        self.tests.0.push(Binary {
            name: file.into(),
            package: String::new(),
            tests: green.iter().map(|it| Case::new(name(&it.name), it.cost)).collect(),
            cost: [of_tests, overhead].into_iter().sum(),
            overhead,
            is_divisible: !log.has_overlap && tool != Tool::Node,
            is_doc: false,
            has_threads: false,
            has_unlisted_tests: false,
            shared_state: SharedState::Unseen,
            joined_tests: 0,
        });
        self.own_names.push(green.iter().map(|it| it.name.clone()).collect());
    }
}

/// How JUnit files and TAP may name a test. Users have stored those names, as guards.
fn spellings(own: &str) -> Vec<String> {
    let Some((file, path)) = own.split_once("::") else { return Vec::new() };
    let (bare, parameters) = path.split_at(path.find('[').unwrap_or(path.len()));
    let (classes, function) = bare
        .rsplit_once("::")
        .map_or((String::new(), bare), |(all, last)| (format!(".{all}"), last));
    let module = file.trim_end_matches(".py").replace('/', ".");
    let title = path.rsplit(" > ").next().unwrap_or(path);
    let words = path.replace(" > ", " ");
    vec![
        own.into(),
        format!("{module}{}::{function}{parameters}", classes.replace("::", ".")),
        format!("{words}::{words}"),
        format!("test::{title}"),
        title.into(),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_keeps_the_name_that_its_results_file_gives_it() {
        assert_eq!(spellings("t/test_a.py::A::test_b[c::d]")[1], "t.test_a.A::test_b[c::d]");
        assert_eq!(spellings("a.test.js::sums > triples")[2], "sums triples::sums triples");
    }

    #[test]
    fn a_reason_is_one_line_with_no_colours() {
        assert_eq!(first_line("TSError: \x1b[96ma.ts\x1b[0m:1\nmore"), "TSError: a.ts:1");
    }
}
