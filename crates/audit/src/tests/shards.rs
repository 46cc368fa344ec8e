//! Shards, from the division to the merged folder.

use expect_test::expect;
use redden_model::{Report, Timings, UntriedCause};

use super::fake_project::{FakeProject, findings};
use super::script::*;
use crate::commands::merge::{Merged, merge};
use crate::{Results, ShardChoice, read_report, read_timings};

fn fake_project() -> FakeProject {
    let lib = "// redden: skip\nfn f() { a > 1; a > 2; a > 3; }\n#[test] fn t() {}";
    let mut fake = FakeProject::new("boundary", lib);
    fake.script = vec![(":12:", green("t"))];
    fake
}

fn shard(fake: &mut FakeProject, part: &str) -> Report {
    fake.request.shard = Some(ShardChoice::parse(part, |_| None).unwrap());
    fake.run()
}

fn store(fake: &FakeProject, name: &str, report: &Report) -> camino::Utf8PathBuf {
    let results = Results::create(fake.root().join(name)).unwrap();
    let timings = serde_json::to_string(&Timings { launches: 2, ..Timings::default() }).unwrap();
    let files = [("report.json", report.to_json()), ("timings.json", format!("\u{feff}{timings}"))];
    results.write(files.map(|(name, text)| (name.into(), text))).unwrap();
    results.folder().to_owned()
}

#[test]
fn the_folders_of_all_shards_merge_into_the_whole() {
    let mut fake = fake_project();
    let whole = fake.run();
    let [mut zero, one] = ["0/2", "1/2"].map(|part| shard(&mut fake, part));
    assert_eq!(zero.mutants[0].judgement.verdict.words(), ("untried", "other-shard"));
    assert!(zero.to_json().contains("\"shard 1/2\""));
    zero.mutants[0].old = true;
    zero.tests = Vec::new();
    let folders = [store(&fake, "0", &zero), fake.root().join("absent"), store(&fake, "1", &one)];
    let Merged { report: merged, timings, .. } = merge(&folders).unwrap();
    assert_eq!((&merged, timings.launches), (&whole, 4));
    let Merged { report: merged, timings, .. } =
        merge(&[0, 2].map(|at| folders[at].join("report.json"))).unwrap();
    assert_eq!((merged, timings.launches), (whole, 0));
    expect![[r#"
        blocker shard-missing: shard 0/2 ()
          Shard 0/2 is missing.
          Its mutants are untried, and any of them may be a survivor.
          Run `cargo redden --shard 0/2`, and merge again.
        major skip-malformed: src/lib.rs (src/lib.rs:1)
          This comment skips nothing: it gives no reason after `--`.
          The mutants that it was meant for are judged.
          Write `// redden: skip [MUTATOR] -- reason`.
    "#]]
    .assert_eq(&findings(&merge(&folders[1..]).unwrap().report));
    expect!["none of the folders holds a report.json; name each shard's -o"]
        .assert_eq(&merge(&folders[1..2]).unwrap_err().to_string());
}

#[test]
fn of_two_tries_at_a_shard_the_one_with_more_verdicts_counts_and_else_the_later() {
    let mut fake = fake_project();
    let mut tried = |name, script| {
        fake.script = script;
        let report = Report { reused: Some(1), ..shard(&mut fake, "0/1") };
        store(&fake, name, &report)
    };
    let killed = tried("killed", Vec::new());
    let survived = tried("survived", vec![("", green("t"))]);
    let flaky = tried("flaky", vec![("", inconclusive(redden_model::InconclusiveCause::Flaky))]);
    let cut = tried("cut", vec![("", untried(redden_model::UntriedCause::Budget))]);
    let merged = merge(&[killed, survived, flaky, cut]).unwrap().report;
    assert_eq!((merged.summary.survived, merged.reused), (3, Some(1)));
}

#[test]
fn all_that_can_change_a_verdict_tells_shards_apart() {
    let first = shard(&mut fake_project(), "0/2");
    let refusal = |change: fn(&mut FakeProject) -> &mut FakeProject| {
        let mut fake = fake_project();
        let second = shard(change(&mut fake), "1/2");
        let merged = merge(&[store(&fake, "0", &first), store(&fake, "1", &second)]);
        merged.err().map(|it| it.to_string().split(['\n', ';']).next().unwrap().to_owned())
    };
    let differs = |change, what: &str| assert!(refusal(change).unwrap().ends_with(what), "{what}");
    differs(|it| it.write("other/Cargo.toml", "#"), "different sources or lock files");
    differs(|it| it.write("tests/a.rs", ""), "different sources or lock files");
    differs(|it| it.write("Cargo.lock", "# Another."), "different sources or lock files");
    differs(|it| it.set("all-features = true"), "different settings or versions of redden");
    differs(|it| it.set("exclude-names = [':12:']"), "different mutators or filters");
    differs(|it| it.set("sample = 2"), "different samples or --timings");
    assert_eq!(refusal(|it| it.set("jobs = 1\nbudget = '1h'")), None);
}

#[test]
fn a_gate_cannot_be_sharded() {
    let mut fake = fake_project();
    fake.sharded().write("SPEC.md", "- AA-01: a");
    let refusals = [
        fake.refusal(|audit| audit.inspect("f")),
        fake.refusal(|audit| audit.spec(&["SPEC.md".into()])),
    ];
    assert!(refusals.iter().all(|it| it.contains("can be sharded")), "{refusals:?}");
    expect!["only `run` and `list` can be sharded; bound this command with --budget or --sample"]
        .assert_eq(&fake.refusal(|audit| audit.weak_tests()));
}

#[test]
fn results_that_are_missing_damaged_or_unwritable_are_named() {
    let mut fake = fake_project();
    fake.write("out/report.json", "[").write("out/timings.json", "1");
    let said = |error: Option<crate::Error>| {
        error.unwrap().to_string().replace(fake.root().as_str(), "ROOT")
    };
    let out = fake.root().join("out");
    expect!["there is no report.json at ROOT; `cargo redden` writes one"]
        .assert_eq(&said(read_report(fake.root()).err()));
    assert!(said(read_report(&out).err()).starts_with("ROOT/out/report.json: it is not a whole"));
    assert!(said(read_timings(&out).err()).starts_with("ROOT/out/timings.json: it is not a"));
    let out = fake.root().join("other-out");
    let results = Results::create(out.clone()).unwrap();
    results.write([("diff/1.diff".into(), String::new())]).unwrap();
    let under_a_file = results.write([("diff/1.diff/b".into(), String::new())]);
    assert!(said(under_a_file.err()).starts_with("cannot write ROOT/other-out/diff/1.diff/b: "));
    results.clear("diff").unwrap();
    assert!(!out.join("diff").exists());
}

#[test]
fn a_list_is_of_one_shard_and_tells_of_each_finding() {
    let mut fake = fake_project();
    let listed = fake.sharded().write("src/a.rs", "// redden: skip").audit(|audit| audit.list());
    let is_its_own = |id: &str| u64::from_str_radix(id, 16).unwrap().is_multiple_of(2);
    for candidate in listed.unwrap() {
        assert_eq!(candidate.verdict.is_none(), is_its_own(candidate.mutant.id.as_str()));
    }
    assert_eq!(fake.notes.lock().unwrap().len(), 2);
}

#[test]
fn a_folder_without_a_report_or_without_timings_adds_nothing() {
    let mut fake = fake_project();
    let report = shard(&mut fake, "0/1").to_json();
    fake.write("idle/log", "").write("untimed/report.json", &report);
    let Merged { report: merged, timings, .. } =
        merge(&["idle", "untimed"].map(|it| fake.root().join(it))).unwrap();
    assert_eq!((merged.complete, timings.launches), (true, 0));
}

#[test]
fn the_digest_of_the_settings_follows_all_that_can_change_a_verdict() {
    let accepted = "[[accepted]]\nid = '01'\nname = 'n'\nfile = 'a.rs'\nkind = 'equivalent'\n\
                    reason = 'r'\nguard = 't'\nfunction-digest = 'f'\nguard-digest = 'g'";
    let mut fake = fake_project();
    let digest = |fake: &mut FakeProject| shard(fake, "0/2").shard.unwrap().settings;
    let mut seen = vec![digest(&mut fake)];
    assert_eq!(digest(fake.set("jobs = 7")), seen[0]);
    for setting in ["all-features = true", "timeout = '9s'", "write-limit = '9GiB'"] {
        let changed = digest(fake.set(setting));
        assert!(!seen.contains(&changed), "{setting}");
        seen.push(changed);
    }
    assert!(!seen.contains(&digest(fake.write("redden-accepted.toml", accepted))));
}

#[test]
fn in_a_merge_a_new_survivor_that_gets_no_verdict_stays_new_until_it_is_accepted() {
    let mut fake = fake_project();
    let mut earlier = fake.run();
    earlier.ratchet = Some(Default::default());
    let new_survivors = |fake: &mut FakeProject| {
        let script = std::mem::replace(&mut fake.script, vec![("", untried(UntriedCause::Budget))]);
        let report = shard(fake, "0/1");
        fake.script = script;
        let folders = [store(fake, "redden.out", &report)];
        let merged = crate::merge_shards(&folders, Some(&earlier), None, folders[0].clone());
        merged.unwrap().report.new_survivors()
    };
    assert_eq!(new_survivors(&mut fake), 1);
    assert_eq!(new_survivors(fake.accept(":12:", None)), 0);
}
