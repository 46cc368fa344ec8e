//! Matches the name that a user gives against an item's path.

/// `Version::fmt` also names `<impl Display for Version>::fmt`, and `Map::get` names `Map<K>::get`.
pub(crate) fn is_named(path: &str, symbol: &str) -> bool {
    let symbol = symbol.trim().trim_end_matches("()");
    let ends_so = |path: &str| {
        path.strip_suffix(symbol)
            .is_some_and(|rest| rest.is_empty() || rest.ends_with([':', '.', ' ']))
    };
    let bare = path.rsplit_once("::").map(|(owner, name)| {
        let owner = owner.rsplit(" for ").next().unwrap_or(owner);
        format!("{}::{name}", owner.split(['<', '>']).next().unwrap_or(owner))
    });
    !symbol.is_empty() && (ends_so(path) || bare.is_some_and(|bare| ends_so(&bare)))
}

#[cfg(test)]
mod tests {
    use super::is_named;

    #[test]
    fn a_symbol_is_the_end_of_a_path() {
        for symbol in ["fmt", "fmt()", "Map::fmt", "<impl Display for Map<K>>::fmt"] {
            assert!(is_named("<impl Display for Map<K>>::fmt", symbol), "{symbol}");
        }
        for symbol in ["mt", "ap::fmt", "Map", ""] {
            assert!(!is_named("<impl Display for Map<K>>::fmt", symbol), "{symbol}");
        }
    }

    #[test]
    fn a_symbol_may_leave_out_modules_traits_and_generics() {
        assert!(is_named("Show.confirm", " confirm "));
        assert!(is_named("a::<impl Display for Map>::fmt", "Map::fmt"));
        assert!(is_named("a::<impl Display for Map>::fmt", "Map>::fmt"));
        assert!(!is_named("", ""));
    }
}
