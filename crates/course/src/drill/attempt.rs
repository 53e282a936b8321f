//! What a learner has done in a drill, as text for the browser to keep.

use std::fmt;

use super::Case;

/// Its clock only goes forward.
#[derive(Clone, Debug, PartialEq)]
pub struct Attempt {
    pub t_s: f64,
    /// Indexes into the case's actions, each with its time.
    pub taken: Vec<(usize, f64)>,
    /// An index into the case's causes.
    pub cause: Option<usize>,
    pub is_over: bool,
}

impl Attempt {
    pub fn new(case: &Case) -> Self {
        Self { t_s: case.alert_s, taken: Vec::new(), cause: None, is_over: false }
    }

    /// `None` if it is damaged, or does not fit the case.
    pub fn parse(text: &str, case: &Case) -> Option<Self> {
        let time_s = |text: &str| {
            text.parse().ok().filter(|t_s| (case.alert_s..=case.flow.scenario.model().duration_s).contains(t_s))
        };
        let index = |text: &str, count: usize| text.parse().ok().filter(|index| *index < count);
        let mut words = text.split(' ');
        let (t_s, cause, is_over) =
            (time_s(words.next()?)?, index(words.next()?, case.causes.len()), words.next()?.parse().ok()?);
        let action =
            |word: &str| word.split_once('@').and_then(|(own, t_s)| index(own, case.actions.len()).zip(time_s(t_s)));
        let taken: Vec<_> = words.map(action).collect::<Option<_>>()?;
        case.with(&taken).ok().map(|_| Self { t_s, taken, cause, is_over })
    }

    /// When the action with this index was taken.
    pub fn time_of(&self, action: usize) -> Option<f64> {
        self.taken.iter().find(|(own, _)| *own == action).map(|(_, t_s)| *t_s)
    }
}

impl fmt::Display for Attempt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {} {}", self.t_s, self.cause.map_or("-".into(), |cause| cause.to_string()), self.is_over)?;
        self.taken.iter().try_for_each(|(action, t_s)| write!(f, " {action}@{t_s}"))
    }
}
