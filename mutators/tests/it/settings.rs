//! Selectors, the user's own rules, and the listing.

use expect_test::expect;
use redden_mutators::{Catalog, Config, Example, Rule};

use crate::{file, propose, table};

/// A row is a rule's name, pattern, replacement, and its example before and after.
fn with_rule(row: &str) -> Config {
    let parts = Vec::from_iter(row.split(" ¦ ").map(String::from));
    let [name, pattern, replacement, before, after] = parts.try_into().unwrap();
    let example = Example { before, after };
    let advice = "Check it.".into();
    let rule = Rule { name, language: None, pattern, replacement, example, advice };
    Config { rules: vec![rule], ..Config::default() }
}

#[test]
fn selectors_add_and_take_away_in_order() {
    let expected = expect![[r#"
        classic ⇒ body ¦ operator ¦ unary ¦ delete-arm ¦ match-guard ¦ delete-field
        Unary, boolean,,-unary ⇒ boolean
        unary,-unary ⇒ the selectors `unary,-unary` leave no mutator
        -all,text ⇒ text
        -default ⇒ the selectors `default,-default` leave no mutator
        unery ⇒ there is no mutator or set `unery`; did you mean `unary`?
        texture ⇒ there is no mutator or set `texture`; did you mean `text`?
        textures ⇒ there is no mutator or set `textures`; `cargo redden mutators` lists them
        clasic ⇒ there is no mutator or set `clasic`; did you mean `classic`?
    "#]];
    table(expected, |selectors| match Catalog::new(&[selectors.into()], Config::default()) {
        Ok(catalog) => {
            catalog.listing().into_iter().filter(|it| it.selected).map(|it| it.name).collect()
        }
        Err(error) => vec![error.to_string()],
    });
    let unselected = |selectors: &[String]| {
        let listing = Catalog::new(selectors, Config::default()).unwrap().listing();
        Vec::from_iter(listing.into_iter().filter(|it| !it.selected).map(|it| it.name))
    };
    assert!(unselected(&[]).is_empty());
    assert_eq!(unselected(&["-text".into()]), ["text"]);
}

#[test]
fn sets_that_are_named_together_add_up() {
    let count = |selectors, code| propose(selectors, Config::default(), &file(code)).len();
    for selectors in ["classic,operator", "operator,classic", "all,operator"] {
        assert_eq!(count(selectors, "fn f() -> ! { a | b; vec![a == b] }"), 3, "{selectors}");
    }
    let owner = |selectors| {
        let made = propose(selectors, Config::default(), "fn f() -> ! { a < b }");
        let moved = made.into_iter().filter(|it| it.mutant.replacement == "<=");
        Vec::from_iter(moved.map(|it| it.mutant.mutator))
    };
    assert_eq!([owner("default"), owner("classic,default")], [["boundary"], ["operator"]]);
}

#[test]
fn an_unknown_filter_is_refused() {
    let config = Config { filters_off: vec!["loging".into()], ..Config::default() };
    let refusal = Catalog::new(&[], config).err().unwrap().to_string();
    assert_eq!(refusal, "`filters-off` names no filter `loging`; did you mean `logging`?");
}

#[test]
fn every_filter_and_rule_of_a_list_counts() {
    let filters_off = vec!["capacity".into(), "logging".into()];
    let config = Config { filters_off, ..Config::default() };
    assert_eq!(propose("unary", config, &file("info!(!a)"))[0].verdict, None);
    let rules = ["one ¦ A ¦ B ¦ A ¦ B", "two ¦ C ¦ D ¦ C ¦ D"].map(|it| with_rule(it).rules);
    let config = Config { rules: rules.concat(), ..Config::default() };
    assert_eq!(propose("one,two", config, &file("A; C")).len(), 2);
}

#[test]
fn a_rule_is_checked_against_its_example() {
    let expected = expect![[r#"
        own ¦ g($a) ¦ $a ¦ g(b) ¦ b ⇒ nothing
        own ¦ g($a) ¦ $a ¦ g(b); g(c) ¦ g(b); c ⇒ nothing
        own ¦ A ¦ B ¦ fn f() { A } ¦ fn f() { B } ⇒ nothing
        own ¦ $a + 1 ¦ $a ¦ b + 1 ¦ b ⇒ nothing
        own ¦ g($a) ¦ $a ¦ g(b) ¦ c
            ⇒ the rule `own` in [[catalog.rules]] is not valid: it makes `b` of its example, and not `c`
        own ¦ g($a) ¦ $a ¦ h(b) ¦ b
            ⇒ the rule `own` in [[catalog.rules]] is not valid: its pattern does not match its example `h(b)`
        own ¦ g($a) ¦ $a ¦ g(b ¦ b
            ⇒ the rule `own` in [[catalog.rules]] is not valid: its example does not parse: a bracket, string or comment is not closed, or a character is not Rust
        own ¦ g($a) ¦ $b ¦ g(b) ¦ b
            ⇒ the rule `own` in [[catalog.rules]] is not valid: its replacement has `$b`, and its pattern does not
        own ¦  $a ¦ 1 ¦ b ¦ 1
            ⇒ the rule `own` in [[catalog.rules]] is not valid: its pattern is only a placeholder, which would match every expression
        own ¦ g( ¦ 1 ¦ b ¦ 1
            ⇒ the rule `own` in [[catalog.rules]] is not valid: its pattern is not an expression: a bracket, string or comment is not closed, or a character is not Rust
        own ¦ g() ¦ + ¦ b ¦ 1
            ⇒ the rule `own` in [[catalog.rules]] is not valid: its replacement is not an expression: expected an expression
        unary ¦ A ¦ B ¦ A ¦ B ⇒ the rule `unary` in [[catalog.rules]] is not valid: that name is taken
        all ¦ A ¦ B ¦ A ¦ B ⇒ the rule `all` in [[catalog.rules]] is not valid: that name is taken
        1st ¦ A ¦ B ¦ A ¦ B
            ⇒ the rule `1st` in [[catalog.rules]] is not valid: write its name in lower case, with no spaces or commas
        oWn ¦ A ¦ B ¦ A ¦ B
            ⇒ the rule `oWn` in [[catalog.rules]] is not valid: write its name in lower case, with no spaces or commas
        a,b ¦ A ¦ B ¦ A ¦ B
            ⇒ the rule `a,b` in [[catalog.rules]] is not valid: write its name in lower case, with no spaces or commas
        own ¦ g($a) ¦ $a ¦ g(b); g(c) ¦ d
            ⇒ the rule `own` in [[catalog.rules]] is not valid: it makes `b; g(c)` of its example, and not `d`
        own ¦ A ¦ B ¦ let a: fn () = A; ¦ let a: fn () = B; ⇒ nothing
        own ¦ "$" ¦ "a$" ¦ "$" ¦ "a$" ⇒ nothing
    "#]];
    table(expected, |row| {
        Vec::from_iter(Catalog::new(&[], with_rule(row)).err().map(|it| it.to_string()))
    });
}

#[test]
fn a_rule_keeps_the_grouping() {
    let expected = expect![[r#"
        g($a) ¦ $a ¦ g(x) ¦ x ⊢ 2 * g(a + b,); 2 * g(a); g(a + b); g(a, b); g() ⇒ (a + b) ¦ a ¦ a + b
        g($a) ¦ $a + 1 ¦ g(x) ¦ x + 1 ⊢ 2 * g(a - b); g(a) ⇒ ((a - b) + 1) ¦ a + 1
        g($a) ¦ h( $a ) ¦ g(x) ¦ h(x) ⊢ 2 * g(a - b) ⇒ h( a - b )
        g($a) ¦ h($a * $a) ¦ g(x) ¦ h(x * x) ⊢ g(a - b) ⇒ h((a - b) * (a - b))
        g($a, $b) ¦ [$b, $a] ¦ g(x, y) ¦ [y, x] ⊢ g(-a, h(b, c)) ⇒ [h(b, c), -a]
        $a + $a ¦ $a ¦ x + x ¦ x ⊢ a.b + a . b; a + b; a - a ⇒ a.b
        $a.g() ¦ $a ¦ x.g() ¦ x ⊢ a.h().g(); a.g().h(); a.g(b) ⇒ a.h() ¦ a
        g($a) ¦ $a.h() ¦ g(x) ¦ x.h() ⊢ g([a]); g(a.await); g(a.b); g(a[0]); g(m!()); g(a.b())
            ⇒ [a].h()
            ¦ a.await.h()
            ¦ a.b.h()
            ¦ a[0].h()
            ¦ m!().h()
            ¦ a.b().h()
        g($a) ¦ $a.h() ¦ g(x) ¦ x.h() ⊢ g((a)); g([a; 2]); g(a?); g((a, b)); g(-a)
            ⇒ (a).h()
            ¦ [a; 2].h()
            ¦ a?.h()
            ¦ (a, b).h()
            ¦ (-a).h()
        g() ¦ a + b ¦ g() ¦ a + b ⊢ g().await; g().a; if let A = g() {} g()..a; &raw const g(); g()?
            ⇒ (a + b)
            ¦ (a + b)
            ¦ (a + b)
            ¦ (a + b)
            ¦ (a + b)
            ¦ (a + b)
        g($a, $b, $a) ¦ $b ¦ g(x, y, x) ¦ y ⊢ g(a, b, c); g(a, b, a) ⇒ b
        g($b, $a, $a) ¦ $b ¦ g(y, x, x) ¦ y ⊢ g(a, b, c); g(a, b, b) ⇒ a
        g(-$a) ¦ $a ¦ g(-x) ¦ x ⊢ g(-a); g(-a.b, c) ⇒ a
        g([$a]) ¦ $a ¦ g([x]) ¦ x ⊢ g((a)); g([a]); g([a]?) ⇒ a
        $a + b ¦ $a ¦ x + b ¦ x ⊢ a + b.c; a + b ⇒ a
        a + b.c ¦ a ¦ a + b.c ¦ a ⊢ a + b ⇒ nothing
    "#]];
    table(expected, |row| {
        let (rule, code) = row.split_once(" ⊢ ").unwrap();
        let made = propose("own", with_rule(&format!("own ¦ {rule}")), &file(code));
        made.into_iter().map(|it| it.mutant.replacement).collect()
    });
    assert!(propose("unary", with_rule("own ¦ A ¦ B ¦ A ¦ B"), &file("A")).is_empty());
}

#[test]
fn a_rule_is_listed_after_the_mutators() {
    let catalog = Catalog::new(&[], with_rule("own ¦ g($a) ¦ $a ¦ g(b) ¦ b")).unwrap();
    let own = catalog.listing().pop().unwrap();
    assert_eq!(own.name, "own");
    assert_eq!(own.summary, "Replaces `g($a)` with `$a`.");
    assert_eq!(own.sets, ["default", "all"]);
    assert_eq!([own.before, own.after.concat(), own.advice], ["g(b)", "b", "Check it."]);
    assert_eq!(catalog.advice("delete-call"), Some("Check the effect of this call."));
}
