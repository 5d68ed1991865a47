//! Evaluates the terms that the prose has, and shows their values: an `eval` block.

use itertools::Itertools;
use kcore::{Diagnostic, Signature, SortId, Span, Value};
use kite_frontend::definition::Term;

use super::{Machine, Shown, TermId, Texts, placed};
use crate::Corpus;
use crate::draft::catalogue::Catalogue;
use crate::draft::term::{Side, Typesetter};
use crate::excerpt::Excerpt;
use crate::model::{Block, Style, Token};

pub struct Evaluator<'e> {
    pub corpus: &'e Corpus,
    pub catalogue: &'e Catalogue<'e>,
    pub terms: &'e [Term],
    pub machine: &'e mut dyn Machine,
}

/// The values of variables. A later one hides an earlier one of its name.
pub type Bindings<'b> = Vec<(&'b str, Value)>;

pub struct Line {
    pub(super) term: TermId,
    pub(super) expected: Option<TermId>,
}

pub(super) fn lines(block: &Excerpt, texts: &mut Texts) -> Vec<Line> {
    let lines = block.text.lines().filter(|line| !line.trim().is_empty());
    lines.map(|line| Line { term: texts.add(block, line), expected: None }).collect()
}

impl Evaluator<'_> {
    pub fn signature(&self) -> &Signature {
        &self.machine.compiled().theory.signature
    }

    pub fn lines(&mut self, lines: &[Line]) -> Result<Block, Diagnostic> {
        let mut text = Vec::new();
        for line in lines {
            let (value, term) = (self.value(line.term, &Vec::new())?, &self.terms[line.term.0]);
            let shown = self.token(&value, term.span)?;
            if let Some(expected) = line.expected
                && self.value(expected, &Vec::new())? != value
            {
                return Err(Diagnostic::error("this example does not have the value that the prose expects")
                    .label(term.span, format!("this is `{}`", shown.text))
                    .label(self.terms[expected.0].span, "expected"));
            }
            let code = &self.corpus.sources[term.span.file].text;
            let typesetter =
                Typesetter { catalogue: self.catalogue, reading: &self.corpus.readings[0], code };
            text.extend((!text.is_empty()).then(|| Token::new("\n", Style::Plain)));
            text.extend(typesetter.text(term, Side::Both));
            text.extend([Token::new("  =  ", Style::Sign), shown]);
        }
        Ok(Block::Panel { opens: true, caption: vec![Token::new("Example", Style::Plain)], text })
    }

    pub(super) fn value(&mut self, term: TermId, bindings: &Bindings) -> Result<Value, Diagnostic> {
        self.attempt(term, bindings)?
    }

    /// The inner error is that the term has no value.
    pub(super) fn attempt(
        &mut self,
        term: TermId,
        bindings: &Bindings,
    ) -> Result<Result<Value, Diagnostic>, Diagnostic> {
        let (span, function) = (self.terms[term.0].span, &self.machine.compiled().terms[term.0]);
        let (signature, symbol) = (self.signature(), function.symbol);
        let sorts = &signature.symbols[symbol].arguments;
        if sorts.len() > function.parameters.len() {
            return Err(Diagnostic::error("this term reads cells, and has no configuration to read").at(span));
        }
        let argument = |(name, &sort): (&String, &SortId)| {
            let unbound = || Diagnostic::error(format!("`{name}` has no value here")).at(span);
            let (_, value) = bindings.iter().rfind(|(other, _)| other == name).ok_or_else(unbound)?;
            match sort {
                _ if signature.admits(sort, value.head()) => Ok(value.clone()),
                SortId::K => Ok(Value::sequence([value.clone()])),
                _ => {
                    let (value, sort) = (kcore::print::brief(signature, value), &signature.sorts[sort].name);
                    Err(Diagnostic::error(format!("`{name}` is `{value}`, which is not of sort `{sort}`"))
                        .at(span))
                }
            }
        };
        let arguments: Vec<Value> = function.parameters.iter().zip(sorts).map(argument).try_collect()?;
        let here = |error| placed(error, span, "while evaluating this");
        Ok(self
            .machine
            .call(symbol, &arguments)
            .map_err(here)?
            .map(|value| value.only_item().clone())
            .map_err(here))
    }

    pub fn pretty(&self, value: &Value, span: Span) -> Result<String, Diagnostic> {
        let mut shown = Shown::default();
        // The only failure is that it is full, which it remembers.
        _ = self.machine.write(value, &mut shown);
        shown.text(span)
    }

    /// A value on one line, as a link to the declaration of its constructor.
    pub fn token(&self, value: &Value, span: Span) -> Result<Token, Diagnostic> {
        let mut text = self.pretty(value, span)?.lines().map(str::trim).join(" ");
        if !text.contains('"') {
            text = text.replace(" ( ", "(").replace(" )", ")").replace(" , ", ", ");
        }
        let symbol = &self.signature().symbols[value.head()];
        let declaration = symbol.span.and_then(|span| self.catalogue.at(self.corpus.readings[0].place(span)));
        let style =
            if value.to_literal(self.signature()).is_some() { Style::Literal } else { Style::Terminal };
        Ok(Token::new(text, style).to(declaration))
    }
}
