//! The solver's questions and their answers.

use pghorizon_planner::{Answer, Question, Solver};
use pghorizon_scenario::{Section, units};
use yew::prelude::*;

use super::{open, options, problem};
use crate::instrument::{Work, use_job};
use crate::store::{Store, use_store};
use crate::ui::{Button, Segments, Select, TextField};
use crate::why::{SPLIT_HAZARDS, link};

const QUESTIONS: [(&str, Question); 5] = [
    ("Fewest workers", Question::Workers),
    ("Fewest parts", Question::Parts),
    ("Highest load", Question::Load),
    ("Longest outage", Question::Outage),
    ("Retention limit", Question::RetentionLimit { floor_tps: None }),
];

#[derive(Clone, Default, PartialEq)]
struct Asked {
    question: usize,
    subscription: String,
    /// Empty lets the solver choose.
    workload: String,
    floor_tps: Option<f64>,
}

#[component]
pub fn Solve() -> Html {
    let (store, asked) = (use_store(), use_state(Asked::default));
    let (subscriptions, workloads) =
        (store.scenario().names(Section::Subscription), store.scenario().names(Section::Workload));
    let known = |names: &[&str], name: &String| names.contains(&name.as_str()).then(|| name.clone());
    let subscription = known(&subscriptions, &asked.subscription).or(subscriptions.first().map(|&name| name.into()));
    let question = match &QUESTIONS[asked.question].1 {
        Question::RetentionLimit { .. } => Question::RetentionLimit { floor_tps: asked.floor_tps },
        other => other.clone(),
    };
    let (is_limit, is_split) = (matches!(question, Question::RetentionLimit { .. }), question == Question::Parts);
    let takes_workload = is_limit || question == Question::Load;
    let workload = known(&workloads, &asked.workload);
    let solver = Solver { scenario: store.scenario().clone(), question, subscription: subscription.clone(), workload };
    let work = use_job(solver, 0.0, |solver| solver.clone().job());

    let named = |change: fn(Asked, String) -> Asked| {
        let asked = asked.clone();
        Callback::from(move |name| asked.set(change((*asked).clone(), name)))
    };
    let ask = {
        let asked = asked.clone();
        move |question| asked.set(Asked { question, workload: String::new(), ..(*asked).clone() })
    };
    let set_floor = {
        let asked = asked.clone();
        move |text: String| {
            let floor_tps = (!text.trim().is_empty()).then(|| units::parse_count(&text)).transpose();
            asked.set(Asked { floor_tps: floor_tps.map_err(|why| why.to_string())?, ..(*asked).clone() });
            Ok(())
        }
    };
    let usual = if is_limit { "the first on the subscriber" } else { "the first on the publisher" };
    html! {
        <section class="card stack" aria-label="Solve">
            <div class="row">
                <h2 class="spacer">{"Solve"}</h2>
                <Segments label="Question" options={QUESTIONS.map(|(label, _)| AttrValue::from(label)).to_vec()}
                    chosen={asked.question} onchange={ask} />
            </div>
            <div class="planner-fields" hidden={subscriptions.len() < 2 && !takes_workload}>
                if subscriptions.len() > 1 {
                    <Select label="Subscription" wide=true options={options(subscriptions)} value={subscription.unwrap_or_default()}
                        onchange={named(|asked, subscription| Asked { subscription, ..asked })} />
                }
                if takes_workload {
                    <Select label="Workload" wide=true value={asked.workload.clone()}
                        options={[vec![("".into(), usual.into())], options(workloads)].concat()}
                        onchange={named(|asked, workload| Asked { workload, ..asked })} />
                }
                if is_limit {
                    <TextField label="Floor, in TPS" wide=true placeholder="80% of its TPS with retention off"
                        value={asked.floor_tps.map(|floor| floor.to_string()).unwrap_or_default()} onchange={set_floor} />
                }
            </div>
            <div class="planner-answer" role="status" aria-busy={matches!(work, Work::Busy(_)).to_string()}>
                {match &work {
                    Work::Busy(done) => html! { <label class="row muted">{"Trying every value…"}<progress value={format!("{done:.2}")} /></label> },
                    Work::Failed(why) => problem(why),
                    Work::Done(found) => answer(&store, found, is_split),
                }}
            </div>
        </section>
    }
}

fn answer(store: &Store, answer: &Answer, is_split: bool) -> Html {
    let show = answer.scenario.clone().map(|scenario| {
        let store = store.clone();
        Callback::from(move |()| open(&store, scenario.clone()))
    });
    html! {
        <>
            <div class="stack">
                <p class="planner-headline">{&answer.headline}{" "}<span class="muted">{&answer.margin_text}</span></p>
                <p class="muted small">
                    {answer.notes.join(" ")}
                    if is_split { {link(SPLIT_HAZARDS, "See what a split can break.")} }
                </p>
                if let Some(onclick) = show {
                    <div class="row">
                        <Button label="Open this run" look="primary" {onclick} />
                        <code class="muted small">{answer.changes.join("\n")}</code>
                    </div>
                }
            </div>
            <dl class="planner-spread">
                for (label, said) in ["Apply 20% slower", "As modelled", "Apply 20% faster"].into_iter().zip(&answer.spread) {
                    <div><dt>{label}</dt><dd>{said}</dd></div>
                }
            </dl>
        </>
    }
}
