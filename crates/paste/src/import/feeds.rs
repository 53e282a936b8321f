//! Real subscriptions, grouped into the scenario's: those that divide the same tables are the parts of one split.

use std::collections::{BTreeMap, BTreeSet};

use pghorizon_scenario::path::Path;
use pghorizon_scenario::{Section, Value, limits};
use pghorizon_sim::model::SplitBy;

use super::{Edit, Importer, rounded};
use crate::diagnose::Link;
use crate::reading::keys::{Keys, divide};
use crate::reading::{Filter, Publication, Reading, RemarkKind, Role, Subscription};
use crate::words::{list, short_table};

/// One subscription of the scenario.
pub(super) struct Feed<'a> {
    pub name: String,
    pub from: String,
    pub to: String,
    pub parts: Vec<Part<'a>>,
    /// Its index among the scenario's subscriptions, if it is there already.
    pub existing: Option<usize>,
}

pub(super) struct Part<'a> {
    pub subscription: Subscription,
    pub publications: Vec<&'a Publication>,
    pub link: Option<&'a Link<'a>>,
}

/// Each reader that only its slot shows gets a node, and a scenario has room for few.
const MOST_READERS: usize = 16;

impl<'a> Feed<'a> {
    pub(super) fn covers(&self, reading: &Reading, table: &str) -> bool {
        self.publications().any(|publication| reading.carries(publication, table))
    }

    pub(super) fn links(&self) -> impl Iterator<Item = &'a Link<'a>> + Clone {
        self.parts.iter().filter_map(|part| part.link)
    }

    pub(super) fn publications(&self) -> impl Iterator<Item = &Publication> {
        self.parts.iter().flat_map(|part| part.publications.iter().copied())
    }
}

impl Part<'_> {
    pub(super) fn filters(&self) -> impl Iterator<Item = (&String, &Filter)> {
        let tables = self.publications.iter().flat_map(|publication| &publication.tables);
        tables.filter_map(|(table, filter)| Some((table, filter.as_ref()?)))
    }

    fn has_filter_on(&self, table: &str) -> bool {
        self.publications.iter().any(|publication| publication.tables.get(table).is_some_and(Option::is_some))
    }

    /// What the parts of one split have in common. `shared` has the tables that several publications filter.
    fn kinship(&self, shared: &BTreeSet<&String>) -> String {
        let name = &self.subscription.name;
        let namesakes = self.link.and_then(|link| link.samples().last()).map_or(0, |it| it.namesakes);
        match (&self.subscription.part_of, self.filters().min_by_key(|(table, _)| !shared.contains(table))) {
            (Some(whole), _) => format!("export {}", whole.name),
            (None, Some((table, _))) => format!("filters {table}"),
            (None, None) if self.publications.is_empty() && is_numbered(name) => format!("name {}", stem(name)),
            (None, None) => format!("alone {name} {namesakes}"),
        }
    }
}

impl<'a> Importer<'a> {
    pub(super) fn find_feeds(&mut self) -> Vec<Feed<'a>> {
        let reading = self.reading;
        let is_implied = reading.subscriptions.is_empty();
        let mut feeds: Vec<Feed> = Vec::new();
        let mut kin: BTreeMap<(String, String, String), usize> = BTreeMap::new();
        let mut readers = BTreeMap::new();
        let mut seen = BTreeSet::new();
        let filtered = reading.publications.iter().flat_map(|it| &it.tables).filter(|(_, filter)| filter.is_some());
        let shared: BTreeSet<&String> = filtered.map(|(table, _)| table).filter(|table| !seen.insert(*table)).collect();
        for (subscription, link) in self.subscriptions() {
            let publications =
                subscription.publications.iter().filter_map(|name| reading.publication_for(&subscription, name));
            let part = Part { publications: publications.collect(), subscription, link };
            let is_reader = part.subscription.publications.is_empty() && link.is_some_and(|it| !it.is_subscription());
            let kinship = part.kinship(&shared);
            let to = match readers.get(&kinship) {
                Some(node) => String::clone(node),
                None if is_reader && readers.len() == MOST_READERS => continue,
                None if is_reader && !feeds.is_empty() => self.claim(Role::Subscriber, Some("reader")),
                None => self.node_of(part.subscription.server, Role::Subscriber),
            };
            readers.extend(is_reader.then(|| (kinship.clone(), to.clone())));
            if link.and_then(Link::sender).is_some_and(|sender| {
                is_reader && sender.is_logical().is_none() && link.is_some_and(|it| it.slots.is_empty())
            }) {
                self.assume(format!(
                    "The paste does not say whether {} is a standby or a subscriber. It is assumed to be a subscriber.",
                    part.subscription.name
                ));
            }
            let from = self.publisher_of(&part.subscription, &to);
            let index = *kin.entry((from.clone(), to.clone(), kinship)).or_insert(feeds.len());
            if index == feeds.len() {
                feeds.push(Feed { name: String::new(), from, to, parts: Vec::new(), existing: None });
            }
            feeds[index].parts.push(part);
        }
        if is_implied && !reading.publications.is_empty() {
            self.assume("The paste has no subscription, so each publication is assumed to have one.".to_owned());
        }
        let used: BTreeSet<&str> = feeds.iter().flat_map(Feed::publications).map(|it| it.name.as_str()).collect();
        let unused: Vec<_> =
            reading.publications.iter().map(|it| it.name.as_str()).filter(|name| !used.contains(name)).collect();
        if !unused.is_empty() {
            self.remark(RemarkKind::Ignored, format!("Publications that no subscription uses: {}.", list(unused)));
        }
        self.keep_within(limits::SUBSCRIPTIONS, &mut feeds);
        self.name_feeds(&mut feeds);
        feeds
    }

    /// Those of the paste, or else those that its publications imply; and then one for each other reader of a slot,
    /// unless all is well with it.
    fn subscriptions(&self) -> Vec<(Subscription, Option<&'a Link<'a>>)> {
        let (reading, links) = (self.reading, &self.case.links);
        let named = |name: &str| Subscription { name: name.to_owned(), server: usize::MAX, ..Subscription::default() };
        let is_sampled = |link: &&Link| link.slots.len() + link.senders.len() + link.workers.len() > 0;
        let others =
            links.iter().filter(|link| link.subscription.is_none() && link.needs_reader() && !link.is_standby());
        let mut others: Vec<&Link> = others.filter(is_sampled).collect();
        let mut all: Vec<_> = links.iter().filter_map(|link| Some((link.subscription?.clone(), Some(link)))).collect();
        for publication in reading.publications.iter().filter(|_| reading.subscriptions.is_empty()) {
            // A publication's name need not be its slot's.
            let is_only = reading.publications.len() == 1 && others.len() == 1;
            let link =
                others.iter().position(|link| is_only || link.name == publication.name).map(|at| others.remove(at));
            all.push((Subscription { publications: vec![publication.name.clone()], ..named(&publication.name) }, link));
        }
        others.retain(|link| all.is_empty() || !link.problems.is_empty());
        others.sort_by_key(|link| link.problems.is_empty());
        let of_link = |link: &'a Link| (Subscription { publisher: link.publisher(), ..named(link.name) }, Some(link));
        all.into_iter().chain(others.into_iter().map(of_link)).collect()
    }

    /// A feed takes the place of the scenario's subscription of its name, or else of one between the same nodes.
    fn name_feeds(&mut self, feeds: &mut [Feed]) {
        let scenario = self.scenario();
        let model = scenario.model();
        let (mut taken, mut names) = (BTreeSet::new(), BTreeSet::new());
        for needs_name in [true, false] {
            for feed in feeds.iter_mut().filter(|feed| feed.existing.is_none()) {
                let first = &feed.parts[0].subscription;
                let whole = first.part_of.as_ref().map(|whole| whole.name.clone());
                feed.name =
                    whole.unwrap_or_else(|| if feed.parts.len() > 1 { stem(&first.name) } else { first.name.clone() });
                feed.existing = model.subscriptions.iter().enumerate().position(|(index, it)| {
                    let has_ends = model.nodes[it.from].name == feed.from && model.nodes[it.to].name == feed.to;
                    has_ends && (it.name == feed.name || !needs_name) && taken.insert(index)
                });
            }
        }
        names.extend(model.subscriptions.iter().map(|it| it.name.clone()));
        for feed in feeds {
            let copies = (2..).map(|copy| format!("{}_{copy}", &feed.name[..feed.name.floor_char_boundary(58)]));
            feed.name = match feed.existing {
                Some(index) => model.subscriptions[index].name.clone(),
                None => [feed.name.clone()]
                    .into_iter()
                    .chain(copies)
                    .find(|name| names.insert(name.clone()))
                    .unwrap_or_default(),
            };
            self.named.insert(feed.name.clone());
        }
    }

    /// `carried` has the workloads of each feed.
    pub(super) fn add_feeds(&mut self, feeds: &[Feed], carried: &[Vec<String>]) {
        for (feed, workloads) in feeds.iter().zip(carried) {
            let first = &feed.parts[0].subscription;
            let mut edit = Edit::adding(Section::Subscription, &feed.name);
            edit.set_text("from", &feed.from).set_text("to", &feed.to).set_list("workloads", workloads);
            // Without this, a subscription that has run for years would start by copying.
            edit.set_some("copy_data", first.copy_data.or(feed.existing.is_none().then_some(false)));
            edit.set_some("enabled", first.enabled)
                .set_some("streaming", first.streaming)
                .set_some("origin", first.origin);
            edit.set_some("synchronous_commit", first.synchronous_commit)
                .set_some("disable_on_error", first.disable_on_error);
            edit.set_some("retain_dead_tuples", first.retain_dead_tuples);
            edit.set_some("max_retention_duration", first.max_retention_duration_ms.map(|ms| format!("{ms}ms")));
            if !first.publications.is_empty() || feed.parts.len() > 1 {
                self.set_split(feed, &mut edit);
            }
            // A publisher has row filters from 15.
            if self.scenario.get(&Path::of(Section::Node, &feed.from).field("version")) == Some(Value::Number(14.0)) {
                edit.set("split_by", "table");
            }
            if first.enabled.is_none() && first.is_stopped {
                self.assume(format!(
                    "Subscription {} has connect = false, which pg_dump always writes. That says nothing of its \
                     state, so it is not assumed to be disabled.",
                    feed.name
                ));
            }
            let options =
                |it: &Subscription| (it.enabled, it.retain_dead_tuples, it.max_retention_duration_ms, it.streaming);
            if feed.parts.iter().any(|part| options(&part.subscription) != options(first)) {
                self.assume(format!(
                    "The subscriptions that make up the split {} have different options. All are modelled with those \
                     of {}.",
                    feed.name, first.name
                ));
            }
            if feed
                .publications()
                .any(|publication| publication.publish.iter().filter(|it| **it != "truncate").count() < 3)
            {
                self.assume(format!(
                    "Subscription {} is modelled as replicating every kind of change, though its publication leaves \
                     some out.",
                    feed.name
                ));
            }
            edit.values.retain(|(path, value)| self.scenario.is_set(path) || !is_default(path, value));
            self.apply(&edit);
        }
    }

    fn set_split(&mut self, feed: &Feed, edit: &mut Edit) {
        let (name, parts) = (&feed.name, feed.parts.len());
        edit.set("split", parts);
        if let Some(whole) = &feed.parts[0].subscription.part_of {
            edit.set_some("split_by", whole.split_by);
            return;
        }
        let is_shared = |table: &String| feed.parts.iter().all(|part| part.has_filter_on(table));
        let Some((table, _)) = feed.parts[0].filters().min_by_key(|(table, _)| !is_shared(table)) else {
            if parts > 1 {
                let names = list(feed.parts.iter().map(|part| &part.subscription.name));
                self.assume(format!(
                    "From their names, {names} are assumed to be one split into {parts} subscriptions. Paste their \
                     publications to be sure."
                ));
            }
            return;
        };
        let filters = feed.parts.iter().flat_map(Part::filters).filter(|(filtered, _)| *filtered == table);
        let keys: Vec<&Keys> = filters.map(|(_, filter)| &filter.keys).collect();
        let division = divide(&keys);
        if let Some(division) = division.as_ref().filter(|_| parts > 1) {
            edit.set("split_by", if division.by == SplitBy::Range { "range" } else { "remainder" });
        }
        if !division.is_some_and(|division| division.gap == 0.0 && division.overlap == 0.0) {
            let whose = if parts > 1 {
                format!("an even split into {parts} subscriptions that replicates")
            } else {
                "replicating".to_owned()
            };
            self.assume(format!(
                "Despite its row filters, subscription {name} is modelled as {whose} each row of {} once.",
                short_table(table)
            ));
        } else if let Some(largest) =
            keys.iter().filter_map(|keys| keys.share()).reduce(f64::max).filter(|_| parts > 1 && keys.len() == parts)
        {
            let even = 1.0 / parts as f64;
            edit.set_some("skew", (largest > even + 1e-9).then(|| rounded((largest - even) / (1.0 - even))));
        }
    }
}

fn is_default(path: &str, value: &str) -> bool {
    let field = path.rsplit('.').next().and_then(|key| Section::Subscription.field(key));
    field.is_some_and(|field| field.default.is_some_and(|default| field.parse(default) == field.parse(value)))
}

/// `shard_sub` for `shard_0_sub`.
fn stem(name: &str) -> String {
    let words: Vec<&str> = name.split(|c: char| c.is_numeric() || c == '_').filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "feed".to_owned() } else { words.join("_") }
}

/// `feed_0`, as an export names the subscriptions of a split.
fn is_numbered(name: &str) -> bool {
    name.rsplit_once('_').is_some_and(|(_, number)| number.parse::<u32>().is_ok())
}
