//! Finds the smallest piece of code round which a switch means exactly the text edit.

use redden_model::{Mutant, Span};
use redden_syntax::{Edition, SyntaxError, parse_fragment, span};
use syn::{Expr, Stmt};

use crate::Infection;
use crate::shape::{Position, Shape, binds_names, is_place, is_signed_literal};
use crate::temporaries::leaves_temporary;
use crate::tree::{Kind, Node, Tree};

pub(crate) struct Edit<'a> {
    pub(crate) text: &'a str,
    pub(crate) edition: Edition,
    pub(crate) mutant: &'a Mutant,
}

impl Edit<'_> {
    /// The text of `within`, edited.
    pub(crate) fn applied(&self, within: Span) -> String {
        let before = &self.text[within.start..self.mutant.span.start];
        [before, &self.mutant.replacement, &self.text[self.mutant.span.end..within.end]].concat()
    }

    /// The first node from `holder` up in which the edit parses as it does in the file.
    pub(crate) fn site(&self, tree: &Tree, holder: usize) -> Option<(usize, Infection)> {
        tree.ancestors(holder).find_map(|node| Some((node, self.fit(&tree.nodes[node])?)))
    }

    /// The first node from `site` up that can hold a switch. `None` if only a whole body can.
    pub(crate) fn host(&self, tree: &Tree, site: usize) -> Option<usize> {
        tree.ancestors(site).find(|&index| {
            let node = &tree.nodes[index];
            self.fit(node).is_some() && (node.ends_temporaries || !self.leaves_temporary(node))
        })
    }

    fn leaves_temporary(&self, node: &Node) -> bool {
        [&self.text[node.span.range()], &self.applied(node.span)].iter().any(|code| {
            if let Ok(expression) = parse_fragment(code, self.edition) {
                return leaves_temporary(&expression, self.edition);
            }
            let Ok(block) = self.block(code) else { return true };
            match block.stmts.last() {
                Some(Stmt::Expr(tail, None)) => leaves_temporary(tail, self.edition),
                Some(Stmt::Macro(tail)) => tail.semi_token.is_none(),
                _ => false,
            }
        })
    }

    fn block(&self, statements: &str) -> Result<syn::Block, SyntaxError> {
        parse_fragment(&format!("{{{statements}\n}}"), self.edition)
    }

    fn fit(&self, node: &Node) -> Option<Infection> {
        let fits = match node.kind {
            Kind::Closed | Kind::FixedStatement => false,
            Kind::Statement => self.fits_statement(node.span),
            Kind::Arm(_) => self.arm(node.span).is_some(),
            Kind::Expression(shape, position) => {
                let infection = self.fit_expression(node.span, shape, position)?;
                let is_measured = node.can_probe || !infection.needs_probe();
                return Some(if is_measured { infection } else { Infection::Unmeasured });
            }
        };
        fits.then_some(Infection::Unmeasured)
    }

    fn fits_statement(&self, statement: Span) -> bool {
        self.block(&self.applied(statement)).is_ok_and(|block| {
            block.stmts.iter().all(|part| matches!(part, Stmt::Expr(..) | Stmt::Macro(_)))
        })
    }

    fn fit_expression(&self, at: Span, shape: Shape, position: Position) -> Option<Infection> {
        let original = &self.text[at.range()];
        if !shape.is_value || position == Position::Fixed || original.starts_with('#') {
            return None;
        }
        // Another method in a chain likely gives another type, and the chain's end the same.
        let changes_method = shape.arguments.is_some_and(|arguments| {
            !Span::new(arguments.start + 1, arguments.end - 1).contains(self.mutant.span)
        });
        if changes_method && matches!(position, Position::Receiver | Position::Iterated) {
            return None;
        }
        let edited: Expr = parse_fragment(&self.applied(at), self.edition).ok()?;
        let edited_shape = Shape::of(&edited);
        let regroups = position.binds() && edited_shape.precedence < shape.precedence;
        let changes_range = position == Position::Iterated
            && original.contains("..=") != self.applied(at).contains("..=");
        // The switch would move a place that its parent only borrows.
        let moves_place =
            matches!(position, Position::Operand | Position::Receiver) && is_place(&edited);
        if regroups || changes_range || moves_place || binds_names(&edited) {
            return None;
        }
        let Mutant { span: edit, original: removed, replacement, .. } = self.mutant;
        let offset = edit.start - at.start;
        let new_operator = Span::new(offset, offset + replacement.len());
        if shape.operator == Some(*edit) && edited_shape.operator == Some(new_operator) {
            return Some(Infection::of_swap(removed, replacement));
        }
        let drops_not = offset == 0 && removed == "!" && replacement.is_empty();
        // Another operand need not give another result: `n < 11` for `n < 10`.
        let swaps_literal = position != Position::Operand
            && is_signed_literal(&edited)
            && parse_fragment(original, self.edition)
                .is_ok_and(|original| is_signed_literal(&original));
        Some(if drops_not || swaps_literal { Infection::Certain } else { Infection::Unmeasured })
    }

    /// The edited arm, split where a guard goes; `Some(None)` if the edit deletes it.
    pub(crate) fn arm(&self, arm: Span) -> Option<Option<EditedArm>> {
        let text = self.applied(arm);
        if matches!(text.trim(), "" | ",") {
            return Some(None);
        }
        let edited: syn::Arm = parse_fragment(&text, self.edition).ok()?;
        let guard = edited.guard.as_ref().map(|(_, guard)| &**guard);
        if guard.is_some_and(binds_names) {
            return None;
        }
        Some(Some(EditedArm {
            pattern: text[span(&edited.pat).range()].to_owned(),
            guard: guard.map_or("true", |guard| &text[span(guard).range()]).to_owned(),
            body: text[span(&edited.body).range()].to_owned(),
        }))
    }
}

pub(crate) struct EditedArm {
    pub(crate) pattern: String,
    pub(crate) guard: String,
    pub(crate) body: String,
}
