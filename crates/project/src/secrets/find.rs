//! Where a project's secrets are: in the environment, in git's settings and in local files.

use camino::Utf8Path;

use super::Secret;
use super::looks::{
    can_be_secret, is_distinctive, is_named_for_secrets, is_random, is_secret_name, logins_in_urls,
};
use crate::git::{fields, git};
use crate::suites::own_files_under;
use crate::{Project, Secrets};

/// A larger file is data, and not settings.
const LARGEST_FILE: u64 = 64 << 10;
/// So that a folder of data costs little, only so many local files are read, the likeliest first.
const MOST_FILES: usize = 500;

pub(crate) fn of_project(project: &Project) -> Secrets {
    let mut found = in_environment();
    found.extend(in_git_settings(&project.origin));
    let mut files = own_files_under(&project.origin);
    files.retain(|file| project.is_local(project.origin.join(file).as_ref()));
    files.sort_by_key(|file| (!is_named_for_secrets(file.as_ref()), file.components().count()));
    for file in files.iter().take(MOST_FILES) {
        let path = project.origin.join(file);
        if path.metadata().is_ok_and(|it| it.len() <= LARGEST_FILE)
            && let Ok(bytes) = std::fs::read(&path)
        {
            found.extend(in_file(file, &String::from_utf8_lossy(&bytes)));
        }
    }
    // A report holds the audited code, so what stands there is no secret from its readers.
    let files = project.sources.keys().chain(project.scripts.keys());
    let published = files.filter(|file| !project.is_ignored(file));
    Secrets::new(found, &Vec::from_iter(published.filter_map(|file| project.text_of(file))))
}

pub(super) fn in_environment() -> Vec<Secret> {
    let mut found = Vec::new();
    for (name, value) in std::env::vars_os() {
        found.extend(in_setting(&name.to_string_lossy(), &value.to_string_lossy()));
    }
    found
}

fn in_git_settings(root: &Utf8Path) -> Vec<Secret> {
    let listing = git(root, &["config", "-z", "--list"]).unwrap_or_default();
    let mut found = Vec::new();
    for setting in fields(&listing) {
        let (name, value) = setting.split_once('\n').unwrap_or((&setting, ""));
        // A URL can be part of a name, as in `url.<base>.insteadOf`.
        found.extend(in_setting("", name));
        // The last part of a name says what it holds, and a header ends in its credential.
        let key = name.rsplit('.').next().unwrap_or(name);
        let is_helper = key == "helper";
        if is_helper {
            found.extend(in_file("credentials".into(), &value.replace([';', ' '], "\n")));
        } else {
            found.extend(in_setting(key, value.rsplit(' ').next().unwrap_or(value)));
        }
    }
    found
}

fn in_setting(name: &str, value: &str) -> Vec<Secret> {
    let mut values = logins_in_urls(value);
    if values.is_empty() && (is_secret_name(name) || is_random(value)) {
        values.push(value.trim());
    }
    values.retain(|value| can_be_secret(value));
    values.into_iter().map(|value| Secret { name: name.into(), value: value.into() }).collect()
}

/// In a file that is named for secrets, every distinctive value is one. In any other file, only
/// one that also has a secret's name, since logs and generated code are local files too.
fn in_file(file: &Utf8Path, text: &str) -> Vec<Secret> {
    let text = text.trim_start_matches('\u{feff}').trim();
    let is_one_word = !text.contains(char::is_whitespace);
    let holds_only_secrets = is_named_for_secrets(file.as_ref()) || is_one_word;
    let mut found = Vec::new();
    // JSON may have all its settings on one line.
    for line in text.lines().flat_map(|line| line.split("\",")) {
        let (name, value) = name_and_value(line);
        let mut secrets = in_setting(name, value);
        if !holds_only_secrets {
            let has_secret_name = is_secret_name(name) && !value.contains([' ', '(']);
            let is_login = value.contains("://");
            secrets.retain(|it| is_distinctive(&it.value) && (has_secret_name || is_login));
        } else if secrets.is_empty() && is_token(value) {
            secrets.push(Secret { name: name.into(), value: value.into() });
        }
        found.extend(secrets);
    }
    found
}

fn is_token(value: &str) -> bool {
    is_distinctive(value) && can_be_secret(value) && !value.contains([' ', ':'])
}

/// Reads `NAME=value`, `"name": "value"` and their kin. A line with no name is all value.
fn name_and_value(line: &str) -> (&str, &str) {
    // Base64 ends in equals signs, which assign nothing.
    let assignment = line.trim_end().trim_end_matches('=').find('=');
    let colon = line.find(':').filter(|&at| !line[at..].starts_with("://"));
    let is_quoted_name = line.trim_start().starts_with(['"', '{']);
    let is_yaml = colon.is_some_and(|at| !line[..at].trim().contains(' '));
    let separator = match (assignment, colon) {
        (Some(equals), Some(colon)) if colon < equals && (is_quoted_name || is_yaml) => Some(colon),
        _ => assignment.or(colon),
    };
    let (name, value) = separator.map_or(("", line), |at| (&line[..at], &line[at + 1..]));
    let value = value.trim();
    let value = match value.strip_prefix(['"', '\'']) {
        Some(quoted) => quoted.split(&value[..1]).next().unwrap_or(quoted),
        None => value.split(" #").next().unwrap_or(value).trim_end(),
    };
    (name.trim().trim_start_matches("export "), value)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(file: &str, text: &str) -> Vec<String> {
        in_file(file.into(), text).into_iter().map(|it| it.value).collect()
    }

    #[test]
    fn each_way_of_writing_a_setting_gives_its_value() {
        for (file, text) in [
            (".env", "\u{feff}MODE=development\r\nexport PLANTED='made-up-7431' # why\r\n"),
            (".env.local", "URL=postgres://app:made-up-7431@localhost/app\nPORT=5432"),
            ("local.json", r#"{"name": "my-app-2030", "apiKey": "made-up-7431"}"#),
            ("local.yml", "mode: fast\ndb_password: made-up-7431"),
            ("local_settings.py", "DEBUG = True\nSECRET_KEY = \"made-up-7431\""),
            ("src/wifi.rs", "pub const PASSWORD: &str = \"made-up-7431\";"),
            ("licence.txt", "made-up-7431\n"),
        ] {
            assert_eq!(values(file, text), ["made-up-7431"], "{file}");
        }
    }

    #[test]
    fn logs_and_generated_code_hold_no_secret() {
        assert_eq!(values("run.log", "test a ... ok\nleft: 12345678901234567890"), [""; 0]);
        assert_eq!(values("dist/a.js", "let token = readNextToken(2048);\nkey: 'name'"), [""; 0]);
    }
}
