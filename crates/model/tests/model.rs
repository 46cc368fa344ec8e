//! The questions that other crates ask of the plain data.

use redden_model::*;

fn spans(pairs: &[(usize, usize)]) -> Vec<Span> {
    pairs.iter().map(|&(start, end)| Span::from(start..end)).collect()
}

fn item(kind: ItemKind, path: &str, start: usize, end: usize) -> Item {
    let span = Span::new(start, end);
    Item { kind, path: path.into(), span, body: span, is_test_code: false }
}

fn mutant(mutator: &str) -> Mutant {
    Mutant {
        id: MutantId::from_parts([mutator]),
        name: String::new(),
        mutator: mutator.into(),
        file: "a.rs".into(),
        function: String::new(),
        line: 1,
        column: 3,
        span: Span::new(2, 3),
        original: ">".into(),
        replacement: ">=".into(),
    }
}

fn kill(cause: KillCause) -> Kill {
    let [message, location, output] = Default::default();
    Kill { test: "t".into(), cause, message, location, output }
}

/// One of each, in the order of a summary.
fn verdicts() -> [Verdict; 6] {
    let [code, message] = Default::default();
    [
        Verdict::killed(vec![kill(KillCause::Hang), kill(KillCause::Panic)]).unwrap(),
        Verdict::KilledByCompiler { cause: CompilerCause::Borrow, code, message },
        Verdict::survived(SurvivalCause::Unreached),
        Verdict::Rejected { cause: RejectedCause::NoOp, message: String::new() },
        Verdict::inconclusive(InconclusiveCause::Flaky, "seen"),
        Verdict::untried(UntriedCause::Budget, "why"),
    ]
}

#[test]
fn an_item_s_name_is_the_end_of_its_path_in_any_language() {
    for path in ["confirm", "Show::confirm", "Show.confirm"] {
        assert_eq!(item(ItemKind::Function, path, 0, 1).name(), "confirm");
    }
}

#[test]
fn only_functions_and_values_outside_tests_are_code() {
    use ItemKind::*;
    let kinds = [Function, Value, Test, Container, Link, Other];
    let is_code = kinds.map(|kind| item(kind, "a", 0, 1).is_code());
    assert_eq!(is_code, [true, true, false, false, false, false]);
    assert!(!Item { is_test_code: true, ..item(Function, "a", 0, 1) }.is_code());
}

#[test]
fn a_span_has_the_tokens_that_it_overlaps() {
    let token = |span| Token { span, text: String::new(), is_local: false };
    let tokens = spans(&[(0, 2), (2, 4), (4, 6), (6, 6), (8, 9)]).into_iter().map(token).collect();
    let anatomy = Anatomy { tokens, ..Anatomy::default() };
    let starts = |start, end| {
        Vec::from_iter(anatomy.tokens_in(Span::new(start, end)).iter().map(|it| it.span.start))
    };
    assert_eq!(starts(2, 4), [2]);
    assert_eq!(starts(1, 5), [0, 2, 4]);
    assert!(starts(6, 6).is_empty());
}

#[test]
fn the_innermost_part_holds_a_span() {
    let anatomy = Anatomy {
        statements: spans(&[(0, 30), (5, 10), (10, 20), (30, 40)]),
        expressions: spans(&[(1, 29), (11, 15)]),
        ..Anatomy::default()
    };
    assert_eq!(anatomy.statements_in(Span::new(5, 30)), spans(&[(5, 10), (10, 20)]));
    assert_eq!(anatomy.statement_at(Span::new(10, 12)), Some(Span::new(10, 20)));
    assert_eq!(anatomy.statement_at(Span::new(9, 12)), Some(Span::new(0, 30)));
    assert_eq!(anatomy.statement_at(Span::new(29, 31)), None);
    assert_eq!(anatomy.part_at(Span::new(11, 12)), Some(Span::new(11, 15)));
    assert_eq!(anatomy.part_at(Span::new(6, 7)), Some(Span::new(5, 10)));
}

#[test]
fn the_innermost_item_with_behaviour_holds_a_span() {
    let items = vec![
        item(ItemKind::Container, "module", 0, 90),
        item(ItemKind::Function, "outer", 10, 50),
        item(ItemKind::Value, "INNER", 20, 30),
        item(ItemKind::Other, "Type", 30, 40),
        item(ItemKind::Test, "test", 60, 70),
    ];
    let anatomy = Anatomy { items, ..Anatomy::default() };
    let at = |start| anatomy.item_at(Span::new(start, start + 1)).map(Item::name);
    assert_eq!([5, 20, 35, 65].map(at), [None, Some("INNER"), Some("outer"), Some("test")]);
}

#[test]
fn each_language_s_usual_extension_comes_first() {
    let extensions = Language::ALL.map(|it| it.extensions().join(" "));
    assert_eq!(extensions, ["sh bash bats", "py", "ts tsx mts cts", "js jsx mjs cjs"]);
}

#[test]
fn an_id_never_changes_and_tells_where_its_parts_end() {
    let id = MutantId::from_parts(["a", "b"]);
    assert_eq!(id.as_str(), "f05029d0b64fce39");
    assert_eq!(format!("{id:>17}"), format!(" {}", id.as_str()));
    assert_ne!(id, MutantId::from_parts(["ab"]));
}

#[test]
fn a_mutant_is_one_edit() {
    assert_eq!(mutant("boundary").apply("a > b"), "a >= b");
    assert!(mutant("body").replaces_body() && !mutant("boundary").replaces_body());
}

#[test]
fn a_verdict_is_spelled_with_its_cause() {
    let words = verdicts().map(|it| it.words()).map(|(word, cause)| format!("{word}/{cause}"));
    assert_eq!(
        words.join(" "),
        "killed-by-test/hang killed-by-compiler/borrow survived/unreached rejected/no-op \
         inconclusive/flaky untried/budget"
    );
    assert_eq!(format!("{:6}|{:2}|", Gate::Pass, TestName::from("t")), "PASS  |t |");
    assert_eq!(TestName::from("t").as_str(), "t");
}

#[test]
fn only_a_red_test_kills() {
    assert_eq!(verdicts().map(|it| it.kills().len()), [2, 0, 0, 0, 0, 0]);
    assert_eq!(Verdict::killed(Vec::new()), None);
    let json = serde_json::to_string(&Verdict::survived(SurvivalCause::Reached)).unwrap();
    assert_eq!(json, r#"{"verdict":"survived","cause":"reached"}"#);
}

#[test]
fn a_survivor_is_open_until_it_is_accepted() {
    let is_open = |verdict: Verdict, accepted| {
        JudgedMutant { mutant: mutant("a"), judgement: verdict.into(), accepted, old: true }
            .is_open()
    };
    assert_eq!(verdicts().map(|it| is_open(it, None)), [false, false, true, false, false, false]);
    let accepted = Acceptance { kind: AcceptanceKind::KnownGap, reason: "r".into(), guard: None };
    assert!(!is_open(Verdict::survived(SurvivalCause::Reached), Some(accepted)));
}

#[test]
fn the_score_counts_only_what_tests_judged() {
    let verdicts = verdicts();
    let repeated = verdicts.iter().zip(1..).flat_map(|(it, times)| std::iter::repeat_n(it, times));
    let summary = Summary::of(repeated);
    assert_eq!((summary.candidates, summary.score), (21, Some(0.25)));
    let expected = Vec::from_iter(verdicts.iter().map(|it| it.words().0).zip(1..));
    assert_eq!(summary.counts()[..], expected);
    assert_eq!(Summary::of(&verdicts[3..]).score, None);
}

#[test]
fn timings_add_up() {
    let timings = |seconds: f64, phases: &[Phase], mutant: &str| Timings {
        total_seconds: seconds,
        phase_seconds: phases.iter().map(|&phase| (phase, seconds)).collect(),
        launches: seconds as u64,
        mutant_seconds: [(MutantId::from_parts([mutant]), seconds)].into(),
        rechecked: None,
    };
    let mut sum = timings(2.0, &[Phase::Build], "a");
    sum.add(timings(3.0, &[Phase::Build, Phase::Judge], "b"));
    assert_eq!((sum.total_seconds, sum.launches, sum.mutant_seconds.len()), (5.0, 5, 2));
    assert_eq!(sum.phase_seconds, [(Phase::Build, 5.0), (Phase::Judge, 3.0)].into());
}

#[test]
fn the_schema_describes_a_report_and_ends_its_line() {
    let text = Report::json_schema();
    let schema: serde_json::Value = serde_json::from_str(&text).unwrap();
    assert_eq!(schema["title"], "Report");
    assert!(text.ends_with("}\n"));
}

#[test]
fn only_one_is_singular() {
    assert_eq!([0, 1, 2].map(|number| count(number, "test")), ["0 tests", "1 test", "2 tests"]);
}

#[test]
fn a_test_s_kind_is_stored_where_its_name_and_its_target_imply_another() {
    for (name, target, implied) in [
        ("tests::line", "src/toml.rs", TestKind::Function),
        ("src/a.rs - f (line 3)", "src/lib.rs", TestKind::Doctest),
        ("parses (line 3)", "redden.toml", TestKind::Suite),
    ] {
        for kind in TestKind::ALL {
            let test = Test { name: name.into(), target: target.into(), kind };
            let stored = serde_json::to_value(&test).unwrap();
            assert_eq!(stored.get("kind").is_none(), kind == implied);
            assert_eq!(serde_json::from_value::<Test>(stored).unwrap(), test);
        }
    }
}

#[test]
fn an_equal_constant_is_stored_as_an_uninfected_survivor_with_a_mark() {
    assert_eq!(
        serde_json::to_value(Verdict::equal_constant()).unwrap(),
        serde_json::json!({ "verdict": "survived", "cause": "uninfected", "equal_constant": true })
    );
}

#[test]
fn a_settlement_stands_for_as_long_as_its_mutant_survives() {
    let open = Settlement::Open { reason: "why".into() };
    let mut report = Report::default();
    let verdicts = [
        Verdict::survived(SurvivalCause::Reached),
        Verdict::killed(vec![kill(KillCause::Panic)]).unwrap(),
    ];
    for (name, verdict) in ["a", "b"].into_iter().zip(verdicts) {
        report.settled.push((mutant(name).id, open.clone()));
        report.mutants.push(JudgedMutant {
            mutant: mutant(name),
            judgement: verdict.into(),
            accepted: None,
            old: false,
        });
    }
    assert_eq!(report.settlements(), [(&mutant("a").id, open)].into());
    report.count_verdicts();
    assert_eq!(report.summary.score, Some(0.5));
}

#[test]
fn a_format_is_read_in_any_letter_case_and_another_word_is_told_the_choices() {
    assert_eq!("SARIF".parse(), Ok(Format::Sarif));
    assert_eq!(
        "pdf".parse::<Format>().unwrap_err(),
        "there is no format `pdf`; choose one of terminal, short, json, html, markdown, github, sarif, junit, stryker, badge"
    );
}

#[test]
fn settlements_rank_proved_gaps_first_and_the_same_code_last() {
    let [test, code, original, mutant, scope, reason] = Default::default();
    let witness = Settlement::Witness { test, code, original, mutant };
    let settlements = [witness, Settlement::Open { reason }, Settlement::SameCode { scope }];
    assert_eq!(settlements.each_ref().map(|it| Settlement::rank(Some(it))), [0, 1, 2]);
    assert_eq!(Settlement::rank(None), 1);
}

#[test]
fn added_timings_keep_what_was_rechecked() {
    let rechecked = Some(Rechecked { kills: 2, ..Rechecked::default() });
    let mut timings = Timings::default();
    timings.add(Timings { rechecked, ..Timings::default() });
    assert_eq!(timings.rechecked.map(|it| it.kills), Some(2));
}

#[test]
fn a_judged_mutant_knows_its_lines_and_how_far_it_was_tried() {
    let judged = |fields: serde_json::Value| {
        let mut whole = serde_json::json!({
            "id": "0123456789abcdef", "name": "", "mutator": "", "file": "a.rs", "function": "",
            "line": 3, "column": 1, "start": 0, "end": 5, "original": "a\nb\nc", "replacement": "",
        });
        whole.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        serde_json::from_value::<JudgedMutant>(whole).unwrap()
    };
    let with = |verdict: Verdict| judged(serde_json::to_value(Judgement::from(verdict)).unwrap());
    let facts = |it: JudgedMutant| [it.is_tested(), it.is_unreached(), it.is_untried()];
    let unreached = with(Verdict::survived(SurvivalCause::Unreached));
    assert_eq!(unreached.mutant.lines(), 3..=5);
    assert_eq!(facts(unreached), [true, true, false]);
    assert_eq!(facts(with(Verdict::survived(SurvivalCause::Reached))), [true, false, false]);
    let killed = Verdict::KilledByTest { cause: KillCause::Panic, killed_by: Vec::new() };
    assert_eq!(facts(with(killed)), [true, false, false]);
    assert_eq!(facts(with(Verdict::untried(UntriedCause::Budget, ""))), [false, false, true]);
}

#[test]
fn a_test_or_the_compiler_kills() {
    assert!(Verdict::KilledByTest { cause: KillCause::Panic, killed_by: Vec::new() }.is_killed());
    let cause = redden_model::CompilerCause::Type;
    assert!(Verdict::KilledByCompiler { cause, code: "".into(), message: "".into() }.is_killed());
    assert!(!Verdict::survived(SurvivalCause::Reached).is_killed());
}

#[test]
fn an_inconclusive_verdict_is_in_doubt_unless_it_repeats() {
    let cause = InconclusiveCause::Harness;
    assert!(Verdict::inconclusive(cause, "").is_in_doubt());
    assert!(!Verdict::Inconclusive { cause, message: String::new(), repeats: true }.is_in_doubt());
}

#[test]
fn builds_have_the_same_tests_whatever_their_limits_and_store_only_what_is_set() {
    let usual = BuildSettings::default();
    let limits = UserLimits { timeout: Some(5), ..UserLimits::default() };
    let with_features = BuildSettings { all_features: true, ..BuildSettings::default() };
    assert!(usual.has_same_tests(&BuildSettings { limits, ..BuildSettings::default() }));
    assert!(!usual.has_same_tests(&with_features));
    assert_eq!(serde_json::to_string(&with_features).unwrap(), r#"{"all-features":true}"#);
}

#[test]
fn a_report_lists_only_the_builds_that_differ_from_its_own() {
    let id = MutantId::from_parts(["a"]);
    let usual = BuildSettings::default();
    let other = BuildSettings { all_features: true, ..BuildSettings::default() };
    let mut report = Report { build: Some(usual.clone()), ..Report::default() };
    report.set_build_of(&id, Some(&other));
    assert_eq!(report.build_of(&id), Some(&other));
    report.set_build_of(&id, Some(&usual));
    assert_eq!((report.build_of(&id), report.other_builds.len()), (Some(&usual), 0));
}
