//! Notices when another program changes a model's files.
//!
//! It looks at the files' dates, which works on every file system and with every editor's way of saving.

use std::ops::BitOr;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use skep_kernel::Fingerprint;

const INTERVAL: Duration = Duration::from_millis(250);

/// Its thread ends once it is dropped.
#[derive(Default)]
pub struct Watcher(Arc<AtomicBool>);

struct File {
    path: PathBuf,
    read: Option<Fingerprint>,
    /// Its date and length when it was last compared.
    stamp: Option<Option<(SystemTime, u64)>>,
}

impl File {
    fn has_changed(&mut self) -> bool {
        let stamp = std::fs::metadata(&self.path).ok().and_then(|it| Some((it.modified().ok()?, it.len())));
        if self.stamp.replace(stamp) == Some(stamp) {
            return false;
        }
        let found = Fingerprint::of_file(&self.path).ok().flatten();
        std::mem::replace(&mut self.read, found) != found
    }
}

impl Watcher {
    /// Each file comes with what was read from it, if it was there.
    pub fn of_files(ctx: &egui::Context, files: impl IntoIterator<Item = (PathBuf, Option<Fingerprint>)>) -> Self {
        let mut files: Vec<_> = files.into_iter().map(|(path, read)| File { path, read, stamp: None }).collect();
        let (watcher, ctx) = (Self::default(), ctx.clone());
        let changed = Arc::downgrade(&watcher.0);
        std::thread::spawn(move || {
            while let Some(changed) = changed.upgrade() {
                if files.iter_mut().map(File::has_changed).fold(false, BitOr::bitor) {
                    changed.store(true, Ordering::Relaxed);
                    ctx.request_repaint();
                }
                drop(changed);
                std::thread::sleep(INTERVAL);
            }
        });
        watcher
    }

    pub fn take_change(&self) -> bool {
        self.0.swap(false, Ordering::Relaxed)
    }
}
