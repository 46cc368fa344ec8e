//! An enum's discriminants are woven where each cast can be switched, and handed over where one cannot.

use redden_model::{Report, Verdict};

use crate::project::Project;

/// For each mutant, its line, its replacement, its verdict, and whether it was handed over. Each
/// verdict must be the plain engine's, with the same error from the compiler.
fn outcomes(project: &Project, woven_flags: &str) -> Vec<String> {
    let essence = |report: &Report| {
        Vec::from_iter(report.mutants.iter().map(|it| match &it.judgement.verdict {
            refusal @ Verdict::KilledByCompiler { .. } => format!("{refusal:?}"),
            other => other.words().0.to_owned(),
        }))
    };
    project.redden("--mutators operator --engine plain");
    let plain = project.report();
    project.redden(&format!("--mutators operator --recheck 0 {woven_flags}"));
    let woven = project.report();
    assert_eq!(essence(&woven), essence(&plain));
    let mut outcomes = Vec::new();
    for entry in woven.mutants {
        let (verdict, cause) = entry.judgement.verdict.words();
        let engine = if entry.judgement.handed_over.is_some() { "plain" } else { "woven" };
        let mutant = entry.mutant;
        outcomes.push(format!("{} {} {verdict}/{cause} {engine}", mutant.line, mutant.replacement));
    }
    outcomes
}

/// With one job cargo lists only one of the library's two compilations.
#[test]
fn casts_are_switched_and_a_refusal_is_the_plain_edit_s() {
    let project = Project::with_lib(
        "#[derive(Clone, Copy)] pub enum Flag { A = 1 << 3, B = 1 << 0, Uncast = 1 << 4 }
        #[repr(u8)] enum Level { Low = 2 + 3, Next, Six = 7 }
        enum Sign { Minus = 1 - 4, Plus = 4 }
        enum Wide { Far = 200 - 90, Near = 50 }
        impl Flag { pub const fn bits(&self) -> u32 { *self as u32 } }
        #[test] fn a() { assert_eq!([Flag::A.bits(), Flag::B.bits()], [8, 1]); }
        #[test] fn next() { let level = Level::Next; assert_eq!((level as u8), 6); }
        #[test] fn minus() { assert_eq!(Sign::Minus as u8, 253); }
        #[test] fn size() { assert_eq!(size_of::<Wide>(), 1); }",
    );
    assert_eq!(
        outcomes(&project, "-j 1"),
        [
            "1 >> killed-by-test/assertion woven",
            "1 >> survived/uninfected woven",
            "1 >> survived/reached plain",
            "2 - killed-by-compiler/const woven",
            "2 * killed-by-compiler/other woven",
            "3 + killed-by-test/assertion woven",
            "3 / killed-by-test/assertion woven",
            "4 + killed-by-test/assertion plain",
            "4 / survived/reached plain"
        ]
    );
}

/// Each test notices the edit only through the cast that cannot be switched.
#[test]
fn an_enum_with_a_cast_that_cannot_be_switched_is_handed_over() {
    let project = Project::with_lib(
        "enum InAType { A = 1 << 1, B = 9 }
        enum InAMacro { A = 1 << 1, B = 9 }
        enum InAConstant { A = 1 << 1, B = 9 }
        enum InAStatic { A = 1 << 1, B = 9 }
        pub enum InATest { A = 1 << 1, Sealed = 9 }
        pub enum InADoctest { A = 1 << 1, Sealed = 9 }
        enum Switched { A = 1 << 1, B = 9 }
        macro_rules! number { ($it:expr) => { $it as u8 } }
        const fn of_constant(it: InAConstant) -> u8 { it as u8 }
        const fn of_static(it: InAStatic) -> u8 { it as u8 }
        const CONSTANT: u8 = of_constant(InAConstant::A);
        static STATIC: u8 = of_static(InAStatic::A);
        /// ```
        /// assert_eq!(tiny::InADoctest::A as u8, 2);
        /// ```
        pub fn documented() {}
        #[test] fn all() {
            assert_eq!([0_u8; InAType::A as usize].len(), 2);
            assert_eq!([number!(InAMacro::A), CONSTANT, STATIC, Switched::A as u8], [2; 4]);
        }",
    );
    project.write("tests/cast.rs", "#[test] fn a() { assert_eq!(tiny::InATest::A as u8, 2); }");
    assert_eq!(
        outcomes(&project, ""),
        [
            "1 >> killed-by-test/assertion plain",
            "2 >> killed-by-test/assertion plain",
            "3 >> killed-by-test/assertion plain",
            "4 >> killed-by-test/assertion plain",
            "5 >> killed-by-test/assertion plain",
            "6 >> killed-by-test/assertion plain",
            "7 >> killed-by-test/assertion woven",
        ]
    );
}

#[test]
fn a_size_and_a_cast_behind_a_constant_are_those_of_the_plain_edit() {
    let project = Project::with_lib(
        "enum Wrapped { A = 0, B = 90 - 80 }
        #[derive(Clone, Copy)] enum Counted { A = 1 << 1, B = 9 }
        const fn width(it: Counted) -> usize { match it { Counted::A => 1, Counted::B => 2 } }
        fn first(all: [Counted; width(Counted::B)]) -> u8 { all[0] as u8 }
        include!(\"wide.in\");
        #[test] fn size() { assert_eq!(size_of::<Wide>(), 1); }
        #[test] fn cast() { assert_eq!(first([Counted::A; 2]), Counted::A as u8); }",
    );
    let cases = String::from_iter((0..100).map(|number| format!("V{number},")));
    project.write("src/wide.in", &format!("enum Wide {{ Holds(Wrapped), {cases} }}"));
    assert_eq!(
        outcomes(&project, ""),
        [
            "1 + killed-by-test/assertion plain",
            "1 / survived/reached plain",
            "2 >> survived/reached plain"
        ]
    );
}
