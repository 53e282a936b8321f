//! Small helpers for components.

use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::rc::Rc;
use std::thread::LocalKey;

use gloo_events::{EventListener, EventListenerOptions};
use wasm_bindgen::prelude::*;
use web_sys::{Element, IntersectionObserver, IntersectionObserverEntry};
use yew::prelude::*;

use crate::browser::window;

/// A large value as a property: equal only to its own clones, so that comparing costs nothing.
pub struct Shared<T>(Rc<T>);

impl<T> Shared<T> {
    pub fn new(value: T) -> Self {
        Self(Rc::new(value))
    }
}

impl<T> From<Rc<T>> for Shared<T> {
    fn from(value: Rc<T>) -> Self {
        Self(value)
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> html::ImplicitClone for Shared<T> {}

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// An element id of this component's own.
#[hook]
pub fn use_id() -> AttrValue {
    thread_local!(static LAST: Cell<u32> = const { Cell::new(0) });
    (*use_memo((), |()| AttrValue::from(format!("id-{}", LAST.replace(LAST.get() + 1))))).clone()
}

/// Calls the latest `handle` for each such event on the window, while the component is shown.
#[hook]
pub fn use_listener<E: JsCast + 'static>(name: &'static str, handle: Callback<E>) {
    let latest = use_mut_ref(Callback::noop);
    *latest.borrow_mut() = handle;
    use_effect_with((), move |()| {
        let options = EventListenerOptions::enable_prevent_default();
        let listener = EventListener::new_with_options(&window(), name, options, move |event| {
            let handle = latest.borrow().clone();
            handle.emit(event.clone().unchecked_into());
        });
        move || drop(listener)
    });
}

/// Whether any of an element is on the screen.
#[hook]
pub fn use_is_in_view(element: &NodeRef) -> bool {
    let is_in_view = use_state_eq(|| false);
    let setter = is_in_view.setter();
    use_effect_with(element.clone(), move |element| {
        let on_change = Closure::<dyn Fn(_)>::new(move |entries: Vec<IntersectionObserverEntry>| {
            setter.set(entries.last().is_some_and(IntersectionObserverEntry::is_intersecting));
        });
        let observer = IntersectionObserver::new(on_change.as_ref().unchecked_ref()).ok();
        observer.iter().zip(element.cast::<Element>()).for_each(|(observer, element)| observer.observe(&element));
        move || {
            if let Some(observer) = observer {
                observer.disconnect();
                // What it has queued would still be delivered, to a closure that is gone.
                observer.take_records();
            }
            drop(on_change);
        }
    });
    *is_in_view
}

/// State that outlives its view, for as long as the page is open.
#[hook]
pub fn use_remembered<T: Clone + 'static>(memory: &'static LocalKey<RefCell<T>>) -> (T, Callback<T>) {
    let update = use_force_update();
    let set = move |value| {
        memory.set(value);
        update.force_update();
    };
    (memory.with_borrow(T::clone), set.into())
}
