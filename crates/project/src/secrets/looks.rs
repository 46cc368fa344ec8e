//! Which names and values look secret. A wrong guess here only masks more of a message.

use std::path::Path;

/// A name with one of these words holds a secret.
const SECRET_WORDS: [&str; 12] =
    ["auth", "bearer", "creds", "dsn", "jwt", "key", "keys", "pass", "pat", "pw", "pwd", "salt"];
/// These are long enough to be looked for inside a word, as in `PGPASSWORD`.
const SECRET_STEMS: [&str; 12] = [
    "accesskey",
    "apikey",
    "authorization",
    "cookie",
    "credential",
    "extraheader",
    "passphrase",
    "passw",
    "privatekey",
    "secret",
    "token",
    "webhook",
];
/// What the names of files of keys and logins are, or end in.
const KEY_FILES: [&str; 9] =
    [".env", ".envrc", ".netrc", ".npmrc", ".pem", ".pgpass", ".pypirc", "_ed25519", "_rsa"];
/// A shorter value, such as `true` or `1`, would be masked all over a message.
const SHORTEST_SECRET: usize = 6;

pub(super) fn is_secret_name(name: &str) -> bool {
    let name = heck::ToSnakeCase::to_snake_case(name);
    name.split('_').any(|word| SECRET_WORDS.contains(&word))
        || SECRET_STEMS.iter().any(|stem| name.contains(stem))
}

/// Whether a file's name says that it holds secrets, as `.env.local` and `deploy.key` do.
pub(crate) fn is_named_for_secrets(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.starts_with(".env")
        || KEY_FILES.iter().any(|ending| name.ends_with(ending))
        || is_secret_name(&name) && !is_code(file)
}

pub(crate) fn is_code(file: &Path) -> bool {
    let of_scripts = redden_model::Language::ALL.iter().flat_map(|language| language.extensions());
    of_scripts.chain(&["rs"]).any(|ending| file.extension().is_some_and(|it| it == *ending))
}

/// Whether a value that has a secret's name can be the secret itself, and not the way to it.
pub(super) fn can_be_secret(value: &str) -> bool {
    let path = Path::new(value);
    value.len() >= SHORTEST_SECRET && !(path.is_absolute() && path.exists())
}

/// Whether a value is unlikely to stand anywhere by chance, as `postgres` or `123456` would.
pub(super) fn is_distinctive(value: &str) -> bool {
    value.len() >= 16 || value.len() >= 8 && !is_like_words(value.as_bytes())
}

/// Whether a text is a number, or could be part of a name or a sentence.
pub(super) fn is_like_words(text: &[u8]) -> bool {
    let has = |is_of_kind: fn(&u8) -> bool| text.iter().any(is_of_kind);
    let capitals = text.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    let mixes_cases = capitals > 1 && has(u8::is_ascii_lowercase);
    let mixes_kinds = has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic);
    !mixes_cases && !mixes_kinds
}

/// Whether a value looks drawn at random, whatever its name. A commit's id does not.
pub(super) fn is_random(value: &str) -> bool {
    let is_of_a_token = |it: char| it.is_ascii_alphanumeric() || "_-+/=".contains(it);
    let is_mixed = |run: &str| {
        run.len() >= 20
            && run.contains(|it: char| it.is_ascii_digit())
            && run.contains(|it: char| it.is_ascii_lowercase())
            && run.contains(|it: char| it.is_ascii_uppercase())
    };
    value.chars().all(is_of_a_token)
        && !value.starts_with('/')
        && value.split(['_', '-', '/']).any(is_mixed)
}

/// The password of each URL in a text, or its user if that stands alone, as a token does.
pub(super) fn logins_in_urls(text: &str) -> Vec<&str> {
    let mut logins = Vec::new();
    for rest in text.split("://").skip(1) {
        let authority = rest.split(['/', ' ', '\n', '"', '\'']).next().unwrap_or_default();
        let Some((login, _host)) = authority.rsplit_once('@') else { continue };
        match login.split_once(':') {
            Some((user, password)) => {
                logins.push(password);
                if is_random(user) {
                    logins.push(user);
                }
            }
            None if is_distinctive(login) => logins.push(login),
            None => {}
        }
    }
    logins
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_read_by_its_words_in_any_spelling() {
        for name in ["API_TOKEN", "PGPASSWORD", "stripeKey", "db.pass", "http.x.extraheader"] {
            assert!(is_secret_name(name), "{name}");
        }
        for name in ["PATH", "GIT_AUTHOR_NAME", "KEYBOARD", "BYPASS", "RUSTFLAGS"] {
            assert!(!is_secret_name(name), "{name}");
        }
    }

    #[test]
    fn a_token_is_random_and_a_commit_or_a_path_is_not() {
        assert!(is_random("xyz_16C7e42F292c6912E7710c838347Ae178B4a"));
        assert!(!is_random("6b392f0a6b392f0a6b392f0a6b392f0a6b392f0a"));
        assert!(!is_random("refs/heads/Fix-Issue-12-In-The-Parser"));
    }

    #[test]
    fn the_login_of_a_url_is_found_and_a_plain_user_is_not() {
        let text =
            "https://job:pa55@a.invalid/x ssh://git@b.invalid https://made-up-7431@c.invalid";
        assert_eq!(logins_in_urls(text), ["pa55", "made-up-7431"]);
    }
}
