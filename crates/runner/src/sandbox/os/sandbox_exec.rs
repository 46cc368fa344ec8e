//! Confinement on macOS, where a program starts a command under a profile.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;

use crate::sandbox::Launch;

/// The words that start a launch's program, so that it can write only beneath `writable`.
pub(super) fn words(launch: &Launch, writable: &[Utf8PathBuf]) -> Vec<String> {
    let mut profile = String::from("(version 1) (allow default) (deny file-write*)");
    profile.push_str(r#" (allow file-write* (subpath "/dev"))"#);
    let mut words = vec!["sandbox-exec".to_owned()];
    // The system compares real paths, and `/tmp` and `/var` are links there.
    let real_paths = writable.iter().filter_map(|path| path.canonicalize_utf8().ok());
    for (number, path) in real_paths.enumerate() {
        // As a parameter, a path needs no quoting.
        words.extend(["-D".into(), format!("PATH{number}={path}")]);
        profile.push_str(&format!(r#" (allow file-write* (subpath (param "PATH{number}")))"#));
    }
    words.extend(["-p".into(), profile]);
    // macOS takes these from a program of the system, and tests find their libraries by them.
    let inherited = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let names = BTreeSet::from_iter(inherited.chain(launch.env.keys().cloned()));
    let of_the_loader = names.iter().filter(|name| name.starts_with("DYLD_"));
    let settings =
        of_the_loader.filter_map(|name| Some(format!("{name}={}", launch.variable(name)?)));
    let settings = Vec::from_iter(settings);
    if !settings.is_empty() {
        words.push("/usr/bin/env".into());
        words.extend(settings);
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_parameters_and_the_loader_s_variables_are_set_again() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path().canonicalize().unwrap().join("a) (allow default");
        fs_err::create_dir(&folder).unwrap();
        let mut launch = Launch::default();
        launch.set("DYLD_FALLBACK_LIBRARY_PATH", "/lib");
        let words = words(&launch, &[folder.clone().try_into().unwrap()]);
        assert_eq!(words[2], format!("PATH0={}", folder.display()));
        assert!(words[4].ends_with(r#"(allow file-write* (subpath (param "PATH0")))"#));
        assert!(words.contains(&"DYLD_FALLBACK_LIBRARY_PATH=/lib".into()));
    }
}
