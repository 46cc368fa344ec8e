//! The copy of a member from which a variant is computed.

use redden_model::Span;
use redden_syntax::{Edition, parse_fragment, span};
use syn::Expr;
use syn::visit::{self, Visit};

use crate::flatten::flatten;
use crate::splice::{At, Splicer};
use crate::tree::loop_body;

/// An endless loop would take the compiler seconds in each build. So a copy fails after this many
/// turns of one loop, and its mutant is left to the plain engine.
const MOST_TURNS: u32 = 2048;
/// Starts the code that fails then. It calls nothing, so it adds neither a step nor a frame.
const TURNS_CHECK: &str = "[()][(__rd_turns>";

/// The most bytes that all variants of one constant may take.
const MOST_BYTES: usize = 32 << 20;

/// The definition on one line, as one of so many `copies`. It fails to compile if it loops for long
/// or is too large. `None` if it does not parse.
pub(crate) fn copy_of(
    definition: &str,
    edition: Edition,
    runtime: &str,
    copies: usize,
) -> Option<String> {
    let item: syn::Item = parse_fragment(definition, edition).ok()?;
    let mut loops = Loops(Vec::new());
    loops.visit_item(&item);
    let mut splicer = Splicer::<()>::new();
    if let syn::Item::Const(syn::ItemConst { ty, expr, .. })
    | syn::Item::Static(syn::ItemStatic { ty, expr, .. }) = &item
    {
        let written_type = &definition[span(ty).range()];
        let value = span(expr);
        let check = format!("{runtime}::fits::<{written_type}>({});", MOST_BYTES / copies);
        // Without parentheses, a value that starts with `match` or a block would end with that.
        splicer.insert(At::start(value.start, 0), format!("{{{check}("));
        splicer.insert(At::end(value.end, 0), ")}");
    }
    for (depth, (whole, inside)) in (1..).zip(loops.0) {
        splicer.insert(At::start(whole.start, depth), "{let mut __rd_turns=0u32;");
        let check = format!("__rd_turns+=1;{TURNS_CHECK}{MOST_TURNS})as usize];");
        splicer.insert(At::start(inside, depth), check);
        splicer.insert(At::end(whole.end, depth), "}");
    }
    Some(flatten(&format!("{}\n", splicer.apply(definition).0)).text)
}

/// Whether an error in this code is that of a loop with too many turns.
pub(super) fn is_turns_check(code: &str) -> bool {
    code.starts_with(TURNS_CHECK)
}

/// Each loop, and the offset just inside its body. Outer ones come first.
struct Loops(Vec<(Span, usize)>);

impl Visit<'_> for Loops {
    fn visit_expr(&mut self, expression: &Expr) {
        if let Some(body) = loop_body(expression) {
            self.0.push((span(expression), body.brace_token.span.open().byte_range().end));
        }
        visit::visit_expr(self, expression);
    }
}
