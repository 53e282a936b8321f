//! One chart of a run.

use pghorizon_analysis::Report;
use yew::prelude::*;

use super::{Measured, Quantity};
use crate::ui::{Chart, Segments, Shared};

const LAG: [(Quantity, &str); 3] =
    [(Quantity::LagTxns, "txns"), (Quantity::LagBytes, "bytes"), (Quantity::LagTime, "time")];
const APPLY: [(Quantity, &str); 2] = [(Quantity::Workers, "workers"), (Quantity::ApplyRate, "TPS")];

#[derive(Properties, PartialEq)]
pub struct Props {
    pub report: Shared<Report>,
    /// What it shows at first. The charts of lag and of apply let the reader choose their unit.
    pub quantity: Quantity,
    #[prop_or_default]
    pub t_s: Option<f64>,
    #[prop_or_default]
    pub onseek: Callback<f64>,
    #[prop_or_default]
    pub pinned: Option<Shared<Report>>,
    #[prop_or_default]
    pub measured: Option<Shared<Vec<Measured>>>,
    #[prop_or_default]
    pub tall: bool,
}

/// All the charts of runs that are on the page share a cursor and a zoom.
#[component]
pub fn RunChart(props: &Props) -> Html {
    let chosen = use_state(|| None);
    let ways = [&LAG[..], &APPLY].into_iter().find(|ways| ways.iter().any(|&(way, _)| way == props.quantity));
    let offered = |quantity: &Quantity| ways.is_some_and(|ways| ways.iter().any(|(way, _)| way == quantity));
    let quantity = chosen.filter(offered).unwrap_or(props.quantity);
    let inputs = (quantity, props.report.clone(), props.pinned.clone(), props.measured.clone());
    let plot = use_memo(inputs, |(quantity, report, pinned, measured)| {
        quantity.plot(report, pinned.as_deref(), measured.as_ref().map_or(&[], |measured| measured))
    });
    let choice = use_memo(quantity, |&quantity| {
        let Some(ways) = ways else { return Html::default() };
        let options: Vec<_> = ways.iter().map(|&(_, name)| AttrValue::from(name)).collect();
        let index = ways.iter().position(|&(way, _)| way == quantity).unwrap_or(0);
        let onchange = move |index: usize| chosen.set(Some(ways[index].0));
        html! { <Segments label={format!("{} as", plot.title)} {options} chosen={index} {onchange} /> }
    });
    if plot.lines.is_empty() && ways.is_none() {
        return Html::default();
    }
    html! {
        <Chart plot={Shared::from(plot)} group="run" playhead={props.t_s} onpick={&props.onseek} tall={props.tall}>
            {(*choice).clone()}
        </Chart>
    }
}
