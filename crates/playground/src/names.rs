//! How parts are named and coloured, alike in the diagram, the controls and the charts.

use pghorizon_sim::Model;
use pghorizon_sim::model::Server;

use crate::tone::Tone;

/// The nodes have the first colours, and the standbys the next.
pub fn server_tone(model: &Model, server: Server) -> Tone {
    match server {
        Server::Node(node) => Tone::Server(node),
        Server::Standby(standby) => Tone::Server(model.nodes.len() + standby),
    }
}

/// A subscriber's first subscription has its colour, and any further one has a colour that no server has.
pub fn subscription_tone(model: &Model, index: usize) -> Tone {
    match is_further(model, index) {
        true => Tone::Server(tones_before(model, index)),
        false => Tone::Server(model.subscriptions[index].to),
    }
}

/// A colour that no part has, while there are enough.
pub fn pin_tone(model: &Model, pin: usize) -> Tone {
    Tone::Server(tones_before(model, model.subscriptions.len()) + pin)
}

fn is_further(model: &Model, index: usize) -> bool {
    model.subscriptions[..index].iter().any(|earlier| earlier.to == model.subscriptions[index].to)
}

fn tones_before(model: &Model, subscription: usize) -> usize {
    model.nodes.len() + model.standbys.len() + (0..subscription).filter(|&index| is_further(model, index)).count()
}

/// The name of a node or a standby.
pub fn server_name(model: &Model, server: Server) -> &str {
    match server {
        Server::Node(node) => &model.nodes[node].name,
        Server::Standby(standby) => &model.standbys[standby].name,
    }
}

/// Their indexes in the model.
pub fn workloads_on(model: &Model, server: Server) -> impl Iterator<Item = usize> {
    (0..model.workloads.len()).filter(move |&workload| model.workloads[workload].server == server)
}

/// Whether a workload writes on a publisher, yet no subscription carries its changes from there.
pub fn is_left_out(model: &Model, workload: usize) -> bool {
    let workload = &model.workloads[workload];
    let mut outgoing = model.subscriptions.iter().filter(|it| Server::Node(it.from) == workload.server).peekable();
    model.table_sets[workload.table_set].changes() > 0.0
        && outgoing.peek().is_some()
        && !outgoing.any(|subscription| subscription.is_fed_by(workload))
}

/// A part's name in at most so many letters. It keeps the place where it first differs from the most similar name.
pub fn short_name(model: &Model, name: &str, letters: usize) -> String {
    let own: Vec<char> = name.chars().collect();
    if own.len() <= letters {
        return name.to_owned();
    }
    let servers = model.nodes.iter().map(|it| &it.name).chain(model.standbys.iter().map(|it| &it.name));
    let all =
        servers.chain(model.workloads.iter().map(|it| &it.name)).chain(model.subscriptions.iter().map(|it| &it.name));
    let shared = |other: &String| other.chars().zip(&own).take_while(|(theirs, ours)| theirs == *ours).count();
    let differs_at = all.filter(|other| *other != name).map(shared).max().unwrap_or(0);
    let (head, tail) = (letters / 3, letters.saturating_sub(letters / 3 + 1));
    let text = |from: usize, count: usize| String::from_iter(own.iter().skip(from).take(count));
    match differs_at {
        _ if differs_at + 1 < letters => shortened(name, letters),
        _ if differs_at + tail >= own.len() => format!("{}…{}", text(0, head), text(own.len() - tail, tail)),
        _ => format!("{}…{}…", text(0, head), text(differs_at, tail.saturating_sub(1))),
    }
}

/// The start of a text, in at most so many letters.
pub fn shortened(text: &str, letters: usize) -> String {
    match text.chars().count() > letters {
        true => text.chars().take(letters.saturating_sub(1)).chain(['…']).collect(),
        false => text.to_owned(),
    }
}

/// Whether each word of a search is somewhere in the text, in any case.
pub fn is_found(search: &str, text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    search.to_ascii_lowercase().split_whitespace().all(|word| text.contains(word))
}
