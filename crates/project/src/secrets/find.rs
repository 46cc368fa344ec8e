//! Where a project's secrets are: in the environment, in git's settings and in local files.

use camino::{Utf8Path, Utf8PathBuf};

use super::Secret;
use super::looks::{
    can_be_secret, is_code, is_distinctive, is_named_for_secrets, is_random, is_secret_name,
    logins_in_urls,
};
use crate::git::{fields, git};
use crate::suites::own_files_under;
use crate::{Project, Secrets};

/// A larger file is data, and not settings.
const LARGEST_FILE: u64 = 64 << 10;
/// A larger file of code is generated.
const LARGEST_CODE: u64 = 1 << 20;
/// So that a folder of data costs little, only so many local files are read, the likeliest first.
const MOST_FILES: usize = 500;

pub(crate) fn of_project(project: &Project) -> Secrets {
    let mut found = in_environment();
    found.extend(in_git_settings(&project.origin));
    let (mut local, tracked): (Vec<_>, Vec<_>) = own_files_under(&project.origin)
        .into_iter()
        .map(|file| project.origin.join(file))
        .partition(|path| project.is_local(path.as_ref()));
    local.extend(named_for_secrets_nearby(project));
    local.sort_by_key(|path| (!is_named_for_secrets(path.as_ref()), path.components().count()));
    for path in local.iter().take(MOST_FILES) {
        if let Some(text) = text_of_at_most(path, LARGEST_FILE) {
            found.extend(in_file(path, &text));
        }
    }
    if found.is_empty() {
        return Secrets::default();
    }
    let committed = Vec::from_iter(
        tracked
            .iter()
            .filter(|path| is_code(path.as_ref()) || path.extension() == Some("toml"))
            .filter_map(|path| text_of_at_most(path, LARGEST_CODE)),
    );
    Secrets::new(found, &published_texts(project, &committed))
}

/// What a report holds or git has committed is no secret from the report's readers.
fn published_texts<'a>(project: &'a Project, committed: &'a [String]) -> Vec<&'a str> {
    let audited = project.sources.keys().chain(project.scripts.keys());
    let audited = audited.filter(|file| !project.is_ignored(file));
    let mut texts = Vec::from_iter(audited.filter_map(|file| project.text_of(file)));
    texts.extend(committed.iter().map(String::as_str));
    // Cargo spells the name of a library with underscores, which no file need do.
    let targets = project.packages.iter().flat_map(|package| &package.targets);
    texts.extend(targets.map(|target| target.name.as_str()));
    texts
}

/// Such files in the project's own folder and in those above it, as far as the top of its
/// repository. Libraries look for a `.env` there too, and it is often a link.
fn named_for_secrets_nearby(project: &Project) -> Vec<Utf8PathBuf> {
    let top = project.origin.ancestors().position(|folder| folder.join(".git").exists());
    let mut files = Vec::new();
    for folder in project.origin.ancestors().take(top.unwrap_or(0) + 1) {
        let entries = folder.read_dir_utf8().into_iter().flatten().flatten();
        files.extend(entries.map(|entry| entry.into_path()));
    }
    files.retain(|path| {
        is_named_for_secrets(path.as_ref())
            && (path.is_symlink() || project.is_local(path.as_ref()))
    });
    files
}

fn text_of_at_most(path: &Utf8Path, bytes: u64) -> Option<String> {
    let found = path.metadata().ok()?;
    if !found.is_file() || found.len() > bytes {
        return None;
    }
    Some(String::from_utf8_lossy(&std::fs::read(path).ok()?).into_owned())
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
    // A query and a connection string are lists of settings, and a webhook's path is its key.
    let inner = value.split(['?', '&', ';', ' ']).filter_map(|part| part.split_once('='));
    values.extend(inner.filter(|(key, _)| is_secret_name(key)).map(|(_, value)| value));
    if value.contains("://") {
        values.extend(fields_of(value).filter(|field| is_random(field)));
    }
    values.retain(|value| can_be_secret(value));
    let secret = |value: &str| Secret { name: name.into(), value: value.into(), is_sure: true };
    values.into_iter().map(secret).collect()
}

/// In a file that is named for secrets, every distinctive value may be one. In any other file, only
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
        if holds_only_secrets {
            secrets.extend(in_line_of_logins(file, line));
        } else {
            let has_secret_name = is_secret_name(name) && !value.contains([' ', '(']);
            let is_login = value.contains("://");
            secrets.retain(|it| is_distinctive(&it.value) && (has_secret_name || is_login));
        }
        if holds_only_secrets && secrets.is_empty() {
            secrets.extend(possible_secrets(name, value));
        }
        found.extend(secrets);
    }
    found
}

/// A `.pgpass` ends each line in a password, and a `.netrc` puts one after the word for it.
fn in_line_of_logins(file: &Utf8Path, line: &str) -> Vec<Secret> {
    if file.as_str().ends_with("pgpass") {
        return in_setting("password", line.splitn(5, ':').nth(4).unwrap_or_default());
    }
    let words = Vec::from_iter(line.split_whitespace());
    let logins = words.windows(2).filter(|pair| pair[0] == "password" && !line.starts_with('#'));
    logins.flat_map(|pair| in_setting(pair[0], pair[1])).collect()
}

/// The value if it is one word, and otherwise those of its fields that stand out.
fn possible_secrets(name: &str, value: &str) -> Vec<Secret> {
    let mut values = vec![value];
    if value.contains([' ', ':']) {
        values = Vec::from_iter(fields_of(value).filter(|field| !field.contains('.')));
    }
    values.retain(|value| is_distinctive(value) && can_be_secret(value));
    let secret = |value: &str| Secret { name: name.into(), value: value.into(), is_sure: false };
    values.into_iter().map(secret).collect()
}

fn fields_of(value: &str) -> impl Iterator<Item = &str> {
    value.split([' ', ':', '/', '?', '&', ';', '=', '@', ','])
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
            (".env", "URL=postgresql://db.invalid/app?user=app&password=made-up-7431"),
            (".env", "DB=Server=db.invalid;User Id=app;Password=made-up-7431"),
            (".env", "CHAT=https://hooks.chat.invalid/services/made-up-7431"),
            (".env", "BOT=123456789:made-up-7431"),
            (".netrc", "machine db.invalid login app password made-up-7431"),
            (".pgpass", "db.invalid:5432:app:app:made-up-7431"),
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
