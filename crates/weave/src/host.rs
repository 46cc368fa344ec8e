//! Finds the smallest piece of code round which a switch means exactly the text edit.

use redden_model::{Mutant, Span};
use redden_syntax::{Edition, parse_fragment, span};
use syn::{Expr, Stmt};

use crate::Infection;
use crate::shape::{Position, Shape, binds_names, is_signed_literal};
use crate::tree::{Kind, Node, Tree};

/// Calls whose results release something when they are dropped.
const GUARDS: [&str; 8] =
    ["lock()", "borrow()", "borrow_mut()", "read()", "write()", "enter()", "entered()", "guard()"];

/// A node that holds a switch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Host {
    pub(crate) node: usize,
    pub(crate) infection: Infection,
}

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

    /// Climbs from `holder` to the first node that fits. `None` if only a whole body would.
    pub(crate) fn host(&self, tree: &Tree, holder: usize) -> Option<Host> {
        std::iter::successors(Some(holder), |&node| tree.nodes[node].parent).find_map(|node| {
            let infection = self.fit(tree, &tree.nodes[node])?;
            Some(Host { node, infection })
        })
    }

    fn fit(&self, tree: &Tree, node: &Node) -> Option<Infection> {
        let fits = match node.kind {
            Kind::Closed => false,
            Kind::Statement => self.fits_statement(node.span),
            Kind::Arm(_) => self.arm(node.span).is_some(),
            Kind::Expression(shape, position) => {
                let is_whole_value = node
                    .parent
                    .is_some_and(|parent| matches!(tree.nodes[parent].kind, Kind::Closed));
                let ends_temporaries = is_whole_value || position.ends_temporaries();
                let original = &self.text[node.span.range()];
                if !ends_temporaries && GUARDS.iter().any(|guard| original.contains(guard)) {
                    return None;
                }
                return self.fit_expression(node.span, shape, position);
            }
        };
        fits.then_some(Infection::Unmeasured)
    }

    fn fits_statement(&self, statement: Span) -> bool {
        let block = parse_fragment::<syn::Block>(
            &format!("{{{}\n}}", self.applied(statement)),
            self.edition,
        );
        block.is_ok_and(|block| {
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
        if regroups || changes_range || binds_names(&edited) {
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
