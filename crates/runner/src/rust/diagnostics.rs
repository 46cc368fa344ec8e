//! From rustc's messages to the errors of a build.

use camino::Utf8Path;
use cargo_metadata::diagnostic::{Diagnostic as Said, DiagnosticLevel, DiagnosticSpan};
use redden_model::Span;
use redden_project::Project;
use redden_weave::{Diagnostic, LONG_EVALUATION, Place, UNREACHABLE_PUB, VARIANTS_MARK};

use super::cargo::{Failure, in_project};
use crate::sandbox::End;

pub(super) struct Diagnostics<'a> {
    project: &'a Project,
    /// The project's root in the copy.
    root: &'a Utf8Path,
    errors: Vec<Diagnostic>,
    pub(super) slow_constant: Option<Diagnostic>,
    pub(super) variant_warnings: Vec<Diagnostic>,
    shown: Vec<String>,
}

impl<'a> Diagnostics<'a> {
    pub(super) fn new(project: &'a Project, root: &'a Utf8Path) -> Self {
        Self {
            project,
            root,
            errors: Vec::new(),
            slow_constant: None,
            variant_warnings: Vec::new(),
            shown: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, said: Said) {
        if is_error(&said) {
            let error = diagnostic(&said, self.root);
            let message = self.project.secrets().mask(&error.message);
            self.errors.push(Diagnostic { message, ..error });
            self.shown.extend(said.rendered.filter(|text| !self.shown.contains(text)));
        } else if is_instantiation(&said) {
            let call = diagnostic(&said, self.root).places;
            let is_placed = |error: &Diagnostic| {
                error.places.iter().any(|it| self.project.sources.contains_key(&it.file))
            };
            for error in self.errors.iter_mut().filter(|error| !is_placed(error)) {
                error.places.extend(call.clone());
            }
        } else if is_variant_warning(&said) {
            self.variant_warnings.push(diagnostic(&said, self.root));
        } else if is_slow_constant(&said) {
            self.slow_constant.get_or_insert(diagnostic(&said, self.root));
        }
    }

    /// For what cargo says itself.
    pub(super) fn add_line(&mut self, line: String) {
        self.shown.push(line);
    }

    pub(super) fn shown(&self) -> String {
        let shown = self.shown.join("\n").replace(self.root.as_str(), self.project.origin.as_str());
        self.project.secrets().mask(&shown)
    }

    pub(super) fn into_failure(self, end: End) -> Failure {
        Failure {
            end,
            shown: self.shown(),
            errors: self.errors,
            slow_constant: self.slow_constant,
            rustc_calls: Vec::new(),
        }
    }
}

fn is_error(said: &Said) -> bool {
    matches!(said.level, DiagnosticLevel::Error | DiagnosticLevel::Ice)
        && !said.message.starts_with("aborting due to")
}

/// An error in another crate's generic code points there. This note follows it, and names the call.
fn is_instantiation(said: &Said) -> bool {
    said.message.starts_with("the above error was encountered while instantiating")
}

fn is_variant_warning(said: &Said) -> bool {
    let code = said.code.as_ref().map_or("", |it| &it.code);
    code == UNREACHABLE_PUB || code == "deprecated" && said.message.contains(VARIANTS_MARK)
}

/// Where the lint is allowed, rustc still warns after twice as many steps, with no code.
fn is_slow_constant(said: &Said) -> bool {
    said.code.as_ref().is_some_and(|it| it.code == LONG_EVALUATION)
        || said.message == "constant evaluation is taking a long time"
}

fn diagnostic(said: &Said, root: &Utf8Path) -> Diagnostic {
    let chain = |span: &DiagnosticSpan| {
        let calls =
            std::iter::successors(Some(span), |span| span.expansion.as_ref().map(|it| &it.span));
        Vec::from_iter(calls.map(|span| Place {
            file: in_project(root, &span.file_name),
            span: Span::new(span.byte_start as usize, span.byte_end as usize),
        }))
    };
    let primary = said.spans.iter().position(|span| span.is_primary);
    let labels =
        said.spans.iter().enumerate().filter(|&(at, _)| Some(at) != primary).map(|(_, span)| span);
    // Only its help names the constant that is slow.
    let is_note = |note: &&Said| note.level == DiagnosticLevel::Note || is_slow_constant(said);
    let notes = said.children.iter().filter(is_note);
    Diagnostic {
        places: primary.map(|at| chain(&said.spans[at])).unwrap_or_default(),
        code: said.code.as_ref().map(|code| code.code.clone()).unwrap_or_default(),
        message: said.message.replace(&format!("{root}/"), ""),
        related: labels.chain(notes.flat_map(|note| &note.spans)).flat_map(chain).collect(),
    }
}
