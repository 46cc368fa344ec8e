//! Makes the user's text safe and short enough to show.

use redden_model::{Finding, Table};

/// Replaces whatever could steer a terminal or reorder text. Line breaks and tabs stay, and CRLF
/// becomes LF.
pub fn visible(text: &str) -> String {
    text.replace("\r\n", "\n").chars().map(picture).collect()
}

/// A stand-in of one character, so that columns do not move.
pub(crate) fn picture(c: char) -> char {
    match c {
        '\n' | '\t' => c,
        '\0'..='\x1f' => char::from_u32(0x2400 + u32::from(c)).expect("a control picture"),
        '\x7f'..='\u{9f}'
        | '\u{2028}'..='\u{202e}'
        | '\u{2066}'..='\u{2069}'
        | '\u{fffe}'
        | '\u{ffff}' => char::REPLACEMENT_CHARACTER,
        _ => c,
    }
}

/// [`visible`] text on one line, with runs of white space closed up.
pub(crate) fn one_line(text: &str) -> String {
    let text = visible(text);
    let words: Vec<_> = text.split_ascii_whitespace().collect();
    words.join(" ")
}

/// [`one_line`] as the content of an element of HTML or SVG.
pub(crate) fn markup(text: &str) -> String {
    one_line(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// At most `limit` characters, the last of them `…` if any were dropped.
pub(crate) fn clip(text: &str, limit: usize) -> String {
    match text.chars().nth(limit) {
        Some(_) => text.chars().take(limit - 1).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

/// Code quoted within a sentence.
pub(crate) fn quoted(code: &str) -> String {
    code_span(&clip(&one_line(code), 80))
}

/// One line of text as a Markdown code span, whatever backticks it holds.
pub(crate) fn code_span(code: &str) -> String {
    match longest_backtick_run(code) {
        0 => format!("`{code}`"),
        run => format!("{0} {code} {0}", "`".repeat(run + 1)),
    }
}

pub(crate) fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// A table for formats that have none: its title, then a line for each row.
pub(crate) fn table_lines(table: &Table) -> Vec<String> {
    let rows = std::iter::once(&table.columns).chain(&table.rows);
    let lines = std::iter::once(table.title.clone()).chain(rows.map(|row| row.join(" | ")));
    lines.map(|line| one_line(&line)).collect()
}

/// All that a finding says, on one line.
pub(crate) fn finding_line(finding: &Finding) -> String {
    let Finding { reference, message, impact, remedy, .. } = finding;
    one_line(&format!("{reference}: {message} Impact: {impact} Remedy: {remedy}"))
}

/// JSON on one line. What JSON allows raw, yet a page or a terminal would act on, is escaped too.
pub(crate) fn json_line(value: &impl serde::Serialize) -> String {
    let mut json = Vec::new();
    let mut serializer = serde_json::Serializer::with_formatter(&mut json, SafeStrings);
    value.serialize(&mut serializer).expect("every key is a string");
    json.push(b'\n');
    String::from_utf8(json).expect("JSON is text")
}

/// Escapes as it writes, since a second copy of a large page would be an audit's peak of memory.
struct SafeStrings;

impl serde_json::ser::Formatter for SafeStrings {
    fn write_string_fragment<W>(&mut self, writer: &mut W, fragment: &str) -> std::io::Result<()>
    where
        W: ?Sized + std::io::Write,
    {
        for c in fragment.chars() {
            if c == '<' || picture(c) != c {
                write!(writer, "\\u{:04x}", u32::from(c))?;
            } else {
                writer.write_all(c.encode_utf8(&mut [0; 4]).as_bytes())?;
            }
        }
        Ok(())
    }
}

/// Rounds down, and never to zero, so that `100.0%` means all and `0.0%` none.
pub(crate) fn percent(part: usize, whole: usize) -> String {
    match part * 1000 / whole {
        0 if part > 0 => "<0.1%".to_owned(),
        tenths => format!("{}.{}%", tenths / 10, tenths % 10),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_direction_marks_become_pictures() {
        assert_eq!(visible("\x1b[2J\u{9b}\u{202e}\ra\r\n\tb"), "␛[2J��␍a\n\tb");
        assert_eq!(one_line(" a\r\n\t b "), "a b");
    }

    #[test]
    fn clipping_counts_characters() {
        assert_eq!(clip("ééé", 3), "ééé");
        assert_eq!(clip("éééé", 3), "éé…");
    }

    #[test]
    fn a_share_is_never_rounded_to_all_or_none() {
        assert_eq!(percent(9_999, 10_000), "99.9%");
        assert_eq!(percent(1, 10_000), "<0.1%");
        assert_eq!(percent(0, 3), "0.0%");
        assert_eq!(percent(3, 3), "100.0%");
    }
}
