//! Long work in short slices, so that a page stays responsive and can drop what is no longer wanted.
//!
//! The work is written as ordinary `async` code whose only await point is the pause between two slices of a run.
//! Nothing waits for anything, so the executor is a bare poll.

use std::cell::Cell;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

/// Work that is done a slice at a time. Dropping it cancels it.
pub struct Job<T> {
    work: Pin<Box<dyn Future<Output = T>>>,
    progress: Progress,
}

impl<T> Job<T> {
    /// Wraps work that awaits nothing but this crate's runs.
    pub fn start<F: Future<Output = T> + 'static>(work: impl FnOnce(Progress) -> F) -> Self {
        let progress = Progress::default();
        Self { work: Box::pin(work(progress.clone())), progress }
    }

    /// Does one slice, and gives the result after the last. It must not be called again after that.
    pub fn advance(&mut self) -> Option<T> {
        match self.work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => Some(result),
            Poll::Pending => None,
        }
    }

    /// How much is done, from 0 to 1.
    pub fn progress(&self) -> f64 {
        self.progress.done.get()
    }

    /// The same work, with its result changed.
    pub fn map<U>(self, change: impl FnOnce(T) -> U + 'static) -> Job<U>
    where
        T: 'static,
    {
        Job { work: Box::pin(async { change(self.work.await) }), progress: self.progress }
    }

    /// Does all that is left.
    pub fn finish(self) -> T {
        finish(self.work)
    }
}

/// Does at once what could have been a [`Job`].
pub fn finish<T>(work: impl Future<Output = T>) -> T {
    let mut work = std::pin::pin!(work);
    loop {
        if let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return result;
        }
    }
}

/// Where a piece of work reports how far it is.
#[derive(Clone, Debug)]
pub struct Progress {
    done: Rc<Cell<f64>>,
    start: f64,
    width: f64,
}

impl Default for Progress {
    fn default() -> Self {
        Self { done: Rc::default(), start: 0.0, width: 1.0 }
    }
}

impl Progress {
    /// The `index`th of `count` equal pieces of this one.
    pub fn piece(&self, index: usize, count: usize) -> Self {
        let width = self.width / count.max(index + 1) as f64;
        Self { done: Rc::clone(&self.done), start: self.start + width * index as f64, width }
    }

    /// Reports this fraction of the piece as done.
    #[doc(hidden)]
    pub fn set(&self, fraction: f64) {
        self.done.set(self.done.get().max(self.start + self.width * fraction.min(1.0)));
    }
}

/// Ends a slice.
pub(crate) fn pause() -> impl Future<Output = ()> {
    let mut paused = false;
    std::future::poll_fn(move |_| if std::mem::replace(&mut paused, true) { Poll::Ready(()) } else { Poll::Pending })
}
