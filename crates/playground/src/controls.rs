//! The few controls that matter most for the selected part.

use pghorizon_scenario::path::Path;
use pghorizon_scenario::{Liveness, Scenario, Section, Value};
use pghorizon_sim::Model;
use pghorizon_sim::model::Server;

use crate::Part;
use crate::names::{server_name, server_tone, subscription_tone, workloads_on};
use crate::tone::Tone;

const WORKERS: &str = "settings.max_parallel_apply_workers_per_subscription";
/// What limits the throughput of a workload that has it: its key and its name.
const THROTTLES: [(&str, &str); 2] = [("rate", "TPS"), ("wal_per_hour", "WAL/h")];
/// Of one server. The rest have their controls when they are selected themselves.
const MOST_WORKLOADS: usize = 3;

/// One of the main controls.
#[derive(Clone, Debug, PartialEq)]
pub struct Control {
    /// A word or three.
    pub label: String,
    /// Says whose setting it is, where that is not the selected part.
    pub help: String,
    /// The colour of what it belongs to.
    pub tone: Tone,
    /// As `Scenario::adjust_control` takes them. The first is shown, and all are set.
    pub paths: Vec<String>,
    /// How it is set.
    pub input: Input,
}

/// The kind of a [`Control`].
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    /// A number, with its field's stops.
    Slider,
    /// One of two values.
    Switch {
        /// At the time that the controls were asked for.
        is_on: bool,
        /// The value to set when it is pressed.
        flipped: String,
    },
}

impl Control {
    /// Whether an event can change it during the run.
    pub fn can_change_in_run(&self, scenario: &Scenario) -> bool {
        scenario.control_field(&self.paths[0]).is_ok_and(|field| field.liveness != Liveness::Fixed)
    }
}

/// The controls of the selected part, with their values at `at_s` or else before any event.
///
/// With none selected they are those of the only subscription or, where there is none, of the servers. Where there are
/// several subscriptions there are no controls until one is chosen.
pub fn controls(scenario: &Scenario, selection: Option<&Part>, at_s: Option<f64>) -> Vec<Control> {
    let model = scenario.model();
    let mut panel = Panel { scenario, model, at_s, controls: Vec::new(), workloads: Vec::new() };
    match selection.and_then(|part| Some((part.section, part.index(scenario)?))) {
        Some((Section::Subscription, index)) => panel.subscription(index),
        Some((Section::Node, node)) => panel.server(Server::Node(node)),
        Some((Section::Standby, standby)) => panel.server(Server::Standby(standby)),
        Some((Section::Workload, index)) => {
            panel.workload(index);
            panel.replication_of(index);
        }
        _ if model.subscriptions.len() == 1 => panel.subscription(0),
        _ if model.subscriptions.is_empty() && model.nodes.len() == 1 => {
            panel.server(Server::Node(0));
            (0..model.standbys.len().min(1)).for_each(|standby| panel.server(Server::Standby(standby)));
        }
        _ => {}
    }
    panel.scale();
    panel.controls
}

struct Panel<'a> {
    scenario: &'a Scenario,
    model: &'a Model,
    at_s: Option<f64>,
    controls: Vec<Control>,
    /// Those that have controls so far.
    workloads: Vec<&'a str>,
}

impl Panel<'_> {
    fn value(&self, path: &str) -> Value {
        self.scenario.control_value(path, self.at_s).unwrap_or(Value::None)
    }

    fn add(&mut self, label: &str, help: &str, tone: Tone, path: Path, input: Input) {
        self.controls.push(Control {
            label: label.into(),
            help: help.into(),
            tone,
            paths: vec![path.to_string()],
            input,
        });
    }

    fn flag(&mut self, label: &str, help: &str, tone: Tone, path: Path) {
        let is_on = self.value(&path).is_true();
        self.add(label, help, tone, path, Input::Switch { is_on, flipped: (!is_on).to_string() });
    }

    /// A switch that puts an item into a list, or takes out all that are `like` it.
    fn member(&self, path: &Path, item: &str, like: impl Fn(&str) -> bool) -> Input {
        let mut items = self.value(path).list().to_vec();
        let is_on = items.iter().any(|it| like(it));
        items.retain(|it| !like(it));
        items.extend((!is_on).then(|| item.to_owned()));
        let flipped = self.scenario.field(path).map(|field| field.spell(&Value::List(items))).unwrap_or_default();
        Input::Switch { is_on, flipped }
    }

    fn subscription(&mut self, index: usize) {
        let (model, subscription) = (self.model, &self.model.subscriptions[index]);
        let (own, tone) = (Path::of(Section::Subscription, &subscription.name), subscription_tone(model, index));
        if model.nodes[subscription.to].is_consumer {
            let is_on = self.value(&own.field("heartbeat")) != Value::None;
            let input = Input::Switch { is_on, flipped: if is_on { "none" } else { "10s" }.into() };
            self.add("Heartbeat", "a regular write, so that the slot advances", tone, own.field("heartbeat"), input);
        } else {
            let retains = own.field("retain_dead_tuples");
            self.flag("retain_dead_tuples", "keeps dead rows, to detect update_deleted", tone, retains);
            self.workers(subscription.to);
            self.add("Split", "subscriptions that share the rows", tone, own.field("split"), Input::Slider);
            let limit = own.field("max_retention_duration");
            self.add("Retention limit", "max_retention_duration; 0 is no limit", tone, limit, Input::Slider);
        }
        let published = workloads_on(model, Server::Node(subscription.from));
        let published = published.filter(|&workload| subscription.is_fed_by(&model.workloads[workload]));
        let local = workloads_on(model, Server::Node(subscription.to));
        published.take(MOST_WORKLOADS).chain(local.take(MOST_WORKLOADS)).for_each(|workload| self.workload(workload));
    }

    fn server(&mut self, server: Server) {
        match server {
            Server::Node(node) if self.model.nodes[node].is_consumer => {}
            Server::Node(node) => self.workers(node),
            Server::Standby(standby) => self.standby(standby),
        }
        workloads_on(self.model, server).take(MOST_WORKLOADS).for_each(|workload| self.workload(workload));
    }

    /// The patch and its workers are one slider, unless the file sets the number of workers without the patch.
    fn workers(&mut self, node: usize) {
        let (name, tone) = (&self.model.nodes[node].name, server_tone(self.model, Server::Node(node)));
        let own = Path::of(Section::Node, name);
        let patch = self.member(&own.field("patches"), "parallel-apply-v1", |it| it.starts_with("parallel-apply"));
        let is_set = self.scenario.is_set(&own.field(WORKERS));
        let is_unpatched = is_set && matches!(patch, Input::Switch { is_on: false, .. });
        let effect = if is_unpatched { "for large transactions only" } else { "unreleased patch; 0 is off" };
        let help = match self.model.subscriptions.iter().filter(|subscription| subscription.to == node).count() {
            0 => return,
            1 if self.model.subscriptions.len() == 1 => effect.to_owned(),
            1 => format!("a setting of server {name}; {effect}"),
            count => format!("a setting of server {name}, for each of its {count} subscriptions; {effect}"),
        };
        self.add(
            "Parallel workers",
            &help,
            tone,
            own.field(if is_unpatched { WORKERS } else { "workers" }),
            Input::Slider,
        );
        if is_set {
            let help = format!("unreleased; lets {name} use them for small transactions");
            self.add("Parallel apply patch", &help, tone, own.field("patches"), patch);
        }
    }

    fn standby(&mut self, index: usize) {
        let (name, tone) = (&self.model.standbys[index].name, server_tone(self.model, Server::Standby(index)));
        let settings = Path::of(Section::Standby, name).field("settings");
        let help = format!("{name} holds back its primary's xmin");
        self.flag("hot_standby_feedback", &help, tone, settings.field("hot_standby_feedback"));
        for (label, key) in
            [("Feedback every", "wal_receiver_status_interval"), ("Apply delay", "recovery_min_apply_delay")]
        {
            self.add(label, key, tone, settings.field(key), Input::Slider);
        }
    }

    fn workload(&mut self, index: usize) {
        let workload = &self.model.workloads[index];
        let (own, tone) = (Path::of(Section::Workload, &workload.name), server_tone(self.model, workload.server));
        let whose = match workloads_on(self.model, workload.server).count() {
            1 => format!("on {}", server_name(self.model, workload.server)),
            _ => format!("of {}", workload.name),
        };
        for (key, name) in THROTTLES {
            if self.scenario.get(&own.field(key)).is_some() {
                let help = format!("{key} of workload {}", workload.name);
                self.add(&format!("{name} {whose}"), &help, tone, own.field(key), Input::Slider);
            }
        }
        let help = format!("workload {}", workload.name);
        self.add(&format!("Clients {whose}"), &help, tone, own.field("clients"), Input::Slider);
        self.workloads.push(&workload.name);
    }

    fn replication_of(&mut self, workload: usize) {
        let (model, workload) = (self.model, &self.model.workloads[workload]);
        for (index, subscription) in model.subscriptions.iter().enumerate() {
            let path = Path::of(Section::Subscription, &subscription.name).field("workloads");
            let shares_tables =
                |name: &str| model.workloads.iter().any(|it| it.name == name && it.table_set == workload.table_set);
            if Server::Node(subscription.from) == workload.server {
                let input = self.member(&path, &workload.name, shares_tables);
                let label = format!("Replicated to {}", model.nodes[subscription.to].name);
                let help = format!("a setting of subscription {}", subscription.name);
                self.add(&label, &help, subscription_tone(model, index), path, input);
            }
        }
    }

    fn scale(&mut self) {
        let path = |name: &&str| Path::of(Section::Workload, name).field("scale").to_string();
        let scaled: Vec<&str> =
            self.workloads.iter().copied().filter(|name| self.scenario.is_set(&path(name))).collect();
        if !scaled.is_empty() {
            let help = format!("pgbench -s of {}", scaled.join(" and "));
            let paths = scaled.iter().map(path).collect();
            self.controls.push(Control { label: "Scale".into(), help, tone: Tone::Muted, paths, input: Input::Slider });
        }
    }
}
