//! A panic fails one job, not the program.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// The error is for the user.
pub fn caught<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
        format!("Internal error: {}", text.unwrap_or("no message"))
    })
}
