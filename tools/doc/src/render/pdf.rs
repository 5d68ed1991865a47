//! Has the `typst` program set the document. It gets the model as data, so no text can become markup.

use std::process::{Command, Stdio};
use std::{fs, io};

use kcore::Diagnostic;

use crate::Document;

const TEMPLATES: [(&str, &str); 4] = [
    ("main.typ", include_str!("../../assets/pdf/main.typ")),
    ("text.typ", include_str!("../../assets/pdf/text.typ")),
    ("formal.typ", include_str!("../../assets/pdf/formal.typ")),
    ("math.typ", include_str!("../../assets/pdf/math.typ")),
];

pub fn typeset(document: &Document) -> Result<Vec<u8>, Diagnostic> {
    let failure = |error: io::Error| Diagnostic::error(format!("cannot make the PDF: {error}"));
    let folder = tempfile::tempdir().map_err(failure)?;
    let model = serde_json::to_vec(document).map_err(|error| failure(error.into()))?;
    let templates = TEMPLATES.map(|(name, text)| (name, text.as_bytes()));
    let images = document.images.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice()));
    for (name, bytes) in templates.into_iter().chain(images).chain([("document.json", &model[..])]) {
        fs::write(folder.path().join(name), bytes).map_err(failure)?;
    }

    let mut typst = Command::new("typst");
    typst
        .args(["compile", "--root", ".", "main.typ", "main.pdf"])
        .current_dir(folder.path())
        .stdin(Stdio::null());
    let output = typst.output().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => Diagnostic::error("a PDF needs the program `typst`, which is not on the PATH")
            .note("install it with `cargo install --locked typst-cli` or `conda install -c conda-forge typst`, or see https://typst.app"),
        _ => failure(error),
    })?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(Diagnostic::error("`typst` could not make the PDF").note(said.trim_end()));
    }
    fs::read(folder.path().join("main.pdf")).map_err(failure)
}
