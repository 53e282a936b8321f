//! The steps by which new subscriptions take over from the old at one position in the WAL, while writes go on.
//!
//! The publications come first, then their slots, since a slot skips what was published before its publication existed.
//! Once the old slots have passed the new, the old subscriptions stop, and the new start from where those stand.

use std::collections::{BTreeMap, BTreeSet};

use pghorizon_paste::existing::Publication;
use pghorizon_paste::export::{Plan, Stage, Step, identifier, literal};
use pghorizon_paste::words::list;
use pghorizon_scenario::Section;
use pghorizon_sim::model::SplitBy;

use super::alter::{self, option};
use super::change::{Change, RETAIN};
use super::parts::Part;
use super::servers::{PUBLISHED_KINDS, Servers};
use super::settings::{SLOTS, Settings};
use super::waits::Waits;
use crate::script::{Blanks, array, joined};

/// The script of a step on the publisher, or on the subscriber, after the views that it reads.
macro_rules! on_publisher {
    ($($file:literal),*) => { concat!(include_str!("sql/slots.sql") $(, include_str!($file))*) };
}
macro_rules! on_subscriber {
    ($($file:literal),*) => { concat!(include_str!("sql/subscriptions.sql") $(, include_str!($file))*) };
}

pub(super) struct HandOver<'a> {
    servers: &'a Servers<'a>,
    change: &'a Change<'a>,
    settings: &'a [Settings<'a>],
    waits: Waits,
    /// A hash of what it creates. Its objects bear that, so no step mistakes those of another runbook for them.
    stamp: String,
    blanks: Blanks,
}

impl<'a> HandOver<'a> {
    pub(super) fn new(
        servers: &'a Servers<'a>,
        change: &'a Change<'a>,
        changes: &[Change],
        settings: &'a [Settings<'a>],
        connections: &BTreeMap<String, String>,
        waits: Waits,
    ) -> Self {
        let (from, parts) = (change.planned.from, &change.parts);
        let sequences = sequences(servers, change);
        let stamp = hash(
            &(create_publications(parts, sequences.as_ref(), "")
                + &create_subscriptions(change, sequences.as_ref(), "")),
        );
        let comment = literal(&format!("made by pghorizon runbook {stamp}"));
        let (mark, go) = (format!("pghorizon_{stamp}"), format!("pghorizon_{stamp}_go"));
        let publications = parts.iter().flat_map(|part| &part.publications).map(|it| &it.definition).chain(&sequences);
        // A partitioned table may have no partition to show.
        let signal = change.tables.iter().min_by_key(|it| it.table.partitioned).expect("a split has a table");
        let (unread, known_slots) = readers(servers, change, changes);
        let if_marked = |sql: String| if change.needs_mark() { sql } else { String::new() };
        let drop_mark_table =
            if_marked(format!("SET client_min_messages = warning; DROP SCHEMA IF EXISTS {mark} CASCADE;"));
        let drop_signals = format!(
            "SET client_min_messages = warning; DROP PUBLICATION IF EXISTS {go}{}; {}",
            if_marked(format!(", {mark}")),
            if_marked(format!("DROP SCHEMA IF EXISTS {mark} CASCADE;"))
        );
        let is_failover = change.old[0].options.get("failover").is_some_and(|it| it == "true");
        let blanks = alter::blanks(change)
            .with("parts", parts.len())
            .with("old_slots", array(change.old.iter().flat_map(|it| &it.slot)))
            .with("new_slots", array(parts.iter().map(|part| &part.slot)))
            .with("running", array(parts.iter().map(|part| &part.name)))
            .with("old_publications", array(change.old_publications()))
            .with("new_publications", array(publications.map(|it| &it.name)))
            .with("unread_publications", array(unread))
            .with("known_slots", array(known_slots))
            .with("most_slots", Settings::of(settings, from).planned_limit(SLOTS))
            .with("slot_options", if is_failover { ", failover => true" } else { "" })
            .with("connection", connections.get(servers.name(from)).map_or("NULL::text".to_owned(), |it| literal(it)))
            .with("owner", identifier(&change.old[0].owner))
            .with("done", done(change))
            .with("has_mark", change.needs_mark())
            .with("mark", &mark)
            .with("go_name", literal(&go))
            .with("go", go)
            .with("go_table", signal.table.name.sql())
            .with("go_via_root", signal.sent.keys().any(|it| it.via_root))
            .with("drop_mark_table", drop_mark_table)
            .with("drop_signals", drop_signals.trim_end())
            .with("create_publications", create_publications(parts, sequences.as_ref(), &comment))
            .with("create_subscriptions", create_subscriptions(change, sequences.as_ref(), &comment))
            .with("start_new", start_new(change))
            .with("stamp", comment);
        let blanks = blanks.including("create_mark", &if_marked(include_str!("sql/create_mark.sql").to_owned()));
        Self { servers, change, settings, waits, stamp, blanks }
    }

    /// The names of the publications, subscriptions and schemas that it creates.
    pub(super) fn own_names(&self) -> Vec<String> {
        let publications =
            self.change.parts.iter().flat_map(|part| &part.publications).map(|it| it.definition.name.clone());
        let signals = ["", "_go"].map(|ending| format!("pghorizon_{}{ending}", self.stamp));
        publications.chain(sequences(self.servers, self.change).map(|it| it.name)).chain(signals).collect()
    }

    /// What it adds to a node's first step.
    pub(super) fn checks(&self, node: usize) -> String {
        self.blanks.fill(match node {
            _ if node == self.change.planned.from => on_publisher!("sql/check_publisher.sql"),
            _ if node == self.change.planned.to => on_subscriber!("sql/probe.sql", "sql/check_subscriber.sql"),
            _ => "",
        })
    }

    /// The steps before the point of no return.
    pub(super) fn push_preparation(&mut self, own_names: &[String], plan: &mut Plan) {
        let (from, to) = (self.change.planned.from, self.change.planned.to);
        let (old, new) = self.old_and_new();
        let unchanged = self.servers.unchanged(from, own_names, PUBLISHED_KINDS);
        let in_effect = |node| Settings::of(self.settings, node).in_effect();

        self.number("publish_step", plan);
        let body = in_effect(from)
            + &unchanged
            + &self.blanks.fill(on_publisher!("sql/check_publisher.sql", "sql/publish.sql"));
        let instruction = format!(
            "Create the publications and slots for {new}. This waits for open transactions to end. From here on the \
             new slots keep WAL, so continue without a pause, or undo the runbook."
        );
        self.servers.push(plan, from, Stage::Publications, &instruction, &body);

        self.number("subscribe_step", plan);
        self.define("same_tables", include_str!("sql/same_tables.sql"));
        let checks = in_effect(to) + &self.servers.unchanged(to, own_names, &["subscription"]);
        let body = checks
            + &self.blanks.fill(on_subscriber!("sql/probe.sql", "sql/check_subscriber.sql", "sql/subscribe.sql"));
        let instruction = format!("Create {new}, disabled, with the connection string and the options of {old}.");
        self.servers.push(plan, to, Stage::Subscriptions, &instruction, &body);

        self.number("wait_step", plan);
        self.define("check_publisher", include_str!("sql/check_publisher.sql"));
        self.blanks = self.blanks.clone().with("unchanged", unchanged.trim_end());
        let instruction =
            format!("Wait for {old} to apply everything that was written before the new slots were created.");
        self.push(plan, from, Stage::Wait, &instruction, on_publisher!("sql/wait.sql")).wait = self.waits.pass;

        self.define("may_hand_over", include_str!("sql/may_hand_over.sql"));
        if self.change.needs_mark() {
            let instruction = format!(
                "Make {old} stop when they reach a mark in the WAL, since all must hand over at the same position. \
                 Apply pauses for a few seconds."
            );
            self.push(plan, to, Stage::Subscriptions, &instruction, on_subscriber!("sql/probe.sql", "sql/listen.sql"));
            self.number("mark_step", plan);
            self.push(
                plan,
                from,
                Stage::Publications,
                "Write the mark at which the old subscriptions stop.",
                include_str!("sql/mark.sql"),
            );
        }
    }

    pub(super) fn push_hand_over(&mut self, plan: &mut Plan) {
        let (old, new) = self.old_and_new();
        let (stop, template) = match self.change.needs_mark() {
            true => (format!("Wait until {old} have stopped at the mark"), include_str!("sql/await_mark.sql")),
            false => (format!("Stop {old}"), "{disable_old}\n    COMMIT;"),
        };
        self.define("stop_old", template);
        self.number("hand_over_step", plan);
        let instruction =
            format!("{stop}, and start {new} from that position. Apply pauses for a few seconds. Writes continue.");
        let template = on_subscriber!("sql/probe.sql", "sql/hand_over.sql");
        self.push(plan, self.change.planned.to, Stage::HandOver, &instruction, template).wait = self.waits.mark;
    }

    pub(super) fn push_finish(&mut self, plan: &mut Plan) {
        let (from, to) = (self.change.planned.from, self.change.planned.to);
        let (old, new) = self.old_and_new();
        let instruction = format!("Verify that a worker runs for {new}.");
        self.push(plan, to, Stage::Verify, &instruction, on_subscriber!("sql/verify_workers.sql"));
        self.number("drop_step", plan);
        let instruction = format!("Drop {old}, so that no unused slot keeps WAL.");
        self.push(plan, to, Stage::CleanUp, &instruction, on_subscriber!("sql/drop_subscriptions.sql"));
        let instruction = format!("Verify that everything written so far has been applied by {new}.");
        self.push(plan, from, Stage::Verify, &instruction, on_publisher!("sql/verify_slots.sql")).wait =
            self.waits.verify;
        let instruction = "Drop the old publications, unless another slot may read them.";
        self.push(plan, from, Stage::CleanUp, instruction, on_publisher!("sql/drop_publications.sql"));
    }

    pub(super) fn push_way_back(&self, plan: &mut Plan) {
        let (from, to) = (self.change.planned.from, self.change.planned.to);
        let instruction =
            format!("Drop the new subscriptions, and leave {} running as before.", list(self.change.old_names()));
        self.push(plan, to, Stage::Rollback, &instruction, on_subscriber!("sql/undo_subscriptions.sql"));
        let instruction = "Drop the new slots and publications.";
        self.push(plan, from, Stage::Rollback, instruction, on_publisher!("sql/undo_publications.sql"));
    }

    /// The subscriptions' names, for an instruction.
    fn old_and_new(&self) -> (String, String) {
        (list(self.change.old_names()), list(self.change.parts.iter().map(|part| &part.name)))
    }

    fn push<'p>(
        &self,
        plan: &'p mut Plan,
        node: usize,
        stage: Stage,
        instruction: &str,
        template: &str,
    ) -> &'p mut Step {
        self.servers.push(plan, node, stage, instruction, &self.blanks.fill(template))
    }

    /// Lets later steps send the reader to the one that comes next.
    fn number(&mut self, blank: &'static str, plan: &Plan) {
        self.blanks = std::mem::take(&mut self.blanks).with(blank, plan.steps.len() + 1);
    }

    fn define(&mut self, blank: &'static str, template: &str) {
        self.blanks = std::mem::take(&mut self.blanks).including(blank, template);
    }
}

/// The comment that marks a hand-over as done, and by which an import knows the split.
fn done(change: &Change) -> String {
    let by = match change.planned.split.by {
        SplitBy::Remainder => "remainder",
        SplitBy::Range => "range",
        SplitBy::Table => "table",
    };
    literal(&format!("pghorizon: {by} split of {}", change.planned.name))
}

/// The first subscription's publication of sequences, if an old one had them.
fn sequences(servers: &Servers, change: &Change) -> Option<Publication> {
    let (publisher, names) = (servers.catalog(change.planned.from).ok()?, change.old_publications());
    let old = names.into_iter().filter_map(|name| publisher.publication(name)).find(|it| it.all_sequences)?;
    Some(Publication {
        name: format!("{}_p0", change.parts[0].name),
        owner: old.owner.clone(),
        ..Publication::default()
    })
}

fn create_publications(parts: &[Part], sequences: Option<&Publication>, comment: &str) -> String {
    let create = |it: &Publication, contents: String| {
        let (name, owner) = (identifier(&it.name), identifier(&it.owner));
        format!(
            "CREATE PUBLICATION {name} {contents};\nALTER PUBLICATION {name} OWNER TO {owner}; \
             COMMENT ON PUBLICATION {name} IS {comment};"
        )
    };
    let of_tables = parts.iter().flat_map(|part| &part.publications).map(|it| {
        let Publication { publish, via_root, generated_columns, .. } = &it.definition;
        let via_root = if *via_root { ", publish_via_partition_root = true" } else { "" };
        let generated = if *generated_columns { ", publish_generated_columns = stored" } else { "" };
        let (tables, publish) = (it.tables.join(",\n  "), literal(publish));
        create(&it.definition, format!("FOR TABLE\n  {tables}\n  WITH (publish = {publish}{via_root}{generated})"))
    });
    joined(of_tables.chain(sequences.map(|it| create(it, "FOR ALL SEQUENCES".to_owned()))), "\n")
}

/// All options but retention, which would stop cleanup on the subscriber for as long as they are disabled.
fn create_subscriptions(change: &Change, sequences: Option<&Publication>, comment: &str) -> String {
    let kept = change.old[0].options.iter().filter(|(key, _)| *key != RETAIN);
    let options = joined(kept.map(|(key, value)| option(key, change.options.get(key.as_str()).unwrap_or(value))), ", ");
    let create = |(at, part): (usize, &Part)| {
        let publications = part.publications.iter().map(|it| &it.definition).chain(sequences.filter(|_| at == 0));
        let publications = joined(publications.map(|it| identifier(&it.name)), ", ");
        let (name, slot, owner) = (identifier(&part.name), literal(&part.slot), identifier(&change.old[0].owner));
        format!(
            "CREATE SUBSCRIPTION {name} CONNECTION :'connection' PUBLICATION {publications}\n  WITH (create_slot = false, \
             slot_name = {slot}, copy_data = false, enabled = false,\n        {options});\n\
             ALTER SUBSCRIPTION {name} OWNER TO {owner}; COMMENT ON SUBSCRIPTION {name} IS {comment};"
        )
    };
    joined(change.parts.iter().enumerate().map(create), "\n")
}

/// Retention passes from the old subscriptions to the new in the same transaction.
fn start_new(change: &Change) -> String {
    let retain = |name: &str, on: bool| format!("ALTER SUBSCRIPTION {} SET ({RETAIN} = {on});", identifier(name));
    let new = change.parts.iter().flat_map(|part| {
        let name = identifier(&part.name);
        let start = format!("ALTER SUBSCRIPTION {name} ENABLE; COMMENT ON SUBSCRIPTION {name} IS {};", done(change));
        change.planned.settings.retain_dead_tuples.then(|| retain(&part.name, true)).into_iter().chain([start])
    });
    let retaining = change.old.iter().filter(|it| it.options.get(RETAIN).is_some_and(|it| it == "true"));
    joined(new.chain(retaining.map(|it| retain(&it.name, false))), "\n  ")
}

/// The old publications that no other collected subscription reads, and the slots whose publications are known.
fn readers<'a>(servers: &Servers<'a>, change: &Change<'a>, changes: &[Change]) -> (BTreeSet<&'a str>, Vec<String>) {
    let mut unread = change.old_publications();
    let mut slots: Vec<String> = changes.iter().flat_map(|it| &it.parts).map(|part| part.slot.clone()).collect();
    // Changes are finished in order, so the old subscriptions of earlier ones are gone too.
    let is_gone = |index| changes.iter().any(|it| it.index == index && index <= change.index && !it.parts.is_empty());
    let all = servers.model.subscriptions.iter().enumerate();
    for (_, other) in all.filter(|&(index, it)| it.from == change.planned.from && !is_gone(index)) {
        let names =
            servers.records.get(Section::Subscription, &other.name).into_iter().flat_map(|it| &it.subscriptions);
        for real in names.filter_map(|name| servers.catalog(other.to).ok()?.subscription(name)) {
            unread.retain(|name| !real.publications.iter().any(|it| it == name));
            slots.extend(real.slot.clone());
        }
    }
    (unread, slots)
}

/// FNV-1a, which unlike the standard library's is the same in every build.
fn hash(text: &str) -> String {
    format!(
        "{:08x}",
        text.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
    )
}
