//! Puts survivors together that one test would kill.
//!
//! Each survivor gets an *anchor*, the thing that tests would have to do. Survivors that share an
//! anchor or another key are folded into one gap.

use std::collections::{BTreeMap, HashMap, HashSet};

use camino::Utf8Path;
use redden_model::{Entry, Settlement, Span, SurvivalCause};

use crate::Way;
use crate::conditions::condition;
use crate::scene::{File, Holder, Scene, cause, is_unreached};

/// Uses are followed from item to item no further than this.
const MOST_USERS: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Anchor<'a> {
    /// No test runs the item.
    Item(&'a Utf8Path, Holder<'a>),
    /// No test checks what the function does.
    Body(&'a Utf8Path, Holder<'a>),
    /// No test takes the branch.
    Branch(&'a Utf8Path, usize),
    /// No test makes the function's calls fail.
    Failures(&'a Utf8Path, Holder<'a>),
    /// A statement or a condition; a line, where the syntax is not known.
    Part(&'a Utf8Path, Span),
}

/// New survivors come before old ones, and witnesses before the rest and the same code.
pub(crate) type Class = (bool, u8);

pub(crate) struct Folded<'a> {
    pub(crate) class: Class,
    /// By position, each with its anchor.
    pub(crate) members: Vec<(&'a Entry, Anchor<'a>)>,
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
    /// Edits that change one variable or field, and that no test notices.
    Variable(&'a Utf8Path, Holder<'a>, &'a str),
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Scope<'a> {
    Anywhere,
    Type(&'a Utf8Path, String),
    /// An item, and the branch that the condition is in.
    Within(&'a Utf8Path, Option<usize>, Option<usize>),
}

pub(crate) fn fold<'a>(scene: &Scene<'a>) -> Vec<Folded<'a>> {
    let settlements = scene.report.settlements();
    let mut folder = Folder { scene, of_items: HashMap::new(), taken: HashSet::new() };
    for (&path, file) in &scene.files {
        let taken = (0..file.code.branches.all.len()).filter(|&at| file.may_run(at));
        folder.taken.extend(taken.filter_map(|at| wide_key(path, file, at)));
    }
    let mut members = Vec::new();
    for (&path, file) in &scene.files {
        let open = file.entries.iter().filter(|it| it.is_open());
        members.extend(open.map(|&entry| (entry, folder.anchor(path, entry))));
    }
    join_conditions(scene, &mut members);

    let (mut sets, mut firsts) = (Sets((0..members.len()).collect()), HashMap::new());
    let class = |entry: &Entry| match settlements.get(&entry.mutant.id) {
        Some(Settlement::Witness { .. }) => (entry.old, 0),
        Some(Settlement::SameCode { .. }) => (entry.old, 2),
        _ => (entry.old, 1),
    };
    for (at, &(entry, anchor)) in members.iter().enumerate() {
        let mut keys = folder.keys(entry, anchor);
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
    let folded = |members: Vec<(&'a Entry, Anchor<'a>)>| {
        let mut counts = HashMap::<_, usize>::new();
        for (_, anchor) in &members {
            *counts.entry(*anchor).or_default() += 1;
        }
        let anchors = members.iter().rev().map(|&(_, anchor)| anchor);
        let anchor = anchors
            .max_by_key(|it| (!matches!(it, Anchor::Part(..)), counts[it]))
            .expect("a group has members");
        Folded { class: class(members[0].0), members, anchor }
    };
    groups.into_values().map(folded).collect()
}

/// Other edits of a condition go with the side of it that no test takes. So does a value in place of
/// the whole body, which is likely that of the other side.
fn join_conditions<'a>(scene: &Scene<'a>, members: &mut [(&'a Entry, Anchor<'a>)]) {
    let anchors = HashSet::<_>::from_iter(members.iter().map(|&(_, anchor)| anchor));
    let mut first_branches = HashMap::new();
    for &(entry, anchor) in members.iter().filter(|(_, it)| matches!(it, Anchor::Branch(..))) {
        let path = &*entry.mutant.file;
        first_branches.entry((path, scene.files[path].holder(entry))).or_insert(anchor);
    }
    for (entry, anchor) in members {
        let Anchor::Part(path, _) = *anchor else { continue };
        let file = &scene.files[path];
        let mut sides = file.heads_round(entry.mutant.span).map(|at| Anchor::Branch(path, at));
        let joined = match entry.mutant.replaces_body() {
            true => first_branches.get(&(path, file.holder(entry))).copied(),
            false => sides.find(|it| anchors.contains(it)),
        };
        *anchor = joined.unwrap_or(*anchor);
    }
}

struct Folder<'s, 'a> {
    scene: &'s Scene<'a>,
    of_items: HashMap<(&'a Utf8Path, Holder<'a>), Anchor<'a>>,
    /// The conditions that some test meets somewhere.
    taken: HashSet<Key<'a>>,
}

impl<'a> Folder<'_, 'a> {
    fn anchor(&mut self, path: &'a Utf8Path, entry: &'a Entry) -> Anchor<'a> {
        let (file, span) = (&self.scene.files[path], entry.mutant.span);
        let holder = file.holder(entry);
        let seen = file.holders[&holder];
        let is_named = holder != Holder::Named("");
        if is_named && !seen.is_run && seen.has_unreached_start {
            return self.of_unreached_item(path, holder, 0);
        }
        // One surviving body among killed ones, such as `true` beside `false`, is a mere edit.
        if is_named && seen.has_surviving_body && !seen.has_killed_body {
            return Anchor::Body(path, holder);
        }
        if entry.mutant.original == "?" && entry.mutant.replacement.is_empty() {
            return Anchor::Failures(path, holder);
        }
        let untaken = match cause(entry) {
            Some(SurvivalCause::Unreached) => outermost_untaken(file, span).or_else(|| {
                file.heads_round(span).find(|&at| file.branch(at).is_arm && !file.may_run(at))
            }),
            Some(SurvivalCause::Uninfected) => file.branch_skipped_by(entry),
            _ => None,
        };
        untaken.map_or_else(|| Anchor::Part(path, part(file, entry)), |at| Anchor::Branch(path, at))
    }

    /// What only unreached code uses goes with the first of that code.
    fn of_unreached_item(
        &mut self,
        path: &'a Utf8Path,
        holder: Holder<'a>,
        depth: usize,
    ) -> Anchor<'a> {
        let own = Anchor::Item(path, holder);
        if let Some(&known) = self.of_items.get(&(path, holder)) {
            return known;
        }
        // Items may use each other in a circle.
        self.of_items.insert((path, holder), own);
        let scene = self.scene;
        let uses = scene.uses(path, holder).iter().filter(|_| depth < MOST_USERS);
        let anchors: Option<Vec<_>> =
            uses.map(|&(path, at)| self.of_use(path, at, depth)).collect();
        let is_branch = |it: &&Anchor<'_>| matches!(it, Anchor::Branch(..));
        let anchors = anchors.unwrap_or_default();
        let anchor = *anchors.iter().find(is_branch).or(anchors.first()).unwrap_or(&own);
        self.of_items.insert((path, holder), anchor);
        anchor
    }

    /// `None` where tests may run that use, so that the name must mean something else there.
    fn of_use(&mut self, path: &'a Utf8Path, at: Span, depth: usize) -> Option<Anchor<'a>> {
        let (&path, file) = self.scene.files.get_key_value(path)?;
        let holder = Holder::Item(file.code.items.innermost(at)?);
        match file.holders.get(&holder) {
            Some(seen) if seen.is_run || !seen.has_unreached_start => {
                outermost_untaken(file, at).map(|at| Anchor::Branch(path, at))
            }
            _ => Some(self.of_unreached_item(path, holder, depth + 1)),
        }
    }

    fn keys(&self, entry: &'a Entry, anchor: Anchor<'a>) -> Vec<Key<'a>> {
        let (own, mut keys) = (&self.scene.files[&*entry.mutant.file], vec![Key::Anchor(anchor)]);
        match anchor {
            Anchor::Branch(path, at) => {
                let file = &self.scene.files[path];
                let branch = file.branch(at);
                let item = file.code.items.innermost(branch.head);
                let scope = Scope::Within(path, item, file.branch_round(branch.head));
                let condition = condition(file, at);
                keys.push(Key::Condition(scope, condition.subject, condition.way));
                if branch.is_arm && !file.cut(branch.body).contains('\n') {
                    keys.push(Key::Table(path, branch.subject.start));
                }
                keys.extend(wide_key(path, file, at).filter(|it| !self.taken.contains(it)));
            }
            Anchor::Failures(path, holder) => {
                let owner = own.item(holder).and_then(|it| it.owner.clone());
                let is_of_self = own.cut(part(own, entry)).contains("self");
                keys.extend(owner.filter(|_| is_of_self).map(|it| Key::Failing(path, it)));
            }
            Anchor::Part(path, _) => keys.extend(keys_of_part(path, own, entry)),
            Anchor::Item(..) | Anchor::Body(..) => {}
        }
        keys
    }
}

fn keys_of_part<'a>(path: &'a Utf8Path, file: &File<'a>, entry: &'a Entry) -> Vec<Key<'a>> {
    let (mutant, holder, mut keys) = (&entry.mutant, file.holder(entry), Vec::new());
    let arm = file.heads_round(mutant.span).find(|&at| file.branch(at).is_arm);
    keys.extend(
        arm.filter(|_| is_unreached(entry))
            .map(|at| Key::Table(path, file.branch(at).subject.start)),
    );
    // An input for one function is none for another, but one check can serve both.
    let lacks_input =
        matches!(cause(entry), Some(SurvivalCause::Unreached | SurvivalCause::Uninfected));
    let scope = match file.item(holder).and_then(|it| it.owner.clone()).filter(|_| !lacks_input) {
        Some(owner) => Scope::Type(path, owner),
        None => Scope::Within(path, file.code.items.innermost(mutant.span), None),
    };
    let line = line(file, mutant.span).map_or("", |it| file.cut(it).trim());
    keys.push(Key::SameEdit(scope, [line, &mutant.original, &mutant.replacement]));
    let writes = &file.code.writes;
    let around = writes.outwards(writes.innermost(mutant.span)).map(|at| &writes.all[at]);
    let in_item = around
        .take_while(|it| file.item(holder).is_none_or(|item| item.span.contains(it.statement)));
    let written = in_item.last().filter(|_| !lacks_input).map(|it| file.cut(it.target));
    keys.extend(written.filter(|&it| it != "_").map(|it| Key::Variable(path, holder, it)));
    keys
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
            let scope = Scope::Type(path, file.code.items.all[item].owner.clone()?);
            Some(Key::Condition(scope, condition.subject, condition.way))
        }
        _ => None,
    }
}

fn outermost_untaken(file: &File<'_>, span: Span) -> Option<usize> {
    file.branches_round(span).take_while(|&at| !file.may_run(at)).last()
}

/// The statement or condition that an edit is in.
pub(crate) fn part(file: &File<'_>, Entry { mutant, .. }: &Entry) -> Span {
    let part = file.code.parts.innermost(mutant.span).map(|at| file.code.parts.all[at]);
    // A statement that is itself an item holds no part of that item's.
    let item = file.code.items.innermost(mutant.span).map(|at| file.code.items.all[at].span);
    part.filter(|&part| item.is_none_or(|it| it.contains(part)))
        .or_else(|| line(file, mutant.span))
        .unwrap_or(mutant.span)
}

fn line(file: &File<'_>, span: Span) -> Option<Span> {
    let start = file.text.get(..span.start)?.rfind('\n').map_or(0, |at| at + 1);
    let rest = file.text.get(span.end..)?;
    Some(Span::new(start, span.end + rest.find('\n').unwrap_or(rest.len())))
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
        let (one, other) = (self.first(one), self.first(other));
        self.0[one.max(other)] = one.min(other);
    }
}
