//! A subscription's options, after `parse_subscription_options`.

use pghorizon_scenario::released_name;

use super::cursor::{Parameter, Refusal};
use super::lexer::Kind;
use crate::read::values::COMMIT_MODES;
use crate::read::{Reader, conf};
use crate::reading::Subscription;

const ONLY_ON_CREATE: [&str; 4] = ["connect", "create_slot", "enabled", "copy_data"];

/// The options that only matter while a subscription is created.
#[derive(Default)]
pub(super) struct Creation {
    pub connect: Option<bool>,
    pub create_slot: Option<bool>,
    pub has_no_slot: bool,
}

impl Reader {
    pub(super) fn read_options(
        &mut self,
        parameters: &[Parameter],
        into: &mut Subscription,
        creates: bool,
    ) -> Result<Creation, Refusal> {
        let mut creation = Creation::default();
        for parameter in parameters {
            let released = released_name(&parameter.name);
            let name = released.unwrap_or(&parameter.name);
            if released.is_some() {
                self.warn(format!(
                    "{} is a name from a draft of the patch, and released servers refuse it. It is read as {name}.",
                    parameter.name
                ));
            } else if ["retain_dead_tuples", "max_retention_duration", "wal_receiver_timeout"].contains(&name) {
                self.needs_version(19, name)?;
            }
            match name {
                _ if !creates && ONLY_ON_CREATE.contains(&name) => {
                    return Err(format!("{name} can only be given to CREATE SUBSCRIPTION"));
                }
                "connect" => creation.connect = Some(parameter.flag()?),
                "create_slot" => creation.create_slot = Some(parameter.flag()?),
                "enabled" => into.enabled = Some(parameter.flag()?),
                "copy_data" => into.copy_data = Some(parameter.flag()?),
                "retain_dead_tuples" => into.retain_dead_tuples = Some(parameter.flag()?),
                "max_retention_duration" => into.max_retention_duration_ms = Some(milliseconds(parameter)?),
                "origin" => into.origin = Some(parameter.choice(&["any", "none"])?),
                "streaming" => into.streaming = Some(streaming(parameter)?),
                "synchronous_commit" => into.synchronous_commit = Some(parameter.choice(&COMMIT_MODES)?),
                "disable_on_error" => into.disable_on_error = Some(parameter.flag()?),
                "slot_name" => {
                    creation.has_no_slot = parameter.text()? == "none";
                    into.slot_name = Some(parameter.text()?.to_owned()).filter(|_| !creation.has_no_slot);
                }
                unused => {
                    check_unused(parameter)?;
                    self.ignored.options.insert(unused.to_owned());
                }
            }
        }
        Ok(creation)
    }
}

fn check_unused(parameter: &Parameter) -> Result<(), Refusal> {
    match parameter.name.as_str() {
        "binary" | "two_phase" | "password_required" | "run_as_owner" | "failover" => parameter.flag().map(drop),
        "wal_receiver_timeout" => match conf::milliseconds(parameter.text()?) {
            Ok(timeout_ms) if timeout_ms >= -1.0 => Ok(()),
            _ => Err("wal_receiver_timeout must be a time, or -1".to_owned()),
        },
        name if conf::is_known(name) => {
            Err(format!("{name} is a setting of the server, not an option of a subscription"))
        }
        name => Err(format!("unrecognized subscription parameter {name}")),
    }
}

fn milliseconds(parameter: &Parameter) -> Result<u32, Refusal> {
    let number = parameter
        .value
        .as_ref()
        .filter(|(kind, _)| *kind == Kind::Number)
        .and_then(|(_, text)| text.parse::<i32>().ok());
    let number = number.ok_or_else(|| {
        format!(
            "{} requires an integer value: bare milliseconds up to {}, with no quotes or unit",
            parameter.name,
            i32::MAX
        )
    })?;
    number.try_into().map_err(|_| format!("{} cannot be negative", parameter.name))
}

fn streaming(parameter: &Parameter) -> Result<&'static str, Refusal> {
    let from_flag = || parameter.flag().map(|on| if on { "on" } else { "off" });
    parameter
        .choice(&["parallel"])
        .or_else(|_| from_flag())
        .map_err(|_| "streaming must be on, off or parallel".to_owned())
}
