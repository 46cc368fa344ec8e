//! The code among the arguments of a macro whose grammar is unknown, such as `select!` or `json!`.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use redden_model::Span;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::visit::{self, Visit};
use syn::{Block, Expr, Lit, Pat, Stmt, Token};

use crate::macros::macro_name;
use crate::tokens::{is_punct, listed};
use crate::{branches, expr_span, span};

/// The compiler's own macros that read their arguments as text, names or cfgs.
const TAKING_NO_CODE: [&str; 15] = [
    "asm",
    "cfg",
    "compile_error",
    "concat",
    "env",
    "global_asm",
    "include",
    "include_bytes",
    "include_str",
    "macro_rules",
    "matches",
    "naked_asm",
    "offset_of",
    "option_env",
    "stringify",
];

/// One stretch of a call that reads as Rust.
#[derive(Debug, Clone)]
pub enum Argument {
    Expression(Box<Expr>),
    /// There is at least one.
    Statements(Vec<Stmt>),
}

#[derive(Debug, Clone, Default)]
pub struct Arguments {
    /// In the order of the text.
    pub code: Vec<Argument>,
    /// Each stretch that holds an operator or a branch, and is not read as Rust.
    pub(crate) unread: Vec<Span>,
}

impl Arguments {
    /// A call with [`branches`] has none, and nor has one that a macro's rule has yet to fill in.
    pub fn of(call: &syn::Macro) -> Self {
        let name = macro_name(call);
        let mut found = Self::default();
        if TAKING_NO_CODE.contains(&name.as_str())
            || has_repetition(call.tokens.clone())
            || !branches(call).is_empty()
        {
            return found;
        }
        // What is quoted is another program's code, in which `#name` stands for more of it.
        if name.split('_').any(|word| word == "quote") {
            found.skip_quoted(call);
        } else if matches!(call.delimiter, syn::MacroDelimiter::Bracket(_)) {
            // The semicolon of `list![item; length]` ends no statement.
            found.read_list(call.tokens.clone());
        } else {
            found.read_body(call.tokens.clone());
        }
        found
    }

    /// Whether any of it computes something, and so is more than names, types and literals.
    pub fn has_logic(&self) -> bool {
        self.code.iter().any(Argument::has_logic)
    }

    fn skip_quoted(&mut self, call: &syn::Macro) {
        let mut quoted = Self::default();
        quoted.read_body(call.tokens.clone());
        if quoted.has_logic() || !quoted.unread.is_empty() {
            self.unread.push(call.delimiter.span().join().byte_range().into());
        }
    }

    fn read_body(&mut self, tokens: TokenStream) {
        let is_one_value = |statements: &[Stmt]| matches!(statements, [] | [Stmt::Expr(_, None)]);
        match Block::parse_within.parse2(tokens.clone()) {
            Ok(statements) if !is_one_value(&statements) => {
                self.code.push(Argument::Statements(statements));
            }
            _ => self.read_list(tokens),
        }
    }

    fn read_list(&mut self, tokens: TokenStream) {
        let read = |input: ParseStream<'_>| {
            let mut follows_label = false;
            while !input.is_empty() {
                match take(input, separator) {
                    Some(is_label_end) => follows_label = is_label_end,
                    None => self.read_entry(input, follows_label)?,
                }
            }
            Ok(())
        };
        // Each step takes a token, so nothing is left that could be an error.
        read.parse2(tokens).unwrap_or_default();
    }

    /// Reads up to the next separator. `follows_label` says that a key or a pattern is before it.
    fn read_entry(&mut self, input: ParseStream<'_>, follows_label: bool) -> syn::Result<()> {
        if take(input, label).is_some() {
            return Ok(());
        }
        let is_named = take(input, binding).is_some();
        let Some(value) = take(input, guard).or_else(|| take(input, value)) else {
            return self.skip_entry(input);
        };
        // A string that stands alone is most often a format, or is read while compiling.
        let is_text = matches!(&value, Expr::Lit(it) if matches!(it.lit, Lit::Str(_)));
        if follows_label || is_named || !is_text {
            self.code.push(Argument::Expression(Box::new(value)));
        }
        Ok(())
    }

    /// Passes over tokens that are no expression, and reads what is in their brackets.
    fn skip_entry(&mut self, input: ParseStream<'_>) -> syn::Result<()> {
        let mut skipped = Vec::new();
        while !input.is_empty() && (skipped.is_empty() || !is_at_end(input)) {
            // Its second colon would be taken for a separator.
            if take(input, |it| it.parse::<Token![::]>()).is_some() {
                continue;
            }
            let token: TokenTree = input.parse()?;
            match &token {
                TokenTree::Group(it) if it.delimiter() == Delimiter::Brace => {
                    self.read_body(it.stream());
                }
                TokenTree::Group(it) => self.read_list(it.stream()),
                _ => {}
            }
            skipped.push(token);
        }
        let stretch: TokenStream = skipped.iter().cloned().collect();
        let is_type = syn::parse2::<syn::Type>(stretch.clone()).is_ok();
        if !is_type && skipped.windows(2).any(starts_operation) {
            self.unread.push(span(&stretch));
        }
        Ok(())
    }
}

impl Argument {
    pub fn span(&self) -> Span {
        match self {
            Self::Expression(value) => expr_span(value),
            Self::Statements(all) => Span::new(span(&all[0]).start, span(&all[all.len() - 1]).end),
        }
    }

    pub(crate) fn visit<'a>(&'a self, visitor: &mut impl Visit<'a>) {
        match self {
            Self::Expression(value) => visitor.visit_expr(value),
            Self::Statements(statements) => {
                for statement in statements {
                    visitor.visit_stmt(statement);
                }
            }
        }
    }

    pub(crate) fn has_logic(&self) -> bool {
        let mut search = LogicSearch { is_found: false };
        self.visit(&mut search);
        search.is_found
    }
}

struct LogicSearch {
    is_found: bool,
}

impl Visit<'_> for LogicSearch {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Lit(_) | Expr::Macro(_) | Expr::Path(_) => {}
            Expr::Array(_)
            | Expr::Block(_)
            | Expr::Field(_)
            | Expr::Paren(_)
            | Expr::Reference(_)
            | Expr::Tuple(_) => visit::visit_expr(self, expr),
            _ => self.is_found = true,
        }
    }
}

/// Consumes what `parse` reads, or else nothing.
fn take<T>(
    input: ParseStream<'_>,
    parse: impl FnOnce(ParseStream<'_>) -> syn::Result<T>,
) -> Option<T> {
    let ahead = input.fork();
    let parsed = parse(&ahead).ok()?;
    input.advance_to(&ahead);
    Some(parsed)
}

/// True for one that ends a key or a pattern, and false for one between entries.
fn separator(input: ParseStream<'_>) -> syn::Result<bool> {
    if input.parse::<Option<Token![,]>>()?.is_some()
        || input.parse::<Option<Token![;]>>()?.is_some()
    {
        return Ok(false);
    }
    if input.parse::<Option<Token![=>]>>()?.is_some()
        || input.parse::<Option<Token![->]>>()?.is_some()
    {
        return Ok(true);
    }
    if input.peek(Token![::]) {
        return Err(input.error("it starts a path"));
    }
    input.parse::<Token![:]>().map(|_| true)
}

fn is_at_end(input: ParseStream<'_>) -> bool {
    input.is_empty() || separator(&input.fork()).is_ok()
}

/// A key or a pattern, as in `"total": ..` and `Some(n) if n > 1 => ..`.
fn label(input: ParseStream<'_>) -> syn::Result<()> {
    if input.parse::<Option<Token![else]>>()?.is_none() {
        Pat::parse_multi_with_leading_vert(input)?;
    }
    let is_label = input.peek(Token![if]) || separator(&input.fork())?;
    if is_label { Ok(()) } else { Err(input.error("it is a value")) }
}

/// The start of `Some(mut order) = orders.recv()` or of `limit = 3`.
fn binding(input: ParseStream<'_>) -> syn::Result<()> {
    Pat::parse_multi_with_leading_vert(input)?;
    if input.peek(Token![==]) {
        return Err(input.error("it is a comparison"));
    }
    input.parse::<Token![=]>().map(drop)
}

/// The condition of `if is_open => ..`.
fn guard(input: ParseStream<'_>) -> syn::Result<Expr> {
    input.parse::<Token![if]>()?;
    whole_expression(input)
}

fn value(input: ParseStream<'_>) -> syn::Result<Expr> {
    // As in a `match`, an arm that ends with a block needs no comma, and the next may open with `(`.
    let block = |input: ParseStream<'_>| {
        let value = Expr::parse_with_earlier_boundary_rule(input)?;
        match value {
            Expr::Block(_) | Expr::If(_) | Expr::Match(_) if !is_operator_next(input) => Ok(value),
            _ => Err(input.error("it does not end with its block")),
        }
    };
    take(input, block).map_or_else(|| whole_expression(input), Ok)
}

fn is_operator_next(input: ParseStream<'_>) -> bool {
    // `<` opens the next tag of a template more often than it compares a block.
    !input.peek(Token![<]) && input.fork().parse::<syn::BinOp>().is_ok()
}

fn whole_expression(input: ParseStream<'_>) -> syn::Result<Expr> {
    // syn would take the `-` of `->` for an operator.
    let mut tokens = TokenStream::new();
    let ahead = input.fork();
    while !is_at_end(&ahead) {
        tokens.extend([ahead.parse::<TokenTree>()?]);
    }
    if ahead.peek(Token![->])
        && let Ok(value) = syn::parse2(tokens)
    {
        input.advance_to(&ahead);
        return Ok(value);
    }
    let value = input.parse()?;
    if is_at_end(input) { Ok(value) } else { Err(input.error("more follows the expression")) }
}

/// Whether two tokens are an operand and an operator, or the start of a branch.
fn starts_operation(pair: &[TokenTree]) -> bool {
    let is_operand = !matches!(pair[0], TokenTree::Punct(_));
    let is_branch = matches!(&pair[0], TokenTree::Ident(it) if it == "if" || it == "while");
    is_branch || is_operand && "+-*/%<>&|^".chars().any(|sign| is_punct(pair.get(1), sign))
}

fn has_repetition(tokens: TokenStream) -> bool {
    listed(tokens).iter().any(|token| match token {
        TokenTree::Group(group) => has_repetition(group.stream()),
        _ => is_punct(Some(token), '$'),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Edition, parse_fragment};

    /// What is read, and after a `?` each stretch that is not.
    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        let found = Arguments::of(&parse_fragment(text, Edition::E2021).unwrap());
        let code = found.code.iter().map(|it| text[it.span().range()].to_owned());
        let unread = found.unread.iter().map(|it| format!("?{}", &text[it.range()]));
        assert_eq!(Vec::from_iter(code.chain(unread)), expected);
    }

    #[test]
    fn the_futures_guards_and_handlers_of_a_select_are_read() {
        check(
            "select! { biased; Some(mut a) = f(1), if b > 2 => { c } (d, _) = &mut g => h, else => break }",
            &["biased", "f(1)", "b > 2", "{ c }", "&mut g", "h", "break"],
        );
        check(
            "select! { recv(r[i + 1]) -> m => a + 1, default => {} }",
            &["recv(r[i + 1])", "a + 1", "{}"],
        );
        check("on!(a, 1 | 2 if b => c::d(1))", &["a", "b", "c::d(1)"]);
    }

    #[test]
    fn values_are_read_at_any_depth_and_keys_are_not() {
        check(
            r#"json!({"a": b + 1, "c": [{"d": "e"}, !f], "g": {"h": 2}})"#,
            &["b + 1", "\"e\"", "!f", "2"],
        );
        check(r#"query!("select 1", a == b, name = "c")"#, &["a == b", "\"c\""]);
        check("stream! { let a = 1; yield a + 2; }", &["let a = 1; yield a + 2;"]);
    }

    #[test]
    fn logic_that_is_not_rust_is_noted() {
        check("sql!(SELECT a + 1 FROM (b * 2))", &["b * 2", "?SELECT a + 1 FROM (b * 2)"]);
        check("quote!(#a + f(1))", &["?(#a + f(1))"]);
        check("size!(Vec<u8>, dyn A)", &[]);
        check("stringify!(a + 1)", &[]);
    }
}
