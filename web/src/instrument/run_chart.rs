//! One chart of a run.

use pghorizon_analysis::{Ranges, Report};
use pghorizon_playground::chart::{Measured, Quantity, View};
use pghorizon_playground::{Part, Pin};
use yew::prelude::*;

use super::{Clock, Transport};
use crate::ui::{Button, Chart, Segments, Shared};

/// The pinned runs that have finished, in the order of their pins.
pub type Pinned = Shared<Vec<(Pin, Shared<Report>)>>;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub report: Shared<Report>,
    /// What it shows at first. The charts of lag, of apply and of WAL let the reader choose their unit.
    pub quantity: Quantity,
    pub clock: Clock,
    #[prop_or_default]
    pub pinned: Option<Pinned>,
    #[prop_or_default]
    pub measured: Option<Shared<Vec<Measured>>>,
    /// Those of this very report.
    #[prop_or_default]
    pub ranges: Option<Shared<Ranges>>,
    #[prop_or_default]
    pub selection: Option<Part>,
    #[prop_or_default]
    pub onselect: Option<Callback<Option<Part>>>,
    /// Whether it is the first, which names the events.
    #[prop_or_default]
    pub leads: bool,
    #[prop_or_default]
    pub tall: bool,
}

/// Calls `look` with a [`View`] of the pinned runs, the measurements and the selection.
pub fn with_view<T>(
    pinned: Option<&Pinned>,
    measured: Option<&Shared<Vec<Measured>>>,
    selection: Option<&Part>,
    look: impl FnOnce(View) -> T,
) -> T {
    let pinned: Vec<_> =
        pinned.iter().flat_map(|all| all.iter()).map(|(pin, report)| (&*pin.name, &**report)).collect();
    look(View { selection, pinned: &pinned, measured: measured.map_or(&[], |all| all), ..View::default() })
}

/// All the charts of runs that are on the page share a cursor and a zoom.
#[component]
pub fn RunChart(props: &Props) -> Html {
    let Props { report, clock, pinned, measured, ranges, selection, .. } = props;
    let (chosen, each_of_split) = (use_state(|| None), use_state(|| false));
    // The WAL chart offers its units only when it leads or a part is selected, so that a first visit stays simple.
    let (is_wal, is_wanted) = (props.quantity.is_of_wal(), props.tall || selection.is_some());
    let ways = if is_wal && !is_wanted { &[] } else { props.quantity.alternatives() };
    let quantity = chosen.filter(|chosen| ways.iter().any(|(way, _)| way == chosen)).unwrap_or(props.quantity);
    let inputs = (
        quantity,
        *each_of_split,
        props.leads,
        report.clone(),
        pinned.clone(),
        measured.clone(),
        selection.clone(),
        ranges.clone(),
    );
    let plot = use_memo(inputs, |&(quantity, each_of_split, labels_flags, ..)| {
        let plot =
            |view: View| quantity.plot(report, View { each_of_split, labels_flags, ranges: ranges.as_deref(), ..view });
        with_view(pinned.as_ref(), measured.as_ref(), selection.as_ref(), plot)
    });
    let has_split = !ways.is_empty() && !is_wal && report.run.parts.iter().any(|parts| !parts.is_empty());
    let choice = use_memo((quantity, ways, has_split.then_some(*each_of_split)), |&(quantity, ways, is_each)| {
        let options: Vec<_> = ways.iter().map(|&(_, name)| AttrValue::from(name)).collect();
        let (index, onchange) =
            (ways.iter().position(|&(way, _)| way == quantity), move |at: usize| chosen.set(Some(ways[at].0)));
        html! {
            <>
                if let Some(chosen) = index { <Segments label={format!("{} as", plot.title)} {options} {chosen} {onchange} /> }
                if let Some(is_each) = is_each {
                    <Button label="Per subscription" title="Give each subscription of a split its own line" look="quiet small"
                        pressed={is_each} onclick={move |()| each_of_split.set(!is_each)} />
                }
            </>
        }
    });
    let onpick = use_callback(clock.control.clone(), |t_s, control| control.emit(Transport::Seek(t_s)));
    if plot.lines.is_empty() {
        return Html::default();
    }
    html! {
        <Chart plot={Shared::from(plot)} group="run" playhead={clock.t_s} read_at={report.run.t_s[report.index_at(clock.shown_s)]}
            {onpick} selection={selection.clone()} onselect={props.onselect.clone()} tall={props.tall}>
            {(*choice).clone()}
        </Chart>
    }
}
