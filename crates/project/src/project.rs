//! A project, as cargo and rustc see it.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::Finding;
use redden_syntax::{Edition, Outline};

use crate::{Confidential, ParsedFiles, modules, packages};

/// What makes cargo or rustup behave otherwise in a folder than in the one above it.
const FOLDER_SETTINGS: [&str; 3] = [".cargo", "rust-toolchain", "rust-toolchain.toml"];

#[derive(Debug, Clone, Default)]
pub struct Project {
    /// The workspace's root. Every other path here is relative to it, with `/` between folders.
    pub root: Utf8PathBuf,
    /// The folder whose build cache is used: `root`, unless this is a checkout of another revision.
    pub origin: Utf8PathBuf,
    /// The workspace's members; none in a project without a `Cargo.toml`.
    pub packages: Vec<Package>,
    /// Every Rust file of every member's targets, whether or not its cfg is on.
    pub sources: BTreeMap<Utf8PathBuf, Source>,
    /// The files of the suites, which are in other languages.
    pub scripts: BTreeMap<Utf8PathBuf, crate::ScriptFile>,
    pub suites: Vec<crate::Suite>,
    /// The other files in the languages of suites, such as tests. There are none without a suite.
    pub other_scripts: Vec<Utf8PathBuf>,
    /// One for each file that cannot be read or parsed.
    pub findings: Vec<Finding>,
    /// Where the user's own builds go, as an absolute path. It is never copied.
    pub target_folder: Utf8PathBuf,
    pub confidential: Confidential,
    /// The files beside the project that this revision has otherwise than the working tree does.
    pub own_neighbours: BTreeSet<Utf8PathBuf>,
}

#[derive(Debug, Clone)]
pub struct Package {
    pub name: String,
    pub version: String,
    pub folder: Utf8PathBuf,
    pub targets: Vec<Target>,
    /// The members whose tests can run this package's code, itself included.
    pub tested_by: Vec<String>,
    /// The names of the packages that it depends on when no test is built.
    pub libraries: Vec<String>,
    /// It is a proc macro, or a member's proc macro or build script depends on it.
    pub runs_at_build_time: bool,
    /// Cargo would pick it, with no flag, in the folder that the project was opened from.
    pub is_default: bool,
}

#[derive(Debug, Clone)]
pub struct Target {
    pub name: String,
    pub kind: TargetKind,
    pub root_file: Utf8PathBuf,
    pub edition: Edition,
    /// False under `harness = false`.
    pub harness: bool,
    pub doctest: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TargetKind {
    Lib,
    ProcMacro,
    Bin,
    Test,
    Example,
    Bench,
    BuildScript,
}

#[derive(Debug, Clone)]
pub struct Source {
    /// As it is on disk, with any byte-order mark and CRLF.
    pub text: String,
    pub package: String,
    pub edition: Edition,
    pub role: Role,
    /// Empty if the file does not parse.
    pub outline: Outline,
    /// The root files of the targets that compile it.
    pub roots: BTreeSet<Utf8PathBuf>,
    /// [`Package::tested_by`], of every package that compiles this file.
    pub tested_by: Vec<String>,
    /// Its package runs at build time, or a build script compiles this very file.
    pub runs_at_build_time: bool,
}

/// A file that has several roles is given the first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Part of a library or a binary: the only kind that is mutated.
    Product,
    /// Only part of tests, examples and benches, or of a test-only module.
    Test,
    /// Only part of a build script.
    BuildScript,
    /// It does not parse, so nothing in it is mutated.
    Unparsed,
}

#[derive(Debug, thiserror::Error)]
pub enum ProjectError {
    #[error("cannot open {path}: {cause}\nName a project's folder or its Cargo.toml.")]
    Unreadable { path: Utf8PathBuf, cause: std::io::Error },
    #[error(
        "there is no Cargo.toml in {0} or in any folder above it\n\
         Run redden inside a Rust project, or name one with -d. \
         For other languages, run `cargo redden init`."
    )]
    NoManifest(Utf8PathBuf),
    #[error("cannot start cargo: {0}\nInstall Rust, and put cargo on the PATH.")]
    NoCargo(std::io::Error),
    #[error("[[suite]] number {number} in the settings: {cause}")]
    Suite { number: usize, cause: String },
    #[error(transparent)]
    Git(#[from] crate::GitError),
    #[error(transparent)]
    Mirror(#[from] crate::MirrorError),
    #[error(
        "cargo cannot read {manifest}: {message}\nCorrect it, so that `cargo metadata` succeeds."
    )]
    Manifest { manifest: Utf8PathBuf, message: String },
    #[error("no member of the workspace is called `{name}`\nChoose from: {}.", members.join(", "))]
    NoSuchPackage { name: String, members: Vec<String> },
}

impl Project {
    /// Opens the workspace that holds `path`, which is a manifest or any folder of a package.
    pub fn open(
        path: impl AsRef<Utf8Path>,
        parsed: &mut ParsedFiles,
    ) -> Result<Self, ProjectError> {
        let start = real(path.as_ref())?;
        let manifest = if start.is_dir() {
            let mut candidates = start.ancestors().map(|folder| folder.join("Cargo.toml"));
            let nearest = candidates.find(|manifest| manifest.is_file());
            nearest.ok_or(ProjectError::NoManifest(start))?
        } else {
            start
        };
        let metadata = packages::metadata(&manifest)?;
        let packages = packages::members(&metadata);
        let root = metadata.workspace_root;
        let (sources, findings) = modules::walk(&root, &packages, parsed);
        let origin = root.clone();
        let target_folder = metadata.target_directory;
        Ok(Self { root, origin, packages, sources, findings, target_folder, ..Self::default() })
    }

    /// A folder as a project with no packages and no Rust, for other languages.
    pub fn without_cargo(folder: impl AsRef<Utf8Path>) -> Result<Self, ProjectError> {
        let root = real(folder.as_ref())?;
        Ok(Self {
            origin: root.clone(),
            target_folder: root.join("target"),
            root,
            ..Self::default()
        })
    }

    /// The project in another folder, which holds another revision of it.
    pub(crate) fn reopen(&self, root: &Utf8Path) -> Result<Self, ProjectError> {
        let mut project = if root.join("Cargo.toml").is_file() {
            Self::open(root, &mut ParsedFiles::default())
        } else {
            Self::without_cargo(root)
        }?;
        project.origin.clone_from(&self.origin);
        project.confidential.clone_from(&self.confidential);
        project.own_neighbours.clone_from(&self.own_neighbours);
        project.add_suites(&self.suites).map(|()| project)
    }

    /// The text of a file that can have mutants.
    pub fn text_of(&self, file: &Utf8Path) -> Option<&str> {
        self.sources
            .get(file)
            .map(|source| &*source.text)
            .or_else(|| Some(&self.scripts.get(file)?.text))
    }

    pub fn package(&self, name: &str) -> Option<&Package> {
        self.packages.iter().find(|package| package.name == name)
    }

    /// The highest folder in which cargo behaves as in the user's, which is an absolute path. A
    /// package's folder counts, since resolver 1 gives the flags for features to that package alone.
    pub fn cargo_folder(&self, user_folder: Option<&Utf8Path>) -> Utf8PathBuf {
        let within = user_folder.and_then(|it| it.strip_prefix(&self.origin).ok());
        let matters = |folder: &&Utf8Path| {
            self.packages.iter().any(|package| package.folder == *folder)
                || FOLDER_SETTINGS.iter().any(|name| self.root.join(folder).join(name).exists())
        };
        let found = within.into_iter().flat_map(Utf8Path::ancestors).find(matters);
        crate::relative(&self.root, &self.root.join(found.unwrap_or("".into())))
    }

    /// The names of the workspace's `default-members`, if it has that key.
    pub fn default_members(&self) -> Option<BTreeSet<&str>> {
        let manifest: toml::Table =
            fs_err::read_to_string(self.root.join("Cargo.toml")).ok()?.parse().ok()?;
        let listed = manifest.get("workspace")?.get("default-members")?.as_array()?;
        let patterns = Vec::from_iter(
            listed
                .iter()
                .filter_map(|it| Some(crate::relative(&self.root, &self.root.join(it.as_str()?)))),
        );
        let is_listed = |package: &&Package| {
            let matches = |glob: globset::Glob| glob.compile_matcher().is_match(&package.folder);
            patterns.iter().any(|it| {
                *it == package.folder || globset::Glob::new(it.as_str()).is_ok_and(matches)
            })
        };
        Some(self.packages.iter().filter(is_listed).map(|package| &*package.name).collect())
    }

    /// The members that cargo would pick for these `-p` values and `--workspace`.
    ///
    /// A value is a name, `name@version` or a glob.
    pub fn select(
        &self,
        wanted: &[String],
        workspace: bool,
    ) -> Result<Vec<&Package>, ProjectError> {
        let is_known = |name: &str| self.packages.iter().any(|package| package.is_called(name));
        if let Some(name) = wanted.iter().find(|name| !is_known(name)) {
            let members = self.packages.iter().map(|package| package.name.clone()).collect();
            return Err(ProjectError::NoSuchPackage { name: name.clone(), members });
        }
        let is_picked = |package: &&Package| match wanted {
            _ if workspace => true,
            [] => package.is_default,
            _ => wanted.iter().any(|name| package.is_called(name)),
        };
        Ok(self.packages.iter().filter(is_picked).collect())
    }
}

impl Package {
    fn is_called(&self, wanted: &str) -> bool {
        let (name, version) = wanted.split_once('@').unwrap_or((wanted, &self.version));
        format!("{}.", self.version).starts_with(&format!("{version}."))
            && globset::Glob::new(name)
                .is_ok_and(|glob| glob.compile_matcher().is_match(&self.name))
    }
}

fn real(path: &Utf8Path) -> Result<Utf8PathBuf, ProjectError> {
    let path = if path == "" { ".".into() } else { path };
    path.canonicalize_utf8()
        .map_err(|cause| ProjectError::Unreadable { path: path.to_owned(), cause })
}
