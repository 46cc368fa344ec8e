//! Decides where a mutant starts: in a switch, in a twin, or with the plain engine.
//!
//! A switch that may change the program is not used. It could change when temporaries are dropped,
//! what a closure captures or which types are inferred; a twin changes none of these. No copy of
//! any size keeps its lines, or can stand for code that exports an item.

use redden_model::Span;

use crate::file_plan::{FilePlan, Site, State};
use crate::host::Edit;
use crate::opaque::Opaque;
use crate::shape::Position;
use crate::tree::{Kind, Owner};
use crate::words::{lost_words, words};
use crate::{Infection, Obstacle, captures, inference};

impl FilePlan<'_> {
    /// `holder` is the innermost node round the edit, in the code of `owner`.
    pub(crate) fn first_place(&self, mutant: usize, holder: usize, owner: usize) -> (State, Site) {
        let edit = self.edit(mutant);
        let tree = &self.tree;
        let twin = || self.twin(owner, mutant);
        let anywhere =
            |node| Site { node, infection: Infection::Unmeasured, is_only_effect: false };
        if self.locations.are_moved_by(&edit) || self.changes_caller(&edit, owner) {
            return (State::Plain(Obstacle::Refused), anywhere(holder));
        }
        if replaces_body(&edit, &tree.owners[owner]) {
            return (twin(), anywhere(tree.ancestors(holder).last().unwrap_or(holder)));
        }
        let Some((node, infection)) = edit.site(tree, holder) else {
            return (twin(), anywhere(holder));
        };
        if inference::may_change_a_type(&edit, tree, node, owner) {
            return (twin(), anywhere(node));
        }
        let changed_closure = tree.ancestors(node).skip(1).filter(|&outer| {
            let outer = &tree.nodes[outer];
            matches!(outer.kind, Kind::Expression(shape, _) if shape.captures)
                && captures::may_change(&edit, outer.span, &tree.owners[owner].variables)
        });
        let (host, site) = match changed_closure.last() {
            Some(closure) => (self.host_round_closure(&edit, closure), anywhere(node)),
            None => (edit.host(tree, node), Site { node, infection, is_only_effect: true }),
        };
        let Some(host) = host else { return (twin(), site) };
        let copied = tree.nodes[host].span;
        let kind = tree.nodes[host].kind;
        let put_at = if matches!(kind, Kind::Arm(_)) { copied.start } else { copied.end };
        let can_copy = self.can_copy(&edit, owner, copied, put_at);
        (if can_copy { State::Switched { host } } else { twin() }, site)
    }

    /// The state of a mutant of `owner` that no switch fits.
    pub(crate) fn twin(&self, owner: usize, mutant: usize) -> State {
        match self.tree.owners[owner].function {
            Some(function) if function.opaque == Some(Opaque::Other) => {
                State::Plain(Obstacle::OpaqueType)
            }
            Some(it) if self.can_copy(&self.edit(mutant), owner, it.body, it.entry) => State::Twin,
            _ => State::Plain(Obstacle::Refused),
        }
    }

    fn can_copy(&self, edit: &Edit<'_>, owner: usize, copied: Span, put_at: usize) -> bool {
        let owner = &self.tree.owners[owner];
        // In a macro's rule, every line is that of the macro's call.
        !owner.exports.any_in(copied)
            && (owner.is_rule || !self.locations.are_moved_in_copy(edit, copied, put_at))
    }

    /// Each copy of a closure has a type of its own, which must not be that of the switch.
    fn host_round_closure(&self, edit: &Edit<'_>, closure: usize) -> Option<usize> {
        let has_plain_type = |&node: &usize| match self.tree.nodes[node].kind {
            Kind::Statement => edit.text[self.tree.nodes[node].span.range()].ends_with(';'),
            Kind::Expression(_, position) => {
                matches!(position, Position::Condition | Position::Lazy)
            }
            _ => false,
        };
        edit.host(&self.tree, self.tree.ancestors(closure).find(has_plain_type)?)
    }

    /// A rule that stops using a variable of its caller changes the captures and types there.
    fn changes_caller(&self, edit: &Edit<'_>, owner: usize) -> bool {
        let rule = &self.tree.owners[owner];
        if !rule.is_rule {
            return false;
        }
        let before = &edit.text[rule.span.range()];
        let after = edit.applied(rule.span);
        let is_caller_s = |name: &str| {
            let outer = rule.outer.map(|outer| &self.tree.owners[outer].variables);
            before.contains(&format!("${name}"))
                || outer.is_some_and(|it| it.find(name, rule.span.start).is_some())
        };
        let is_gone = |name: &str| !words(&after).any(|word| word == name);
        lost_words(before, &after).into_iter().any(|name| is_gone(name) && is_caller_s(name))
    }
}

pub(crate) fn replaces_body(edit: &Edit<'_>, owner: &Owner) -> bool {
    owner.function.is_some_and(|function| {
        let before = &edit.text[function.body.start..edit.mutant.span.start];
        let after = &edit.text[edit.mutant.span.end..function.body.end];
        matches!((before.trim(), after.trim()), ("{" | "", "}" | ""))
    })
}
