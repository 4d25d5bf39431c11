//! The one way in which files are written.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// Afterwards the file holds all of `bytes` or what it held before. Symbolic links and permissions stay.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = match fs::metadata(path) {
        Ok(device) if !device.is_file() => return fs::write(path, bytes),
        // Renaming would replace even a file that may not be written.
        Ok(file) if file.permissions().readonly() || is_protected(path) => {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
        }
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
        found => found.ok(),
    };
    let path = link_target(std::path::absolute(path)?);
    let (folder, create) = (path.parent().unwrap_or(&path), |path: &Path| File::create_new(path));
    let mut copy = tempfile::Builder::new().prefix(".skep").make_in(folder, create).map_err(about_folder)?;
    if let Some(existing) = existing {
        keep_owner(copy.as_file(), &existing);
        copy.as_file().set_permissions(existing.permissions())?;
    }
    copy.as_file_mut().write_all(bytes)?;
    copy.as_file().sync_all()?;
    copy.persist(&path).map(drop).map_err(|failure| failure.error)
}

fn is_protected(path: &Path) -> bool {
    File::options().write(true).open(path).is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
}

/// Unlike `canonicalize`, this also follows a link to a file that is gone. The links must form no cycle.
fn link_target(mut path: PathBuf) -> PathBuf {
    while let Ok(target) = fs::read_link(&path) {
        path.pop();
        path.push(target);
    }
    path
}

/// The error names a temporary file, which means nothing to the user.
fn about_folder(error: io::Error) -> io::Error {
    match error.kind() {
        kind @ ErrorKind::NotFound => io::Error::new(kind, "its folder does not exist"),
        kind @ (ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem) => {
            io::Error::new(kind, "its folder is read-only")
        }
        kind => kind.into(),
    }
}

/// As far as the user may: only an administrator can give a file away.
#[cfg(unix)]
fn keep_owner(copy: &File, original: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let group = Some(original.gid());
    _ = fchown(copy, Some(original.uid()), group).or_else(|_| fchown(copy, None, group));
}

/// A new file takes the access rights of its folder.
#[cfg(not(unix))]
fn keep_owner(_: &File, _: &Metadata) {}
