//! A lesson's text. Every piece of it becomes a text node, so none can be HTML.

use pghorizon_course::{Measure, Paragraph, Played, Prose, Span};
use yew::prelude::*;

use crate::ui::{Shared, Unit};

/// Shows a value in the picture or the chart that has it.
#[derive(Clone, PartialEq)]
pub struct Seek(pub Callback<Measure>);

pub fn show(prose: &Prose, played: Played) -> Html {
    let spans = |paragraph: &Paragraph| paragraph.spans.iter().map(|it| span(it, played)).collect::<Html>();
    let block = |paragraphs: &[Paragraph]| match paragraphs {
        [only] if !only.is_item => html! { <p>{spans(only)}</p> },
        items => html! { <ul>for item in items { <li>{spans(item)}</li> }</ul> },
    };
    html! { <div class="prose">{for prose.blocks().map(block)}</div> }
}

fn span(span: &Span, played: Played) -> Html {
    match span {
        Span::Text(text) => text.into(),
        Span::Strong(text) => html! { <strong>{text}</strong> },
        Span::Code(text) => html! { <code>{text}</code> },
        Span::Link { text, fragment } => html! { <a href={fragment.clone()}>{text}</a> },
        Span::Figure(measure) => html! { <Figure figure={Shared::new(measure.clone())} text={measure.say(played)} /> },
        Span::Term { text, is_code, term } => {
            html! { <Term text={text.clone()} is_code={*is_code} meaning={term.meaning.clone()} /> }
        }
    }
}

#[derive(Properties, PartialEq)]
struct FigureProps {
    figure: Shared<Measure>,
    text: AttrValue,
}

/// A value that takes the playhead to its moment when pressed.
#[component]
fn Figure(FigureProps { figure, text }: &FigureProps) -> Html {
    let Some((Seek(seek), t_s)) = use_context().zip(figure.moment_s()) else {
        return html! { <b class="figure">{text}</b> };
    };
    let figure = figure.clone();
    html! {
        <button type="button" class="figure sought" title={format!("Go to this value, at {}", Unit::Seconds.place(t_s))}
            onclick={seek.reform(move |_| (*figure).clone())}>{text}</button>
    }
}

#[derive(Properties, PartialEq)]
struct TermProps {
    text: AttrValue,
    is_code: bool,
    meaning: AttrValue,
}

/// A word that explains itself when pressed.
#[component]
fn Term(props: &TermProps) -> Html {
    let open = use_state_eq(|| false);
    let set = use_callback(open.setter(), |value, open| open.set(value));
    let is_open = *open;
    let onkeydown = {
        let set = set.clone();
        move |event: KeyboardEvent| match event.key().as_str() {
            "Enter" | " " => {
                event.prevent_default();
                set.emit(!is_open);
            }
            "Escape" => set.emit(false),
            _ => {}
        }
    };
    // A real button is a box of its own, and would let a line break come between the word and its comma.
    html! {
        <>
            <span role="button" tabindex="0" class={classes!("term", props.is_code.then_some("code"))}
                aria-expanded={is_open.to_string()} onclick={set.reform(move |_| !is_open)} onblur={set.reform(|_| false)}
                {onkeydown}>{&props.text}</span>
            if is_open { <span class="meaning card" role="note">{&props.meaning}</span> }
        </>
    }
}
