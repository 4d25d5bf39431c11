//! Freeing millions of states or values takes longer than a frame, or than a job that was told to stop may go on.

use std::ops::{Deref, DerefMut};
use std::sync::LazyLock;
use std::sync::mpsc::{Sender, channel};

static DROPPER: LazyLock<Sender<Box<dyn Send>>> = LazyLock::new(|| {
    let (sender, values) = channel();
    _ = std::thread::Builder::new().spawn(|| skep_syntax::with_deep_stack(|| values.into_iter().for_each(drop)));
    sender
});

/// A value that is dropped on another thread.
#[derive(Debug)]
pub struct Bulky<T: Send + 'static>(Option<T>);

impl<T: Send> From<T> for Bulky<T> {
    fn from(value: T) -> Self {
        Self(Some(value))
    }
}

impl<T: Send + Default> Default for Bulky<T> {
    fn default() -> Self {
        T::default().into()
    }
}

impl<T: Send> Deref for Bulky<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect("it is there until it is dropped")
    }
}

impl<T: Send> DerefMut for Bulky<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_mut().expect("it is there until it is dropped")
    }
}

impl<T: Send> Drop for Bulky<T> {
    fn drop(&mut self) {
        // If that thread could not start, the value is dropped here.
        _ = DROPPER.send(Box::new(self.0.take()));
    }
}
