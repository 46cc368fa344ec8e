//! The record of an editable install, rewritten for a copy.
//!
//! Hatch and uv read in it which folder is installed, and install again if that is not theirs.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value;

use super::relocation::Relocation;

const ESCAPED_IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The files of a `.dist-info` folder with their new texts, if it is of an editable install that
/// the `relocation` moves.
pub(super) fn moved_record(
    folder: &Path,
    relocation: &Relocation,
) -> Option<Vec<(String, String)>> {
    let text = std::fs::read_to_string(folder.join("direct_url.json")).ok()?;
    let mut source: Value = serde_json::from_str(&text).ok()?;
    let encoded = source["url"].as_str()?.strip_prefix("file://")?;
    let path = percent_decode_str(encoded).decode_utf8().ok()?;
    let moved = relocation.apply(&path);
    if source["dir_info"]["editable"] != true || moved == path {
        return None;
    }
    source["url"] = format!("file://{}", utf8_percent_encode(&moved, ESCAPED_IN_A_PATH)).into();

    let mut files = Vec::new();
    for found in folder.read_dir().ok()?.flatten() {
        let Ok(text) = std::fs::read_to_string(found.path()) else { continue };
        let name = found.file_name().to_string_lossy().into_owned();
        let text = match name.as_str() {
            "direct_url.json" => source.to_string(),
            "RECORD" => without_absolute_paths(&text),
            _ => text,
        };
        files.push((name, text));
    }
    Some(files)
}

/// To uninstall is to delete what `RECORD` lists, and Poetry lists the user's files by absolute path.
fn without_absolute_paths(record: &str) -> String {
    let is_relative = |line: &&str| !Path::new(line.trim_start_matches('"')).is_absolute();
    record.split_inclusive('\n').filter(is_relative).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_moved_record_names_the_copy_and_no_file_of_the_users() {
        let folder = tempfile::tempdir().unwrap();
        let source = r#"{"dir_info":{"editable":true},"url":"file:///my%20app"}"#;
        fs_err::write(folder.path().join("direct_url.json"), source).unwrap();
        fs_err::write(folder.path().join("RECORD"), "/venv/app.pth,,\napp.pth,,\n").unwrap();

        let relocation = Relocation::default().with("/my app", "/é");
        let mut files = moved_record(folder.path(), &relocation).unwrap();
        files.sort();
        assert_eq!(files[0].1, "app.pth,,\n");
        assert_eq!(files[1].1, source.replace("my%20app", "%C3%A9"));
        assert_eq!(moved_record(folder.path(), &Relocation::default()), None);
    }
}
