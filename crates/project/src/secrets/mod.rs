//! The values that must reach neither a message nor the cache.

mod find;
mod looks;

use std::collections::HashSet;
use std::io::{self, Read};
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

pub(crate) use self::find::of_project;
pub(crate) use self::looks::{is_code, is_named_for_secrets};
use self::looks::{is_distinctive, is_like_words};
use crate::search_file;

const MASK: &str = "***";
/// So many bytes in a row of a secret are masked wherever they stand. A test tool may shorten a
/// value or break its lines, and a mutant may drop or change a part of it.
const PIECE: usize = 8;
/// The same for a list of a secret's bytes as numbers, in which each byte takes about five.
const PIECE_OF_NUMBERS: usize = 5 * PIECE;

#[derive(Debug)]
struct Secret {
    name: String,
    value: String,
    /// Otherwise it is only a value among secrets, and may be the name of a model or a database.
    is_sure: bool,
}

/// Its clones share their data.
#[derive(Clone, Default)]
pub struct Secrets(Option<Arc<Searches>>);

struct Searches {
    /// The pieces of the distinctive values, in any letter case.
    pieces: AhoCorasick,
    /// The values that could be ordinary words, which are masked only where they stand alone.
    words: AhoCorasick,
    /// What shows that a file holds a secret.
    in_files: AhoCorasick,
}

impl std::fmt::Debug for Secrets {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Secrets(..)")
    }
}

impl Secrets {
    /// For what is printed where no project is at hand.
    pub fn of_environment() -> Self {
        Self::new(find::in_environment(), &[])
    }

    /// Whatever stands in one of the `published` texts is left as it is.
    fn new(mut found: Vec<Secret>, published: &[&str]) -> Self {
        found.retain(|secret| !published.iter().any(|text| text.contains(&secret.value)));
        if found.is_empty() {
            return Self(None);
        }
        let mut pieces = HashSet::new();
        let mut words = Vec::new();
        let mut in_files = Vec::new();
        for Secret { name, value, is_sure } in found {
            if is_distinctive(&value) {
                let own = pieces_of(&value).into_iter();
                pieces.extend(own.filter(|piece| is_sure || !is_like_words(piece)));
                pieces.insert(value.clone().into_bytes());
                // Cargo and JSON escape the ends of lines, so each line is looked for by itself.
                let lines = value.lines().filter(|it| is_distinctive(it) && !it.starts_with("---"));
                in_files.extend(lines.map(String::from));
            } else {
                // This is how rustc records a variable that the code has read.
                in_files.push(format!("{name}={value}"));
                words.push(value);
            }
        }
        let mut pieces = Vec::from_iter(pieces);
        let in_published = matcher(&pieces, true);
        let mut is_published = vec![false; pieces.len()];
        for hit in published.iter().flat_map(|text| in_published.find_overlapping_iter(*text)) {
            is_published[hit.pattern()] = true;
        }
        let mut is_published = is_published.into_iter();
        pieces.retain(|_| is_published.next() == Some(false));
        Self(Some(Arc::new(Searches {
            pieces: matcher(&pieces, true),
            words: matcher(&words, false),
            in_files: matcher(&in_files, false),
        })))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Whether any value could be an ordinary word, which a search of a program cannot tell from one.
    pub fn has_plain_words(&self) -> bool {
        self.0.as_ref().is_some_and(|searches| searches.words.patterns_len() > 0)
    }

    /// The text with `***` in place of each secret, and of each part of one.
    pub fn mask(&self, text: &str) -> String {
        let Some(searches) = &self.0 else { return text.into() };
        let mut is_secret = vec![false; text.len()];
        for hit in searches.pieces.find_overlapping_iter(text) {
            is_secret[hit.range()].fill(true);
        }
        let is_of_a_word = |it: char| it.is_alphanumeric() || it == '_';
        for hit in searches.words.find_overlapping_iter(text) {
            let stands_alone = !text[..hit.start()].ends_with(is_of_a_word)
                && !text[hit.end()..].starts_with(is_of_a_word);
            if stands_alone {
                is_secret[hit.range()].fill(true);
            }
        }
        let mut masked = String::with_capacity(text.len());
        let mut was_secret = false;
        for (at, character) in text.char_indices() {
            if !is_secret[at] {
                masked.push(character);
            } else if !was_secret {
                masked.push_str(MASK);
            }
            was_secret = is_secret[at];
        }
        masked
    }

    /// Whether a file holds a secret whole.
    pub fn is_in(&self, file: impl Read) -> io::Result<bool> {
        let Some(searches) = &self.0 else { return Ok(false) };
        let search = &searches.in_files;
        // The library's own search of a stream is many times slower than its search of a slice.
        search_file(file, search.max_pattern_len(), |part| search.is_match(part))
    }
}

fn matcher(patterns: &[impl AsRef<[u8]>], ignores_case: bool) -> AhoCorasick {
    let built = AhoCorasick::builder().ascii_case_insensitive(ignores_case).build(patterns);
    built.expect("the secrets are far too few to pass the library's limits")
}

/// The pieces of a value: as it is, as Rust prints its bytes, and as an HTTP login encodes it.
fn pieces_of(value: &str) -> Vec<Vec<u8>> {
    let bytes = value.as_bytes();
    let mut forms = vec![(value.to_owned(), PIECE), (format!("{bytes:?}"), PIECE_OF_NUMBERS)];
    // Base64 takes three bytes at a time, so a value has three forms by what comes before it.
    for skipped in 0..3 {
        forms.push((STANDARD_NO_PAD.encode(&bytes[skipped..]), PIECE));
    }
    let windows = forms.iter().flat_map(|(form, length)| form.as_bytes().windows(*length));
    windows.map(<[u8]>::to_vec).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOKEN: &str = "made-up-value-7431";

    fn secrets(value: &str, published: &[&str]) -> Secrets {
        let secret = Secret { name: "TOKEN".into(), value: value.into(), is_sure: true };
        Secrets::new(vec![secret], published)
    }

    #[test]
    fn a_secret_is_masked_whole_or_in_part_and_in_each_usual_form() {
        let secrets = secrets(TOKEN, &[]);
        assert_eq!(secrets.mask("é \"Bearer made-up-value-7431\" é"), "é \"Bearer ***\" é");
        assert_eq!(secrets.mask("'ade-up-va...lue-7431'"), "'***...***'");
        assert_eq!(secrets.mask("MADE-UP-VALUE-7431"), "***");
        assert_eq!(secrets.mask(&format!("{:?}", TOKEN.as_bytes())), "***");
        for user in ["a:", "ab:", "abc:"] {
            let masked = secrets.mask(&STANDARD_NO_PAD.encode(format!("{user}{TOKEN}")));
            assert!(masked.contains(MASK) && masked.len() < 16, "{masked}");
        }
    }

    #[test]
    fn a_password_that_is_a_word_is_masked_only_where_it_stands_alone() {
        let masked = secrets("postgres", &[]).mask("test_postgres_login: 'postgres'");
        assert_eq!(masked, "test_postgres_login: '***'");
    }

    #[test]
    fn the_words_of_a_value_that_may_be_no_secret_are_not_masked() {
        let value = "inventory_service_dev".into();
        let secrets = Secrets::new(vec![Secret { name: "DB".into(), value, is_sure: false }], &[]);
        let masked = secrets.mask("test_inventory_service_doubles: inventory_service_dev");
        assert_eq!(masked, "test_inventory_service_doubles: ***");
    }

    #[test]
    fn what_the_audited_code_spells_out_is_not_masked() {
        assert_eq!(secrets(TOKEN, &["f(\"made-up-value-7431\")"]).mask(TOKEN), TOKEN);
        let secrets = secrets("my-password-7431", &["fn password()"]);
        assert_eq!(secrets.mask("no password in my-password-7431"), "no password in ***");
    }

    #[test]
    fn a_secret_is_found_in_a_file_wherever_the_reading_breaks_it() {
        let is_in = |value, text: &str| secrets(value, &[]).is_in(text.as_bytes()).unwrap();
        let padding = "x".repeat((1 << 18) - 5);
        assert!(is_in(TOKEN, &format!("{padding}{TOKEN}")));
        assert!(!is_in(TOKEN, &padding));
        assert!(is_in("postgres", "# env-dep:TOKEN=postgres"));
        assert!(!is_in("postgres", "libpostgres.rlib"));
        assert!(is_in("MadeUpHorse", "\0MadeUpHorse\0"));
    }
}
