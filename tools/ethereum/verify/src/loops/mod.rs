//! Tells the prover where the loops of EVM code can be cut: at each `JUMPDEST`, in each context of calls.

mod summary;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use itertools::Itertools;
use kcore::{CellId, Diagnostic, RuleId, SortId, SymbolId, Theory};
use kite_ethereum::terms;
use kite_solidity::Project;
use kite_symbolic::proof::{LoopReport, Loops, Suggestion};
use kite_symbolic::rewrite::{Limit, Rewriter, State};
use kite_symbolic::term::{Operator, Term};
use regex::Regex;

pub use summary::{Summaries, SummaryUse};

use crate::annotations::{Formula, Scene};
use crate::verifier::Verifier;

/// The label of the rule for `JUMPDEST`.
const HEAD: &str = "EVM-CONTROL.destination";
const JUMPDEST: u8 = 0x5b;
const PUSH0: u8 = 0x5f;
const PUSH32: u8 = 0x7f;

/// What turns the operators of K into those of annotations.
static WORDING: LazyLock<[(Regex, &str); 13]> = LazyLock::new(|| {
    let wording = [
        (r"MInt2Unsigned \( (\S+) \)", "$1"),
        (r"Bytes2Int \( substrBytes \( (\S+) , ([^,]+) , [^,]+ \) , BE , Unsigned \)", "wordAt($1, $2)"),
        (r"\b(\d+)p256\b", "$1"),
        (r"\b115792089237316195423570985008687907853269984665640564039457584007913129639936\b", "2**256"),
        (r"=/=", "!="),
        (r"([-+*/<>=])u?M?Int\b", "$1"),
        (r"\bmodInt\b", "%"),
        (r"\bdivInt\b", "/"),
        (r"\bandBool\b", "&&"),
        (r"\borBool\b", "||"),
        (r"\bnotBool ", "!"),
        (r"\( ", "("),
        (r" \)", ")"),
    ];
    wording.map(|(pattern, with)| (Regex::new(pattern).expect("the pattern is well formed"), with))
});

/// The parts of a configuration that loops and annotations are about.
#[derive(Clone, Copy)]
pub struct Machine {
    pub k: CellId,
    pub address: CellId,
    pub input: CellId,
    pub code: CellId,
    pub pc: CellId,
    stack: CellId,
    pub memory: CellId,
    pub accounts: CellId,
    pub account: SymbolId,
    pub word: SortId,
    pub address_sort: SortId,
}

pub struct CodeLoops<'a> {
    project: &'a Project,
    machine: Machine,
    head: RuleId,
    /// The cells of a frame's code, program counter and stack, each with its parent and its index there.
    frame: [Option<(CellId, (CellId, usize))>; 3],
    supplied: &'a [Formula],
    /// For each code, the destinations that it pushes.
    labels: RefCell<HashMap<Term, HashSet<usize>>>,
}

impl Machine {
    fn of(verifier: &Verifier) -> Result<Machine, Diagnostic> {
        let (theory, names) = (verifier.rules.theory, &verifier.names);
        let cell = |name| terms::cell(theory, name);
        Ok(Machine {
            k: names.evm.k,
            address: cell("address")?,
            input: cell("input")?,
            code: cell("code")?,
            pc: cell("pc")?,
            stack: cell("stack")?,
            memory: cell("memory")?,
            accounts: names.evm.accounts,
            account: names.evm.account,
            word: names.word,
            address_sort: theory.signature.symbols[names.evm.address].sort,
        })
    }

    /// The words of the stack, from the top.
    pub fn stack<'t>(
        &self,
        rewriter: &Rewriter,
        configuration: &'t Term,
    ) -> impl Iterator<Item = &'t Term> + use<'t> {
        items(rewriter.cell(configuration, self.stack))
    }
}

impl<'a> CodeLoops<'a> {
    /// `supplied` are about the call whose input is the first of a state's values, unless they are a monitor's.
    pub fn new<'v: 'a>(
        verifier: &Verifier<'v>,
        supplied: &'a [Formula],
    ) -> Result<CodeLoops<'a>, Diagnostic> {
        let missing = || Diagnostic::error(format!("the definition has no rule `{HEAD}`"));
        let (machine, cells) = (Machine::of(verifier)?, &verifier.rules.theory.configuration);
        Ok(CodeLoops {
            project: verifier.project,
            machine,
            frame: [machine.code, machine.pc, machine.stack].map(|cell| Some((cell, cells.parent(cell)?))),
            head: labelled(verifier.rules.theory, HEAD).ok_or_else(missing)?,
            supplied,
            labels: RefCell::default(),
        })
    }

    /// The places that internal calls return to are on the stack.
    fn hash_frame(&self, [code, pc, stack]: [Option<&Term>; 3], hasher: &mut DefaultHasher) {
        let Some(code) = code else { return };
        let mut known = self.labels.borrow_mut();
        let labels = known.entry(code.clone()).or_insert_with(|| labels(known_start(code)));
        (code.hash_code(), pc.map(Term::hash_code)).hash(hasher);
        for word in items(stack) {
            let number = word.as_literal().and_then(|word| usize::try_from(word.mint_bits()).ok());
            number.filter(|number| labels.contains(number)).hash(hasher);
        }
    }
}

/// Of a stack or a computation.
fn items(list: Option<&Term>) -> impl Iterator<Item = &Term> {
    std::iter::successors(list, |list| list.arguments().get(1)).filter_map(|list| list.arguments().first())
}

fn labelled(theory: &Theory, label: &str) -> Option<RuleId> {
    theory.rules.iter().find(|(_, rule)| rule.label.as_deref() == Some(label)).map(|(id, _)| id)
}

impl Loops for CodeLoops<'_> {
    fn is_head(&self, rule: RuleId) -> bool {
        rule == self.head
    }

    /// That of the running frame, and of each that waits in `<k>`.
    fn place(&self, rewriter: &Rewriter, configuration: &Term) -> u64 {
        let (cells, mut hasher) = (&rewriter.rules.theory.configuration, DefaultHasher::new());
        let parts = [self.machine.code, self.machine.pc, self.machine.stack];
        self.hash_frame(parts.map(|cell| rewriter.cell(configuration, cell)), &mut hasher);
        for item in items(rewriter.cell(configuration, self.machine.k)) {
            item.head().hash(&mut hasher);
            let Some(frame) = item.arguments().first() else { continue };
            // The calls that a specification makes differ in the variables for their results.
            if let [number] = frame.arguments() {
                number.as_small_int().hash(&mut hasher);
            }
            let content = |(cell, (parent, index)): (CellId, (CellId, usize))| {
                let children = frame.operands(Operator::Constructor(cells.cells[parent].symbol))?;
                children[index].operands(Operator::Constructor(cells.cells[cell].symbol))?.first()
            };
            self.hash_frame(self.frame.map(|child| child.and_then(content)), &mut hasher);
        }
        hasher.finish()
    }

    fn describe(&self, rewriter: &Rewriter, configuration: &Term) -> String {
        let code = rewriter.cell(configuration, self.machine.code).map(known_start).unwrap_or_default();
        let next = rewriter.cell(configuration, self.machine.pc).and_then(Term::as_small_int).unwrap_or(1);
        let pc = usize::try_from(next - 1).unwrap_or(0);
        match self.project.origin(code).map(|(contract, section)| (contract, contract.location(section, pc)))
        {
            Some((_, Some(location))) => location.to_string(),
            Some((contract, None)) => format!("byte {pc} of {}", contract.name),
            None => format!("byte {pc}"),
        }
    }

    fn reword(&self, condition: String) -> String {
        WORDING.iter().fold(condition, |text, (pattern, with)| pattern.replace_all(&text, *with).into_owned())
    }

    fn suggest(
        &self,
        rewriter: &mut Rewriter,
        template: &Term,
        count: &Term,
        entry: &State,
    ) -> Vec<Suggestion> {
        let input = entry.values.first().unwrap_or(template);
        let scene = Scene {
            machine: &self.machine,
            input,
            outputs: &[],
            now: template,
            first: Some((&entry.term, count)),
        };
        let suggestions = |supplied: &Formula| {
            let readings = supplied.readings(rewriter, &entry.path, scene).into_iter();
            readings.map(|formula| Suggestion { formula, text: supplied.text.clone() }).collect_vec()
        };
        self.supplied.iter().flat_map(suggestions).collect()
    }
}

/// Why a proof that has reached this limit holds within a bound on a loop, if it does.
pub fn bound(loops: &LoopReport, limit: Limit) -> Option<String> {
    let extent = match (limit, loops.unrolled.is_empty()) {
        (Limit::Depth, true) => return Some("a path was cut off, since it kept splitting".to_owned()),
        (Limit::Depth, false) => "only its first rounds were checked".to_owned(),
        (Limit::Time | Limit::Steps | Limit::Branches | Limit::Memory, false) => {
            format!("it was unrolled until {limit}")
        }
        _ => return None,
    };
    let places = loops.unrolled.iter().join(" and ");
    let refused =
        loops.refused.iter().map(|text| format!("\nthis was not shown to hold in every round: {text}"));
    Some(format!("no invariant was found for the loop at {places}, so {extent}{}", refused.format("")))
}

/// Code up to its first unknown byte, which may be one of an immutable or of a constructor's argument.
fn known_start(code: &Term) -> &[u8] {
    let first = code.operands(Operator::Concat).and_then(<[Term]>::first).unwrap_or(code);
    first.as_literal().and_then(|bytes| bytes.as_bytes()).unwrap_or_default()
}

/// Compilers push every label of a long code with two bytes or more, which tells them from small numbers.
fn labels(code: &[u8]) -> HashSet<usize> {
    let sizes = if code.len() > 0xff { 2..=4 } else { 1..=2 };
    let (mut labels, mut at) = (HashSet::new(), 0);
    while let Some(&opcode) = code.get(at) {
        let size = if (PUSH0..=PUSH32).contains(&opcode) { usize::from(opcode - PUSH0) } else { 0 };
        let pushed = code.get(at + 1..at + 1 + size).filter(|_| sizes.contains(&size));
        let target =
            pushed.map(|bytes| bytes.iter().fold(0, |number, byte| number << 8 | usize::from(*byte)));
        labels.extend(target.filter(|&target| code.get(target).is_none_or(|byte| *byte == JUMPDEST)));
        at += 1 + size;
    }
    labels
}
