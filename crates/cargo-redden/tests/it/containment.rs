//! Flaky tests, signals, a full disk, and mutants that do harm.

use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process, test_kill_process};

use crate::project::{ADULT, Project, REDDEN, Ran, wait_until};

/// A project whose tests may write to `shared`, a folder beside it that `SHARED` names in the code.
fn sharing(code: &str) -> Project {
    let project = Project::with_lib("");
    let shared = project.scratch.path().join("shared");
    fs_err::create_dir(&shared).unwrap();
    project.write("src/lib.rs", &format!("{code}\n#[cfg(test)]\nconst SHARED: &str = {shared:?};"));
    project.write("redden.toml", &format!("mutators = ['operator']\nwritable = [{shared:?}]"));
    project
}

#[test]
fn a_flaky_test_kills_nothing_and_is_named() {
    let project = sharing(
        "pub fn sum(a: u8) -> u8 { a + 1 }\npub fn rest(a: u8) -> u8 { a % 4 }\n\
         #[test] fn steady() { assert_eq!(rest(7), 3); }\n\
         #[test] fn fickle() {
            let runs = std::fs::read_dir(SHARED).unwrap().count();
            std::fs::write(format!(\"{SHARED}/{runs}\"), \"\").unwrap();
            let _ = (sum(1), rest(7));
            assert!(runs < 2 || runs % 3 == 1);
         }",
    );
    project.redden("-j 1").exits(5);
    assert_eq!(project.findings(), ["test-flaky fickle"]);
    assert_eq!(project.verdict("+ with -"), "inconclusive/flaky");
    assert_eq!(project.entry("% with /").judgement.verdict.kills()[0].test.as_str(), "steady");
}

/// Starts an audit, and returns when a mutant has started a grandchild in a session of its own.
fn stuck_audit() -> (Project, Child, Pid) {
    let project = sharing(
        "pub fn is_stuck(n: u8) -> bool { n == 1 }\n\
         #[test] fn waits() {
            if is_stuck(2) && !std::path::Path::new(SHARED).join(\"pid\").exists() {
                let script = format!(\"echo $$ > {SHARED}/new; mv {SHARED}/new {SHARED}/pid; exec sleep 600\");
                std::process::Command::new(\"setsid\").args([\"-w\", \"sh\", \"-c\", &script]).status().unwrap();
            }
         }",
    );
    let child = project
        .command(REDDEN)
        .args(["--timeout", "10m"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let file = project.scratch.path().join("shared/pid");
    wait_until("the mutant runs", || file.exists());
    let pid = Pid::from_raw(fs_err::read_to_string(file).unwrap().trim().parse().unwrap()).unwrap();
    (project, child, pid)
}

#[test]
fn an_interruption_ends_every_process_and_leaves_a_partial_report() {
    for signal in [Signal::INT, Signal::TERM] {
        let (project, child, grandchild) = stuck_audit();
        kill_process(Pid::from_child(&child), signal).unwrap();
        Ran::from(child.wait_with_output().unwrap()).exits(130).says("the run was interrupted");
        assert!(test_kill_process(grandchild).is_err(), "the grandchild lives");
        assert_eq!(project.verdict("== with !="), "untried/interrupted");
        assert!(!project.report().complete);
    }
}

#[test]
fn after_sigkill_nothing_is_left_and_the_next_run_works() {
    let (project, mut child, grandchild) = stuck_audit();
    child.kill().unwrap();
    child.wait().unwrap();
    wait_until("the grandchild has ended", || test_kill_process(grandchild).is_err());
    assert!(!project.root.join("redden.out/report.json").exists());
    project.redden("").exits(2);
}

#[test]
fn a_full_disk_is_named_and_spoils_nothing() {
    let project = Project::with_lib(ADULT);
    let script = r#"mkdir -p "$XDG_CACHE_HOME" out
        mount -t tmpfs -o size=600k none "$XDG_CACHE_HOME"; "$0"; echo "full cache: $?"
        mount -o remount,size=1g "$XDG_CACHE_HOME"; "$0"; echo "room again: $?"
        mount -t tmpfs -o size=12k none out; "$0" -o out; echo "full output: $? $(ls out)"
    "#;
    let ran = Ran::from(
        project.command("unshare").args(["-rm", "sh", "-c", script, REDDEN]).output().unwrap(),
    );
    let ran = ran.says("full cache: 1").says("that its disk has room").says("room again: 2");
    ran.says("cannot write out/report.json: No space left").says("full output: 1 CACHEDIR.TAG\n");
}

#[test]
fn two_runs_at_once_give_the_report_of_one() {
    let project = Project::with_lib(ADULT);
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| project.redden("--fresh").exits(2));
        }
    });
    let together = project.report();
    project.redden("--fresh").exits(2);
    assert_eq!(together, project.report());
    project.redden("clean").exits(0);
    project.redden("doctor").says("0 B in ");
}

#[test]
fn a_mutant_cannot_write_outside_its_copy_whoever_runs_it() {
    let project = sharing(
        "pub fn is_junk(n: u8) -> bool { n == 1 }\npub fn is_big(n: u8) -> bool { n > 1 }\n\
         #[test] fn tidies() {
            assert!(std::fs::read(\"fixture\").is_ok());
            if is_junk(2) {
                let _ = std::fs::remove_file(\"fixture\");
                let _ = std::fs::write(\"link\", \"spoilt\");
                let _ = std::fs::remove_file(format!(\"{SHARED}/../precious\"));
            }
            is_big(2);
         }",
    );
    project.write("fixture", "").write("../precious", "mine");
    std::os::unix::fs::symlink(project.scratch.path().join("precious"), project.root.join("link"))
        .unwrap();
    let as_user = ["--map-user=1000", "--map-group=1000", REDDEN, "--fresh"];
    for ran in
        [project.redden(""), project.command("unshare").args(as_user).output().unwrap().into()]
    {
        ran.exits(2).says("0 killed-by-test, 0 killed-by-compiler, 4 survived");
        assert_eq!([project.read("../precious"), project.read("fixture")], ["mine", ""]);
    }
}

#[test]
fn a_baseline_that_writes_elsewhere_is_told_the_setting() {
    let project = sharing(&format!(
        "{ADULT}#[test] fn logs() {{ std::fs::write(format!(\"{{SHARED}}/log\"), \"\").unwrap(); }}"
    ));
    project.redden("--no-config").exits(4).says("Permission denied").says("`writable = [");
}

#[test]
fn a_mutant_that_fills_memory_slowly_is_no_hang() {
    let project = Project::with_lib(
        "pub fn chunks(n: usize) -> usize { n % 1000 }\n\
         #[test] fn fills() {
            let mut kept = Vec::new();
            for _ in 0..chunks(1000) {
                kept.push(vec![1u8; 40 << 20]);
                let begun = std::time::Instant::now();
                while begun.elapsed().as_millis() < 400 {}
            }
         }",
    );
    project.redden("-F %.with.[+] --memory-limit 500MiB").exits(0);
    assert_eq!(project.verdict("% with +"), "killed-by-test/memory");
}

#[test]
fn a_mutant_that_runs_while_building_is_confined_even_if_the_build_needs_more_room() {
    let project = Project::with_lib("pub mod junk;\n#[test] fn builds() {}");
    let precious = project.scratch.path().join("precious");
    let log = project.scratch.path().join("log");
    project
        .write("src/junk.rs", "pub fn is_junk(n: u8) -> bool { n == 1 }")
        .write("../precious", "mine");
    let script = |body: &str| {
        project.write(
            "build.rs",
            &format!("#[path = \"src/junk.rs\"] mod junk;\nfn main() {{ {body} }}"),
        );
        project.redden("--mutators operator")
    };
    script(&format!("if junk::is_junk(2) {{ std::fs::remove_file({precious:?}).unwrap() }}"))
        .exits(5);
    assert_eq!(project.verdict("== with !="), "inconclusive/wrong-reason");
    assert_eq!(project.read("../precious"), "mine");
    let logs_and_harms = format!(
        "std::fs::write({log:?}, \"\").ok().unwrap();
         if junk::is_junk(2) {{ std::fs::remove_file({precious:?}).unwrap() }}"
    );
    script(&logs_and_harms).exits(5);
    assert!(project.read("redden.out/report.json").contains("so its build is confined"));
    assert_eq!(project.read("../precious"), "mine");
}

#[test]
fn past_its_limit_the_cache_keeps_nothing() {
    let project = Project::with_lib(ADULT);
    project.redden("").exits(2);
    assert!(!project.redden("doctor").said.contains("0 B in "));
    project.write("redden.toml", "cache-limit = '1KiB'").redden("").exits(2);
    let cache = fs_err::read_dir(project.scratch.path().join("the cache/redden")).unwrap();
    assert_eq!(cache.flatten().filter(|it| it.path().is_dir()).count(), 0);
}

#[test]
fn a_deadlock_is_told_from_a_long_wait() {
    let project = Project::with_lib(
        "pub fn is_sent(n: u8) -> bool { n == 1 }\npub fn is_late(n: u8) -> bool { n != 1 }\n\
         #[test] fn receives() {
            let (sender, receiver) = std::sync::mpsc::channel();
            let kept = sender.clone();
            std::thread::spawn(move || {
                if is_late(1) { std::thread::park_timeout(std::time::Duration::from_secs(1)) }
                is_sent(1).then(|| sender.send(()))
            });
            receiver.recv().unwrap();
            drop(kept);
         }",
    );
    project.redden("--mutators operator").exits(2);
    let verdict = project.entry("== with !=").judgement.verdict;
    assert_eq!(verdict.kills()[0].message, "all its threads wait for each other");
    assert_eq!(project.verdict("!= with =="), "survived/unnoticed");
}
