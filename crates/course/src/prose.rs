//! A lesson's text. It has a few marks of its own and knows no HTML: whatever is not one of them is plain text.

use std::sync::Arc;

use crate::glossary::{is_in_word, term_at};
use crate::{Measure, Scene, Term};

#[derive(Clone, Debug, Default)]
pub struct Prose(pub Vec<Paragraph>);

#[derive(Clone, Debug)]
pub struct Paragraph {
    /// Whether it began with `- `.
    pub is_item: bool,
    pub spans: Vec<Span>,
}

#[derive(Clone, Debug)]
pub enum Span {
    Text(String),
    /// `**text**`.
    Strong(String),
    /// In backquotes.
    Code(String),
    /// `[text](#fragment)`. It leads within the page, never out of it.
    Link {
        text: String,
        fragment: String,
    },
    /// `{path}`.
    Figure(Measure),
    /// The first use of a term of the glossary.
    Term {
        text: String,
        is_code: bool,
        term: Arc<Term>,
    },
}

impl Prose {
    /// With the cause of each mark that is faulty, and so is left as plain text.
    pub(crate) fn parse(text: &str, scene: &Scene, terms: &[Arc<Term>]) -> (Self, Vec<String>) {
        let mut reader = Reader { scene, terms, explained: Vec::new(), causes: Vec::new() };
        let mut paragraphs: Vec<(bool, String)> = Vec::new();
        let mut continues = false;
        for line in text.lines().map(str::trim) {
            match (line.strip_prefix("- "), paragraphs.last_mut()) {
                _ if line.is_empty() => {}
                (Some(item), _) => paragraphs.push((true, item.into())),
                (None, Some((_, last))) if continues => last.extend([" ", line]),
                (None, _) => paragraphs.push((false, line.into())),
            }
            continues = !line.is_empty();
        }
        let read = |(is_item, text): (bool, String)| Paragraph { is_item, spans: reader.spans(&text) };
        (Self(paragraphs.into_iter().map(read).collect()), reader.causes)
    }

    /// Each is one paragraph, or the items of one list.
    pub fn blocks(&self) -> impl Iterator<Item = &[Paragraph]> {
        self.0.chunk_by(|one, next| one.is_item && next.is_item)
    }

    pub fn figures(&self) -> impl Iterator<Item = &Measure> {
        let spans = self.0.iter().flat_map(|paragraph| &paragraph.spans);
        spans.filter_map(|span| if let Span::Figure(measure) = span { Some(measure) } else { None })
    }
}

struct Reader<'a> {
    scene: &'a Scene,
    terms: &'a [Arc<Term>],
    explained: Vec<Arc<Term>>,
    causes: Vec<String>,
}

impl Reader<'_> {
    fn spans(&mut self, mut rest: &str) -> Vec<Span> {
        let mut spans = Vec::new();
        while let Some(first) = rest.chars().next() {
            if let Ok(Some((span, after))) = self.mark(rest).map_err(|cause| self.causes.push(cause)) {
                spans.push(span);
                rest = after;
                continue;
            }
            // Whole words, so that a term is never found inside one.
            let word = rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()).max(first.len_utf8());
            let length = term_at(rest, self.terms).map_or(word, |(_, length)| length);
            let (text, after) = rest.split_at(length);
            match (self.term(text, false), spans.last_mut()) {
                (Some(term), _) => spans.push(term),
                (None, Some(Span::Text(last))) => last.push_str(text),
                (None, _) => spans.push(Span::Text(text.into())),
            }
            rest = after;
        }
        spans
    }

    /// The mark that `text` starts with, and what follows it.
    fn mark<'t>(&mut self, text: &'t str) -> Result<Option<(Span, &'t str)>, String> {
        let between = |open: &str, close: &str| text.strip_prefix(open)?.split_once(close);
        Ok(if let Some((code, after)) = between("`", "`") {
            Some((self.term(code, true).unwrap_or(Span::Code(code.into())), after))
        } else if let Some((strong, after)) = between("**", "**") {
            Some((Span::Strong(strong.into()), after))
        } else if text.starts_with('{') {
            let (path, after) = between("{", "}").ok_or("a `{` is never closed; put a plain brace in backquotes")?;
            Some((Span::Figure(Measure::parse(path, self.scene)?), after))
        } else if let Some((label, tail)) = between("[", "]")
            && let Some((target, after)) = tail.strip_prefix('(').and_then(|tail| tail.split_once(')'))
        {
            if !target.starts_with('#') {
                return Err(format!("the link [{label}] must lead within the page, so start it with #"));
            }
            Some((Span::Link { text: label.into(), fragment: target.into() }, after))
        } else {
            None
        })
    }

    fn term(&mut self, text: &str, is_code: bool) -> Option<Span> {
        let (term, length) = term_at(text, self.terms)?;
        (length == text.len() && !self.explained.contains(term)).then(|| {
            self.explained.push(term.clone());
            Span::Term { text: text.into(), is_code, term: term.clone() }
        })
    }
}
