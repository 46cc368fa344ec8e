//! What the tokens of a file are for: which are local variables, and which only a macro understands.

use std::collections::{HashMap, HashSet};

use proc_macro2::{TokenStream, TokenTree};
use redden_model::Span;
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};

use crate::span;

/// The macros of the standard library whose arguments are expressions, each with the position of
/// its format string.
const STANDARD_MACROS: [(&str, Option<usize>); 19] = [
    ("assert", Some(1)),
    ("assert_eq", Some(2)),
    ("assert_ne", Some(2)),
    ("debug_assert", Some(1)),
    ("debug_assert_eq", Some(2)),
    ("debug_assert_ne", Some(2)),
    ("eprint", Some(0)),
    ("eprintln", Some(0)),
    ("format", Some(0)),
    ("format_args", Some(0)),
    ("panic", Some(0)),
    ("print", Some(0)),
    ("println", Some(0)),
    ("todo", Some(0)),
    ("unimplemented", Some(0)),
    ("unreachable", Some(0)),
    ("vec", None),
    ("write", Some(1)),
    ("writeln", Some(1)),
];

/// The compiler's own attributes. Any other may be a macro that reads names and doc comments.
const BUILT_IN_ATTRIBUTES: &str = "allow cfg clippy cold deny deprecated derive doc expect forbid \
    ignore inline macro_export must_use no_mangle non_exhaustive repr rustfmt serde should_panic \
    test track_caller warn";
/// The derives that are known to read no doc comment.
const PLAIN_DERIVES: &str =
    "Clone Copy Debug Default Deserialize Eq Hash Ord PartialEq PartialOrd Serialize";

pub(super) enum Role {
    Local,
    /// A local variable whose name can be seen, so that it is compared by its name too.
    NamedLocal,
    /// A field that stands for the variable of its name, which may be a local one.
    Shorthand {
        is_local: bool,
        is_named: bool,
    },
    /// A format string, and the local variables that it can name.
    Format(HashSet<String>),
    /// A string in a macro that is not understood, and the local variables that it can name.
    MacroString(HashSet<String>),
}

#[derive(Default)]
pub(super) struct Roles {
    /// By the start of a token.
    pub(super) of_tokens: HashMap<usize, Role>,
    /// The starts of the groups whose tokens go to a macro that is not understood.
    pub(super) macro_inputs: HashSet<usize>,
    /// The file could not be parsed, so all of it is such an input.
    pub(super) is_unknown: bool,
    /// The starts of the commas that make a tuple of one element.
    pub(super) needed_commas: HashSet<usize>,
    /// The starts of the commas after an arm's block, and at the end of a `where` clause.
    pub(super) optional_commas: HashSet<usize>,
    /// The starts of the blocks that hold only the expression of an arm or a closure. Each says
    /// whether a comma would have to stand in the place of its closing brace.
    pub(super) idle_blocks: HashMap<usize, bool>,
    /// The items whose doc comments a macro can read.
    pub(super) documented: Vec<Span>,
}

impl Roles {
    pub(super) fn of(file: &syn::File) -> Self {
        let mut names = ItemNames::default();
        names.visit_file(file);
        let mut walk = Walk {
            roles: Self::default(),
            item_names: names.0,
            in_scope: Vec::new(),
            are_names_read: false,
        };
        walk.visit_file(file);
        walk.roles
    }

    pub(super) fn unknown() -> Self {
        Self { is_unknown: true, ..Self::default() }
    }
}

/// The constants, macros and imports of a file. A pattern with such a name may bind nothing, and a
/// macro with one is not that of the standard library.
#[derive(Default)]
struct ItemNames(HashSet<String>);

impl Visit<'_> for ItemNames {
    fn visit_item(&mut self, item: &syn::Item) {
        match item {
            syn::Item::Const(it) => _ = self.0.insert(it.ident.to_string()),
            syn::Item::Macro(it) => self.0.extend(it.ident.as_ref().map(ToString::to_string)),
            _ => {}
        }
        visit::visit_item(self, item);
    }

    fn visit_use_name(&mut self, import: &syn::UseName) {
        self.0.insert(import.ident.to_string());
    }

    fn visit_use_rename(&mut self, import: &syn::UseRename) {
        self.0.insert(import.rename.to_string());
    }
}

struct Walk {
    roles: Roles,
    item_names: HashSet<String>,
    /// The local variables that the code being visited can name.
    in_scope: Vec<String>,
    /// An attribute of an enclosing item may be a macro that reads the names of variables.
    are_names_read: bool,
}

impl Walk {
    fn is_in_scope(&self, ident: &syn::Ident) -> bool {
        self.in_scope.contains(&ident.unraw().to_string())
    }

    fn assign(&mut self, ident: &syn::Ident, role: Role) {
        self.roles.of_tokens.entry(span(ident).start).or_insert(role);
    }

    /// The variables that `visit` brings into scope leave it again afterwards.
    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.in_scope.len();
        visit(self);
        self.in_scope.truncate(outer);
    }

    fn under(&mut self, attributes: &[syn::Attribute], item: Span, visit: impl FnOnce(&mut Self)) {
        let were_names_read = self.are_names_read;
        if attributes.iter().any(may_be_macro) {
            self.are_names_read = true;
            self.roles.documented.push(item);
        }
        self.scoped(visit);
        self.are_names_read = were_names_read;
    }

    /// The arguments of a macro of the standard library, and the position of its format string.
    fn standard_arguments(&self, call: &syn::Macro) -> Option<(Vec<syn::Expr>, Option<usize>)> {
        let name = call.path.get_ident()?.to_string();
        let (_, format) = STANDARD_MACROS.iter().find(|(known, _)| *known == name)?;
        if self.item_names.contains(&name) {
            return None;
        }
        let listed =
            call.parse_body_with(Punctuated::<syn::Expr, syn::Token![,]>::parse_terminated);
        let repeated =
            || call.parse_body_with(Punctuated::<syn::Expr, syn::Token![;]>::parse_terminated);
        let arguments = listed.map(Vec::from_iter).or_else(|_| repeated().map(Vec::from_iter));
        Some((arguments.ok()?, *format))
    }

    /// Such a macro may use a variable, bind one, or make a string of its name.
    fn visit_macro_input(&mut self, stream: TokenStream) {
        for token in stream {
            match token {
                TokenTree::Group(group) => self.visit_macro_input(group.stream()),
                TokenTree::Ident(ident) if self.is_in_scope(&ident) => {
                    self.assign(&ident, Role::NamedLocal);
                }
                TokenTree::Literal(literal) => {
                    let role = Role::MacroString(self.in_scope.iter().cloned().collect());
                    self.roles.of_tokens.insert(span(&literal).start, role);
                }
                _ => {}
            }
        }
    }

    fn need_lone_comma<T>(&mut self, elements: &Punctuated<T, syn::Token![,]>) {
        if elements.len() == 1 {
            self.roles.needed_commas.extend(last_comma(elements));
        }
    }
}

/// The start of a block that holds one expression and nothing else.
fn idle_block(body: &syn::Expr) -> Option<usize> {
    let syn::Expr::Block(it) = body else { return None };
    let [syn::Stmt::Expr(inner, None)] = &it.block.stmts[..] else { return None };
    let is_plain = it.attrs.is_empty() && it.label.is_none();
    (is_plain && !matches!(inner, syn::Expr::Block(_))).then(|| span(it).start)
}

fn last_comma<T>(list: &Punctuated<T, syn::Token![,]>) -> Option<usize> {
    Some(span(*list.pairs().next_back()?.punct()?).start)
}

fn is_listed(list: &str, path: &syn::Path, segment: usize) -> bool {
    let ident = path.segments.iter().nth(segment).map(|it| &it.ident);
    ident.is_some_and(|ident| list.split_whitespace().any(|known| ident == known))
}

fn may_be_macro(attribute: &syn::Attribute) -> bool {
    if !attribute.path().is_ident("derive") {
        return !is_listed(BUILT_IN_ATTRIBUTES, attribute.path(), 0);
    }
    let derives =
        attribute.parse_args_with(Punctuated::<syn::Path, syn::Token![,]>::parse_terminated);
    let is_plain = |path: &syn::Path| is_listed(PLAIN_DERIVES, path, path.segments.len() - 1);
    !derives.is_ok_and(|derives| derives.iter().all(is_plain))
}

impl Visit<'_> for Walk {
    fn visit_item(&mut self, item: &syn::Item) {
        let attributes: &[_] = match item {
            syn::Item::Enum(it) => &it.attrs,
            syn::Item::Fn(it) => &it.attrs,
            syn::Item::Impl(it) => &it.attrs,
            syn::Item::Struct(it) => &it.attrs,
            syn::Item::Trait(it) => &it.attrs,
            _ => &[],
        };
        // Of the items inside a function, only a macro can name its variables.
        let outer = self.in_scope.clone();
        if !matches!(item, syn::Item::Macro(_)) {
            self.in_scope.clear();
        }
        self.under(attributes, span(item), |this| visit::visit_item(this, item));
        self.in_scope = outer;
    }

    fn visit_impl_item_fn(&mut self, method: &syn::ImplItemFn) {
        self.under(&method.attrs, span(method), |this| visit::visit_impl_item_fn(this, method));
    }

    fn visit_trait_item_fn(&mut self, method: &syn::TraitItemFn) {
        self.under(&method.attrs, span(method), |this| visit::visit_trait_item_fn(this, method));
    }

    fn visit_block(&mut self, block: &syn::Block) {
        // An item of this block hides a variable from outside it, wherever in the block it stands.
        let outer = self.in_scope.clone();
        for statement in &block.stmts {
            if let syn::Stmt::Item(syn::Item::Fn(function)) = statement {
                self.in_scope.retain(|name| function.sig.ident != name);
            }
        }
        visit::visit_block(self, block);
        self.in_scope = outer;
    }

    fn visit_local(&mut self, local: &syn::Local) {
        if let Some(init) = &local.init {
            self.visit_local_init(init);
        }
        self.visit_pat(&local.pat);
    }

    fn visit_expr_let(&mut self, test: &syn::ExprLet) {
        self.visit_expr(&test.expr);
        self.visit_pat(&test.pat);
    }

    fn visit_expr_if(&mut self, branch: &syn::ExprIf) {
        self.scoped(|this| {
            this.visit_expr(&branch.cond);
            this.visit_block(&branch.then_branch);
        });
        if let Some((_, otherwise)) = &branch.else_branch {
            self.visit_expr(otherwise);
        }
    }

    fn visit_expr_while(&mut self, looping: &syn::ExprWhile) {
        self.scoped(|this| visit::visit_expr_while(this, looping));
    }

    fn visit_expr_for_loop(&mut self, looping: &syn::ExprForLoop) {
        self.visit_expr(&looping.expr);
        self.scoped(|this| {
            this.visit_pat(&looping.pat);
            this.visit_block(&looping.body);
        });
    }

    fn visit_expr_closure(&mut self, closure: &syn::ExprClosure) {
        if matches!(closure.output, syn::ReturnType::Default) {
            self.roles.idle_blocks.extend(idle_block(&closure.body).map(|start| (start, false)));
        }
        self.scoped(|this| visit::visit_expr_closure(this, closure));
    }

    fn visit_expr_match(&mut self, matching: &syn::ExprMatch) {
        for (at, arm) in matching.arms.iter().enumerate() {
            let is_followed = at + 1 < matching.arms.len();
            self.roles.idle_blocks.extend(idle_block(&arm.body).map(|start| (start, is_followed)));
        }
        visit::visit_expr_match(self, matching);
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        if matches!(*arm.body, syn::Expr::Block(_)) {
            self.roles.optional_commas.extend(arm.comma.map(|comma| span(&comma).start));
        }
        self.scoped(|this| visit::visit_arm(this, arm));
    }

    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        let name = binding.ident.unraw().to_string();
        // With a capital it is a constant or a variant.
        if !name.starts_with(char::is_uppercase) {
            let is_named = self.are_names_read || self.item_names.contains(&name);
            self.assign(&binding.ident, if is_named { Role::NamedLocal } else { Role::Local });
            self.in_scope.push(name);
        }
        visit::visit_pat_ident(self, binding);
    }

    fn visit_expr_path(&mut self, path: &syn::ExprPath) {
        if let Some(ident) = path.path.get_ident().filter(|ident| self.is_in_scope(ident)) {
            self.assign(ident, Role::Local);
        }
        visit::visit_expr_path(self, path);
    }

    fn visit_field_pat(&mut self, field: &syn::FieldPat) {
        if let (None, syn::Member::Named(ident)) = (field.colon_token, &field.member) {
            self.assign(ident, Role::Shorthand { is_local: true, is_named: self.are_names_read });
        }
        visit::visit_field_pat(self, field);
    }

    fn visit_field_value(&mut self, field: &syn::FieldValue) {
        if let (None, syn::Member::Named(ident)) = (field.colon_token, &field.member) {
            let is_local = self.is_in_scope(ident);
            self.assign(ident, Role::Shorthand { is_local, is_named: false });
        }
        visit::visit_field_value(self, field);
    }

    fn visit_expr_tuple(&mut self, tuple: &syn::ExprTuple) {
        self.need_lone_comma(&tuple.elems);
        visit::visit_expr_tuple(self, tuple);
    }

    fn visit_pat_tuple(&mut self, tuple: &syn::PatTuple) {
        self.need_lone_comma(&tuple.elems);
        visit::visit_pat_tuple(self, tuple);
    }

    fn visit_type_tuple(&mut self, tuple: &syn::TypeTuple) {
        self.need_lone_comma(&tuple.elems);
        visit::visit_type_tuple(self, tuple);
    }

    fn visit_where_clause(&mut self, clause: &syn::WhereClause) {
        self.roles.optional_commas.extend(last_comma(&clause.predicates));
        visit::visit_where_clause(self, clause);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let Some((arguments, format)) = self.standard_arguments(call) else {
            self.roles.macro_inputs.insert(span(&call.delimiter.span().open()).start);
            self.visit_macro_input(call.tokens.clone());
            return;
        };
        let mut nameable = HashSet::from_iter(self.in_scope.iter().cloned());
        for (position, argument) in arguments.iter().enumerate() {
            // In `format!("{width}", width = 2)` the name is the argument's, and no variable's.
            if let syn::Expr::Assign(named) = argument
                && let syn::Expr::Path(left) = &*named.left
                && let Some(name) = left.path.get_ident()
                && format.is_some_and(|format| position > format)
            {
                nameable.remove(&name.to_string());
                self.visit_expr(&named.right);
            } else {
                self.visit_expr(argument);
            }
        }
        if let Some(syn::Expr::Lit(string)) = format.and_then(|position| arguments.get(position)) {
            self.roles.of_tokens.insert(span(string).start, Role::Format(nameable));
        }
    }

    fn visit_attribute(&mut self, _: &syn::Attribute) {}
}
