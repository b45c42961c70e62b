//! Limits on time, memory and output, and how people write them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};

pub const KIB: u64 = 1 << 10;
pub const MIB: u64 = 1 << 20;
pub const GIB: u64 = 1 << 30;

/// What one run may use. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Limits {
    /// CPU time, user and system, over all threads.
    pub time: Duration,
    /// Peak resident memory.
    pub memory: u64,
    /// The size of standard output, of standard error, and of any one file.
    pub output: u64,
}

impl Limits {
    /// The wall-clock limit, which stops a program that only waits.
    pub fn wall(&self) -> Duration {
        self.time * 3 + Duration::from_secs(1)
    }
}

/// A span of time: `"0.5s"`, `"150ms"` or a number of seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(with = "Amount")]
pub struct Time(pub Duration);

/// A number of bytes: `"512MiB"`, `"1GiB"` or a number of MiB. MB means MiB, as on most judges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(with = "Amount")]
pub struct Size(pub u64);

fn quantity(text: &str, units: &[(&str, f64)]) -> Option<f64> {
    let text = text.trim();
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = &text[number.len()..];
    let (_, scale) = units
        .iter()
        .find(|(names, _)| names.split('|').any(|name| name.eq_ignore_ascii_case(unit)))?;
    Some(number.trim().parse::<f64>().ok()? * scale)
}

impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let micros =
            quantity(text, &[("|s|sec|second|seconds", 1e6), ("ms", 1e3)]).ok_or_else(|| {
                format!("`{text}` is not a time; write it like \"0.5s\" or \"150ms\"")
            })?;
        if !(1e3..=3600e6).contains(&micros) {
            return Err(format!("a time is from 1 ms to 3600 s, not `{text}`"));
        }
        Ok(Self(Duration::from_micros(micros.round() as u64)))
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let units = [
            ("k|kb|kib", KIB as f64),
            ("|m|mb|mib", MIB as f64),
            ("g|gb|gib", GIB as f64),
        ];
        let bytes = quantity(text, &units).ok_or_else(|| {
            format!("`{text}` is not a size; write it like \"256MiB\" or \"1GiB\"")
        })?;
        if !(KIB as f64..=(256 * GIB) as f64).contains(&bytes) {
            return Err(format!(
                "a size is from 1 KiB to 256 GiB, not `{text}` (a bare number counts MiB)"
            ));
        }
        Ok(Self(bytes.round() as u64))
    }
}

impl TryFrom<Duration> for Time {
    type Error = String;

    fn try_from(time: Duration) -> Result<Self, String> {
        format!("{}s", time.as_secs_f64()).parse()
    }
}

impl TryFrom<u64> for Size {
    type Error = String;

    fn try_from(bytes: u64) -> Result<Self, String> {
        format!("{}KiB", bytes as f64 / KIB as f64).parse()
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} s", self.0.as_micros() as f64 / 1e6)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (unit, name) = match self.0 {
            MIB.. => (MIB, "MiB"),
            KIB.. => (KIB, "KiB"),
            _ => (1, "B"),
        };
        // Rounding up keeps a size just past a limit from reading as equal to it.
        let tenths = (self.0 as f64 * 10.0 / unit as f64).ceil();
        f.pad(&format!("{} {name}", tenths / 10.0))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected an amount, such as \"0.5s\" or \"256MiB\""
)]
#[schemars(inline)]
enum Amount {
    Text(String),
    Number(f64),
}

fn from_text_or_number<'de, T, D>(deserializer: D) -> Result<T, D::Error>
where
    T: FromStr<Err = String>,
    D: Deserializer<'de>,
{
    let text = match Amount::deserialize(deserializer)? {
        Amount::Text(text) => text,
        Amount::Number(number) => number.to_string(),
    };
    text.parse().map_err(de::Error::custom)
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        from_text_or_number(deserializer)
    }
}

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        from_text_or_number(deserializer)
    }
}

/// Exact values that replace some of a set of limits.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Override {
    pub time: Option<Time>,
    pub memory: Option<Size>,
}

impl Override {
    pub fn apply(&self, limits: Limits) -> Limits {
        Limits {
            time: self.time.map_or(limits.time, |time| time.0),
            memory: self.memory.map_or(limits.memory, |size| size.0),
            ..limits
        }
    }
}

/// The extra time and memory that a language gets on top of a problem's limits.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Allowance {
    time_factor: Option<u32>,
    extra_time: Option<Time>,
    memory_factor: Option<u32>,
    extra_memory: Option<Size>,
}

impl Allowance {
    /// Undoes [`Self::apply`]: the lowest time limit that gives this language `time`.
    pub fn without(&self, time: Duration) -> Duration {
        let extra = self.extra_time.map_or(Duration::ZERO, |time| time.0);
        time.saturating_sub(extra) / self.time_factor.unwrap_or(1).max(1)
    }

    pub fn apply(&self, limits: Limits) -> Limits {
        Limits {
            time: limits.time * self.time_factor.unwrap_or(1)
                + self.extra_time.map_or(Duration::ZERO, |time| time.0),
            memory: limits.memory * u64::from(self.memory_factor.unwrap_or(1))
                + self.extra_memory.map_or(0, |size| size.0),
            ..limits
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_shown_as_given() {
        for (written, shown) in [("0.15s", "0.15 s"), ("150 MS", "0.15 s"), ("2", "2 s")] {
            assert_eq!(written.parse::<Time>().unwrap().to_string(), shown);
        }
    }

    #[test]
    fn sizes_take_the_usual_spellings() {
        for written in ["512MiB", "512 mb", "512", "0.5GiB", "524288 KB"] {
            assert_eq!(written.parse(), Ok(Size(512 * MIB)));
        }
    }

    #[test]
    fn nonsense_is_refused() {
        for written in [
            "", "fast", "-1", "0", "nan", "inf", "1e99", "0,5s", "1 parsec",
        ] {
            assert!(written.parse::<Time>().is_err(), "{written}");
            assert!(written.parse::<Size>().is_err(), "{written}");
        }
    }

    #[test]
    fn a_size_past_a_limit_never_reads_as_the_limit() {
        assert_eq!(Size(128 * MIB).to_string(), "128 MiB");
        assert_eq!(Size(128 * MIB + 4096).to_string(), "128.1 MiB");
    }
}
