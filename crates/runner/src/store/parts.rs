//! Tells the parts of the code that a record does not rest on from the rest.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap};

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::Span;
use redden_project::{Project, Role, Source};
use redden_syntax::{Function, MacroNames, in_parallel};
use redden_weave::{InertMacros, Weave};

use super::digest;
use super::pieces::Pieces;
use crate::hints::is_a_doc;

/// Makes the code outside these parts the rest of `pieces`.
pub(super) fn leave_rest(
    project: &Project,
    weave: &Weave<'_>,
    parts: &Parts<'_>,
    pieces: &mut Pieces,
) {
    // Comments may be data in any other file, which may be included as text, and to a build script.
    let has_a_script = project.sources.values().any(|source| source.role == Role::BuildScript);
    let woven = Vec::from_iter(weave.texts().map(|(file, _)| file).filter(|_| !has_a_script));
    let comments = in_parallel(&woven, |&file| lines_of_comments(&project.sources[file].text));
    let comments = HashMap::<_, _>::from_iter(woven.into_iter().zip(comments));
    let mut rest = Vec::new();
    for (file, source) in &project.sources {
        let comments = comments.get(file.as_path()).map_or(&[][..], Vec::as_slice);
        let between = |start, end| without(&source.text, Span::new(start, end), comments);
        // The text that we have of a file that does not parse may not be all of it.
        if source.role != Role::Unparsed {
            pieces.files.insert(file.clone());
        }
        rest.push(file.to_string());
        let mut done = 0;
        for (_, part) in &parts[file.as_path()] {
            if part.start >= done {
                rest.push(between(done, part.start));
                done = part.end;
            }
        }
        rest.push(between(done, source.text.len()));
    }
    rest.retain(|text| !text.is_empty());
    let outward = outward_code(project, parts, |function| !function.is_test);
    rest.extend(outward.into_iter().map(|(_, code)| code));
    pieces.rest = digest(rest);
}

/// The lines that hold only a `//` comment which is no doc, each with its line break.
fn lines_of_comments(text: &str) -> Vec<Span> {
    let mut lines = Vec::new();
    for comment in redden_syntax::comments(text) {
        let words = &text[comment.range()];
        let is_plain = words.starts_with("//") && !words[2..].starts_with(['/', '!']);
        let before = text[..comment.start].trim_end_matches([' ', '\t']);
        if is_plain && (before.is_empty() || before.ends_with('\n')) {
            let end = text[comment.end..].find('\n').map_or(text.len(), |at| comment.end + at + 1);
            lines.push(Span::new(before.len(), end));
        }
    }
    lines
}

/// A part of the text, trimmed, and less those of the sorted `holes` that lie in it.
fn without(text: &str, part: Span, holes: &[Span]) -> String {
    let first = holes.partition_point(|hole| hole.start < part.start);
    let mut kept = String::new();
    let mut done = part.start;
    for hole in holes[first..].iter().take_while(|hole| hole.end <= part.end) {
        kept += &text[done..hole.start];
        done = hole.end;
    }
    kept += &text[done..part.end];
    kept.trim().to_owned()
}

/// For each file that has any, a digest of the code in the wanted parts that other code may notice,
/// since a macro can make items of it.
pub(super) fn outward_code<'a>(
    project: &'a Project,
    parts: &Parts<'_>,
    is_wanted: fn(&Function) -> bool,
) -> Vec<(&'a Source, String)> {
    let sources = Vec::from_iter(&project.sources);
    let crates = macro_names_by_roots(project);
    let digests = in_parallel(&sources, |(file, source)| {
        let mut all = Vec::new();
        let names = &source.outline.macro_names;
        let inert = LazyCell::new(|| InertMacros::of(names, &crates[&source.roots]));
        for (function, part) in &parts[file.as_path()] {
            let body = &source.text[function.body.range()];
            let mut macros = source.outline.macros_round(function.body);
            let mut code = Vec::new();
            if macros.any(|path| !inert.keeps_a_function(path)) {
                // Only its name suggests that such a macro makes a test, and nothing for the library.
                if is_wanted(function) || is_in_the_product(source, function) {
                    code.push(body.to_owned());
                }
            } else if is_wanted(function) && is_in_the_product(source, function) && has_docs(body) {
                // A doctest of an item in the body never enters the function.
                code.push(body.to_owned());
            } else if is_wanted(function) && body.contains(['!', '#']) {
                code = inert.outward_code(body, source.edition);
            }

            if !code.is_empty() {
                // A test's attributes decide whether it is compiled.
                let head = &source.text[part.start..function.body.start];
                all.extend([file.to_string(), function.path.clone(), head.to_owned()]);
                all.append(&mut code);
            }
        }
        (!all.is_empty()).then(|| digest(all))
    });
    project.sources.values().zip(digests).filter_map(|(source, it)| Some((source, it?))).collect()
}

fn has_docs(body: &str) -> bool {
    body.lines().any(is_a_doc)
        || ["/** ", "/**\n", "/**\r", "/*!", "#[doc"].iter().any(|it| body.contains(it))
}

/// Whether no cfg and no target keeps a function out of the builds that are not for tests.
fn is_in_the_product(source: &Source, function: &Function) -> bool {
    let condition = source.outline.condition_at(function.span);
    source.role == Role::Product && !condition.is_some_and(|cfg| cfg.needs_test())
}

/// For the roots of each file, the macro names of all files that may be compiled with it.
fn macro_names_by_roots(project: &Project) -> HashMap<&BTreeSet<Utf8PathBuf>, MacroNames> {
    let mut crates = HashMap::new();
    for Source { roots, .. } in project.sources.values() {
        crates.entry(roots).or_insert_with(|| {
            let mut names = MacroNames::default();
            for other in project.sources.values() {
                if roots.is_empty() || !roots.is_disjoint(&other.roots) {
                    names.extend(&other.outline.macro_names);
                    // A call that cannot be expanded may import anything, as a glob may.
                    names.has_glob |= !other.outline.unexpanded.is_empty();
                }
            }
            names
        });
    }
    crates
}

/// By file, the parts that a verdict rests on only if they ran.
pub(super) type Parts<'a> = HashMap<&'a Utf8Path, Vec<(&'a Function, Span)>>;

#[cfg(test)]
mod tests {
    use redden_syntax::{Edition, Outline};

    use super::*;

    /// What an edit of `@` is an edit of: the `rest`, all `tests` of the binary, or only its `body`.
    /// `|` parts the files of one library, and what follows `||` is another crate.
    fn reach_of_an_edit(files: &str) -> &'static str {
        let digests = |digit, is_wanted: fn(&Function) -> bool| {
            let mut project = Project::default();
            for (root, files) in files.replace('@', digit).split("||").enumerate() {
                for (number, text) in files.split('|').enumerate() {
                    let source = Source {
                        text: text.into(),
                        package: "cart".into(),
                        edition: Edition::E2021,
                        role: Role::Product,
                        outline: Outline::of(text, Edition::E2021).unwrap(),
                        roots: [format!("{root}-0.rs").into()].into(),
                        tested_by: Vec::new(),
                        runs_at_build_time: false,
                    };
                    project.sources.insert(format!("{root}-{number}.rs").into(), source);
                }
            }
            let mut parts = Parts::new();
            for (file, source) in &project.sources {
                let functions = source.outline.functions.iter();
                parts.insert(file, functions.map(|it| (it, it.body)).collect());
            }
            Vec::from_iter(outward_code(&project, &parts, is_wanted).into_iter().map(|it| it.1))
        };
        if digests("1", |it| !it.is_test) != digests("2", |it| !it.is_test) {
            "rest"
        } else if digests("1", |it| it.is_test) != digests("2", |it| it.is_test) {
            "tests"
        } else {
            "body"
        }
    }

    #[track_caller]
    fn check(expected: &str, cases: &[&str]) {
        for files in cases {
            assert_eq!(reach_of_an_edit(files), expected, "{files}");
        }
    }

    #[test]
    fn a_body_that_a_macro_is_given_belongs_to_the_rest() {
        check(
            "rest",
            &[
                "#[glue::rate] fn f() { @ }",
                "#[cfg_attr(unix, inline, rate)] fn f() { @ }",
                "#[rate] impl S { fn f() { @ } }",
                "impl S { #[rate] fn f() { @ } }",
                "#[rate] trait T { fn f() { @ } }",
                "trait T { #[rate] fn f() { @ } }",
                "#[rate] mod m { impl S { fn f() { @ } } }",
                "#[glue::inline] fn f() { @ }",
                "rate! { fn f() { @ } }",
                "impl S { rate! { fn f() { @ } } }",
                "macro_rules! m { ($(#[$a:meta])*) => { $(#[$a])* fn f() { @ } } }",
                "#[glue::smoke_test] fn f() { @ }",
                "use glue::test; #[test] fn f() { @ }",
            ],
        );
    }

    #[test]
    fn only_whole_lines_of_plain_comments_are_left_out_of_the_rest() {
        let rest = |text: &str| without(text, Span::new(0, text.len()), &lines_of_comments(text));
        assert_eq!(rest("// a\nuse b;\n\t// c\r\nuse d;\n// e"), "use b;\nuse d;");
        for kept in
            ["/// a\nstruct S;", "//! a", "use a; // b\nuse c;", "m!(\"\n// a\n\");", "/* a */"]
        {
            assert_eq!(rest(kept), kept);
        }
    }

    #[test]
    fn a_body_that_holds_docs_belongs_to_the_rest() {
        check("rest", &["fn f() {\n/// Text.\nfn g() {}\n@ }", "fn f() { /** @ */ struct S; }"]);
        check("body", &["fn f() { g(\"file:///a/**/b\", @) }"]);
    }

    #[test]
    fn a_test_that_a_macro_is_given_belongs_to_all_tests_beside_it() {
        check(
            "tests",
            &[
                "#[cfg(test)] mod m { #[tokio::test] async fn f() { @ } }",
                "#[cfg(test)] mod m { #[rate] #[test] fn f() { @ } }",
                "#[cfg(test)] mod m { use glue::test; #[test] fn f() { @ } }",
                "#[cfg(test)] mod m { rate! { #[test] fn f() { @ } } }",
                "#[macro_use] extern crate glue; | #[cfg(test)] #[test] fn f() { @ }",
            ],
        );
    }

    #[test]
    fn a_standard_macro_that_the_crate_may_have_replaced_is_like_any_other() {
        check(
            "rest",
            &[
                "#[macro_use] extern crate glue; | fn f() { vec![@] }",
                "#[cfg_attr(a, macro_use)] pub extern crate glue as g; | fn f() { assert!(@) }",
                "#[macro_use(a, vec)] extern crate glue; | fn f() { vec![@] }",
                "macro_rules! vec { () => { impl S {} } } | fn f() { vec![@] }",
                "#![no_std] | use glue::*; fn f() { vec![@] }",
                "#![no_std] use glue::{a, b::*}; | use super::*; fn f() { println!(@) }",
                "#![no_std] use glue::vec; | use super::*; fn f() { vec![@] }",
                "#![no_std] glue::prelude!(); fn f() { vec![@] }",
                "#![no_implicit_prelude] use ::glue::*; fn f() { matches!(@) }",
                "use glue::*; fn f() { ready!(@) }",
                "use {std::a, glue::vec}; fn f() { vec![@] }",
                "mod a { macro_rules! own { () => {} } } use glue::*; fn f() { own!(@) }",
                "macro_rules! own { () => {} } #[macro_use] mod m; fn f() { own!(@) } \
             | macro_rules! own { () => { impl S {} } }",
            ],
        );
    }

    #[test]
    fn an_edit_of_ordinary_code_stays_in_its_body() {
        check(
            "body",
            &[
                "#![no_std] /** Text. */ #[inline] #[rustfmt::skip] #[unsafe(no_mangle)] fn f() { @ }",
                "#[derive(Glue)] struct S; #[rate] fn g() {} #[cfg(a)] impl S { fn f() { @ } }",
                "mod m { use super::*; #[test] #[should_panic] fn f() { assert_eq!(vec![@], a) } }",
                "use glue::{*, test::a, vec::b}; #[test] fn f() { println!(\"{}\", vec![@]) }",
                "#![no_std] use glue::*; fn f() { assert!(@) }",
                "#![no_std] #[macro_use] extern crate alloc; | use super::*; fn f() { vec![@] }",
                "use std::{io::*, pin::pin}; fn f() { pin!(@) }",
                "#[macro_use(debug)] extern crate log; extern crate glue; fn f() { vec![@] }",
                "#[macro_use] extern crate glue; fn f() { vec![0]; @ }",
                "#[macro_use] extern crate glue; || fn f() { vec![@] }",
                "use glue::*; macro_rules! own { () => {} } fn f() { own!(@) }",
                "macro_rules! m { ($t:ty) => { impl $t { #[inline] fn f() { @ } } } }",
                "macro_rules! test { () => { impl S {} } } #[test] fn f() { @ }",
                "cfg_if! { if #[cfg(a)] { fn f() { @ } } }",
            ],
        );
    }
}
