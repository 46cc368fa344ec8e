//! What each language calls the things that are mutated. A list of kinds is split at spaces.

mod ecmascript;
mod python;
mod shell;

use redden_model::Language;

pub(crate) struct Grammar {
    pub(crate) functions: &'static str,
    pub(crate) classes: &'static str,
    /// What stands round a definition and belongs to it, such as a decorator or `export`.
    pub(crate) wrappers: &'static str,
    /// Their children are statements.
    pub(crate) blocks: &'static str,
    /// Nothing in them is mutated.
    pub(crate) inert: &'static str,
    /// They hold an operator as a child.
    pub(crate) operations: &'static str,
    pub(crate) negations: &'static str,
    pub(crate) branches: &'static str,
    pub(crate) loops: &'static str,
    /// Kinds of statement, or names of commands, after which control does not go on.
    pub(crate) exits: &'static str,
    pub(crate) calls: &'static str,
    pub(crate) assignments: &'static str,
    pub(crate) integers: &'static str,
    pub(crate) strings: &'static str,
    /// Kinds, or `kind.field`, whose identifiers are local variables.
    pub(crate) binders: &'static str,
    /// Kinds, or `kind.field`, whose children may be put behind a switch as expressions.
    pub(crate) value_places: &'static str,
    /// What may stand in such a place, and yet means something else in parentheses.
    pub(crate) no_values: &'static str,
    /// Beside those that most languages have: the mutator, the operator and what replaces it.
    pub(crate) operators: &'static [(&'static str, &'static str, &'static str)],
    /// True, then false.
    pub(crate) truths: [&'static str; 2],
    /// A statement that does nothing, and a function's body that does nothing.
    pub(crate) nothing: [&'static str; 2],
    /// What a function returns when it has nothing to return.
    pub(crate) null: &'static str,
}

pub(crate) fn of(language: Language) -> &'static Grammar {
    match language {
        Language::Shell => &shell::GRAMMAR,
        Language::Python => &python::GRAMMAR,
        Language::TypeScript | Language::JavaScript => &ecmascript::GRAMMAR,
    }
}

pub(crate) fn parser(language: Language, is_tsx: bool) -> tree_sitter::Language {
    match language {
        Language::Shell => tree_sitter_bash::LANGUAGE,
        Language::Python => tree_sitter_python::LANGUAGE,
        Language::JavaScript => tree_sitter_javascript::LANGUAGE,
        Language::TypeScript if is_tsx => tree_sitter_typescript::LANGUAGE_TSX,
        Language::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
    }
    .into()
}

pub(crate) fn has(kinds: &str, kind: &str) -> bool {
    kinds.split(' ').any(|known| known == kind)
}
