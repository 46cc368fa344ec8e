//! Puts survivors together that one test would kill: those that share an anchor or another key.

use std::collections::{BTreeMap, HashMap, HashSet};

use camino::Utf8Path;
use redden_model::{JudgedMutant, Settlement, SurvivalCause};

use crate::Way;
use crate::anchors::{Anchor, anchors};
use crate::conditions::condition;
use crate::judged_code::{File, Holder, JudgedCode};

/// Whatever goes wrong in a function of no more lines shows in one result.
const SHORT_FUNCTION: usize = 12;

/// New survivors come before old ones, and witnesses before the rest and the same code.
pub(crate) type Class = (bool, u8);

pub(crate) struct Folded<'a> {
    pub(crate) class: Class,
    /// By position, each with its anchor.
    pub(crate) members: Vec<(&'a JudgedMutant, Anchor<'a>)>,
    /// That of most members, or the first of those. A mere part counts only if all are.
    pub(crate) anchor: Anchor<'a>,
}

#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Anchor(Anchor<'a>),
    Witness(String),
    /// A condition, and the scope in which its words mean the same.
    Condition(Scope<'a>, String, Way),
    /// The short arms of one `match`, by the start of what it looks at.
    Table(&'a Utf8Path, usize),
    /// The methods of a type, where they pass on the errors of `self`.
    Failing(&'a Utf8Path, String),
    /// One edit of lines that are alike.
    SameEdit(Scope<'a>, [&'a str; 3]),
    /// Edits that no test notices: of one variable's values, or with no name, of a short function.
    Unchecked(&'a Utf8Path, Holder<'a>, &'a str),
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Scope<'a> {
    Anywhere,
    Type(&'a Utf8Path, String),
    /// An item, and the branch that the condition is in.
    Within(&'a Utf8Path, Option<usize>, Option<usize>),
}

pub(crate) fn fold<'a>(judged_code: &JudgedCode<'a>) -> Vec<Folded<'a>> {
    let settlements = judged_code.report.settlements();
    let members = anchors(judged_code);
    let mut met = HashSet::new();
    for (&path, file) in &judged_code.files {
        let taken = (0..file.code.branches.all.len()).filter(|&at| file.may_run(at));
        met.extend(taken.filter_map(|at| wide_key(path, file, at)));
    }
    let mut sets = Sets((0..members.len()).collect());
    let mut firsts = HashMap::new();
    let class = |it: &JudgedMutant| (it.old, Settlement::rank(settlements.get(&it.mutant.id)));
    for (at, &(entry, anchor)) in members.iter().enumerate() {
        let mut keys = keys(judged_code, &met, entry, anchor);
        if let Some(Settlement::Witness { test, .. }) = settlements.get(&entry.mutant.id) {
            keys.push(Key::Witness(test.clone()));
        }
        for key in keys {
            sets.join(at, *firsts.entry((class(entry), key)).or_insert(at));
        }
    }
    let mut groups = BTreeMap::<usize, Vec<_>>::new();
    for (at, member) in members.into_iter().enumerate() {
        groups.entry(sets.first(at)).or_default().push(member);
    }
    let folded = |members: Vec<(&'a JudgedMutant, Anchor<'a>)>| {
        let mut counts = HashMap::<_, usize>::new();
        for (_, anchor) in &members {
            *counts.entry(*anchor).or_default() += 1;
        }
        let anchors = members.iter().rev().map(|&(_, anchor)| anchor);
        let anchor = anchors.max_by_key(|it| (!matches!(it, Anchor::Part(..)), counts[it]));
        Folded { class: class(members[0].0), anchor: anchor.expect("a group has members"), members }
    };
    groups.into_values().map(folded).collect()
}

/// `met` has the conditions that some test meets somewhere.
fn keys<'a>(
    judged_code: &JudgedCode<'a>,
    met: &HashSet<Key<'a>>,
    entry: &'a JudgedMutant,
    anchor: Anchor<'a>,
) -> Vec<Key<'a>> {
    let own = &judged_code.files[&*entry.mutant.file];
    let mut keys = vec![Key::Anchor(anchor)];
    match anchor {
        Anchor::Branch(path, at) => {
            let file = &judged_code.files[path];
            let branch = file.branch(at);
            let item = file.code.items.innermost(branch.head);
            let own = condition(file, at);
            let scope = Scope::Within(path, item, file.branch_round(branch.head));
            keys.push(Key::Condition(scope, own.subject, own.way));
            if branch.is_arm && !file.cut(branch.body).contains('\n') {
                keys.push(Key::Table(path, branch.subject.start));
            }
            // A branch with no mutant of its own, in which nothing is seen to run, is likely not taken.
            let outer = file.branches_round(branch.head).take_while(|&it| !file.may_run(it)).last();
            keys.extend(outer.map(|it| Key::Anchor(Anchor::Branch(path, it))));
            keys.extend(wide_key(path, file, outer.unwrap_or(at)).filter(|it| !met.contains(it)));
        }
        Anchor::Failures(path, holder) => {
            let owner = own.item(holder).and_then(|it| it.scope.owner.clone());
            let is_of_self = own.cut(own.part(entry.mutant.span)).contains("self");
            if is_of_self {
                keys.extend(owner.map(|it| Key::Failing(path, it)));
            }
        }
        Anchor::Part(path, _) => {
            keys.extend(keys_of_part(path, own, entry));
            keys.extend(
                keys_of_setter(path, own, entry).into_iter().filter(|it| !met.contains(it)),
            );
        }
        Anchor::Item(..) | Anchor::Body(..) => {}
    }
    keys
}

fn keys_of_part<'a>(path: &'a Utf8Path, file: &File<'a>, entry: &'a JudgedMutant) -> Vec<Key<'a>> {
    let mutant = &entry.mutant;
    let holder = file.holder(entry);
    let mut keys = Vec::new();
    if entry.is_unreached() {
        let arm = file.heads_round(mutant.span).find(|&at| file.branch(at).is_arm);
        keys.extend(arm.map(|at| Key::Table(path, file.branch(at).subject.start)));
        let outer = file.branches_round(mutant.span).take_while(|&it| !file.may_run(it)).last();
        keys.extend(outer.map(|it| Key::Anchor(Anchor::Branch(path, it))));
    }
    // An input for one function is none for another, but one check can serve both.
    let lacks_input = matches!(
        entry.survival_cause(),
        Some(SurvivalCause::Unreached | SurvivalCause::Uninfected)
    );
    let item = if lacks_input { None } else { file.item(holder) };
    let scope = match item.and_then(|it| it.scope.owner.clone()) {
        Some(owner) => Scope::Type(path, owner),
        None => Scope::Within(path, file.code.items.innermost(mutant.span), None),
    };
    let line = file.cut(file.whole_lines(mutant.span)).trim();
    keys.push(Key::SameEdit(scope, [line, &mutant.original, &mutant.replacement]));
    if let Some(item) = item {
        let writes = &file.code.writes;
        let around = writes.outwards(writes.innermost(mutant.span)).map(|at| &writes.all[at]);
        let written = around.take_while(|it| item.span.contains(it.statement)).last();
        let variable = written.map(|it| file.cut(it.target)).filter(|&it| it != "_");
        let length = file.lines.line(item.span.end) - file.lines.line(item.span.start) + 1;
        let name = if length <= SHORT_FUNCTION { Some("") } else { variable };
        keys.extend(name.map(|it| Key::Unchecked(path, holder, it)));
    }
    keys
}

/// A flag that is never given another value goes with the conditions that read it.
fn keys_of_setter<'a>(
    path: &'a Utf8Path,
    file: &File<'a>,
    entry: &'a JudgedMutant,
) -> Vec<Key<'a>> {
    if entry.survival_cause() != Some(SurvivalCause::Uninfected) {
        return Vec::new();
    }
    let field = entry.mutant.original.split_once(" = ").filter(|(it, _)| it.starts_with("self."));
    let owner = file.item(file.holder(entry)).and_then(|it| it.scope.owner.as_ref());
    let Some(((field, _), owner)) = field.zip(owner) else {
        return Vec::new();
    };
    let key = |way| Key::Condition(Scope::Type(path, owner.clone()), field.into(), way);
    vec![key(Way::True), key(Way::False)]
}

/// For a condition that means the same in other functions: a field of `self`, or an enum's variant.
fn wide_key<'a>(path: &'a Utf8Path, file: &File<'_>, at: usize) -> Option<Key<'a>> {
    let is_name = |text: &str| text.chars().all(|it| it.is_alphanumeric() || "_:".contains(it));
    let condition = condition(file, at);
    let field = condition.subject.trim_start_matches('!').strip_prefix("self.");
    match &condition.way {
        Way::Matches(it) if is_name(it) && it.contains("::") && !it.starts_with("Self") => {
            Some(Key::Condition(Scope::Anywhere, String::new(), condition.way))
        }
        _ if field.is_some_and(is_name) => {
            let item = file.code.items.innermost(file.branch(at).head)?;
            let scope = Scope::Type(path, file.code.items.all[item].scope.owner.clone()?);
            Some(Key::Condition(scope, condition.subject, condition.way))
        }
        _ => None,
    }
}

/// Disjoint sets of numbers, each known by its least.
struct Sets(Vec<usize>);

impl Sets {
    fn first(&mut self, mut at: usize) -> usize {
        while self.0[at] != at {
            self.0[at] = self.0[self.0[at]];
            at = self.0[at];
        }
        at
    }

    fn join(&mut self, one: usize, other: usize) {
        let one = self.first(one);
        let other = self.first(other);
        self.0[one.max(other)] = one.min(other);
    }
}
