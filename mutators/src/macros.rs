//! Calls of the macros whose arguments are known to be expressions.

use redden_model::Span;
use redden_syntax::span;
use syn::parse::ParseStream;
use syn::{Expr, Lit, LitStr, Macro, Pat, Token};

use crate::shape;

pub(crate) const LOGGING: &[&str] = &[
    "trace",
    "debug",
    "info",
    "warn",
    "error",
    "log",
    "event",
    "dbg",
    "span",
    "trace_span",
    "debug_span",
    "info_span",
    "warn_span",
    "error_span",
    "log_enabled",
    "enabled",
];

/// Macros that format a message, after so many other arguments.
pub(crate) const FORMATTING: [&[&str]; 3] = [
    &[
        "format",
        "format_args",
        "print",
        "println",
        "eprint",
        "eprintln",
        "panic",
        "unreachable",
        "todo",
        "unimplemented",
        "bail",
        "anyhow",
        "eyre",
    ],
    &["write", "writeln", "assert", "debug_assert", "ensure"],
    &["assert_eq", "assert_ne", "debug_assert_eq", "debug_assert_ne"],
];

pub(crate) const OTHERS: &[&str] = &["vec", "matches", "try"];

pub(crate) struct MacroCall {
    pub name: String,
    pub span: Span,
    /// Empty where the macro is unknown, or its arguments do not read as expressions.
    pub arguments: Vec<Expr>,
    /// The pattern of `matches!`, whose guard is the last argument.
    pub pattern: Option<Pat>,
    /// The index of the format string among the arguments.
    pub format: Option<usize>,
}

impl MacroCall {
    pub(crate) fn read(call: &Macro, more_names: &[String]) -> Self {
        let name = shape::last_name(&call.path).trim_start_matches("r#").to_owned();
        let named = |more: &String| more.trim_end_matches('!').rsplit("::").next() == Some(&*name);
        let is_open = LOGGING.contains(&&*name) || more_names.iter().any(named);
        let format_from = FORMATTING.iter().position(|names| names.contains(&&*name));
        let (arguments, pattern) = if name == "matches" {
            call.parse_body_with(matches_arguments).unwrap_or_default()
        } else if is_open || format_from.is_some() || OTHERS.contains(&&*name) {
            (call.parse_body_with(expressions).unwrap_or_default(), None)
        } else {
            Default::default()
        };
        let format = match format_from {
            Some(index) => arguments.get(index).and_then(string).map(|_| index),
            None if is_open => arguments.iter().position(|argument| {
                string(argument).is_some_and(|text| text.value().contains('{'))
            }),
            None => None,
        };
        Self { name, span: span(call), arguments, pattern, format }
    }

    pub(crate) fn format_string(&self) -> Option<&LitStr> {
        string(&self.arguments[self.format?])
    }

    /// The arguments that are evaluated: not the format string, nor the name in `name = value`.
    pub(crate) fn values(&self) -> impl Iterator<Item = &Expr> {
        let arguments = self.arguments.iter().enumerate();
        arguments.filter(|(index, _)| Some(*index) != self.format).map(|(_, argument)| {
            match argument {
                Expr::Assign(named) => &*named.right,
                value => value,
            }
        })
    }
}

fn string(expr: &Expr) -> Option<&LitStr> {
    match shape::literal(expr)? {
        Lit::Str(text) => Some(text),
        _ => None,
    }
}

fn expressions(input: ParseStream<'_>) -> syn::Result<Vec<Expr>> {
    let mut arguments = Vec::new();
    while !input.is_empty() {
        arguments.push(input.parse()?);
        if !input.is_empty() && input.parse::<Option<Token![;]>>()?.is_none() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(arguments)
}

fn matches_arguments(input: ParseStream<'_>) -> syn::Result<(Vec<Expr>, Option<Pat>)> {
    let mut arguments = vec![input.parse()?];
    input.parse::<Token![,]>()?;
    let pattern = Pat::parse_multi_with_leading_vert(input)?;
    if input.parse::<Option<Token![if]>>()?.is_some() {
        arguments.push(input.parse()?);
    }
    input.parse::<Option<Token![,]>>()?;
    Ok((arguments, Some(pattern)))
}
