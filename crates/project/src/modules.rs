//! Finds each target's files by following `mod` and `include!` as rustc does.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{Finding, Severity, Span};
use redden_syntax::{Cfg, Link, LinkTarget, Module, Outline, SyntaxError};

use crate::parsed_files::{ParsedFile, ParsedFiles};
use crate::paths::relative;
use crate::{Package, Project, Role, Source, Target, TargetKind};

/// One way in which a file comes to be compiled.
#[derive(Clone)]
struct Route<'a> {
    package: &'a Package,
    target: &'a Target,
    role: Role,
    /// Absolute, and spelled as rustc would open it.
    file: Utf8PathBuf,
    /// For `a.rs` as against `a/mod.rs`: its modules are in the folder of this name.
    subfolder: Option<String>,
    cfg: Option<Cfg>,
    /// The real paths of the files that lead here.
    trail: Vec<Utf8PathBuf>,
}

/// A file, however many names and routes it has.
struct Found<'a> {
    text: String,
    outline: Result<Outline, SyntaxError>,
    routes: Vec<Route<'a>>,
}

/// One file's macro may declare the modules of another, so the walk is made again until it finds no
/// more links.
pub(crate) fn walk(
    root: &Utf8Path,
    packages: &[Package],
    parsed: &mut ParsedFiles,
) -> (BTreeMap<Utf8PathBuf, Source>, Vec<Finding>) {
    let mut completed = BTreeMap::new();
    loop {
        let (mut sources, mut findings) = follow_links(root, packages, parsed, &completed);
        let mut has_grown = false;
        for (file, outline) in crate::macros::complete_outlines(&mut sources) {
            let Ok(real) = root.join(file).canonicalize_utf8() else { continue };
            let links = outline.links.len();
            has_grown |= completed.insert(real, outline).is_none_or(|it| it.links.len() < links);
        }
        if !has_grown {
            findings.extend(crate::unlinked::findings(root, &sources));
            return (sources, findings);
        }
    }
}

/// `completed` has, by real path, the outlines that were made with the macros of other files.
fn follow_links(
    root: &Utf8Path,
    packages: &[Package],
    parsed: &mut ParsedFiles,
    completed: &BTreeMap<Utf8PathBuf, Outline>,
) -> (BTreeMap<Utf8PathBuf, Source>, Vec<Finding>) {
    let mut found: BTreeMap<Utf8PathBuf, Found<'_>> = BTreeMap::new();
    let mut wave = Vec::new();
    for package in packages {
        wave.extend(package.targets.iter().map(|target| Route::to_root(root, package, target)));
    }
    while !wave.is_empty() {
        let locate = |route| Some((Route::real_path(&route)?, route));
        let arrivals: Vec<_> = wave.drain(..).filter_map(locate).collect();
        let mut seen = BTreeSet::new();
        let mut is_new = |real| !found.contains_key(real) && seen.insert(real);
        let new = arrivals.iter().map(|(real, route)| (real, route.target.edition));
        let new: Vec<_> = new.filter(|(real, _)| is_new(*real)).collect();
        for (&(real, _), ParsedFile { text, outline, .. }) in new.iter().zip(parsed.read(&new)) {
            let outline = completed.get(real).cloned().map_or(outline, Ok);
            found.insert(real.clone(), Found { text, outline, routes: Vec::new() });
        }
        for (real, mut route) in arrivals {
            let file = found.get_mut(&real).expect("each arrival was read");
            if !file.routes.iter().any(|known| known.adds_nothing(&route)) {
                route.trail.push(real);
                wave.extend(file.outline.iter().flat_map(|outline| route.onward(root, outline)));
                file.routes.push(route);
            }
        }
    }
    let mut findings = Vec::new();
    let sources = found.into_iter().map(|(real, file)| file.source(root, &real, &mut findings));
    (sources.collect(), findings)
}

impl Project {
    /// The files that some links of `file` lead to, and those that these lead to in turn.
    pub fn files_under(&self, file: &Utf8Path, links: &[Link]) -> BTreeSet<Utf8PathBuf> {
        let mut found = BTreeSet::new();
        let mut open = Vec::from_iter(links.iter().map(|link| (file.to_owned(), link)));
        while let Some((file, link)) = open.pop() {
            for inner in self.linked_files(&file, link) {
                if found.insert(inner.clone()) {
                    let links = &self.sources[&inner].outline.links;
                    open.extend(links.iter().map(|link| (inner.clone(), link)));
                }
            }
        }
        found
    }

    fn linked_files(&self, file: &Utf8Path, link: &Link) -> Vec<Utf8PathBuf> {
        let source = self.sources.get(file);
        let package = source.and_then(|source| self.package(&source.package));
        let Some((package, target)) = package.and_then(|it| Some((it, it.targets.first()?))) else {
            return Vec::new();
        };
        let known_files = |subfolder: Option<&str>| {
            let file = self.root.join(file);
            let subfolder = subfolder.map(str::to_owned);
            let route = Route { file, subfolder, ..Route::to_root(&self.root, package, target) };
            let places = route.places(&self.root, link).into_iter();
            let files = places.map(|place| relative(&self.root, &place.path));
            Vec::from_iter(files.filter(|file| self.sources.contains_key(file)))
        };
        // The modules of `a.rs` are in `a/`, unless it is a root, a `mod.rs` or named by `#[path]`.
        let in_subfolder = known_files(file.file_stem());
        if in_subfolder.is_empty() { known_files(None) } else { in_subfolder }
    }
}

impl<'a> Route<'a> {
    fn to_root(root: &Utf8Path, package: &'a Package, target: &'a Target) -> Self {
        let role = match target.kind {
            TargetKind::Lib | TargetKind::ProcMacro | TargetKind::Bin => Role::Product,
            TargetKind::Test | TargetKind::Example | TargetKind::Bench => Role::Test,
            TargetKind::BuildScript => Role::BuildScript,
        };
        let file = root.join(&target.root_file);
        Self { package, target, role, file, subfolder: None, cfg: None, trail: Vec::new() }
    }

    /// `None` for a file that includes itself, or is missing: its cfg is off, or rustc will say so.
    fn real_path(&self) -> Option<Utf8PathBuf> {
        let real = self.file.canonicalize_utf8().ok()?;
        (real.is_file() && !self.trail.contains(&real)).then_some(real)
    }

    fn adds_nothing(&self, other: &Self) -> bool {
        (&self.target.root_file, self.role, &self.subfolder, &self.cfg)
            == (&other.target.root_file, other.role, &other.subfolder, &other.cfg)
    }

    fn onward(&self, root: &Utf8Path, outline: &Outline) -> Vec<Self> {
        let mut routes = Vec::new();
        for link in &outline.links {
            let is_test = self.role == Role::Product && outline.is_test_only(link.span);
            let at_link = self.cfg.iter().cloned().chain(outline.condition_at(link.span));
            routes.extend(self.places(root, link).into_iter().map(|place| Self {
                role: if is_test { Role::Test } else { self.role },
                file: place.path,
                subfolder: place.subfolder,
                cfg: Cfg::all(at_link.clone().chain(place.cfgs)),
                ..self.clone()
            }));
        }
        routes
    }

    /// The files that a link can mean.
    fn places(&self, root: &Utf8Path, link: &Link) -> Vec<Place> {
        let folder = self.file.parent().unwrap_or(root);
        let module = match &link.target {
            LinkTarget::Module(module) => module,
            LinkTarget::Include(path) => return vec![Place::at(folder.join(path))],
            LinkTarget::IncludeFromPackage(path) => {
                return vec![Place::at(root.join(&self.package.folder).join(path))];
            }
        };
        let subfolder = self.subfolder.clone();
        let mut places = vec![Place { subfolder, ..Place::at(folder.to_owned()) }];
        for inline in &link.within {
            places = places.iter().flat_map(|place| place.enter(inline, Place::at)).collect();
        }
        let by_name = |stem: Utf8PathBuf| match Utf8PathBuf::from(format!("{stem}.rs")) {
            file if file.is_file() => {
                Place { subfolder: Some(module.name.clone()), ..Place::at(file) }
            }
            _ => Place::at(stem.join("mod.rs")),
        };
        places.iter().flat_map(|place| place.enter(module, by_name)).collect()
    }
}

/// Where a module is, and under which conditions.
struct Place {
    path: Utf8PathBuf,
    subfolder: Option<String>,
    cfgs: Vec<Cfg>,
}

impl Place {
    fn at(path: Utf8PathBuf) -> Self {
        Self { path, subfolder: None, cfgs: Vec::new() }
    }

    fn enter(&self, module: &Module, by_name: impl Fn(Utf8PathBuf) -> Self) -> Vec<Self> {
        let choice = |(path, cfg): &(Option<String>, Option<Cfg>)| {
            let subfolder = self.subfolder.as_deref().unwrap_or("");
            let place = match path {
                Some(path) => Self::at(self.path.join(path)),
                None => by_name(self.path.join(subfolder).join(&module.name)),
            };
            Self { cfgs: self.cfgs.iter().chain(cfg).cloned().collect(), ..place }
        };
        module.paths.iter().map(choice).collect()
    }
}

impl Found<'_> {
    fn source(
        self,
        root: &Utf8Path,
        real: &Utf8Path,
        findings: &mut Vec<Finding>,
    ) -> (Utf8PathBuf, Source) {
        let first = self.routes.iter().min_by_key(|route| route.role).expect("a route led here");
        let mut name = relative(root, &first.file);
        if !root.join(&name).canonicalize_utf8().is_ok_and(|path| path == real) {
            // A `..` after a symbolic link does not undo it.
            name = relative(root, real);
        }
        let whole = Span::new(0, self.text.len());
        let (role, mut outline) = match self.outline {
            // The file opens with `#![cfg(test)]` or the like.
            Ok(outline) if first.role == Role::Product && outline.test_only.contains(&whole) => {
                (Role::Test, outline)
            }
            Ok(outline) => (first.role, outline),
            Err(error) => {
                findings.push(unparsed(&name, &error, first.role));
                (Role::Unparsed, Outline::default())
            }
        };
        let cfgs: Option<Vec<Cfg>> = self.routes.iter().map(|route| route.cfg.clone()).collect();
        if role != Role::Unparsed
            && let Some(mut cfgs) = cfgs
        {
            cfgs.dedup();
            let cfg = if cfgs.len() == 1 { cfgs.remove(0) } else { Cfg::Any(cfgs) };
            outline.conditional.insert(0, (whole, cfg));
        }
        let packages = self.routes.iter().map(|route| route.package);
        let testers: BTreeSet<_> = packages.flat_map(|package| &package.tested_by).collect();
        let runs_early = |route: &Route<'_>| {
            route.role == Role::BuildScript
                || route.role == Role::Product && route.package.runs_at_build_time
        };
        let source = Source {
            text: self.text,
            package: first.package.name.clone(),
            edition: first.target.edition,
            role,
            outline,
            roots: self.routes.iter().map(|route| route.target.root_file.clone()).collect(),
            tested_by: testers.into_iter().cloned().collect(),
            runs_at_build_time: self.routes.iter().any(runs_early),
        };
        (name, source)
    }
}

fn unparsed(name: &Utf8Path, error: &SyntaxError, role: Role) -> Finding {
    Finding {
        severity: if role == Role::Product { Severity::Major } else { Severity::Minor },
        rule: "file-unparsed".into(),
        reference: name.to_string(),
        location: format!("{name}:{}", error.line),
        message: format!("{name} cannot be read as Rust: {}", error.message),
        impact: "Nothing is mutated in it, or in the modules that it declares.".into(),
        remedy: "Make it valid Rust in UTF-8; if it is past a limit, split it up.".into(),
    }
}
