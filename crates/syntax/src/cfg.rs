//! `cfg` predicates.

use std::collections::BTreeSet;

use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Ident, LitStr, Token};

/// The options that are on in one compilation, as `(name, value)`.
pub type CfgSet = BTreeSet<(String, Option<String>)>;

/// The options that rustc sets for a target, and that no flag changes.
#[rustfmt::skip]
const OF_A_TARGET: [&str; 11] = [
    "target_abi", "target_arch", "target_endian", "target_env", "target_family", "target_has_atomic",
    "target_os", "target_pointer_width", "target_vendor", "unix", "windows",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cfg {
    Option(String, Option<String>),
    Not(Box<Cfg>),
    All(Vec<Cfg>),
    Any(Vec<Cfg>),
}

impl Cfg {
    pub fn holds(&self, on: &CfgSet) -> bool {
        match self {
            Self::Option(name, value) => on.contains(&(name.clone(), value.clone())),
            Self::Not(inner) => !inner.holds(on),
            Self::All(parts) => parts.iter().all(|part| part.holds(on)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(on)),
        }
    }

    /// The condition that all of `parts` hold; `None` if there are none.
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Option<Self> {
        let mut parts: Vec<Self> = parts.into_iter().collect();
        if parts.len() > 1 { Some(Self::All(parts)) } else { parts.pop() }
    }

    /// True only if it holds whichever options are on.
    pub(crate) fn is_always_on(&self) -> bool {
        match self {
            Self::All(parts) => parts.iter().all(Self::is_always_on),
            Self::Any(parts) => parts.iter().any(Self::is_always_on),
            _ => false,
        }
    }

    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    /// Whether it can hold in a test build, and in no other.
    pub fn needs_test(&self) -> bool {
        self.given_test(false) == Some(false) && self.given_test(true) != Some(false)
    }

    /// Whether the options that come with the target rule it out, whichever others are on.
    pub fn needs_another_target(&self, on: &CfgSet) -> bool {
        let of_the_target = |name: &str, value: &Option<String>| {
            OF_A_TARGET.contains(&name).then(|| on.contains(&(name.to_owned(), value.clone())))
        };
        self.given(&of_the_target) == Some(false) && self.given(&|_, _| None) != Some(false)
    }

    /// Its value when all that is known is whether tests are being built.
    fn given_test(&self, test: bool) -> Option<bool> {
        self.given(&|name, value| {
            (value.is_none() && ["test", "doctest"].contains(&name)).then_some(test)
        })
    }

    /// Its value when only some options are `known`.
    pub(crate) fn given(
        &self,
        known: &dyn Fn(&str, &Option<String>) -> Option<bool>,
    ) -> Option<bool> {
        let fold = |parts: &[Self], decisive: bool| {
            let values: Vec<_> = parts.iter().map(|part| part.given(known)).collect();
            if values.contains(&Some(decisive)) {
                Some(decisive)
            } else {
                (!values.contains(&None)).then_some(!decisive)
            }
        };
        match self {
            Self::Option(name, value) => known(name, value),
            Self::Not(inner) => inner.given(known).map(|value| !value),
            Self::All(parts) => fold(parts, false),
            Self::Any(parts) => fold(parts, true),
        }
    }
}

impl Parse for Cfg {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let name = input.call(Ident::parse_any)?.to_string();
        if name.starts_with(crate::macros::DOLLAR) {
            return Err(input.error("the predicate is a macro's variable"));
        }
        if input.peek(syn::token::Paren) {
            let list;
            syn::parenthesized!(list in input);
            let parts = list.parse_terminated(Self::parse, Token![,])?;
            let mut parts: Vec<Self> = parts.into_iter().collect();
            return match name.as_str() {
                "all" => Ok(Self::All(parts)),
                "any" => Ok(Self::Any(parts)),
                "not" if parts.len() == 1 => Ok(parts.remove(0).negated()),
                _ => Err(input.error("expected `all`, `any` or `not`")),
            };
        }
        let value = if input.peek(Token![=]) && !input.peek(Token![=>]) {
            input.parse::<Token![=]>()?;
            Some(input.parse::<LitStr>()?.value())
        } else {
            None
        };
        Ok(match name.as_str() {
            "true" => Self::All(Vec::new()),
            "false" => Self::Any(Vec::new()),
            name => Self::Option(name.trim_start_matches("r#").to_owned(), value),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn predicates_hold_as_they_do_for_rustc() {
        let on = CfgSet::from([("unix".into(), None), ("feature".into(), Some("a".into()))]);
        let holds = |text| syn::parse_str::<Cfg>(text).unwrap().holds(&on);
        for text in ["r#unix", "true", "all()", "any(x, feature = \"a\",)", "not(feature)"] {
            assert!(holds(text), "{text}");
        }
        for text in ["false", "any()", "all(unix, feature = \"b\")", "not(unix)"] {
            assert!(!holds(text), "{text}");
        }
    }

    #[test]
    fn code_is_for_another_target_only_if_no_feature_can_turn_it_on() {
        let on = CfgSet::from([("unix".into(), None)]);
        let needs_one = |text| syn::parse_str::<Cfg>(text).unwrap().needs_another_target(&on);
        for text in ["windows", "not(unix)", "all(feature = \"a\", target_os = \"ios\")"] {
            assert!(needs_one(text), "{text}");
        }
        for text in ["unix", "any()", "target_feature = \"avx2\"", "any(windows, feature = \"a\")"]
        {
            assert!(!needs_one(text), "{text}");
        }
    }
}
