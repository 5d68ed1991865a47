//! Looks for the cause of a fault in a sentence, from the likeliest guess to the least likely.

use kcore::{Diagnostic, Span};

use super::{Clauses, Narrowing, SentenceParser, Written, mismatch, reading};
use crate::definition::ModuleId;
use crate::grammar::sentences::{self, Operands, Purpose};
use crate::parser::{Evidence, Faulty, Found, Reach, Repair};

/// The most faults of one module whose causes are sought. The others get the parser's own message.
const SEARCHES: usize = 32;
/// How many of the trials for a wrong word may go to operators.
const OPERATOR_REPAIRS: usize = 120;

/// The error for a sentence, or for all that need one import.
pub struct Cause {
    pub error: Diagnostic,
    /// The module whose syntax is needed, if that is the cause.
    pub needs: Option<ModuleId>,
}

impl SentenceParser<'_> {
    /// The causes of some faults in sentences of this module. Once an import is found to be missing, the later
    /// sentences are read with it, so that it is reported once.
    pub fn causes(&self, faults: Vec<(Written, Diagnostic)>) -> Vec<Cause> {
        let (mut causes, mut extended) = (Vec::new(), None);
        for (written, mut error) in faults {
            loop {
                let parser: &SentenceParser = extended.as_ref().unwrap_or(self);
                if extended.is_some() {
                    let Err(remaining) = parser.read(written) else { break };
                    error = remaining;
                }
                let judge = |text: &str| parser.judge(Written { text, ..written });
                let faulty = (causes.len() < SEARCHES)
                    .then(|| parser.grammar.parser.faulty(written.text, written.span, &error, judge));
                let Some(faulty) = faulty.flatten().filter(|faulty| faulty.reach != Reach::Sound) else {
                    break causes.push(Cause { error, needs: None });
                };
                let Some(import) = parser.missing_import(&faulty, written) else {
                    let cell = parser.unknown_cell(&faulty).filter(|_| faulty.reach < Reach::Read);
                    break causes.push(
                        cell.unwrap_or_else(|| Cause { error: parser.cause(&faulty, written), needs: None }),
                    );
                };
                causes.push(Cause { error: import.error, needs: Some(import.home) });
                extended = Some(import.parser);
            }
        }
        causes
    }

    /// Parses `text`, which stands at `span`. An error is its first cause.
    pub fn parse(&self, text: &str, span: Span, narrowing: Narrowing) -> Result<Clauses, Diagnostic> {
        let written = Written { text, span, narrowing };
        self.read(written).map_err(|error| {
            self.causes(vec![(written, error.clone())]).into_iter().next().map_or(error, |cause| cause.error)
        })
    }

    /// How far a text gets. It may be ambiguous and still be sound.
    pub(super) fn judge(&self, Written { text, span, narrowing }: Written) -> Reach {
        let forest = match self.grammar.parser.trial(self.grammar.start, text, span) {
            Ok(forest) => forest,
            Err(reach) => return reach,
        };
        let mut choices = match reading::read(self, &self.grammar, &forest) {
            Ok(Ok(choices)) => choices,
            Ok(Err(_)) => return Reach::Parsed,
            Err(_) => return Reach::Unknown,
        };
        match self.models(&mut choices, narrowing) {
            Ok(models) if models.is_empty() => Reach::Read,
            Ok(_) => Reach::Sound,
            Err(_) => Reach::Unknown,
        }
    }

    fn cause(&self, faulty: &Faulty, written: Written) -> Diagnostic {
        let search =
            |repairs: Vec<Repair>| faulty.search(repairs, |text| self.judge(Written { text, ..written }));
        let cure = |repairs| search(repairs).and_then(Found::cure);
        if let Some(error) = self.plain_cause(faulty, written) {
            return error;
        }
        let hopeful = match search(self.wrong_words(faulty)) {
            Some(Found::Cure(cause)) => return cause,
            hopeful => hopeful.map(Found::cause),
        };
        let misfit = match faulty.reach {
            Reach::Read => Some(faulty.error.clone()),
            _ => match self.unknown_sort(faulty).or_else(|| self.wrong_arity(faulty)) {
                Some(error) => return error,
                None => self.wrong_sort(written),
            },
        };
        if let Some(cause) = cure(self.missing_cells(faulty)) {
            return cause;
        }
        if let Some(misfit) = misfit {
            let notes = cure(self.missorted_operators(faulty)).map_or(misfit.notes, |other| other.notes);
            return Diagnostic { notes, ..misfit };
        }
        let punctuation = self.grammar.parser.punctuation(self.grammar.start, faulty);
        let shape = search(missing_connective(faulty).into_iter().chain(punctuation).collect());
        match (shape, self.undeclared(faulty)) {
            (Some(Found::Cure(cause)), None) => cause,
            (shape, undeclared) => {
                hopeful.or(undeclared).or(shape.map(Found::cause)).unwrap_or_else(|| with_advice(faulty))
            }
        }
    }

    /// The causes that need no edit to be believed.
    fn plain_cause(&self, faulty: &Faulty, written: Written) -> Option<Diagnostic> {
        if faulty.reach == Reach::Read {
            return None;
        }
        (self.private_syntax(faulty))
            .or_else(|| self.unclosed_cell(faulty))
            .or_else(|| self.stray_outer_syntax(faulty))
            .or_else(|| self.missing_keyword(faulty, written))
    }

    fn wrong_words(&self, faulty: &Faulty) -> Vec<Repair> {
        let is_read = faulty.reach == Reach::Read;
        let mut repairs = if is_read { Vec::new() } else { self.foreign_notation(faulty) };
        repairs.extend(self.undotted_record(faulty));
        repairs.extend(self.grammar.parser.signed_number(faulty).filter(|_| !is_read));
        repairs.extend(self.unsorted_operators(faulty).into_iter().take(OPERATOR_REPAIRS));
        if !is_read && self.purpose != Purpose::Configurations {
            repairs.extend(self.lower_case_variables(faulty));
        }
        // What looks like a variable is one, unless it is applied.
        let is_suspect = |repair: &Repair| {
            let range = &repair.edits[0].0;
            let (word, is_applied) = (&faulty.text[range.clone()], faulty.text[range.end..].starts_with('('));
            match word.starts_with(|first: char| first.is_uppercase() || first == '_') {
                true => is_applied || !is_read && word.contains(['_', '.']) && !word.starts_with('_'),
                false => !is_read,
            }
        };
        repairs.extend(self.grammar.parser.misspellings(faulty).into_iter().filter(is_suspect));
        repairs
    }

    /// Two rules, of which the second starts a line at or shortly before the fault.
    fn missing_keyword(&self, faulty: &Faulty, written: Written) -> Option<Diagnostic> {
        let is_rule =
            |text: &str| text.contains("=>") && self.judge(Written { text, ..written }) == Reach::Sound;
        let starts = (0..=faulty.fault).rev().filter(|&index| faulty.starts_line(index)).take(2);
        let start = starts.map(|index| &faulty.lexemes[index].range).find(|range| {
            let (first, second) = faulty.text.split_at(range.start);
            is_rule(first) && is_rule(second)
        })?;
        let error = Diagnostic::error("`rule` is missing before this line").at(faulty.place(start));
        Some(error.note("a sentence goes on until the keyword of the next"))
    }

    /// Parses the text again with operands of any sort, and lets inference say which one does not fit.
    fn wrong_sort(&self, Written { text, span, narrowing }: Written) -> Option<Diagnostic> {
        let generate = || {
            sentences::generate(self.definition, self.module, &self.added, self.purpose, Operands::OfAnySort)
                .ok()
        };
        let grammar = self.lenient.get_or_init(generate).as_ref()?;
        let forest = grammar.parser.parse(grammar.start, text, span).ok()?;
        let mut choices = reading::read(self, grammar, &forest).ok()?.ok()?;
        self.models(&mut choices, narrowing).ok()?.is_empty().then(|| mismatch::explain(self, &choices))
    }
}

/// The parser does not suggest K's own operators, since they can follow almost anything.
fn missing_connective(faulty: &Faulty) -> Option<Repair> {
    let connective = if faulty.text.contains("=>") { "~>" } else { "=>" };
    let repair = faulty.insertion(connective).filter(|_| matches!(faulty.reach, Reach::Stopped(_)))?;
    Some(Repair { evidence: Evidence::Cure, ..repair })
}

/// The parser's own message, with a note if it stopped at a part of K's notation that has rules of its own.
fn with_advice(faulty: &Faulty) -> Diagnostic {
    let note = match (faulty.word(faulty.fault.saturating_sub(1)), faulty.word(faulty.fault)) {
        ("...", _) | (_, "...") => "`...` stands only at the start or the end of what a cell holds",
        (_, "=>") if faulty.text[..faulty.offset()].contains("=>") => {
            "`=>` takes all that stands beside it, so each of several needs brackets around it"
        }
        (open, close) if open.ends_with('>') && open != "=>" && close.starts_with("</") => {
            "a cell cannot be empty: for nothing, write `.K`, `.Map`, `.List` or `.Set`"
        }
        _ => return faulty.error.clone(),
    };
    faulty.error.clone().note(note)
}
