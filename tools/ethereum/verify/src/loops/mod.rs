//! Tells the prover where the loops of EVM code can be cut: at each `JUMPDEST`, in each context of calls.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use itertools::Itertools;
use kcore::{CellId, Diagnostic, RuleId};
use kite_ethereum::terms;
use kite_solidity::{Project, Section};
use kite_symbolic::proof::{LoopReport, Loops};
use kite_symbolic::rewrite::{Limit, Rewriter};
use kite_symbolic::term::{Operator, Term};

use crate::verifier::Verifier;

/// The label of the rule for `JUMPDEST`.
const HEAD: &str = "EVM-CONTROL.destination";
const JUMPDEST: u8 = 0x5b;
const PUSH0: u8 = 0x5f;
const PUSH32: u8 = 0x7f;

pub struct CodeLoops<'a> {
    project: &'a Project,
    head: RuleId,
    k: CellId,
    code: CellId,
    pc: CellId,
    stack: CellId,
    /// For each code, the destinations that it pushes.
    labels: RefCell<HashMap<Term, HashSet<usize>>>,
}

impl<'a> CodeLoops<'a> {
    pub fn new(verifier: &Verifier<'a>) -> Result<CodeLoops<'a>, Diagnostic> {
        let theory = verifier.rules.theory;
        let head = theory.rules.iter().find(|(_, rule)| rule.label.as_deref() == Some(HEAD));
        let (head, _) =
            head.ok_or_else(|| Diagnostic::error(format!("the definition has no rule `{HEAD}`")))?;
        let cell = |name| terms::cell(theory, name);
        Ok(CodeLoops {
            project: verifier.project,
            head,
            k: cell("k")?,
            code: cell("code")?,
            pc: cell("pc")?,
            stack: cell("stack")?,
            labels: RefCell::default(),
        })
    }

    /// The words of the stack, from the top.
    fn stack<'t>(
        &self,
        rewriter: &Rewriter,
        configuration: &'t Term,
    ) -> impl Iterator<Item = &'t Term> + use<'t> {
        let rest = |stack: &&'t Term| stack.arguments().get(1);
        std::iter::successors(rewriter.cell(configuration, self.stack), rest)
            .filter_map(|it| it.arguments().first())
    }
}

impl Loops for CodeLoops<'_> {
    fn is_head(&self, rule: RuleId) -> bool {
        rule == self.head
    }

    /// The frames that wait are in `<k>`, and the places that internal calls return to are on the stack.
    fn place(&self, rewriter: &Rewriter, configuration: &Term) -> u64 {
        let mut hasher = DefaultHasher::new();
        let [k, code, pc] = [self.k, self.code, self.pc].map(|cell| rewriter.cell(configuration, cell));
        [k, code, pc].map(|content| content.map(Term::hash_code)).hash(&mut hasher);
        let mut known = self.labels.borrow_mut();
        let labels =
            code.map(|code| &*known.entry(code.clone()).or_insert_with(|| labels(known_start(code))));
        for word in self.stack(rewriter, configuration) {
            let number = word.as_literal().and_then(|word| usize::try_from(word.mint_bits()).ok());
            number.filter(|number| labels.is_some_and(|labels| labels.contains(number))).hash(&mut hasher);
        }
        hasher.finish()
    }

    fn describe(&self, rewriter: &Rewriter, configuration: &Term) -> String {
        let code = rewriter.cell(configuration, self.code).map(known_start).unwrap_or_default();
        let next = rewriter.cell(configuration, self.pc).and_then(Term::as_small_int).unwrap_or(1);
        let pc = usize::try_from(next - 1).unwrap_or(0);
        let mut sections = [Section::Runtime, Section::Init].into_iter();
        let found = sections.find_map(|section| Some((section, self.project.identify(section, code)?)));
        match found.map(|(section, contract)| (contract, contract.location(section, pc))) {
            Some((_, Some(location))) => location.to_string(),
            Some((contract, None)) => format!("byte {pc} of {}", contract.name),
            None => format!("byte {pc}"),
        }
    }
}

/// Why a proof that has reached this limit holds within a bound on a loop, if it does.
pub fn bound(loops: &LoopReport, limit: Limit) -> Option<String> {
    let places = loops.unrolled.iter().join(" and ");
    match (limit, places.is_empty()) {
        (Limit::Depth, true) => Some("a path was cut off, since it kept splitting".to_owned()),
        (Limit::Depth, false) => Some(format!(
            "no invariant was found for the loop at {places}, and only its first rounds were checked"
        )),
        (Limit::Time | Limit::Steps | Limit::Branches | Limit::Memory, false) => Some(format!(
            "no invariant was found for the loop at {places}, and it was unrolled until {limit}"
        )),
        _ => None,
    }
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
