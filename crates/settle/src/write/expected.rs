//! From the `Debug` text of a value to an expression that equals it.

use quote::ToTokens;
use syn::Expr;

use super::literals::{byte_string, float, grouped, without_signs};
use crate::api::Api;
use crate::ty::{OPTION, RESULT, STRING, Ty, VEC, borrow_sign, importable};

/// For the right side of `assert_eq!`. `None` if there is no such expression, as for a NaN.
pub(super) fn expected(api: &Api, ty: &Ty, debug: &str) -> Option<String> {
    let value = syn::parse_str(debug).ok()?;
    let speller = Speller { api };
    // At the top, `==` takes a `&str` for a `String`, and an array for a vector or a slice.
    match (ty.target(), ty.target().as_named()) {
        (_, Some((STRING | "std::borrow::Cow", [] | [Ty::Primitive(_)]))) => {
            speller.spell(&Ty::text(), &value)
        }
        (Ty::Slice(item), _) => speller.array(item, &value, ty),
        (_, Some((VEC, [item]))) => speller.array(item, &value, ty),
        _ => speller.spell(ty, &value),
    }
}

struct Speller<'a> {
    api: &'a Api,
}

impl Speller<'_> {
    fn array(&self, item: &Ty, value: &Expr, whole: &Ty) -> Option<String> {
        let Expr::Array(array) = value else { return None };
        let items: Vec<_> =
            array.elems.iter().map(|it| self.spell(item, it)).collect::<Option<_>>()?;
        let bytes = items.iter().map(|it| it.parse().ok()).collect::<Option<Vec<u8>>>();
        let may_be_text = item.is("u8") && !matches!(whole, Ty::Array(..));
        let text = if may_be_text { bytes.and_then(|it| byte_string(&it)) } else { None };
        let is_borrowed_vector = matches!(whole, Ty::Ref(_, it) if it.as_named().is_some());
        Some(text.unwrap_or_else(|| {
            format!("{}[{}]", if is_borrowed_vector { "&" } else { "" }, items.join(", "))
        }))
    }

    fn all<'e>(
        &self,
        types: &[Ty],
        values: impl IntoIterator<Item = &'e Expr>,
    ) -> Option<Vec<String>> {
        types.iter().zip(values).map(|(ty, value)| self.spell(ty, value)).collect()
    }

    fn spell(&self, ty: &Ty, value: &Expr) -> Option<String> {
        let tokens = || value.to_token_stream().to_string();
        Some(match (ty, value) {
            (Ty::Primitive(_), _) if ty.range().is_some() => grouped(&tokens().replace(' ', "")),
            (Ty::Primitive(name), _) if name.starts_with('f') => {
                float(&tokens().replace(' ', ""), ty)?
            }
            (Ty::Primitive(_), _) => without_signs(&tokens()),
            (Ty::Ref(_, target), _) if target.is("str") => without_signs(&tokens()),
            (Ty::Ref(is_mutable, target), _) => match &**target {
                Ty::Slice(item) => {
                    format!("{}{}[..]", borrow_sign(*is_mutable), self.array(item, value, ty)?)
                }
                _ => format!("{}{}", borrow_sign(*is_mutable), self.spell(target, value)?),
            },
            (Ty::Array(item, _), _) => self.array(item, value, ty)?,
            (Ty::Tuple(parts), Expr::Tuple(tuple)) => {
                format!(
                    "({}{})",
                    self.all(parts, &tuple.elems)?.join(", "),
                    if parts.len() == 1 { "," } else { "" }
                )
            }
            (Ty::Named(path, _), _) if self.api.is_own(ty) => self.own(path, ty, value)?,
            (Ty::Named(path, args), _) => match (path.as_str(), &args[..], value) {
                (STRING, ..) => format!("{}.to_string()", without_signs(&tokens())),
                ("std::borrow::Cow", [inner], _) => {
                    format!("({}).into()", self.spell(&inner.clone().borrowed(false), value)?)
                }
                (VEC, [item], _) => match self.array(item, value, ty)? {
                    list if list.starts_with('[') => format!("vec!{list}"),
                    bytes => format!("{bytes}.to_vec()"),
                },
                (OPTION, _, Expr::Path(_)) => "None".into(),
                (OPTION | RESULT, _, Expr::Call(call)) => {
                    let name = call.func.to_token_stream().to_string();
                    format!(
                        "{name}({})",
                        self.spell(&args[usize::from(name == "Err")], call.args.first()?)?
                    )
                }
                (_, [end], Expr::Range(it)) => {
                    format!(
                        "{}..{}",
                        self.spell(end, it.start.as_ref()?)?,
                        self.spell(end, it.end.as_ref()?)?
                    )
                }
                (_, _, Expr::Path(_)) => format!("{}::{}", importable(path), tokens()),
                _ => return None,
            },
            _ => return None,
        })
    }

    /// Its `Debug` is derived, so the text is its literal less the path.
    fn own(&self, path: &str, ty: &Ty, value: &Expr) -> Option<String> {
        let (name, values): (_, Vec<_>) = match value {
            Expr::Call(call) => (call.func.to_token_stream(), call.args.iter().collect()),
            Expr::Struct(it) => {
                (it.path.to_token_stream(), it.fields.iter().map(|it| &it.expr).collect())
            }
            other => (other.to_token_stream(), Vec::new()),
        };
        let name = name.to_string();
        let mut shapes = self.api.shapes(ty).into_iter();
        let (shape, types) =
            shapes.find(|(it, _)| it.variant.as_ref().is_none_or(|it| *it == name))?;
        Some(shape.literal(&importable(path), &self.all(&types, values)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_inside_another_gets_its_own_type() {
        let spelled = |ty: Ty, debug| expected(&Api::default(), &ty, debug);
        let bytes = Ty::named(VEC, [Ty::primitive("u8")]);
        let option = |it| Ty::named(OPTION, [it]);
        assert_eq!(spelled(Ty::string(), r#""a""#).unwrap(), r#""a""#);
        assert_eq!(
            spelled(option(Ty::string()), r#"Some("a")"#).unwrap(),
            r#"Some("a".to_string())"#
        );
        assert_eq!(spelled(bytes.clone(), "[97]").unwrap(), r#"b"a""#);
        assert_eq!(spelled(option(bytes), "Some([0])").unwrap(), "Some(vec![0])");
        assert_eq!(
            spelled(option(Ty::primitive("i8").borrowed(false)), "Some(-1)").unwrap(),
            "Some(&-1)"
        );
        assert_eq!(spelled(option(Ty::primitive("f64")), "Some(NaN)"), None);
    }
}
