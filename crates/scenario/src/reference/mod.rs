//! The table of fields, written out for people and for editors.

mod schema;

pub use schema::json_schema;

use crate::units::{Dimension, Quantity, Rounding, show_whole};
use crate::{Field, Kind, Liveness, Section};

const INTRODUCTION: &str = "# Scenario paths

Every value that a scenario file, `--set`, an event or a sweep can name. [scenarios.md](scenarios.md) explains the
format. `pghorizon schema --format markdown` writes this page.

\"In an event\" says whether an event's `set` may change the value. `disables` means that the event disables the
subscription, changes it and enables it again; `restarts` means that it restarts the server.
";

const SECTIONS: [(Section, &str, &str); 8] = [
    (Section::Run, "The run", "At the top of the file, with `format = 1`."),
    (Section::Machine, "The machine", "Under `[machine]`, in place of a profile's name."),
    (
        Section::Node,
        "Nodes",
        "Each server other than a standby, under `[node.NAME]`. The five worker and slot limits have these defaults \
         only if `limits` is `default`.",
    ),
    (Section::Standby, "Standbys", "Under `[standby.NAME]`."),
    (Section::Workload, "Workloads", "Under `[workload.NAME]`."),
    (Section::Table, "Tables", "Under `[workload.NAME.table.TABLE]`. pgbench's tables have their own defaults."),
    (Section::Subscription, "Subscriptions", "Under `[subscription.NAME]`."),
    (Section::Event, "Events", "Under `[[event]]`, with `set = { \"PATH\" = VALUE }` or one of these actions."),
];

/// The reference of every path.
pub fn markdown() -> String {
    let mut page = INTRODUCTION.to_owned();
    for (section, title, place) in SECTIONS {
        page += &format!(
            "\n## {title}\n\n{place}\n\n| Key | Takes | Default | In an event | Meaning |\n|---|---|---|---|---|\n"
        );
        for field in section.fields() {
            let default = match field.default {
                Some("") => "none".to_owned(),
                Some(default) => format!("`{default}`"),
                None if field.required => "required".to_owned(),
                None if section == Section::Machine => "that of `base`".to_owned(),
                None => "unset".to_owned(),
            };
            let live = match field.liveness {
                Liveness::Live => "yes",
                Liveness::Disable => "disables",
                Liveness::Restart => "restarts",
                Liveness::Fixed => "no",
            };
            let key = field.key.replace('*', "TABLE");
            page += &format!("| `{key}` | {} | {default} | {live} | {} |\n", takes(field), field.help);
        }
    }
    page
}

/// The values that a field takes, in a few words.
pub fn takes(field: &Field) -> String {
    let names = |sections: &[Section]| sections.iter().map(|it| it.key()).collect::<Vec<_>>().join(" or ");
    match &field.kind {
        Kind::Bool => "true or false".to_owned(),
        Kind::Text => "text".to_owned(),
        Kind::Number(quantity) => range(quantity),
        Kind::Choice(choices) => choices.join(", "),
        Kind::Choices(choices) => format!("a list of {}", choices.join(", ")),
        Kind::Reference(sections) => format!("the name of a {}", names(sections)),
        Kind::References(section) => format!("a list of {}s", section.key()),
    }
}

fn range(quantity: &Quantity) -> String {
    let (min, max) = quantity.range();
    let end = |value: f64| match quantity.dimension {
        Dimension::Count if value >= 1e10 => format!("{value:e}"),
        Dimension::Count if value >= 1000.0 => show_whole(value),
        _ => quantity.spell(value),
    };
    let what = match quantity.dimension {
        Dimension::Count if quantity.rounding != Rounding::None => "a whole number",
        Dimension::Count => "a number",
        Dimension::Fraction => "a fraction",
        Dimension::Time => "a time",
        Dimension::Size | Dimension::HourlySize => "a size",
        Dimension::Rate => "a rate",
    };
    let unit = match quantity.dimension {
        _ if quantity.base.is_empty() => String::new(),
        Dimension::Count => format!(" ({})", quantity.base),
        _ => format!(" (default unit {})", quantity.base),
    };
    format!("{what}{unit} from {} to {}{}", end(min), end(max), if quantity.min < 0.0 { ", or -1" } else { "" })
}
