//! Tells the mentions that may name an item from those that seem to name a namesake.
//!
//! A wrong guess changes no verdict: the compiler lists a use that is left, and a read of a
//! namesake either does not compile or lacks a warning. A build that fails lists nothing, so its error
//! counts only where no guess can have caused it.

use std::collections::BTreeSet;

use redden_model::Span;
use redden_syntax::ConstItem;

use super::mentions::{Mention, Role};

pub(super) struct Sight<'a> {
    file: usize,
    item: &'a ConstItem,
    /// The files that have a constant or a static of that name.
    defining_files: BTreeSet<usize>,
    /// The other blocks of its file that have one.
    hiding_blocks: Vec<Span>,
}

impl<'a> Sight<'a> {
    /// The `mentions` are all those of the item's name, each with its file. The `items` are those of its file.
    pub(super) fn of(
        file: usize,
        item: &'a ConstItem,
        items: &[ConstItem],
        mentions: &[(usize, &Mention)],
    ) -> Self {
        let mut defining_files = BTreeSet::new();
        let mut hiding_blocks = Vec::new();
        for &(other, mention) in mentions.iter().filter(|(_, it)| it.role == Role::Definition) {
            defining_files.insert(other);
            if other == file && mention.span != item.name_span {
                let namesake = items.iter().find(|it| it.name_span == mention.span);
                let block = namesake.and_then(|it| it.home.block.as_ref());
                hiding_blocks.extend(block.map(|(span, _)| *span));
            }
        }
        Self { file, item, defining_files, hiding_blocks }
    }

    pub(super) fn may_name_it(&self, file: usize, mention: &Mention) -> bool {
        let ConstItem { of_type, visibility, home, .. } = self.item;
        let is_own_file = file == self.file;
        if !is_own_file && visibility.is_empty() {
            return false;
        }
        if let Some(of_type) = of_type {
            return mention.of_type.as_ref() == Some(&of_type.last_name);
        }
        if !is_own_file {
            return mention.of_type.is_none() && !self.defining_files.contains(&file);
        }
        let holds = |span: &Span| span.contains(mention.span);
        if home.block.as_ref().is_some_and(|(block, _)| !holds(block)) {
            return false;
        }
        mention.of_type.is_none() && !self.hiding_blocks.iter().any(holds)
    }
}
