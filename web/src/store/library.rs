//! The user's own scenarios in the browser's storage, and what this tab has open.
//!
//! Each scenario has a key of its own, so that tabs never write over each other's. Its value is the time at which it was
//! saved, and then its `Work`.

use pghorizon_playground::Work;
use pghorizon_scenario::{Problems, Scenario};
use pghorizon_sim::order::sort_by_key;

use super::State;
use super::document::{Document, Saved};
use crate::storage::Area::{Browser, Tab};
use crate::ui::{Tone, notify};

const ENTRY_PREFIX: &str = "work.";
const TAB_KEY: &str = "open";
/// Where version 0.1.0 kept its only scenario, and that scenario's measured case.
const RELEASED_KEYS: [&str; 2] = ["scenario", "marks"];

#[derive(Clone, PartialEq)]
pub struct Entry {
    pub saved: Saved,
    text: String,
}

impl Entry {
    fn load(key: &str) -> Option<Self> {
        let value = Browser.load(key)?;
        let (at_ms, text) = value.split_once('\n')?;
        Some(Self { saved: Saved { key: key.to_owned(), at_ms: at_ms.parse().ok()? }, text: text.to_owned() })
    }

    /// The last saved comes first.
    pub fn all() -> Vec<Self> {
        let keys = Browser.keys().into_iter().filter(|key| key.starts_with(ENTRY_PREFIX));
        let mut entries: Vec<_> = keys.filter_map(|key| Self::load(&key)).collect();
        sort_by_key(&mut entries, |entry| std::cmp::Reverse(entry.saved.at_ms));
        entries
    }

    pub fn open(&self) -> Result<Document, Problems> {
        Ok(Document::of_work(Work::parse(&self.text)?, Some(self.saved.clone())))
    }

    pub fn remove(&self) {
        Browser.remove(&self.saved.key);
    }

    /// Writes it, or writes it back.
    pub fn store(&self) -> bool {
        Browser.save(&self.saved.key, &format!("{}\n{}", self.saved.at_ms, self.text))
    }
}

/// Keeps a document that is the user's own. If another tab has changed its entry meanwhile, both are kept.
pub fn save(document: &Document) -> bool {
    let Some(place) = &document.place else { return false };
    let (text, known) = (document.work().to_text(), place.borrow().clone());
    let stored = known.as_ref().and_then(|known| Entry::load(&known.key));
    let twin = match &stored {
        None if known.is_none() => Entry::all().into_iter().find(|entry| entry.text == text),
        stored => stored.clone().filter(|entry| entry.text == text),
    };
    if let Some(twin) = twin {
        place.replace(Some(twin.saved));
        return true;
    }
    let is_contested = stored.is_some_and(|stored| Some(stored.saved) != known);
    if is_contested {
        notify(Tone::Ink, "This scenario was changed elsewhere too, so My scenarios now has both versions.");
    }
    let at_ms = (js_sys::Date::now() as u64).max(known.as_ref().map_or(0, |known| known.at_ms + 1));
    let new_key = || format!("{ENTRY_PREFIX}{at_ms:x}{:04x}", (js_sys::Math::random() * 65_536.0) as u32);
    let key = known.filter(|_| !is_contested).map_or_else(new_key, |known| known.key);
    let entry = Entry { saved: Saved { key, at_ms }, text };
    let is_stored = entry.store();
    if is_stored {
        place.replace(Some(entry.saved));
    }
    is_stored
}

/// Keeps what this tab has open, for a reload.
pub fn save_tab(state: &State) {
    let saved = state.document.place.as_ref().and_then(|place| place.borrow().clone());
    let head = saved.map_or(String::new(), |Saved { key, at_ms }| format!("{key} {at_ms}"));
    let work = Work { selection: state.selection.clone(), ..state.document.work() };
    Tab.save(TAB_KEY, &format!("{head}\n{}", work.to_text()));
}

pub fn load_tab() -> Option<State> {
    let value = Tab.load(TAB_KEY)?;
    let (head, text) = value.split_once('\n')?;
    let saved =
        head.split_once(' ').and_then(|(key, at_ms)| Some(Saved { key: key.into(), at_ms: at_ms.parse().ok()? }));
    let work = Work::parse(text).ok()?;
    let selection = work.selection.clone();
    Some(State { selection, ..State::new(Document::of_work(work, saved)) })
}

/// Makes an entry of the scenario that version 0.1.0 kept, if there is one. Its keys go only once that is stored.
pub fn take_released() -> Option<Result<Document, Problems>> {
    let [text, case] = RELEASED_KEYS.map(|key| Browser.load(key));
    Some(Scenario::parse(&text?).map(|scenario| {
        let work = Work { case: case.filter(|case| !case.is_empty()), ..Work::new(scenario) };
        let document = Document::of_work(work, None).owned();
        if save(&document) {
            RELEASED_KEYS.into_iter().for_each(|key| Browser.remove(key));
        }
        document
    }))
}
