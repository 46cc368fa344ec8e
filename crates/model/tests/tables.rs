//! A report's typed fields are stored as tables, and read back from them.

use redden_model::*;

/// It has something in every field that is stored as a table.
fn full_report() -> Report {
    let place = |offset| BytePlace { file: "a@b.rs".into(), offset };
    let access =
        |way_in| ItemAccess { place: place(1), label: "f".into(), way_in, uses: Vec::new() };
    let by_trait = WayIn::Trait { name: "Drop".into(), on_type: "&dyn for <'a> Key".into() };
    let others =
        [WayIn::Through("g".into()), by_trait, WayIn::Program, WayIn::Unused, WayIn::Unknown];
    let mut ways_in =
        vec![ItemAccess { uses: vec![place(2), place(3)], ..access(WayIn::Direct("f".into())) }];
    ways_in.extend(others.map(access));
    let [test, code, original, mutant] = ["t", "f(1)", "2", "3"].map(String::from);
    let settlements = [
        Settlement::Witness { test, code, original, mutant },
        Settlement::SameCode { scope: "here".into() },
        Settlement::Open { reason: "why".into() },
    ];
    Report {
        tables: Vec::from_iter(Table::of(Report::OLD_CODE, ["function"], [["f"]])),
        lead: Some("The lead.".into()),
        notes: vec!["A note.".into()],
        unmutated: vec![UnmutatedCode {
            file: "a:b.rs".into(),
            line: 7,
            item: "h".into(),
            reason: "none".into(),
        }],
        ways_in,
        setters: [(".quiet".into(), "-q".into())].into(),
        repository_folder: Some("app".into()),
        packages: vec![PackageVersion { name: "shop".into(), version: "1.0.0".into() }],
        settled: settlements.map(|it| (MutantId::from_parts([it.word()]), it)).into(),
        possible_bugs: vec![PossibleBug { code: "f(0)".into(), outcome: "panics".into() }],
        uncalled: vec![UncalledFunction { path: "shop::i".into(), reason: "unsafe".into() }],
        ..Report::default()
    }
}

fn first_words(tables: Vec<Table>) -> Vec<String> {
    tables.iter().map(|table| table.title.split(' ').next().unwrap().into()).collect()
}

#[test]
fn every_field_is_read_back_as_it_was() {
    let report = full_report();
    assert_eq!(Report::from_json(&report.to_json()).unwrap(), report);
}

#[test]
fn the_fields_that_are_no_tables_are_read_back_too() {
    let finding = serde_json::json!({
        "severity": "major", "rule": "r", "reference": "f", "location": "a.rs:1",
        "message": "m", "impact": "i", "remedy": "r",
    });
    let [sources, settings, division] = ["a", "b", "c"].map(String::from);
    let build = BuildSettings { all_features: true, ..BuildSettings::default() };
    let ids = std::collections::BTreeSet::from([redden_model::MutantId::from_parts(["other"])]);
    let mut report = Report {
        gate: Some(Gate::Warn),
        reused: Some(3),
        build: Some(build),
        findings: vec![serde_json::from_value(finding).unwrap()],
        ratchet: Some(Ratchet {
            fixed: [(MutantId::from_parts(["a"]), "a".into())].into(),
            ..Ratchet::default()
        }),
        shard: Some(Shard {
            index: 1,
            count: 2,
            sources,
            settings,
            division,
            accepted: ids.clone(),
            files: Some(["a.rs".into()].into()),
            whole_files: ["a.rs".into()].into(),
        }),
        left_out: Some(redden_model::LeftOut { files: ["b.rs".into()].into(), mutants: ids }),
        tests: vec![Test {
            name: "t".into(),
            target: "src/lib.rs".into(),
            kind: TestKind::Function,
        }],
        advice: [("body".into(), "Check the result.".into())].into(),
        ..full_report()
    };
    report.tables.splice(..0, Table::of("Changed", ["file"], [["a.rs"]]));
    report.set_build_of(&MutantId::from_parts(["a"]), Some(&BuildSettings::default()));
    assert_eq!(Report::from_json(&report.to_json()).unwrap(), report);
}

#[test]
fn a_first_note_is_the_lead_only_beside_the_table_of_old_code() {
    let with_no_note = Report { lead: None, notes: Vec::new(), ..full_report() };
    let with_no_table = Report { lead: None, tables: Vec::new(), ..full_report() };
    for report in [with_no_note, with_no_table] {
        assert_eq!(Report::from_json(&report.to_json()).unwrap(), report);
    }
}

#[test]
fn the_rows_are_those_of_format_1() {
    let mut text = String::new();
    for table in full_report().stored_tables() {
        text += &format!("{}: {}\n", table.title, table.columns.join("|"));
        text.extend(table.rows.iter().map(|row| format!("  {:?}\n", row.join("|"))));
    }
    expect_test::expect![[r#"
        Old code, put back: function
          "f"
        Code that got no mutant: place|item|reason
          "a:b.rs:7|h|none"
        Ways in: file@byte|item|way in|by|used at
          "a@b.rs@1|f|direct|f|a@b.rs@2\na@b.rs@3"
          "a@b.rs@1|f|through|g|"
          "a@b.rs@1|f|trait|Drop for &dyn for <'a> Key|"
          "a@b.rs@1|f|program||"
          "a@b.rs@1|f|unused||"
          "a@b.rs@1|f|unknown||"
        Set by: name|set by
          ".quiet|-q"
        Repository: folder
          "app"
        Packages: name|version
          "shop|1.0.0"
        Settled survivors: id|outcome|test|code|original|mutant|reason
          "464fdc9f04b99884|witness|t|f(1)|2|3|"
          "602f96661ede9e10|same-code|||||here"
          "2f39edc7db4d0639|open|||||why"
        Possible bugs: the original panics or hangs: code|the original
          "f(0)|panics"
        Functions that settle cannot call: function|reason
          "shop::i|unsafe"
    "#]]
    .assert_eq(&text);
}

#[test]
fn a_gate_has_its_settlements_earlier_and_readers_get_no_background() {
    let gate = Report { gate: Some(Gate::Pass), ..full_report() };
    assert_eq!(
        first_words(gate.tables_for_readers()),
        ["Old", "Settled", "Code", "Possible", "Functions"]
    );
    assert_eq!(Report::default().stored_tables(), []);
}
