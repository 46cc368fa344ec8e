use std::collections::{BTreeSet, HashMap};

use redden_model::Verdict;
use redden_runtime::layout::UNKNOWN;
use redden_weave::Infection;

use crate::judge::fake::{binary, spell};
use crate::judge::*;

const SITE: SiteId = SiteId(7);
/// The mark of a test that is infected, and of one that is not.
const INFECTED: u16 = 1;
const UNINFECTED: u16 = 2;
const COMPARISON: Infection = Infection::Comparison(INFECTED);

/// `lib`, whose tests a, b and so on take so many steps.
fn lib(steps: &[u64]) -> Binary {
    let case = |(name, &steps): (char, _)| Case {
        varies: false,
        name: name.to_string().as_str().into(),
        cost: Cost { steps, ..Cost::default() },
    };
    Binary { tests: ('a'..).zip(steps).map(case).collect(), ..binary("lib", "") }
}

/// `reaching` names tests, or binaries as a whole, with the marks that they leave.
fn baseline(binaries: Vec<Binary>, reaching: &[(&str, u16)]) -> Baseline {
    let tests = TestList(binaries);
    let mut traces = Vec::new();
    for (id, binary) in tests.binaries() {
        let alone = binary.test_ids().into_iter().map(|test| (Some(test), &binary[test].name));
        for (test, name) in alone.chain([(None, &binary.name)]) {
            let marks = reaching.iter().filter(|(it, _)| *it == name.as_str());
            traces.push((Unit { binary: id, test }, marks.map(|&(_, it)| (SITE, it)).collect()));
        }
    }
    let reach = Reach::new(&traces, HashMap::from([(SITE, "6 > 2".into())]));
    Baseline { tests, reach: Some(reach) }
}

/// As `a, b; lib`: the reaching batches, and then the last runs.
fn batches(plan: &Plan<'_>) -> String {
    let spelt = Vec::from_iter(plan.batches.iter().map(|batch| spell(plan.tests, batch)));
    format!("{}; {}", spelt[..plan.reaching].join(", "), spelt[plan.reaching..].join(", "))
}

fn at_site(baseline: &Baseline, infection: Infection) -> Plan<'_> {
    plan(baseline, Scope::Site { site: SITE, own_site: SITE, infection, cause_rule: None })
}

/// The batches, if these tests of the binary reach the site.
fn planned(binary: Binary, reaching: &str) -> String {
    let reaching = Vec::from_iter(reaching.split(' ').map(|name| (name, INFECTED)));
    batches(&at_site(&baseline(vec![binary], &reaching), COMPARISON))
}

#[test]
fn reach_and_infection_choose_the_tests_and_the_cause() {
    for (reaching, infection, expected, cause) in [
        (&[][..], COMPARISON, "; ", "unreached"),
        (&[("a", UNINFECTED)], COMPARISON, "; ", "uninfected"),
        (&[("a", UNINFECTED), ("b", INFECTED)], COMPARISON, "b; lib", "unnoticed"),
        (&[("a", UNKNOWN), ("b", INFECTED)], COMPARISON, "a b; ", "unnoticed"),
        (&[("a", 0), ("b", 0)], Infection::Unmeasured, "a b; ", "reached"),
        (&[("lib", INFECTED)], COMPARISON, "lib; ", "unnoticed"),
    ] {
        let baseline = baseline(vec![lib(&[0, 0])], reaching);
        let plan = at_site(&baseline, infection);
        assert_eq!((&*batches(&plan), plan.survival.words().1), (expected, cause));
        let Verdict::Survived { closest, slow_tests_left_out, .. } = plan.survival else {
            panic!()
        };
        assert_eq!(closest.as_deref(), (infection == COMPARISON).then_some("6 > 2"));
        assert!(!slow_tests_left_out);
    }
}

#[test]
fn a_test_that_varies_is_run_though_it_was_never_seen_to_be_infected() {
    let mut divided = lib(&[0, 0]);
    divided.tests[1].varies = true;
    let whole = Binary { is_divisible: false, ..divided.clone() };
    for (binary, reaching, expected) in [
        (divided.clone(), &["a", "b", "lib"][..], "b; lib"),
        (divided.clone(), &["a", "lib"], "; "),
        (divided.clone(), &["lib"], "lib; "),
        (whole, &["lib"], "lib; "),
    ] {
        let reaching = Vec::from_iter(reaching.iter().map(|&name| (name, UNINFECTED)));
        let baseline = baseline(vec![binary], &reaching);
        let plan = at_site(&baseline, COMPARISON);
        assert_eq!((&*batches(&plan), plan.survival.words().1), (expected, "uninfected"));
    }
    let infected_only_together = baseline(vec![divided], &[("b", UNINFECTED), ("lib", INFECTED)]);
    assert_eq!(batches(&at_site(&infected_only_together, COMPARISON)), "lib; ");
}

#[test]
fn cheap_tests_come_first_and_costly_ones_run_by_themselves() {
    // A tier starts at 2,048 times a power of 8, less the 3,000 steps of starting a test.
    assert_eq!(planned(lib(&[13_384, 13_383, 0]), "a b c"), "b c, a; lib");
    assert_eq!(planned(lib(&[1_045_575, 1_045_575]), "a b"), "a b; ");
    assert_eq!(planned(lib(&[1_045_576, 1_045_576]), "a b"), "a, b; lib");
}

#[test]
fn tests_in_which_no_value_changes_come_last_and_none_is_left_out() {
    let whole = |name, tests| Binary { is_divisible: false, ..binary(name, tests) };
    let tests = TestList(vec![whole("calm", "m"), lib(&[0, 20_000, 0]), whole("hit", "y z")]);
    let chosen = tests.binaries().map(|(id, binary)| (id, binary.test_ids())).collect();
    let unit = |binary, test| Unit { binary: BinaryId(binary), test: Some(TestId(test)) };
    let batches = order::changed_first(&tests, chosen, &[unit(1, 1), unit(2, 1)].into());
    let spelt = Vec::from_iter(batches.iter().map(|batch| spell(&tests, batch)));
    assert_eq!(spelt, ["hit", "b", "calm", "a c"]);
}

#[test]
fn with_threads_a_red_gets_few_neighbours_and_first_those_that_have_not_come_before_it() {
    let only =
        |picked: &[usize]| Batch::only(BinaryId(0), picked.iter().map(|&it| TestId(it)).collect());
    let neighbours = |shared_state, were_run: &[usize], red, threads| {
        let mut lib = Binary { shared_state, has_threads: true, ..lib(&[0; 6]) };
        for test in &mut lib.tests {
            test.cost.cpu = 0.1;
        }
        let tests = TestList(vec![lib]);
        let run = plan::run_with_neighbours(&tests, &only(were_run), &only(&[red]), threads);
        run.map_or("none".into(), |batch| spell(&tests, &batch))
    };
    let all = [0, 1, 2, 3, 4, 5];
    assert_eq!(neighbours(SharedState::Seen, &[0, 1, 3, 4], 3, Threads::Usual), "c d e f");
    assert_eq!(neighbours(SharedState::Seen, &all, 4, Threads::Usual), "a b e f");
    assert_eq!(neighbours(SharedState::Seen, &all, 0, Threads::Usual), "a b c d e f");
    assert_eq!(neighbours(SharedState::InTestsAlone, &all, 1, Threads::Usual), "b c d");
    assert_eq!(neighbours(SharedState::Seen, &[0, 1, 3, 4], 3, Threads::One), "a b c d");
    assert_eq!(neighbours(SharedState::Seen, &[0, 1, 2], 2, Threads::One), "none");
}

#[test]
fn a_test_of_over_half_a_second_is_costly_whatever_its_steps() {
    let order = |seconds, steps| {
        let mut lib = lib(&[0, steps]);
        lib.tests[0].cost.asleep = seconds;
        batches(&plan(&baseline(vec![lib], &[]), Scope::All))
    };
    assert_eq!(order(0.5, 0), "a b; ");
    assert_eq!(order(0.51, 8_000_000), "b, a, lib; ");
    assert_eq!(order(0.51, 9_000_000), "a, b, lib; ");
}

#[test]
fn the_last_run_leaves_out_no_test_however_slow() {
    assert_eq!(planned(lib(&[0, 900_000_000]), "a"), "a; lib");
}

#[test]
fn a_binary_with_threads_has_a_last_run_even_if_all_its_tests_have_run() {
    let threaded = Binary { has_threads: true, ..lib(&[0, 0]) };
    let indivisible = Binary { is_divisible: false, ..threaded.clone() };
    assert_eq!(planned(threaded.clone(), "a b"), "a b; lib");
    assert_eq!(planned(indivisible, "a"), "lib; lib");
    let without_reach = Baseline { tests: TestList(vec![threaded]), reach: None };
    assert_eq!(batches(&plan(&without_reach, Scope::All)), "a b; lib");
}

fn mixed() -> Vec<Binary> {
    let indivisible = |name, is_doc| Binary { is_divisible: false, is_doc, ..binary(name, "") };
    vec![indivisible("doc", true), lib(&[0, 20_000]), indivisible("custom", false)]
}

#[test]
fn a_doctest_follows_the_tests_of_the_second_tier() {
    let baseline = baseline(mixed(), &[("doc", 0), ("a", 0), ("b", 0), ("custom", 0)]);
    assert_eq!(batches(&at_site(&baseline, Infection::Certain)), "a, custom, b, doc; lib");
}

#[test]
fn without_reach_every_test_in_scope_runs_and_doctests_last() {
    let baseline = Baseline { tests: TestList(mixed()), reach: None };
    let all = plan(&baseline, Scope::All);
    assert_eq!((&*batches(&all), all.survival.words().1), ("a, custom, b, lib, doc; ", "reached"));
    assert_eq!(at_site(&baseline, COMPARISON).batches, all.batches);
    let packages = ["doc".into(), "custom".into()];
    assert_eq!(batches(&plan(&baseline, Scope::Packages(&packages))), "custom, doc; ");
}

#[test]
fn a_binary_that_runs_in_one_piece_gets_no_last_run() {
    let whole = Binary { is_divisible: false, ..binary("whole", "x y") };
    let baseline = Baseline { tests: TestList(vec![whole, lib(&[0, 0])]), reach: None };
    assert_eq!(batches(&plan(&baseline, Scope::All)), "whole, a b; ");
}

#[test]
fn a_binary_s_tests_are_all_named_only_if_none_of_them_reaches_alone() {
    let reached_by = |reaching: &[(&str, u16)], scope| {
        let names = baseline(vec![lib(&[0, 0])], reaching).reached_by(scope);
        Vec::from_iter(names.iter().map(|name| name.as_str())).join(" ")
    };
    let scope = Scope::Site { site: SITE, own_site: SITE, infection: COMPARISON, cause_rule: None };
    assert_eq!(reached_by(&[("lib", 0), ("b", UNINFECTED)], scope), "b");
    assert_eq!(reached_by(&[("lib", 0)], scope), "a b");
    assert_eq!(reached_by(&[("lib", 0)], Scope::All), "");
}

#[test]
fn a_batch_costs_what_its_tests_do_only_if_they_can_be_picked() {
    let binary = Binary { cost: Cost { steps: 9, ..Cost::default() }, ..lib(&[1, 2, 4]) };
    let tests = TestList(vec![binary.clone(), Binary { is_divisible: false, ..binary }]);
    let two = |binary| Batch::only(BinaryId(binary), vec![TestId(0), TestId(2)]);
    assert_eq!(
        [two(0), two(1), Batch::whole(BinaryId(0))].map(|it| tests.cost(&it).steps),
        [5, 9, 9]
    );
}

#[test]
fn tests_run_for_a_wide_switch_whose_edited_code_is_unreached() {
    let baseline = baseline(vec![lib(&[0, 0])], &[("a", 0)]);
    let scope = Scope::Site {
        site: SITE,
        own_site: SiteId(8),
        infection: Infection::Unmeasured,
        cause_rule: None,
    };
    let plan = plan(&baseline, scope);
    assert_eq!((&*batches(&plan), plan.survival.words().1), ("a; lib", "unreached"));
}

#[test]
fn a_wide_switch_whose_edited_code_runs_too_is_reached() {
    let tests = TestList(vec![lib(&[0])]);
    let own_site = SiteId(8);
    let traces = [(Unit { binary: BinaryId(0), test: None }, vec![(SITE, 0), (own_site, 0)])];
    let baseline = Baseline { reach: Some(Reach::new(&traces, HashMap::new())), tests };
    let scope =
        Scope::Site { site: SITE, own_site, infection: Infection::Unmeasured, cause_rule: None };
    assert_eq!(plan(&baseline, scope).survival.words().1, "reached");
}

#[test]
fn a_mutant_may_affect_all_tests_that_cannot_be_parted_from_one_that_reaches_it() {
    let whole = |name, tests| Binary { is_divisible: false, ..binary(name, tests) };
    let binaries = vec![lib(&[0, 0]), whole("far", "y z"), whole("near", "m n")];
    let baseline = baseline(binaries, &[("a", 0), ("n", 0)]);
    let scope = Scope::Site { site: SITE, own_site: SITE, infection: COMPARISON, cause_rule: None };
    assert_eq!(Vec::from_iter(baseline.may_be_affected(scope)), ["a", "m", "n"].map(From::from));
}

#[test]
fn of_doctests_that_can_be_picked_only_the_named_ones_need_run() {
    let docs = |name, tests| Binary { is_doc: true, ..binary(name, tests) };
    let whole = Binary { is_divisible: false, ..docs("whole", "w") };
    let binaries = vec![docs("one", "x y"), docs("other", "z"), whole, lib(&[0, 0])];
    let baseline = baseline(binaries, &[]);
    let picked = ["y".into()].into();
    assert_eq!(batches(&plan(&baseline, Scope::FewerDoctests(&picked))), "a b, whole, y; ");
}

/// The batches of a suite with these files of tests. `reaching` names tests, or files that reach the
/// site by being loaded. Each word of `about` is a file of tests that enters one function of the
/// site's file, or with a `!` one function of another file.
fn by_file(files: Vec<Binary>, reaching: &str, about: &str) -> String {
    let tests = TestList(files);
    let mut units = BTreeSet::new();
    let mut focus = Focus::default();
    focus.files.insert(SITE, 0);
    for (id, file) in tests.binaries() {
        let alone = file.test_ids().into_iter().map(|test| (Some(test), &file[test].name));
        for (test, name) in alone.chain([(None, &file.name)]) {
            if reaching.split(' ').any(|word| word == name.as_str()) {
                units.insert(Unit { binary: id, test });
            }
        }
        for word in about.split(' ').filter(|word| word.trim_matches('!') == file.name.as_str()) {
            focus.count(id, usize::from(word.ends_with('!')));
        }
    }
    let reach = Reach::by_file(HashMap::from([(SITE, units)]), focus);
    batches(&at_site(&Baseline { tests, reach: Some(reach) }, Infection::Unmeasured))
}

#[test]
fn the_file_of_tests_that_is_most_about_the_code_comes_first() {
    let files = || vec![binary("one", "a b"), binary("two", "y z")];
    assert_eq!(by_file(files(), "a z", "one two"), "a, z; one, two");
    assert_eq!(by_file(files(), "a z", "one one! two"), "z, a; two, one");
    assert_eq!(by_file(files(), "a z", "one two two"), "z, a; two, one");
}

#[test]
fn a_file_runs_whole_if_most_of_its_tests_reach_the_site_or_only_its_loading_does() {
    let files = || vec![binary("one", "a b c"), binary("two", "y z")];
    assert_eq!(by_file(files(), "a b", ""), "one; ");
    assert_eq!(by_file(files(), "one z", ""), "z, one; two");
    let whole = Binary { is_divisible: false, ..binary("one", "a b c") };
    assert_eq!(by_file(vec![whole], "a", ""), "one; ");
}

#[test]
fn slow_tests_of_a_suite_come_after_all_others() {
    let files = |seconds| {
        let mut slow = binary("one", "a b c");
        slow.tests[0].cost.asleep = seconds;
        vec![slow, binary("two", "y z")]
    };
    assert_eq!(by_file(files(0.5), "a b two", ""), "one, two; ");
    assert_eq!(by_file(files(0.6), "a b two", ""), "b, two, a; one");
    assert_eq!(by_file(files(0.6), "one two", ""), "two, one; ");
}

#[test]
fn where_the_code_runs_only_in_child_processes_the_last_run_has_only_the_reaching_tests() {
    let of = |shared_state| Binary { shared_state, has_threads: true, ..lib(&[0, 0, 0]) };
    assert_eq!(planned(of(SharedState::RuledOut), "a c"), "a c; a c");
    assert_eq!(planned(of(SharedState::RuledOut), "b"), "b; ");
    assert_eq!(planned(of(SharedState::Unseen), "b"), "b; lib");
}

#[test]
fn tests_that_have_a_process_each_meet_in_the_last_run() {
    let joined =
        Binary { joined_tests: 2, has_threads: true, is_divisible: false, ..binary("all", "") };
    let binaries = vec![binary("one", "a"), binary("two", "b"), joined];
    for (reaching, expected) in [
        (&[("a", INFECTED), ("all", INFECTED)][..], "a; all"),
        (&[("all", INFECTED)], "all; all"),
        (&[], "; "),
    ] {
        assert_eq!(batches(&at_site(&baseline(binaries.clone(), reaching), COMPARISON)), expected);
    }
    let mut varying = binaries.clone();
    varying[0].tests[0].varies = true;
    let infected_only_together = baseline(varying, &[("a", UNINFECTED), ("all", INFECTED)]);
    assert_eq!(batches(&at_site(&infected_only_together, COMPARISON)), "a, all; all");
    let baseline = baseline(binaries, &[]);
    assert_eq!(batches(&plan(&baseline, Scope::All)), "a, b; all");
    assert_eq!(baseline.tests.in_the_user_s_order(), [BinaryId(2)]);
}
