//! Functions that return `impl Trait`. All their bodies have to give one type, so a twin fits
//! only where the runtime has a type that can hold either value: for iterators.

use syn::visit::{self, Visit};
use syn::{GenericArgument, PathArguments, ReturnType, Type, TypeParamBound};

const ITERATORS: [&str; 4] =
    ["Iterator", "DoubleEndedIterator", "ExactSizeIterator", "FusedIterator"];
/// What the runtime's `Either` has whenever both its sides do.
const INHERITED: [&str; 4] = ["Clone", "Send", "Sync", "Unpin"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Opaque {
    Iterator,
    /// In a `Result` or an `Option`.
    WrappedIterator,
    Other,
}

impl Opaque {
    pub(crate) fn of(output: &ReturnType) -> Option<Self> {
        let ReturnType::Type(_, output) = output else { return None };
        let mut impls = Impls(0);
        impls.visit_type(output);
        match impls.0 {
            0 => None,
            1 if is_iterator(output) => Some(Self::Iterator),
            1 if wrapped(output).is_some_and(is_iterator) => Some(Self::WrappedIterator),
            _ => Some(Self::Other),
        }
    }

    /// What goes before and after body number `nth`, from 0, of a function with `twins` twins.
    pub(crate) fn brackets(self, runtime: &str, nth: usize, twins: usize) -> (String, String) {
        let mut open = format!("{runtime}::Either::That(").repeat(nth);
        if nth < twins {
            open += &format!("{runtime}::Either::This(");
        }
        let close = ")".repeat(open.matches('(').count());
        match self {
            Self::WrappedIterator => ("(".into(), format!(").map(|__v|{open}__v{close})")),
            _ => (open, close),
        }
    }
}

fn is_iterator(written: &Type) -> bool {
    let Type::ImplTrait(opaque) = written else { return false };
    let traits = Vec::from_iter(opaque.bounds.iter().filter_map(|bound| match bound {
        TypeParamBound::Trait(bound) => Some(bound.path.segments.last()?.ident.to_string()),
        _ => None,
    }));
    let iterates = |name: &String| ITERATORS.contains(&name.as_str());
    traits.iter().any(iterates)
        && traits.iter().all(|name| iterates(name) || INHERITED.contains(&name.as_str()))
}

fn wrapped(written: &Type) -> Option<&Type> {
    let Type::Path(path) = written else { return None };
    let last =
        path.path.segments.last().filter(|it| it.ident == "Result" || it.ident == "Option")?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    match arguments.args.first()? {
        GenericArgument::Type(first) => Some(first),
        _ => None,
    }
}

/// Counts the `impl Trait` types that it visits.
pub(crate) struct Impls(pub(crate) usize);

impl Visit<'_> for Impls {
    fn visit_type_impl_trait(&mut self, opaque: &syn::TypeImplTrait) {
        self.0 += 1;
        visit::visit_type_impl_trait(self, opaque);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_iterator_with_bounds_that_either_keeps_can_have_twins() {
        let of = |output| Opaque::of(&syn::parse_str(output).unwrap());
        assert_eq!(of(""), None);
        assert_eq!(of("-> Vec<u8>"), None);
        assert_eq!(of("-> impl Iterator<Item = u8> + Clone + 'a"), Some(Opaque::Iterator));
        assert_eq!(of("-> io::Result<impl ExactSizeIterator>"), Some(Opaque::WrappedIterator));
        assert_eq!(of("-> impl Send + iter::Iterator"), Some(Opaque::Iterator));
        assert_eq!(of("-> Option<impl Iterator>"), Some(Opaque::WrappedIterator));
        for other in [
            "-> impl Clone",
            "-> impl Iterator + Debug",
            "-> impl Iterator<Item = impl Display>",
            "-> Vec<impl Iterator>",
            "-> Result<u8, impl Iterator>",
        ] {
            assert_eq!(of(other), Some(Opaque::Other), "{other}");
        }
    }

    #[test]
    fn each_body_gets_a_variant_of_its_own() {
        let body = |opaque: Opaque, nth| {
            let (open, close) = opaque.brackets("r", nth, 2);
            format!("{open}x{close}").replace("r::Either::", "")
        };
        assert_eq!(
            [0, 1, 2].map(|nth| body(Opaque::Iterator, nth)),
            ["This(x)", "That(This(x))", "That(That(x))"]
        );
        assert_eq!(body(Opaque::WrappedIterator, 0), "(x).map(|__v|This(__v))");
    }
}
