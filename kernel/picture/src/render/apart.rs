//! resvg cannot be interrupted. So it works on other threads, and an interrupted caller leaves them to finish alone.

use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use itertools::Itertools;
use skep_value::Control;

const PATIENCE: Duration = Duration::from_millis(20);
/// resvg recurses into groups and references.
const STACK: usize = 64 << 20;

/// Runs the jobs side by side, and gives their results in order.
pub fn apart<T: Send + 'static, F: FnOnce() -> T + Send + 'static>(
    jobs: impl IntoIterator<Item = F>,
) -> Result<Vec<T>, String> {
    let start = |job: F| {
        let (sender, result) = channel();
        let work = move || _ = sender.send(job());
        std::thread::Builder::new().stack_size(STACK).spawn(work).map(|_| result).map_err(|error| error.to_string())
    };
    let results: Vec<_> = jobs.into_iter().map(start).try_collect()?;
    let wait = |result: &Receiver<T>| loop {
        match result.recv_timeout(PATIENCE) {
            Ok(value) => return Ok(value),
            Err(RecvTimeoutError::Timeout) => Control::checkpoint().map_err(|fault| fault.to_string())?,
            Err(RecvTimeoutError::Disconnected) => return Err("the renderer failed on this drawing".to_owned()),
        }
    };
    results.iter().map(wait).collect()
}
