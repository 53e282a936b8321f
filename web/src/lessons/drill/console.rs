//! A menu of queries, and what a server answers to the last.

use pghorizon_analysis::{Query, Report};
use pghorizon_course::drill::{Case, log};
use yew::prelude::*;

use crate::ui::{Button, Segments, Shared, Unit};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub report: Shared<Report>,
    pub t_s: f64,
}

/// As on a real server, an answer does not change until it is asked for again.
#[derive(Clone)]
struct Answer {
    /// An index into the menu, after whose queries comes the log.
    item: usize,
    t_s: f64,
    asked: String,
    printed: String,
}

#[component]
pub fn Console(Props { report, t_s }: &Props) -> Html {
    let (server, answer) = (use_state(|| 0), use_state(|| None::<Answer>));
    let ask = {
        let (report, t_s, answer) = (report.clone(), *t_s, answer.setter());
        Callback::from(move |(server, item): (usize, usize)| {
            let (node, name) = Case::nodes(&report)[server];
            let (asked, printed) = match Query::ALL.get(item) {
                Some(query) => (format!("{name}=# {}", query.sql), query.run(&report, node, t_s).printed()),
                None => (format!("{name}$ tail postgresql.log"), log(&report, node, t_s)),
            };
            answer.set(Some(Answer { item, t_s, asked, printed }));
        })
    };
    let options: Vec<_> = Case::nodes(report).into_iter().map(|(_, name)| AttrValue::from(name.to_owned())).collect();
    let (chosen, item) = (*server, answer.as_ref().map(|answer| answer.item));
    let choose = {
        let ask = ask.clone();
        move |chosen: usize| {
            server.set(chosen);
            item.into_iter().for_each(|item| ask.emit((chosen, item)));
        }
    };
    let menu = Query::ALL.iter().map(|query| (query.asks, Some(query.name))).chain([("The log", None)]);
    html! {
        <section class="card stack drill-console" aria-label="Ask a server">
            <div class="row">
                <h2 class="eyebrow">{"Ask a server"}</h2>
                <Segments label="Server" {options} {chosen} onchange={choose} />
                <span class="spacer" />
                if let Some(answer) = &*answer {
                    <span class="muted small">{format!("Answered at {}", Unit::Seconds.place(answer.t_s))}</span>
                }
            </div>
            <div class="row drill-menu">
                for (index, (label, view)) in menu.enumerate() {
                    <Button {label} title={view.map(AttrValue::from)} look="small" pressed={item == Some(index)}
                        onclick={ask.reform(move |()| (chosen, index))} />
                }
            </div>
            <pre tabindex="0" role="log" aria-label="The answer" class={classes!((item == Some(Query::ALL.len())).then_some("log"))}>
                if let Some(answer) = &*answer {
                    <span class="muted">{&answer.asked}</span>{"\n"}{&answer.printed}
                } else {
                    <span class="muted">{"Choose a server and a query."}</span>
                }
            </pre>
        </section>
    }
}
