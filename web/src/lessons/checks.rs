//! The conditions of a goal or a drill, as a list.

use pghorizon_course::{Condition, Played};
use yew::prelude::*;

use crate::ui::Icon;

/// Each is ticked if it holds, and has its value after `lead`.
pub fn show(checks: &[(String, Condition)], played: Played, lead: &str) -> Html {
    html! {
        <ul class="checks">
            for (words, condition) in checks {
                <li class={classes!(condition.holds(played).then_some("met"))}>
                    {Icon::CHECK.html()}
                    <span>{words}<span class="visually-hidden">{if condition.holds(played) { " (met)" } else { " (not met)" }}</span></span>
                    <span class="muted">{format!("{lead}{}", condition.measure.say(played))}</span>
                </li>
            }
        </ul>
    }
}
