//! What nextest's settings say about the tests that may run at once.

use toml::Value;

const DEFAULT_PROFILE: &str = "default";

pub(super) struct NextestConfig {
    /// An earlier one wins.
    files: Vec<Value>,
    /// The one in use.
    profile: String,
}

impl NextestConfig {
    /// nextest has accepted the `texts` already.
    pub(super) fn new(texts: impl Iterator<Item = String>, profile: Option<String>) -> Self {
        Self {
            files: texts.filter_map(|text| text.parse().ok().map(Value::Table)).collect(),
            profile: profile.unwrap_or_else(|| DEFAULT_PROFILE.into()),
        }
    }

    /// Whether some test may take several threads, and so keep others from running beside it.
    /// nextest does not say which tests those are.
    pub(super) fn may_reserve_threads(&self) -> bool {
        let tables = self.profiles().into_iter().flat_map(|name| self.tables("profile", name));
        let tables = Vec::from_iter(tables);
        let of_every_test = tables.iter().find_map(|table| table.get("threads-required"));
        let overrides = tables.iter().filter_map(|it| it.get("overrides")?.as_array()).flatten();
        let of_some_tests = overrides.filter_map(|table| table.get("threads-required"));
        of_some_tests.chain(of_every_test).any(|threads| threads.as_integer() != Some(1))
    }

    /// How many tests of the group may run at once, on a machine with so many processors.
    pub(super) fn max_threads(&self, group: &str, processors: usize) -> usize {
        let threads = match self.tables("test-groups", group).find_map(|it| it.get("max-threads")) {
            Some(&Value::Integer(fewer @ ..0)) => processors.saturating_add_signed(fewer as isize),
            Some(&Value::Integer(threads)) => threads as usize,
            Some(Value::String(word)) if word == "num-cpus" => processors,
            _ => 1,
        };
        threads.max(1)
    }

    /// The profile in use, and then those that it inherits from.
    fn profiles(&self) -> Vec<&str> {
        let mut names = Vec::new();
        let mut name = self.profile.as_str();
        while !names.contains(&name) {
            names.push(name);
            let parent = self.tables("profile", name).find_map(|it| it.get("inherits")?.as_str());
            name = parent.unwrap_or(DEFAULT_PROFILE);
        }
        names
    }

    /// The table `[section.name]` of each file that has one.
    fn tables<'a>(&'a self, section: &'a str, name: &'a str) -> impl Iterator<Item = &'a Value> {
        self.files.iter().filter_map(move |file| file.get(section)?.get(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn config(text: &str, profile: &str) -> NextestConfig {
        NextestConfig::new([text.to_owned()].into_iter(), Some(profile.into()))
    }

    #[test]
    fn only_the_profile_in_use_and_those_it_inherits_from_reserve_threads() {
        let text = "profile.ci.threads-required = 2
            profile.nightly.inherits = 'ci'
            profile.light = { inherits = 'ci', threads-required = 1 }
            profile.heavy.overrides = [{ filter = 'all()', threads-required = 'num-cpus' }]";
        for (profile, reserves) in
            [("default", false), ("ci", true), ("nightly", true), ("light", false), ("heavy", true)]
        {
            assert_eq!(config(text, profile).may_reserve_threads(), reserves, "{profile}");
        }
        assert!(config("profile.default.threads-required = 2", "ci").may_reserve_threads());
    }

    #[test]
    fn a_group_s_limit_is_a_number_or_counts_from_the_processors() {
        for (value, threads) in [("2", 2), ("'num-cpus'", 8), ("-3", 5), ("-9", 1)] {
            let config = config(&format!("test-groups.db.max-threads = {value}"), "default");
            assert_eq!(config.max_threads("db", 8), threads, "{value}");
            assert_eq!(config.max_threads("unknown", 8), 1);
        }
    }
}
