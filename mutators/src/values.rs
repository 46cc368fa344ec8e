//! Values that a function might return, guessed from how its return type is written.

use redden_syntax::compact;
use syn::{GenericArgument, PathArguments, Type, TypeParamBound};

use crate::shape;
use crate::site::Site;

/// A tuple of many fields would otherwise have millions.
const MOST_VALUES: usize = 1024;

#[derive(Clone)]
pub(crate) struct Value {
    pub code: String,
    /// It is a guess that the type's name does not bear out.
    pub is_doubtful: bool,
}

impl Value {
    pub(crate) fn sure(code: impl Into<String>) -> Self {
        Self { code: code.into(), is_doubtful: false }
    }

    fn doubtful_if(self, is_doubtful: bool) -> Self {
        Self { is_doubtful: self.is_doubtful || is_doubtful, ..self }
    }

    /// In place of the `@` of `form`.
    fn within(&self, form: &str) -> Self {
        Self { code: form.replace('@', &self.code), ..*self }
    }
}

fn sure(codes: &[&str]) -> Vec<Value> {
    codes.iter().copied().map(Value::sure).collect()
}

/// The values of `first`, and then each value of `inner` in each of `forms`.
fn wrapped(site: &Site<'_>, first: &[&str], inner: &Type, forms: &[&str]) -> Vec<Value> {
    let values = values_of(site, inner);
    let wrapped = values.iter().flat_map(|value| forms.iter().map(|form| value.within(form)));
    sure(first).into_iter().chain(wrapped).collect()
}

fn doubtful_if(values: Vec<Value>, is_doubtful: bool) -> Vec<Value> {
    values.into_iter().map(|value| value.doubtful_if(is_doubtful)).collect()
}

fn is_unsized(ty: &Type) -> bool {
    matches!(ty, Type::Slice(_) | Type::TraitObject(_))
        || shape::type_name(ty).is_some_and(|name| name == "str")
}

pub(crate) fn values_of(site: &Site<'_>, ty: &Type) -> Vec<Value> {
    match ty {
        Type::Never(_) => Vec::new(),
        Type::Path(path) => of_path(site, &path.path),
        Type::Array(array) => {
            wrapped(site, &[], &array.elem, &[&format!("[@; {}]", compact(&array.len))])
        }
        Type::Slice(slice) => {
            wrapped(site, &["Vec::leak(Vec::new())"], &slice.elem, &["Vec::leak(vec![@])"])
        }
        Type::Reference(to) if matches!(*to.elem, Type::Slice(_)) => values_of(site, &to.elem),
        Type::Reference(to) if to.mutability.is_none() && compact(&to.elem) == "str" => {
            values_of(site, &to.elem)
        }
        Type::Reference(to) => doubtful_if(
            wrapped(site, &[], &to.elem, &["Box::leak(Box::new(@))"]),
            is_unsized(&to.elem),
        ),
        Type::Tuple(tuple) => doubtful_if(tuples(site, tuple.elems.iter()), tuple.elems.len() == 1),
        Type::ImplTrait(opaque) => {
            opaque.bounds.iter().find_map(item_type).map_or_else(Vec::new, |item| {
                // The empty one says nearly all.
                let once = doubtful_if(wrapped(site, &[], item, &["::std::iter::once(@)"]), true);
                [sure(&["::std::iter::empty()"]), once].concat()
            })
        }
        _ => vec![Value::sure("Default::default()").doubtful_if(true)],
    }
}

fn tuples<'a>(site: &Site<'_>, fields: impl Iterator<Item = &'a Type>) -> Vec<Value> {
    let mut lists = vec![Vec::new()];
    for field in fields {
        let values = values_of(site, field);
        let longer = lists.iter().flat_map(|list: &Vec<Value>| {
            values.iter().map(|value| [&list[..], std::slice::from_ref(value)].concat())
        });
        lists = longer.take(MOST_VALUES).collect();
    }
    let last = lists.len().saturating_sub(1);
    let tuple = |(index, list): (usize, &Vec<Value>)| Value {
        code: format!("({})", Vec::from_iter(list.iter().map(|value| &*value.code)).join(", ")),
        // The mixtures between the first and the last add little.
        is_doubtful: list.iter().any(|value| value.is_doubtful) || (1..last).contains(&index),
    };
    lists.iter().enumerate().map(tuple).collect()
}

fn arguments(path: &syn::Path) -> impl Iterator<Item = &GenericArgument> {
    let listed = match path.segments.last().map(|last| &last.arguments) {
        Some(PathArguments::AngleBracketed(listed)) => Some(&listed.args),
        _ => None,
    };
    listed.into_iter().flatten()
}

fn item_type(bound: &TypeParamBound) -> Option<&Type> {
    let TypeParamBound::Trait(bound) = bound else { return None };
    if shape::last_name(&bound.path) != "Iterator" {
        return None;
    }
    match arguments(&bound.path).next()? {
        GenericArgument::AssocType(item) => Some(&item.ty),
        _ => None,
    }
}

fn of_path(site: &Site<'_>, path: &syn::Path) -> Vec<Value> {
    let name = shape::last_name(path);
    let types = arguments(path)
        .filter_map(|it| if let GenericArgument::Type(ty) = it { Some(ty) } else { None });
    let types: Vec<&Type> = types.collect();
    let form = |call: &str| format!("{name}::{call}");
    let is_bare = path.get_ident().is_some();
    match (&*name, &types[..]) {
        ("bool", _) if is_bare => sure(&["true", "false"]),
        ("String", _) if is_bare => sure(&["String::new()", "\"xyzzy\".into()"]),
        ("str", _) if is_bare => sure(&["\"\"", "\"xyzzy\""]),
        ("f32" | "f64", _) if is_bare => sure(&["0.0", "1.0", "-1.0"]),
        (name, _) if is_bare && shape::is_unsigned(name) => sure(&["0", "1"]),
        (name, _) if is_bare && shape::is_signed(name) => sure(&["0", "1", "-1"]),
        (name, types)
            if let Some(width) = name.strip_prefix("NonZero")
                && (shape::is_integer(&width.to_lowercase())
                    || width.is_empty() && types.len() == 1) =>
        {
            let width = types.first().map_or(width.to_lowercase(), compact);
            sure(
                &["1.try_into().unwrap()", "(-1).try_into().unwrap()"]
                    [..if shape::is_unsigned(&width) { 1 } else { 2 }],
            )
        }
        ("Result", types) => {
            let fine = match types.first() {
                Some(ty) => wrapped(site, &[], ty, &["Ok(@)"]),
                None => sure(&["Ok(Default::default())"]),
            };
            fine.into_iter()
                .chain(
                    site.source
                        .config
                        .error_values
                        .iter()
                        .map(|error| Value::sure(format!("Err({error})"))),
                )
                .collect()
        }
        ("HttpResponse", _) => sure(&["HttpResponse::Ok().finish()"]),
        ("Option", [inner, ..]) => wrapped(site, &["None"], inner, &["Some(@)"]),
        ("Vec", [inner, ..]) => wrapped(site, &["vec![]"], inner, &["vec![@]"]),
        ("Cow", [inner]) => {
            wrapped(site, &[], inner, &["Cow::Borrowed(@)", "Cow::Owned(@.to_owned())"])
        }
        ("Box" | "Rc" | "Arc" | "Cell" | "RefCell" | "Mutex", [inner]) => doubtful_if(
            wrapped(site, &[], inner, &[&form("new(@)")]),
            is_unsized(inner) || path.segments.len() > 1,
        ),
        ("HashSet" | "BTreeSet" | "BinaryHeap" | "LinkedList" | "VecDeque", [inner]) => {
            doubtful_if(
                wrapped(site, &[&form("new()")], inner, &[&form("from_iter([@])")]),
                path.segments.len() > 1,
            )
        }
        ("HashMap" | "BTreeMap", [_, _]) => {
            let pairs = tuples(site, types.iter().copied())
                .into_iter()
                .map(|pair| pair.within(&form("from_iter([@])")));
            doubtful_if(
                sure(&[&form("new()")]).into_iter().chain(pairs).collect(),
                path.segments.len() > 1,
            )
        }
        (_, [inner]) => {
            let forms = ["from_iter([@])", "new(@)", "from(@)"].map(form);
            doubtful_if(
                wrapped(site, &[&form("new()")], inner, &forms.each_ref().map(String::as_str)),
                true,
            )
        }
        (name, _) => {
            let name = if name == "Self" { site.scope.owner.unwrap_or(name) } else { name };
            let declared = &site.source.declarations;
            let is_number = declared
                .alias(name)
                .and_then(shape::type_name)
                .is_some_and(|it| shape::is_integer(&it));
            let has_default = is_number
                || declared.has_default(name)
                || ["char", "Duration", "PathBuf", "String"].contains(&name);
            vec![Value::sure("Default::default()").doubtful_if(!has_default)]
        }
    }
}
