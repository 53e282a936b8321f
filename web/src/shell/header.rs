//! The navigation, and the switches that apply to every view.

use yew::prelude::*;

use crate::browser::{mark_root, prefers_dark};
use crate::lazy;
use crate::route::{View, use_route};
use crate::shortcuts::shortcut;
use crate::storage::Area;
use crate::ui::{Button, Icon, use_listener};

const THEMES: [&str; 3] = ["system", "light", "dark"];

#[component]
pub fn Header() -> Html {
    let route = use_route();
    let (presenting, helping) = (use_state(|| false), use_state(|| false));
    let theme = use_state(|| {
        let kept = Area::Browser.load("theme");
        THEMES.iter().position(|&theme| Some(theme) == kept.as_deref()).unwrap_or(0)
    });
    use_effect_with(*theme, |&theme| mark_root("data-theme", Some(THEMES[theme])));
    use_effect_with(*presenting, |presenting| mark_root("data-presenting", presenting.then_some("")));

    let present = use_callback(presenting.clone(), |(), presenting| presenting.set(!**presenting));
    let help = use_callback(helping.setter(), |open, helping| helping.set(open));
    let next_theme = use_callback(theme.clone(), |(), theme| {
        // Away from the system's own first, so that the first press always shows.
        let next = (**theme + if prefers_dark() { 1 } else { 2 }) % THEMES.len();
        Area::Browser.save("theme", THEMES[next]);
        theme.set(next);
    });
    let on_key =
        use_callback((present.clone(), help.clone()), |event: KeyboardEvent, (present, help)| {
            match shortcut(&event).as_deref() {
                Some("f") => present.emit(()),
                Some("?") => help.emit(true),
                _ => {}
            }
        });
    use_listener("keydown", on_key);

    let look = "quiet square";
    html! {
        <header class="header">
            <a class="brand" href="#playground">
                <svg viewBox="0 0 24 24" aria-hidden="true"><path d="M2 5h20" /><path d="M2 10c6 0 4 10 20 10" /></svg>
                {"pghorizon"}
            </a>
            <nav aria-label="Views">
                for view in View::ALL {
                    <a href={view.href()} aria-current={(view == route.view).then_some("page")}>{view.title()}</a>
                }
            </nav>
            <div class="header-tools">
                <Button label="Present in large type" icon={Icon::PRESENT} {look} pressed={*presenting} onclick={present} />
                <Button label={format!("Theme: {}", THEMES[*theme])} icon={Icon::THEME} {look} onclick={next_theme} />
                <Button label="Keyboard shortcuts" icon={Icon::HELP} {look} onclick={help.reform(|()| true)} />
            </div>
            if *helping { {lazy::show("shortcuts", move || lazy::shortcuts(help.reform(|()| false)))} }
        </header>
    }
}
