//! What `settle` claims is true on another day and another machine, and holds no secret.

use redden_model::Settlement;

use crate::project::{Project, REDDEN, Ran};

const SECRET: &str = "made-up-value-7431";

/// Each function must have survivors, and all of them must be open with these words in the reason.
fn assert_open(project: &Project, expected: &[(&str, &str)]) {
    for (function, words) in expected {
        for settlement in settlements(project, function) {
            let is_expected =
                matches!(&settlement, Settlement::Open { reason } if reason.contains(words));
            assert!(is_expected, "{function} should be open since {words}: {settlement:?}");
        }
    }
}

fn assert_witnessed(project: &Project, functions: &[&str]) {
    for function in functions {
        let all = settlements(project, function);
        assert!(all.iter().any(|it| it.word() == "witness"), "{function}: {all:?}");
    }
}

fn settlements(project: &Project, function: &str) -> Vec<Settlement> {
    let report = project.report();
    let all = report.settlements();
    let own = report.mutants.iter().filter(|it| it.mutant.function == function);
    let found = Vec::from_iter(own.filter_map(|it| all.get(&it.mutant.id).cloned()));
    assert!(!found.is_empty(), "{function} has no survivor");
    found
}

/// Settles with a secret in the environment, and sees that no result holds it.
fn settle(project: &Project, mutators: &str) {
    let mut command = project.command(REDDEN);
    command.env("MY_SETTING", SECRET).args(["settle", "--recheck=0", "--mutators", mutators]);
    let said = Ran::from(command.output().unwrap()).exits(2).said;
    for text in
        ["report.json", "witnesses.patch"].map(|it| project.read(&format!("redden.out/{it}")))
    {
        assert!(!text.contains(SECRET), "{text}");
    }
    assert!(!said.contains(SECRET), "{said}");
}

fn assert_patch_is_green(project: &Project) {
    project.git("apply redden.out/witnesses.patch");
    for threads in ["1", "8"] {
        let mut cargo = project.command("cargo");
        cargo.args(["test", "--test", "witnesses"]).env("RUST_TEST_THREADS", threads);
        Ran::from(cargo.output().unwrap()).exits(0).says("0 failed");
    }
}

#[test]
fn a_call_that_reads_anything_besides_its_arguments_is_no_witness() {
    let project = Project::with_lib(
        r#"
        use std::io::IsTerminal;
        use std::sync::LazyLock;
        use std::time::{Instant, UNIX_EPOCH};
        use std::{env, fs, io, process, thread};
        extern "C" {
            fn time(into: *mut i64) -> i64;
            fn getuid() -> u32;
            fn getrandom(into: *mut u8, length: usize, flags: u32) -> isize;
        }
        static YEAR: LazyLock<u64> = LazyLock::new(|| UNIX_EPOCH.elapsed().unwrap().as_secs() / 31_557_600);
        static SETTING: LazyLock<String> = LazyLock::new(|| env::var("MY_SETTING").unwrap_or_default());
        pub fn cached_year(add: u8) -> u64 { *YEAR + u64::from(add) }
        pub fn is_quick() -> bool { Instant::now().elapsed().as_secs() < 9 }
        pub fn year_of_libc() -> i64 { (unsafe { time(std::ptr::null_mut()) }) / 31_557_600 }
        pub fn has_arguments() -> bool { env::args().len() > 1 }
        pub fn cached_setting(add: u8) -> String { format!("{}{add}", *SETTING) }
        pub fn has_variables() -> bool { env::vars().next().is_some() }
        pub fn is_temp_absolute() -> bool { env::temp_dir().is_absolute() }
        pub fn has_folder() -> bool { env::current_dir().is_ok() }
        pub fn has_path() -> bool { env::current_exe().is_ok() }
        pub fn is_first() -> bool { process::id() == 1 }
        pub fn is_root() -> bool { unsafe { getuid() == 0 } }
        pub fn has_cores() -> bool { thread::available_parallelism().is_ok() }
        pub fn is_terminal() -> bool { io::stdout().is_terminal() }
        pub fn has_input() -> bool { io::stdin().lines().next().is_some() }
        pub fn has_settings() -> bool { fs::exists(".env").unwrap_or(false) }
        pub fn key() -> String { fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/.env")).unwrap() }
        pub fn is_lucky() -> bool { let mut byte = 0; unsafe { getrandom(&mut byte, 1, 0) }; byte == 7 }
        pub fn or_setting(given: u8) -> u8 { if given > 9 { given } else { env::var("A").is_ok().into() } }
        pub fn in_thread(n: u8) -> u8 { thread::spawn(move || n / 2).join().unwrap() }
        #[test] fn loads() {}
        "#,
    );
    project.write(".gitignore", ".env\n").write(".env", SECRET);
    settle(&project, "body");
    assert_open(
        &project,
        &[
            ("cached_year", "reads the clock"),
            ("is_quick", "reads the clock"),
            ("year_of_libc", "reads the clock"),
            ("has_arguments", "reads the program's arguments"),
            ("cached_setting", "reads the environment"),
            ("has_variables", "reads the environment"),
            ("is_temp_absolute", "reads the environment"),
            ("has_folder", "its process or the machine"),
            ("has_path", "its process or the machine"),
            ("is_first", "its process or the machine"),
            ("is_root", "its process or the machine"),
            ("has_cores", "so its test could fail on another day or machine"),
            ("is_terminal", "its process or the machine"),
            ("has_input", "the standard input"),
            ("has_settings", "reads a file"),
            ("key", "so its test could fail on another day or machine"),
            ("is_lucky", "reads random numbers"),
        ],
    );
    assert_witnessed(&project, &["or_setting", "in_thread"]);
    assert_eq!(project.report().possible_bugs, []);
    assert_patch_is_green(&project);
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn a_result_that_does_not_repeat_is_no_witness_and_tests_that_share_state_take_turns() {
    let project = Project::with_lib(
        r#"
        use std::collections::HashSet;
        use std::sync::LazyLock;
        use std::sync::atomic::{AtomicU8, Ordering::SeqCst};
        static KEYS: LazyLock<HashSet<u8>> = LazyLock::new(|| [5, 6].into());
        static NEXT: AtomicU8 = AtomicU8::new(5);
        static LEVEL: AtomicU8 = AtomicU8::new(5);
        pub fn any_key() -> u8 { *HashSet::from([5, 6]).iter().next().unwrap() }
        pub fn cached_key() -> u8 { *KEYS.iter().next().unwrap() }
        pub fn distinct(a: u8, b: u8) -> usize { HashSet::from([a, b]).len() }
        pub fn address() -> usize { &raw const NEXT as usize >> 12 }
        pub fn is_named() -> u8 { if std::thread::current().name() == Some("main") { 5 } else { 6 } }
        pub fn next_id() -> u8 { NEXT.fetch_add(1, SeqCst) }
        pub fn at_level(level: u8) -> u8 { LEVEL.store(level, SeqCst); std::thread::yield_now(); LEVEL.load(SeqCst) }
        #[test] fn loads() { spare::used(); }
        use spare as _;
        "#,
    );
    let tables = "[dependencies]\nspare.path = 'spare'\n[lints.rust]\nunused_crate_dependencies = 'deny'\n[workspace]";
    project.edit("Cargo.toml", "[workspace]", tables);
    project.write("spare/Cargo.toml", "[package]\nname = 'spare'\nedition = '2021'\n");
    project.write("spare/src/lib.rs", "pub fn used() {}\n");
    settle(&project, "body");
    let unsteady = ["any_key", "cached_key", "address", "is_named", "next_id"];
    assert_open(&project, &unsteady.map(|it| (it, "gives a result that does not repeat")));
    assert_witnessed(&project, &["distinct", "at_level"]);
    assert_patch_is_green(&project);
    assert!(project.read("tests/witnesses.rs").contains("let _turn = ONE_AT_A_TIME.lock();"));
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn a_value_that_the_build_takes_from_the_machine_is_no_witness() {
    let project = Project::with_lib(
        r#"
        mod local;
        include!(concat!(env!("OUT_DIR"), "/made.rs"));
        pub const SETTING: Option<&str> = option_env!("MY_SETTING");
        const SHOWN: usize = 1 - 1;
        static CACHED: std::sync::LazyLock<String> = std::sync::LazyLock::new(key);
        pub fn folder() -> String { env!("CARGO_MANIFEST_DIR").into() }
        pub fn has_setting() -> bool { SETTING.is_some() }
        pub fn key() -> String { include_str!("../.env").into() }
        pub fn cached(add: u8) -> String { format!("{}{add}", *CACHED) }
        pub fn is_local(text: &str) -> bool { text == local::WORD }
        pub fn passed_on() -> String { env!("FROM_SCRIPT").into() }
        pub fn built_in() -> u64 { YEAR }
        pub fn written() -> String { include_str!("written.txt").into() }
        pub fn was_set() -> bool { cfg!(was_set) }
        pub fn hidden() -> String { if SHOWN > 0 { key() } else { "-".into() } }
        pub fn words() -> String { include_str!("words.txt").into() }
        pub fn name() -> String { env!("CARGO_PKG_NAME").into() }
        #[test] fn loads() {}
        "#,
    );
    project.write(".gitignore", ".env\nlocal.rs\n").write(".env", SECRET);
    project.write("src/local.rs", &format!("pub const WORD: &str = {SECRET:?};\n"));
    project.write("src/written.txt", "").write("src/words.txt", "shared").write(
        "build.rs",
        r#"fn main() {
            let year = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() / 31_557_600;
            let made = std::env::var("OUT_DIR").unwrap() + "/made.rs";
            std::fs::write(made, format!("const YEAR: u64 = {year};")).unwrap();
            let setting = std::env::var("MY_SETTING").unwrap_or_default();
            std::fs::write(concat!("src/written", ".txt"), &setting).unwrap();
            println!("cargo:rustc-env=FROM_SCRIPT={setting}");
            if !setting.is_empty() { println!("cargo:rustc-cfg=was_set") }
        }"#,
    );
    settle(&project, "body,operator");
    let functions = [
        "folder",
        "has_setting",
        "key",
        "cached",
        "is_local",
        "passed_on",
        "built_in",
        "written",
        "was_set",
    ];
    assert_open(
        &project,
        &functions.map(|it| (it, "a value that the build takes from this machine")),
    );
    assert_witnessed(&project, &["hidden", "words", "name"]);
    project.write(".env", "another key");
    assert_patch_is_green(&project);
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn a_generic_constant_that_calls_woven_code_costs_no_other_witness() {
    let project = Project::with_lib(
        "pub struct G<const N: u32>;
        impl<const N: u32> G<N> { pub const V: u32 = scale(N); pub fn get() -> u32 { Self::V } }
        const fn scale(n: u32) -> u32 { n / 2 }
        pub fn plain(n: u32) -> u32 { n / 3 }
        #[test] fn loads() {}",
    );
    settle(&project, "body");
    assert_witnessed(&project, &["plain"]);
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn an_edit_that_moves_what_a_caller_can_see_is_not_the_same_code() {
    let project = Project::with_lib(
        "pub fn larger(a: u8, b: u8) -> u8 { if a > b { a } else { b } }\n\
         pub fn with_panic(a: u8, b: u8) -> u8 { if a > b { a } else { b }.checked_add(1).unwrap() }\n\
         pub fn with_column(a: u32, b: u32) -> u32 { (if a > b { a } else { b }) ^ column!() }\n\
         pub fn before_generic(a: u8, b: u8) -> u8 { if a > b { a } else { b } } pub fn at<T>() -> u32 { column!() }\n\
         pub fn before_constant(a: u8, b: u8) -> u8 { if a > b { a } else { b } } pub const AT: u32 = column!();\n\
         #[test] fn loads() {}\n",
    );
    project.write("redden.toml", "mutators = ['classic']\nnames = ['> with >=']\nrecheck = 0");
    project.redden("settle --never-call .").exits(2).says("1 the same code");
    assert_eq!(settlements(&project, "larger")[0].word(), "same-code");
    assert_open(
        &project,
        &[
            ("with_panic", "its code differs"),
            ("with_column", "its code differs"),
            ("before_generic", "may report its own line"),
            ("before_constant", "may report its own line"),
        ],
    );
}
