//! The images that a drawing refers to.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use base64::prelude::{BASE64_STANDARD, Engine};
use imagesize::ImageType;
use rustc_hash::FxHashMap;
use skep_syntax::{FileId, Source};

use super::{Audience, Document};
use crate::SharedFiles;

const EXTENSIONS: [&str; 6] = ["png", "jpg", "jpeg", "gif", "webp", "svg"];
const MAX_PIXELS: usize = 64 << 20;

#[derive(Clone)]
struct Image {
    uri: Arc<str>,
    size: Option<(usize, usize)>,
}

type Cache = FxHashMap<String, Result<Image, String>>;

pub struct Images {
    files: SharedFiles,
    folder: PathBuf,
    cache: Mutex<Cache>,
}

/// A path relative to `folder`, unless it names something on a network.
pub fn local_path(folder: &Path, name: &str) -> Result<PathBuf, String> {
    let name = name.replace('\\', "/");
    if name.starts_with("//") || name.contains("://") {
        return Err(format!("`{name}` is not a local file, and nothing is fetched"));
    }
    Ok(folder.join(name))
}

impl Images {
    pub fn new(files: SharedFiles, folder: &Path) -> Self {
        Self { files, folder: folder.to_owned(), cache: Mutex::default() }
    }

    /// The image as a `data:` URI.
    pub fn embed(&self, href: &str) -> Result<Arc<str>, String> {
        if href.starts_with("data:image/") { Ok(href.into()) } else { self.image(href).map(|image| image.uri) }
    }

    pub fn size(&self, href: &str) -> Option<(usize, usize)> {
        self.image(href).ok()?.size
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn image(&self, href: &str) -> Result<Image, String> {
        let known = self.cache().get(href).cloned();
        known.unwrap_or_else(|| {
            let image = self.read(href);
            self.cache().insert(href.to_owned(), image.clone());
            image
        })
    }

    fn path(&self, href: &str) -> Result<PathBuf, String> {
        let path = local_path(&self.folder, &href.trim().replace("%20", " "))?;
        let is_image = path.extension().is_some_and(|it| EXTENSIONS.iter().any(|known| it.eq_ignore_ascii_case(known)));
        if is_image { Ok(path) } else { Err(format!("`{href}` is not an image file, so it is not read")) }
    }

    fn read(&self, href: &str) -> Result<Image, String> {
        let path = self.path(href)?;
        let bytes = self.files.read(&path).map_err(|error| format!("cannot read the image `{href}`: {error}"))?;
        let size = imagesize::blob_size(&bytes).ok().map(|size| (size.width, size.height));
        if size.is_some_and(|(width, height)| width.saturating_mul(height) > MAX_PIXELS) {
            return Err(format!("the image `{href}` has more than {} million pixels", MAX_PIXELS >> 20));
        }
        let (format, bytes) = match imagesize::image_type(&bytes) {
            Ok(ImageType::Png) => ("png", bytes),
            Ok(ImageType::Jpeg) => ("jpeg", bytes),
            Ok(ImageType::Gif) => ("gif", bytes),
            Ok(ImageType::Webp) => ("webp", bytes),
            _ => match Document::parse(FileId::default(), &Source::decode(path, &bytes).text) {
                Ok((drawing, _)) => ("svg+xml", drawing.write(None, Audience::Browser).into_bytes()),
                Err(_) => return Err(format!("`{href}` is not a PNG, JPEG, GIF, WebP or SVG image")),
            },
        };
        Ok(Image { uri: format!("data:image/{format};base64,{}", BASE64_STANDARD.encode(bytes)).into(), size })
    }
}
