//! Renders a document to files.

mod html;
mod markdown;
mod markup;
mod pdf;

use std::collections::BTreeMap;
use std::path::Path;

use kcore::Diagnostic;

use crate::model::{Document, PageId, TargetId};

/// The content of each file of one folder, by its name.
pub type Files = BTreeMap<String, Vec<u8>>;

/// What a document can be rendered as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A static site, which needs no network.
    Html,
    /// Pages in GitHub's dialect.
    Markdown,
    /// One file, which the `typst` program sets.
    Pdf,
}

impl Format {
    /// The name of the file that a reader opens.
    pub fn entry(self) -> &'static str {
        match self {
            Format::Html => "index.html",
            Format::Markdown => "index.md",
            Format::Pdf => "specification.pdf",
        }
    }

    pub(crate) fn extension(self) -> &'static str {
        self.entry().rsplit('.').next().unwrap_or_default()
    }
}

impl Document {
    /// The same document always gives the same files.
    pub fn render(&self, format: Format) -> Result<Files, Diagnostic> {
        match format {
            Format::Html => Ok(html::site(self)),
            Format::Markdown => Ok(markdown::pages(self)),
            Format::Pdf => Ok(Files::from([(format.entry().to_owned(), pdf::typeset(self)?)])),
        }
    }

    /// The address of `target` as seen from a page, or from none.
    fn address(&self, target: TargetId, from: Option<PageId>, extension: &str) -> String {
        let (anchor, id) = (&self.targets[target].anchor, self.targets[target].page);
        let page = &self.pages[id];
        match (page.target == target, from == Some(id)) {
            (true, _) => format!("{}.{extension}", page.stem),
            (false, true) => format!("#{anchor}"),
            (false, false) => format!("{}.{extension}#{anchor}", page.stem),
        }
    }
}

pub fn media_type(path: &Path) -> Option<&'static str> {
    Some(match path.extension()?.to_ascii_lowercase().to_str()? {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "gif" => "image/gif",
        "webp" => "image/webp",
        "svg" => "image/svg+xml",
        _ => return None,
    })
}
