//! The report in the folder of results, which a workspace keeps from one command to the next.

use std::cell::RefCell;
use std::rc::Rc;

use camino::Utf8Path;
use redden_model::{Night, Report, Timings};

use crate::Error;
use crate::store::digest::digest;
use crate::store::results::{Results, StoredReport};

#[derive(Default)]
pub(super) struct LastReport {
    written: RefCell<Option<Written>>,
}

struct Written {
    report: Rc<Report>,
    /// Of the file's text. Another process may have replaced the file since.
    digest: String,
}

impl LastReport {
    /// Hands the report over, so that it can be changed. The file is parsed only if it is not the
    /// one that was last written here.
    pub(super) fn take(&self, folder: &Utf8Path) -> Result<Report, Error> {
        let stored = StoredReport::read(folder)?;
        match self.written.take() {
            Some(own) if own.digest == digest([&*stored.text]) => {
                Ok(Rc::unwrap_or_clone(own.report))
            }
            _ => stored.parse(),
        }
    }

    /// `None` if the folder has no report.
    pub(super) fn take_if_any(&self, folder: &Utf8Path) -> Result<Option<Report>, Error> {
        folder.join("report.json").exists().then(|| self.take(folder)).transpose()
    }

    /// Writes the report and its page. With no `timings`, the earlier ones stay.
    pub(super) fn write(
        &self,
        results: &Results,
        report: &Rc<Report>,
        nights: &[Night],
        timings: Option<Timings>,
    ) -> Result<(), Error> {
        // Making the page takes the most memory, so no other text is held meanwhile.
        let page = redden_report::page(report, nights);
        let json = report.to_json();
        let written = Written { report: Rc::clone(report), digest: digest([&*json]) };
        let mut files = vec![("report.json".into(), json), ("index.html".into(), page)];
        if let Some(timings) = timings {
            let text = serde_json::to_string_pretty(&timings).expect("every key is a string");
            files.push(("timings.json".into(), text + "\n"));
        }
        results.write(files)?;
        self.written.replace(Some(written));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_is_kept_until_another_process_replaces_it() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = Utf8Path::from_path(scratch.path()).unwrap();
        let results = Results::create(folder.to_owned()).unwrap();
        // A lead with no table of old code is read back as a note, so it shows which was given.
        let own = Rc::new(Report { lead: Some("Kept.".into()), ..Report::default() });
        let last = LastReport::default();
        assert_eq!(last.take_if_any(folder).unwrap(), None);
        last.write(&results, &own, &[], None).unwrap();
        assert_eq!(last.take(folder).unwrap(), *own);

        last.write(&results, &own, &[], None).unwrap();
        let other = Rc::new(Report { command: "verify".into(), ..Report::default() });
        LastReport::default().write(&results, &other, &[], None).unwrap();
        assert_eq!(last.take(folder).unwrap(), *other);
    }
}
