//! Line icons on a grid of 16.

use yew::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub struct Icon(&'static str);

impl Icon {
    pub const BACK: Self = Self("M10 3 5 8l5 5");
    pub const CHECK: Self = Self("m3 8.5 3.5 3.5L13 4.5");
    pub const CLOSE: Self = Self("m4 4 8 8m0-8-8 8");
    pub const COPY: Self = Self("M5.5 5.5h8v8h-8zM2.5 10.5v-8h8");
    pub const FOLDER: Self = Self("M2 3.5h4.5L8 5.5h6v7H2z");
    pub const FORWARD: Self = Self("m6 3 5 5-5 5");
    pub const GRID: Self = Self("M2.5 2.5H7V7H2.5zM9 2.5h4.5V7H9zM2.5 9H7v4.5H2.5zM9 9h4.5v4.5H9z");
    pub const HELP: Self = Self("M5.5 5.5a2.5 2.5 0 1 1 3.8 2.1C8.4 8.2 8 8.7 8 10m0 3v.1");
    pub const IMAGE: Self = Self("M2 3h12v10H2zm0 8 4-4 3 3 2-1.5 3 2.5");
    pub const LINES: Self = Self("M2 4h3m2.5 0H14M2 8h3m2.5 0H14M2 12h3m2.5 0H14");
    pub const LINK: Self = Self("m6 10 4-4M7 4l1-1a3.5 3.5 0 0 1 5 5l-1 1M9 12l-1 1a3.5 3.5 0 0 1-5-5l1-1");
    pub const OPEN: Self = Self("M8 10V2.5M5 5.5l3-3 3 3M2.5 10v3.5h11V10");
    pub const PAUSE: Self = Self("M5.5 3v10m5-10v10");
    pub const PIN: Self = Self("M5 2h6M6 2v4L4 10h8l-2-4V2M8 10v4.5");
    pub const PLAY: Self = Self("M4.5 2.5v11l9-5.5z");
    pub const PLUS: Self = Self("M8 3v10M3 8h10");
    pub const PRESENT: Self = Self("M2 2.5h12v8H2zM8 10.5v3m-3 0h6");
    pub const REDO: Self = Self("m10.5 3 3 3-3 3m3-3H6a3.5 3.5 0 0 0 0 7h3");
    pub const RESTART: Self = Self("M3.5 3v10m9-10v10L6 8z");
    pub const SAVE: Self = Self("M8 2.5V10M5 7l3 3 3-3M2.5 10v3.5h11V10");
    pub const TABLE: Self = Self("M2 3h12v10H2zm0 3.5h12M2 9.7h12M6.5 3v10");
    pub const THEME: Self = Self("M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2v12m2-11v10m2-9v8");
    pub const TRASH: Self = Self("M2.5 4h11M6 4V2h4v2M4 4l.7 10h6.6L12 4");
    pub const UNDO: Self = Self("m5.5 3-3 3 3 3m-3-3H10a3.5 3.5 0 0 1 0 7H7");
    pub const ZOOM_IN: Self = Self("M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9m3.3 7.8L14 14M5 7h4M7 5v4");
    pub const ZOOM_OUT: Self = Self("M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9m3.3 7.8L14 14M5 7h4");

    pub fn html(self) -> Html {
        html! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={self.0} /></svg> }
    }
}
