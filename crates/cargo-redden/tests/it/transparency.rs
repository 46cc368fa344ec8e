//! A property: with every switch off, woven code gives what the original gives.

use fastrand::Rng;

use crate::project::Project;

const FUNCTIONS: usize = 24;

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

/// An `i64`, written with no more parentheses than it needs to parse.
fn number(rng: &mut Rng, depth: u32) -> String {
    if depth == 0 {
        return pick(
            rng,
            &[
                "a",
                "b",
                "sum",
                "3",
                "-7",
                "LIMIT",
                "(0xFFFF_FFFF as u64 as i64)",
                "(-128i8 as i64)",
            ],
        )
        .into();
    }
    let [left, right] = [(); 2].map(|()| number(rng, depth - 1));
    match rng.u8(..8) {
        0 => format!("(if {} {{ {left} }} else {{ {right} }})", truth(rng, depth - 1)),
        1 => format!(
            "i64::abs({left}).{}({right})",
            pick(rng, &["min", "max", "wrapping_mul", "saturating_sub"])
        ),
        2 => format!(
            "(match id({left}) % 3 {{ 0 | 1 if {} => 5, 2 => {right}, _ => 9 }})",
            truth(rng, 0)
        ),
        3 => format!("seen(&log, {left})"),
        _ => format!("{left} {} {right}", pick(rng, &["+", "-", "*", "/", "%", "&", "|", "^"])),
    }
}

fn truth(rng: &mut Rng, depth: u32) -> String {
    match rng.u8(..3) {
        0 if depth > 0 => format!(
            "{} {} !({})",
            truth(rng, depth - 1),
            pick(rng, &["&&", "||"]),
            truth(rng, depth - 1)
        ),
        _ => format!(
            "id({}) {} {}",
            number(rng, depth),
            pick(rng, &["<", "<=", "==", "!=", ">", ">="]),
            number(rng, 0)
        ),
    }
}

fn statement(rng: &mut Rng) -> String {
    let value = number(rng, 2);
    let condition = truth(rng, 1);
    match rng.u8(..4) {
        0 => format!("if {condition} {{ return ({value}, log.get()); }}"),
        1 => format!("for _ in 0..3 {{ if {condition} {{ continue; }} sum = {value}; }}"),
        2 => format!("assert!({condition} || a != 4);"),
        _ => format!("sum {} id({value});", pick(rng, &["+=", "-=", "^="])),
    }
}

#[test]
fn switches_that_are_off_change_no_result_no_order_of_evaluation_and_no_panic() {
    let rng = &mut Rng::with_seed(7);
    let mut code = "const LIMIT: i64 = 40;\nfn id(n: i64) -> i64 { n }\n\
                    fn seen(log: &std::cell::Cell<u64>, n: i64) -> i64 { log.set(log.get().rotate_left(7) ^ n as u64); n }\n"
        .to_owned();
    for index in 0..FUNCTIONS {
        let body = [(); 3].map(|()| statement(rng)).join("\n");
        code += &format!(
            "pub fn f{index}(a: i64, b: i64) -> (i64, u64) {{\nlet (mut sum, log) = (1i64, std::cell::Cell::new(0u64));\n{body}\n(sum, log.get())\n}}\n"
        );
    }
    let pairs: String =
        (0..FUNCTIONS).map(|index| format!("[f{index}, original::f{index}],")).collect();
    // Test code is never woven, so the copy in `original` is the reference.
    let project = Project::with_lib(&format!(
        "{code}\n#[cfg(test)]\nmod original {{ {code} }}\n#[test]\nfn same() {{
            let pairs: &[[fn(i64, i64) -> (i64, u64); 2]] = &[{pairs}];
            std::panic::set_hook(Box::new(|_| ()));
            for (pair, a, b) in pairs.iter().flat_map(|p| (-3..6).flat_map(move |a| [-9, 0, 2, 40].map(|b| (p, a, b)))) {{
                let said = |panic: Box<dyn std::any::Any + Send>| panic.downcast_ref::<&str>().copied();
                let [woven, original] = pair.map(|f| std::panic::catch_unwind(|| f(a, b)).map_err(said));
                assert_eq!(woven, original);
            }}
        }}"
    ));
    let ran =
        project.redden("doctor").exits(0).says("green, with 1 test\n").says("plain engine 0 of ");
    assert!(!ran.said.contains("only unwoven"), "{}", ran.said);
}
