//! The playhead of one run. It only chooses what is shown, so no speed can change a result.

use std::rc::Rc;

use gloo_timers::callback::Interval;
use yew::prelude::*;

use crate::browser::{now_ms, prefers_reduced_motion};

pub(super) const TICK_MS: u32 = 33;
/// A tab that was asleep goes on from where it was.
const LONGEST_TICK_MS: f64 = 500.0;
/// Unless a speed is chosen, a run plays in about this long.
const PLAYING_TIME_S: f64 = 25.0;
const STEPS: f64 = 100.0;
/// Text that changed more often than this could not be read.
const READING_MS: f64 = 250.0;

/// Seconds of the run for each second of playing.
pub const SPEEDS: [f64; 14] =
    [1.0, 2.0, 5.0, 10.0, 30.0, 60.0, 120.0, 300.0, 1200.0, 3600.0, 10_800.0, 43_200.0, 172_800.0, 864_000.0];

#[derive(Clone, Copy, PartialEq)]
pub enum Transport {
    /// Plays or pauses; at the end, plays again.
    Toggle,
    /// Plays from the start, or shows the end to those who ask for reduced motion.
    Begin,
    Restart,
    /// Goes to a time and pauses.
    Seek(f64),
    /// Moves by this many hundredths of the run and pauses.
    Step(f64),
    /// An index into `SPEEDS`.
    Speed(usize),
    Tick {
        real_s: f64,
    },
}

#[derive(Clone, Copy, PartialEq)]
struct Position {
    t_s: f64,
    playing: bool,
    speed: Option<usize>,
}

/// A playhead and its controls.
#[derive(Clone, PartialEq)]
pub struct Clock {
    /// Where the playhead is drawn, on every frame.
    pub t_s: f64,
    /// The moment of every value that is shown: a few a second while it plays, and `t_s` while it rests.
    pub shown_s: f64,
    pub duration_s: f64,
    pub playing: bool,
    /// An index into `SPEEDS`.
    pub speed: usize,
    /// The same from one frame to the next.
    pub control: Callback<Transport>,
}

/// A clock for a run of this length. It starts with `Transport::Begin`, and ticks only while `running`.
#[hook]
pub fn use_clock(duration_s: f64, running: bool) -> Clock {
    use_clock_from(Transport::Begin, duration_s, running)
}

/// The same, starting with another action.
#[hook]
pub fn use_clock_from(start: Transport, duration_s: f64, running: bool) -> Clock {
    let position = use_reducer_eq(|| *Rc::new(Position::beginning()).reduce((start, duration_s)));
    let length = use_mut_ref(|| duration_s);
    *length.borrow_mut() = duration_s;
    let control = use_callback(position.dispatcher(), move |action, position| {
        let duration_s = *length.borrow();
        position.dispatch((action, duration_s));
    });
    use_effect_with((position.playing && running, control.clone()), |(ticking, control)| {
        let (control, mut last_ms) = (control.clone(), now_ms());
        let tick = move || {
            let elapsed_ms = now_ms() - last_ms;
            last_ms += elapsed_ms;
            control.emit(Transport::Tick { real_s: elapsed_ms.min(LONGEST_TICK_MS) / 1000.0 });
        };
        let interval = ticking.then(|| Interval::new(TICK_MS, tick));
        move || drop(interval)
    });
    let (t_s, playing) = (position.t_s.min(duration_s), position.playing);
    let shown = use_mut_ref(|| (0.0, 0.0));
    let (shown_s, since_ms) = *shown.borrow();
    if !playing || t_s < shown_s || now_ms() - since_ms >= READING_MS {
        shown.replace((t_s, now_ms()));
    }
    let shown_s = shown.borrow().0;
    Clock { t_s, shown_s, duration_s, playing, speed: position.speed(duration_s), control }
}

impl Position {
    fn beginning() -> Self {
        let playing = !prefers_reduced_motion();
        Self { t_s: if playing { 0.0 } else { f64::INFINITY }, playing, speed: None }
    }

    fn speed(self, duration_s: f64) -> usize {
        let fitting = || SPEEDS.iter().position(|speed| duration_s / speed <= PLAYING_TIME_S);
        self.speed.or_else(fitting).unwrap_or(SPEEDS.len() - 1)
    }

    /// The end is kept as infinity, so that it stays the end when the run grows.
    fn moved_to(self, t_s: f64, playing: bool, duration_s: f64) -> Self {
        match t_s < duration_s {
            true => Self { t_s: t_s.max(0.0), playing, ..self },
            false => Self { t_s: f64::INFINITY, playing: false, ..self },
        }
    }
}

impl Reducible for Position {
    type Action = (Transport, f64);

    fn reduce(self: Rc<Self>, (action, duration_s): Self::Action) -> Rc<Self> {
        let t_s = self.t_s.min(duration_s);
        Rc::new(match action {
            Transport::Toggle if t_s < duration_s => Self { playing: !self.playing, ..*self },
            Transport::Toggle | Transport::Restart => Self { t_s: 0.0, playing: true, ..*self },
            Transport::Begin => Self::beginning(),
            // Not judged against the length, which may be about to change with the scenario.
            Transport::Seek(t_s) => Self { t_s: t_s.max(0.0), playing: false, ..*self },
            Transport::Step(steps) => {
                let step_s = duration_s / STEPS;
                self.moved_to(((t_s / step_s).round() + steps) * step_s, false, duration_s)
            }
            Transport::Speed(speed) => Self { speed: Some(speed.min(SPEEDS.len() - 1)), ..*self },
            Transport::Tick { .. } if !self.playing => *self,
            Transport::Tick { real_s } => {
                self.moved_to(t_s + real_s * SPEEDS[self.speed(duration_s)], true, duration_s)
            }
        })
    }
}
