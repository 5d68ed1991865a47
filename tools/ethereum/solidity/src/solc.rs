//! Compiles source files with solc, through standard JSON.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use kcore::Diagnostic;
use regex::Regex;
use serde_json::{Value, json};

use crate::json::unreadable;
use crate::project::Project;

/// Comments and strings are matched too, so that what they hold is passed over.
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"//.*|/\*(?s:.*?)\*/|"(?:[^"\\\n]|\\.)*"|\bimport\b[^;"']*["']([^"']+)["']"#)
        .expect("the pattern is well formed")
});

pub struct Solc {
    /// A name is looked for on the `PATH`.
    pub program: PathBuf,
    pub fork: Option<String>,
    pub optimizer_runs: Option<u64>,
    pub via_ir: bool,
    /// The start of an import, with the folder that it stands for.
    pub packages: Vec<(String, PathBuf)>,
}

#[derive(Default)]
struct Inputs {
    texts: BTreeMap<PathBuf, String>,
    /// The file of each import that is not relative.
    remappings: BTreeMap<String, PathBuf>,
}

impl Default for Solc {
    fn default() -> Solc {
        Solc { program: "solc".into(), fork: None, optimizer_runs: None, via_ir: false, packages: Vec::new() }
    }
}

impl Solc {
    /// An import that is neither relative nor of a package is looked for in `root`, and in its `node_modules`.
    pub fn compile(&self, root: &Path, files: &[PathBuf]) -> Result<Project, Diagnostic> {
        self.build(&self.request(root, files)?)
    }

    /// The standard JSON that asks for these files, with all that they import.
    pub fn request(&self, root: &Path, files: &[PathBuf]) -> Result<Value, Diagnostic> {
        Ok(self.input(&self.gather(root, files)?))
    }

    pub fn build(&self, input: &Value) -> Result<Project, Diagnostic> {
        let mut output = self.answer(input)?;
        crate::old_layout::complete(&mut output);
        let text = json!({ "input": input, "output": output }).to_string();
        let failed = |error| Diagnostic::error(format!("cannot keep the compiler's output: {error}"));
        let record = tempfile::NamedTempFile::new().map_err(failed)?;
        fs::write(record.path(), text).map_err(failed)?;
        Project::standard_json(record.path())
    }

    /// The compiler's output, if that has no error.
    pub fn answer(&self, input: &Value) -> Result<Value, Diagnostic> {
        let program = self.program.display();
        let failed = |error: std::io::Error| {
            Diagnostic::error(format!("cannot run `{program}`: {error}"))
                .note("put it on the PATH, or name a compiler with --solc")
        };
        let record = tempfile::NamedTempFile::new().map_err(failed)?;
        fs::write(record.path(), input.to_string()).map_err(failed)?;
        let request = File::open(record.path()).map_err(failed)?;
        let answer =
            Command::new(&self.program).arg("--standard-json").stdin(request).output().map_err(failed)?;
        let output: Value = serde_json::from_slice(&answer.stdout).map_err(|_| {
            Diagnostic::error(format!("`{program}` gave no JSON"))
                .note(String::from_utf8_lossy(&answer.stderr).trim_end())
        })?;
        if let Some(error) =
            output["errors"].as_array().into_iter().flatten().find(|it| it["severity"] == "error")
        {
            let message = error["formattedMessage"].as_str().unwrap_or_default().trim_end();
            return Err(Diagnostic::error("the contracts do not compile").note(message));
        }
        Ok(output)
    }

    fn gather(&self, root: &Path, files: &[PathBuf]) -> Result<Inputs, Diagnostic> {
        let found = |file: &Path| file.canonicalize().map_err(|error| unreadable(file, error));
        let (mut inputs, mut waiting) =
            (Inputs::default(), files.iter().map(|it| found(it)).collect::<Result<Vec<_>, _>>()?);
        while let Some(file) = waiting.pop() {
            if inputs.texts.contains_key(&file) {
                continue;
            }
            let text = fs::read_to_string(&file).map_err(|error| unreadable(&file, error))?;
            for import in IMPORT.captures_iter(&text).filter_map(|found| Some(found.get(1)?.as_str())) {
                if import.starts_with('.') {
                    waiting.push(found(&file.with_file_name(import))?);
                } else {
                    let file = found(&self.locate(root, import))?;
                    inputs.remappings.insert(import.to_owned(), file.clone());
                    waiting.push(file);
                }
            }
            inputs.texts.insert(file, text.trim_start_matches('\u{feff}').to_owned());
        }
        Ok(inputs)
    }

    fn locate(&self, root: &Path, import: &str) -> PathBuf {
        let packaged =
            self.packages.iter().filter_map(|(prefix, folder)| Some((import.strip_prefix(prefix)?, folder)));
        match packaged.min_by_key(|(rest, _)| rest.len()) {
            Some((rest, folder)) => folder.join(rest.trim_start_matches('/')),
            None if root.join(import).is_file() => root.join(import),
            None => root.join("node_modules").join(import),
        }
    }

    /// Files are named from the folder that holds them all.
    fn input(&self, Inputs { texts, remappings }: &Inputs) -> Value {
        let mut folders = texts.keys().take(1).flat_map(|file| file.ancestors().skip(1));
        let base =
            folders.find(|folder| texts.keys().all(|file| file.starts_with(folder))).unwrap_or(Path::new(""));
        let name = |file: &Path| file.strip_prefix(base).unwrap_or(file).display().to_string();
        let sources: BTreeMap<_, _> =
            texts.iter().map(|(file, text)| (name(file), json!({ "content": text }))).collect();
        let outputs = [
            "abi",
            "metadata",
            "storageLayout",
            "transientStorageLayout",
            "evm.bytecode",
            "evm.deployedBytecode",
        ];
        let mut settings = json!({
            "remappings": remappings.iter().map(|(import, file)| format!("{import}={}", name(file))).collect::<Vec<_>>(),
            "optimizer": { "enabled": self.optimizer_runs.is_some(), "runs": self.optimizer_runs.unwrap_or(200) },
            "outputSelection": { "*": { "*": outputs, "": ["ast"] } },
        });
        if let Some(fork) = &self.fork {
            settings["evmVersion"] = json!(fork);
        }
        if self.via_ir {
            settings["viaIR"] = json!(true);
        }
        json!({ "language": "Solidity", "sources": sources, "settings": settings })
    }
}
