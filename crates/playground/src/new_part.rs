//! What the buttons under the diagram add, and where.

use pghorizon_scenario::{Addition, Problems, Scenario, Section};
use pghorizon_sim::model::Server;

use crate::Part;
use crate::names::server_name;

/// A kind of part to add beside the selected one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NewPart {
    /// It stands alone.
    Publisher,
    /// Of the selected node or, where that is a subscriber or a subscription, of its publisher.
    Subscriber,
    /// Of the selected server's primary.
    Standby,
    /// On the selected server.
    Workload,
}

impl NewPart {
    /// In the order of the buttons.
    pub const ALL: [(Self, &str); 4] = [
        (Self::Publisher, "Publisher"),
        (Self::Subscriber, "Subscriber"),
        (Self::Standby, "Standby"),
        (Self::Workload, "Workload"),
    ];

    /// What it would do, such as `Add a standby of pub2`. `None` where it needs a server and there is none.
    pub fn describe(self, scenario: &Scenario, selection: Option<&Part>) -> Option<String> {
        Some(match (self, self.server(scenario, selection)) {
            (Self::Publisher, _) => "Add a publisher".into(),
            (Self::Subscriber, None) => "Add a subscriber".into(),
            (Self::Subscriber, Some(server)) => format!("Add a subscriber of {server}"),
            (Self::Standby, server) => format!("Add a standby of {}", server?),
            (Self::Workload, server) => format!("Add a workload on {}", server?),
        })
    }

    /// The scenario with it, and the new part.
    pub fn add(self, scenario: &Scenario, selection: Option<&Part>) -> Result<(Scenario, Part), Problems> {
        let server = self.server(scenario, selection);
        let (added, section, name) = scenario.add(match self {
            Self::Publisher => Addition::Publisher,
            Self::Subscriber => Addition::Subscriber(None),
            Self::Standby => Addition::Standby(server.unwrap_or_default()),
            Self::Workload => Addition::Workload(server.unwrap_or_default()),
        })?;
        let added = match server.filter(|_| self == Self::Subscriber) {
            Some(from) => added.add(Addition::Subscription { from, to: &name })?.0,
            None => added,
        };
        Ok((added, Part::new(section, &name)))
    }

    /// The server that it attaches to. With none selected, that follows from the first node.
    fn server<'a>(self, scenario: &'a Scenario, selection: Option<&Part>) -> Option<&'a str> {
        let model = scenario.model();
        let first = model.nodes.first().map(|_| Server::Node(0));
        let selected = selection.and_then(|part| part.server(scenario)).or(first)?;
        let primary = model.primary(selected);
        let server = match self {
            Self::Publisher | Self::Workload => selected,
            Self::Standby => Server::Node(primary),
            Self::Subscriber => {
                let own =
                    selection.filter(|part| part.section == Section::Subscription).and_then(|it| it.index(scenario));
                let publishes = model.subscriptions.iter().any(|it| it.from == primary);
                let feeding = own.or(model.subscriptions.iter().position(|it| it.to == primary && !publishes));
                Server::Node(feeding.map_or(primary, |index| model.subscriptions[index].from))
            }
        };
        Some(server_name(model, server))
    }
}
