//! Writes the variants of an enum's discriminants, and the switches at its casts.
//!
//! `x as u8` becomes `(x).__rd() as u8`. That method gives an `i128`, which holds any discriminant.

use redden_model::Span;

use super::variants::INNERMOST;
use super::{LEVELS, Label, Renderer, VariantPart};
use crate::flatten::flatten;
use crate::splice::At;
use crate::variants::{Enum, FamilyId};

impl Renderer<'_> {
    pub(super) fn cast(&mut self, cast: Span, operand_end: usize, family: FamilyId) {
        let tree = &self.plan.tree;
        // Among a macro's arguments neither the cast nor any part of it is a node.
        let own_node = tree.holder(cast).map(|it| &tree.nodes[it]).filter(|it| it.span == cast);
        let depth = own_node.map_or(INNERMOST - 1, |node| (node.depth + 1) * LEVELS - 1);
        self.splicer.insert(At::start(cast.start, depth), "(");
        self.insert_part(At::end(operand_end, depth), ").__rd()", family, VariantPart::Read);
    }

    pub(super) fn enum_family(
        &mut self,
        id: FamilyId,
        definition: &Enum,
        varied: &[(usize, usize)],
    ) {
        let Enum { name, cases, sealed, .. } = definition;
        if let Some(case) = *sealed {
            self.splicer.insert(At::start(cases[case].start, 0), "#[non_exhaustive]");
        }
        let first = self.allot_variants(varied);
        let runtime = self.runtime.clone();
        let count = cases.len();
        // Each message of the compiler quotes its whole line. At the file's end there is room for more.
        let at = At::start(self.plan.file.text.len(), 0);
        let values =
            String::from_iter(cases.iter().map(|it| format!("{name}::{} as i128,", it.name)));
        let head = format!(
            "\nimpl {name}{{pub const fn __rd(self)->i128{{type __RdOriginal={name};\
             const __RD_0:[i128;{count}]={{{}[{values}]}};",
            self.copy_of_enum(definition, None)
        );
        self.splicer.insert_labelled(at, head, Label::OpenVariantPart(id, VariantPart::Readers));
        // Each has a constant of its own, so that its error hides no other's.
        for (number, &(mutant, _)) in (1..).zip(varied) {
            self.splicer
                .insert(at, format!("\nconst __RD_{number}: {runtime}::EditedEnum<{count}>={{"));
            let copy = self.copy_of_enum(definition, Some(mutant));
            self.insert_part(at, &copy, id, VariantPart::Variant(mutant));
            let edited =
                format!("{runtime}::EditedEnum::new::<__RdOriginal,{name}>(__RD_0,[{values}])");
            self.insert_part(at, &edited, id, VariantPart::SizeCheck(mutant));
            self.splicer.insert(at, "};");
        }
        let all = String::from_iter((1..=varied.len()).map(|number| format!("__RD_{number},")));
        let arms = cases.iter().enumerate().map(|(at, it)| format!("Self::{}=>{at},", it.name));
        let tail = format!(
            "\nstatic __RD_ALL: {runtime}::Discriminants<{count}>=\
             {runtime}::Discriminants::new({first},__RD_0,&[{all}]);\
             __RD_ALL.cast(match self{{{}}})}}}}",
            String::from_iter(arms)
        );
        self.splicer.insert_labelled(at, tail, Label::CloseVariantPart);
    }

    /// On one line. It has the enum's own name, since the compiler's messages may quote that.
    fn copy_of_enum(&self, definition: &Enum, mutant: Option<usize>) -> String {
        let edit = mutant.map(|mutant| self.plan.edit(mutant));
        let mut cases = String::new();
        for case in &definition.cases {
            cases += &case.name;
            if let Some(value) = case.value {
                let code = match &edit {
                    Some(edit) if value.contains(edit.mutant.span) => edit.applied(value),
                    _ => self.plan.file.text[value.range()].to_owned(),
                };
                cases += &flatten(&format!("= {code}\n")).text;
            }
            cases += ",";
        }
        format!("{}enum {}{{{cases}}}", definition.representation, definition.name)
    }
}
