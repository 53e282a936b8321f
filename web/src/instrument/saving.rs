//! A file that takes some runs to make, and is saved once it is made.

use pghorizon_analysis::Job;
use yew::prelude::*;

use super::{Work, use_job};
use crate::browser::save_text;
use crate::ui::{Shared, Tone, notify};

/// It gives a file's name and text, or else why there is none.
pub type Making = Job<Result<(String, String), String>>;

/// Gives whether a file is being made, and the way to start on one.
#[hook]
pub fn use_saving() -> (bool, Callback<Making>) {
    let asked = use_state(|| None::<Shared<std::cell::Cell<Option<Making>>>>);
    let work = use_job((*asked).clone(), 0.0, |asked| {
        let making = asked.as_ref().and_then(|making| making.take());
        making.map_or_else(|| Job::start(|_| async { Ok(None) }), |making| making.map(|made| made.map(Some)))
    });
    let (is_asked, setter) = (asked.is_some(), asked.setter());
    use_effect_with(is_asked && !matches!(work, Work::Busy(_)), move |&has_ended| {
        if has_ended {
            match work {
                Work::Done(file) => file.iter().for_each(|(name, text)| save_text(name, text)),
                Work::Failed(why) => notify(Tone::Bad, format!("Nothing was saved: {why}.")),
                Work::Busy(_) => {}
            }
            setter.set(None);
        }
    });
    (is_asked, Callback::from(move |making| asked.set(Some(Shared::new(Some(making).into())))))
}
