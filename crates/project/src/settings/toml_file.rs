//! Reads any of redden's TOML files, and words its mistakes.

use std::io::Read;

use camino::Utf8Path;
use redden_model::Lines;
use serde::de::DeserializeOwned;

const MOST_MIB: u64 = 16;
const MOST_QUOTED_CHARS: usize = 80;

#[derive(Debug, thiserror::Error)]
#[error("{place}: {message}")]
pub struct TomlError {
    /// The file, and the line if it is known.
    pub(super) place: String,
    pub(crate) message: String,
}

pub fn read_toml<T: DeserializeOwned>(path: &Utf8Path) -> Result<T, TomlError> {
    parse_toml(path, &read_text(path)?)
}

/// Reads a file that the user wrote, within the limit on size.
pub fn read_text(path: &Utf8Path) -> Result<String, TomlError> {
    let refuse = |message: String| TomlError { place: path.to_string(), message };
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take((MOST_MIB << 20) + 1).read_to_end(&mut bytes))
        .map_err(|error| refuse(format!("cannot be read: {error}")))?;
    if bytes.len() as u64 > MOST_MIB << 20 {
        return Err(refuse(format!("larger than the limit of {MOST_MIB} MiB")));
    }
    String::from_utf8(bytes).map_err(|_| refuse("not UTF-8; save it as UTF-8".into()))
}

/// `path` only names the text in a message.
pub fn parse_toml<T: DeserializeOwned>(path: &Utf8Path, text: &str) -> Result<T, TomlError> {
    toml::from_str(text).map_err(|error| {
        let line = error.span().map(|span| Lines::new(text).line(span.start));
        let written = line.and_then(|line| text.lines().nth(line - 1));
        let message = reword_unknown(error.message()).unwrap_or_else(|| match written {
            Some(written) => {
                let quoted: String = written.trim().chars().take(MOST_QUOTED_CHARS).collect();
                format!("{}, in `{quoted}`", error.message())
            }
            None => error.message().to_owned(),
        });
        let place = line.map_or_else(|| path.to_string(), |line| format!("{path}:{line}"));
        TomlError { place, message }
    })
}

/// Reads a flag's value as the setting of the same name would be read.
pub fn parse_word<T: DeserializeOwned>(word: &str) -> Result<T, String> {
    let parsed = toml::Value::String(word.to_lowercase()).try_into();
    parsed.map_err(|error: toml::de::Error| {
        reword_unknown(error.message()).unwrap_or_else(|| error.to_string())
    })
}

/// serde lists every known word; the nearest one helps more.
pub(super) fn reword_unknown(message: &str) -> Option<String> {
    let (what, rest) = [("key", "unknown field `"), ("value", "unknown variant `")]
        .into_iter()
        .find_map(|(what, opening)| Some((what, message.strip_prefix(opening)?)))?;
    let (word, expected) = rest.rsplit_once("`, expected ")?;
    let hint = did_you_mean(word, expected.split('`').skip(1).step_by(2));
    Some(match hint.is_empty() {
        true => format!("unknown {what} `{word}`; expected {expected}"),
        false => format!("unknown {what} `{word}`{hint}"),
    })
}

/// The end of a message: "; did you mean `x`?", or nothing if no known word is near.
pub fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let word = word.to_lowercase();
    known
        .into_iter()
        .map(|known| (strsim::jaro_winkler(&word, &known.to_lowercase()), known))
        .filter(|(likeness, _)| *likeness > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or_else(String::new, |(_, near)| format!("; did you mean `{near}`?"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_near_word_is_suggested() {
        let known = ["seed", "sample", "budget"];
        assert_eq!(did_you_mean("SAMPEL", known), "; did you mean `sample`?");
        assert_eq!(did_you_mean("colour", known), "");
    }

    #[test]
    fn a_file_that_is_too_large_or_not_utf8_is_refused_by_name() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let path = Utf8Path::from_path(file.path()).unwrap();
        let refusal = || read_toml::<toml::Table>(path).unwrap_err().to_string();
        fs_err::write(path, b"\xff\xfea\0").unwrap();
        assert_eq!(refusal(), format!("{path}: not UTF-8; save it as UTF-8"));
        file.as_file().set_len((16 << 20) + 1).unwrap();
        assert_eq!(refusal(), format!("{path}: larger than the limit of 16 MiB"));
    }
}
