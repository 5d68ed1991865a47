//! The text of a `kite.toml`, and what can be wrong with it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use kcore::Diagnostic;
use serde::Deserialize;
use toml::{Spanned, Value};

use super::tables::{ClaimsTable, ProgramsTable};
use super::{Entry, Project, Setting, Subject, is_built_in, span};
use crate::{Backend, Options};

const VERSION: u32 = 1;

type Table = BTreeMap<Spanned<String>, Spanned<Value>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Manifest {
    version: Option<Spanned<u32>>,
    definition: Option<Spanned<PathBuf>>,
    main_module: Option<String>,
    syntax_module: Option<String>,
    top_cell: Option<String>,
    md_selector: Option<String>,
    include: Vec<Spanned<PathBuf>>,
    backend: Option<BackendName>,
    variables: Variables,
    programs: Vec<ProgramsTable>,
    claims: Vec<ClaimsTable>,
    check: Table,
    parse: Table,
    run: Table,
    search: Table,
    prove: Table,
    debug: Table,
    test: Table,
    doc: Table,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum BackendName {
    Llvm,
    Symbolic,
}

/// The text of each configuration variable.
pub type Variables = BTreeMap<String, Text>;

#[derive(Clone, Deserialize)]
#[serde(try_from = "Value")]
pub struct Text(pub String);

impl TryFrom<Value> for Text {
    type Error = String;

    fn try_from(value: Value) -> Result<Text, String> {
        Ok(Text(match value {
            Value::String(text) => text,
            Value::Integer(number) => number.to_string(),
            Value::Float(number) => format!("{number:?}"),
            Value::Boolean(truth) => truth.to_string(),
            other => return Err(format!("expected a string or a number, not this {}", other.type_str())),
        }))
    }
}

pub fn texts(variables: &Variables) -> impl Iterator<Item = (String, String)> {
    variables.iter().map(|(name, text)| (name.trim_start_matches('$').to_owned(), text.0.clone()))
}

pub fn read(folder: &Path, text: &str) -> Result<Project, Vec<Diagnostic>> {
    let manifest: Manifest = toml::from_str(text).map_err(|error| {
        // The choices that follow an unknown name are too many for a headline.
        let choices = error.message().split_once(", expected one of ");
        let headline = choices.map_or(error.message(), |(headline, _)| headline);
        let error = Diagnostic::error(
            headline.replace("field `", "key `").replace("unknown variant", "unknown choice"),
        )
        .at(span(error.span().unwrap_or(0..0)));
        let notes = choices.iter().map(|(_, choices)| format!("expected one of {choices}")).collect();
        vec![Diagnostic { notes, ..error }]
    })?;
    let mut reader = Reader { folder, errors: Vec::new() };
    let project = reader.project(manifest);
    if reader.errors.is_empty() { Ok(project) } else { Err(reader.errors) }
}

struct Reader<'f> {
    folder: &'f Path,
    errors: Vec<Diagnostic>,
}

impl Reader<'_> {
    fn project(&mut self, manifest: Manifest) -> Project {
        let Manifest { check, parse, run, search, prove, debug, test, doc, mut programs, mut claims, .. } =
            manifest;
        if let Some(version) = manifest.version.filter(|version| *version.get_ref() != VERSION) {
            let error = Diagnostic::error(format!("this Kite reads only version {VERSION} of `kite.toml`"));
            self.errors.push(error.at(span(version.span())));
        }
        let mut definition = manifest.definition;
        if definition.is_none() {
            let error = Diagnostic::error("this project names no definition").at(span(0..0));
            self.errors.push(error.note("add `definition = \"FILE\"`, above any table"));
        }
        let definitions = (programs.iter_mut().map(|table| &mut table.definition))
            .chain(claims.iter_mut().map(|table| &mut table.definition));
        for path in [&mut definition].into_iter().chain(definitions).flatten() {
            if !is_built_in(path.get_ref()) {
                *path.get_mut() = self.existing(path, "file", Path::is_file);
            }
        }
        let options = Options {
            main_module: manifest.main_module,
            syntax_module: manifest.syntax_module,
            top_cell: manifest.top_cell,
            markdown_selector: manifest.md_selector,
            include: manifest
                .include
                .iter()
                .map(|path| self.existing(path, "folder", Path::is_dir))
                .collect(),
            backend: match manifest.backend {
                Some(BackendName::Symbolic) => Backend::Symbolic,
                Some(BackendName::Llvm) | None => Backend::Concrete,
            },
            ..Options::default()
        };
        let commands = [
            ("check", check),
            ("parse", parse),
            ("run", run),
            ("search", search),
            ("prove", prove),
            ("debug", debug),
            ("test", test),
            ("doc", doc),
        ];
        Project {
            folder: self.folder.to_owned(),
            subject: Subject { definition: definition.map(Spanned::into_inner).unwrap_or_default(), options },
            variables: texts(&manifest.variables).collect(),
            commands: commands.into_iter().map(|(name, table)| (name, self.settings(table))).collect(),
            programs,
            claims,
            ..Project::default()
        }
    }

    fn existing(&mut self, path: &Spanned<PathBuf>, noun: &str, exists: fn(&Path) -> bool) -> PathBuf {
        let joined = self.folder.join(path.get_ref());
        if !exists(&joined) {
            let error = Diagnostic::error(format!("there is no {noun} `{}`", joined.display()));
            self.errors.push(error.at(span(path.span())).note("paths start at the folder of `kite.toml`"));
        }
        joined
    }

    fn settings(&mut self, table: Table) -> Vec<Setting> {
        let setting = |(key, value): (Spanned<String>, Spanned<Value>)| {
            let (key_span, value_span) = (span(key.span()), span(value.span()));
            let refuse = |message: String| self.errors.push(Diagnostic::error(message).at(value_span));
            let value = entry(value.into_inner()).map_err(refuse).ok()?;
            Some(Setting { key: key.into_inner(), value, key_span, value_span })
        };
        table.into_iter().filter_map(setting).collect()
    }
}

fn entry(value: Value) -> Result<Entry, String> {
    let values = match value {
        Value::Boolean(switch) => return Ok(Entry::Switch(switch)),
        Value::Array(values) => values,
        value => vec![value],
    };
    values.into_iter().map(|value| Ok(Text::try_from(value)?.0)).collect::<Result<_, _>>().map(Entry::Texts)
}
