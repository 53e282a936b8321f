//! A modal dialog, open for as long as it is rendered.

use web_sys::HtmlDialogElement;
use yew::prelude::*;

use super::{Button, Icon, use_listener};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub title: AttrValue,
    pub onclose: Callback<()>,
    #[prop_or_default]
    pub wide: bool,
    pub children: Html,
}

#[component]
pub fn Dialog(props: &Props) -> Html {
    let node = use_node_ref();
    use_effect_with(node.clone(), |node| drop(node.cast::<HtmlDialogElement>().map(|dialog| dialog.show_modal())));
    // The browser gives the focus back only to a dialog that it has closed itself.
    let close = use_callback(node.clone(), |(), node| node.cast().iter().for_each(HtmlDialogElement::close));
    use_listener("hashchange", close.reform(|_: Event| ()));
    let on_backdrop = {
        let (node, close) = (node.clone(), close.clone());
        move |event: MouseEvent| {
            if event.target_dyn_into() == node.get() {
                close.emit(());
            }
        }
    };
    html! {
        <dialog ref={node} class={classes!("dialog", props.wide.then_some("wide"))} aria-label={&props.title} onclose={props.onclose.reform(|_| ())}
            onmousedown={on_backdrop}>
            <div class="dialog-body stack">
                <div class="dialog-head">
                    <h2>{&props.title}</h2>
                    <Button label="Close" icon={Icon::CLOSE} look="quiet square" onclick={close} />
                </div>
                {props.children.clone()}
            </div>
        </dialog>
    }
}
