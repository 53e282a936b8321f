//! The constants behind the predictions.

use pghorizon_scenario::doubt::Spreads;
use pghorizon_scenario::machine::{NAMES, named};
use pghorizon_sim::Machine;
use yew::prelude::*;

pub fn view() -> Html {
    let machines: Vec<_> = NAMES.iter().filter_map(|name| Some((named(name)?, Spreads::of(name)))).collect();
    html! {
        <section class="card stack">
            <div>
                <h2>{"The machine profiles"}</h2>
                <p class="muted small">{"These constants are fitted to the Fit points, except that cores is the machine's real count, and decode_row_us, copy_row_us and wal_size_pct are assumed. Each ± is one standard deviation."}</p>
            </div>
            <div class="scroll" tabindex="0" role="region" aria-label="Constants">
                <table class="table constants">
                    <thead>
                        <tr><th>{"Constant"}</th>for name in NAMES { <th class="number">{*name}</th> }<th>{"Meaning"}</th></tr>
                    </thead>
                    <tbody>
                        for constant in Machine::CONSTANTS {
                            <tr>
                                <th scope="row"><code>{constant.name}</code></th>
                                for (machine, spreads) in &machines {
                                    <td class="number">
                                        {format!("{} {} ", (constant.get)(machine), constant.unit)}
                                        <span class="muted">{format!("±{:.0}%", 100.0 * spreads.of_constant(constant.name))}</span>
                                    </td>
                                }
                                <td>{constant.meaning}</td>
                            </tr>
                        }
                    </tbody>
                </table>
            </div>
        </section>
    }
}
