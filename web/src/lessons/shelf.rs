//! The lessons that can be opened: the built-in ones, and those from a trainer's files.

use pghorizon_course::{Lesson, NAMES, Progress, built_in};
use pghorizon_scenario::{decode_text, limits, link};
use web_sys::File;

use crate::browser::{Area, read_file};
use crate::route;
use crate::ui::{Shared, Tone, notify};

/// Packed lessons, one a line, newest first.
const STORAGE_KEY: &str = "own-lessons";
const MOST_KEPT: usize = 100;

#[derive(Clone)]
pub struct Entry {
    /// What progress is kept under.
    pub name: String,
    pub lesson: Shared<Lesson>,
    /// Its place in the course, if it is built in.
    pub position: Option<usize>,
    /// The whole file, if it is not. Every link to it carries this.
    packed: Option<String>,
}

thread_local! {
    static COURSE: [std::cell::OnceCell<Shared<Lesson>>; NAMES.len()] = Default::default();
}

impl Entry {
    pub fn built_in(position: usize) -> Self {
        let lesson = COURSE.with(|course| course[position].get_or_init(|| Shared::new(built_in(position))).clone());
        Self { name: NAMES[position].into(), lesson, position: Some(position), packed: None }
    }

    fn own(text: &str) -> Result<Self, String> {
        let lesson = Shared::new(Lesson::parse(text).map_err(|problem| problem.to_string())?);
        Ok(Self { name: Progress::name_of_own(text), lesson, position: None, packed: Some(link::pack(text)) })
    }

    /// The fragment of the step with this index.
    pub fn href(&self, index: usize, embedded: bool) -> String {
        let query: Vec<_> = embedded
            .then(|| "embed".to_owned())
            .into_iter()
            .chain(self.packed.iter().map(|packed| format!("l={packed}")))
            .collect();
        let name = if self.packed.is_some() { "own" } else { &self.name };
        format!("#lessons/{name}/{}{}{}", index + 1, if query.is_empty() { "" } else { "?" }, query.join("&"))
    }
}

/// The lesson that an address names, by its name or its number, or carries.
pub fn find(name: &str, packed: Option<&str>) -> Result<Entry, String> {
    if let Some(packed) = packed {
        return Entry::own(&link::unpack(packed).map_err(|problem| problem.to_string())?);
    }
    let position = (0..NAMES.len()).find(|&position| NAMES[position] == name || name.parse() == Ok(position + 1));
    position.map(Entry::built_in).ok_or_else(|| "no lesson has that name".into())
}

fn stored() -> Vec<String> {
    Area::Browser.load(STORAGE_KEY).unwrap_or_default().lines().map(str::to_owned).collect()
}

pub fn own_lessons() -> Vec<Entry> {
    stored().iter().filter_map(|packed| find("", Some(packed)).ok()).collect()
}

/// Adds a trainer's lesson to the list, unless it is there.
pub fn keep(entry: &Entry) {
    let others = stored();
    match &entry.packed {
        Some(packed) if others.contains(packed) => {}
        Some(_) if others.len() >= MOST_KEPT => {
            notify(Tone::Warn, format!("This lesson is not kept: the limit is {MOST_KEPT}. Remove one from the list."));
        }
        Some(packed) => drop(Area::Browser.save(STORAGE_KEY, &[vec![packed.clone()], others].concat().join("\n"))),
        None => {}
    }
}

pub fn remove(entry: &Entry) {
    let others =
        stored().into_iter().filter(|packed| find("", Some(packed)).ok().is_none_or(|other| other.name != entry.name));
    Area::Browser.save(STORAGE_KEY, &others.collect::<Vec<_>>().join("\n"));
}

/// Opens a lesson file, which takes the place of an earlier draft with the same title.
pub fn open(file: File) {
    let name = file.name();
    // UTF-16 takes twice the bytes.
    read_file(&file, 2 * limits::LESSON_BYTES.max, move |bytes| {
        let entry = match decode_text(&bytes).map_err(|problem| problem.to_string()).and_then(|text| Entry::own(&text))
        {
            Ok(entry) => entry,
            Err(problem) => return notify(Tone::Bad, format!("{name} was not opened: {problem}.")),
        };
        own_lessons().iter().filter(|other| other.lesson.title == entry.lesson.title).for_each(remove);
        route::go(&entry.href(0, false));
    });
}
