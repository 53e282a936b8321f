//! Settings: the lines of `postgresql.conf` (`guc-file.l`), and values as a server reads them (`guc.c`).

use winnow::ascii::{alpha0, digit0, digit1, hex_digit1, space0};
use winnow::combinator::{alt, delimited, eof, opt, preceded, repeat};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{any, none_of, one_of, rest, take_while};

use super::Reader;
use crate::reading::Setting;

const MAX_INT: f64 = i32::MAX as f64;
const MAX_BACKENDS: f64 = 262_143.0;
const TIME_UNITS: [(&str, f64); 6] = [("us", 1e-3), ("ms", 1.0), ("s", 1e3), ("min", 6e4), ("h", 3.6e6), ("d", 8.64e7)];
const SIZE_UNITS: [(&str, f64); 5] =
    [("B", 1.0), ("kB", 1024.0), ("MB", 1_048_576.0), ("GB", 1_073_741_824.0), ("TB", 1_099_511_627_776.0)];
const SUBSCRIPTION_OPTIONS: [&str; 4] =
    ["retain_dead_tuples", "max_retention_duration", "detect_update_deleted", "retain_conflict_info"];
const DRAFT_LIMIT: &str = "max_conflict_retention_duration";

#[derive(Clone, Copy)]
enum Type {
    Flag,
    WalLevel,
    Real(f64, f64),
    /// Its unit and range.
    Whole(Option<&'static str>, f64, f64),
}

const SETTINGS: [(&str, Type); 22] = [
    ("autovacuum", Type::Flag),
    ("autovacuum_naptime", Type::Whole(Some("s"), 1.0, 2_147_483.0)),
    ("autovacuum_vacuum_max_threshold", Type::Whole(None, -1.0, MAX_INT)),
    ("autovacuum_vacuum_scale_factor", Type::Real(0.0, 100.0)),
    ("autovacuum_vacuum_threshold", Type::Whole(None, 0.0, MAX_INT)),
    ("hot_standby_feedback", Type::Flag),
    ("logical_decoding_work_mem", Type::Whole(Some("kB"), 64.0, MAX_INT)),
    ("max_active_replication_origins", Type::Whole(None, 0.0, MAX_BACKENDS)),
    ("max_logical_replication_workers", Type::Whole(None, 0.0, MAX_BACKENDS)),
    ("max_parallel_apply_workers_per_subscription", Type::Whole(None, 0.0, 1024.0)),
    ("max_replication_slots", Type::Whole(None, 0.0, MAX_BACKENDS)),
    ("max_slot_wal_keep_size", Type::Whole(Some("MB"), -1.0, MAX_INT)),
    ("max_standby_streaming_delay", Type::Whole(Some("ms"), -1.0, MAX_INT)),
    ("max_sync_workers_per_subscription", Type::Whole(None, 0.0, MAX_BACKENDS)),
    ("max_wal_senders", Type::Whole(None, 0.0, MAX_BACKENDS)),
    ("max_worker_processes", Type::Whole(None, 0.0, MAX_BACKENDS)),
    ("recovery_min_apply_delay", Type::Whole(Some("ms"), 0.0, MAX_INT)),
    ("track_commit_timestamp", Type::Flag),
    ("wal_level", Type::WalLevel),
    ("wal_receiver_status_interval", Type::Whole(Some("s"), 0.0, 2_147_483.0)),
    ("wal_retrieve_retry_interval", Type::Whole(Some("ms"), 1.0, MAX_INT)),
    ("wal_writer_delay", Type::Whole(Some("ms"), 1.0, 10_000.0)),
];

pub fn is_modelled(name: &str) -> bool {
    find(name).is_some()
}

fn find(name: &str) -> Option<(&'static str, Type)> {
    SETTINGS.iter().copied().find(|(known, _)| known.eq_ignore_ascii_case(name))
}

pub fn milliseconds(text: &str) -> Option<f64> {
    whole(text, Some("ms")).ok()
}

impl Reader {
    pub(super) fn read_conf_line(&mut self, line: &str) -> bool {
        let (name, after) =
            line.split_at(line.find(|c: char| !(c.is_ascii_alphanumeric() || "_.".contains(c))).unwrap_or(line.len()));
        let name = name.to_ascii_lowercase();
        let after = after.trim_start();
        let value = value.parse(after.strip_prefix('=').unwrap_or(after)).ok();
        let is_known = is_modelled(&name) || name == DRAFT_LIMIT || SUBSCRIPTION_OPTIONS.contains(&name.as_str());
        // Without its equals sign, a line may as well be prose.
        let is_setting = match value {
            Some(_) => {
                is_known || name.starts_with(char::is_alphabetic) && (after.starts_with('=') || name.contains('_'))
            }
            None => is_known && after.starts_with(['=', ':']),
        };
        match value.filter(|_| is_setting) {
            Some(value) => {
                let server = self.server();
                self.read_setting(server, &name, &value);
            }
            None if is_setting => self.refuse(format!(
                "{name} is refused: syntax error. Write name = value, with single quotes around a value that has a \
                 space, or both a point and a unit, and no semicolon."
            )),
            None => {}
        }
        is_setting
    }

    pub(super) fn read_setting(&mut self, server: usize, name: &str, text: &str) {
        if let Err(refusal) = self.set(server, name, text) {
            self.refuse(format!("A setting is refused: {refusal}."));
        }
    }

    pub(super) fn set(&mut self, server: usize, name: &str, text: &str) -> Result<(), String> {
        if name == DRAFT_LIMIT {
            self.draft_limit_ms = Some(whole(text, Some("ms")).map_err(|fault| format!("{name} {fault}"))? as u32);
            self.warn(format!(
                "{name} is a draft's setting, read as each retaining subscription's \
             max_retention_duration. Released servers refuse it."
            ));
        } else if SUBSCRIPTION_OPTIONS.contains(&name) {
            return Err(format!("{name} is an option of a subscription, not a setting of the server"));
        } else if let Some((name, kind)) = find(name) {
            let setting = held(kind, text).map_err(|fault| format!("{name} {fault}"))?;
            let unit = if let Type::Whole(unit, ..) = kind { unit } else { None };
            self.reading.servers[server].settings.insert(name, Setting { setting, unit, as_read: text.to_owned() });
        } else {
            self.ignored.settings.insert(name.to_owned());
        }
        Ok(())
    }
}

/// A value and the end of its line.
fn value(input: &mut &str) -> Result<String, EmptyError> {
    let character = alt((preceded('\\', any), "''".value('\''), none_of('\'')));
    let quoted = delimited('\'', repeat(0.., character), '\'');
    let sign = || opt(one_of(['+', '-']));
    let real = (sign(), digit0, '.', digit0, opt((one_of(['e', 'E']), sign(), digit1))).take();
    let integer = (sign(), alt((preceded("0x", hex_digit1), digit1)), alpha0).take();
    let word = (
        one_of(|c: char| c.is_alphabetic() || c == '_'),
        take_while(0.., |c: char| c.is_alphanumeric() || "_-.:/".contains(c)),
    )
        .take();
    let bare = alt((real, integer, word)).map(str::to_owned);
    delimited(space0, alt((quoted, bare)), (space0, alt((eof, preceded('#', rest))))).parse_next(input)
}

/// What `pg_settings` would show.
fn held(kind: Type, text: &str) -> Result<String, String> {
    let lower = text.to_ascii_lowercase();
    let abbreviates =
        |words: [&str; 4]| !["", "o"].contains(&lower.as_str()) && words.iter().any(|word| word.starts_with(&lower));
    let (number, unit, min, max) = match kind {
        Type::Flag if abbreviates(["true", "yes", "on", "1"]) => return Ok("on".to_owned()),
        Type::Flag if abbreviates(["false", "no", "off", "0"]) => return Ok("off".to_owned()),
        Type::Flag => return Err("requires a Boolean value, such as on or off".to_owned()),
        Type::WalLevel => {
            return match lower.as_str() {
                "minimal" | "replica" | "logical" => Ok(lower),
                "archive" | "hot_standby" => Ok("replica".to_owned()),
                _ => Err("must be minimal, replica or logical".to_owned()),
            };
        }
        Type::Real(min, max) => (text.trim().parse().map_err(|_| "must be a number")?, "", min, max),
        Type::Whole(unit, min, max) => (whole(text, unit)?, unit.unwrap_or(""), min, max),
    };
    if (min..=max).contains(&number) {
        Ok((number + 0.0).to_string())
    } else {
        Err(format!("must be from {min}{unit} to {max}{unit}"))
    }
}

/// `parse_int`, which rounds to the next smaller unit and then to the setting's own.
fn whole(text: &str, unit: Option<&str>) -> Result<f64, String> {
    let text = text.trim();
    let radix = |digits: &str, radix| i64::from_str_radix(digits, radix).ok().map(|number| number as f64);
    if let Some(number) = text.strip_prefix("0x").and_then(|hex| radix(hex, 16)) {
        return Ok(number);
    }
    let digits = text.trim_end_matches(char::is_alphabetic);
    let (given, digits) = (&text[digits.len()..], digits.trim_end());
    let number = digits.strip_prefix('0').and_then(|octal| radix(octal, 8)).or_else(|| digits.parse().ok());
    let number: f64 = number.filter(|number| number.is_finite()).ok_or("must be a number")?;
    if given.is_empty() {
        return Ok(number.round_ties_even());
    }
    let unit = unit.ok_or("takes no unit")?;
    let units: &[_] = if unit.ends_with('B') { &SIZE_UNITS } else { &TIME_UNITS };
    let index = |name| units.iter().position(|(known, _)| *known == name);
    let (Some(given), Some(own)) = (index(given), index(unit)) else {
        return Err(format!("takes the units {}", crate::words::list(units.iter().map(|(name, _)| name))));
    };
    let amount = number * units[given].1;
    let amount =
        given.checked_sub(1).map_or(amount, |smaller| (amount / units[smaller].1).round_ties_even() * units[smaller].1);
    Ok((amount / units[own].1).round_ties_even())
}
