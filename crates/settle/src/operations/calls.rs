//! How a call of a function is spelled: in full, and as a person would.

use redden_driver::{Kind, PENALTY};

use super::Operation;
use crate::api::{Api, Form, Function};
use crate::ty::{Bound, Ty, importable, list};

/// The traits whose methods need no import, in any edition.
const PRELUDE: [&str; 12] = [
    "Clone",
    "Default",
    "DoubleEndedIterator",
    "ExactSizeIterator",
    "Extend",
    "From",
    "IntoIterator",
    "Iterator",
    "Ord",
    "PartialEq",
    "PartialOrd",
    "ToString",
];
const OPERATORS: [(&str, &str); 10] = [
    ("Add", "+"),
    ("Sub", "-"),
    ("Mul", "*"),
    ("Div", "/"),
    ("Rem", "%"),
    ("BitAnd", "&"),
    ("BitOr", "|"),
    ("BitXor", "^"),
    ("Shl", "<<"),
    ("Shr", ">>"),
];
/// The function that a test file gets for comparing hashes, whose own values are not stable.
pub(crate) const HASH_HELPER: &str = "fn hash_of(value: &impl std::hash::Hash) -> u64 {
    let mut hasher = std::collections::hash_map::DefaultHasher::new();
    value.hash(&mut hasher);
    std::hash::Hasher::finish(&hasher)
}
";

pub(super) struct Callee<'a> {
    pub(super) function: &'a Function,
    /// The type of its impl.
    pub(super) target: Option<&'a Ty>,
    pub(super) of_trait: Option<&'a Bound>,
}

impl Callee<'_> {
    /// As settings and reports name it, such as `semver::Version::parse`.
    pub(super) fn path(&self) -> String {
        let own = self
            .target
            .and_then(|it| it.target().as_named())
            .filter(|it| !it.0.starts_with("std::"));
        let of_trait = self.of_trait.map(|it| it.path.as_ref().unwrap_or(&it.name).as_str());
        match own.map(|it| it.0).or(of_trait) {
            Some(owner) => format!("{owner}::{}", self.function.name),
            None => self.function.name.clone(),
        }
    }
}

/// The usual template, and the explicit one. `chosen` gives the type of a generic parameter.
pub(super) fn templates(callee: &Callee<'_>, chosen: &dyn Fn(&str) -> Ty) -> (String, String) {
    let Function { name, generics, inputs, form, .. } = callee.function;
    let is_given = |name: &String| {
        inputs.iter().any(|it| it.find(&|it| *it == Ty::Parameter(name.clone())).is_some())
    };
    let is_implied = |name: &String| {
        let parts =
            generics.bounds.iter().flat_map(|(_, it)| it.args.iter().chain(it.associated.values()));
        is_given(name)
            || parts
                .into_iter()
                .any(|it| it.find(&|it| *it == Ty::Parameter(name.clone())).is_some())
    };
    let written =
        Vec::from_iter(generics.parameters.iter().map(|it| &it.0).filter(|it| !it.contains(' ')));
    let spelled =
        written.iter().map(|it| if is_given(it) { "_".into() } else { chosen(it).spell() });
    let name = match written.iter().all(|it| is_implied(it)) {
        true => name.clone(),
        false if callee.target.is_none() => {
            format!("{}::<{}>", importable(name), Vec::from_iter(spelled).join(", "))
        }
        false => format!("{name}::<{}>", Vec::from_iter(spelled).join(", ")),
    };
    let (sign, args) = match form {
        Form::Function | Form::Method => ("", "(§*)"),
        Form::Constant => ("", ""),
        Form::Static => ("&", ""),
    };
    let Some(target) = callee.target else {
        let path = if name.starts_with('«') { name } else { importable(&name) };
        return (format!("{sign}{path}{args}"), format!("{sign}{path}{args}"));
    };
    let by_type = format!("{}::{name}{args}", target.spell_as_path());
    let rest = Vec::from_iter((1..inputs.len()).map(|at| format!("§{at}"))).join(", ");
    let receiver =
        if matches!(target, Ty::Ref(..)) && inputs.first() == Some(&Ty::Parameter("Self".into())) {
            "§:0"
        } else {
            "§.0"
        };
    let usual =
        if *form == Form::Method { format!("{receiver}.{name}({rest})") } else { by_type.clone() };
    let Some((bound, path)) = callee.of_trait.and_then(|it| Some((it, it.path.as_deref()?))) else {
        return (usual, by_type);
    };
    let arguments =
        if bound.args.is_empty() { String::new() } else { format!("<{}>", list(&bound.args)) };
    let explicit = format!("<{} as {}{arguments}>::{name}{args}", target.spell(), importable(path));
    let shown = match (bound.in_std().unwrap_or_default(), name.as_str()) {
        ("PartialEq", "eq") => "§@0 == §@1".into(),
        ("PartialOrd", "lt") => "§@0 < §@1".into(),
        ("PartialOrd", "le") => "§@0 <= §@1".into(),
        ("PartialOrd", "gt") => "§@0 > §@1".into(),
        ("PartialOrd", "ge") => "§@0 >= §@1".into(),
        ("FromStr", _) => format!("§.0.parse::<{}>()", target.spell()),
        ("Index", _) => "&§.0[§1]".into(),
        ("IndexMut", _) => "&mut §.0[§1]".into(),
        ("Deref", _) => "&*§@0".into(),
        ("DerefMut", _) => "&mut *§@0".into(),
        ("Neg", _) => "-§0".into(),
        ("Not", _) => "!§0".into(),
        ("AsRef" | "AsMut" | "Borrow" | "BorrowMut" | "Into", _) => {
            format!("{}::{arguments}::{name}(§0)", importable(path))
        }
        (it, _) if PRELUDE.contains(&it) => usual,
        (it, _) => {
            match OPERATORS.iter().find(|(name, _)| *name == it.trim_end_matches("Assign")) {
                Some((_, sign)) if it.ends_with("Assign") => format!("§@0 {sign}= §1"),
                Some((_, sign)) => format!("§0 {sign} §1"),
                None => format!("‹{path}›{usual}"),
            }
        }
    };
    (shown, explicit)
}

/// For the methods that take a formatter or a hasher, the operations through which they are seen.
pub(super) fn observers(api: &Api, callee: &Callee<'_>) -> Option<Vec<Operation>> {
    let target = callee.target?;
    let name = callee.of_trait?.in_std()?;
    let value = target.clone().borrowed(false);
    let letter = match name {
        "Hash" if callee.function.name == "hash" => {
            let call = Operation::new(
                Kind::Function,
                vec![value; 2],
                Ty::primitive("bool"),
                "hash_of(§0) == hash_of(§1)",
            );
            return Some(vec![Operation { verb: "hash".into(), cost: 60, weight: 1, ..call }]);
        }
        "Display" => "",
        "Debug" => "?",
        "LowerHex" => "x",
        "UpperHex" => "X",
        "Binary" => "b",
        "Octal" => "o",
        "LowerExp" => "e",
        _ => return None,
    };
    let cost = match name {
        "Debug" => PENALTY + 100,
        _ if api.is_error(target) => PENALTY,
        _ => 22,
    };
    let verb = if cost == PENALTY { "message".into() } else { name.to_lowercase() };
    let format = |(flags, words, rarity): (&str, &str, u32)| {
        let shown = format!("format!(\"{{:{flags}{letter}}}\", §_0)");
        let has_width = flags.contains('§');
        let code =
            shown.replace("§1", "1$").replace("§_0", if has_width { "a0, a1" } else { "a0" });
        let shown =
            if flags.is_empty() && letter.is_empty() { "§.0.to_string()".into() } else { shown };
        let inputs = [value.clone()].into_iter().chain(has_width.then_some(Ty::Width));
        let call = Operation::new(Kind::Function, Vec::from_iter(inputs), Ty::string(), shown);
        let cost = cost + 4 * flags.chars().count() as u32;
        Operation {
            verb: format!("{verb} {words}"),
            cost,
            weight: rarity,
            ..call.with_body(format!("f.give({code})"))
        }
    };
    let mut forms = vec![("", "", 1), ("#", "alternate", 4)];
    if cost < PENALTY {
        forms.extend([
            ("§1", "with width", 4),
            (">§1", "right aligned", 4),
            ("*^§1", "centered", 4),
            (".§1", "with precision", 4),
        ]);
    }
    Some(forms.into_iter().map(format).collect())
}
