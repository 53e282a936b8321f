//! The reader's progress, which all tabs share.

use pghorizon_course::Progress;
use yew::prelude::*;

use crate::storage::Area;
use crate::ui::use_listener;

const STORAGE_KEY: &str = "lessons";

/// It is made to what is stored at that moment, so that it keeps what another tab has added.
pub type Change = Box<dyn FnOnce(&mut Progress)>;

fn stored() -> Option<Progress> {
    Area::Browser.load(STORAGE_KEY).map(|text| Progress::parse(&text))
}

#[hook]
pub fn use_progress() -> (Progress, Callback<Change>) {
    let (progress, redraw) = (use_mut_ref(|| stored().unwrap_or_default()), use_force_update());
    // While storage is full or blocked, it is behind what this tab knows.
    let is_stored = use_mut_ref(|| true);
    let now = progress.borrow().clone();
    let update = use_callback((), move |change: Option<Change>, ()| {
        let mut latest = stored().filter(|_| *is_stored.borrow()).unwrap_or_else(|| progress.borrow().clone());
        if let Some(change) = change {
            change(&mut latest);
            is_stored.replace(Area::Browser.save(STORAGE_KEY, &latest.to_string()));
        }
        progress.replace(latest);
        redraw.force_update();
    });
    use_listener("storage", update.reform(|_: Event| None));
    let change = use_callback(update, |change, update| update.emit(Some(change)));
    (now, change)
}
