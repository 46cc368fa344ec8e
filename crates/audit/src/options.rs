//! From the user's settings to the runner's options.

use std::time::Duration;

use camino::Utf8PathBuf;
use redden_model::{BuildSettings, EngineKind, Recheck, TestTool, UserLimits};
use redden_project::settings::Engine;
use redden_project::{Package, Project};
use redden_runner::{Options, split_nextest_args};

use crate::{Error, Request, Settings};

pub(crate) fn names(packages: Vec<&Package>) -> Vec<String> {
    packages.into_iter().map(|package| package.name.clone()).collect()
}

pub(crate) fn build_settings(
    project: &Project,
    settings: &Settings,
    request: &Request,
) -> Result<BuildSettings, Error> {
    let packages = names(project.select(&settings.packages, settings.workspace)?);
    let named = settings.test_packages.iter().flat_map(|it| it.split(','));
    let named: Vec<String> = named.map(str::to_owned).collect();
    let test_packages = match settings.test_workspace {
        Some(true) => project.packages.iter().map(|it| it.name.clone()).collect(),
        _ if !named.is_empty() => names(project.select(&named, false)?),
        Some(false) => packages.clone(),
        None => Vec::new(),
    };
    let millis = |time: Duration| time.as_millis() as u64;
    Ok(BuildSettings {
        folder: project.cargo_folder(request.folder.canonicalize_utf8().ok().as_deref()),
        packages,
        features: settings.features.clone(),
        all_features: settings.all_features,
        no_default_features: settings.no_default_features,
        profile: settings.profile.clone(),
        cargo_args: settings.cargo_args.clone(),
        test_args: settings.test_args.clone(),
        test_packages,
        test_tool: settings.test_tool,
        limits: UserLimits {
            timeout: settings.timeout.map(|time| millis(time.0)),
            min_timeout: settings.min_timeout.map(|time| millis(time.0)),
            memory_limit: settings.memory_limit.map(|size| size.0),
            write_limit: settings.write_limit.map(|size| size.0),
        },
    })
}

/// The options with all that `build` decides replaced.
pub(crate) fn with_build(options: Options, project: &Project, build: &BuildSettings) -> Options {
    let (cargo_args, test_args) = arguments(build);
    Options {
        folder: Some(project.origin.join(&build.folder)),
        packages: build.packages.clone(),
        cargo_args,
        test_args,
        test_packages: build.test_packages.clone(),
        test_tool: build.test_tool,
        timeout: build.limits.timeout.map(Duration::from_millis),
        min_timeout: Duration::from_millis(build.limits.min_timeout.unwrap_or(0)),
        memory_limit: build.limits.memory_limit,
        write_limit: build.limits.write_limit,
        ..options
    }
}

pub(crate) fn options(
    project: &Project,
    settings: &Settings,
    build: &BuildSettings,
    request: &Request,
) -> Options {
    let home = std::env::home_dir().and_then(|home| Utf8PathBuf::from_path_buf(home).ok());
    let absolute = |path: &Utf8PathBuf| match (path.strip_prefix("~"), &home) {
        (Ok(within), Some(home)) => home.join(within),
        _ => project.origin.join(path),
    };
    let defaults = Options::default();
    let options = Options {
        engine: match settings.engine {
            Engine::Woven => EngineKind::Woven,
            Engine::Plain => EngineKind::Plain,
        },
        jobs: settings.jobs.map_or(defaults.jobs, usize::from),
        fresh: request.fresh,
        recheck: settings.recheck.unwrap_or(Recheck::OFF),
        cancel: request.cancel.clone(),
        writable: settings.writable.iter().map(absolute).collect(),
        cache_limit: settings.cache_limit.map_or(defaults.cache_limit, |it| it.0),
        ..defaults
    };
    with_build(options, project, build)
}

/// The arguments for each cargo build, and those for the tests.
pub(crate) fn arguments(build: &BuildSettings) -> (Vec<String>, Vec<String>) {
    // As in cargo-mutants, the user's arguments for cargo are written for the tool that runs the tests.
    let (for_cargo, for_tool) = match build.test_tool {
        TestTool::Cargo => (build.cargo_args.clone(), Vec::new()),
        TestTool::Nextest => split_nextest_args(&build.cargo_args),
    };
    let features = build.features.iter().map(|it| format!("--features={it}"));
    let profile = build.profile.iter().map(|it| format!("--profile={it}"));
    let switches = [
        build.all_features.then_some("--all-features"),
        build.no_default_features.then_some("--no-default-features"),
    ];
    let switches = switches.into_iter().flatten().map(str::to_owned);
    let cargo_args = features.chain(switches).chain(profile).chain(for_cargo).collect();
    (cargo_args, [for_tool, build.test_args.clone()].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn build_settings_become_cargo_flags() {
        assert!(arguments(&BuildSettings::default()).0.is_empty());
        let build = BuildSettings {
            features: vec!["a,b".into()],
            no_default_features: true,
            profile: Some("fast".into()),
            cargo_args: vec!["--locked".into()],
            ..BuildSettings::default()
        };
        assert_eq!(
            arguments(&build).0.join(" "),
            "--features=a,b --no-default-features --profile=fast --locked"
        );
    }

    #[test]
    fn a_profile_among_the_arguments_for_nextest_is_its_own() {
        let (for_cargo, for_tests) = arguments(&BuildSettings {
            test_tool: TestTool::Nextest,
            profile: Some("fast".into()),
            cargo_args: vec!["--profile=ci".into(), "--locked".into()],
            test_args: vec!["name".into()],
            ..BuildSettings::default()
        });
        assert_eq!(for_cargo, ["--profile=fast", "--locked"]);
        assert_eq!(for_tests, ["--profile=ci", "name"]);
    }
}
