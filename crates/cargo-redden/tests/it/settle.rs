//! `settle`, and `accept --same-code`.

use std::io::ErrorKind;
use std::net::TcpListener;

use redden_model::Settlement;

use crate::project::{ADULT, Project, REDDEN, Ran};

const LARGER: &str = "const SPARE: u32 = 0;\n\
    pub fn larger(a: u32, b: u32) -> u32 { if a > b { a | SPARE } else { b } }\n\
    #[test]\nfn sizes() { assert_eq!((larger(1, 2), larger(2, 1)), (2, 2)); }\n";

fn settlement(project: &Project, name: &str) -> Settlement {
    project.report().settlements()[&project.entry(name).mutant.id].clone()
}

/// After the patch, the tests are green and kill every mutant that has a witness.
fn check_patch(project: &Project) {
    let before = project.report();
    project.git("apply redden.out/witnesses.patch");
    project.redden("--recheck 0");
    let after = project.report();
    let settlements = before.settlements();
    let alive = after.mutants.iter().filter(|it| it.judgement.verdict.is_survivor());
    let unwitnessed = settlements.iter().filter(|(_, it)| it.word() != "witness");
    let mut alive = Vec::from_iter(alive.map(|it| &it.mutant.id));
    alive.sort();
    assert_eq!(alive, Vec::from_iter(unwitnessed.map(|(id, _)| *id)));
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn the_example_s_survivors_are_settled_the_same_way_every_time() {
    let project = Project::example("parking");
    project
        .redden("settle")
        .exits(2)
        .says("an audit comes first")
        .says("2 the same code, 0 are open")
        .says("possible bug: the original panics at src/lib.rs:")
        .says("then `git apply redden.out/witnesses.patch`");
    let patch = project.read("redden.out/witnesses.patch");
    assert!(patch.contains("+    assert_eq!(fee(15), 0);\n"), "{patch}");
    assert!(patch.contains("+    lot.leave("), "{patch}");

    let id = project.entry("<= with < in fee").mutant.id;
    project.redden(&format!("show {id}")).says("Witness: `fee(15)`. Original: `0`. Mutant: `2`.");
    for format in ["terminal", "html", "markdown", "sarif"] {
        project
            .redden(&format!("report --format {format}"))
            .says("fee(15)")
            .says("compiles to the same code");
    }
    let again = project.redden("settle --json -j 1").exits(2);
    assert!(!again.said.contains("an audit comes first"), "{}", again.said);
    assert_eq!(project.read("redden.out/witnesses.patch"), patch);
    let rows: Vec<serde_json::Value> = serde_json::from_str(&again.stdout).unwrap();
    let row = rows.iter().find(|it| it["id"] == id.as_str()).unwrap();
    assert_eq!([&row["outcome"], &row["code"], &row["original"]], ["witness", "fee(15)", "0"]);
    check_patch(&project);
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn generics_traits_iterators_and_constants_get_tests_in_an_old_crlf_package() {
    let project = Project::with_lib(
        "pub const MOST: usize = 2 + 1;\n\
         pub struct Stack<T> { items: Vec<T> }\n\
         impl<T> Stack<T> {\n\
             pub fn new() -> Self { Stack { items: Vec::new() } }\n\
             pub fn push(&mut self, item: T) { if self.items.len() < MOST { self.items.push(item) } }\n\
             pub fn tail<'a>(&'a self) -> impl Iterator<Item = &'a T> + 'a { self.items.iter().skip(1 + 1) }\n\
         }\n\
         pub trait Halved { fn halved(&self) -> Self; }\n\
         impl Halved for u8 { fn halved(&self) -> u8 { *self / 2 } }\n\
         /// Panics for 0.\n\
         pub fn before(n: u8) -> u8 { if n == 0 { panic!(\"no less\") } n.wrapping_sub(1) }\n\
         pub unsafe fn peek(at: *const u8) -> u8 { *at }\n\
         pub fn join(_: std::thread::Thread) -> u8 { 3 }\n",
    );
    project.edit("Cargo.toml", "edition = \"2021\"\n", "autotests = false\n");
    project.write("Cargo.toml", &project.read("Cargo.toml").replace('\n', "\r\n"));
    project.write("tests/witnesses.rs", "// The user's own.\n").redden("settle").exits(2);
    for name in
        ["+ with -\n", "< with <= in Stack<T>::push", "+ with - in Stack<T>::tail", "/ with % in"]
    {
        let report = project.report();
        let entry = report
            .mutants
            .iter()
            .find(|it| format!("{}\n", it.mutant.name).contains(name))
            .unwrap();
        assert_eq!(report.settlements()[&entry.mutant.id].word(), "witness", "{name}");
    }
    project.redden("report").says("it is `unsafe`").says("it needs a `Thread`");
    check_patch(&project);
    let tests = project.read("tests/witnesses_2.rs");
    assert!(tests.contains("#[should_panic(expected = \"no less\")]"), "{tests}");
}

#[test]
fn junk_reaches_no_file_no_socket_and_no_function_that_is_excluded() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let project = Project::with_lib("");
    let file = project.scratch.path().join("written");
    let address = listener.local_addr().unwrap();
    let code = format!(
        "pub fn save() -> bool {{ std::fs::write({file:?}, \"\").is_ok() }}\n\
         pub fn call() -> bool {{ std::net::TcpStream::connect(\"{address}\").is_ok() }}\n\
         pub fn start() -> bool {{ std::process::Command::new(\"touch\").arg({file:?}).status().is_ok() }}\n\
         pub fn wipe() -> bool {{ true }}\n\
         pub fn fill(n: usize) -> usize {{ vec![1_u8; n].len() + 1 }}\n\
         pub fn quit(n: u8) -> u8 {{ if n == 3 {{ std::process::exit(0) }} n }}\n{ADULT}"
    );
    project.write("src/lib.rs", &code);
    project
        .write("redden.toml", "mutators = ['classic']\nwritable = ['/']\nnever-call = ['::wipe$']");
    project.redden("settle").exits(2);
    assert!(!file.exists());
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    let report = project.report();
    let reason = |name: &str| {
        let function = report.uncalled.iter().find(|it| it.path == format!("tiny::{name}"));
        function.map(|it| &*it.reason)
    };
    for name in ["save", "call", "start"] {
        assert_eq!(reason(name), Some("it uses the network, changes a file or starts a process"));
    }
    assert_eq!(reason("wipe"), Some("`never-call` names it"));
    assert_eq!(settlement(&project, "> with >=").word(), "witness");
    assert_eq!(settlement(&project, "+ with * in fill").word(), "witness");
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn recursion_that_the_library_limits_is_no_crash_however_large_its_frames() {
    let project = Project::with_lib(
        "pub fn depth(n: u8) -> u8 { if n == 0 { 0 } else { down(300) + 1 } }\n\
         fn down(n: u32) -> u8 { let pad = std::hint::black_box([0; 1 << 15]); if n == 0 { pad[0] } else { down(n - 1) } }\n\
         #[test] fn loads() {}\n",
    );
    let said = project.redden("settle -F depth.->.u8.with.1").exits(2).said;
    assert!(!said.contains("possible bug") && !said.contains("could not be called"), "{said}");
    assert_eq!(settlement(&project, "with 1").word(), "witness");
}

#[test]
fn edits_that_vanish_from_optimised_code_are_not_the_same_code() {
    let project = Project::with_lib(
        "pub fn generic<T: PartialOrd>(a: T, b: T) -> bool { a < b }\n\
         #[inline(always)] pub fn inlined(a: u8) -> bool { a < 9 }\n\
         fn private(a: u8) -> bool { a < 9 }\n\
         pub fn caller() -> bool { private(1) }\n\
         pub fn unread(a: u8) { let _sum = a + 1; }\n\
         pub fn closure() -> impl Fn(u8) -> u8 { |a| a | 1 }\n\
         #[cfg(any(test, feature = \"x\"))] pub mod helpers { pub fn caller(a: u8) -> bool { a < 9 } }\n\
         #[inline] pub fn larger(a: u32, b: u32) -> u32 { if a > b { a } else { b } }\n\
         #[test] fn loads() {}\n",
    );
    project.redden("settle --mutators classic --never-call .").exits(2);
    let report = project.report();
    let settlements = report.settlements();
    let same = report
        .mutants
        .iter()
        .filter(|it| settlements.get(&it.mutant.id).is_some_and(|it| it.word() == "same-code"));
    let names = Vec::from_iter(same.map(|it| it.mutant.name.split_once(": ").unwrap().1));
    assert_eq!(names, ["replace caller -> bool with true", "replace > with >= in larger"]);
}

#[test]
fn a_binary_s_code_is_compared_and_an_acceptance_of_it_lapses_when_it_differs() {
    let project = Project::with_lib("");
    fs_err::remove_file(project.root.join("src/lib.rs")).unwrap();
    project.write("src/main.rs", &format!("{LARGER}fn main() {{}}\n"));
    project.write("redden.toml", "mutators = ['classic']\nnames = ['> with >=']");
    project.redden("settle").exits(2).says("`tiny` has no library").says("1 the same code");
    let id = project.entry("> with >=").mutant.id;
    project.redden(&format!("accept {id} --same-code")).exits(0);
    project
        .redden("")
        .exits(0)
        .says("1 survived")
        .says("same code for this target, features and compiler");
    project.edit("src/main.rs", "SPARE: u32 = 0", "SPARE: u32 = 2").edit(
        "src/main.rs",
        "(2, 2)",
        "(2, 2_u32)",
    );
    project.redden("").exits(2).says("has lapsed: its code differs");
    project
        .redden(&format!("accept {id} --same-code"))
        .exits(1)
        .says("is not shown to have the same code");
}

#[cfg(unix)]
#[test]
fn an_unknown_rustdoc_format_is_named_and_code_is_still_compared() {
    use std::os::unix::fs::PermissionsExt;

    let project = Project::with_lib(LARGER);
    let script = "#!/bin/sh\nrustdoc \"$@\" || exit\ncase \"$*\" in *output-format=json*)\n\
                  for folder; do :; done; echo '{\"format_version\":999}' > \"$folder/tiny.json\";;\nesac\n";
    let rustdoc = project.scratch.path().join("newer-rustdoc");
    fs_err::write(&rustdoc, script).unwrap();
    fs_err::set_permissions(&rustdoc, PermissionsExt::from_mode(0o755)).unwrap();
    let ran = project
        .command(REDDEN)
        .env("RUSTDOC", rustdoc)
        .args(["settle", "-F", "> with >="])
        .output();
    Ran::from(ran.unwrap()).exits(2).says("rustdoc writes format 999").says("1 the same code");
}

#[test]
fn a_request_that_cannot_be_met_is_refused_with_its_remedy() {
    let project = Project::with_lib(ADULT);
    let unconfined =
        project.command(REDDEN).env("REDDEN_BACK_END", "portable").arg("settle").output();
    Ran::from(unconfined.unwrap()).exits(1).says("pass --allow-unconfined");
    project.redden("settle --never-call (").exits(1).says("`never-call` takes regular expressions");
    project.write("out/witnesses.patch", "--- mine\n");
    project
        .redden("settle -o out")
        .exits(1)
        .says("witnesses.patch is not a result that redden wrote");
    project.redden("--mutators classic --recheck 0").exits(2);
    let killed = project.entry("> with <").mutant.id;
    project.redden(&format!("settle {killed}")).exits(1).says("only a survivor can be settled");
    project.edit("src/lib.rs", "is_adult(3))", "is_adult(17))");
    project
        .redden("settle --mutators classic")
        .exits(0)
        .says("an audit comes first")
        .says("0 survivors");
}

#[test]
fn a_weakened_test_makes_a_report_stale_and_a_narrow_report_is_named() {
    let project =
        Project::with_lib("pub fn double(x: u8) -> u8 { x + x }\npub fn one() -> u8 { 1 }\n");
    project.write("tests/it.rs", "#[test] fn doubles() { assert_eq!(tiny::double(3), 6); }");
    project
        .write("redden.toml", "mutators = ['classic']\nrecheck = 0")
        .redden("-F double")
        .exits(0);
    project
        .redden("settle")
        .exits(0)
        .says("the last report lacks 1 mutant that a run would now have");
    project.edit("tests/it.rs", "assert_eq!(tiny::double(3), 6);", "");
    project.redden("settle -F double").exits(2).says("an audit comes first");
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn what_depends_on_a_cfg_is_not_claimed_for_other_builds() {
    let project = Project::with_lib(
        "#[cfg(not(test))] const SCALE: u32 = 1;\n#[cfg(test)] const SCALE: u32 = 10;\n\
         pub fn scaled(x: u32) -> u32 { x * SCALE }\n\
         pub fn room(x: u8) -> u32 { u32::from(x) + if cfg!(feature = \"wide\") { 64 } else { 32 } }\n",
    );
    project.edit(
        "Cargo.toml",
        "[workspace]",
        "[features]\ndefault = ['wide']\nwide = []\n[workspace]",
    );
    project.redden("settle --mutators classic --no-default-features").exits(2);
    let Settlement::Open { reason } = settlement(&project, "* with /") else {
        panic!("it is settled")
    };
    assert!(reason.ends_with("its crate is compiled otherwise for unit tests"), "{reason}");
    project.git("apply redden.out/witnesses.patch");
    assert!(project.read("tests/witnesses.rs").contains("#![cfg(not(feature = \"wide\"))]"));
    Ran::from(project.command("cargo").arg("test").output().unwrap()).exits(0);
}
