//! What the sheets of lessons and of drills share.

use maud::{Markup, html};
use pghorizon_analysis::Report;
use pghorizon_course::{Flow, Paragraph, Played, Prose, Span};
use pghorizon_inside::{Frame, Inside};
use pghorizon_playground::chart::Unit;

const PICTURE_WIDTH: f64 = 720.0;

pub(crate) fn prose(prose: &Prose, played: Played) -> Markup {
    let spans = |paragraph: &Paragraph| {
        html! {
            @for span in &paragraph.spans {
                @match span {
                    Span::Strong(text) => strong { (text) },
                    Span::Code(text) | Span::Term { text, is_code: true, .. } => code { (text) },
                    Span::Text(text) | Span::Link { text, .. } | Span::Term { text, .. } => (text),
                    Span::Figure(measure) => b { (measure.say(played)) },
                }
            }
        }
    };
    html! {
        @for block in prose.blocks() {
            @if block[0].is_item { ul { @for item in block { li { (spans(item)) } } } } @else { p { (spans(&block[0])) } }
        }
    }
}

/// To be ticked.
pub(crate) fn choices(choices: impl IntoIterator<Item = Markup>) -> Markup {
    html! { ol.choices { @for choice in choices { li { (choice) } } } }
}

/// A choice's letter, as [`choices`] numbers them.
pub(crate) fn letter(index: usize) -> String {
    let last = char::from(b'A' + (index % 26) as u8);
    if index < 26 { last.into() } else { format!("{}{last}", letter(index / 26 - 1)) }
}

/// A scene's picture at a moment, if it has one.
pub(crate) fn picture(flow: &Flow, report: &Report, t_s: f64) -> Markup {
    let inside = flow.picture.and_then(|picture| Inside::new(picture, report, flow.selection.as_ref()).ok());
    let Some(inside) = inside else { return html! {} };
    let drawing = inside.draw(report, Frame::still(t_s, PICTURE_WIDTH));
    html! {
        figure.picture.(inside.tone(report).class()) {
            h2 { (inside.title(report)) ", at " (Unit::Seconds.place(t_s)) }
            svg viewBox={ "0 0 " (drawing.width) " " (drawing.height) } aria-hidden="true" {
                @for (class, path) in &drawing.paths { path class=(class) d=(path) {} }
                @for label in &drawing.labels { text class=(label.class) x=(label.x) y=(label.y) { (label.text) } }
            }
            figcaption.muted.small { (inside.caption(report, t_s)) }
        }
    }
}
