//! From the user's settings to the runner's options.

use camino::Utf8PathBuf;
use redden_model::{EngineKind, Recheck};
use redden_project::settings::Engine;
use redden_project::{Package, Project};
use redden_runner::Options;

use crate::{Error, Request, Settings};

pub(crate) fn names(packages: Vec<&Package>) -> Vec<String> {
    packages.into_iter().map(|package| package.name.clone()).collect()
}

pub(crate) fn options(
    project: &Project,
    settings: &Settings,
    packages: &[String],
    request: &Request,
) -> Result<Options, Error> {
    let named = settings.test_packages.iter().flat_map(|it| it.split(','));
    let named: Vec<String> = named.map(str::to_owned).collect();
    let test_packages = match settings.test_workspace {
        Some(true) => project.packages.iter().map(|it| it.name.clone()).collect(),
        _ if !named.is_empty() => names(project.select(&named, false)?),
        Some(false) => packages.to_vec(),
        None => Vec::new(),
    };
    let home = std::env::home_dir().and_then(|home| Utf8PathBuf::from_path_buf(home).ok());
    let absolute = |path: &Utf8PathBuf| match (path.strip_prefix("~"), &home) {
        (Ok(within), Some(home)) => home.join(within),
        _ => project.origin.join(path),
    };
    let defaults = Options::default();
    Ok(Options {
        engine: match settings.engine {
            Engine::Woven => EngineKind::Woven,
            Engine::Plain => EngineKind::Plain,
        },
        jobs: settings.jobs.map_or(defaults.jobs, usize::from),
        fresh: request.fresh,
        recheck: settings.recheck.unwrap_or(Recheck::OFF),
        cancel: request.cancel.clone(),
        folder: request.folder.canonicalize_utf8().ok(),
        packages: packages.to_vec(),
        cargo_args: cargo_args(settings),
        test_args: settings.test_args.clone(),
        test_packages,
        test_tool: settings.test_tool,
        timeout: settings.timeout.map(|time| time.0),
        memory_limit: settings.memory_limit.map(|size| size.0),
        write_limit: settings.write_limit.map(|size| size.0),
        writable: settings.writable.iter().map(absolute).collect(),
        cache_limit: settings.cache_limit.map_or(defaults.cache_limit, |it| it.0),
        ..defaults
    })
}

fn cargo_args(settings: &Settings) -> Vec<String> {
    let features = settings.features.iter().map(|it| format!("--features={it}"));
    let profile = settings.profile.iter().map(|it| format!("--profile={it}"));
    let switches = [
        settings.all_features.then_some("--all-features"),
        settings.no_default_features.then_some("--no-default-features"),
    ];
    features
        .chain(switches.into_iter().flatten().map(str::to_owned))
        .chain(profile)
        .chain(settings.cargo_args.iter().cloned())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn build_settings_become_cargo_flags() {
        assert!(cargo_args(&Settings::default()).is_empty());
        let settings = Settings {
            features: vec!["a,b".into()],
            no_default_features: true,
            profile: Some("fast".into()),
            cargo_args: vec!["--locked".into()],
            ..Settings::default()
        };
        assert_eq!(
            cargo_args(&settings).join(" "),
            "--features=a,b --no-default-features --profile=fast --locked"
        );
    }
}
