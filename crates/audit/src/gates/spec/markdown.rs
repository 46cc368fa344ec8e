//! The requirements that a Markdown text defines, in lists, tables, headings and paragraphs.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use redden_model::Lines;
use regex::Regex;

/// What may stand between an id and its statement.
const SEPARATORS: [char; 11] = [':', '.', '-', '–', '—', '|', ')', ']', '*', '_', '：'];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Requirement {
    pub(super) id: String,
    pub(super) statement: String,
    pub(super) line: usize,
    pub(super) code_spans: Vec<String>,
    /// The other ids in its text.
    pub(super) mentions: Vec<String>,
}

/// A heading, a table's row, or the text of an item or a paragraph.
#[derive(Default)]
struct Block {
    text: String,
    code_spans: Vec<String>,
    offset: usize,
    is_heading: bool,
    is_row: bool,
}

/// Word processors put these in place of a hyphen.
pub(super) fn plain_hyphens(text: &str) -> String {
    text.replace(['\u{2010}', '\u{2011}'], "-")
}

pub(super) fn requirements(text: &str, pattern: &Regex) -> Vec<Requirement> {
    let text = plain_hyphens(text.trim_start_matches('\u{feff}'));
    let lines = Lines::new(&text);
    let mut found = Vec::<Requirement>::new();
    let mut is_under_heading = false;
    for block in blocks(&text) {
        let words = Vec::from_iter(block.text.split_whitespace()).join(" ");
        let mentions = pattern.find_iter(&words).map(|id| id.as_str().to_owned());
        // Before an id there may be a number or a bracket; in a table, other cells.
        let opens = |before: &str| {
            !before.contains(char::is_alphabetic)
                || block.is_row && before.trim_end().ends_with('|')
        };
        let ends_cell =
            |after: &str| !block.is_row || after.is_empty() || after.trim_start().starts_with('|');
        match pattern
            .find(&words)
            .filter(|id| opens(&words[..id.start()]) && ends_cell(&words[id.end()..]))
        {
            Some(id) => {
                let statement = words[id.end()..]
                    .trim_start_matches(|it: char| it.is_whitespace() || SEPARATORS.contains(&it));
                let id = id.as_str().to_owned();
                let statement = statement.trim_end_matches(['|', ' ']).replace(" | ", ": ");
                let code_spans =
                    block.code_spans.into_iter().filter(|code| !pattern.is_match(code)).collect();
                found.push(Requirement {
                    id,
                    statement,
                    line: lines.line(block.offset),
                    code_spans,
                    mentions: mentions.skip(1).collect(),
                });
                is_under_heading = block.is_heading;
            }
            None => {
                is_under_heading &= !block.is_heading;
                if is_under_heading && let Some(last) = found.last_mut() {
                    last.mentions.extend(mentions);
                    last.code_spans.extend(
                        block.code_spans.into_iter().filter(|code| !pattern.is_match(code)),
                    );
                    if last.statement.is_empty() {
                        last.statement = words;
                    }
                }
            }
        }
    }
    found
}

/// The text of each block, with its line.
pub(super) fn passages(text: &str) -> Vec<(String, usize)> {
    let text = plain_hyphens(text.trim_start_matches('\u{feff}'));
    let lines = Lines::new(&text);
    blocks(&text).into_iter().map(|it| (it.text, lines.line(it.offset))).collect()
}

fn blocks(text: &str) -> Vec<Block> {
    let mut blocks = vec![Block::default()];
    let mut is_example = false;
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    for (event, range) in Parser::new_ext(text, options).into_offset_iter() {
        let block = blocks.last_mut().expect("there is always one");
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::MetadataBlock(_)) => is_example = true,
            Event::End(TagEnd::CodeBlock | TagEnd::MetadataBlock(_)) => is_example = false,
            Event::Start(
                tag @ (Tag::Heading { .. }
                | Tag::Item
                | Tag::Paragraph
                | Tag::TableHead
                | Tag::TableRow),
            ) => {
                let is_heading = matches!(tag, Tag::Heading { .. });
                let is_row = tag == Tag::TableRow;
                blocks.push(Block { offset: range.start, is_heading, is_row, ..Block::default() });
            }
            Event::End(TagEnd::TableCell) => block.text += " | ",
            Event::Text(words) if !is_example => block.text += &words,
            Event::Code(code) => {
                block.text += &code;
                block.code_spans.push(code.to_string());
            }
            Event::SoftBreak | Event::HardBreak => block.text += " ",
            _ => {}
        }
    }
    blocks.retain(|block| !block.text.trim().is_empty());
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<Requirement> {
        requirements(text, &Regex::new(crate::gates::spec::definitions::ID_PATTERN).unwrap())
    }

    #[test]
    fn a_requirement_reads_the_same_however_it_is_written() {
        for text in [
            "- ERR-293-02: Refuse with `Full` (TC-NOM-07).",
            "\u{feff}1. **ERR\u{2011}293\u{2011}02**\u{a0}: Refuse with `Full`\r\n   (TC-NOM-07).\r\n",
            "* [x] [`ERR-293-02`] — Refuse with `Full` (TC-NOM-07).",
            "| n | id | text |\n|-|-|-|\n| one | _ERR-293-02_ | Refuse with `Full` (TC-NOM-07). |",
            "### 2.1 ERR-293-02\n\nRefuse with `Full` (TC-NOM-07).\n\n## Next\n\nSee `Other`.",
        ] {
            let [found] = &read(text)[..] else { panic!("{text}: {:?}", read(text)) };
            assert_eq!(
                (&*found.id, &*found.statement),
                ("ERR-293-02", "Refuse with Full (TC-NOM-07)."),
                "{text}"
            );
            assert_eq!(
                (found.code_spans.concat(), found.mentions.concat()),
                ("Full".into(), "TC-NOM-07".into()),
                "{text}"
            );
        }
    }

    #[test]
    fn an_example_or_a_mention_defines_nothing() {
        assert_eq!(
            read(
                "```\n- INV-01: no\n```\n\n    INV-02: no\n\nSee INV-03.\n\n<!-- INV-04: no -->\n\n- UTF-8 text"
            ),
            []
        );
    }

    #[test]
    fn each_block_is_read_by_its_kind() {
        let expected = expect_test::expect![[r#"
            Prose `a`.¶¶- AA-01: b¶¶More `c`. ⇒ AA-01 `b` [] []
            ---¶AA-01: a¶---¶- AA-02: b ⇒ AA-02 `b` [] []
            ```¶AA-01¶```¶- AA-02: b\¶  c ⇒ AA-02 `b c` [] []
            - a | AA-01: b ⇒ 
            | a | b |¶|-|-|¶| c | d AA-01 |¶| AA-02 e | f |¶| AA-03 | g | h | ⇒ AA-03 `g` [] []
            | a | b | c |¶|-|-|-|¶| AA-01 | d | e | ⇒ AA-01 `d: e` [] []
            AA-01: a¶¶| AA-02 | b |¶|-|-| ⇒ AA-01 `a` [] []; AA-02 `b` [] []
            - AA-01: a¶# AA-02: b¶c `d` `AA-01`¶¶e `f` ⇒ AA-01 `a` [] []; AA-02 `b` ["d", "f"] ["AA-01"]
            # AA-01¶- ¶- a ⇒ AA-01 `a` [] []
        "#]];
        crate::tests::rows(expected, |text| {
            let found = read(&text.replace('¶', "\n")).into_iter().map(|it| {
                format!("{} `{}` {:?} {:?}", it.id, it.statement, it.code_spans, it.mentions)
            });
            Vec::from_iter(found).join("; ")
        });
        assert_eq!(read("\u{feff}# AA\u{2010}01\n\nb")[0].statement, "b");
    }
}
