//! A chart's values as a table.

use yew::prelude::*;

use crate::ui::{Plot, Shared, Unit};

/// A longer series is thinned to about this many rows; the CSV has them all.
const MOST_ROWS: usize = 120;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub plot: Shared<Plot>,
}

#[component]
pub fn ChartTable(Props { plot }: &Props) -> Html {
    let x_title = if plot.x_title.is_empty() && plot.x_unit == Unit::Seconds { "Time" } else { &plot.x_title };
    let modelled = thinned(plot.x.len()).map(|row| {
        let values = plot.lines.iter().map(|line| plot.unit.show(line.values.get(row).copied().unwrap_or(f64::NAN)));
        (plot.x_unit.place(plot.x[row]), values.collect())
    });
    let measured = plot.marks.iter().map(|marks| {
        let rows = thinned(marks.points.len()).map(|row| marks.points[row]).map(|mark| {
            let [from, to] = [mark.from, mark.to].map(|x| plot.x_unit.place(x));
            (if from == to { to } else { format!("{from} to {to}") }, vec![plot.unit.show(mark.value)])
        });
        table(x_title, vec![&marks.label], rows.collect())
    });
    html! {
        <div class="chart-table scroll" tabindex="0" role="region" aria-label={format!("{}, as a table", plot.title)}>
            {table(x_title, plot.lines.iter().map(|line| &line.label).collect(), modelled.collect())}
            {for measured}
        </div>
    }
}

/// Evenly spaced indexes that end with the last.
fn thinned(count: usize) -> impl Iterator<Item = usize> {
    let step = count.div_ceil(MOST_ROWS).max(1);
    (count.saturating_sub(1) % step..count).step_by(step)
}

fn table(x_title: &str, columns: Vec<&String>, rows: Vec<(String, Vec<String>)>) -> Html {
    html! {
        <table class="table">
            <thead>
                <tr>
                    <th scope="col">{x_title}</th>
                    for column in columns { <th scope="col" class="number">{column}</th> }
                </tr>
            </thead>
            <tbody>
                for (place, values) in rows {
                    <tr>
                        <th scope="row">{place}</th>
                        for value in values { <td class="number">{value}</td> }
                    </tr>
                }
            </tbody>
        </table>
    }
}
