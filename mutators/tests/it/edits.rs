//! What each mutator makes of code. A `?` marks an edit that only `all` wants.

use expect_test::expect;
use redden_mutators::{Candidate, Config};

use crate::{file, names, propose, table};

/// A row is a mutator's name and code.
fn edits(row: &str) -> Vec<String> {
    let (mutator, code) = row.split_once(": ").unwrap();
    let of = |selectors: &str| propose(selectors, Config::default(), &file(code));
    let usual = of(mutator);
    let every = of(&alone_in_all(mutator));
    let edit = |it: &Candidate| {
        let doubt = if usual.contains(it) { "" } else { "?" };
        format!("{doubt}«{}→{}»", it.mutant.original, it.mutant.replacement)
    };
    every.iter().map(edit).collect()
}

fn alone_in_all(mutator: &str) -> String {
    let listing = redden_mutators::Catalog::new(&[], Config::default()).unwrap().listing();
    let others = listing.iter().filter(|it| it.name != mutator);
    others.fold("all".into(), |selectors, it| format!("{selectors},-{}", it.name))
}

#[test]
fn operators() {
    let expected = expect![[r#"
        operator: a == b; a != b; a && b; a || b ⇒ «==→!=» ¦ «!=→==» ¦ «&&→||» ¦ «||→&&»
        operator: a < b; a > b; a <= b; a >= b
            ⇒ «<→==»
            ¦ «<→>»
            ¦ «<→<=»
            ¦ «>→==»
            ¦ «>→<»
            ¦ «>→>=»
            ¦ «<=→>»
            ¦ «>=→<»
        operator: a - b; a * b; a / b; a % b
            ⇒ «-→+»
            ¦ «-→/»
            ¦ «*→+»
            ¦ «*→/»
            ¦ «/→%»
            ¦ «/→*»
            ¦ «%→/»
            ¦ «%→+»
        operator: a << b; a >> b; a & b; a | b; a ^ b
            ⇒ «<<→>>»
            ¦ «>>→<<»
            ¦ «&→|»
            ¦ «&→^»
            ¦ «|→&»
            ¦ ?«|→^»
            ¦ «^→|»
            ¦ «^→&»
        operator: a += b; a -= b; a *= b; a /= b; a %= b
            ⇒ «+=→-=»
            ¦ «+=→*=»
            ¦ «-=→+=»
            ¦ «-=→/=»
            ¦ «*=→+=»
            ¦ «*=→/=»
            ¦ «/=→%=»
            ¦ «/=→*=»
            ¦ «%=→/=»
            ¦ «%=→+=»
        operator: a <<= b; a >>= b; a &= b; a |= b; a ^= b
            ⇒ «<<=→>>=»
            ¦ «>>=→<<=»
            ¦ «&=→|=»
            ¦ «|=→&=»
            ¦ «^=→|=»
            ¦ «^=→&=»
        operator: a * 1; a /= 1; a + 0; a -= 0
            ⇒ «*→+»
            ¦ ?«*→/»
            ¦ «/=→%=»
            ¦ ?«/=→*=»
            ¦ ?«+→-»
            ¦ «+→*»
            ¦ ?«-=→+=»
            ¦ «-=→/=»
        operator: a * 2; a / 2; a + 1; a - 1
            ⇒ «*→+»
            ¦ «*→/»
            ¦ «/→%»
            ¦ «/→*»
            ¦ «+→-»
            ¦ «+→*»
            ¦ «-→+»
            ¦ «-→/»
        operator: if let A = a && b && c {} ⇒ ?«&&→||» ¦ ?«&&→||»
        operator: if a && b && let C = c {} ⇒ ?«&&→||» ¦ ?«&&→||»
        operator: if let A = g(a && b) && c {} ⇒ «&&→||» ¦ ?«&&→||»
        operator: if a < b { a } else { b } ⇒ «<→==» ¦ «<→>» ¦ ?«<→<=»
        operator: if a <= b { a } else { b } ⇒ «<=→>»
        operator: if a == b { a } else { b } ⇒ «==→!=»
        boundary: a < b; a <= b; a > b; a == b ⇒ «<→<=» ¦ «<=→<» ¦ «>→>=»
        unary: -a; *a ⇒ «-→»
        drop-operand: a || b || c ⇒ «a || →» ¦ « || b→» ¦ « || c→»
        drop-operand: a && b || c ⇒ «a && b || →» ¦ «a && →» ¦ « && b→» ¦ « || c→»
        drop-operand: if let A = a && b {} ⇒ « && b→»
        range: g(a..b); x[a..=b]; (a..b).g(); x.g(a..b); x[a..]
            ⇒ ?«..→..=»
            ¦ «..=→..»
            ¦ «..→..=»
            ¦ «..→..=»
        range: match x { 1..=5 => {}, _ => {} } ⇒ «..=→..»
        boundary: if a <= b { a } else { b } ⇒ ?«<=→<»
        boundary: if a >= b { a } else { b } ⇒ ?«>=→>»
    "#]];
    table(expected, edits);
}

#[test]
fn literals_and_constants() {
    let expected = expect![[r#"
        integer: g(0, 5u8, 1f32) ⇒ «0→1» ¦ «5u8→6u8» ¦ ?«5u8→4u8»
        integer: g(0x10, 0b10u8, 0o10)
            ⇒ «0x10→0x11»
            ¦ ?«0x10→0xf»
            ¦ «0b10u8→0b11u8»
            ¦ ?«0b10u8→0b1u8»
            ¦ «0o10→0o11»
            ¦ ?«0o10→0o7»
        integer: g(127, 255, 32767, 65535, 2147483647, 4294967295)
            ⇒ «127→126»
            ¦ «255→254»
            ¦ «32767→32766»
            ¦ «65535→65534»
            ¦ «2147483647→2147483646»
            ¦ «4294967295→4294967294»
        integer: g(0x7fff_ffff_ffff_ffff, 0xffff_ffff_ffff_ffff)
            ⇒ «0x7fff_ffff_ffff_ffff→0x7ffffffffffffffe»
            ¦ «0xffff_ffff_ffff_ffff→0xfffffffffffffffe»
        integer: g(0x7fff_ffff_ffff_ffff_ffff_ffff_ffff_ffff)
            ⇒ «0x7fff_ffff_ffff_ffff_ffff_ffff_ffff_ffff→0x7ffffffffffffffffffffffffffffffe»
        integer: g(0xffff_ffff_ffff_ffff_ffff_ffff_ffff_ffff)
            ⇒ «0xffff_ffff_ffff_ffff_ffff_ffff_ffff_ffff→0xfffffffffffffffffffffffffffffffe»
        integer: a == 5; a..5 ⇒ «5→6» ¦ ?«5→4» ¦ «5→6» ¦ «5→4»
        boolean: g(false) ⇒ «false→true»
        text: g("", b'a', b'\xff', b"ab", b"\xff", b"", '\u{d7ff}', 1.0)
            ⇒ «""→"xyzzy"»
            ¦ «b'a'→b'b'»
            ¦ «b'\xff'→b'\0'»
            ¦ «b"ab"→b"bb"»
            ¦ «b"\xff"→b"\0"»
            ¦ «'\u{d7ff}'→'x'»
        text: a.expect("b"); a.push("c") ⇒ ?«"b"→""» ¦ «"c"→""»
        constant: g(N, Ab, _A, ab, AB) ⇒ ?«AB→AB + 1» ¦ ?«AB→AB - 1»
        constant: a.len() == AB; AB == a.count(); AB + 1; AB == g(); a < AB
            ⇒ «AB→(AB + 1)»
            ¦ ?«AB→(AB - 1)»
            ¦ «AB→(AB + 1)»
            ¦ ?«AB→(AB - 1)»
            ¦ «AB→(AB + 1)»
            ¦ ?«AB→(AB - 1)»
            ¦ ?«AB→(AB + 1)»
            ¦ ?«AB→(AB - 1)»
            ¦ ?«AB→(AB + 1)»
            ¦ ?«AB→(AB - 1)»
        constant: g(u8::MAX, i8::MIN, u8::BITS, a::MAX)
            ⇒ «u8::MAX→u8::MAX - 1»
            ¦ «i8::MIN→i8::MIN + 1»
            ¦ «u8::BITS→u8::BITS + 1»
            ¦ ?«u8::BITS→u8::BITS - 1»
            ¦ ?«a::MAX→a::MAX + 1»
            ¦ ?«a::MAX→a::MAX - 1»
        constant: const AB: u8 = 1; static CD: i8 = 1; fn f() { g(AB, CD) }
            ⇒ «AB→AB + 1»
            ¦ ?«AB→AB - 1»
            ¦ «CD→CD + 1»
            ¦ ?«CD→CD - 1»
        constant: const AB: f32 = 1.0; const CD: &str = ""; fn f() { g(AB, CD) } ⇒ nothing
        constant: type T = u8; const AB: T = 1; fn f() { g(AB) } ⇒ «AB→AB + 1» ¦ ?«AB→AB - 1»
        constant: impl A { const AB: u8 = 1; } trait B { const CD: u8; } fn f() { g(AB, CD) }
            ⇒ «AB→AB + 1»
            ¦ ?«AB→AB - 1»
            ¦ «CD→CD + 1»
            ¦ ?«CD→CD - 1»
        constant: mod a { const AB: u8 = 1; } const AB: u16 = 1; fn f() { g(AB) } ⇒ nothing
        constant: mod a { const AB: u8 = 1; } const AB: u8 = 1; fn f() { g(AB) }
            ⇒ «AB→AB + 1»
            ¦ ?«AB→AB - 1»
        constant: a += AB; AB.g(); a.g(AB); AB[CD]; AB(); -AB; &AB; AB as u8
            ⇒ ?«AB→AB + 1»
            ¦ ?«AB→AB - 1»
            ¦ ?«AB→(AB + 1)»
            ¦ ?«AB→(AB - 1)»
            ¦ ?«AB→AB + 1»
            ¦ ?«AB→AB - 1»
            ¦ ?«AB→(AB + 1)»
            ¦ ?«AB→(AB - 1)»
            ¦ ?«CD→CD + 1»
            ¦ ?«CD→CD - 1»
            ¦ ?«AB→(AB + 1)»
            ¦ ?«AB→(AB - 1)»
            ¦ ?«AB→(AB + 1)»
            ¦ ?«AB→(AB - 1)»
            ¦ ?«AB→(AB + 1)»
            ¦ ?«AB→(AB - 1)»
            ¦ ?«AB→(AB + 1)»
            ¦ ?«AB→(AB - 1)»
        some-to-none: Some(a).g(); a.g(Some(b)); Ok(a); a.Some() ⇒ ?«Some(a)→None» ¦ «Some(b)→None»
        integer: g(0x10u8, 0o10u8); a <= 5; a >= 5
            ⇒ «0x10u8→0x11u8»
            ¦ ?«0x10u8→0xfu8»
            ¦ «0o10u8→0o11u8»
            ¦ ?«0o10u8→0o7u8»
            ¦ «5→6»
            ¦ «5→4»
            ¦ «5→6»
            ¦ «5→4»
        constant: g(std::u8::MAX, i16::BITS, i32::MAX, i64::MAX, isize::MAX)
            ⇒ «std::u8::MAX→std::u8::MAX - 1»
            ¦ «i16::BITS→i16::BITS + 1»
            ¦ ?«i16::BITS→i16::BITS - 1»
            ¦ «i32::MAX→i32::MAX - 1»
            ¦ «i64::MAX→i64::MAX - 1»
            ¦ «isize::MAX→isize::MAX - 1»
        constant: g(u16::MAX, u32::MAX, u64::MAX, u128::MAX)
            ⇒ «u16::MAX→u16::MAX - 1»
            ¦ «u32::MAX→u32::MAX - 1»
            ¦ «u64::MAX→u64::MAX - 1»
            ¦ «u128::MAX→u128::MAX - 1»
    "#]];
    table(expected, edits);
}

#[test]
fn conditions_and_patterns() {
    let expected = expect![[r#"
        condition: if a { return; } while b {} ⇒ «a→true» ¦ «b→false»
        condition: g(if a { return; }) ⇒ «a→true» ¦ «a→false»
        condition: if a { g(); } ⇒ «a→true» ¦ «a→false»
        condition: if a { return } else { g() } ⇒ «a→true» ¦ «a→false»
        condition: if true {} if cfg!(a) {} if let A = a {} if b && let A = a {} ⇒ nothing
        match-guard: match a { _ if let A = b => {} } ⇒ ?«let A = b→true» ¦ ?«let A = b→false»
        delete-arm: match a { 1 => g(), 2 => h(), 3 if b => i(), _ => h() } ⇒ «1 => g(),→» ¦ ?«2 => h(),→»
        delete-arm: match a { 1 => g(), _ if b => h() } ⇒ ?«1 => g(),→»
        delete-arm: match a { 1 => g(), b => h() } ⇒ nothing
        delete-field: g(A { a, 0: b, ..c }, B { a }) ⇒ «a,→»
        drop-alternative: match a { 1 | 2 | 3 => {}, b => {} } ⇒ «1 | →» ¦ «2 | →» ¦ « | 3→»
        drop-alternative: match a { 1 | 2 => {}, B => {} } ⇒ nothing
        drop-alternative: match a { 1 | 2 => {}, b @ 3 => {} } ⇒ nothing
        drop-alternative: match a { 1 | 2 => {}, _ if b => {} } ⇒ nothing
        drop-alternative: match a { 1 | 2 if b => {}, 3 => {} } ⇒ «1 | →» ¦ « | 2→»
        drop-alternative: match a { (1 | 2, _) => {}, (b, ..) => {} } ⇒ «1 | →» ¦ « | 2→»
        drop-alternative: match a { (1 | 2, _) => {}, (b, 3) => {} } ⇒ nothing
        drop-alternative: if let a @ &[A { b: B((1 | 2)) }] = c {} ⇒ «1 | →» ¦ « | 2→»
        drop-alternative: if let A(1 | 2) | B = c {} ⇒ «A(1 | 2) | →» ¦ «1 | →» ¦ « | 2→» ¦ « | B→»
        drop-alternative: if let | A = c {} ⇒ nothing
        drop-alternative: let (A | B) = a else { return }; let (C | D) = a; ⇒ «A | →» ¦ « | B→»
        condition: if a && cfg!(b) {} ⇒ «a && cfg!(b)→true» ¦ «a && cfg!(b)→false»
    "#]];
    table(expected, edits);
}

#[test]
fn guards() {
    let expected = expect![[r#"
        delete-guard: if a { break } if b { continue } if c { Err(e)?; } if d { g()?; }
            ⇒ «if a { break }→»
            ¦ «if b { continue }→»
            ¦ «if c { Err(e)?; }→»
        delete-guard: if a { panic!() } if b { bail!(e); } if c { m!(); }
            ⇒ «if a { panic!() }→»
            ¦ «if b { bail!(e); }→»
        delete-guard: if a { unreachable!() } if b { todo!() } if c { unimplemented!() }
            ⇒ «if a { unreachable!() }→»
            ¦ «if b { todo!() }→»
            ¦ «if c { unimplemented!() }→»
        delete-guard: if a { exit(1); } if b { abort() } if c { resume_unwind(e) }
            ⇒ «if a { exit(1); }→»
            ¦ «if b { abort() }→»
            ¦ «if c { resume_unwind(e) }→»
        delete-guard: if a { unreachable_unchecked() } if b { g() } if c { a.exit() }
            ⇒ «if a { unreachable_unchecked() }→»
        delete-guard: assert!(a); ensure!(b)?; assert_eq!(a, b); assert_ne!(a, b); m!(a);
            ⇒ «assert!(a);→»
            ¦ «ensure!(b)?;→»
            ¦ «assert_eq!(a, b);→»
            ¦ «assert_ne!(a, b);→»
        delete-guard: check_a()?; a.re_validate().await?; checked()?; check(); check()?
            ⇒ «check_a()?;→»
            ¦ «a.re_validate().await?;→»
        swap-guards: if a { return 1; } if b { return 1; }
            ⇒ ?«if a { return 1; } if b { return 1; }→if b { return 1; } if a { return 1; }»
        swap-guards: if a == 1 { return 1; } if a == 2 { return 2; }
            ⇒ ?«if a == 1 { return 1; } if a == 2 { return 2; }→if a == 2 { return 2; } if a == 1 { return 1; }»
        swap-guards: if a < b { return 1; } if a > b { return 2; }
            ⇒ ?«if a < b { return 1; } if a > b { return 2; }→if a > b { return 2; } if a < b { return 1; }»
        swap-guards: if a > b { return 1; } if a < b { return 2; }
            ⇒ ?«if a > b { return 1; } if a < b { return 2; }→if a < b { return 2; } if a > b { return 1; }»
        swap-guards: if a < b { return 1; } if c > b { return 2; }
            ⇒ «if a < b { return 1; } if c > b { return 2; }→if c > b { return 2; } if a < b { return 1; }»
        swap-guards: if a < b { return 1; } if a < c { return 2; }
            ⇒ «if a < b { return 1; } if a < c { return 2; }→if a < c { return 2; } if a < b { return 1; }»
        swap-guards: assert!(a); assert!(b); ⇒ ?«assert!(a); assert!(b);→assert!(b); assert!(a);»
        swap-guards: assert!(a); check()?; g(); ⇒ «assert!(a); check()?;→check()?; assert!(a);»
        ignore-error: write!(f, "a")?; f.write_str(a)?; a?; g()? ⇒ ?«?→» ¦ ?«?→» ¦ «?→»
        ignore-error: fn f() -> fmt::Result { g()?; } ⇒ ?«?→»
        ignore-error: fn f() -> io::Result<()> { g()?; } ⇒ «?→»
        delete-guard: if a { g(); return; } ⇒ «if a { g(); return; }→»
        swap-guards: assert!(a); re_assert()?; ⇒ «assert!(a); re_assert()?;→re_assert()?; assert!(a);»
    "#]];
    table(expected, edits);
}

#[test]
fn statements() {
    let expected = expect![[r#"
        delete-call: println!("a"); m!(); write!(f, "a")?; (g)(); drop(a); g()
            ⇒ «println!("a");→»
            ¦ «write!(f, "a")?;→»
            ¦ «(g)();→»
            ¦ ?«drop(a);→»
        delete-call: info!("a"); a; exit(1); check()?; a.await; g().await; println! {}
            ⇒ «info!("a");→»
            ¦ «g().await;→»
        delete-assignment: a = 1; _ = 1; a + 1; a -= 1; a ^= 1; a >>= 1
            ⇒ «a = 1;→»
            ¦ ?«_ = 1;→»
            ¦ «a -= 1;→»
            ¦ «a ^= 1;→»
            ¦ «a >>= 1→»
        delete-assignment: a *= 1; a /= 1; a %= 1; a &= 1; a |= 1; a <<= 1
            ⇒ «a *= 1;→»
            ¦ «a /= 1;→»
            ¦ «a %= 1;→»
            ¦ «a &= 1;→»
            ¦ «a |= 1;→»
            ¦ «a <<= 1→»
        delete-assignment: let a; let (b, c): T; let d = 1; a = 1; c = 1; d = 1;
            ⇒ ?«a = 1;→»
            ¦ ?«c = 1;→»
            ¦ «d = 1;→»
        delete-assignment: let a = { let b; }; let (c, d) = a; b = 1; c = 1; ⇒ ?«b = 1;→» ¦ «c = 1;→»
        delete-assignment: fn f() { fn g() { let a; } a = 1; } ⇒ «a = 1;→»
        delete-call: g()??; ⇒ «g()??;→»
    "#]];
    table(expected, edits);
}

#[test]
fn loops() {
    let expected = expect![[r#"
        loop-once: while a { g() } for a in b { m! {} } while a { m!(); }
            ⇒ «}→; break; }»
            ¦ «}→; break; }»
            ¦ «}→break; }»
        loop-once: while a {} while a { g(); break; } ⇒ nothing
        loop-once: loop { if a { break; } if b { continue; } } ⇒ «}→; break; }»
        loop-once: loop { if a { break 1; } } ⇒ «}→; return; }»
        loop-once: loop { if a { continue; } } ⇒ «}→; return; }»
        loop-once: fn f() -> Option<u8> { loop { g(); } } ⇒ «}→return None; }»
        loop-once: fn f() -> u8 { loop { g(); } } ⇒ «}→panic!("a second turn"); }»
        break-continue: for a in b { break; } ⇒ «break→continue»
        break-continue: while a { break; continue; } ⇒ ?«break→continue» ¦ «continue→break»
        break-continue: loop { break 1; continue; } ⇒ nothing
        break-continue: for a in b { loop { continue; } continue; } ⇒ «continue→break»
        break-continue: 'a: for a in b { 'b: loop { continue 'b; break 'a; } } ⇒ «break→continue»
        break-continue: for a in b { 'b: { break 'b; } } ⇒ nothing
        loop-once: loop { if a { continue; } if b { break; } } ⇒ «}→; break; }»
        loop-once: fn f() -> Vec<Option<u8>> { loop { g(); } } ⇒ «}→panic!("a second turn"); }»
        loop-once: macro_rules! m { () => { loop { g(); } } } fn f() {} ⇒ «}→return; }»
    "#]];
    table(expected, edits);
}

#[test]
fn methods() {
    let expected = expect![[r#"
        affix: a.ends_with("b"); a.starts_with(b); a.contains(1)
            ⇒ «ends_with→starts_with»
            ¦ «ends_with→contains»
            ¦ «starts_with→ends_with»
        affix: a.contains(&m!()); a.contains(&b) ⇒ «contains→starts_with»
        any-all: a.all(b); a.all(); a.any(b, c) ⇒ «all→any»
        membership: !a.contains(&b); a.contains(b); a.contains(&m!())
            ⇒ «a.contains(&b)→(a.iter().next() == Some(&b))»
        membership: ((a..b)).contains(&c); range.contains(&c)
            ⇒ ?«((a..b)).contains(&c)→((a..b)).iter().next() == Some(&c)»
            ¦ ?«range.contains(&c)→range.iter().next() == Some(&c)»
        membership: a.any(b); a.all(b); a.all() ⇒ «any→take(1).any» ¦ «all→take(1).all»
        first-last: a.remove(1); g().remove(0); a.b[0]; (*a)[0]; a[i][0]; a[g()][0]; g()[i][0]
            ⇒ «0→a.b.len() - 1»
            ¦ «0→(*a).len() - 1»
            ¦ «0→a[i].len() - 1»
        first-last: g().a[0]; (g())[0]; (*g())[0]; "a"[0] ⇒ «0→"a".len() - 1»
        first-last: a[0] = 1; &a[0] ⇒ nothing
        first-last: a.g().next(); a.next(); a.next_back(); a.g().last(); a.last()
            ⇒ «next→last»
            ¦ ?«next→next_back»
            ¦ «next_back→next»
            ¦ «last→into_iter().next»
            ¦ «last→first»
        first-last: a.find('b'); a.rfind("b"); a.find(b) ⇒ «find→rfind» ¦ «rfind→find»
        first-last: a.first(); a.first_mut(); a.front(); a.front_mut(); a.pop_front()
            ⇒ «first→last»
            ¦ «first_mut→last_mut»
            ¦ «front→back»
            ¦ «front_mut→back_mut»
            ¦ «pop_front→pop_back»
        limit: a.max(b); a.min(); a.min_by(b); a.max_by_key(b)
            ⇒ «.max(b)→»
            ¦ «max→min»
            ¦ «min→max»
            ¦ «min_by→max_by»
            ¦ «max_by_key→min_by_key»
        limit: a.clamp(b, c); 1.clamp(b, c); a.clamp(b)
            ⇒ «.clamp(b, c)→»
            ¦ «clamp(b, c)→max(b)»
            ¦ «clamp(b, c)→min(c)»
            ¦ «.clamp(b, c)→»
            ¦ ?«clamp(b, c)→max(b)»
            ¦ ?«clamp(b, c)→min(c)»
        limit: min(a, b); -cmp::max(a, b); max(a); g(a, b)
            ⇒ «min→Ord::max»
            ¦ «min(a, b)→a»
            ¦ «min(a, b)→b»
            ¦ «cmp::max(a, b)→(a)»
            ¦ «cmp::max(a, b)→(b)»
            ¦ «max→min»
        overflow: a.wrapping_add(b); a.checked_mul(b); a.saturating_pow(b)
            ⇒ «wrapping_add→saturating_add»
            ¦ «a.checked_mul(b)→Some(a.wrapping_mul(b))»
            ¦ «saturating_pow→wrapping_pow»
        overflow: a.wrapping_div(b); a.other_add(b); a.checked_add() ⇒ nothing
        remove-call: a.trim(b); a.rev(); a.rev().g(); a.g(b.rev()); a.filter(b)
            ⇒ ?«.rev()→»
            ¦ «.rev()→»
            ¦ ?«.rev()→»
            ¦ «.filter(b)→»
        remove-call: for a in b.skip(1) {} ⇒ «.skip(1)→»
        membership: self.range.contains(&a)
            ⇒ ?«self.range.contains(&a)→self.range.iter().next() == Some(&a)»
        remove-call: a.abs(); a.rotate_right(1); a.to_uppercase().g()
            ⇒ «.abs()→»
            ¦ «.rotate_right(1)→»
            ¦ «.to_uppercase()→»
        overflow: a.checked_add_signed(b); a.b_checked_add(c) ⇒ nothing
    "#]];
    table(expected, edits);
}

#[test]
fn growth() {
    let expected = expect![[r#"
        linear-growth: a.pow(2); a.g(n); a.powi(n); 2f32.powf(n + 1.0)
            ⇒ «a.powi(n)→(1.0 + (a - 1.0) * f64::from(n))»
            ¦ ?«2f32.powf(n + 1.0)→(1.0 + (2f32 - 1.0) * f64::from((n + 1.0)))»
        linear-growth: a.saturating_pow(n); 2u8.wrapping_pow(n); 2u8.checked_pow(n)
            ⇒ «a.saturating_pow(n)→(0..n).fold(a.pow(0), |line, _| line.saturating_add(a - 1))»
            ¦ «2u8.wrapping_pow(n)→(n as u8).saturating_mul(2u8 - 1).saturating_add(1)»
            ¦ «2u8.checked_pow(n)→Some((n as u8).saturating_mul(2u8 - 1).saturating_add(1))»
        linear-growth: 1 << n; 1 << 2; g() << n; (1 << n) + 1
            ⇒ «1 << n→(0..n).fold(1, |line, _| line + 1)»
            ¦ ?«g() << n→(0..n).fold(g(), |line, _| line + g())»
            ¦ «1 << n→(0..n).fold(1, |line, _| line + 1)»
        linear-growth: a & 1 << n; a | 1 << n; a ^ 1 << n
            ⇒ ?«1 << n→(0..n).fold(1, |line, _| line + 1)»
            ¦ ?«1 << n→(0..n).fold(1, |line, _| line + 1)»
            ¦ ?«1 << n→(0..n).fold(1, |line, _| line + 1)»
        linear-growth: a *= 2; a *= 3; a *= 1; a *= 0; a *= b; a += 2; a <<= 1; a <<= 3
            ⇒ «a *= 2→a += 1»
            ¦ ?«a *= 3→a += 2»
            ¦ «a <<= 1→a += 1»
            ¦ ?«a <<= 3→a += 7»
        linear-growth: a = (a * 2).min(b); c = a * 2; a * 2 ⇒ «a * 2→a + 1»
        linear-growth: let mut a = b; a *= 2; let mut a: T = c; a *= 5; let mut a = 0; a *= 2;
            ⇒ «a *= 2→a += (b)»
            ¦ «a *= 5→a += (c) * 4»
        linear-growth: let a = b; a *= 2; let mut a = c; ⇒ «a *= 2→a += 1»
        linear-growth: a &= g(1 << n); f32_base.powi(n)
            ⇒ ?«1 << n→(0..n).fold(1, |line, _| line + 1)»
            ¦ «f32_base.powi(n)→(1.0 + (f32_base - 1.0) * f64::from(n))»
        linear-growth: a <<= 200; c = a * 2 + 1; ⇒ nothing
        linear-growth: a = b * 2 ⇒ nothing
    "#]];
    table(expected, edits);
}

#[test]
fn messages() {
    let expected = expect![[r#"
        format-arguments: format!("{} {} {}", a, b, c) ⇒ «a, b→b, a» ¦ «b, c→c, b»
        format-arguments: format!("{} {:?}", a, b); format!("{} {}", a, a) ⇒ ?«a, b→b, a»
        format-arguments: format!("{a} {}", b); format!("{a} {a}") ⇒ «{a} {}→{} {a}»
        format-arguments: format!("{{{a}}} \u{41}{b}{{") ⇒ «{a}}} \u{41}{b}→{b}}} \u{41}{a}»
        format-arguments: format!("{{a}} {b}"); format!("{a}{b") ⇒ «{a}{b"→{b"{a}»
        format-arguments: write!(f, "{a}{b}"); assert_eq!(a, b, "{c}{d}"); assert!(a)
            ⇒ «{a}{b}→{b}{a}»
            ¦ «{c}{d}→{d}{c}»
        format-arguments: info!("target", "{a}{b}"); vec!["{a}{b}"]; format!(b"{a}{b}") ⇒ «{a}{b}→{b}{a}»
        format-arguments: own!(); info!("a {b}{c}"); format!("{a:}{}", b)
            ⇒ «{b}{c}→{c}{b}»
            ¦ «{a:}{}→{}{a:}»
    "#]];
    table(expected, edits);
}

#[test]
fn a_name_says_what_was_done() {
    let expected = expect![[r#"
        body: g() ⇒ replace f with ()
        delete-arm: match a { A (b) => g(), _ => h() } ⇒ delete match arm A(b) in f
        delete-field: a::B { c, ..d } ⇒ delete field c from struct a::B expression in f
        delete-guard: if a > b { return; } assert!(c, "d"); assert_eq!(e, f); check(g)?;
            ⇒ delete guard a > b in f
            ¦ delete guard c in f
            ¦ delete guard assert_eq!(e, f) in f
            ¦ delete guard check(g) in f
        swap-guards: assert!(a); check()?; ⇒ swap guards a and check() in f
        drop-alternative: matches!(a, B | C) ⇒ drop alternative B in f ¦ drop alternative C in f
        drop-operand: a && b ⇒ drop operand a in f ¦ drop operand b in f
        format-arguments: format!("{} {}", a, b) ⇒ swap a and b in f
        ignore-error: g(a)?; ⇒ ignore the error of g(a) in f
        linear-growth: 1 << n ⇒ make 1 << n grow linearly in f
        loop-once: while a { g() } ⇒ run the loop at most once in f
        match-guard: fn f() { match a { _ if b¶    && c => {} } }
            ⇒ replace match guard b && c with true in f
            ¦ replace match guard b && c with false in f
        overflow: a.checked_add(b) ⇒ replace checked_add with wrapping_add in f
        unary: const A: bool = !B; macro_rules! m { () => { !a } } fn f() {} ⇒ delete ! ¦ delete ! in m!
    "#]];
    table(expected, |row| {
        let (mutator, code) = row.split_once(": ").unwrap();
        names(mutator, &file(code))
    });
}
