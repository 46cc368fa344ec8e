//! The `macro_rules!` definitions that a file can call.

use std::collections::HashMap;

use syn::visit::{self, Visit};

use crate::{Attributed, Cfg, Edition, condition, item_bodies, name, parse};

/// Definitions by name, as plain data that can cross threads.
#[derive(Debug, Clone, Default)]
pub struct Macros(HashMap<String, Vec<Definition>>);

#[derive(Debug, Clone)]
pub(crate) struct Definition {
    /// The text between its brackets.
    pub(crate) rules: String,
    /// When it is defined; `None` if always.
    pub(crate) cfg: Option<Cfg>,
    is_exported: bool,
}

impl Macros {
    /// The definitions in a file that is compiled when `cfg` holds. None if it does not parse.
    pub fn defined_in(text: &str, edition: Edition, cfg: Option<Cfg>) -> Self {
        if !text.contains("macro_rules") {
            return Self::default();
        }
        parse(text, edition).map(|file| Self::of_file(text, &file, cfg)).unwrap_or_default()
    }

    pub(crate) fn of_file(text: &str, file: &syn::File, cfg: Option<Cfg>) -> Self {
        let mut search = Search { text, cfgs: Vec::from_iter(cfg), found: Self::default() };
        if text.contains("macro_rules") {
            search.visit_file(file);
        }
        search.found
    }

    /// Adds the definitions of another file of the same package.
    pub fn extend(&mut self, other: &Self) {
        for (name, definitions) in &other.0 {
            self.0.entry(name.clone()).or_default().extend_from_slice(definitions);
        }
    }

    /// Adds what another package exports, under the names that are still free. Its cfgs are not
    /// this package's, so a macro that is defined under one is left out.
    pub fn import(&mut self, other: &Self) {
        for (name, definitions) in &other.0 {
            if definitions.iter().all(|it| it.is_exported && it.cfg.is_none()) {
                self.0.entry(name.clone()).or_insert_with(|| definitions.clone());
            }
        }
    }

    /// False only if `text` calls none of them.
    pub fn may_be_called_in(&self, text: &str) -> bool {
        let mut before_signs = text.split('!').map(str::trim_end);
        before_signs.any(|code| {
            let last_word = code.rsplit(|it: char| !it.is_alphanumeric() && it != '_').next();
            last_word.is_some_and(|word| self.0.contains_key(word))
        })
    }

    fn named(&self, name: &str) -> &[Definition] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }
}

/// What a call in one file can mean.
#[derive(Clone, Copy)]
pub(crate) struct InScope<'a> {
    pub(crate) file: &'a Macros,
    pub(crate) package: &'a Macros,
}

impl InScope<'_> {
    /// False only if no rule can declare a module that its call does not spell out.
    pub(crate) fn may_declare_modules(&self) -> bool {
        let definitions = self.file.0.values().chain(self.package.0.values()).flatten();
        definitions
            .flat_map(|it| it.rules.split(|it: char| !it.is_alphanumeric()))
            .any(|it| it == "mod")
    }

    /// Each text of rules that `name` can have, and when it is sure to have that one.
    /// Empty if there is none, or if only the order of modules could tell.
    pub(crate) fn meanings(&self, name: &str) -> Vec<(&str, Option<Cfg>)> {
        let own = self.file.named(name);
        let shared = self.package.named(name);
        let is_shadowed = shared.is_empty() || own.iter().any(|it| it.cfg.is_none());
        let all = if is_shadowed { own } else { shared };
        let mut meanings = Vec::new();
        for definition in all {
            let mut cfgs = Vec::from_iter(definition.cfg.clone());
            for rival in all.iter().filter(|it| !is_same_text(&it.rules, &definition.rules)) {
                let Some(cfg) = &rival.cfg else { return Vec::new() };
                cfgs.push(cfg.clone().negated());
            }
            meanings.push((&*definition.rules, Cfg::all(cfgs)));
        }
        meanings.dedup();
        meanings
    }
}

fn is_same_text(one: &str, other: &str) -> bool {
    one.split_whitespace().eq(other.split_whitespace())
}

struct Search<'a> {
    text: &'a str,
    cfgs: Vec<Cfg>,
    found: Macros,
}

impl Search<'_> {
    fn under(&mut self, cfg: Option<Cfg>, search: impl FnOnce(&mut Self)) {
        let outer = self.cfgs.len();
        self.cfgs.extend(cfg);
        search(self);
        self.cfgs.truncate(outer);
    }
}

impl Visit<'_> for Search<'_> {
    fn visit_item(&mut self, item: &syn::Item) {
        self.under(condition(item.attributes()), |search| visit::visit_item(search, item));
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        if let Some(ident) = &item.ident {
            let brackets = item.mac.delimiter.span().join().byte_range();
            self.found.0.entry(name(ident)).or_default().push(Definition {
                rules: self.text[brackets.start + 1..brackets.end - 1].to_owned(),
                cfg: Cfg::all(self.cfgs.iter().cloned()),
                is_exported: item.attrs.iter().any(|it| it.path().is_ident("macro_export")),
            });
            return;
        }
        for branch in item_bodies(&item.mac) {
            for statement in &branch.statements {
                self.under(branch.cfg.clone(), |search| search.visit_stmt(statement));
            }
        }
    }
}
