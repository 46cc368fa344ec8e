//! Which functions are the `next` of an iterator, and so are watched for a hang.

/// The function of the runtime that calls this method again, if it is `next` or `next_back`.
pub(crate) fn sampler_of(
    implemented: &syn::Path,
    method: &syn::ImplItemFn,
) -> Option<&'static str> {
    let names = Vec::from_iter(implemented.segments.iter().map(|it| it.ident.to_string()));
    let (name, modules) = names.split_last()?;
    let is_of_std =
        modules.first().is_none_or(|root| ["core", "iter", "std"].contains(&root.as_str()));
    // Any other attribute may tell the second call from the first, as `#[track_caller]` does.
    let is_plain = |attribute: &syn::Attribute| {
        ["inline", "doc", "allow", "cfg"].iter().any(|it| attribute.path().is_ident(it))
    };
    if !is_of_std || !method.attrs.iter().all(is_plain) {
        return None;
    }
    match (name.as_str(), method.sig.ident.to_string().as_str()) {
        ("Iterator", "next") => Some("sample_next"),
        ("DoubleEndedIterator", "next_back") => Some("sample_next_back"),
        _ => None,
    }
}
