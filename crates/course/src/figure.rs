//! Values that are read from a scene, and conditions on them.

use pghorizon_analysis::{Figure, Output, Report, Sign, Unit, parse_condition};
use pghorizon_inside::{Frame, Inside, VALUES};
use pghorizon_playground::Part;
use pghorizon_playground::chart::{self, Picture, Quantity, View};
use pghorizon_rows::{ConflictType, Event, Node, World};
use pghorizon_scenario::{Scenario, path, units};
use pghorizon_sim::output::{NodeReading, Reading, StandbyReading, SubscriptionReading, WorkloadReading};

use crate::{Flow, Panel, Scene};

/// What came of a scene.
#[derive(Clone, Copy)]
pub enum Played<'a> {
    Flow(&'a Report),
    Rows(&'a World),
}

/// One value of a scene.
#[derive(Clone, Debug)]
pub struct Measure {
    source: Source,
    unit: Unit,
}

#[derive(Clone, Debug)]
enum Source {
    Summary(Output),
    Series { path: String, t_s: f64 },
    Picture { picture: Picture, selection: Option<Part>, name: &'static str, t_s: f64 },
    Input(String),
    Conflicts(ConflictType),
    OfNode(Node, CountOnNode),
    NodesEqual,
}

type CountOnNode = fn(&World, Node) -> usize;

const ON_NODE: [(&str, CountOnNode); 5] = [
    ("rows", |world, node| world.server(node).rows().len()),
    ("dead_versions", |world, node| world.server(node).versions().iter().filter(|version| !version.is_live()).count()),
    ("removed", |world, node| vacuums(world, node).map(|(removed, _)| removed).sum()),
    ("kept", |world, node| vacuums(world, node).map(|(_, kept)| kept).max().unwrap_or(0)),
    ("in_flight", World::count_in_flight),
];

impl Measure {
    pub(crate) fn parse(text: &str, scene: &Scene) -> Result<Self, String> {
        match scene {
            Scene::Flow(flow) => Self::of_run(text.trim(), flow),
            Scene::Rows(_) => Self::of_rows(text.trim()),
        }
    }

    fn of_run(text: &str, flow: &Flow) -> Result<Self, String> {
        let scenario = &flow.scenario;
        if let Some((path, time)) = text.rsplit_once('@') {
            let t_s = units::parse_duration(time).map_err(|error| format!("the time in `{text}`: {error}"))?;
            if t_s > scenario.model().duration_s {
                return Err(format!("`{text}` is after the end of the run"));
            }
            if let Some(name) = path.strip_prefix("inside.") {
                return Self::of_picture(name, t_s, flow);
            }
            if !has_series(scenario, path) {
                return Err(format!("the run has no series `{path}`"));
            }
            return Ok(Self { unit: unit_of_series(path), source: Source::Series { path: path.into(), t_s } });
        }
        let unknown = match Output::find(scenario.model(), text) {
            Ok(output) => return Ok(Self { unit: output.unit, source: Source::Summary(output) }),
            Err(unknown) => unknown.to_string(),
        };
        input(scenario, text).ok_or(unknown)?;
        let unit = match scenario.field(text).ok().and_then(|field| field.quantity()).map(|it| it.dimension) {
            Some(units::Dimension::Time) => Unit::Seconds,
            Some(units::Dimension::Size) => Unit::Bytes,
            _ => Unit::Count,
        };
        Ok(Self { unit, source: Source::Input(text.into()) })
    }

    fn of_picture(wanted: &str, t_s: f64, flow: &Flow) -> Result<Self, String> {
        let picture =
            flow.picture.ok_or_else(|| format!("`inside.{wanted}` is read from a picture, so set \"inside\""))?;
        let values = || VALUES.into_iter().filter(|(own, ..)| *own == picture);
        let (_, name, unit) = values().find(|(_, name, _)| *name == wanted).ok_or_else(|| {
            let names: Vec<_> = values().map(|(_, name, _)| name).chain(["a series of the run"]).collect();
            format!("its picture has no value `{wanted}`; use {}", names.join(", "))
        })?;
        Ok(Self { unit, source: Source::Picture { picture, selection: flow.selection.clone(), name, t_s } })
    }

    fn of_rows(text: &str) -> Result<Self, String> {
        if text == "nodes_equal" {
            return Ok(Self { source: Source::NodesEqual, unit: Unit::Flag });
        }
        let (head, tail) = text.split_once('.').unwrap_or_default();
        let node = Node::ALL.iter().find(|node| node.name() == head);
        let of_node = node.zip(ON_NODE.iter().find(|(name, _)| *name == tail));
        let conflict = ConflictType::ALL.iter().find(|kind| head == "conflicts" && kind.name() == tail);
        let source = of_node.map(|(node, (_, count))| Source::OfNode(*node, *count));
        let source = source.or(conflict.copied().map(Source::Conflicts)).ok_or_else(|| {
            let names = ON_NODE.map(|(name, _)| name).join(", ");
            format!(
                "a history has no value `{text}`; use nodes_equal, conflicts.TYPE, or publisher.NAME or \
                 subscriber.NAME, where NAME is one of {names}"
            )
        })?;
        Ok(Self { source, unit: Unit::Count })
    }

    fn read(&self, played: Played) -> Figure {
        let number = match (&self.source, played) {
            (Source::Summary(output), Played::Flow(report)) => return output.read(report),
            (Source::Series { path, t_s }, Played::Flow(report)) => report
                .series()
                .iter()
                .find(|series| series.path == *path)
                .map(|series| series.at(report.index_at(*t_s))),
            (Source::Picture { picture, selection, name, t_s }, Played::Flow(report)) => {
                Inside::new(*picture, report, selection.as_ref()).ok().and_then(|it| it.value(name, report, *t_s))
            }
            (Source::Input(path), Played::Flow(report)) => input(&report.scenario, path),
            (Source::Conflicts(kind), Played::Rows(world)) => {
                Some(world.conflicts().filter(|(_, conflict)| conflict.kind == *kind).count() as f64)
            }
            (Source::OfNode(node, count), Played::Rows(world)) => Some(count(world, *node) as f64),
            (Source::NodesEqual, Played::Rows(world)) => Some(world.nodes_equal().into()),
            _ => None,
        };
        number.map_or(Figure::Never, Figure::Number)
    }

    /// The value in words, with its unit. One that a chart or a picture shows is rounded as it is there.
    pub fn say(&self, played: Played) -> String {
        match (self.read(played), self.moment_s()) {
            (Figure::Number(value), Some(_)) => match self.unit {
                Unit::Tps => chart::Unit::Tps.show(value),
                Unit::Seconds => chart::Unit::Seconds.show(value),
                Unit::Bytes => chart::Unit::Bytes.show(value),
                Unit::Percent => chart::Unit::Percent.show(value),
                Unit::Count | Unit::Flag => chart::Unit::Count.show(value),
            },
            (figure, _) => self.unit.say(figure),
        }
    }

    /// The time at which a chart or the picture shows it.
    pub fn moment_s(&self) -> Option<f64> {
        match self.source {
            Source::Series { t_s, .. } | Source::Picture { t_s, .. } => Some(t_s),
            _ => None,
        }
    }

    /// Where a scene's run shows it, if it has a moment: in the picture if it can, or else in a chart.
    pub fn panel_in(&self, flow: &Flow, report: &Report) -> Option<Panel> {
        let (t_s, said) = (self.moment_s()?, self.say(Played::Flow(report)));
        let inside = flow.picture.and_then(|picture| Inside::new(picture, report, flow.selection.as_ref()).ok());
        // Its labels, since a phone has no room for its caption.
        let labels = inside.map(|inside| inside.draw(report, Frame::still(t_s, 320.0)).labels).unwrap_or_default();
        if labels.iter().any(|label| format!(" {} ", label.text).contains(&format!(" {said} "))) {
            return Some(Panel::Picture);
        }
        let shows = |quantity: Quantity| {
            let plot = quantity.plot(report, View::default());
            let mut labels = plot.lines.iter().map(|line| plot.unit.show(line.values[report.index_at(t_s)]));
            labels.any(|label| label == said || label.starts_with(&format!("{said} ")))
        };
        flow.charts.iter().position(|chart| chart.quantity(report).is_some_and(shows)).map(Panel::Chart)
    }

    /// What it is, if it is of a whole run or of its scenario.
    pub(crate) fn label(&self) -> Option<String> {
        match &self.source {
            Source::Summary(output) => Some(output.label.clone()),
            Source::Input(input) => Some(match &path::split(input).ok()?[..] {
                [_, event, .., last] if last == "for" => format!("length of {event}"),
                [.., table, name, last] if table == "table" => format!("{last} of {name}"),
                [_, part, .., last] => format!("{last} of {part}"),
                _ => input.clone(),
            }),
            _ => None,
        }
    }

    /// Whether monitoring could have it by a time.
    pub(crate) fn is_known_at(&self, now_s: f64) -> bool {
        matches!(self.source, Source::Series { t_s, .. } if t_s <= now_s) || matches!(self.source, Source::Input(_))
    }
}

/// `PATH SIGN VALUE`, read and judged as `pghorizon run --check` does.
#[derive(Clone, Debug)]
pub struct Condition {
    pub measure: Measure,
    sign: Sign,
    bound: f64,
}

impl Condition {
    pub(crate) fn parse(text: &str, scene: &Scene) -> Result<Self, String> {
        let (measure, sign, bound) = parse_condition(text, |figure| {
            let measure = Measure::parse(figure, scene)?;
            let unit = measure.unit;
            Ok((measure, unit))
        })?;
        Ok(Self { measure, sign, bound })
    }

    pub fn holds(&self, played: Played) -> bool {
        self.sign.holds(self.measure.read(played), self.bound)
    }
}

fn input(scenario: &Scenario, path: &str) -> Option<f64> {
    scenario.control_value(path, None)?.number()
}

fn has_series(scenario: &Scenario, wanted: &str) -> bool {
    fn metrics<R: Reading>() -> Vec<&'static str> {
        R::METRICS.iter().map(|metric| metric.name).collect()
    }
    use pghorizon_scenario::Section::{Node, Standby, Subscription, Workload};
    let sections = [
        (Workload, metrics::<WorkloadReading>()),
        (Subscription, metrics::<SubscriptionReading>()),
        (Node, metrics::<NodeReading>()),
        (Standby, metrics::<StandbyReading>()),
    ];
    let (part, metric) = wanted.rsplit_once('.').unwrap_or_default();
    sections.iter().any(|(section, metrics)| {
        metrics.contains(&metric)
            && scenario.names(*section).iter().any(|name| path::join(&[section.key(), name]) == part)
    })
}

fn unit_of_series(path: &str) -> Unit {
    let suffixes = [("_per_s", Unit::Count), ("_s", Unit::Seconds), ("_bytes", Unit::Bytes), ("tps", Unit::Tps)];
    suffixes.into_iter().find(|(suffix, _)| path.ends_with(suffix)).map_or(Unit::Count, |(_, unit)| unit)
}

/// How many versions each VACUUM removed and kept.
fn vacuums(world: &World, node: Node) -> impl Iterator<Item = (usize, usize)> {
    world.journal().iter().filter(move |entry| entry.node == node).filter_map(|entry| match entry.event {
        Event::Vacuumed { removed, dead_but_kept } => Some((removed, dead_but_kept)),
        _ => None,
    })
}
