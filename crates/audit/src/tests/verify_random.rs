//! Random programs in each language: a change of one token or of the order of two statements is
//! never "no change", and one of comments and layout always is.

use fastrand::Rng;

use super::verify_no_change::{is_no_change, verify};

const SEEDS: u64 = 100;

/// In a template, a space stands for any layout, `~` for one that may be empty, and `¶` for the end of
/// a line. Each `‹a¦b›` is one token that is chosen at random. `#` is the
/// statement's number, which makes it unlike any other.
struct Language {
    file: &'static str,
    /// What stands before and after the statements of a function.
    function: [&'static str; 2],
    indentation: &'static str,
    /// Whether statements can also stand outside any function.
    has_top_level: bool,
    statements: &'static [&'static str],
    spaces: &'static [&'static str],
    line_ends: &'static [&'static str],
}

const RUST: Language = Language {
    file: "src/lib.rs",
    function: ["fn f(~a: u8~)~{¶", "}¶"],
    indentation: "",
    has_top_level: false,
    statements: &[
        "let v# =~a ‹+¦-¦<<› ‹1¦2¦LIMIT› * #~;¶",
        "g#(~‹\"a b\"¦\"a  b\"¦r\"a\\n\"¦\"a\\n\"¦b\"a b\"¦'a'›~)~;¶",
        "g#(~(~h::<A, B>()‹,¦›~)~)~;¶",
        "m#!(~a‹,¦;¦›~)~;¶",
        "print!(~‹\"{a} #\"¦\"{{a}} #\"¦\"{a:a$} #\"›~)~;¶",
        "match a { ‹1¦2›~=>~g#(),~_ => ‹h¦i›() }¶",
    ],
    spaces: &[" ", "\t", "\n  ", " /* \" */ "],
    line_ends: &["\n", " ", "\r\n\r\n", " // it's }\n"],
};

const PYTHON: Language = Language {
    file: "a.py",
    function: ["def f(~a~)~:¶", ""],
    indentation: "    ",
    has_top_level: true,
    statements: &[
        "v# =~a ‹+¦-¦//› ‹1¦2¦LIMIT› * #¶",
        "g#(~‹\"''\"¦\"\"¦'\"'¦r'\\n'¦'\\n'¦b''¦' '›~)¶",
        "g#(~‹f'{a} {a}'¦f'{a}{a}'¦f'{a!r}'¦f'{a=}'¦f'{a =}'›~)¶",
        "g#(~t[~a‹,¦›~]~, (~a‹,¦›~)~)¶",
        "if ‹a¦b›~: g#(~‹k¦l›~=~a~)¶",
    ],
    spaces: &[" ", "   ", "\t"],
    line_ends: &["\n", "\r\n", "\n\n", "  # it's\n", "\n# \"\n"],
};

const JAVASCRIPT: Language = Language {
    file: "a.js",
    function: ["function f(~a~)~{¶", "}¶"],
    indentation: "",
    has_top_level: true,
    statements: &[
        "const v# =~a ‹+¦-¦===› ‹1¦2¦LIMIT› * #¶",
        "g#(~‹\"''\"¦\"\"¦'\"'¦`a ${a}`¦`a  ${a}`¦/a b/¦/a  b/¦/a b/g›~)¶",
        "if (~a~)‹;¦› g#()¶",
        "g#(~[~a~,‹,¦›~]~, { ‹a¦b› }~)¶",
        "g#(~<p>‹a ¦a¦ a›{a}</p>~)¶",
    ],
    spaces: &[" ", "\t", " /* ' */ "],
    line_ends: &["\n", ";\n", ";\r\n\r\n", " // it's }\n", "; "],
};

const TYPESCRIPT: Language = Language {
    file: "a.ts",
    function: ["function f(~a: number~)~: void {¶", "}¶"],
    statements: &[
        "const v#~: ‹number¦string¦'a'¦\"'a'\"› =~a ‹+¦-› ‹1¦2› * #¶",
        "g#(~a as ‹A¦B¦`a ${A}`¦`a  ${A}`›~)¶",
        "while (~a~)‹;¦› g#()¶",
        "type T# =~{ a‹?¦›: ‹A¦B› }¶",
        "g#(~a‹!¦?›.b~)¶",
    ],
    ..JAVASCRIPT
};

const SHELL: Language = Language {
    file: "a.sh",
    function: ["f() {¶", "}¶"],
    indentation: "",
    has_top_level: true,
    statements: &[
        "v#=‹1¦2¦$a¦\"$a\"¦'$a'›¶",
        "g# ‹\"$a $b\"¦\"$a  $b\"¦\"$a\"b¦${a:-b}¦${a:- b}¦$'\\n'› c¶",
        "g# a ‹&&¦||¦|¦;› h¶",
        "g# ‹2>¦>¦>>›~out¶",
        "if [ \"$a\" ‹-gt¦-ge› # ]~; then g; fi¶",
        "g# <<E\n‹a¦ a¦a ¦$a¦$a \n›\nE\n",
    ],
    spaces: &[" ", "\t", "   "],
    line_ends: &["\n", "\n\n", " # it's }\n", ";\n"],
};

#[derive(Clone)]
struct Statement {
    /// The text between the chosen tokens.
    fixed: Vec<String>,
    /// For each chosen token, all that it could be. The first is what it is.
    choices: Vec<Vec<String>>,
}

impl Statement {
    fn random(language: &Language, number: usize, random: &mut Rng) -> Self {
        let template =
            random.choice(language.statements).unwrap().replace('#', &number.to_string());
        let mut statement = Self { fixed: Vec::new(), choices: Vec::new() };
        for (at, piece) in template.split(['‹', '›']).enumerate() {
            if at % 2 == 0 {
                statement.fixed.push(piece.into());
            } else {
                let mut tokens = Vec::from_iter(piece.split('¦').map(String::from));
                random.shuffle(&mut tokens);
                statement.choices.push(tokens);
            }
        }
        statement
    }
}

fn laid_out(template: &str, language: &Language, random: &mut Rng) -> String {
    let mut text = String::new();
    for sign in template.chars() {
        match sign {
            '~' if random.bool() => {}
            ' ' | '~' => text += random.choice(language.spaces).unwrap(),
            '¶' => text += random.choice(language.line_ends).unwrap(),
            _ => text.push(sign),
        }
    }
    text
}

/// Each call gives another layout and other comments.
fn write(
    language: &Language,
    statements: &[Statement],
    is_top_level: bool,
    random: &mut Rng,
) -> String {
    let frame = |template: &str, random: &mut Rng| {
        if is_top_level {
            String::new()
        } else {
            laid_out(&template.replace('¶', "\n"), language, random)
        }
    };
    let mut text = frame(language.function[0], random);
    for statement in statements {
        text += if is_top_level { "" } else { language.indentation };
        for (at, fixed) in statement.fixed.iter().enumerate() {
            text += &laid_out(fixed, language, random);
            text += statement.choices.get(at).map_or("", |tokens| &tokens[0]);
        }
    }
    text + &frame(language.function[1], random)
}

fn check(language: &Language) {
    for seed in 0..SEEDS {
        let random = &mut Rng::with_seed(seed);
        let is_top_level = language.has_top_level && random.bool();
        let statements = Vec::from_iter((0..4).map(|it| Statement::random(language, it, random)));
        let mut with_other_token = statements.clone();
        let choices = &mut with_other_token[random.usize(..4)].choices;
        let chosen = random.usize(..choices.len());
        choices[chosen].swap(0, 1);
        let mut in_other_order = statements.clone();
        let first = random.usize(..3);
        in_other_order.swap(first, random.usize(first + 1..4));
        let before = write(language, &statements, is_top_level, random);
        for (edited, is_same) in
            [(statements, true), (with_other_token, false), (in_other_order, false)]
        {
            let after = write(language, &edited, is_top_level, random);
            let report = verify(&[(language.file, &before)], &[(language.file, &after)]);
            assert_eq!(is_no_change(&report), is_same, "seed {seed}, from\n{before}\nto\n{after}");
        }
    }
}

#[test]
fn rust() {
    check(&RUST);
}

#[test]
fn python() {
    check(&PYTHON);
}

#[test]
fn typescript() {
    check(&TYPESCRIPT);
}

#[test]
fn javascript() {
    check(&JAVASCRIPT);
}

#[test]
fn shell() {
    check(&SHELL);
}
