//! Lessons and drills on paper: first the questions, and then, on pages of their own, the answers. It is one HTML file.

#![warn(missing_docs, unreachable_pub)]

mod drill;
mod lesson;
mod parts;

use maud::{Markup, html};
use pghorizon_analysis::Progress;
use pghorizon_course::Material;

/// One lesson or drill.
struct Sheets {
    questions: Markup,
    answers: Markup,
}

/// The handout, with each drill as `seed` deals it. The error says what could not be run.
pub async fn handout(materials: &[Material], seed: u64, progress: Progress) -> Result<String, String> {
    let mut all = Vec::new();
    for (index, material) in materials.iter().enumerate() {
        let sheets = match material {
            Material::Lesson(lesson) => lesson::sheets(lesson).await,
            Material::Drill(drill) => drill::sheets(drill, seed).await,
        };
        all.push((material, sheets.map_err(|why| format!("“{}” cannot be run: {why}", material.title()))?));
        progress.set((index + 1) as f64 / materials.len() as f64);
    }
    let body = html! {
        @for (material, sheets) in &all {
            article { header { h1 { (material.title()) } p.muted { (material.summary()) } } (sheets.questions) }
        }
        @for (material, sheets) in &all {
            article.answers { h1 { "Answers: " (material.title()) } (sheets.answers) }
        }
        footer.muted { "From pghorizon " (env!("CARGO_PKG_VERSION")) ". Every value is modelled, and none is a measurement." }
    };
    let title = if let [only] = materials { only.title() } else { "pghorizon handout" };
    Ok(pghorizon_summary::document(title, &[include_str!("handout.css"), pghorizon_inside::STYLES].concat(), &body))
}
