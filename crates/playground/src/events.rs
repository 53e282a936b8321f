//! The times of events, as the time bar shows them.

use pghorizon_scenario::units::spell_duration;
use pghorizon_scenario::{EventEntry, Scenario};

/// After an event that had no room, the run goes on for this share of its former length.
const AFTERMATH: f64 = 0.5;

/// `2:00`, `1:02:03` or `2 d 1:02:03` as a scenario would spell it. Any other text is returned as it is.
pub fn from_clock_time(text: &str) -> String {
    let seconds = || {
        let (days, clock) = text.split_once('d').unwrap_or(("0", text));
        let numbers: Vec<u32> = clock.split(':').map(|number| number.trim().parse().ok()).collect::<Option<_>>()?;
        let is_clock = (2..=3).contains(&numbers.len()) && numbers[1..].iter().all(|&number| number < 60);
        let clock_s = numbers.iter().fold(0.0, |sum, &number| 60.0 * sum + f64::from(number));
        is_clock.then_some(86_400.0 * f64::from(days.trim().parse::<u32>().ok()?) + clock_s)
    };
    seconds().map_or_else(|| text.to_owned(), spell_duration)
}

/// A longer scenario, if an edit has put an event at or after the end of the run, where it would change nothing.
///
/// The error says why the run cannot be made long enough.
pub fn with_room_for_events(before: &Scenario, after: &Scenario) -> Result<Option<Scenario>, String> {
    let (duration_s, known) = (after.model().duration_s, before.events());
    let late_in = |events: &[EventEntry]| events.iter().filter(|event| event.at_s >= duration_s).count();
    let events = after.events();
    let is_later = late_in(&events) > late_in(&known);
    let late = events.iter().filter(|event| is_later && event.at_s >= duration_s && !known.contains(event));
    let Some(end_s) = late.map(|event| event.at_s + event.for_s).reduce(f64::max) else { return Ok(None) };
    let longer = after.with("duration", &spell_duration((end_s + AFTERMATH * duration_s).ceil()));
    longer
        .map(Some)
        .map_err(|problems| format!("the run cannot be made long enough to show the event: {}", problems[0].message))
}
