//! Small pieces of the sentences and tables that the gates write.

use redden_model::{Finding, JudgedMutant, Mutant, Severity};

/// A rule that fired, before its place and its sentences are known.
pub(crate) struct Rule {
    pub(crate) name: &'static str,
    pub(crate) impact: &'static str,
}

/// What a finding is about.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    /// The symbol, test, file or id.
    pub(crate) reference: &'a str,
    pub(crate) location: &'a str,
}

impl Rule {
    pub(crate) fn finding(
        &self,
        severity: Severity,
        subject: Subject<'_>,
        message: String,
        remedy: impl Into<String>,
    ) -> Finding {
        let rule = self.name.into();
        let impact = self.impact.into();
        Finding {
            severity,
            rule,
            reference: subject.reference.into(),
            location: subject.location.into(),
            message,
            impact,
            remedy: remedy.into(),
        }
    }
}

/// A finding is a blocker where the code carries an invariant.
pub(crate) fn severity(is_marked: bool) -> Severity {
    if is_marked { Severity::Blocker } else { Severity::Major }
}

/// Ends a sentence, unless it is a question.
pub(crate) fn sentence(text: String) -> String {
    if text.ends_with('?') { text } else { text + "." }
}

pub(crate) fn place(mutant: &Mutant) -> String {
    format!("{}:{}", mutant.file, mutant.line)
}

/// Such as `src/a.rs:8:7: replace > with >= in confirm [3fa9..]`.
pub(crate) fn cited(JudgedMutant { mutant, .. }: &JudgedMutant) -> String {
    format!("{} [{}]", mutant.name, mutant.id)
}

/// The first few, and how many more there are.
pub(crate) fn some_of<T: ToString>(all: impl IntoIterator<Item = T>, separator: &str) -> String {
    const SHOWN: usize = 3;
    let mut words: Vec<_> = all.into_iter().map(|it| it.to_string()).collect();
    if words.len() > SHOWN + 1 {
        let more = words.split_off(SHOWN).len();
        words.push(format!("and {more} more"));
    }
    words.join(separator)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_cut_only_if_that_saves_something() {
        let lists = [4, 5, 6].map(|length| some_of(0..length, " "));
        assert_eq!(lists, ["0 1 2 3", "0 1 2 and 2 more", "0 1 2 and 3 more"]);
    }

    #[test]
    fn a_question_gets_no_full_stop() {
        assert_eq!(["a?", "a? b"].map(|it| sentence(it.into())), ["a?", "a? b."]);
    }
}
