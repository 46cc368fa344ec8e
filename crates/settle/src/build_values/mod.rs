//! Values that a build takes from its machine: variables, files that git ignores, and all that a
//! build script passes on.
//!
//! The compiler lists what it has read, but a call that uses such a value reads nothing. So in the
//! copies on which a driver runs, each function that may hold one starts with a mark, which tells the
//! driver as a read would. The source decides only where marks go, and errs towards more of them.

mod items;
mod spread;

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use proc_macro2::TokenStream;
use redden_project::{Project, Role};
use redden_runner::{CompilerInputs, LentCopy};
use redden_syntax::{Edition, on_big_stack};
use redden_weave::RUNTIME_CRATE;

use self::spread::{Origins, Scope, Spread};
use crate::{Result, ignored};

pub(crate) struct BuildValues {
    /// Ends at the functions, since a mark shows whether one is called.
    spread: Spread,
    /// Goes on to their callers, into which the compiler may inline them.
    spread_to_callers: Spread,
    /// The Rust files of the project that go into its libraries and binaries.
    modules: BTreeSet<Utf8PathBuf>,
    /// The project's Rust files that git ignores.
    ignored: BTreeSet<Utf8PathBuf>,
    /// Whether the libraries declare a static that a call could change.
    pub(crate) declares_state: bool,
    /// What the compiler has read for no code that can be marked. Any result may rest on it.
    pub(crate) untraced: Option<String>,
}

/// A file that the compiler has read.
struct Input {
    /// In the project's own tree, if it is of the project, with every link followed.
    real_path: Utf8PathBuf,
    /// From the project's root, if it is in the project.
    name: Option<Utf8PathBuf>,
    file_name: String,
    text: String,
    /// It is a file of the project that a build script may have written.
    is_written: bool,
}

impl Input {
    fn read(project: &Project, copy_root: &Utf8Path, path: &Utf8Path) -> Self {
        let in_copy = real(path);
        let name = in_copy.strip_prefix(copy_root).ok().map(Utf8Path::to_owned);
        let file_name = path.file_name().unwrap_or_default().to_owned();
        let bytes = std::fs::read(path).ok();
        let differs = |name: &Utf8PathBuf| std::fs::read(project.root.join(name)).ok() != bytes;
        // The user's own build may have left the same bytes in their tree.
        let is_named_by_script = !file_name.ends_with(".rs")
            && project.sources.values().any(|source| {
                source.role == Role::BuildScript && source.text.contains(&format!("{file_name}\""))
            });
        Self {
            is_written: name.as_ref().is_some_and(|it| is_named_by_script || differs(it)),
            real_path: name.as_ref().map_or(in_copy.clone(), |it| real(&project.root.join(it))),
            name,
            file_name,
            text: bytes.and_then(|it| String::from_utf8(it).ok()).unwrap_or_default(),
        }
    }

    fn is_rust(&self) -> bool {
        self.file_name.ends_with(".rs")
    }
}

impl BuildValues {
    /// `inputs` are of a build in the copy that has this root.
    pub(crate) fn find(project: &Project, copy_root: &Utf8Path, inputs: &CompilerInputs) -> Self {
        let files =
            Vec::from_iter(inputs.files.iter().map(|path| Input::read(project, copy_root, path)));
        let shared = shared_files(project, copy_root, inputs, &files);
        let is_private = |file: &&Input| !shared.contains(&file.real_path);
        let (private, others): (Vec<_>, Vec<_>) = files.iter().partition(is_private);
        let is_ignored = |name: &&Utf8PathBuf| !shared.contains(&real(&project.root.join(name)));
        let modules = files.iter().filter(|it| it.is_rust()).filter_map(|it| it.name.clone());
        let modules = BTreeSet::from_iter(modules);
        let ignored = project.sources.keys().chain(&modules).filter(is_ignored).cloned().collect();
        on_big_stack(|| {
            let origins = Origins {
                variables: inputs.variables.clone(),
                set_by_scripts: inputs.set_by_scripts.clone(),
                private_files: private.iter().map(|it| it.file_name.clone()).collect(),
                shared_files: others.iter().map(|it| it.file_name.clone()).collect(),
                proc_macros: proc_macros(inputs),
            };
            let mut untraced = None;
            let mut code = Vec::new();
            for file in &files {
                // The next build would write over a mark.
                let can_mark = file.name.is_some() && file.is_rust() && !file.is_written;
                let scope = Scope { is_affected: is_private(&file), can_mark, is_function: false };
                match tokens(&file.text) {
                    Some(tokens) => code.push((tokens, scope)),
                    None if file.is_rust() => untraced = Some(format!("`{}`", file.file_name)),
                    None => {}
                }
            }
            let untraced = untraced.or_else(|| origins.unnamed_in(&code));
            let declares_state = code.iter().any(|(it, _)| items::declares_state(it.clone()));
            let spread = Spread::over(origins.clone(), &code);
            for (_, scope) in &mut code {
                scope.can_mark = false;
            }
            Self {
                spread,
                spread_to_callers: Spread::over(origins, &code),
                modules,
                ignored,
                declares_state,
                untraced,
            }
        })
    }

    pub(crate) fn is_ignored(&self, file: &Utf8Path) -> bool {
        self.ignored.contains(file)
    }

    /// Whether this code, or anything that it names, may compile otherwise on another machine.
    pub(crate) fn may_shape(&self, code: &str) -> bool {
        self.untraced.is_some()
            || on_big_stack(|| {
                tokens(code)
                    .is_some_and(|it| self.spread_to_callers.is_affected(&Vec::from_iter(it)))
            })
    }

    /// The text with a mark in each function that may hold such a value. No line moves.
    pub(crate) fn marked(&self, text: &str, is_ignored: bool) -> String {
        let scope = Scope { is_affected: is_ignored, can_mark: true, is_function: false };
        let places = on_big_stack(|| self.spread.places(tokens(text).unwrap_or_default(), scope));
        let mark = format!(
            "{{ extern crate {RUNTIME_CRATE} as runtime; runtime::outside::Outside::Build.record(); }}"
        );
        let mut marked = text.to_owned();
        for place in places.into_iter().rev() {
            marked.insert_str(place, &mark);
        }
        marked
    }

    /// Marks the libraries of a copy as they are now. Gives the files that this changes, as they were.
    pub(crate) fn mark(&self, copy: &LentCopy<'_>) -> Result<Vec<(&Utf8Path, String)>> {
        let mut changed = Vec::new();
        for file in &self.modules {
            // What a build script writes into the tree need not be in every copy.
            let Ok(text) = std::fs::read_to_string(copy.root().join(file)) else { continue };
            let marked = self.marked(&text, self.is_ignored(file));
            if marked != text {
                copy.write(file, &marked)?;
                changed.push((file.as_path(), text));
            }
        }
        Ok(changed)
    }
}

fn real(path: &Utf8Path) -> Utf8PathBuf {
    path.canonicalize_utf8().unwrap_or_else(|_| path.to_owned())
}

fn tokens(text: &str) -> Option<TokenStream> {
    redden_syntax::parse_fragment(text, Edition::E2021).ok()
}

/// The real paths of the inputs and the sources that every checkout has.
fn shared_files(
    project: &Project,
    copy_root: &Utf8Path,
    inputs: &CompilerInputs,
    files: &[Input],
) -> BTreeSet<Utf8PathBuf> {
    let sources = project.sources.keys().map(|name| real(&project.root.join(name)));
    let mut paths = BTreeSet::from_iter(files.iter().map(|it| it.real_path.clone()).chain(sources));
    for written in files.iter().filter(|it| it.is_written) {
        paths.remove(&written.real_path);
    }
    let neighbours =
        inputs.packages.iter().map(|it| real(it)).filter(|it| !it.starts_with(copy_root));
    let folders = [real(&project.root)].into_iter().chain(neighbours);
    let not_ignored = folders.flat_map(|folder| ignored::not_ignored(&folder, &paths));
    // The cache may lie in the repository, as it often does in CI.
    let built = real(&inputs.target_folder);
    not_ignored.filter(|path| !path.starts_with(&built)).collect()
}

/// The names of the proc macros that are called like functions.
fn proc_macros(inputs: &CompilerInputs) -> BTreeSet<String> {
    let texts = inputs.proc_macro_files.iter().filter_map(|it| std::fs::read_to_string(it).ok());
    let declaring = texts.filter(|text| text.contains("proc_macro]"));
    let items = declaring.filter_map(|text| tokens(&text)).flat_map(items::split);
    items.filter(|it| it.has_attribute("proc_macro")).filter_map(|it| it.name()).collect()
}
