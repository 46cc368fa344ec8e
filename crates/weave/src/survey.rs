//! What the plan of one file needs to know of all the others.

use redden_syntax::in_parallel;

use crate::File;
use crate::argument_marks::QuotingMacros;
use crate::definitions::Lexed;
use crate::items::ExportingMacros;
use crate::locations::{LocationReaders, Locations};

pub(crate) struct Survey {
    pub(crate) exporting_macros: ExportingMacros,
    pub(crate) quoting_macros: QuotingMacros,
    /// By file.
    pub(crate) locations: Vec<Locations>,
}

impl Survey {
    /// `tests` are the texts of files that hold only test code.
    pub(crate) fn of(files: &[File<'_>], tests: &[&str]) -> Self {
        let product = files.iter().map(|file| (file.text, Some(&*file.outline.test_only)));
        let texts = Vec::from_iter(product.chain(tests.iter().map(|&text| (text, None))));
        let has_readers = texts.iter().any(|(text, _)| LocationReaders::may_be_in(text));
        let lexed = in_parallel(&texts, |&(text, test_only)| {
            let is_needed = has_readers || text.contains("macro_rules");
            Lexed::new(if is_needed { text } else { "" }, test_only)
        });
        let definitions = Vec::from_iter(lexed.iter().flat_map(Lexed::definitions));
        let readers = LocationReaders::of(&lexed, &definitions);
        Self {
            exporting_macros: ExportingMacros::of(&definitions),
            quoting_macros: QuotingMacros::of(&definitions),
            locations: lexed[..files.len()].iter().map(|file| readers.in_file(file)).collect(),
        }
    }
}
