//! What can be selected.

use pghorizon_analysis::Scope;
use pghorizon_scenario::{Scenario, Section, path};
use pghorizon_sim::Model;
use pghorizon_sim::model::Server;

use crate::names::{server_name, server_tone, subscription_tone};
use crate::tone::Tone;

/// A node, standby, workload or subscription by its name, or an event by its number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    /// Which of those it is.
    pub section: Section,
    /// For an event, its number in the file.
    pub name: String,
}

impl Part {
    /// The part of that name, whether or not a scenario has it.
    pub fn new(section: Section, name: &str) -> Self {
        Self { section, name: name.to_owned() }
    }

    /// `index` counts from 0 in `Scenario::events`.
    pub fn event(index: usize) -> Self {
        Self { section: Section::Event, name: (index + 1).to_string() }
    }

    /// A node or a standby.
    pub(crate) fn of_server(model: &Model, server: Server) -> Self {
        let section = if matches!(server, Server::Node(_)) { Section::Node } else { Section::Standby };
        Self::new(section, server_name(model, server))
    }

    /// Every part but the events.
    pub fn all(scenario: &Scenario) -> impl Iterator<Item = Self> {
        let of = |section| scenario.names(section).into_iter().map(move |name| Self::new(section, name));
        Section::PARTS.into_iter().flat_map(of)
    }

    /// The reverse of [`Self::path`].
    pub fn parse(path: &str) -> Option<Self> {
        let [section, name] = &path::split(path).ok()?[..] else { return None };
        Some(Self::new(Section::PARTS.into_iter().chain([Section::Event]).find(|it| it.key() == section)?, name))
    }

    /// Such as `node.sub` or `event.2`.
    pub fn path(&self) -> String {
        path::join(&[self.section.key(), &self.name])
    }

    /// Such as `server sub` or `workload orders`.
    pub fn label(&self) -> String {
        let kind = if self.section == Section::Node { "server" } else { self.section.key() };
        format!("{kind} {}", self.name)
    }

    /// Its place in `Scenario::events`, if it is an event.
    pub fn event_index(&self) -> Option<usize> {
        self.name.parse::<usize>().ok()?.checked_sub(1).filter(|_| self.section == Section::Event)
    }

    /// Its place among those of its section, if the scenario has it.
    pub fn index(&self, scenario: &Scenario) -> Option<usize> {
        let names = scenario.names(self.section);
        match self.section {
            Section::Event => self.event_index().filter(|&index| index < names.len()),
            _ => names.iter().position(|name| *name == self.name),
        }
    }

    /// The server that it is or works on. A subscription works on its subscriber.
    pub fn server(&self, scenario: &Scenario) -> Option<Server> {
        let (model, index) = (scenario.model(), self.index(scenario)?);
        match self.section {
            Section::Node => Some(Server::Node(index)),
            Section::Standby => Some(Server::Standby(index)),
            Section::Workload => Some(model.workloads[index].server),
            Section::Subscription => Some(Server::Node(model.subscriptions[index].to)),
            _ => None,
        }
    }

    /// The colour of a subscription, or of the server that it is or works on.
    pub fn tone(&self, scenario: &Scenario) -> Option<Tone> {
        Some(match self.section {
            Section::Subscription => subscription_tone(scenario.model(), self.index(scenario)?),
            _ => server_tone(scenario.model(), self.server(scenario)?),
        })
    }

    /// The subscription that it is, or the first that its server takes part in.
    pub fn subscription(&self, scenario: &Scenario) -> Option<usize> {
        self.server(scenario).and_then(|_| scope_of(Some(self), scenario).subscriptions.first().copied())
    }

    /// How near another part is: 0 for itself or what runs on it, 1 for the rest of its server, 2 for a neighbour.
    pub(crate) fn distance(&self, other: &Self, scenario: &Scenario) -> Option<u8> {
        let (model, own, others) = (scenario.model(), self.server(scenario)?, other.server(scenario)?);
        let nodes = |part: &Self, server| match part.index(scenario).filter(|_| part.section == Section::Subscription) {
            Some(index) => [model.subscriptions[index].from, model.subscriptions[index].to],
            None => [model.primary(server); 2],
        };
        let is_server = matches!(self.section, Section::Node | Section::Standby);
        match [self.section, other.section].map(|section| section == Section::Subscription) {
            _ if self == other => Some(0),
            [false, false] if own == others => Some(u8::from(!is_server)),
            [true, true] => None,
            _ => nodes(self, own).iter().any(|node| nodes(other, others).contains(node)).then_some(2),
        }
    }
}

/// What the verdict and the remedies are about. With no server or subscription selected, that is everything.
pub fn scope_of(selection: Option<&Part>, scenario: &Scenario) -> Scope {
    let model = scenario.model();
    match selection.and_then(|part| Some((part.section, part.index(scenario)?, part.server(scenario)?))) {
        Some((Section::Subscription, index, _)) => Scope::of_subscription(model, index),
        Some((.., server)) => Scope::of_node(model, model.primary(server)),
        None => Scope::whole(model),
    }
}
