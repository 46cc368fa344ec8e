//! Follows the values of a build from where they enter the code to the functions that hold them.
//!
//! Code is *affected* if it may hold one. An affected function gets a mark, which shows in any call.
//! What cannot hold a mark, such as a constant, affects all code that has its name.

use std::collections::BTreeSet;

use proc_macro2::{TokenStream, TokenTree};
use redden_syntax::{flattened, is_punct, is_word};
use syn::Lit;

use super::items::{Item, Kind, as_group, as_name, split, start_of};

/// Where values enter.
#[derive(Clone)]
pub(super) struct Origins {
    /// The variables that the compiler has read.
    pub(super) variables: BTreeSet<String>,
    /// The variables and the cfg options that build scripts have set.
    pub(super) set_by_scripts: BTreeSet<String>,
    /// The last part of the path of each file that the compiler has read, by whether another checkout
    /// would lack it.
    pub(super) private_files: BTreeSet<String>,
    pub(super) shared_files: BTreeSet<String>,
    /// Nobody lists what these macros read.
    pub(super) proc_macros: BTreeSet<String>,
}

/// What holds for all the code in a file, a block or a macro.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    pub(super) is_affected: bool,
    /// Its file is one of the copy's own.
    pub(super) can_mark: bool,
    pub(super) is_function: bool,
}

pub(super) struct Spread {
    origins: Origins,
    /// The names of the affected items that cannot hold a mark.
    names: BTreeSet<String>,
    /// The macros that are given affected arguments, and may make items of them.
    fed_macros: BTreeSet<String>,
}

/// What one pass over some code has found.
#[derive(Default)]
struct Found {
    names: BTreeSet<String>,
    fed_macros: BTreeSet<String>,
    /// The offsets of the marks.
    places: BTreeSet<usize>,
}

fn as_text(token: &TokenTree) -> Option<String> {
    let TokenTree::Literal(literal) = token else { return None };
    if let Lit::Str(text) = Lit::new(literal.clone()) { Some(text.value()) } else { None }
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

impl Origins {
    /// Cargo takes these from the manifest, which every checkout has. The version does not last.
    fn is_of_manifest(&self, variable: &str) -> bool {
        (variable.starts_with("CARGO_PKG_") || variable == "CARGO_CRATE_NAME")
            && !variable.starts_with("CARGO_PKG_VERSION")
            && !self.set_by_scripts.contains(variable)
    }

    /// Something that the compiler has read though no code names it. A foreign macro has asked for it.
    pub(super) fn unnamed_in(&self, code: &[(TokenStream, Scope)]) -> Option<String> {
        let tokens = flattened(code.iter().flat_map(|(tokens, _)| tokens.clone()));
        let texts = BTreeSet::from_iter(tokens.iter().filter_map(as_text));
        // Macros find files with these, and the files are followed by themselves.
        let is_folder = |name: &str| ["OUT_DIR", "CARGO_MANIFEST_DIR"].contains(&name);
        let is_unnamed =
            |it: &&String| !texts.contains(*it) && !self.is_of_manifest(it) && !is_folder(it);
        if let Some(variable) = self.variables.iter().find(is_unnamed) {
            return Some(format!("the variable `{variable}`"));
        }
        let named = BTreeSet::from_iter(texts.iter().map(|it| file_name(it)));
        let mut data_files = self.private_files.iter().filter(|it| !it.ends_with(".rs"));
        data_files.find(|it| !named.contains(it.as_str())).map(|file| format!("`{file}`"))
    }

    /// Whether a call of this macro brings in a value. `None` if that rests on its arguments alone.
    fn is_brought_by(&self, name: &str, arguments: TokenStream) -> Option<bool> {
        let texts = || flattened(arguments).into_iter().filter_map(|it| as_text(&it));
        match name {
            "env" | "option_env" => {
                Some(!texts().next().is_some_and(|it| self.is_of_manifest(&it)))
            }
            "include" | "include_bytes" | "include_str" => {
                let path = texts().next_back().unwrap_or_default();
                let file = file_name(&path);
                Some(!self.shared_files.contains(file) || self.private_files.contains(file))
            }
            _ => self.proc_macros.contains(name).then_some(true),
        }
    }
}

impl Spread {
    pub(super) fn over(origins: Origins, code: &[(TokenStream, Scope)]) -> Self {
        // The id of a type rests on the compiler and on the package's version.
        let names = ["TypeId".into(), "type_id".into()].into();
        let mut spread = Self { origins, names, fed_macros: BTreeSet::new() };
        loop {
            let mut found = Found::default();
            for (tokens, scope) in code {
                spread.visit(tokens.clone(), *scope, &mut found);
            }
            if found.names.is_subset(&spread.names)
                && found.fed_macros.is_subset(&spread.fed_macros)
            {
                return spread;
            }
            spread.names.extend(found.names);
            spread.fed_macros.extend(found.fed_macros);
        }
    }

    /// The offsets at which the affected functions among these tokens start.
    pub(super) fn places(&self, tokens: TokenStream, scope: Scope) -> BTreeSet<usize> {
        let mut found = Found::default();
        self.visit(tokens, scope, &mut found);
        found.places
    }

    fn visit(&self, tokens: TokenStream, scope: Scope, found: &mut Found) {
        for item in split(tokens) {
            let is_conditional = self.is_affected(&item.attributes);
            let mut inner = Scope { is_affected: scope.is_affected || is_conditional, ..scope };
            let is_whole_affected = inner.is_affected;
            let is_affected = || is_whole_affected || self.is_affected(&item.tokens);
            match item.kind() {
                kind @ (Kind::Function | Kind::ConstFunction) => {
                    inner.is_function = true;
                    if let Some(body) = item.body()
                        && is_affected()
                    {
                        if scope.can_mark && kind == Kind::Function {
                            found.places.insert(start_of(body));
                        } else {
                            found.names.extend(item.name());
                        }
                    }
                }
                Kind::Constant | Kind::Static | Kind::Type | Kind::Alias if is_affected() => {
                    found.names.extend(item.name().filter(|it| it != "_"));
                    found.names.extend(item.variants());
                }
                Kind::Import if is_affected() => {
                    found.names.extend(imported(&item, is_conditional))
                }
                Kind::Impl | Kind::Trait => {
                    inner.is_function = false;
                    inner.is_affected |= self.is_affected(item.head());
                    // A trait's methods can be called without being named, as by `==` or `format!`.
                    if !scope.can_mark && is_affected() {
                        let after_for =
                            item.head().iter().skip_while(|it| !is_word(Some(it), &["for"]));
                        let path = after_for.skip(1).take_while(|it| !is_punct(Some(it), '<'));
                        found.names.extend(path.filter_map(as_name).last());
                    }
                }
                Kind::Module if is_conditional => found.names.extend(item.name()),
                Kind::MacroRules => {
                    inner.is_affected |=
                        item.name().is_some_and(|it| self.fed_macros.contains(&it));
                    if is_affected() {
                        found.names.extend(item.name());
                    }
                }
                Kind::Other if !scope.is_function && is_affected() => {
                    inner.is_affected |= self.note_macro_call(&item, found);
                }
                _ => {}
            }
            for group in item.groups() {
                self.visit(group.stream(), inner, found);
            }
        }
    }

    /// A macro that is called among items may declare anything that its arguments name. Says whether
    /// the macro itself is affected, and so all the items in its arguments.
    fn note_macro_call(&self, item: &Item, found: &mut Found) -> bool {
        let is_call = |it: &&[TokenTree]| is_punct(it.get(1), '!') && as_group(&it[2]).is_some();
        let Some(call) = item.tokens.windows(3).find(is_call) else { return false };
        let (Some(name), Some(arguments)) = (as_name(&call[0]), as_group(&call[2])) else {
            return false;
        };
        if split(arguments.stream()).iter().all(|it| it.kind() == Kind::Other) {
            let tokens = Vec::from_iter(arguments.stream());
            let plain =
                tokens.iter().enumerate().filter(|(at, _)| !is_punct(tokens.get(at + 1), '!'));
            let names = plain.filter_map(|(_, it)| as_name(it));
            found.names.extend(names.filter(|it| syn::parse_str::<syn::Ident>(it).is_ok()));
        }
        let is_affected = self.names.contains(&name) || self.origins.proc_macros.contains(&name);
        found.fed_macros.insert(name);
        is_affected
    }

    pub(super) fn is_affected(&self, tokens: &[TokenTree]) -> bool {
        let mut rest = tokens;
        while let Some((token, after)) = rest.split_first() {
            rest = after;
            let is_affected = match token {
                TokenTree::Group(group) => self.is_affected(&Vec::from_iter(group.stream())),
                TokenTree::Literal(_) => {
                    as_text(token).is_some_and(|it| self.is_text_affected(&it))
                }
                TokenTree::Punct(_) => false,
                TokenTree::Ident(ident) => {
                    let name = redden_syntax::name(ident);
                    let is_macro = is_punct(after.first(), '!');
                    let arguments = after.get(usize::from(is_macro)).and_then(as_group);
                    let brought = if is_macro {
                        arguments.and_then(|it| self.origins.is_brought_by(&name, it.stream()))
                    } else {
                        None
                    };
                    if brought.is_some() {
                        rest = &after[2..];
                    }
                    let is_condition = name == "cfg" || name == "cfg_attr";
                    let options = if is_condition {
                        arguments.map(|it| flattened(it.stream()))
                    } else {
                        None
                    };
                    let mut options = options.iter().flatten().filter_map(as_name);
                    brought == Some(true)
                        || self.names.contains(&name)
                        || options.any(|it| self.origins.set_by_scripts.contains(&it))
                }
            };
            if is_affected {
                return true;
            }
        }
        false
    }

    /// A text may name a variable or a file for any macro, or a constant for `format!`.
    fn is_text_affected(&self, text: &str) -> bool {
        let Origins { variables, private_files, .. } = &self.origins;
        let placeholders = text.split('{').skip(1).filter_map(|it| it.split('}').next());
        let mut captured =
            placeholders.flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '_'));
        variables.contains(text) && !self.origins.is_of_manifest(text)
            || private_files.contains(file_name(text))
            || captured.any(|it| self.names.contains(it))
    }
}

/// The names that a `use` gives anew. Under a condition, any name may mean another item.
fn imported(item: &Item, is_conditional: bool) -> Vec<String> {
    let tokens = flattened(item.tokens.iter().cloned());
    let is_new = |at: usize| {
        let ends_path = !is_punct(tokens.get(at + 1), ':');
        is_word(tokens.get(at - 1), &["as"]) || is_conditional && ends_path
    };
    let names = (1..tokens.len()).filter(|&at| is_new(at)).filter_map(|at| as_name(&tokens[at]));
    names.filter(|it| !["_", "as", "self"].contains(&it.as_str())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const OWN_FILE: Scope = Scope { is_affected: false, can_mark: true, is_function: false };
    const GENERATED: &str = "pub const STAMP: u8 = 1; impl Display for Host { fn fmt() {} }";

    fn origins() -> Origins {
        Origins {
            variables: ["TOKEN".into(), "CARGO_PKG_NAME".into()].into(),
            set_by_scripts: ["has_key".into()].into(),
            private_files: [".env".into()].into(),
            shared_files: ["words.txt".into()].into(),
            proc_macros: ["today".into()].into(),
        }
    }

    /// Whether the function whose body starts with `here` gets a mark.
    fn is_marked(text: &str) -> bool {
        let generated = Scope { is_affected: true, can_mark: false, is_function: false };
        let tokens: TokenStream = text.parse().unwrap();
        let code = [(tokens.clone(), OWN_FILE), (GENERATED.parse().unwrap(), generated)];
        Spread::over(origins(), &code)
            .places(tokens, OWN_FILE)
            .contains(&text.find("here").unwrap())
    }

    #[test]
    fn a_function_that_may_hold_a_value_of_the_build_is_marked() {
        for text in [
            r#"pub(crate) unsafe extern "C" fn f() { #![allow(x)] here; option_env!("UNSET") }"#,
            r#"fn f() { here; include_str!("../.env") }"#,
            r#"const A: S = S { a: env!("A") }; static B: S = A; fn f() { here; format!("{B:?}") }"#,
            r#"const fn a() -> u8 { env!("A").len() } use m::{a as b}; fn f() { here; b() }"#,
            r#"macro_rules! m { () => { env!("A") } } impl S { fn f() { here; m!() } }"#,
            r#"macro_rules! m { ($a:expr) => { fn f() { here; $a } } } m!(env!("A"));"#,
            r#"macro_rules! m { ($(#[$a:meta])*) => { $(#[$a])* fn f() { here; env!("A") } } }"#,
            r#"lazy_static! { static ref A: u8 = env!("A"); } fn f() { here; *A }"#,
            r#"setting!(KEY, "TOKEN"); fn f() { here; KEY }"#,
            r#"#[cfg(not(has_key))] impl S { fn f() { here } }"#,
            r#"fn f() { here; cfg!(has_key) }"#,
            r#"fn f() { here; today!() }"#,
            r#"fn f() { here; STAMP }"#,
            r#"enum E { W, #[a] X = STAMP } use E::*; fn f() { here; X as u8 }"#,
            r#"fn f() { here; env!("CARGO_PKG_VERSION_MINOR") }"#,
            r#"fn f() { here; TypeId::of::<S>() }"#,
            r#"fn f(host: Host) { here }"#,
        ] {
            assert!(is_marked(text), "{text}");
        }
    }

    #[test]
    fn a_function_beside_it_is_not() {
        for text in [
            r#"fn a() -> u8 { let p: *const u8 = env!("A"); } fn f() -> u8 { here; a() }"#,
            r#"fn f() { here; env!("CARGO_PKG_NAME") }"#,
            r#"enum E { X = STAMP as isize } fn f() -> isize { here }"#,
            r#"fn f() { here; include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/words.txt")) }"#,
            r#"#![doc = include_str!("../.env")] fn f() { here; cfg!(unix) }"#,
            r#"include!(concat!(env!("OUT_DIR"), "/a.rs")); fn f() { here; concat!("a") }"#,
        ] {
            assert!(!is_marked(text), "{text}");
        }
    }

    #[test]
    fn what_only_a_foreign_macro_names_cannot_be_followed() {
        let unnamed = |text: &str| origins().unnamed_in(&[(text.parse().unwrap(), OWN_FILE)]);
        assert_eq!(unnamed("settings!();").unwrap(), "the variable `TOKEN`");
        assert_eq!(unnamed(r#"settings!("TOKEN");"#).unwrap(), "`.env`");
        assert_eq!(unnamed(r#"settings!("TOKEN", "../.env");"#), None);
    }
}
