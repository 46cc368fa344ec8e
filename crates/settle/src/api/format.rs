//! The parts of rustdoc's JSON that are used, as formats 37 to 61 all have them.
//!
//! A key or a variant that has another name is an error. So each enum lists all its variants, and
//! each `Option` has a `deserialize_with`, without which serde would take a missing key for `null`.

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

pub(super) type Id = u64;

#[derive(Deserialize)]
pub(super) struct Version {
    pub(super) format_version: u64,
}

#[derive(Deserialize)]
pub(super) struct Crate {
    pub(super) root: Id,
    pub(super) index: HashMap<Id, Item>,
    pub(super) paths: HashMap<Id, Summary>,
}

#[derive(Deserialize)]
pub(super) struct Summary {
    pub(super) path: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct Item {
    pub(super) id: Id,
    #[serde(deserialize_with = "Option::deserialize")]
    pub(super) name: Option<String>,
    #[serde(deserialize_with = "Option::deserialize")]
    pub(super) docs: Option<String>,
    /// Formats spell attributes in several ways, and all hold the name.
    pub(super) attrs: Vec<serde_json::Value>,
    #[serde(deserialize_with = "Option::deserialize")]
    pub(super) deprecation: Option<IgnoredAny>,
    pub(super) inner: Inner,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Inner {
    Module {
        items: Vec<Id>,
        is_stripped: bool,
    },
    Use {
        name: String,
        #[serde(deserialize_with = "Option::deserialize")]
        id: Option<Id>,
        is_glob: bool,
    },
    Struct {
        kind: StructKind,
        generics: Generics,
        impls: Vec<Id>,
    },
    StructField(Type),
    Enum {
        generics: Generics,
        variants: Vec<Id>,
        has_stripped_variants: bool,
        impls: Vec<Id>,
    },
    Variant {
        kind: VariantKind,
    },
    Union {
        impls: Vec<Id>,
    },
    Primitive {
        impls: Vec<Id>,
    },
    Function {
        sig: Signature,
        generics: Generics,
        header: Header,
        has_body: bool,
    },
    Trait {
        items: Vec<Id>,
        generics: Generics,
        implementations: Vec<Id>,
    },
    Impl(Box<Impl>),
    TypeAlias {
        r#type: Type,
        generics: Generics,
    },
    Constant {
        r#type: Type,
    },
    AssocConst {
        r#type: Type,
    },
    Static {
        r#type: Type,
        is_mutable: bool,
    },
    AssocType {
        #[serde(deserialize_with = "Option::deserialize")]
        r#type: Option<Type>,
    },
    ExternCrate(IgnoredAny),
    ExternType,
    Macro(IgnoredAny),
    ProcMacro(IgnoredAny),
    TraitAlias(IgnoredAny),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum StructKind {
    Unit,
    Tuple(Vec<Option<Id>>),
    Plain(NamedFields),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum VariantKind {
    Plain,
    Tuple(Vec<Option<Id>>),
    Struct(NamedFields),
}

#[derive(Deserialize)]
pub(super) struct NamedFields {
    pub(super) fields: Vec<Id>,
    pub(super) has_stripped_fields: bool,
}

#[derive(Deserialize)]
pub(super) struct Header {
    pub(super) is_unsafe: bool,
    pub(super) is_async: bool,
}

#[derive(Deserialize)]
pub(super) struct Signature {
    pub(super) inputs: Vec<(String, Type)>,
    #[serde(deserialize_with = "Option::deserialize")]
    pub(super) output: Option<Type>,
}

#[derive(Deserialize)]
pub(super) struct Impl {
    pub(super) generics: Generics,
    #[serde(deserialize_with = "Option::deserialize")]
    pub(super) r#trait: Option<Path>,
    pub(super) r#for: Type,
    pub(super) items: Vec<Id>,
    pub(super) is_negative: bool,
    pub(super) is_synthetic: bool,
    #[serde(deserialize_with = "Option::deserialize")]
    pub(super) blanket_impl: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Type {
    ResolvedPath(Path),
    Generic(String),
    Primitive(String),
    Tuple(Vec<Type>),
    Slice(Box<Type>),
    Array { r#type: Box<Type>, len: String },
    BorrowedRef { r#type: Box<Type>, is_mutable: bool },
    QualifiedPath { self_type: Box<Type>, name: String },
    ImplTrait(Vec<Bound>),
    DynTrait { traits: Vec<DynamicBound> },
    FunctionPointer { sig: Box<Signature> },
    Infer,
    Pat(IgnoredAny),
    RawPointer(IgnoredAny),
}

#[derive(Deserialize)]
pub(super) struct DynamicBound {
    pub(super) r#trait: Path,
}

#[derive(Deserialize)]
pub(super) struct Path {
    pub(super) id: Id,
    #[serde(deserialize_with = "Option::deserialize")]
    pub(super) args: Option<Box<Arguments>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Arguments {
    AngleBracketed {
        args: Vec<Argument>,
        constraints: Vec<Constraint>,
    },
    Parenthesized {
        inputs: Vec<Type>,
        #[serde(deserialize_with = "Option::deserialize")]
        output: Option<Type>,
    },
    ReturnTypeNotation,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Argument {
    Type(Type),
    Const { expr: String },
    Infer,
    Lifetime(IgnoredAny),
}

#[derive(Deserialize)]
pub(super) struct Constraint {
    pub(super) name: String,
    pub(super) binding: Binding,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Binding {
    Equality(Term),
    Constraint(IgnoredAny),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Term {
    Type(Type),
    Constant(IgnoredAny),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Bound {
    #[serde(rename = "trait_bound")]
    Trait {
        r#trait: Path,
        modifier: String,
    },
    Outlives(IgnoredAny),
    Use(IgnoredAny),
}

#[derive(Deserialize)]
pub(super) struct Generics {
    pub(super) params: Vec<Parameter>,
    pub(super) where_predicates: Vec<Predicate>,
}

#[derive(Deserialize)]
pub(super) struct Parameter {
    pub(super) name: String,
    pub(super) kind: ParameterKind,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ParameterKind {
    Type {
        bounds: Vec<Bound>,
        #[serde(deserialize_with = "Option::deserialize")]
        default: Option<Type>,
        is_synthetic: bool,
    },
    Const {
        r#type: Type,
        #[serde(deserialize_with = "Option::deserialize")]
        default: Option<String>,
    },
    Lifetime(IgnoredAny),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Predicate {
    #[serde(rename = "bound_predicate")]
    Bound { r#type: Type, bounds: Vec<Bound> },
    #[serde(rename = "eq_predicate")]
    Equality(IgnoredAny),
    #[serde(rename = "lifetime_predicate")]
    Lifetime(IgnoredAny),
}
