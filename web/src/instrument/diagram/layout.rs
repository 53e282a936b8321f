//! Where each card goes. Servers stand in columns, publishers to the left of their subscribers, and each
//! subscription has a card in the gap before its subscriber, so that no two cards can overlap. On a phone all servers
//! stand in one column and the subscriptions in a second, which keeps their text large enough to read.

use pghorizon_sim::Model;
use pghorizon_sim::model::Server;
use pghorizon_sim::order::sort_by;

use super::draw::Frame;
use super::{server, subscription};

const MARGIN: f64 = 4.0;
/// The room for one level wire, and for several that cross.
const WIRES: [f64; 2] = [20.0, 32.0];
const NARROW_WIRE: f64 = 40.0;
const GAP: f64 = 12.0;
const STANDBY_INDENT: f64 = 10.0;

/// The frames are indexed as the model's parts are.
pub struct Layout {
    pub width: f64,
    pub height: f64,
    pub columns: usize,
    pub is_narrow: bool,
    pub nodes: Vec<Frame>,
    pub standbys: Vec<Frame>,
    pub subscriptions: Vec<Frame>,
}

impl Layout {
    pub fn new(model: &Model) -> Self {
        let ranks = ranks(model);
        let columns = ranks.iter().max().map_or(1, |last| last + 1);
        let wire = WIRES[usize::from(model.subscriptions.len() > 1)];
        let pitch = server::WIDTH + subscription::WIDTH + 2.0 * wire;
        // A lone column stands in the middle of the room for two, so that its cards keep their size.
        let inset = MARGIN + if columns == 1 { pitch / 2.0 } else { 0.0 };
        let left = |column: usize| inset + pitch * column as f64;
        let mut layout = Self::empty(model, left(columns - 1) + server::WIDTH + inset, columns);
        // Servers go by their publishers, subscriptions by their two ends, and then servers again by those.
        for column in 0..columns {
            layout.stack_servers(model, &ranks, column, left(column), |layout, node, index| {
                let feed = &model.subscriptions[index];
                (feed.to == node && ranks[feed.from] < column).then(|| layout.nodes[feed.from].y)
            });
        }
        for column in 1..columns {
            layout.stack_subscriptions(model, &ranks, column, left(column) - wire - subscription::WIDTH);
        }
        for column in 0..columns {
            layout.stack_servers(model, &ranks, column, left(column), |layout, node, index| {
                let feed = &model.subscriptions[index];
                [feed.from, feed.to].contains(&node).then(|| layout.subscriptions[index].y)
            });
        }
        layout.cropped()
    }

    /// Each publisher is followed by its subscribers.
    pub fn narrow(model: &Model) -> Self {
        let x = MARGIN + server::WIDTH + NARROW_WIRE;
        let mut layout = Self { is_narrow: true, ..Self::empty(model, x + subscription::WIDTH + MARGIN, 1) };
        let (ranks, mut free_y) = (ranks(model), 0.0);
        let mut waiting: Vec<_> = (0..ranks.len()).rev().filter(|&node| ranks[node] == 0).collect();
        while let Some(node) = waiting.pop() {
            if layout.nodes[node] == Frame::default() {
                free_y = layout.place_server(model, node, MARGIN, free_y);
                waiting.extend(model.subscriptions.iter().rev().filter(|feed| feed.from == node).map(|feed| feed.to));
            }
        }
        layout.stack_subscriptions(model, &vec![0; ranks.len()], 0, x);
        layout.cropped()
    }

    fn empty(model: &Model, width: f64, columns: usize) -> Self {
        let [nodes, standbys, subscriptions] = [model.nodes.len(), model.standbys.len(), model.subscriptions.len()]
            .map(|count| vec![Frame::default(); count]);
        Self { width, height: 0.0, columns, is_narrow: false, nodes, standbys, subscriptions }
    }

    fn cropped(mut self) -> Self {
        let frames = self.nodes.iter().chain(&self.standbys).chain(&self.subscriptions);
        let (top, bottom) =
            frames.fold((0.0, 0.0), |(top, bottom), frame| (frame.y.min(top), (frame.y + frame.height).max(bottom)));
        for frame in self.nodes.iter_mut().chain(&mut self.standbys).chain(&mut self.subscriptions) {
            frame.y += MARGIN - top;
        }
        Self { height: bottom - top + 2.0 * MARGIN, ..self }
    }

    /// Each node goes as near as it can to the mean height that its subscriptions `pull` it to, with its standbys
    /// beneath it. One that nothing pulls goes last.
    fn stack_servers(
        &mut self,
        model: &Model,
        ranks: &[usize],
        column: usize,
        x: f64,
        pull: impl Fn(&Self, usize, usize) -> Option<f64>,
    ) {
        let wanted = |node: usize| {
            let tops: Vec<f64> = (0..model.subscriptions.len()).filter_map(|index| pull(self, node, index)).collect();
            if tops.is_empty() { f64::INFINITY } else { tops.iter().sum::<f64>() / tops.len() as f64 }
        };
        let nodes = (0..ranks.len()).filter(|&node| ranks[node] == column).map(|node| (wanted(node), node));
        let mut free_y = 0.0;
        for (wanted_y, node) in in_order(nodes.collect()) {
            free_y =
                self.place_server(model, node, x, if wanted_y.is_finite() { wanted_y.max(free_y) } else { free_y });
        }
    }

    /// Puts a node there, with its standbys beneath it. Gives the first free height below them.
    fn place_server(&mut self, model: &Model, node: usize, x: f64, y: f64) -> f64 {
        let height = server::height(model, Server::Node(node));
        self.nodes[node] = Frame { x, y, width: server::WIDTH, height };
        let mut free_y = y + height + GAP;
        for standby in (0..model.standbys.len()).filter(|&standby| model.standbys[standby].of == node) {
            let (width, height) = (server::WIDTH - STANDBY_INDENT, server::height(model, Server::Standby(standby)));
            self.standbys[standby] = Frame { x: x + STANDBY_INDENT, y: free_y, width, height };
            free_y += height + GAP;
        }
        free_y
    }

    fn stack_subscriptions(&mut self, model: &Model, ranks: &[usize], column: usize, x: f64) {
        let here =
            model.subscriptions.iter().enumerate().filter(|(_, feed)| ranks[feed.from].max(ranks[feed.to]) == column);
        let wanted = here.map(|(index, feed)| ((self.nodes[feed.from].y + self.nodes[feed.to].y) / 2.0, index));
        let mut free_y = 0.0;
        for (wanted_y, index) in in_order(wanted.collect()) {
            let height = subscription::height(model, index);
            self.subscriptions[index] = Frame { x, y: wanted_y.max(free_y), width: subscription::WIDTH, height };
            free_y = self.subscriptions[index].y + height + GAP;
        }
    }
}

/// Cards from the top down, by the height that each wants. Those that want the same keep their order.
fn in_order(mut wanted: Vec<(f64, usize)>) -> Vec<(f64, usize)> {
    sort_by(&mut wanted, |a, b| a.0.total_cmp(&b.0));
    wanted
}

/// Each node's column: the longest chain of subscriptions that ends there, leaving out any that would close a loop.
fn ranks(model: &Model) -> Vec<usize> {
    let count = model.nodes.len();
    let mut reaches: Vec<Vec<bool>> = (0..count).map(|from| (0..count).map(|to| from == to).collect()).collect();
    let mut forward = Vec::new();
    for feed in &model.subscriptions {
        if !reaches[feed.to][feed.from] {
            forward.push((feed.from, feed.to));
            let onward = reaches[feed.to].clone();
            for row in reaches.iter_mut().filter(|row| row[feed.from]) {
                row.iter_mut().zip(&onward).for_each(|(reached, onward)| *reached |= onward);
            }
        }
    }
    let mut ranks = vec![0; count];
    for _ in 0..count {
        for &(from, to) in &forward {
            ranks[to] = ranks[to].max(ranks[from] + 1);
        }
    }
    ranks
}
