//! Divides an audit between machines that never talk to each other.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{MutantId, Shard, Timings, UntriedCause, Verdict};
use redden_mutators::Candidate;

use super::discover::{is_a_broken_script, is_unreadable, product_files};
use crate::store::digest::digest;
use crate::{Audit, Error};

const MOST_SHARDS: usize = 100_000;
/// A shard hands mutants on only if it would take so many times the mean, plus so many microseconds.
const TOLERANCE: (f64, f64) = (1.25, 5e6);

/// One part of a divided audit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ShardChoice {
    index: usize,
    count: usize,
}

impl ShardChoice {
    /// Reads `K/N`, or `auto` or `auto/N`, which ask `variable` what the job scheduler has set.
    pub fn parse(text: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Self, String> {
        let number = |text: &str| {
            let refusal = format!("`{text}` is not a number; write K/N, such as 0/4, or auto");
            text.trim().parse::<usize>().map_err(|_| refusal)
        };
        let (index, count) = match text.split_once('/') {
            Some((index, count)) => (index, Some(number(count)?)),
            None => (text, None),
        };
        let (index, found_count) = match index {
            "auto" => scheduled(variable, count)?,
            index => (number(index)?, None),
        };
        let count = count.or(found_count).ok_or_else(|| {
            format!("the number of shards is not known; write {text}/N, such as {text}/4")
        })?;
        if !(1..=MOST_SHARDS).contains(&count) {
            return Err(format!("there can be 1 to {MOST_SHARDS} shards"));
        }
        if index >= count {
            let last = count - 1;
            return Err(format!("shards count from 0, so the last is {last}/{count}"));
        }
        Ok(Self { index, count })
    }
}

/// This job's index from 0, and the number of jobs where the scheduler gives it.
fn scheduled(
    variable: impl Fn(&str) -> Option<String>,
    count: Option<usize>,
) -> Result<(usize, Option<usize>), String> {
    let number = |name: &str| {
        let parse = |value: String| {
            let refusal = format!("{name} is `{value}`, which is not a number");
            value.parse::<usize>().map_err(|_| refusal)
        };
        variable(name).map(parse).transpose()
    };
    if let Some(task) = number("SLURM_ARRAY_TASK_ID")? {
        let first = number("SLURM_ARRAY_TASK_MIN")?.unwrap_or(0);
        let step = number("SLURM_ARRAY_TASK_STEP")?.unwrap_or(1).max(1);
        let tasks = number("SLURM_ARRAY_TASK_COUNT")?;
        // Slurm describes the tasks that were sent, which may be a part of the first array.
        let is_part = match count {
            Some(count) => tasks.is_some_and(|it| it < count),
            None => tasks == Some(1) && first > 1,
        };
        match (is_part, first) {
            (false, _) => Ok((task.saturating_sub(first) / step, tasks)),
            (true, 0) => Ok((task, tasks)),
            (true, _) => Err(format!(
                "this Slurm array is a part of another, so task {task} could be any shard; \
                 write K/N, such as $SLURM_ARRAY_TASK_ID/N"
            )),
        }
    } else if let Some(node) = number("CI_NODE_INDEX")? {
        Ok((node.saturating_sub(1), number("CI_NODE_TOTAL")?))
    } else if let Some(index) = number("JOB_COMPLETION_INDEX")? {
        Ok((index, None))
    } else {
        Err("`auto` needs SLURM_ARRAY_TASK_ID (Slurm), CI_NODE_INDEX (GitLab) or \
             JOB_COMPLETION_INDEX (Kubernetes), and none is set; write K/N"
            .into())
    }
}

/// Marks the candidates of the other shards, and describes this one.
pub(crate) fn keep_shard(
    audit: &Audit<'_>,
    candidates: &mut [Candidate],
    ShardChoice { index, count }: ShardChoice,
) -> Result<Shard, Error> {
    let open: Vec<_> = (candidates.iter_mut().filter(|it| it.verdict.is_none())).collect();
    let mut owners = Vec::from_iter(open.iter().map(|it| home_of(&it.mutant.id, count)));
    balance(&mut owners, &costs(&open, audit.request.timings.as_ref()), count);
    let mut division = Vec::new();
    for (candidate, owner) in open.into_iter().zip(owners) {
        division.push(format!("{} {owner}", candidate.mutant.id));
        if owner != index {
            let whose = format!("shard {owner}/{count}");
            candidate.verdict = Some(Verdict::untried(UntriedCause::OtherShard, whose));
        }
    }
    let mut whole_files = if audit.is_of_the_whole_project() { audit.files()? } else { Vec::new() };
    let project = audit.project;
    let with_mutants = BTreeSet::from_iter(candidates.iter().map(|it| &*it.mutant.file));
    whole_files.retain(|file| {
        let text = project.text_of(file).unwrap_or_default();
        // A script that is half typed has lost its mutants only for now.
        let is_half_typed = !with_mutants.contains(file) && is_a_broken_script(project, file, text);
        !is_unreadable(project, file) && !is_half_typed
    });
    Ok(Shard {
        index,
        count,
        sources: sources_digest(audit)?,
        settings: settings_digest(audit),
        division: digest(division.iter().map(String::as_str)),
        accepted: audit.accepted.ids(),
        files: Some(files_that_keep_verdicts(audit)),
        whole_files: whole_files.into_iter().map(Utf8Path::to_owned).collect(),
    })
}

/// A merge drops the standing verdicts of any other file.
fn files_that_keep_verdicts(audit: &Audit<'_>) -> BTreeSet<Utf8PathBuf> {
    let project = audit.project;
    let mut files = BTreeSet::from_iter(product_files(project).into_iter().map(Utf8Path::to_owned));
    if audit.is_of_the_whole_project() {
        files.retain(|file| audit.selection.files.keeps(file.as_str()));
    }
    // Other settings may lack a suite that the project has, and an unreadable file may come back.
    if !audit.has_own_settings || !project.findings.is_empty() {
        let is_unknown =
            |file: &Utf8PathBuf| project.text_of(file).is_none() || is_unreadable(project, file);
        let unknown = project.own_files().into_iter().filter(is_unknown);
        files.extend(unknown.filter(|file| !project.is_ignored(file)));
    }
    files
}

/// Of the sources, the manifests, the lock file and the data files.
fn sources_digest(audit: &Audit<'_>) -> Result<String, Error> {
    let project = audit.project;
    let folders = project.packages.iter().map(|it| project.root.join(&it.folder));
    let folders: BTreeSet<_> = folders.collect();
    let read = |folder: &camino::Utf8PathBuf| fs_err::read_to_string(folder.join("Cargo.toml"));
    let manifests = folders.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    let mut data = Vec::new();
    for file in redden_project::data_files(project) {
        let mut hasher = blake3::Hasher::new();
        hasher.update_reader(fs_err::File::open(project.root.join(&file))?)?;
        data.push(format!("{file} {}", hasher.finalize()));
    }
    // It pins the versions of the dependencies.
    data.extend(fs_err::read_to_string(project.root.join("Cargo.lock")));
    let sources = project.sources.iter();
    let sources = sources.flat_map(|(file, source)| [file.as_str(), &source.text]);
    let scripts = project.scripts.iter().flat_map(|(file, script)| [file.as_str(), &script.text]);
    Ok(digest(sources.chain(scripts).chain(manifests.iter().chain(&data).map(String::as_str))))
}

/// Of all that can change a verdict. Jobs, budget and cache may differ between machines.
fn settings_digest(audit: &Audit<'_>) -> String {
    let options = &audit.options;
    let all = serde_json::json!([
        [&options.cargo_args, &options.test_args, &options.test_packages],
        [options.memory_limit, options.write_limit],
        (options.timeout, options.min_timeout),
        options.engine,
        options.test_tool,
        audit.settings.catalog,
        audit.settings.suite,
        audit.accepted.records,
    ]);
    digest([env!("CARGO_PKG_VERSION"), &all.to_string()])
}

/// In microseconds, at least 1. A mutant that is new since the timings costs their mean.
fn costs(open: &[&mut Candidate], timings: Option<&Timings>) -> Vec<u64> {
    let known = |it: &&mut Candidate| timings?.mutant_seconds.get(&it.mutant.id).copied();
    let (sum, timed) = (open.iter().filter_map(known))
        .fold((0.0, 0.0), |(sum, timed), seconds| (sum + seconds, timed + 1.0));
    let mean = if timed > 0.0 { sum / timed } else { 0.0 };
    let micros = |seconds: f64| ((seconds * 1e6) as u64).max(1);
    (open.iter().map(|it| micros(known(it).unwrap_or(mean)))).collect()
}

/// A shard's cache holds the verdicts of its own mutants, so a mutant's shard goes by its id alone.
fn home_of(id: &MutantId, count: usize) -> usize {
    let number = u64::from_str_radix(id.as_str(), 16).unwrap_or_default();
    (number % count as u64) as usize
}

/// Hands the dearest mutants of a shard that has far too much to the shard that has least.
fn balance(owners: &mut [usize], costs: &[u64], count: usize) {
    let mut loads = vec![0.0; count];
    for (&owner, &cost) in owners.iter().zip(costs) {
        loads[owner] += cost as f64;
    }
    let (times, plus) = TOLERANCE;
    let limit = times * loads.iter().sum::<f64>() / count as f64 + plus;
    let mut by_load = BTreeSet::from_iter((0..count).map(|shard| (loads[shard] as u64, shard)));
    let mut dearest_first = Vec::from_iter(0..costs.len());
    dearest_first.sort_by_key(|&at| Reverse(costs[at]));
    for at in dearest_first {
        let owner = owners[at];
        let cost = costs[at] as f64;
        let &(_, lightest) = by_load.first().expect("there is a shard");
        if loads[owner] <= limit || loads[lightest] + cost >= loads[owner] {
            continue;
        }
        for (shard, change) in [(owner, -cost), (lightest, cost)] {
            by_load.remove(&(loads[shard] as u64, shard));
            loads[shard] += change;
            by_load.insert((loads[shard] as u64, shard));
        }
        owners[at] = lightest;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::fixtures::candidates;

    fn parse(text: &str, variables: &str) -> Result<(usize, usize), String> {
        let variable = |name: &str| {
            let mut pairs = variables.split(' ').filter_map(|pair| pair.split_once('='));
            pairs.find(|pair| pair.0 == name).map(|pair| pair.1.to_owned())
        };
        ShardChoice::parse(text, variable).map(|shard| (shard.index, shard.count))
    }

    #[test]
    fn each_scheduler_is_read_from_zero() {
        let slurm = "SLURM_ARRAY_TASK_ID=5 SLURM_ARRAY_TASK_MIN=1 SLURM_ARRAY_TASK_STEP=2 \
                     SLURM_ARRAY_TASK_COUNT=4";
        assert_eq!(parse("3/4", slurm), Ok((3, 4)));
        assert_eq!(parse("auto", slurm), Ok((2, 4)));
        let again = "SLURM_ARRAY_TASK_ID=2 SLURM_ARRAY_TASK_COUNT=2 SLURM_ARRAY_TASK_STEP=2";
        assert_eq!(parse("auto/4", again), Ok((2, 4)));
        let refusal = parse("auto/4", &format!("{again} SLURM_ARRAY_TASK_MIN=2")).unwrap_err();
        assert!(refusal.contains("task 2 could be any shard"), "{refusal}");
        assert_eq!(parse("auto", "CI_NODE_INDEX=1 CI_NODE_TOTAL=3"), Ok((0, 3)));
        assert_eq!(parse("auto/8", "JOB_COMPLETION_INDEX=7"), Ok((7, 8)));
        assert_eq!(parse("auto/8", "SLURM_ARRAY_TASK_ID=5"), Ok((5, 8)));
        assert_eq!(parse("auto/8", "SLURM_ARRAY_TASK_ID=5 SLURM_ARRAY_TASK_STEP=0"), Ok((5, 8)));
        assert_eq!(parse("auto/8", "SLURM_ARRAY_TASK_ID=5 SLURM_ARRAY_TASK_MIN=3"), Ok((2, 8)));
        assert_eq!(parse("auto/8", "SLURM_ARRAY_TASK_ID=0 SLURM_ARRAY_TASK_MIN=3"), Ok((0, 8)));
        assert_eq!(parse("auto/8", "CI_NODE_INDEX=3"), Ok((2, 8)));
        assert_eq!(parse("auto/8", "CI_NODE_INDEX=0"), Ok((0, 8)));
        assert_eq!(parse(" 0 / 100000", ""), Ok((0, MOST_SHARDS)));
    }

    #[test]
    fn a_shard_that_cannot_be_is_refused_with_the_remedy() {
        for (text, variables, expected) in [
            ("4/4", "", "the last is 3/4"),
            ("0/0", "", "1 to 100000 shards"),
            ("one/4", "", "`one` is not a number"),
            ("2", "", "write 2/N"),
            ("0/100001", "", "1 to 100000 shards"),
            ("0/1/2", "", "`1/2` is not a number"),
            ("auto", "", "none is set"),
            ("auto", "JOB_COMPLETION_INDEX=0", "write auto/N"),
            ("auto", "CI_NODE_INDEX=x", "CI_NODE_INDEX is `x`"),
        ] {
            let message = parse(text, variables).unwrap_err();
            assert!(message.contains(expected), "{message}");
        }
    }

    #[test]
    fn mutants_change_shards_only_to_relieve_one_that_has_far_too_much() {
        let balanced = |mut owners: [usize; 4], seconds: [u64; 4]| {
            balance(&mut owners, &seconds.map(|it| it * 1_000_000), 2);
            owners
        };
        assert_eq!(balanced([0, 0, 0, 0], [1, 1, 1, 1]), [0, 0, 0, 0]);
        assert_eq!(balanced([0, 0, 1, 1], [60, 60, 50, 40]), [0, 0, 1, 1]);
        assert_eq!(balanced([0, 0, 0, 1], [20, 70, 40, 10]), [0, 1, 0, 1]);
        assert_eq!(balanced([0, 0, 1, 1], [900, 20, 20, 20]), [0, 1, 1, 1]);
    }

    #[test]
    fn an_untimed_mutant_costs_the_mean() {
        let mut all = candidates("a.rs", 3);
        let mut timings = Timings::default();
        timings.mutant_seconds.insert(all[0].mutant.id.clone(), 1.0);
        timings.mutant_seconds.insert(all[1].mutant.id.clone(), 3.0);
        let open: Vec<_> = all.iter_mut().collect();
        assert_eq!(costs(&open, Some(&timings)), [1_000_000, 3_000_000, 2_000_000]);
        assert_eq!(costs(&open, None), [1, 1, 1]);
    }
}
