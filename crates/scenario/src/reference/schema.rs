//! A JSON Schema of scenario files. It gives an editor keys, types and help; only reading a file checks the rest.

use serde_json::{Map, Value as Json, json};

use crate::fields::EXISTING;
use crate::fields::settings::{DRAFT_NAMES, NEARBY};
use crate::units::{Dimension, Quantity, Rounding};
use crate::{FORMAT, Field, Kind, Section, Value, limits};

pub fn json_schema() -> String {
    let format =
        json!({"description": "The version of the format.", "type": "integer", "minimum": 1, "maximum": FORMAT});
    let mut run = object(Section::Run, None);
    let mut machine = object(Section::Machine, None);
    machine["properties"]["format"] = format.clone();
    run["properties"]["machine"] = json!({"anyOf": [run["properties"]["machine"].take(), machine]});
    run["properties"]["format"] = format;
    run["required"] = json!(["format", "duration"]);
    for section in Section::PARTS {
        run["properties"][section.key()] = parts(section);
    }
    let mut event = object(Section::Event, None);
    event["properties"]["set"] = json!({"description": "Paths, in quotes, and their new values.", "type": "object"});
    run["properties"]["event"] = json!({"type": "array", "items": event, "maxItems": limits::EVENTS.max});
    let mut schema = json!({"$schema": "http://json-schema.org/draft-07/schema#", "title": "pghorizon scenario"});
    if let (Json::Object(schema), Json::Object(run)) = (&mut schema, run) {
        schema.extend(run);
    }
    format!("{schema:#}\n")
}

fn parts(section: Section) -> Json {
    let mut part = object(section, None);
    if section == Section::Workload {
        part["properties"]["table"] = parts(Section::Table);
    } else if section != Section::Table {
        part["properties"][EXISTING] =
            json!({"description": "What an import found on real servers.", "type": "object"});
    }
    json!({"type": "object", "additionalProperties": part, "maxProperties": section.limit().max})
}

/// A part, or one group within it.
fn object(section: Section, group: Option<&str>) -> Json {
    let (mut properties, mut required, mut others) = (Map::new(), Vec::new(), json!(false));
    for field in section.fields() {
        match field.group() {
            own if own == group && field.name() == "*" => others = property(field),
            own if own == group => {
                properties.insert(field.name().to_owned(), property(field));
                required.extend(field.required.then(|| field.name()));
                for (draft, _) in DRAFT_NAMES.iter().filter(|(_, released)| *released == field.key) {
                    let mut alias = property(field);
                    alias["description"] = json!(format!("The pre-release name of {}.", field.key));
                    properties.insert((*draft).to_owned(), alias);
                }
            }
            Some(own) if group.is_none() => drop(properties.entry(own).or_insert_with(|| object(section, Some(own)))),
            _ => {}
        }
    }
    if group == Some("settings") {
        let modelled = [Section::Node, Section::Standby].into_iter().flat_map(Section::fields);
        let modelled = modelled.filter(|field| field.group() == group).map(Field::name);
        for name in modelled.chain(NEARBY.iter().copied()) {
            properties.entry(name).or_insert_with(
                || json!({"description": "The model does not use this setting on this kind of server."}),
            );
        }
    }
    let mut object = json!({"type": "object", "properties": properties, "additionalProperties": others});
    if !required.is_empty() {
        object["required"] = json!(required);
    }
    object
}

fn property(field: &Field) -> Json {
    let mut schema = match &field.kind {
        Kind::Bool => json!({"enum": [true, false, "on", "off"]}),
        Kind::Number(quantity) => number(quantity),
        Kind::Text | Kind::Reference(_) => json!({"type": "string"}),
        Kind::Choice(choices) => json!({"enum": choices}),
        Kind::Choices(choices) => json!({"type": "array", "items": {"enum": choices}, "uniqueItems": true}),
        Kind::References(_) => json!({"type": "array", "items": {"type": "string"}, "uniqueItems": true}),
    };
    schema["description"] = json!(field.help);
    if let Some(default) = field.default {
        schema["default"] = match &field.default_value {
            Value::Bool(on) => json!(on),
            Value::List(names) => json!(names),
            _ => default.parse::<serde_json::Number>().map_or(json!(default), Json::Number),
        };
    }
    schema
}

fn number(quantity: &Quantity) -> Json {
    const TIME: &str = "(us|ms|s|min|h|d)";
    const SIZE: &str = "(B|kB|MB|GB|TB)";
    let unit = match quantity.dimension {
        Dimension::Count => String::new(),
        Dimension::Fraction => "%?".to_owned(),
        Dimension::Time => format!("{TIME}?"),
        Dimension::Size => format!("{SIZE}?"),
        Dimension::Rate | Dimension::HourlySize => format!("(({SIZE}|[kMG]bit)(/{TIME})?)?"),
    };
    json!({
        "type": [if quantity.rounding == Rounding::Whole { "integer" } else { "number" }, "string"],
        "minimum": quantity.min,
        "maximum": quantity.max,
        "pattern": format!("^(none|-?[0-9][0-9_]*(\\.[0-9]+)?([eE][-+]?[0-9]+)? *{unit})$"),
    })
}
