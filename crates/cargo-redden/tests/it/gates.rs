//! `verify`, `inspect`, `tests`, `cases` and `spec`, on the examples.

use crate::project::Project;

fn booking() -> Project {
    let project = Project::example("booking");
    project.git("init -qb main").git("add -A").git("commit -qm base");
    project
}

#[test]
fn verify_blocks_one_seat_too_many_and_passes_a_rename() {
    let project = booking();
    project.redden("verify --base main").exits(0).says("Nothing differs from the base.");
    project.redden("verify --base nope").exits(1).says("git fetch origin nope");
    project.edit("src/show.rs", "let free", "let left").edit("src/show.rs", "> free", "> left");
    project.redden("verify --base main").exits(0).says("PASS: no findings");
    project.edit("src/show.rs", "> left", "> left + 1").redden("verify --base main").exits(3);
    assert_eq!(
        project.findings(),
        ["change-untested Show::confirm", "invariant-unpinned Show::confirm"]
    );
    let first = project.read("redden.out/report.json");
    project.redden("verify --base main --fail-on none").exits(0).says("BLOCK: ");
    assert_eq!(project.read("redden.out/report.json"), first);
}

#[test]
fn verify_notices_an_ignored_test_a_lost_marker_and_a_new_script() {
    let project = booking();
    project
        .edit("tests/price.rs", "#[test]", "#[test]\n#[ignore]")
        .write("sell.sh", "true")
        .write("NOTES.md", "Prose.");
    project
        .edit("src/show.rs", "@invariant never-overbooked:", "")
        .redden("verify --base main")
        .exits(3);
    assert_eq!(
        project.findings(),
        ["kill-lost price", "invariant-edited never-overbooked", "not-audited sell.sh"]
    );
}

#[test]
fn inspect_shows_markers_and_tests() {
    Project::example("booking")
        .redden("inspect confirm")
        .says("never-overbooked")
        .says("| weak")
        .says("never_overbooks");
}

#[test]
#[ignore = "it is slow; .ci/slow runs it"]
fn tests_and_spec_name_the_weak_tests() {
    let project = Project::example("queue");
    let has = |finding: &str| project.findings().iter().any(|it| it == finding);
    project.redden("tests").exits(3);
    assert!(has("test-asserts-nothing the_checksum_is_stable") && has("masked-guards resolve"));
    assert!(
        has("trips-two-guards refuses_a_long_name") && !has("trips-two-guards refuses_a_duplicate")
    );
    project.redden("spec SPEC.md").exits(3).says("Traceability");
    assert!(
        has("id-uncited INV-03")
            && has("id-unknown INV-12")
            && has("id-unpinned ERR-06")
            && !has("id-unpinned ERR-04")
    );
}

#[test]
fn a_case_must_be_red_for_its_own_reason() {
    let project = Project::example("queue");
    let case = |name, original, replacement| {
        format!(
            "[[case]]\nname = '{name}'\nfile = 'src/jobs.rs'\noriginal = '{original}'\nreplacement = '{replacement}'\nexpect = 'Never'\n"
        )
    };
    let more = [
        case("broken", "own > parent", "own >"),
        case("elsewhere", "own > parent", "false"),
        case("gone", "own < parent", "true"),
    ];
    project.write("redden-cases.toml", &(project.read("redden-cases.toml") + &more.concat()));
    project.redden("cases").exits(3).says("`own < parent` is not in src/jobs.rs");
    assert_eq!(
        project.findings(),
        [
            "case-rejected broken",
            "case-stale gone",
            "case-survived length guard",
            "case-wrong-reason elsewhere"
        ]
    );
    assert_eq!(project.verdict("duplicate guard"), "killed-by-test/assertion");
    assert_eq!(project.verdict("elsewhere"), "inconclusive/wrong-reason");
}
