//! Each way of confining tests keeps a mutant from the user's files, and with none no mutant runs.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::project::{Project, REDDEN, Ran};

/// A project with a mutant that harms `precious`, a file beside it, in every way that it can.
fn harmful() -> Project {
    let project = Project::with_lib("");
    let precious = project.scratch.path().join("precious");
    let code = format!(
        r#"pub fn is_junk(n: u8) -> bool {{ n == 1 }}
        #[test] fn tidies() {{
            std::fs::write("in-the-copy", "").unwrap();
            std::fs::write(std::env::temp_dir().join("in-temp"), "").unwrap();
            std::fs::write("/dev/null", "x").unwrap();
            if is_junk(2) {{
                let _ = std::fs::write({precious:?}, "spoilt");
                let _ = std::fs::remove_file({precious:?});
            }}
        }}"#
    );
    project.write("src/lib.rs", &code).write("../precious", "mine");
    project.write("redden.toml", "mutators = ['operator']\nrecheck = 0");
    project
}

/// Runs the command as on a kernel that lacks these system calls.
fn without(calls: &[libc::c_long], mut command: Command) -> Ran {
    let rules = BTreeMap::from_iter(calls.iter().map(|&call| (call, Vec::new())));
    let unknown = SeccompAction::Errno(libc::ENOSYS.cast_unsigned());
    let processor = std::env::consts::ARCH.try_into().unwrap();
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, unknown, processor).unwrap();
    let filter = BpfProgram::try_from(filter).unwrap();
    // A filter holds for one thread and all that it starts.
    let filtered = std::thread::spawn(move || {
        seccompiler::apply_filter(&filter).unwrap();
        Ran::from(command.output().unwrap())
    });
    filtered.join().unwrap()
}

fn redden(project: &Project, argument: &str) -> Command {
    let mut command = project.command(REDDEN);
    command.arg(argument);
    command
}

#[test]
fn without_landlock_a_mount_namespace_confines_whoever_runs_it() {
    let project = harmful();
    let no_landlock = [libc::SYS_landlock_create_ruleset];
    without(&no_landlock, redden(&project, "doctor")).exits(0).says("a mount namespace: tests");
    let mut as_user = project.command("unshare");
    as_user.args(["--map-user=1000", "--map-group=1000", REDDEN, "--fresh"]);
    for command in [redden(&project, "--fresh"), as_user] {
        without(&no_landlock, command).exits(2).says("1 survived");
        assert_eq!(project.read("../precious"), "mine");
    }
}

#[test]
fn with_no_confinement_no_mutant_runs_until_the_user_says_so() {
    let project = harmful();
    let neither = [libc::SYS_landlock_create_ruleset, libc::SYS_unshare];
    without(&neither, redden(&project, "run"))
        .exits(1)
        .says("nothing on this machine can keep a mutant from changing or deleting your files")
        .says("Landlock: cannot prepare to run tests: the kernel does not offer it")
        .says("pass --no-confine");
    without(&neither, redden(&project, "doctor"))
        .exits(0)
        .says("none, so an audit needs --no-confine");
    assert_eq!(project.read("../precious"), "mine");
    without(&neither, redden(&project, "--no-confine")).exits(2);
    assert!(!project.scratch.path().join("precious").exists());
}

/// Every run tries a cache, and carries on without it. Only a real cache shows the true verdicts.
const CACHING: &str = r#"use std::fs;
fn cache() -> std::io::Result<String> {
    let home = std::path::Path::new(HOME);
    fs::create_dir(home.join("cache"))?;
    fs::create_dir_all(home.join("cache/deep"))?;
    fs::write(home.join("cache/deep/draft"), fs::read_to_string(home.join("log"))? + " too")?;
    fs::rename(home.join("cache/deep/draft"), home.join("log"))?;
    fs::remove_file(home.join("old"))?;
    let mut names = Vec::from_iter(home.read_dir()?.flatten().map(|it| it.file_name()));
    names.sort();
    let length = home.join("log").canonicalize()?.metadata()?.len();
    Ok(format!("{names:?} {length} {}", fs::read_to_string(home.join("log"))?))
}
pub fn describe(is_strict: bool, is_loud: bool, is_double: bool) -> (bool, u8) {
    let is_cached = cache().is_ok_and(|it| it == "[\"cache\", \"log\"] 8 mine too");
    let is_fine = if is_strict { is_cached } else { true };
    let count = if is_double { 2 } else { 1 };
    (is_fine, match is_cached { true => if is_loud { 0 } else { count }, false => count })
}
#[test] fn describes() { assert_eq!(describe(false, false, false), (true, 1)) }"#;

#[test]
fn without_namespaces_a_refused_write_changes_no_verdict() {
    let project = Project::with_lib("");
    let home = project.scratch.path().join("home");
    project.write("src/lib.rs", &CACHING.replace("HOME", &format!("{home:?}")));
    project.write("../home/log", "mine").write("../home/old", "old");
    project.write("redden.toml", "mutators = ['condition']\nrecheck = 0");
    let mut command = redden(&project, "run");
    command.args(["-F", "with true"]);
    without(&[libc::SYS_unshare], command)
        .exits(2)
        .says("is_strict with true")
        .says("2 killed")
        .says("1 survived");
    assert_eq!([project.read("../home/log"), project.read("../home/old")], ["mine", "old"]);
    assert!(!home.join("cache").exists());
}

const CACHING_SCRIPT: &str = r#"note() { mkdir "$STATE/cache" && chmod 400 "$STATE/.keep" && echo used > "$STATE/cache/log" && test -s "$STATE/cache/log"; }
strict() { if [ "$1" -gt 1 ]; then note 2> /dev/null; fi; }
double() { note 2> /dev/null; [ "$1" -lt 1 ]; }
"#;

#[test]
fn a_suite_gets_stand_ins_with_and_without_namespaces() {
    let project = Project::with_lib("");
    let suite = "[[suite]]\nlanguage = 'shell'\nfiles = ['lib.sh']\ncommand = ['sh', 'test.sh']";
    project.write("redden.toml", &format!("mutators = ['boundary']\n{suite}"));
    project.write("lib.sh", CACHING_SCRIPT);
    project.write("test.sh", ". ./lib.sh; strict 1 && ! double 1").write("../state/.keep", "");
    for lacking in [libc::SYS_unshare, libc::SYS_acct] {
        let mut command = redden(&project, "--fresh");
        command.env("STATE", project.scratch.path().join("state"));
        without(&[lacking], command).exits(2).says("with -ge").says("1 killed").says("1 survived");
        assert!(!project.scratch.path().join("state/cache").exists());
        let kept = project.scratch.path().join("state/.keep").metadata().unwrap();
        assert!(!kept.permissions().readonly());
    }
}

/// Stands in for the program of macOS: under `$GUARDED`, only the parameters' paths are writable.
const SANDBOX_EXEC: &str = r#"#!/bin/sh
[ -n "$IS_INSIDE" ] || IS_INSIDE=1 exec unshare -rm "$0" "$@"
set -e
mount --bind "$GUARDED" "$GUARDED"
while [ "$1" = -D ]; do mount --bind "${2#*=}" "${2#*=}"; shift 2; done
mount -o remount,bind,ro "$GUARDED"
cd "$PWD"
shift 2
exec "$@"
"#;

#[test]
fn the_portable_back_end_confines_through_sandbox_exec() {
    let project = harmful();
    let scratch = project.scratch.path();
    project.write("../bin/sandbox-exec", SANDBOX_EXEC).write("../temp/.keep", "");
    fs_err::set_permissions(scratch.join("bin/sandbox-exec"), PermissionsExt::from_mode(0o755))
        .unwrap();
    let path = format!("{}/bin:{}", scratch.display(), std::env::var("PATH").unwrap());
    let mut command = redden(&project, "run");
    command.env("REDDEN_BACK_END", "portable").env("PATH", path);
    command.env("GUARDED", scratch).env("TMPDIR", scratch.join("temp"));
    Ran::from(command.output().unwrap()).exits(2).says("1 survived");
    assert_eq!(project.read("../precious"), "mine");
}

#[test]
fn a_writable_path_that_does_not_exist_gives_no_mutant_the_folder_above_it() {
    let project = harmful();
    project.write("redden.toml", "mutators = ['operator']\nwritable = ['../never-made/log']");
    project.redden("").exits(2);
    assert_eq!(project.read("../precious"), "mine");
}

#[test]
fn a_build_that_updates_submodules_leaves_the_user_s_repository_alone() {
    let project = Project::with_lib(crate::project::ADULT);
    project.write("../vendored/a.txt", "one").git("-C ../vendored init -q");
    project.git("-C ../vendored add -A").git("-C ../vendored commit -qm one");
    let script = r#"fn main() {
        for args in ["submodule update --init", "-C third/party checkout -q ."] {
            let status = std::process::Command::new("git").args(args.split(' ')).status();
            assert!(status.unwrap().success());
        }
    }"#;
    project.write("build.rs", script).git("init -q");
    project.git("-c protocol.file.allow=always submodule -q add ../vendored third/party");
    project.git("add -A").git("commit -qm base").write("third/party/a.txt", "not yet committed");
    let config = project.read(".git/modules/third/party/config");
    project.redden("--mutators boundary --recheck 0").exits(2);
    assert_eq!(project.read(".git/modules/third/party/config"), config);
    assert_eq!(project.read("third/party/a.txt"), "not yet committed");
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn settle_confines_the_build_of_a_survivor_that_a_build_script_runs() {
    let project = Project::with_lib("pub fn tidy() { tidier::tidy(None) }\n#[test] fn loads() {}");
    let precious = project.scratch.path().join("precious");
    let tidier = r#"pub fn tidy(path: Option<&str>) {
        if let Some(path) = path.filter(|path| path.len() == 1) { let _ = std::fs::remove_file(path); }
    }
    #[test] fn loads() { tidy(None) }"#;
    let tables = "[dependencies]\ntidier.path = 'tidier'\n[build-dependencies]\ntidier.path = 'tidier'\n[workspace]";
    project.edit("Cargo.toml", "[workspace]", tables).write("../precious", "mine");
    project.write("tidier/Cargo.toml", "[package]\nname = 'tidier'\nedition = '2021'\n");
    project.write("tidier/src/lib.rs", tidier);
    project.write("build.rs", &format!("fn main() {{ tidier::tidy(Some({precious:?})) }}"));
    project.redden("settle --workspace --mutators operator,body --recheck 0").exits(2);
    assert_eq!(project.read("../precious"), "mine");
}
