//! The lessons and drills that can be opened: the built-in ones, and those from a trainer's files.

use std::cell::OnceCell;

use pghorizon_course::{DRILLS, Drill, Lesson, Material, NAMES, Progress, built_in, built_in_drill};
use pghorizon_scenario::{Problems, link};

use crate::route;
use crate::storage::Area;
use crate::ui::{Shared, Tone, notify};

/// Packed files, one a line, newest first.
const STORAGE_KEY: &str = "own-lessons";
const MOST_KEPT: usize = 100;

#[derive(Clone)]
pub struct Entry {
    /// What progress is kept under.
    pub name: String,
    pub material: Shared<Material>,
    /// Its place among the lessons or among the drills, if it is built in.
    pub position: Option<usize>,
    /// The whole file, if it is not. Every link to it carries this.
    packed: Option<String>,
}

thread_local! {
    static LESSONS: [OnceCell<Shared<Material>>; NAMES.len()] = Default::default();
    static ON_CALL: [OnceCell<Shared<Material>>; DRILLS.len()] = Default::default();
}

impl Entry {
    pub fn lessons() -> impl Iterator<Item = Self> {
        (0..NAMES.len()).map(Self::built_in_lesson)
    }

    pub fn drills() -> impl Iterator<Item = Self> {
        (0..DRILLS.len()).map(Self::built_in_drill)
    }

    fn built_in_lesson(position: usize) -> Self {
        let material =
            LESSONS.with(|all| all[position].get_or_init(|| Shared::new(Material::Lesson(built_in(position)))).clone());
        Self { name: NAMES[position].into(), material, position: Some(position), packed: None }
    }

    fn built_in_drill(position: usize) -> Self {
        let read = || Shared::new(Material::Drill(built_in_drill(position)));
        let material = ON_CALL.with(|all| all[position].get_or_init(read).clone());
        Self { name: DRILLS[position].into(), material, position: Some(position), packed: None }
    }

    pub fn own(text: &str) -> Result<Self, Problems> {
        let material = Shared::new(Material::parse(text)?);
        Ok(Self { name: Progress::name_of_own(text), material, position: None, packed: Some(link::pack(text)) })
    }

    pub fn lesson(&self) -> Option<&Lesson> {
        if let Material::Lesson(lesson) = &*self.material { Some(lesson) } else { None }
    }

    pub fn drill(&self) -> Option<&Drill> {
        if let Material::Drill(drill) = &*self.material { Some(drill) } else { None }
    }

    /// The fragment of a lesson's step with this index, or of a drill with no seed yet.
    pub fn href(&self, index: usize, embedded: bool) -> String {
        match self.lesson() {
            Some(_) => self.fragment(&format!("{}/{}", self.name_in_links(), index + 1), None, embedded),
            None => self.fragment(&format!("drills/{}", self.name_in_links()), None, embedded),
        }
    }

    /// The fragment of one case of a drill.
    pub fn case_href(&self, seed: u64, embedded: bool) -> String {
        self.fragment(&format!("drills/{}", self.name_in_links()), Some(format!("seed={seed}")), embedded)
    }

    fn name_in_links(&self) -> &str {
        if self.packed.is_some() { "own" } else { &self.name }
    }

    fn fragment(&self, path: &str, seed: Option<String>, embedded: bool) -> String {
        let query =
            [embedded.then(|| "embed".to_owned()), seed, self.packed.as_ref().map(|packed| format!("l={packed}"))];
        let query: Vec<_> = query.into_iter().flatten().collect();
        format!("#lessons/{path}{}{}", if query.is_empty() { "" } else { "?" }, query.join("&"))
    }

    /// Goes to a trainer's file, which takes the place of an earlier draft with the same title.
    pub fn open(&self) {
        let is_draft = |other: &&Self| {
            other.material.title() == self.material.title() && other.lesson().is_some() == self.lesson().is_some()
        };
        own_entries().iter().filter(is_draft).for_each(remove);
        route::go(&self.href(0, false));
    }
}

/// What an address carries, or else names: a drill by its name, or a lesson by its name or its number.
pub fn find(name: &str, is_drill: bool, packed: Option<&str>) -> Result<Entry, String> {
    match packed {
        Some(packed) => unpack(packed).map_err(|problems| problems.to_string()),
        None if is_drill => DRILLS
            .iter()
            .position(|own| *own == name)
            .map(Entry::built_in_drill)
            .ok_or_else(|| "no drill has that name".into()),
        None => {
            let position =
                (0..NAMES.len()).find(|&position| NAMES[position] == name || name.parse() == Ok(position + 1));
            position.map(Entry::built_in_lesson).ok_or_else(|| "no lesson has that name".into())
        }
    }
}

fn unpack(packed: &str) -> Result<Entry, Problems> {
    Entry::own(&link::unpack(packed)?)
}

fn stored() -> Vec<String> {
    Area::Browser.load(STORAGE_KEY).unwrap_or_default().lines().map(str::to_owned).collect()
}

pub fn own_entries() -> Vec<Entry> {
    stored().iter().filter_map(|packed| unpack(packed).ok()).collect()
}

/// Adds a trainer's file to the list, unless it is there.
pub fn keep(entry: &Entry) {
    let others = stored();
    match &entry.packed {
        Some(packed) if others.contains(packed) => {}
        Some(_) if others.len() >= MOST_KEPT => {
            notify(Tone::Warn, format!("This file is not kept: the limit is {MOST_KEPT}. Remove one from the list."));
        }
        Some(packed) => drop(Area::Browser.save(STORAGE_KEY, &[vec![packed.clone()], others].concat().join("\n"))),
        None => {}
    }
}

pub fn remove(entry: &Entry) {
    let others = stored().into_iter().filter(|packed| unpack(packed).ok().is_none_or(|other| other.name != entry.name));
    Area::Browser.save(STORAGE_KEY, &others.collect::<Vec<_>>().join("\n"));
}
