//! Writes each family's variants, and the switches at the places where its members are read.
//!
//! A read of `A` becomes `A::__rd(&A,&())[0]`. That first `A` is a type which stands beside the
//! constant, so every path and import that leads to the one leads to the other. A read of an
//! associated `T::A` becomes `T::__rd_A(&T::A,&())[0]`.

use std::collections::BTreeSet;

use redden_model::Span;
use redden_syntax::{ConstItem, ConstKind, Home};

use super::{Label, Renderer, Switch};
use crate::Infection;
use crate::splice::At;
use crate::variants::{
    Family, FamilyId, Member, Use, UseKind, VARIANTS_MARK, copy_of, without_self,
};

/// Deeper than any node, so that nothing comes between an insertion and the code that it is for.
pub(super) const INNERMOST: usize = usize::MAX - 1;
/// Stands for a copy that does not parse, so that its family is taken back.
const UNPARSED: &str = "compile_error!(\"\");";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum VariantPart {
    /// A member, where it was written.
    Original,
    Import,
    Read,
    /// The functions that the reads call.
    Readers,
    /// The edited copies for this mutant.
    Variant(usize),
    /// It fails to compile if this mutant of an enum may change the size of a type.
    SizeCheck(usize),
    /// The function that holds the variants, with an unedited copy of each member.
    Holder,
}

impl Renderer<'_> {
    pub(super) fn variants(&mut self) {
        let plan = self.plan;
        // Namesakes may both claim one place.
        let mut places = BTreeSet::new();
        for &Use { family, span, kind } in plan.uses.iter().filter(|it| places.insert(it.span)) {
            let reader = match kind {
                UseKind::Import => {
                    self.mark_part(span, family, VariantPart::Import);
                    continue;
                }
                UseKind::Cast(operand_end) => {
                    self.cast(span, operand_end, family);
                    continue;
                }
                UseKind::Read => "::__rd",
                UseKind::ReadOfAType(name) => {
                    self.splicer.insert(At::start(name, INNERMOST), "__rd_");
                    ""
                }
            };
            self.mark_part(span, family, VariantPart::Read);
            let call = format!("{reader}(&{},&())[0]", &plan.file.text[span.range()]);
            self.splicer.insert(At::end(span.end, INNERMOST + 1), call);
        }
        for (at, family) in plan.families.iter().enumerate() {
            let varied = plan.varied(family);
            match &family.of_enum {
                _ if varied.is_empty() => {}
                Some(definition) => self.enum_family((self.file, at), definition, &varied),
                None => self.family((self.file, at), family, &varied),
            }
        }
    }

    fn mark_part(&mut self, span: Span, family: FamilyId, part: VariantPart) {
        let open = Label::OpenVariantPart(family, part);
        self.splicer.insert_labelled(At::start(span.start, INNERMOST), "", open);
        self.splicer.insert_labelled(At::end(span.end, INNERMOST), "", Label::CloseVariantPart);
    }

    /// Gives a family's mutants their slots, and returns the family's own, which comes before them.
    pub(super) fn allot_variants(&mut self, varied: &[(usize, usize)]) -> u32 {
        let first = self.next_slot;
        for (slot, &(mutant, _)) in (first + 1..).zip(varied) {
            let switch = Switch { slot, site: slot, infection: Infection::Value };
            self.woven.switches.insert(mutant, switch);
        }
        self.next_slot += varied.len() as u32 + 1;
        first
    }

    fn family(&mut self, id: FamilyId, family: &Family, varied: &[(usize, usize)]) {
        let deprecated = format!("#[deprecated(note={:?})]", family.note);
        for Member { item, .. } in &family.members {
            self.mark_part(item.whole, id, VariantPart::Original);
            self.splicer.insert(At::start(item.whole.start, INNERMOST), &deprecated);
        }
        let first = self.allot_variants(varied);

        let Some(last) = family.values().last() else { return };
        // Each message of the compiler quotes its whole line. At the file's end there is room for more.
        let (at, line_break) = if last.home == Home::default() {
            (At::start(self.plan.file.text.len(), 0), format!("\n/*{VARIANTS_MARK}*/"))
        } else {
            let end = last.of_type.as_ref().map_or(last.whole.end, |it| it.end_of_impl);
            (At::end(end, INNERMOST - 1), String::new())
        };
        self.splicer.insert(at, &line_break);
        let holder = format!("{VARIANTS_MARK}{}", id.1);
        // This use is sure to get a warning, which shows that there are any.
        let mut readers = format!("{deprecated}const {holder}_:()=();const _:()={holder}_;");
        let read = family.members.iter().enumerate().filter(|(_, it)| it.is_read);
        for (field, (index, Member { item, .. })) in read.enumerate() {
            let affects = |edited: usize| family.members[edited].affected.contains(&index);
            let affecting = (1..).zip(varied).filter(|&(_, &(_, edited))| affects(edited));
            let affecting: Vec<u32> = affecting.map(|(number, _)| number).collect();
            let slots = format!("{first},{},&{affecting:?}", varied.len());
            let edited = format!("{holder}(__rd_mutant,&()).{field}");
            readers += &self.reader(item, &deprecated, &slots, &edited);
        }
        self.insert_part(at, &readers, id, VariantPart::Readers);
        self.holder(at, &line_break, &holder, id, family, varied);
    }

    /// The parameter that is a reference gives `'static` to the lifetimes that the type leaves out.
    fn reader(&self, item: &ConstItem, deprecated: &str, slots: &str, edited: &str) -> String {
        let ConstItem { name, visibility, written_type, .. } = item;
        let runtime = &self.runtime;
        let original = match item.kind {
            ConstKind::Static => format!("&{name}"),
            _ if item.of_type.is_some() => format!("{runtime}::shareable(&Self::{name})"),
            _ => format!("{runtime}::shareable(&{name})"),
        };
        let head = match &item.of_type {
            Some(of_type) => {
                format!("impl {}{{{deprecated}{visibility} fn __rd_{name}", of_type.path)
            }
            None => format!("{visibility} enum {name}{{}}impl {name}{{{deprecated}pub fn __rd"),
        };
        format!(
            "{head}<__RdNamed>(_:__RdNamed,_:&'static())->&'static[{written_type};1]{{\
             static __RD_SLOTS: {runtime}::Slots={runtime}::Slots::new({slots});\
             {runtime}::variant(&__RD_SLOTS,{original},|__rd_mutant|{edited},\
             |__rd_left,__rd_right|{runtime}::Pair(__rd_left,__rd_right).differs())}}}}"
        )
    }

    /// In a variant's block, the copies of what its edit affects hide the unedited ones.
    fn holder(
        &mut self,
        at: At,
        line_break: &str,
        name: &str,
        id: FamilyId,
        family: &Family,
        varied: &[(usize, usize)],
    ) {
        let file = &self.plan.file;
        let runtime = self.runtime.clone();
        let copy = |item: &ConstItem, definition: &str| {
            copy_of(&without_self(item, definition), file.edition, &runtime, varied.len())
        };
        let items = || family.members.iter().map(|it| &it.item);
        let unedited = items().map(|it| copy(it, &file.text[it.definition.range()]));
        let unedited = Vec::from_iter(unedited.map(|it| it.unwrap_or(UNPARSED.into())));
        let read = || family.members.iter().filter(|it| it.is_read).map(|it| &it.item);
        let types = read().map(|it| without_self(it, &it.written_type));
        let types = String::from_iter(types.map(|it| format!("&'static {it},")));
        let values = String::from_iter(read().map(|it| format!("&{},", it.name)));

        self.splicer.insert_labelled(at, "", Label::OpenVariantPart(id, VariantPart::Holder));
        let signature = format!("fn {name}(__rd_mutant:u32,_:&'static())->({types})");
        self.splicer.insert(at, format!("{signature}{{{}match __rd_mutant{{", unedited.concat()));
        for (number, &(mutant, edited)) in (1..).zip(varied) {
            let Member { item, affected, .. } = &family.members[edited];
            let own = copy(item, &self.plan.edit(mutant).applied(item.definition));
            self.splicer.insert(at, format!("{line_break}{number}=>{{"));
            match own {
                Some(own) => {
                    let copies = affected
                        .iter()
                        .map(|&it| if it == edited { &*own } else { &*unedited[it] });
                    self.insert_part(
                        at,
                        &String::from_iter(copies),
                        id,
                        VariantPart::Variant(mutant),
                    );
                }
                None => self.splicer.insert(at, UNPARSED),
            }
            self.splicer.insert(at, format!("({values})}}"));
        }
        self.splicer.insert_labelled(at, format!("_=>({values})}}}}"), Label::CloseVariantPart);
    }

    pub(super) fn insert_part(&mut self, at: At, text: &str, family: FamilyId, part: VariantPart) {
        self.splicer.insert_labelled(at, text, Label::OpenVariantPart(family, part));
        self.splicer.insert_labelled(at, "", Label::CloseVariantPart);
    }
}
