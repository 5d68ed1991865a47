//! Which files of a project are tests, and how each is run: the `[[programs]]` and `[[claims]]` tables, and
//! what a file's name says without them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use kcore::Diagnostic;
use serde::Deserialize;
use toml::{Spanned, Value};

use super::manifest::{Variables, texts};
use super::{Project, Subject, is_definition, span};
use crate::prove::Verdict;
use crate::{Backend, Options, Report};

const MATCHING: MatchOptions =
    MatchOptions { case_sensitive: true, require_literal_separator: true, require_literal_leading_dot: true };

/// What is added to the name of a program for its expected output, and for its standard input.
pub const EXPECTED: &str = "out";
const INPUT: &str = "in";

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct ProgramsTable {
    files: Spanned<Files>,
    name: Option<Name>,
    pub definition: Option<Spanned<PathBuf>>,
    main_module: Option<String>,
    syntax_module: Option<String>,
    #[serde(default)]
    variables: Variables,
    depth: Option<u64>,
    pattern: Option<String>,
    #[serde(default)]
    output: Output,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct ClaimsTable {
    files: Spanned<Files>,
    pub definition: Option<Spanned<PathBuf>>,
    main_module: Option<String>,
    spec_module: Option<String>,
    assume_defined: Option<bool>,
    expect: Option<Verdict>,
    #[serde(default)]
    verdicts: BTreeMap<Spanned<String>, Verdict>,
}

/// A glob pattern, or an array of them.
#[derive(Clone, Deserialize)]
#[serde(try_from = "Value")]
struct Files(Vec<Pattern>);

/// It becomes part of a file's name.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
struct Name(String);

/// One way to run a program, with the file that holds what it must print.
#[derive(Clone, Debug)]
pub struct Program {
    /// It tells this test from others of the same program.
    pub name: Option<String>,
    /// The definition to run it on.
    pub subject: Subject,
    /// The text of the configuration variables other than `$PGM`.
    pub variables: BTreeMap<String, String>,
    /// How many rules to apply at most.
    pub depth: Option<u64>,
    /// What to match the last configuration against, in place of printing it.
    pub pattern: Option<String>,
    /// Whether that is printed at all.
    pub output: Output,
    /// The file that it reads as standard input, if there is such a file.
    pub input: PathBuf,
    /// The file of its expected output.
    pub expected: PathBuf,
}

/// What follows a program's own output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Output {
    /// Its last configuration, or how that matches the pattern.
    #[default]
    Pretty,
    /// Nothing.
    None,
}

/// How a file of claims is proved, and with what result.
#[derive(Clone, Debug)]
pub struct Claims {
    /// The definition that they are about.
    pub subject: Subject,
    /// The module that holds them, unless it is named after the file.
    pub module: Option<String>,
    /// As in [`Plan::assume_defined`](crate::prove::Plan::assume_defined), if the project says.
    pub assume_defined: Option<bool>,
    /// The verdict that each must get, but for the exceptions.
    pub expected: Verdict,
    /// Labels, each with its place in `kite.toml` and its verdict.
    pub exceptions: Vec<(String, kcore::Span, Verdict)>,
}

impl TryFrom<Value> for Files {
    type Error = String;

    fn try_from(value: Value) -> Result<Files, String> {
        let pattern = |value: &Value| {
            let text =
                value.as_str().ok_or("expected a pattern such as \"tests/*.imp\", or an array of them")?;
            Pattern::new(text.trim_start_matches("./"))
                .map_err(|error| format!("`{text}` is not a pattern: {}", error.msg))
        };
        let values = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
        values.iter().map(pattern).collect::<Result<_, _>>().map(Files)
    }
}

impl TryFrom<String> for Name {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Name, &'static str> {
        let is_word = !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || "-_".contains(it));
        is_word.then_some(Name(name)).ok_or("expected a name of letters, digits, `-` and `_`")
    }
}

impl Project {
    /// How `file` is proved, if it is a specification: a table says so, or it is named like `sum-spec.k`.
    pub fn claims(&self, file: &Path) -> Option<Claims> {
        let is_named = |suffix| is_definition(file) && stem(file).ends_with(suffix);
        let expected = if is_named("-false-spec") { Verdict::Refuted } else { Verdict::Proved };
        let inside = self.inside(file);
        let Some(table) = self.claims.iter().rfind(|table| table.files.get_ref().contain(inside.as_deref()))
        else {
            let (subject, exceptions) = (self.subject.clone(), Vec::new());
            return is_named("-spec").then_some(Claims {
                subject,
                module: None,
                assume_defined: None,
                expected,
                exceptions,
            });
        };
        let exceptions = table.verdicts.iter();
        Some(Claims {
            subject: self.subject_of(&table.definition, &table.main_module, &None),
            module: table.spec_module.clone(),
            assume_defined: table.assume_defined,
            expected: table.expect.unwrap_or(expected),
            exceptions: exceptions
                .map(|(label, &it)| (label.get_ref().clone(), span(label.span()), it))
                .collect(),
        })
    }

    /// The tests that run `file`. Of the tables that match it, the last of each name counts. With none that is
    /// nameless, it is run as it is if it has an expected output, or if it `is_wanted` and has no other test.
    pub fn programs(&self, file: &Path, is_wanted: bool) -> Vec<Program> {
        if file.extension().is_some_and(|extension| extension == EXPECTED || extension == INPUT) {
            return Vec::new();
        }
        let plain = Program {
            name: None,
            subject: self.subject.clone(),
            variables: self.variables.clone(),
            depth: None,
            pattern: None,
            output: Output::default(),
            input: file.with_added_extension(INPUT),
            expected: file.with_added_extension(EXPECTED),
        };
        let (inside, mut tests) = (self.inside(file), BTreeMap::new());
        for table in self.programs.iter().filter(|table| table.files.get_ref().contain(inside.as_deref())) {
            let name = table.name.as_ref().map(|name| name.0.clone());
            let program = Program {
                name: name.clone(),
                subject: self.subject_of(&table.definition, &table.main_module, &table.syntax_module),
                variables: self.variables.clone().into_iter().chain(texts(&table.variables)).collect(),
                depth: table.depth,
                pattern: table.pattern.clone(),
                output: table.output,
                input: plain.input.clone(),
                expected: file
                    .with_added_extension(name.as_deref().unwrap_or_default())
                    .with_added_extension(EXPECTED),
            };
            tests.insert(name, program);
        }
        if plain.expected.is_file() && !is_definition(file) || is_wanted && tests.is_empty() {
            tests.entry(None).or_insert(plain);
        }
        // A test is always run on native code.
        tests.values_mut().for_each(|test| test.subject.options.backend = Backend::Concrete);
        tests.into_values().collect()
    }

    /// Refuses a pattern that matches none of `files`, which are all those of the project. Its tests would be
    /// lost without a word.
    pub(crate) fn check_patterns(&self, files: &[PathBuf]) -> Result<(), Report> {
        let files: Vec<PathBuf> = files.iter().filter_map(|file| self.inside(file)).collect();
        let programs = self.programs.iter().map(|table| &table.files);
        for patterns in programs.chain(self.claims.iter().map(|table| &table.files)) {
            let is_idle = |it: &&Pattern| !files.iter().any(|file| it.matches_path_with(file, MATCHING));
            if let Some(pattern) = patterns.get_ref().0.iter().find(is_idle) {
                let error = Diagnostic::error(format!("no file of the project matches `{pattern}`"));
                let note = "a pattern starts at the folder of `kite.toml`, and only `**/` goes into folders";
                return Err(self.report(error.at(span(patterns.span())).note(note)));
            }
        }
        Ok(())
    }

    /// The way to `file` from the project's folder. The file itself may be a link to anywhere.
    fn inside(&self, file: &Path) -> Option<PathBuf> {
        let [root, folder] = [&*self.folder, file.parent()?].map(|path| path.join(".").canonicalize().ok());
        Some(folder?.strip_prefix(root?).ok()?.join(file.file_name()?))
    }

    fn subject_of(
        &self,
        definition: &Option<Spanned<PathBuf>>,
        main_module: &Option<String>,
        syntax_module: &Option<String>,
    ) -> Subject {
        let definition = definition.as_ref().map_or(&self.subject.definition, Spanned::get_ref);
        let Subject { definition, options } = self.subject.with_definition(definition);
        let options = Options {
            main_module: main_module.clone().or(options.main_module),
            syntax_module: syntax_module.clone().or(options.syntax_module),
            ..options
        };
        Subject { definition, options }
    }
}

impl Files {
    fn contain(&self, file: Option<&Path>) -> bool {
        file.is_some_and(|file| self.0.iter().any(|pattern| pattern.matches_path_with(file, MATCHING)))
    }
}

fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
