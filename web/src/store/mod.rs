//! The scenario that the visitor is working on.

use yew::prelude::*;

#[component]
pub fn StoreProvider(props: &html::ChildrenProps) -> Html {
    props.children.clone()
}
