//! What the other crates need to know of a file, as plain data that can cross threads.

use redden_model::Span;

use crate::Cfg;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Outline {
    /// Every function with a body, nested ones too, by position.
    pub functions: Vec<Function>,
    /// Code that is compiled only for tests.
    pub test_only: Vec<Span>,
    /// Every item, statement, arm, field or expression under a `cfg`, nested ones too.
    pub conditional: Vec<(Span, Cfg)>,
    /// The file names, without folders, that `include_str!` and `include_bytes!` read.
    /// `None` stands for one whose name is not written out.
    pub included_text: Vec<Option<String>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Function {
    /// As in a mutant's name: `Show::confirm`, `<impl Display for Version>::fmt`.
    pub path: String,
    /// From its first attribute or doc comment to its closing brace.
    pub span: Span,
    /// Its block, braces included.
    pub body: Span,
    /// It has `#[test]`, or an attribute like `#[tokio::test]`.
    pub is_test: bool,
    /// Changes with its tokens, and not with comments, doc comments or formatting.
    pub digest: String,
}
