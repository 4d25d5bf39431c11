//! The images that a drawing refers to.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use base64::prelude::{BASE64_STANDARD, Engine};
use data_url::DataUrl;
use imagesize::ImageType;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use skep_syntax::{FileId, Source};
use skep_value::Control;

use super::weight::BYTES_PER_ELEMENT;
use super::{Audience, Document};
use crate::{MAX_BYTES, SharedFiles};

const EXTENSIONS: [&str; 6] = ["png", "jpg", "jpeg", "gif", "webp", "svg"];
const MAX_PIXELS: usize = 64 << 20;
const PIXELS_PER_ELEMENT: usize = 4096;
/// An image is embedded once for each element that shows it. All together take at most this many bytes.
pub(super) const MAX_EMBEDDED: usize = 256 << 20;
/// Glue can make up a new image for every state.
const MOST_CACHED: usize = 4096;

#[derive(Clone)]
struct Image {
    uri: Arc<str>,
    size: Option<(usize, usize)>,
    weight: usize,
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
        self.image(href).map(|image| image.uri)
    }

    /// Why images of a drawing are left out.
    pub fn problems(&self, document: &Document) -> Vec<String> {
        let links = document.elements.iter().filter_map(|element| element.image());
        let (lengths, mut problems): (Vec<_>, Vec<_>) =
            links.map(|href| self.embed(href).map(|uri| uri.len())).partition_result();
        if lengths.iter().sum::<usize>() > MAX_EMBEDDED {
            problems.insert(0, format!("images past the first {} MiB are left out", MAX_EMBEDDED >> 20));
        }
        problems.into_iter().unique().collect()
    }

    /// See [`Document::weigh`].
    pub(super) fn weight(&self, href: &str) -> usize {
        self.image(href).map_or(0, |image| image.weight)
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
            let mut cache = self.cache();
            if cache.len() >= MOST_CACHED {
                cache.clear();
            }
            // An interrupted job may have failed where the next one will not.
            if Control::checkpoint().is_ok() {
                cache.insert(href.to_owned(), image.clone());
            }
            image
        })
    }

    fn path(&self, href: &str) -> Result<PathBuf, String> {
        let path = local_path(&self.folder, &href.trim().replace("%20", " "))?;
        let is_image = path.extension().is_some_and(|it| EXTENSIONS.iter().any(|known| it.eq_ignore_ascii_case(known)));
        if is_image { Ok(path) } else { Err(format!("`{href}` is not an image file, so it is not read")) }
    }

    fn read(&self, href: &str) -> Result<Image, String> {
        if let Ok(url) = DataUrl::process(href) {
            let bytes = url.decode_to_vec().map_err(|error| error.to_string());
            return bytes
                .and_then(|it| Image::new(it.0))
                .map_err(|why| format!("an embedded image is left out: {why}"));
        }
        let bytes = self.files.read(&self.path(href)?).map_err(|error| error.to_string());
        bytes.and_then(Image::new).map_err(|why| format!("cannot read the image `{href}`: {why}"))
    }
}

impl Image {
    fn new(bytes: Vec<u8>) -> Result<Self, String> {
        let size = imagesize::blob_size(&bytes).ok().map(|size| (size.width, size.height));
        let pixels = size.map_or(0, |(width, height)| width.saturating_mul(height));
        if bytes.len() > MAX_BYTES {
            return Err(format!("it is larger than {} MiB", MAX_BYTES >> 20));
        } else if pixels > MAX_PIXELS {
            return Err(format!("it has more than {} million pixels", MAX_PIXELS >> 20));
        }
        let mut weight = pixels / PIXELS_PER_ELEMENT + bytes.len() / BYTES_PER_ELEMENT;
        let (format, bytes) = match imagesize::image_type(&bytes) {
            Ok(ImageType::Png) => ("png", bytes),
            Ok(ImageType::Jpeg) => ("jpeg", bytes),
            Ok(ImageType::Gif) => ("gif", bytes),
            Ok(ImageType::Webp) => ("webp", bytes),
            _ => {
                let parsed = Document::parse(FileId::default(), &Source::decode("", &bytes).text);
                let (drawing, _) =
                    parsed.map_err(|why| format!("it is no PNG, JPEG, GIF or WebP, and as SVG, {why}"))?;
                weight += drawing.weigh(None)?;
                ("svg+xml", drawing.write(None, Audience::Browser).into_bytes())
            }
        };
        Ok(Self { uri: format!("data:image/{format};base64,{}", BASE64_STANDARD.encode(bytes)).into(), size, weight })
    }
}
