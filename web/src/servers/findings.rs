//! What is wrong with the servers of a paste, worst first.

use pghorizon_paste::{Diagnosis, Finding, Health, Severity};
use yew::prelude::*;

use super::code;
use crate::ui::{Button, Icon, Tone, copy};

pub fn findings(Diagnosis { health, summary, findings }: &Diagnosis) -> Html {
    let tone = match health {
        Health::Problem => Tone::Bad,
        Health::Unknown => Tone::Warn,
        Health::Healthy => Tone::Good,
    };
    html! {
        <section class="stack findings" aria-label="Findings">
            <div class={tone.class()} role="status">
                if *health == Health::Problem {
                    <h2 class="toned">{summary}</h2>
                } else {
                    <h2 class="toned">{health.label()}</h2>
                    <p>{summary}</p>
                }
            </div>
            if !findings.is_empty() { <ol>{for (1..).zip(findings).map(|(number, it)| finding(number, it))}</ol> }
        </section>
    }
}

/// Only the worst is open, so that all of them can be seen at once.
fn finding(number: usize, finding: &Finding) -> Html {
    let tone = match finding.severity {
        Severity::Problem => Tone::Bad,
        Severity::Unknown => Tone::Warn,
        Severity::Note => Tone::Muted,
    };
    let sql = finding.sql.clone();
    html! {
        <li class={tone.class()}>
            <p><span class="badge">{finding.severity.label()}</span>{" "}{&finding.text}</p>
            <details open={number == 1}>
                <summary>{"The evidence, and what to do"}</summary>
                <div class="stack">
                    if !finding.lines.is_empty() {
                        {code(format!("Lines that show finding {number}"), &finding.lines.join("\n"))}
                    }
                    if let Some(outlook) = &finding.outlook { <p><b>{finding.premise()}{": "}</b>{outlook}</p> }
                    <div class="row servers-step">
                        <b>{finding.instruction()}{":"}</b>
                        <Button label="Copy the SQL" icon={Icon::COPY} look="small" onclick={move |()| copy("The SQL", &sql)} />
                    </div>
                    {code(format!("SQL for finding {number}"), &finding.sql)}
                    if let Some(price) = &finding.price { <p><b>{"The price: "}</b>{price}</p> }
                </div>
            </details>
        </li>
    }
}
