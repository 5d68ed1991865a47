//! What is fuzzed. Besides not panicking or hanging, each target must place its errors inside the text.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use kcore::{Diagnostic, SourceFile, Sources};
use kite_frontend::definition::Definition;
use kite_frontend::{
    Compiled, Expansion, Io, Options, PROGRAM, RuleParser, compile, outline_faults, parse_definition,
};

/// A definition of the project, whose rules and programs are fuzzed.
struct Language {
    /// The text under test is added to these.
    sources: Sources,
    rules: RuleParser<'static>,
    compiled: Compiled,
}

static LANGUAGES: LazyLock<Vec<Language>> =
    LazyLock::new(|| include_str!("../languages.txt").lines().map(Language::load).collect());

impl Language {
    fn load(name: &str) -> Language {
        let (path, options) =
            (Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name), Options::default());
        let parsed = parse_definition(&path, &options);
        let definition: &Definition = Box::leak(Box::new(parsed.definition.expect(name)));
        let compiled = compile(&path, &options, None).compiled.expect(name);
        Language { sources: parsed.sources, rules: RuleParser::new(definition).expect(name), compiled }
    }
}

fn source(text: &str) -> SourceFile {
    SourceFile { name: "input".into(), text: text.into() }
}

fn assert_placed(sources: &Sources, diagnostics: impl IntoIterator<Item = Diagnostic>) {
    for diagnostic in diagnostics {
        let mut spans = diagnostic.labels.iter().map(|label| label.span);
        assert!(spans.all(|span| sources[span.file].text.get(span.range()).is_some()), "{diagnostic:?}");
    }
}

pub fn outer(choice: usize, text: &str) {
    let mut sources = Sources::default();
    let file = sources.push(source(text));
    assert_placed(&sources, outline_faults(file, Path::new(["input.k", "input.md"][choice % 2]), text));
}

pub fn rule(choice: usize, text: &str) {
    let language = &LANGUAGES[choice % LANGUAGES.len()];
    let mut sources = language.sources.clone();
    let file = sources.push(source(text));
    // The search for an error's cause parses some hundred times, and would leave the parser few inputs.
    let searches = text.bytes().map(usize::from).sum::<usize>().is_multiple_of(32);
    assert_placed(
        &sources,
        if searches { language.rules.parse(file, text).err() } else { language.rules.fault(file, text) },
    );
}

/// Parses a program and expands its macros.
pub fn program(choice: usize, text: &str) {
    let Language { sources, compiled, .. } = &LANGUAGES[choice % LANGUAGES.len()];
    let mut sources = sources.clone();
    let file = sources.push(source(text));
    assert_placed(
        &sources,
        match compiled.theory.configuration.variables.iter().any(|variable| variable.name == PROGRAM) {
            true => compiled.arguments(&sources, &[(PROGRAM, file)], Io::Real).err().unwrap_or_default(),
            false => Vec::from_iter(
                compiled
                    .programs
                    .parse(&compiled.theory.signature, &sources, file, None, Expansion::Nothing)
                    .err(),
            ),
        },
    );
}

/// The whole frontend, on a file in the working folder whose last module is the main one. It may
/// require no file elsewhere.
pub fn definition(_: usize, text: &str) {
    let names_folder = |after: &str| after.split('"').nth(1).is_some_and(|name| name.contains('/'));
    if text.split("requires").skip(1).any(names_folder) {
        return;
    }
    let path = PathBuf::from("input.k");
    std::fs::write(&path, text).expect("the working folder is writable");
    let name = text.lines().rev().find_map(|line| line.strip_prefix("module ")?.split_whitespace().next());
    let compilation =
        compile(&path, &Options { main_module: name.map(Into::into), ..Options::default() }, None);
    assert_placed(&compilation.sources, compilation.diagnostics);
}
