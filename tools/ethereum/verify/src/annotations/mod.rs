//! What a file beside a test says of loops and functions: `Token.invariants`, for `Token.t.sol`.
//!
//! Nothing in it is taken on trust. An invariant is one more candidate for the prover, and a summary is proved before
//! it is used.

mod check;
mod formula;
mod lexer;
mod paths;
mod syntax;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use alloy_json_abi::{Function, Param};
use alloy_primitives::Selector;
use itertools::Itertools;
use kcore::{Diagnostic, FileId, SourceFile, Sources, Span};
use kite_solidity::{Contract, Project};

use check::{Checker, Clause};
pub(crate) use formula::{Formula, Scene};
use syntax::{Block, Word};

use crate::Test;
use crate::abi::{Range, Type, only_reads};

const EXTENSION: &str = "invariants";
const LARGEST_FILE: u64 = 1 << 15;

/// Those of the files that some tests are in.
#[derive(Default)]
pub struct Annotations {
    /// By the path of the tests' source.
    files: BTreeMap<String, File>,
}

#[derive(Default)]
struct File {
    /// By the name of the test.
    invariants: BTreeMap<String, Vec<Formula>>,
    summaries: Vec<Summary>,
}

/// That a call which meets `requires` changes nothing, and returns words that meet `ensures`.
pub(crate) struct Summary {
    pub contract: String,
    /// With its contract, and its place in the file.
    pub title: String,
    pub selector: Selector,
    pub inputs: Vec<(String, Range)>,
    pub outputs: Vec<Range>,
    pub requires: Vec<Formula>,
    pub ensures: Vec<Formula>,
    pub invariants: Vec<Formula>,
}

impl Annotations {
    /// Each file that is read is added to `sources`, which the errors point into.
    pub fn read(
        project: &Project,
        tests: &[Test],
        sources: &mut Sources,
    ) -> Result<Annotations, Vec<Diagnostic>> {
        let (mut annotations, mut errors) = (Annotations::default(), Vec::new());
        let paths: BTreeSet<&str> = tests.iter().map(|test| test.contract.path.as_str()).collect();
        for path in paths {
            let beside = beside(path);
            let name = beside.display().to_string();
            let text = match read(&project.root.join(&beside)) {
                Ok(text) => text,
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                Err(error) => return Err(vec![Diagnostic::error(format!("cannot read `{name}`: {error}"))]),
            };
            let id = sources.push(SourceFile { name, text: text.into() });
            let reader = Reader { project, path, id, source: &sources[id] };
            annotations.files.insert(path.to_owned(), reader.file(&mut errors));
        }
        if errors.is_empty() { Ok(annotations) } else { Err(errors) }
    }

    pub(crate) fn invariants(&self, test: &Test) -> &[Formula] {
        let file = self.files.get(&test.contract.path);
        file.and_then(|file| file.invariants.get(&test.name)).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn summaries(&self, test: &Test) -> &[Summary] {
        self.files.get(&test.contract.path).map_or(&[], |file| &file.summaries)
    }
}

fn beside(source: &str) -> PathBuf {
    let stem = source.strip_suffix(".t.sol").or(source.strip_suffix(".sol")).unwrap_or(source);
    format!("{stem}.{EXTENSION}").into()
}

fn read(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(io::Error::other(format!("it has more than {LARGEST_FILE} bytes")));
    }
    String::from_utf8(bytes).map_err(io::Error::other)
}

struct Reader<'a> {
    project: &'a Project,
    /// Of the tests.
    path: &'a str,
    id: FileId,
    source: &'a SourceFile,
}

impl Reader<'_> {
    fn file(&self, errors: &mut Vec<Diagnostic>) -> File {
        let mut file = File::default();
        let blocks = syntax::parse(self.id, &self.source.text).map_err(|error| errors.push(error));
        for block in blocks.unwrap_or_default() {
            let added = match block.keyword.text {
                "test" => self
                    .test(&block, errors)
                    .map(|(name, found)| file.invariants.entry(name).or_default().extend(found)),
                "summary" => self.summary(&block, errors).map(|summary| file.summaries.push(summary)),
                other => Err(Diagnostic::error(format!("expected `test` or `summary`, but found `{other}`"))
                    .at(block.keyword.span)),
            };
            errors.extend(added.err());
        }
        file
    }

    fn test(
        &self,
        block: &Block,
        errors: &mut Vec<Diagnostic>,
    ) -> Result<(String, Vec<Formula>), Diagnostic> {
        let name = block.contract.text;
        let contract = self.project.contracts.iter().find(|it| it.name == name && it.path == self.path);
        let missing =
            || Diagnostic::error(format!("`{}` has no contract `{name}`", self.path)).at(block.contract.span);
        let (contract, function) =
            contract.ok_or_else(missing).and_then(|it| Ok((it, function(it, block.function)?)))?;
        let [invariants] = self.clauses(block, contract, function, [Clause::Invariant], errors);
        Ok((format!("{name}.{}", function.name), invariants))
    }

    fn summary(&self, block: &Block, errors: &mut Vec<Diagnostic>) -> Result<Summary, Diagnostic> {
        let contract =
            self.project.contract(block.contract.text).map_err(|error| error.at(block.contract.span))?;
        let function = function(contract, block.function)?;
        let refuse = |reason: &str| {
            Diagnostic::error(format!("`{}` cannot have a summary, since {reason}", function.name))
                .at(block.function.span)
        };
        if !only_reads(function) {
            return Err(refuse("it is neither `pure` nor `view`"));
        }
        let words = |parameters: &[Param]| {
            let word = |(name, kind)| if let Type::Word(range) = kind { Some((name, range)) } else { None };
            let fields = Type::fields(parameters, Some(contract)).ok();
            let words: Option<Vec<_>> = fields.and_then(|fields| fields.into_iter().map(word).collect());
            words.ok_or_else(|| refuse("it takes or returns an array, a string or a struct"))
        };
        let (inputs, outputs) = (words(&function.inputs)?, words(&function.outputs)?);
        if !inputs.iter().map(|(name, _)| name).all_unique() {
            return Err(refuse("its parameters do not all have names"));
        }
        let allowed = [Clause::Requires, Clause::Ensures, Clause::LoopOfSummary];
        let [requires, ensures, invariants] = self.clauses(block, contract, function, allowed, errors);
        Ok(Summary {
            contract: contract.name.clone(),
            title: format!("{}.{} ({})", contract.name, function.name, self.place(block.keyword.span)),
            selector: function.selector(),
            inputs,
            outputs: outputs.into_iter().map(|(_, kind)| kind).collect(),
            requires,
            ensures,
            invariants,
        })
    }

    /// The formulas of each of the kinds that a block may have.
    fn clauses<const N: usize>(
        &self,
        block: &Block,
        contract: &Contract,
        function: &Function,
        allowed: [Clause; N],
        errors: &mut Vec<Diagnostic>,
    ) -> [Vec<Formula>; N] {
        let mut formulas = [(); N].map(|()| Vec::new());
        for (keyword, expression) in &block.clauses {
            let Some(index) = allowed.iter().position(|clause| clause.keyword() == keyword.text) else {
                let wanted = allowed.iter().map(|clause| format!("`{}`", clause.keyword())).join(" or ");
                errors.push(
                    Diagnostic::error(format!("expected {wanted}, but found `{}`", keyword.text))
                        .at(keyword.span),
                );
                continue;
            };
            let written = self.source.text[expression.span.range()].split_whitespace().join(" ");
            let text = format!("{written} ({})", self.place(expression.span));
            let checked =
                Checker::new(self.project, contract, function, allowed[index]).formula(expression, text);
            formulas[index].extend(checked.map_err(|error| errors.push(error)));
        }
        formulas
    }

    fn place(&self, span: Span) -> String {
        format!("{}:{}", self.source.name, self.source.text[..span.range().start].matches('\n').count() + 1)
    }
}

fn function<'c>(contract: &'c Contract, name: Word) -> Result<&'c Function, Diagnostic> {
    let message = match contract.abi.function(name.text).map(Vec::as_slice) {
        Some([only]) => return Ok(only),
        Some(_) => format!("`{}` is overloaded, and annotations cannot tell its versions apart", name.text),
        None => format!("`{}` has no public or external function `{}`", contract.name, name.text),
    };
    Err(Diagnostic::error(message).at(name.span))
}
