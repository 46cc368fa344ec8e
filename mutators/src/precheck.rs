//! Rejects edits that do not parse or change nothing, by parsing only what is round them.

use std::marker::PhantomData;

use redden_model::{RejectedCause, Span, Verdict};
use redden_syntax::{Edition, SyntaxError, parse, parse_fragment};
use syn::parse::{Parse, ParseStream};

use crate::nest::Nest;
use crate::tokens::normal;

/// What a piece of code has to read as, when it is parsed alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Grammar {
    File,
    Items,
    ImplItems,
    TraitItems,
    /// All between a function's braces.
    Body,
    /// `more` says that others follow, so that this one needs its separator.
    Statements {
        more: bool,
    },
    Arms {
        more: bool,
    },
    Condition,
    /// An argument of a macro, or an element of an array.
    Element,
    Pattern,
}

impl Grammar {
    pub(crate) fn is_item(self) -> bool {
        matches!(self, Self::Items | Self::ImplItems | Self::TraitItems)
    }

    /// Whether a mutant's id takes such a piece for its statement.
    pub(crate) fn is_statement(self) -> bool {
        !matches!(self, Self::Element | Self::Pattern)
    }

    pub(crate) fn check(self, code: &str, edition: Edition) -> Result<(), SyntaxError> {
        let expression = |code: String| parse_fragment::<syn::Expr>(&code, edition).map(drop);
        match self {
            Self::File => parse(code, edition).map(drop),
            Self::Items => parse_fragment::<Many<syn::Item>>(code, edition).map(drop),
            Self::ImplItems => parse_fragment::<Many<syn::ImplItem>>(code, edition).map(drop),
            Self::TraitItems => parse_fragment::<Many<syn::TraitItem>>(code, edition).map(drop),
            Self::Body | Self::Statements { more: false } => expression(format!("{{{code}\n}}")),
            Self::Statements { more: true } => expression(format!("{{{code}\nlet _ = 0;}}")),
            Self::Arms { more: false } => expression(format!("match x {{{code}\n}}")),
            Self::Arms { more: true } => expression(format!("match x {{{code}\n_ => 0}}")),
            Self::Condition => expression(format!("if {code}\n{{}}")),
            Self::Element => expression(format!("[{code}\n]")),
            Self::Pattern => expression(format!("match x {{{code}\n=> 0}}")),
        }
    }
}

struct Many<T>(PhantomData<T>);

impl<T: Parse> Parse for Many<T> {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        while !input.is_empty() {
            input.parse::<T>()?;
        }
        Ok(Self(PhantomData))
    }
}

/// The pieces of a file that can be parsed alone.
pub(crate) struct Pieces<'a> {
    pub text: &'a str,
    /// `None` in another language, whose own parser makes the pre-check.
    pub edition: Option<Edition>,
    pub nest: Nest<Grammar>,
}

impl Pieces<'_> {
    /// The pieces that contain `span`, innermost first. The whole file is the last.
    pub(crate) fn around(&self, span: Span) -> impl Iterator<Item = (Span, Grammar)> {
        let pieces = self.nest.around(span).map(|(_, piece, grammar)| (piece, *grammar));
        let mut pieces = pieces.peekable();
        let inner = pieces.peek().map(|(piece, _)| *piece);
        let run = if inner == Some(span) { None } else { self.run_of_statements(span) };
        let file = (Span::new(0, self.text.len()), Grammar::File);
        run.into_iter().chain(pieces).chain([file])
    }

    /// `span` as a piece of its own, if it is several whole statements of one block.
    fn run_of_statements(&self, span: Span) -> Option<(Span, Grammar)> {
        let at_edge = |edge: Span| {
            let inside = self.nest.around(edge).filter(|(_, piece, _)| span.contains(*piece));
            let statements = inside.filter(|(.., g)| matches!(g, Grammar::Statements { .. }));
            statements.last().map(|(_, piece, grammar)| (piece, *grammar))
        };
        let (first, _) = at_edge(Span::new(span.start, span.start + 1))?;
        let (last, grammar) = at_edge(Span::new(span.end.checked_sub(1)?, span.end))?;
        (first != last).then_some((span, grammar))
    }

    pub(crate) fn edited(&self, piece: Span, span: Span, replacement: &str) -> String {
        let before = piece.start..span.start;
        let after = span.end..piece.end;
        [&self.text[before], replacement, &self.text[after]].concat()
    }

    /// Whether an edit changes only comments and formatting.
    pub(crate) fn keeps_tokens(&self, span: Span, replacement: &str) -> bool {
        let agree = |piece: Span| {
            let edited = self.edited(piece, span, replacement);
            normal(&self.text[piece.range()], self.edition) == normal(&edited, self.edition)
        };
        match self.edition {
            // The edit may be part of a string, where white space counts.
            Some(_) => agree(span) && self.around(span).take(1).all(|(piece, _)| agree(piece)),
            None => self.text[span.range()] == *replacement,
        }
    }

    /// The verdict of an edit that does not parse.
    pub(crate) fn syntax_fault(&self, span: Span, replacement: &str) -> Option<Verdict> {
        let edition = self.edition?;
        // An edit can open a comment that reaches past its piece, or close one.
        let has_comment = |code: &str| code.lines().last().is_some_and(|line| line.contains("//"));
        let mut pieces = self.around(span);
        let error = loop {
            let (piece, grammar) = pieces.next()?;
            let edited = self.edited(piece, span, replacement);
            let rest_of_line = self.text[piece.end..].lines().next().unwrap_or_default();
            if has_comment(replacement) && has_comment(&edited) && !rest_of_line.trim().is_empty() {
                continue;
            }
            let error = grammar.check(&edited, edition).err()?;
            // Part of a `macro_rules!` body may not parse alone, edited or not.
            if grammar.check(&self.text[piece.range()], edition).is_ok() {
                break error;
            }
        };
        Some(Verdict::Rejected { cause: RejectedCause::Syntax, message: error.message })
    }
}
