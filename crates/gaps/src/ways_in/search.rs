//! From the public items along their uses, to find the nearest way in to every other.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use redden_model::{Span, WayIn};
use redden_syntax::{Context, Form, Item, ItemKind, Mention};

use super::{Parsed, SourceFile};

/// A name that fits more items tells nothing.
const MOST_NAMESAKES: usize = 4;
/// An item with more uses belongs to none of them.
const MOST_USES: usize = 24;

/// A file, and an item or an offset in it.
type Id = (usize, usize);

pub(super) struct Search<'a> {
    files: &'a [SourceFile<'a>],
    parsed: &'a [Parsed],
    by_name: HashMap<(&'a str, Scope<'a>), Vec<Id>>,
    exported: HashSet<&'a str>,
    exported_whole: HashSet<&'a str>,
    /// Every name that is used anywhere but in the item that has it.
    named: HashSet<&'a str>,
    /// The items that each uses, and whether the name can mean no other.
    leads_to: HashMap<Id, Vec<(Id, bool)>>,
    uses: HashMap<Id, Vec<Id>>,
    ways: HashMap<Id, WayIn>,
}

/// Where a name is looked up. `None` is any file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Scope<'a> {
    Owner(&'a str),
    Methods(Option<usize>),
    Free(Option<usize>),
}

impl<'a> Search<'a> {
    pub(super) fn new(files: &'a [SourceFile<'a>], parsed: &'a [Parsed]) -> Self {
        let names = |of: fn(&'a Parsed) -> &'a HashSet<String>| {
            parsed.iter().flat_map(of).map(String::as_str).collect()
        };
        let (by_name, leads_to, uses, ways) = Default::default();
        let mut search = Self {
            exported: names(|it| &it.mentions.exported),
            exported_whole: names(|it| &it.mentions.exported_whole),
            named: names(|it| &it.mentions.unplaced),
            files,
            parsed,
            by_name,
            leads_to,
            uses,
            ways,
        };
        for id @ (file, _) in search.ids() {
            let item = search.item(id);
            let scopes = match &item.scope.owner {
                Some(it) => {
                    vec![Scope::Owner(it), Scope::Methods(Some(file)), Scope::Methods(None)]
                }
                None => vec![Scope::Free(Some(file)), Scope::Free(None)],
            };
            for scope in scopes {
                search.by_name.entry((&item.name, scope)).or_default().push(id);
            }
        }
        for (file, it) in parsed.iter().enumerate() {
            for mention in it.mentions.all.iter().filter(|it| it.context == Context::Use) {
                search.link(file, mention);
            }
        }
        search.spread();
        search
    }

    fn ids(&self) -> Vec<Id> {
        let files = self.parsed.iter().enumerate();
        let all = files.flat_map(|(file, it)| (0..it.items.all.len()).map(move |at| (file, at)));
        all.filter(|&id| !self.item(id).is_test_code).collect()
    }

    fn item(&self, (file, at): Id) -> &'a Item {
        &self.parsed[file].items.all[at]
    }

    fn holder(&self, (file, at): Id) -> Option<Id> {
        Some((file, self.parsed[file].items.innermost(Span::new(at, at + 1))?))
    }

    fn find(&self, name: &'a str, scope: Scope<'a>) -> Option<&[Id]> {
        self.by_name.get(&(name, scope)).map(Vec::as_slice)
    }

    fn link(&mut self, file: usize, Mention { name, span, form, .. }: &'a Mention) {
        let at = span.start;
        let is_free = matches!(form, Form::Call | Form::Free);
        let user = self.holder((file, at));
        let holder = user.map(|it| self.item(it));
        let is_own_name = holder.is_some_and(|it| {
            it.name == *name && (it.span.start == at || it.scope.owner.is_none() && is_free)
        });
        if is_own_name {
            return;
        }
        self.named.insert(name);
        if self.files[file].is_test_code || holder.is_some_and(|it| it.is_test_code) {
            return;
        }
        let near = |scope: fn(Option<usize>) -> Scope<'a>| {
            self.find(name, scope(Some(file))).or(self.find(name, scope(None)))
        };
        let owner = holder.and_then(|it| it.scope.owner.as_deref());
        let of_self = || match owner.and_then(|it| self.find(name, Scope::Owner(it))) {
            Some(own) => (Some(own), true),
            None => (near(Scope::Methods), false),
        };
        let (found, is_sure) = match form {
            Form::Method { is_of_self: true } => of_self(),
            Form::Method { is_of_self: false } => (near(Scope::Methods), false),
            Form::OfParent(it) if it == "Self" => of_self(),
            Form::OfParent(it) if it.is_empty() => (near(Scope::Methods), false),
            Form::OfParent(it) if it.starts_with(char::is_uppercase) => {
                (self.find(name, Scope::Owner(it)), true)
            }
            Form::Call | Form::Free | Form::OfParent(_) => (near(Scope::Free), true),
            Form::Bare => (near(Scope::Free), false),
        };
        let found = found.filter(|it| it.len() <= MOST_NAMESAKES).unwrap_or_default().to_vec();
        for &used in found.iter().filter(|&&it| Some(it) != user) {
            self.uses.entry(used).or_default().push((file, at));
            if let Some(user) = user {
                self.leads_to.entry(user).or_default().push((used, is_sure && found.len() == 1));
            }
        }
    }

    /// Whether a test in another crate can name it.
    pub(super) fn is_public(&self, id: Id) -> bool {
        let item = self.item(id);
        let file = &self.files[id.0];
        if !item.is_pub || item.scope.is_in_function || !file.is_in_library {
            return false;
        }
        if let Some(owner) = &item.scope.owner {
            let is_public_type = |name| {
                Some(self.find(name, Scope::Free(None))?.iter().any(|&it| self.is_public(it)))
            };
            let of_trait = item.scope.implements.as_deref().and_then(is_public_type);
            return is_public_type(owner).unwrap_or(true) && of_trait.unwrap_or(true);
        }
        let stem = file.path.file_stem().filter(|&it| it != "mod");
        let module =
            item.scope.private_module.as_deref().or(stem).or(file.path.iter().rev().nth(1));
        file.is_public_module && item.scope.private_module.is_none()
            || item.kind == ItemKind::Macro
            || self.exported.contains(&*item.name)
            || module.is_some_and(|it| self.exported_whole.contains(it))
    }

    /// For a type that is not public, the nearest public one that holds it.
    fn public_holders(&self) -> HashMap<&'a str, &'a str> {
        let is_type = |&id: &Id| self.item(id).kind == ItemKind::Type;
        let public = self.ids().into_iter().filter(is_type).filter(|&id| self.is_public(id));
        let mut pending = VecDeque::from_iter(public.map(|id| (id, id)));
        let mut holders = HashMap::new();
        while let Some((id, holder)) = pending.pop_front() {
            let held = self.leads_to.get(&id).into_iter().flatten().map(|&(held, _)| held);
            for held in held.filter(is_type).filter(|&it| !self.is_public(it)) {
                if !holders.contains_key(&*self.item(held).name) {
                    holders.insert(&*self.item(held).name, &*self.item(holder).name);
                    pending.push_back((held, holder));
                }
            }
        }
        holders
    }

    /// Functions that a test can name come first, then traits, and doubtful uses last.
    fn spread(&mut self) {
        let holders = self.public_holders();
        let ids = self.ids();
        let mut named = Vec::new();
        let mut traits = Vec::new();
        let mut others = Vec::new();
        for &id in &ids {
            let item = self.item(id);
            let by_trait = |on_type: &str| {
                Some(WayIn::Trait { name: item.scope.implements.clone()?, on_type: on_type.into() })
            };
            let owner = item.scope.owner.as_deref().unwrap_or_default();
            let is_main = item.label() == "main" && !self.files[id.0].is_in_library;
            match (item.kind, self.is_public(id)) {
                (ItemKind::Type, _) => {}
                _ if is_main => named.push((id, WayIn::Program)),
                (ItemKind::Value, true) => others.push((id, WayIn::Direct(item.label()))),
                (_, true) => match by_trait(owner) {
                    Some(way) if is_unnamed(item) => traits.push((id, way)),
                    _ => named.push((id, WayIn::Direct(item.label()))),
                },
                (_, false) if is_derivable(item) => {
                    traits
                        .extend(holders.get(owner).and_then(|it| by_trait(it)).map(|it| (id, it)));
                }
                (_, false) => {}
            }
        }
        self.ways.extend(named.iter().chain(&traits).cloned());
        // Many helpers are also used to clone or drop a value, which shows little of them.
        let (late, traits): (Vec<_>, Vec<_>) = traits
            .into_iter()
            .partition(|(id, _)| ["clone", "drop"].contains(&&*self.item(*id).name));
        let ids_of = |roots: Vec<(Id, WayIn)>| Vec::from_iter(roots.into_iter().map(|(id, _)| id));
        let mut found = self.follow(ids_of(named), true);
        found.extend(self.follow(ids_of(traits), true));
        self.follow(found, false);
        self.follow(ids_of(late), false);
        // The language calls a trait's methods wherever the type is used.
        for &id in &ids {
            let item = self.item(id);
            let types = item.scope.owner.as_deref().and_then(|it| self.find(it, Scope::Free(None)));
            let way = types.and_then(|it| self.ways.get(it.first()?)).cloned();
            if item.scope.implements.is_some()
                && !self.ways.contains_key(&id)
                && let Some(way) = way
            {
                others.push((id, way));
            }
        }
        others.retain(|(id, _)| !self.ways.contains_key(id));
        self.ways.extend(others.iter().cloned());
        self.follow(ids_of(others), false);
    }

    /// Gives the roots and all that they have led to, the nearest first.
    fn follow(&mut self, mut found: Vec<Id>, is_only_sure: bool) -> Vec<Id> {
        let mut next = 0;
        while let Some(&user) = found.get(next) {
            let way = match self.ways[&user].clone() {
                WayIn::Direct(name) => WayIn::Through(name),
                other => other,
            };
            let is_type = self.item(user).kind == ItemKind::Type;
            let used = if is_type { None } else { self.leads_to.get(&user) };
            for &(used, is_sure) in used.into_iter().flatten() {
                if (is_sure || !is_only_sure) && !self.ways.contains_key(&used) {
                    self.ways.insert(used, way.clone());
                    found.push(used);
                }
            }
            next += 1;
        }
        found
    }

    pub(super) fn way_in(&self, id: Id) -> WayIn {
        let item = self.item(id);
        let is_unused = !self.named.contains(&*item.name)
            && item.scope.implements.is_none()
            && !item.is_called_from_outside
            && item.name != "_";
        let otherwise = if is_unused { WayIn::Unused } else { WayIn::Unknown };
        self.ways.get(&id).cloned().unwrap_or(otherwise)
    }

    /// Every item that leads to this one, the nearest first, and whether it names it itself.
    pub(super) fn users(&self, id: Id) -> Vec<(Id, bool)> {
        let mut found = vec![(id, false)];
        let mut seen = HashSet::from([id]);
        let mut next = 0;
        while let Some(&(used, _)) = found.get(next) {
            let users =
                self.uses.get(&used).into_iter().flatten().filter_map(|&it| self.holder(it));
            found.extend(users.filter(|&it| seen.insert(it)).map(|it| (it, used == id)));
            next += 1;
        }
        found.split_off(1)
    }

    /// Empty for a function that a test can be asked to call itself.
    pub(super) fn uses(&self, id: Id) -> &[Id] {
        let is_entry = self.item(id).kind == ItemKind::Function && self.is_public(id);
        let uses = self.uses.get(&id).filter(|it| it.len() <= MOST_USES && !is_entry);
        uses.map_or(&[], Vec::as_slice)
    }

    /// These items, and the constants through which they are used, which may have no mutant.
    pub(super) fn with_values_that_use(&self, items: impl Iterator<Item = Id>) -> BTreeSet<Id> {
        let mut all = BTreeSet::from_iter(items);
        let mut pending = Vec::from_iter(all.iter().copied());
        while let Some(used) = pending.pop() {
            let users = self.uses(used).iter().filter_map(|&at| self.holder(at));
            pending.extend(
                users.filter(|&it| self.item(it).kind == ItemKind::Value && all.insert(it)),
            );
        }
        all
    }
}

/// A type that holds another passes these traits on to it.
fn is_derivable(item: &Item) -> bool {
    let traits = ["Clone", "Debug", "Default", "Drop", "Hash", "Ord", "PartialEq", "PartialOrd"];
    item.scope.implements.as_deref().is_some_and(|it| traits.contains(&it))
}

/// Tests do not call its trait's methods by their names.
fn is_unnamed(item: &Item) -> bool {
    let is_formatting = item.name == "fmt" && item.scope.implements.is_some();
    is_formatting || is_derivable(item) && item.name != "default"
}
