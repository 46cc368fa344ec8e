//! The record of an editable install, rewritten for a copy.
//!
//! Hatch and uv read in it which folder is installed, and install again if that is not theirs.

use std::path::Path;

use serde_json::Value;

use super::relocation::Relocation;

/// The files of a `.dist-info` folder with their new texts, if it is of an editable install that
/// the `relocation` moves.
pub(super) fn moved_record(
    folder: &Path,
    relocation: &Relocation,
) -> Option<Vec<(String, String)>> {
    let text = std::fs::read_to_string(folder.join("direct_url.json")).ok()?;
    let mut source: Value = serde_json::from_str(&text).ok()?;
    let path = percent_decoded(source["url"].as_str()?.strip_prefix("file://")?)?;
    let moved = relocation.apply(&path);
    if source["dir_info"]["editable"] != true || moved == path {
        return None;
    }
    source["url"] = format!("file://{}", percent_encoded(&moved)).into();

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

fn percent_decoded(text: &str) -> Option<String> {
    let mut parts = text.split('%');
    let mut bytes = Vec::from(parts.next()?);
    for part in parts {
        let (digits, rest) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
}

fn percent_encoded(path: &str) -> String {
    let mut encoded = String::new();
    for byte in path.bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            encoded.push(byte.into());
        } else {
            encoded.push_str(&format!("%{byte:02X}"));
        }
    }
    encoded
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
