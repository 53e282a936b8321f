//! Settings: the lines of `postgresql.conf` (`guc-file.l`), and of YAML. `scenario` reads their values.

use pghorizon_scenario::units::{Dimension, Quantity, Rounding};
use pghorizon_scenario::{Problem, Setting, released_name};
use winnow::ascii::{alpha0, digit0, digit1, hex_digit1, space0};
use winnow::combinator::{alt, delimited, eof, opt, preceded, repeat};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{any, none_of, one_of, rest, take_while};

use super::Reader;
use crate::reading;

/// A subscription's options, which are easily taken for settings.
const RETENTION_OPTIONS: [&str; 2] = ["retain_dead_tuples", LIMIT];
const LIMIT: &str = "max_retention_duration";

/// Settings that the model does not use, but that a diagnosis does.
pub(crate) const DIAGNOSED: [&str; 2] = ["synchronized_standby_slots", "autovacuum_freeze_max_age"];

pub(super) fn is_known(name: &str) -> bool {
    Setting::find(name).is_some() || DIAGNOSED.contains(&name)
}

fn is_retention_option(name: &str) -> bool {
    RETENTION_OPTIONS.contains(&released_name(name).unwrap_or(name))
}

/// A time of any size, read as a setting in milliseconds is.
pub(super) fn milliseconds(text: &str) -> Result<f64, Problem> {
    let time = Quantity { rounding: Rounding::Setting, ..Quantity::new(Dimension::Time, "ms", f64::MIN, f64::MAX) };
    time.parse(text).map(|seconds| (seconds * 1000.0).round())
}

impl Reader {
    pub(super) fn read_conf_line(&mut self, line: &str) -> bool {
        let (name, after) =
            line.split_at(line.find(|c: char| !(c.is_ascii_alphanumeric() || "_.".contains(c))).unwrap_or(line.len()));
        let name = name.to_ascii_lowercase();
        let after = after.trim_start();
        let value = value.parse(after.strip_prefix('=').unwrap_or(after)).ok();
        let is_known = is_known(&name) || is_retention_option(&name);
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
                "{name} is refused: syntax error. Write name = value, with no semicolon. Put single quotes around a \
                 value that has a space, or both a decimal point and a unit."
            )),
            None => {}
        }
        is_setting
    }

    /// `name: value`, as Patroni, Helm charts and operators take settings. Their other keys are no settings.
    pub(super) fn read_yaml_line(&mut self, line: &str) -> bool {
        let Some((key, text)) = line.trim_start_matches("- ").split_once(':') else { return false };
        let name = key.trim_matches(['"', '\'']);
        let is_key = name.starts_with(|c: char| c.is_ascii_lowercase())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c));
        let text = text.split(" #").next().unwrap_or_default().trim().trim_end_matches(',');
        let is_yaml = is_key && (line[key.len()..].contains(": ") || line.ends_with(':'));
        if is_yaml && is_known(name) && !text.is_empty() {
            let server = self.server();
            self.read_setting(server, name, text.trim_matches(['"', '\'']));
        } else if is_yaml && !text.is_empty() {
            self.ignored.settings.insert(name.to_owned());
        }
        is_yaml
    }

    pub(super) fn read_setting(&mut self, server: usize, name: &str, text: &str) {
        if let Err(refusal) = self.set(server, name, text) {
            self.refuse(format!("A setting is refused: {refusal}."));
        }
    }

    pub(super) fn set(&mut self, server: usize, name: &str, text: &str) -> Result<(), String> {
        let refusal = |problem: Problem| problem.at(None, name).to_string();
        // The draft had the limit as a setting of the server.
        if released_name(name) == Some(LIMIT) {
            self.draft_limit_ms = Some(milliseconds(text).map_err(refusal)? as u32);
            self.warn(format!(
                "{name} is a setting from a draft of the patch, and released servers refuse it. It is read as the \
                 max_retention_duration of each subscription that has retain_dead_tuples on."
            ));
        } else if is_retention_option(name) {
            return Err(format!("{name} is an option of a subscription, not a setting of the server"));
        } else if let Some(known) = Setting::find(name) {
            let setting = known.read(text).map_err(refusal)?;
            self.keep(server, known.name(), setting, known.unit(), text);
        } else if let Some(name) = DIAGNOSED.into_iter().find(|known| *known == name) {
            self.keep(server, name, text.to_owned(), None, text);
        } else {
            self.ignored.settings.insert(name.to_owned());
        }
        Ok(())
    }

    fn keep(&mut self, server: usize, name: &'static str, setting: String, unit: Option<&'static str>, text: &str) {
        let evidence = self.evidence(format!("{name} = {text}"));
        let read = reading::Setting { setting, unit, as_read: text.to_owned(), evidence };
        self.reading.servers[server].settings.insert(name, read);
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
