//! Times and sizes, written the same way in a flag and in a file.

use std::str::FromStr;
use std::time::Duration;

/// `90s`, `5m` or `1h 30m`; a bare number counts seconds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Time(pub Duration);

/// A least time, which unlike a [`Time`] may be 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Floor(pub Duration);

/// `512 MiB` or `2GB`. The unit is required.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Bytes(pub u64);

/// Keeps every deadline far from the end of the clock.
const LONGEST: Duration = Duration::from_secs(365 * 24 * 60 * 60);

impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let time = match text.trim().parse() {
            Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
            Err(_) => humantime::parse_duration(text).ok(),
        };
        // humantime reads `5M` as months, which nobody means here.
        time.filter(|time| !time.is_zero() && *time <= LONGEST && !text.contains('M'))
            .map(Self)
            .ok_or_else(|| format!("`{text}` is not a time above zero, such as 90s, 5m or 2h"))
    }
}

impl FromStr for Floor {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim().trim_end_matches('s').parse() == Ok(0.0) {
            return Ok(Self(Duration::ZERO));
        }
        text.parse().map(|Time(time)| Self(time))
    }
}

impl FromStr for Bytes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = text.trim().trim_end_matches(char::is_alphabetic);
        let unit: Option<u64> = match text.trim()[number.len()..].to_lowercase().as_str() {
            "b" => Some(1),
            "kb" => Some(1_000),
            "mb" => Some(1_000_000),
            "gb" => Some(1_000_000_000),
            "tb" => Some(1_000_000_000_000),
            "k" | "kib" => Some(1 << 10),
            "m" | "mib" => Some(1 << 20),
            "g" | "gib" => Some(1 << 30),
            "t" | "tib" => Some(1 << 40),
            _ => None,
        };
        unit.zip(number.trim().parse::<f64>().ok())
            .map(|(unit, number)| (number * unit as f64) as u64)
            .filter(|bytes| *bytes > 0)
            .map(Self)
            .ok_or_else(|| format!("`{text}` is not a size with a unit, such as 512MiB or 2GiB"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_take_units_or_count_seconds() {
        for (text, millis) in [("5m", 300_000), ("1h 1s", 3_601_000), ("2.5", 2_500)] {
            assert_eq!(text.parse(), Ok(Time(Duration::from_millis(millis))));
        }
        assert_eq!(
            crate::settings::like_flag(toml::Value::Integer(3)).unwrap(),
            "3s".parse::<Time>().ok()
        );
        for text in ["0", "-1", "soon", "5M", "1e18", ""] {
            let message = text.parse::<Time>().unwrap_err();
            assert!(message.starts_with(&format!("`{text}` is not a time")));
        }
    }

    #[test]
    fn sizes_need_a_unit() {
        for (text, bytes) in [("1.5 GiB", 3 << 29), ("2mb", 2_000_000), ("4K", 4096)] {
            assert_eq!(text.parse(), Ok(Bytes(bytes)));
        }
        for text in ["512", "0 GiB", "-1G", "1,5G", "3 pints"] {
            let message = text.parse::<Bytes>().unwrap_err();
            assert!(message.starts_with(&format!("`{text}` is not a size")));
        }
    }
}
