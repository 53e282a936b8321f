//! One path of a scenario, or `node.NAME.workers`, and the values that a sweep gives it.

use pghorizon_analysis::words::significant;
use pghorizon_scenario::units::{Dimension, Quantity, Rounding};
use pghorizon_scenario::{Kind, Scenario, limits, path, printable};
use serde::Serialize;

const DEFAULT_STEPS: usize = 32;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Axis {
    pub path: String,
    /// As `--set` takes them.
    pub values: Vec<String>,
    /// The same in seconds, bytes or whatever they count, if they are numbers in rising order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub numbers: Option<Vec<f64>>,
    #[serde(skip)]
    pub dimension: Dimension,
}

impl Axis {
    /// Reads `PATH=VALUES`, or a bare path for [`Self::usual_values`]. The error is a message for the user.
    pub fn parse(scenario: &Scenario, text: &str) -> Result<Self, String> {
        match path::split_assignment(text) {
            Ok((path, values)) => Self::new(scenario, path, values),
            Err(_) => {
                let field = scenario.control_field(text.trim()).map_err(|problem| problem.to_string())?;
                let values = Self::usual_values(scenario, text.trim());
                let values =
                    values.ok_or_else(|| format!("{} needs values: write PATH=A,B,C or PATH=FROM..TO", field.key))?;
                Self::new(scenario, text.trim(), &values)
            }
        }
    }

    /// `values` is a list, `a,b,c`, or a range, `FROM..TO`, which may be followed by `:STEPS` and by `:log`.
    pub fn new(scenario: &Scenario, path: &str, values: &str) -> Result<Self, String> {
        let field = scenario.control_field(path).map_err(|problem| problem.to_string())?;
        let path = path::split(path).map_or_else(|_| path.to_owned(), |keys| path::join(&keys));
        let quantity = field.quantity().copied();
        let values = match (values.split_once(".."), quantity) {
            (Some((from, rest)), Some(quantity)) => {
                range(quantity, from, rest).map_err(|why| format!("{path}: {why}"))?
            }
            (Some(_), None) => return Err(format!("{path} is not a number, so list its values with commas")),
            (None, _) => list(values),
        };
        limits::SWEEP_CELLS.check(values.len()).map_err(|refusal| refusal.to_string())?;
        if values.is_empty() {
            return Err(format!("{path} needs values, such as 1..32 or 10s,30s,60s"));
        }
        let is_group =
            |value: &String| value.starts_with('0') && value.bytes().take_while(u8::is_ascii_digit).count() == 3;
        if let Some(pair) = values.windows(2).find(|pair| quantity.is_some() && is_group(&pair[1])) {
            let (one, other) = (printable(&pair[0]), printable(&pair[1]));
            return Err(format!(
                "{path}: `{one},{other}` would be two values; write {one}{other} for one, since commas divide the list"
            ));
        }
        let read = |value: &String| quantity?.parse(value).ok();
        // A mistyped value is refused before any work is done. The scenario decides, since it also accepts `none` and
        // `on`.
        let is_odd = |value: &&String| match field.kind {
            Kind::Number(_) => read(value).is_none(),
            Kind::Choice(choices) => !choices.contains(&value.as_str()),
            Kind::Bool => value.parse::<bool>().is_err(),
            _ => false,
        };
        for value in values.iter().filter(is_odd).take(8) {
            scenario.with_controls(&[(&path, value)]).map_err(|problems| problems.to_string())?;
        }
        let numbers = values.iter().map(read).collect::<Option<Vec<_>>>().filter(|all| all.is_sorted_by(|a, b| a < b));
        Ok(Self { path, values, numbers, dimension: quantity.map_or(Dimension::Count, |quantity| quantity.dimension) })
    }

    /// Every path that has [`Self::usual_values`]: the main ones, the workers of each subscriber, and then the rest.
    pub fn paths(scenario: &Scenario) -> Vec<String> {
        let model = scenario.model();
        let paths = scenario.paths().into_iter().filter(|path| Self::usual_values(scenario, path).is_some());
        let (main, rest): (Vec<_>, Vec<_>) = paths.partition(|path| scenario.field(path).is_ok_and(|field| field.main));
        let subscribers = (0..model.nodes.len()).filter(|&node| model.subscriptions.iter().any(|feed| feed.to == node));
        let workers = subscribers.map(|node| path::join(&["node", &model.nodes[node].name, "workers"]));
        main.into_iter().chain(workers).chain(rest).collect()
    }

    /// Values worth a first look: every choice, or a range around the scenario's own value.
    pub fn usual_values(scenario: &Scenario, path: &str) -> Option<String> {
        let field = scenario.control_field(path).ok()?;
        let quantity = match field.kind {
            Kind::Bool => return Some("false,true".into()),
            Kind::Choice(choices) => return Some(choices.join(",")),
            Kind::Choices(choices) => return Some(format!("[],[\"{}\"]", choices.join("\"],[\""))),
            Kind::Number(quantity) => quantity,
            Kind::Text | Kind::Reference(_) | Kind::References(_) => return None,
        };
        let (least, most) = quantity.range();
        let present = scenario.control_value(path, None).and_then(|value| value.number()).filter(|&value| value > 0.0);
        let (from, to) = match (quantity.dimension, present) {
            _ if scenario.workers_node(path).is_some() => (0.0, present.unwrap_or(0.0).max(8.0) * 2.0),
            (Dimension::Fraction, _) => (0.0, 1.0),
            (Dimension::Count, Some(value)) if quantity.rounding != Rounding::None && value <= 8.0 => (1.0, 16.0),
            (Dimension::Count, Some(value)) if quantity.rounding != Rounding::None && value <= 16.0 => (1.0, 32.0),
            (_, Some(value)) => (value / 16.0, value * 2.0),
            (Dimension::Time, None)
                if quantity.base == "ms" && !path.ends_with("duration") && !path.ends_with("delay") =>
            {
                (0.0, 0.031)
            }
            (Dimension::Time, None) => (scenario.model().duration_s / 60.0, scenario.model().duration_s * 32.0 / 60.0),
            (Dimension::Count, None) if quantity.rounding != Rounding::None => (1.0, 32.0),
            (Dimension::Count, None) => (500.0, 16_000.0),
            (Dimension::Rate, None) => (1_048_576.0, 32.0 * 1_048_576.0),
            (Dimension::Size | Dimension::HourlySize, None) => (1_073_741_824.0, 32.0 * 1_073_741_824.0),
        };
        let [from, to] = [from, to].map(|end| spell(quantity, end.clamp(least, most), 3));
        Some(format!("{from}..{to}"))
    }
}

/// Splits at the commas that are not inside brackets, so that a value can be a list of patches.
fn list(text: &str) -> Vec<String> {
    let mut depth = 0;
    let values = text.split(|character| {
        depth += i32::from(matches!(character, '[' | '{')) - i32::from(matches!(character, ']' | '}'));
        character == ',' && depth == 0
    });
    values.map(str::trim).filter(|value| !value.is_empty()).map(String::from).collect()
}

fn range(quantity: Quantity, from: &str, rest: &str) -> Result<Vec<String>, String> {
    let mut pieces = rest.split(':').map(str::trim);
    let (from, to) = (from.trim(), pieces.next().unwrap_or_default());
    let (mut steps, mut log) = (DEFAULT_STEPS, false);
    for piece in pieces {
        match (piece, piece.parse::<f64>()) {
            ("log", _) => log = true,
            (_, Ok(count)) if count >= 2.0 && count.fract() == 0.0 => steps = count as usize,
            _ => {
                return Err(format!(
                    "a range may be followed by `:log` or by a number of steps from 2 up, not by `{}`",
                    printable(piece)
                ));
            }
        }
    }
    limits::SWEEP_CELLS.check(steps).map_err(|refusal| refusal.to_string())?;
    let [low, high] = [from, to].map(|end| quantity.parse(end).map_err(|problem| problem.to_string()));
    let (low, high) = (low?, high?);
    if low >= high {
        return Err("a range must rise from its first value to its second".into());
    }
    if log && low <= 0.0 {
        return Err("a log range must start above 0".into());
    }
    let between = |step: usize| {
        let fraction = step as f64 / (steps - 1) as f64;
        if log { low * libm::pow(high / low, fraction) } else { low + (high - low) * fraction }
    };
    // Three digits, and more where the steps are too fine for three.
    let digits = 3.max(libm::log10(high / (high - low) * steps as f64).ceil() as usize + 1);
    let inner = (1..steps - 1).map(|step| spell(quantity, between(step), digits));
    let mut values: Vec<_> = std::iter::once(from.to_owned()).chain(inner).chain([to.to_owned()]).collect();
    values.dedup_by_key(|value| quantity.parse(value).ok());
    Ok(values)
}

/// Rounded in a unit that suits its size, and then as the field itself would round it.
fn spell(quantity: Quantity, value: f64, digits: usize) -> String {
    let scales: &[f64] = match quantity.dimension {
        Dimension::Count if quantity.rounding != Rounding::None => return value.round().to_string(),
        Dimension::Count | Dimension::Fraction => &[1.0],
        Dimension::Time => &[1.0, 60.0, 3_600.0],
        Dimension::Size | Dimension::HourlySize | Dimension::Rate => &[1.0, 1024.0, 1_048_576.0, 1_073_741_824.0],
    };
    let scale = scales.iter().rfind(|&&scale| value >= 10.0 * scale || value % scale == 0.0).unwrap_or(&scales[0]);
    let text = quantity.spell(significant(significant(value / scale, digits) * scale, 15));
    quantity.parse(&text).map_or(text, |rounded| quantity.spell(rounded))
}
