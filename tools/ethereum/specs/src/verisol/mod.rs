//! Annotations in Solidity, with the names that VeriSol gives them.
//!
//! The sources are compiled twice. The first time gives their syntax trees, in which the annotations are found. Each
//! then gives way to *marks*, instructions without effect that hand local variables to a handler, and the second time
//! gives the code. What an annotation says becomes a formula of the shared form, and is never compiled.

mod annotations;
mod expressions;
mod handlers;
mod locals;
mod marks;
mod tree;

use std::path::Path;

use kcore::{Diagnostic, SourceFile, Sources};
use kite_solidity::{Project, Solc};
use serde_json::json;

use self::annotations::Annotations;
use self::tree::Tree;
use crate::form::{Monitor, Scene};

type Checked<T> = Result<T, Diagnostic>;

/// The project whose code has the marks, the name of the contract, and its monitors. The second one also guesses.
pub fn read(
    solc: &Solc,
    (root, file): (&Path, &Path),
    contract: Option<&str>,
    sources: &mut Sources,
) -> Checked<(Project, String, [Monitor; 2])> {
    let mut request = solc.request(root, &[file.to_owned()])?;
    let mut for_trees = request.clone();
    for_trees["settings"]["outputSelection"] = json!({ "*": { "": ["ast"] } });
    let answer = solc.answer(&for_trees)?;
    let units = request["sources"].as_object().into_iter().flatten().map(|(name, source)| {
        let text = source["content"].as_str().unwrap_or_default().into();
        (sources.push(SourceFile { name: name.clone(), text }), &answer["sources"][name]["ast"])
    });
    let tree = Tree::new(units.collect(), sources, file, contract)?;
    let annotations = Annotations::find(&tree)?;
    for (file, text) in marks::rewritten(&tree, &annotations) {
        request["sources"][&sources[file].name]["content"] = text.into();
    }
    let marked =
        |error: Diagnostic| error.note("that is after marks have taken the place of the annotations");
    let project = solc.build(&request).map_err(marked)?;
    let name = format!("{}:{}", sources[tree.main.file].name, tree.main.name());
    let scene = Scene::new(&project, std::slice::from_ref(&name))?;
    let [plain, guessing] =
        [false, true].map(|guesses| handlers::monitor(&tree, &annotations, &scene, guesses));
    let monitors = [plain?, guessing?];
    Ok((project, name, monitors))
}
