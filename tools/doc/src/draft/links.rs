//! Works out where the links and images of the prose lead, and warns of those that lead nowhere.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use kcore::{Diagnostic, FileId, Span, Table};
use percent_encoding::percent_decode_str;

use super::Writer;
use super::order::{Plan, Subject};
use crate::model::{Destination, Division, Inline, Kind, LinkId, Page, PageId, TargetId};
use crate::render::media_type;

const IMAGE_SIZE_LIMIT: u64 = 16 << 20;

/// A link into a page that may not have been written yet.
pub struct Link {
    file: FileId,
    anchor: String,
    span: Span,
}

/// The path and the anchor of a relative address.
pub fn split_address(address: &str) -> (String, String) {
    let (path, anchor) = address.split_once('#').unwrap_or((address, ""));
    let decode = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
    (decode(path.split('?').next().unwrap_or_default()), decode(anchor))
}

fn scheme(address: &str) -> Option<String> {
    let (scheme, _) = address.split_once(':').filter(|(scheme, _)| !scheme.contains(['/', '#', '?']))?;
    Some(scheme.to_ascii_lowercase())
}

impl Writer<'_> {
    /// Code in the prose, which is a link if it can mean only one declaration.
    pub(super) fn mention(&self, code: &str) -> Inline {
        let is_at_home = self.catalogue.divisions[self.page] == Division::Standard;
        // The standard modules have everyday words and signs, such as `size` and `true`.
        let is_distinctive = |&target: &TargetId| match self.catalogue.targets[target].kind {
            Kind::Symbol if self.catalogue.is_standard(target) => {
                is_at_home || code.contains(char::is_uppercase)
            }
            Kind::Rule | Kind::Claim => !self.catalogue.is_standard(target),
            _ => true,
        };
        let content = Inline::Code(code.to_owned());
        match self.nearest(code).into_iter().filter(is_distinctive).exactly_one() {
            Ok(target) => Inline::Link { to: Destination::Target(target), content: vec![content] },
            Err(_) => content,
        }
    }

    /// What has this name: on this page, or else outside the standard modules, or else anywhere. A rule
    /// gives way to anything else.
    fn nearest(&self, name: &str) -> Vec<TargetId> {
        let distance = |&id: &TargetId| {
            let target = &self.catalogue.targets[id];
            (
                self.catalogue.is_standard(id),
                matches!(target.kind, Kind::Rule | Kind::Claim),
                target.page != self.page,
            )
        };
        self.catalogue.named(name).iter().copied().min_set_by_key(distance)
    }

    pub(super) fn declaration_link(&mut self, name: &str, span: Span) -> Option<Destination> {
        let target = self.nearest(name).first().copied();
        if target.is_none() {
            let alike = self.catalogue.all_names().filter(|other| other.eq_ignore_ascii_case(name)).min();
            let hint = alike
                .map_or("expected a sort, symbol, `<cell>`, module or label".to_owned(), |other| {
                    format!("did you mean `{other}`?")
                });
            self.diagnostics.push(
                Diagnostic::warning(format!("broken link: nothing is called `{name}`")).label(span, hint),
            );
        }
        target.map(Destination::Target)
    }

    pub(super) fn footnote(&mut self, label: &str, span: Span) -> Inline {
        let anchor = super::catalogue::safe_anchor(&format!("note-{label}"));
        Inline::Note(self.links.push(Link { file: self.file, anchor, span }))
    }

    /// A file that exists but has no page is not linked to, since the document must stand alone.
    pub(super) fn link(&mut self, address: &str, span: Span) -> Option<Destination> {
        if let Some(scheme) = scheme(address) {
            if ["http", "https", "mailto"].contains(&&*scheme) {
                return Some(Destination::Web(address.to_owned()));
            }
            let warning = Diagnostic::warning(format!("a link cannot start with `{scheme}:`"));
            self.diagnostics
                .push(warning.label(span, "expected `https:`, `http:`, `mailto:` or a relative path"));
            return None;
        }
        let ((path, anchor), here) = (split_address(address), &self.corpus.files[self.file]);
        let file = if path.is_empty() { Some(self.file) } else { self.corpus.file_at(&here.beside(&path)) };
        if file.is_none() && here.path.is_some() && !here.beside(&path).exists() {
            self.diagnostics
                .push(Diagnostic::warning(format!("broken link: there is no file `{path}`")).at(span));
        }
        Some(Destination::Link(self.links.push(Link { file: file?, anchor, span })))
    }

    pub(super) fn resolve_links(
        &mut self,
        plans: &Table<PageId, Plan>,
        pages: &Table<PageId, Page>,
    ) -> Table<LinkId, Option<TargetId>> {
        let resolve = |Link { file, anchor, span }: &Link| {
            let (page, _) = plans.iter().find(|(_, plan)| plan.subject == Subject::File(*file))?;
            let anchored = |anchor: &str| self.catalogue.anchored(page, anchor);
            let target = anchored(anchor).or_else(|| anchored(&anchor.to_lowercase()));
            let target = if anchor.is_empty() { Some(pages[page].target) } else { target };
            if target.is_none() {
                let name = self.corpus.files[*file].address.file_name().unwrap_or_default().display();
                let message = format!("broken link: `{name}` has no heading or anchor `#{anchor}`");
                self.diagnostics.push(Diagnostic::warning(message).at(*span));
            }
            target
        };
        self.links.values().map(resolve).collect()
    }

    /// An image on the web becomes a link, since the document needs no network.
    pub(super) fn image(&mut self, address: &str, description: String, span: Span) -> Inline {
        if scheme(address).is_some() {
            let text = Inline::Text(if description.is_empty() { address.to_owned() } else { description });
            return match self.link(address, span) {
                Some(to) => Inline::Link { to, content: vec![text] },
                None => text,
            };
        }
        let path = self.corpus.files[self.file].beside(&split_address(address).0);
        self.image_paths.push(path.clone());
        match self.read_image(&path) {
            Ok((extension, bytes)) => {
                let file = format!("image-{}.{extension}", &blake3::hash(&bytes).to_hex()[..16]);
                self.images.insert(file.clone(), bytes);
                Inline::Image { file, description }
            }
            Err(reason) => {
                self.diagnostics
                    .push(Diagnostic::warning(format!("cannot show `{address}`")).label(span, reason));
                Inline::Text(description)
            }
        }
    }

    /// A definition may be a stranger's, so it cannot have just any file copied into the document.
    fn read_image(&self, path: &Path) -> Result<(&'static str, Vec<u8>), String> {
        let path = path.canonicalize().map_err(|error| error.to_string())?;
        let files = self.corpus.files.values().filter(|file| file.path.is_some());
        let folders = files.filter_map(|file| file.address.parent()?.canonicalize().ok());
        if !folders.into_iter().any(|folder: PathBuf| path.starts_with(folder)) {
            return Err("it is outside the folders of the definition".to_owned());
        }
        if !path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() <= IMAGE_SIZE_LIMIT) {
            return Err(format!("expected a file of at most {} MiB", IMAGE_SIZE_LIMIT >> 20));
        }
        let bytes = fs::read(&path).map_err(|error| error.to_string())?;
        // A picture's name often gives the wrong format, which a browser forgives and a typesetter does not.
        let extension = match bytes[..] {
            [0x89, b'P', b'N', b'G', ..] => "png",
            [0xff, 0xd8, 0xff, ..] => "jpg",
            [b'G', b'I', b'F', b'8', ..] => "gif",
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "webp",
            _ if media_type(&path) == Some("image/svg+xml") => "svg",
            _ => return Err("expected a PNG, JPEG, GIF, WebP or SVG file".to_owned()),
        };
        Ok((extension, bytes))
    }
}
