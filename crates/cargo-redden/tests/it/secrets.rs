//! No command leaves a secret in what it writes, however it ends.

use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use walkdir::WalkDir;

use crate::project::{Project, REDDEN, Ran, wait_until};

const IN_A_VARIABLE: &str = "variable-5d21c0de";
const IN_A_VARIABLE_THAT_NOTHING_READS: &str = "unread marker";
const IN_GIT: &str = "git-header-83f1aa07";
const IN_A_REMOTE: &str = "git-login-6b90e412";
const IN_AN_IGNORED_FILE: &str = "ignored-file-c47e19b3";
const IN_IGNORED_CODE: &str = "ignored-code-0a8d72f5";
const MARKERS: [&str; 6] = [
    IN_A_VARIABLE,
    IN_A_VARIABLE_THAT_NOTHING_READS,
    IN_GIT,
    IN_A_REMOTE,
    IN_AN_IGNORED_FILE,
    IN_IGNORED_CODE,
];

/// Its test prints every secret when it is red, and its build compiles three of them in.
const LIBRARY: &str = r#"mod local;

/// @invariant INV-01: a header is the scheme and the secrets
pub fn header(secrets: &str) -> String {
    format!("Bearer {secrets}")
}

pub fn untested_key() -> String {
    format!("{} {}", env!("DEPLOY_TOKEN"), local::password())
}

#[test]
fn inv_01_sends_the_secrets() {
    if let Ok(file) = std::env::var("TELL_AND_WAIT") {
        std::fs::write(file, "").unwrap();
        std::thread::sleep(std::time::Duration::from_secs(600));
    }
    let read = |file| std::fs::read_to_string(file).unwrap();
    let variable = std::env::var("DEPLOY_TOKEN").unwrap();
    let secrets = [variable, read(".env"), read(".git/config"), include_str!("../.env").into()];
    std::fs::write("left-by-a-test", secrets.concat()).unwrap();
    assert_eq!(header(&secrets.concat()), "Bearer ".to_owned() + &secrets.concat());
}
"#;

const PYTHON_TEST: &str = r#"import os, unittest
from login import bearer

class Login(unittest.TestCase):
    def test_header(self):
        self.maxDiff = None
        secrets = os.environ["DEPLOY_TOKEN"] + open(".env").read() + open(".git/config").read()
        self.assertEqual(bearer(secrets), "Bearer " + secrets)
"#;

const SETTINGS: &str = r#"mutators = ["body"]
writable = ["../told"]

[[suite]]
language = "python"
files = ["login.py"]
command = ["python3", "-m", "unittest"]
"#;

const CASES: &str = r#"[[case]]
name = "scheme"
file = "src/lib.rs"
original = "Bearer {secrets}"
replacement = "{secrets}"
expect = "assertion"
"#;

fn planted() -> Project {
    let project = Project::with_lib(&LIBRARY.replace("\"Bearer {secrets}", "\"{secrets}"));
    let local = format!(
        "const PASSWORD: &str = {IN_IGNORED_CODE:?};\npub fn password() -> String {{ PASSWORD.into() }}\n"
    );
    project
        .write(".gitignore", ".env\nsrc/local.rs\nCargo.lock\n")
        .write(".env", &format!("PLANTED={IN_AN_IGNORED_FILE}\n"))
        .write("src/local.rs", &local)
        .write("login.py", "def bearer(secrets):\n    return \"Bearer \" + secrets\n")
        .write("test_login.py", PYTHON_TEST)
        .write("redden.toml", SETTINGS)
        .write("redden-cases.toml", CASES)
        .write("SPEC.md", "- INV-01: `header` starts with the scheme.\n");
    project.git("init -q").git("add -A").git("commit -qm base");
    project.git(&format!("config http.https://git.example.invalid/.extraheader {IN_GIT}"));
    project.git(&format!("remote add origin https://job:{IN_A_REMOTE}@git.example.invalid/a"));
    project.write("src/lib.rs", LIBRARY).git("add -A");
    for folder in ["temp", "told"] {
        fs_err::create_dir(project.scratch.path().join(folder)).unwrap();
    }
    project
}

fn command(project: &Project, args: &str) -> Command {
    let mut command = project.command("env");
    // A test runner may have started this process with some signals ignored.
    command.args(["--default-signal", REDDEN]).args(args.split(' '));
    command.env("DEPLOY_TOKEN", IN_A_VARIABLE).env("UNRELATED", IN_A_VARIABLE_THAT_NOTHING_READS);
    command.env("TMPDIR", project.scratch.path().join("temp")).env("REDDEN_LOG", "debug");
    command
}

/// Its output goes to a file that is searched like all the rest.
fn start(project: &Project, mut command: Command) -> Child {
    let printed = std::fs::File::create(project.scratch.path().join("printed")).unwrap();
    command.stdin(Stdio::piped()).stdout(printed.try_clone().unwrap()).stderr(printed);
    let is_server = command.get_args().any(|word| word == "mcp");
    let mut child = command.spawn().unwrap();
    if is_server {
        let requests = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"audit","arguments":{}}}
"#;
        child.stdin.as_mut().unwrap().write_all(requests.as_bytes()).unwrap();
    }
    child
}

fn printed(project: &Project) -> String {
    fs_err::read_to_string(project.scratch.path().join("printed")).unwrap()
}

/// Each marker that is in a file other than the one that it was planted in, with that file.
fn leaks(project: &Project) -> Vec<String> {
    let planted = [".env", ".git/config", "src/local.rs"].map(|name| project.root.join(name));
    let markers = regex::bytes::Regex::new(&MARKERS.join("|")).unwrap();
    let mut leaks = Vec::new();
    for entry in WalkDir::new(project.scratch.path()).into_iter().flatten() {
        let path: &Path = entry.path();
        if entry.file_type().is_file() && !planted.iter().any(|it| it == path) {
            let bytes = std::fs::read(path).unwrap_or_default();
            let found = markers.find(&bytes).map(|it| String::from_utf8_lossy(it.as_bytes()));
            leaks.extend(found.map(|marker| format!("{marker} in {}", path.display())));
        }
    }
    leaks
}

#[track_caller]
fn run_and_search(project: &Project, args: &str, code: i32) {
    let status = start(project, command(project, args)).wait().unwrap();
    assert_eq!(status.code(), Some(code), "{args}: {}", printed(project));
    assert_eq!(leaks(project), [""; 0], "after `{args}`");
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn no_command_leaves_a_secret_however_it_ends() {
    let project = planted();
    run_and_search(&project, "run --mutants-out", 2);
    assert_eq!(project.findings(), ["file-ignored src/local.rs"]);
    for file in ["src/lib.rs", "login.py"] {
        let mutants = project.report().mutants;
        let of_file = mutants.iter().filter(|it| it.mutant.file == file);
        let mut kills = of_file.flat_map(|it| it.judgement.verdict.kills());
        assert!(
            kills.any(|kill| kill.message.contains("Bearer ***")),
            "no red of {file} is masked"
        );
    }
    let survivor = project.entry("untested_key -> String with String::new()").mutant.id;
    let killed = project.entry("header -> String with String::new()").mutant.id;
    for format in
        ["terminal", "short", "html", "markdown", "github", "sarif", "junit", "stryker", "json"]
    {
        run_and_search(&project, &format!("report --format {format}"), 0);
    }
    let show = format!("show {killed}");
    let quick = [&show, "list --json --diff", "mutators", "completions bash"];
    for args in quick {
        run_and_search(&project, args, 0);
    }
    let replay = format!("replay {survivor}");
    let accept = format!("accept {survivor} --kind known-gap --reason untested");
    let with_tests = [
        (replay.as_str(), 2),
        (accept.as_str(), 0),
        ("settle", 2),
        ("run --engine plain", 2),
        ("run --shard 0/1 -o shard", 2),
        ("verify --base HEAD", 0),
        ("verify --staged", 0),
        ("tests", 0),
        ("cases", 0),
        ("spec SPEC.md", 0),
        ("inspect header", 0),
        ("doctor", 0),
    ];
    for (args, code) in with_tests {
        run_and_search(&project, args, code);
    }
    run_and_search(&project, "merge shard -o merged", 2);
    let mut server = start(&project, command(&project, "mcp --fresh"));
    wait_until("the server has answered", || printed(&project).contains(r#""id":2"#));
    assert_eq!(leaks(&project), [""; 0], "while the server waits for its next call");
    server.wait().unwrap();

    fs_err::remove_file(project.root.join("redden-accepted.toml")).unwrap();
    for args in with_tests.iter().map(|(args, _)| *args).chain(["mcp"]) {
        for signal in [Signal::INT, Signal::TERM, Signal::HUP, Signal::QUIT, Signal::KILL] {
            end_and_search(&project, args, signal);
        }
    }

    fs_err::remove_file(project.root.join("redden.toml")).unwrap();
    fs_err::remove_file(project.root.join("Cargo.toml")).unwrap();
    run_and_search(&project, "init", 0);
    run_and_search(&project, "clean", 0);
    let temp = fs_err::read_dir(project.scratch.path().join("temp")).unwrap();
    assert_eq!(Vec::from_iter(temp.map(|it| it.unwrap().path())), Vec::<std::path::PathBuf>::new());
}

/// Sends the signal while a test is running, when the copy and the build hold every secret.
fn end_and_search(project: &Project, args: &str, signal: Signal) {
    let told = project.scratch.path().join("told/running");
    let mut command = command(project, args);
    command.env("TELL_AND_WAIT", &told);
    let mut child = start(project, command);
    wait_until(&format!("`{args}` runs a test"), || told.exists());
    fs_err::remove_file(told).unwrap();
    if signal == Signal::KILL {
        assert_ne!(leaks(project), [""; 0], "the search misses the secrets of a running `{args}`");
    }
    kill_process(Pid::from_child(&child), signal).unwrap();
    let status = child.wait().unwrap();
    if signal == Signal::KILL {
        Ran::from(self::command(project, "list").output().unwrap()).exits(0);
    } else {
        assert_eq!(status.code(), Some(130), "`{args}` after {signal:?}: {}", printed(project));
    }
    assert_eq!(leaks(project), [""; 0], "after {signal:?} has ended `{args}`");
}

#[test]
fn taking_ignored_files_out_of_the_cache_costs_no_build() {
    let project = Project::with_lib(crate::project::ADULT);
    let count = project.scratch.path().join("builds");
    let script = format!(
        r#"fn main() {{
            for path in ["assets", ".git/HEAD", ".git/refs"] {{
                println!("cargo:rerun-if-changed={{path}}");
            }}
            let before = std::fs::read_to_string({count:?}).unwrap_or_default();
            std::fs::write({count:?}, before + "+").unwrap();
        }}"#
    );
    project.write("build.rs", &script).write(".gitignore", "*.bin\n");
    project.write("assets/small.bin", "1").write("assets/large.bin", &"1".repeat(1 << 20));
    project.git("init -q").git("add -A").git("commit -qm base");
    let builds_after_a_run = || {
        project.redden("--fresh --recheck 0 --mutators boundary").exits(2);
        project.read("../builds")
    };
    assert_eq!([builds_after_a_run(), builds_after_a_run()], ["+", "+"]);
    project.write("assets/small.bin", "2");
    assert_eq!(builds_after_a_run(), "++");
}

#[test]
fn a_secret_number_that_the_code_compares_is_not_kept() {
    const PIN: &str = "48213377";
    let code = "pub fn is_set(pin: u64) -> bool {\n    pin > 0\n}\n\
        #[test]\nfn reads_it() {\n    \
        assert!(is_set(std::env::var(\"API_KEY\").unwrap().parse().unwrap()));\n}\n\
        #[test]\nfn other() {}\n";
    let project = Project::with_lib(code);
    let mut command = project.command(REDDEN);
    command.args(["--mutators", "boundary", "--recheck", "0"]).env("API_KEY", PIN);
    Ran::from(command.output().unwrap()).exits(2).says("closest at *** > 0");
    let scratch = project.root.parent().unwrap();
    let stored = WalkDir::new(scratch).into_iter().flatten().map(walkdir::DirEntry::into_path);
    let is_json = |path: &Path| path.extension().is_some_and(|it| it == "json" || it == "jsonl");
    for path in stored.filter(|path| is_json(path)) {
        assert!(!std::fs::read_to_string(&path).unwrap().contains(PIN), "{}", path.display());
    }
}
