//! The servers, workloads, subscriptions and events of a generated scenario.

use crate::dice::Dice;

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Alone,
    Pair,
    TwoFeeds,
    TwoWay,
    FanOut,
    FanIn,
    Cascade,
}

struct Builder {
    dice: Dice,
    duration_s: u32,
    blocks: Vec<String>,
    /// What events may act on. A workload comes with the key that sets its load.
    nodes: Vec<&'static str>,
    workloads: Vec<(&'static str, &'static str)>,
    subscriptions: Vec<&'static str>,
    has_standby: bool,
}

pub(crate) fn all(mut dice: Dice, duration_s: u32) -> Vec<String> {
    use Shape::{Alone, Cascade, FanIn, FanOut, Pair, TwoFeeds, TwoWay};
    let shape = dice.pick(&[Pair, Pair, Pair, Pair, Pair, Alone, TwoFeeds, TwoWay, FanOut, FanIn, Cascade]);
    let nodes = match shape {
        Alone => vec!["pub"],
        Pair | TwoFeeds | TwoWay => vec!["pub", "sub"],
        FanOut | FanIn | Cascade => vec!["pub", "sub", "far"],
    };
    let (are_apart, has_standby) = (dice.chance(0.6), dice.chance(0.3));
    let (blocks, workloads, subscriptions) = Default::default();
    let mut it = Builder { dice, duration_s, blocks, nodes: nodes.clone(), workloads, subscriptions, has_standby };

    nodes.iter().for_each(|name| it.node(name, are_apart));
    it.workload("orders", "pub");
    if it.dice.chance(0.15) {
        it.workload("unpublished", "pub");
    }
    if shape != Alone {
        it.subscription("feed", ["pub", "sub"], "orders", shape == TwoWay);
        if it.dice.chance(0.6) {
            it.workload("local", "sub");
        }
    }
    match shape {
        Alone | Pair => {}
        FanOut => it.subscription("other", ["pub", "far"], "orders", false),
        Cascade => it.subscription("other", ["sub", "far"], "orders", false),
        TwoFeeds | FanIn => {
            let publisher = if shape == FanIn { "far" } else { "pub" };
            it.workload("extra", publisher);
            it.subscription("other", [publisher, "sub"], "extra", false);
        }
        TwoWay => {
            let rate = it.dice.size(50.0, 5_000.0);
            it.blocks.push(format!("[workload.back]\nnode = 'sub'\ntables_of = 'orders'\nrate = {rate}\n"));
            it.subscription("other", ["sub", "pub"], "orders", true);
        }
    }
    if has_standby {
        it.standby(are_apart);
    }
    let mut times_s: Vec<_> =
        (0..it.dice.pick(&[0, 0, 1, 1, 2, 3, 4])).map(|_| 1 + it.dice.below(duration_s * 9 / 10)).collect();
    times_s.sort_unstable();
    times_s.dedup();
    times_s.into_iter().for_each(|at_s| it.event(at_s));
    it.blocks
}

impl Builder {
    fn node(&mut self, name: &str, has_own_host: bool) {
        let dice = &mut self.dice;
        let lines = [
            dice.line(has_own_host.into(), |_| format!("host = '{name}-host'")),
            dice.line(0.2, |it| format!("disk_free = '{}GB'", it.size(2.0, 500.0))),
            dice.line(0.1, |it| format!("settings.max_slot_wal_keep_size = '{}GB'", it.size(1.0, 100.0))),
            dice.line(0.1, |_| "settings.autovacuum = false".into()),
            dice.line(0.12, |it| {
                let iops = it.line(0.3, |it| format!("storage.iops = {}", it.size(500.0, 20_000.0)));
                iops + &format!("storage.cache = '{}MB'\nstorage.read_latency = '{}ms'", it.size(64.0, 16_000.0), it.pick(&[0.1, 1.0]))
            }),
            dice.line(0.1, |it| format!("storage.flush_latency = '{}ms'", it.pick(&[0.2, 2.0]))),
            dice.line(0.1, |it| format!("settings.max_wal_size = '{}GB'", it.size(1.0, 64.0))),
            dice.line(if name == "pub" && self.nodes.len() > 1 { 0.08 } else { 0.0 }, |it| {
                format!("settings.synchronous_standby_names = 'feed'\nsettings.synchronous_commit = '{}'", it.pick(&["on", "remote_apply"]))
            }),
            dice.line(0.1, |it| format!("settings.max_sync_workers_per_subscription = {}", it.pick(&[1, 4, 8]))),
            dice.line(if name == "pub" { 0.0 } else { 0.12 }, |it| {
                let (patch, workers) = (it.pick(&["v1", "v23"]), it.pick(&[2, 4, 8]));
                format!("patches = ['parallel-apply-{patch}']\nsettings.max_parallel_apply_workers_per_subscription = {workers}")
            }),
        ];
        self.blocks.push(format!("[node.{name}]\n{}", lines.concat()));
    }

    fn standby(&mut self, has_own_host: bool) {
        let dice = &mut self.dice;
        let (of, slot, feedback) = (dice.pick(&self.nodes), dice.chance(0.5), dice.chance(0.7));
        let host = dice.line(has_own_host.into(), |_| "host = 'replica-host'".into());
        let delay = dice.line(0.2, |it| format!("settings.recovery_min_apply_delay = '{}s'", it.size(5.0, 600.0)));
        self.blocks.push(format!(
            "[standby.replica]\nof = '{of}'\nslot = {slot}\nsettings.hot_standby_feedback = {feedback}\n{host}{delay}"
        ));
    }

    fn workload(&mut self, name: &'static str, node: &str) {
        let (dice, duration_s) = (&mut self.dice, self.duration_s);
        let tables = if dice.chance(0.55) {
            format!("scale = {}\n", dice.pick(&[1, 10, 60, 100, 300]))
                + &dice.line(0.2, |_| "script = 'simple-update'".into())
        } else {
            (0..=dice.below(3)).map(|number| table(dice, &format!("table.{name}_{number}"))).collect()
        };
        let (key, load) = match dice.below(10) {
            0..6 => ("rate", dice.size(50.0, 12_000.0).to_string()),
            6 => ("wal_per_hour", format!("'{}GB'", dice.size(1.0, 30.0))),
            _ => ("clients", dice.pick(&[1, 2, 4, 8, 15, 30]).to_string()),
        };
        let cycle = dice.line(0.15, |it| {
            let (period_s, peak_s) = (it.pick(&[duration_s / 4, duration_s, 86_400]), it.below(duration_s / 4));
            format!("cycle = {{ period = {period_s}, peak_at = {peak_s}, trough = {} }}", it.pick(&[0.1, 0.2, 0.5]))
        });
        self.blocks.push(format!("[workload.{name}]\nnode = '{node}'\n{tables}{key} = {load}\n{cycle}"));
        self.workloads.push((name, key));
    }

    fn subscription(&mut self, name: &'static str, [from, to]: [&str; 2], workload: &str, is_two_way: bool) {
        let dice = &mut self.dice;
        let copies = dice.chance(0.2) && !(is_two_way && name == "other");
        let lines = [
            dice.line(is_two_way.into(), |_| "origin = 'none'".into()),
            dice.line(0.5, |it| {
                let limit = it.line(0.3, |it| format!("max_retention_duration = '{}s'", it.size(10.0, 600.0)));
                limit + "retain_dead_tuples = true"
            }),
            dice.line(0.22, |it| {
                let by = it.pick(&["remainder", "remainder", "remainder", "range", "table"]);
                it.line(0.15, |_| "skew = 0.3".into())
                    + &format!("split = {}\nsplit_by = '{by}'", it.pick(&[2, 3, 4, 8]))
            }),
            dice.line(0.3, |it| format!("apply_tps = {}", it.size(300.0, 20_000.0))),
            dice.line(0.15, |it| format!("latency = '{}ms'", it.size(1.0, 150.0))),
            dice.line(0.15, |it| format!("bandwidth = '{}Mbit/s'", it.size(5.0, 1_000.0))),
            dice.line(if copies { 0.0 } else { 0.12 }, |it| format!("backlog = '{}MB'", it.size(20.0, 20_000.0))),
            dice.line(0.1, |it| format!("streaming = '{}'", it.pick(&["off", "on"]))),
            dice.line(0.08, |_| "synchronous_commit = 'local'".into()),
            dice.line(0.05, |_| "disable_on_error = true".into()),
            dice.line(0.03, |_| "enabled = false".into()),
        ];
        let ends = format!("from = '{from}'\nto = '{to}'\nworkloads = ['{workload}']\ncopy_data = {copies}");
        self.blocks.push(format!("[subscription.{name}]\n{ends}\n{}", lines.concat()));
        self.subscriptions.push(name);
    }

    fn event(&mut self, at_s: u32) {
        let dice = &mut self.dice;
        let (for_s, node, (workload, key)) =
            (dice.size(5.0, f64::from(self.duration_s) / 2.0), dice.pick(&self.nodes), dice.pick(&self.workloads));
        let reader = if self.has_standby && dice.chance(0.35) { "replica" } else { node };
        let mut actions = vec![
            format!("hold_snapshot = {{ node = '{reader}', for = {for_s} }}"),
            format!("open_transaction = {{ node = '{node}', for = {for_s} }}"),
            format!("big_transaction = {{ workload = '{workload}', rows = {} }}", dice.size(1e4, 1e7)),
            format!("vacuum = {{ node = '{node}' }}"),
        ];
        let load = if key == "clients" { dice.pick(&[1.0, 4.0, 16.0]) } else { dice.size(50.0, 12_000.0) };
        actions.extend((key != "wal_per_hour").then(|| format!("set = {{ 'workload.{workload}.{key}' = {load} }}")));
        actions.extend(self.has_standby.then(|| format!("outage = {{ standby = 'replica', for = {for_s} }}")));
        if !self.subscriptions.is_empty() {
            let (name, option) = (dice.pick(&self.subscriptions), dice.pick(&["enabled", "retain_dead_tuples"]));
            let outage = format!("outage = {{ subscription = '{name}', for = {for_s} }}");
            let switch = format!("set = {{ 'subscription.{name}.{option}' = {} }}", dice.chance(0.5));
            actions.extend(
                ["apply_error", "lock"].map(|fault| format!("{fault} = {{ subscription = '{name}', for = {for_s} }}")),
            );
            actions.extend([outage.clone(), outage, switch, format!("crash = {{ subscription = '{name}' }}")]);
        }
        self.blocks.push(format!("[[event]]\nat = {at_s}\n{}\n", dice.pick(&actions)));
    }
}

fn table(dice: &mut Dice, path: &str) -> String {
    let (rows, change, changes) =
        (dice.size(1e3, 5e7), dice.pick(&["inserts", "updates", "updates"]), dice.pick(&[1, 1, 2, 5]));
    let lines = [
        format!("{path}.rows = {rows}\n{path}.{change} = {changes}\n"),
        dice.line(0.3, |it| format!("{path}.hot_rows = {}", it.size(10.0, 1e4).min(rows))),
        dice.line(0.3, |it| format!("{path}.reads = {}", it.pick(&[1, 3]))),
        dice.line(0.3, |it| format!("{path}.row_bytes = {}", it.size(30.0, 2_000.0))),
        dice.line(if change == "inserts" { 0.3 } else { 0.0 }, |_| format!("{path}.deletes = {changes}")),
        dice.line(0.1, |it| format!("{path}.count = {}", it.pick(&[4, 20]))),
        dice.line(0.2, |it| format!("{path}.indexes = {}", it.pick(&[1, 4]))),
        dice.line(0.06, |it| format!("{path}.replica_identity = '{}'", it.pick(&["full", "full-no-index"]))),
    ];
    lines.concat()
}
