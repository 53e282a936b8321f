//! Figures that are read from a scene, and conditions on them.

use pghorizon_analysis::{Figure, Output, Report, Unit};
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

/// `FIGURE SIGN VALUE`. The time of something that never happens is later than any value.
#[derive(Clone, Debug)]
pub struct Condition {
    pub measure: Measure,
    compare: Compare,
    bound: f64,
}

type Compare = fn(&f64, &f64) -> bool;

impl Condition {
    pub(crate) fn parse(text: &str, scene: &Scene) -> Result<Self, String> {
        // Longer signs first, so that `>=` is not read as `>`.
        const SIGNS: [(&str, Compare); 6] =
            [(">=", f64::ge), ("<=", f64::le), ("==", f64::eq), (">", f64::gt), ("<", f64::lt), ("=", f64::eq)];
        let split = SIGNS.into_iter().find_map(|(sign, compare)| Some((text.split_once(sign)?, compare)));
        let ((figure, value), compare) = split.ok_or_else(|| format!("`{text}` needs one of >=, <=, >, < and ="))?;
        let (measure, value) = (Measure::parse(figure, scene)?, value.trim());
        let bound = match (value.trim_end_matches('%').parse::<f64>(), measure.unit) {
            (Ok(number), _) => Some(number).filter(|number| number.is_finite()),
            (_, Unit::Flag) => value.parse::<bool>().ok().map(f64::from),
            (_, Unit::Seconds) => units::parse_duration(value).ok(),
            (_, Unit::Bytes) => units::parse_size(value).ok(),
            _ => None,
        };
        Ok(Self {
            measure,
            compare,
            bound: bound.ok_or_else(|| format!("`{value}` is no value for `{}`", figure.trim()))?,
        })
    }

    pub fn holds(&self, played: Played) -> bool {
        let ends = match self.measure.read(played) {
            Figure::Number(number) => [number; 2],
            Figure::Range(ends) => ends,
            Figure::Never => [f64::INFINITY; 2],
        };
        ends.iter().all(|end| (self.compare)(end, &self.bound))
    }
}

fn input(scenario: &Scenario, path: &str) -> Option<f64> {
    match crate::control::workers_node(scenario, path) {
        Some(node) => Some(scenario.workers(node).into()),
        None => scenario.get(path)?.number(),
    }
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
