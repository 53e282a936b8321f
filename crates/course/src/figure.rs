//! Figures that are read from a scene, and conditions on them.

use pghorizon_analysis::{Figure, Output, Report, Sign, Unit, parse_condition};
use pghorizon_rows::{ConflictType, Event, Node, World};
use pghorizon_scenario::{Scenario, path, units};
use pghorizon_sim::output::{NodeReading, Reading, StandbyReading, SubscriptionReading, WorkloadReading};

use crate::Scene;

/// What came of a scene.
#[derive(Clone, Copy)]
pub enum Played<'a> {
    Flow(&'a Report),
    Rows(&'a World),
}

/// One figure of a scene.
#[derive(Clone, Debug)]
pub struct Measure {
    source: Source,
    unit: Unit,
}

#[derive(Clone, Debug)]
enum Source {
    Summary(Output),
    Series { path: String, t_s: f64 },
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
            Scene::Flow(flow) => Self::of_run(text.trim(), &flow.scenario),
            Scene::Rows(_) => Self::of_rows(text.trim()),
        }
    }

    fn of_run(text: &str, scenario: &Scenario) -> Result<Self, String> {
        if let Some((path, time)) = text.rsplit_once('@') {
            let t_s = units::parse_duration(time).map_err(|error| format!("the time in `{text}`: {error}"))?;
            if t_s > scenario.model().duration_s {
                return Err(format!("`{text}` is after the end of the run"));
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
            format!("a history has no figure `{text}`; use nodes_equal, conflicts.TYPE, or a node and one of {names}")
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

    /// The figure in words, with its unit.
    pub fn say(&self, played: Played) -> String {
        self.unit.say(self.read(played))
    }
}

/// `FIGURE SIGN VALUE`, read and judged as `pghorizon run --check` does.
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
