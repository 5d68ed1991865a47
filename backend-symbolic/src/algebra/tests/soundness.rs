//! Random terms over every theory, each built from earlier ones, so that they share and cancel. Under a few
//! random assignments, a normal form and its condition must evaluate as the builtins do on the values.

use dashu_int::IBig;
use fastrand::Rng;
use kcore::Hook::*;
use kcore::builtin::Undefined;

use super::operations::*;
use super::*;
use crate::algebra::apply::is_exhaustion;
use crate::algebra::{Bounds, Oracle, Partial, Scope, Substitution};
use crate::term::Operator;

/// Each gives every variable a value.
pub struct Assignments<'a> {
    pub algebra: &'a Algebra,
    pub values: Vec<Substitution>,
    /// Out of 4, how many of the formulas on which they agree it answers.
    pub candour: u64,
}

impl Assignments<'_> {
    pub fn evaluate(&self, index: usize, term: &Term) -> Option<Value> {
        self.algebra.evaluate(term, &mut |term, arguments| match term.operator() {
            Operator::Call(_) => Some(boxed(self.algebra, &arguments[0])),
            _ => self.values[index][term].to_value(),
        })
    }

    fn truth(&self, index: usize, formula: &Term) -> Option<bool> {
        self.evaluate(index, formula)?.as_bool()
    }
}

impl Oracle for Assignments<'_> {
    fn decide(&self, formula: &Term) -> Option<bool> {
        let first = (formula.hash_code() % 4 < self.candour).then(|| self.truth(0, formula))??;
        (1..self.values.len()).all(|index| self.truth(index, formula) == Some(first)).then_some(first)
    }

    fn bounds(&self, number: &Term) -> Option<Bounds> {
        let point = |index| Some(Bounds::point(self.evaluate(index, number)?.as_int()?.into_owned()));
        (number.hash_code() % 4 < self.candour).then_some(())?;
        (1..self.values.len()).try_fold(point(0)?, |bounds, index| Some(bounds.hull(point(index)?)))
    }
}

/// A normal form, with what the application that it stands for is under each assignment.
#[derive(Clone)]
struct Sample {
    sort: SortId,
    partial: Partial,
    values: Vec<Option<Value>>,
}

struct Trial<'a> {
    seed: u64,
    random: Rng,
    assignments: &'a Assignments<'a>,
    scope: Scope<'a>,
    samples: Vec<Sample>,
}

impl Trial<'_> {
    fn leaf(&self, sort: SortId, term: Term) -> Sample {
        let values =
            (0..self.assignments.values.len()).map(|index| self.assignments.evaluate(index, &term)).collect();
        Sample { sort, partial: Partial { term, defined: Term::TRUE }, values }
    }

    /// A literal, or an earlier term: most often a recent one.
    fn pick(&mut self, mut sort: SortId, is_wild: bool) -> Sample {
        if matches!(sort, ITEM | EXP) && self.random.u8(..3) > 0 {
            sort = if self.random.u8(..4) > 0 { INT } else { EXP };
        }
        if self.random.u8(..10) < if matches!(sort, ENDIANNESS | SIGNEDNESS) { 9 } else { 3 } {
            let value = random_value(&self.scope, &mut self.random, sort, is_wild);
            return self.leaf(sort, self.scope.value(&value));
        }
        let fitting: Vec<_> = self.samples.iter().filter(|sample| sample.sort == sort).collect();
        let first = if self.random.bool() { 0 } else { fitting.len().saturating_sub(3) };
        fitting[self.random.usize(first..fitting.len())].clone()
    }

    fn step(&mut self, families: [Family; 2]) {
        let (scope, sort) = (self.scope, self.random.choice(SORTS).unwrap());
        let family = [GENERAL, families[0], families[0], families[0], families[1]][self.random.usize(..5)];
        let (hooks, mut places, mut result) =
            family.get(self.random.usize(..family.len())).map(|row| (row.0, row.1.to_vec(), row.2)).unwrap();
        let mut hook = hooks[self.random.usize(..hooks.len())];
        let width = self.random.choice([BYTE, WORD, WORD, ODD_WORD]).unwrap();
        places
            .iter_mut()
            .chain([&mut result])
            .filter(|place| **place == WORD)
            .for_each(|place| *place = width);
        match self.random.u8(..16) {
            0 => (hook, places) = (KequalIte, vec![BOOL, result, result]),
            1 | 2 => (hook, places, result) = (KequalEq, vec![result, result], BOOL),
            3 if sort != K => (hook, places, result) = (KequalEq, vec![ITEM, sort], BOOL),
            4 => return self.construct(),
            5 => return self.inspect(),
            _ => {}
        }
        let is_wild = |index| {
            !matches!(hook, IntPow | IntShl | ListMake | BytesPadLeft | BytesPadRight)
                && (hook, index) != (BytesInt2bytes, 0)
                && (family != LISTS && family != MAPS && family != SETS)
                && (![BYTE_STRINGS, DIGESTS].contains(&family) || hook == BytesInt2bytes)
        };
        let arguments: Vec<_> =
            places.iter().enumerate().map(|(index, &sort)| self.pick(sort, is_wild(index))).collect();
        let is_large = |value: &Value| value.as_int().is_some_and(|number| *number > IBig::from(300));
        let counts = match hook {
            IntPow | IntShl | BytesPadLeft | BytesPadRight => &arguments[1..2],
            ListMake | BytesInt2bytes => &arguments[..1],
            IntBitRange => &arguments[2..],
            _ => &[],
        };
        if !counts.iter().flat_map(|count| count.values.iter().flatten()).any(is_large) {
            self.check(
                &format!("{hook:?}"),
                result,
                &arguments,
                |terms| scope.builtin(hook, result, terms),
                |values| scope.run_hook(hook, result, values),
            );
        }
    }

    fn construct(&mut self) {
        let scope = self.scope;
        let symbol = [scope.symbol("pair"), scope.symbol("box"), SymbolId::THEN][self.random.usize(..3)];
        let declared = &scope.signature().symbols[symbol];
        let arguments: Vec<_> = declared.arguments.iter().map(|&sort| self.pick(sort, false)).collect();
        self.check(
            &declared.name,
            declared.sort,
            &arguments,
            |terms| scope.apply(symbol, terms).unwrap(),
            |values| match values {
                [content] => Ok(boxed(&scope, content)),
                _ => Ok(Value::node(symbol, values.to_vec())),
            },
        );
    }

    /// Tests a head or a sort, and takes the field or the cast that this allows.
    fn inspect(&mut self) {
        let (scope, subject) = (self.scope, [self.pick(ITEM, false)]);
        let sort = self.random.choice([INT, BOOL, EXP, BOXED]).unwrap();
        let head = scope.symbol(self.random.choice(["pair", "boxInt", "nil"]).unwrap());
        let heads = kcore::matching::Heads::new(
            scope.signature(),
            scope.signature().heads(ITEM).filter(|_| self.random.bool()),
        );
        let total = |term| Partial { term, defined: Term::TRUE };
        self.check(
            "heads",
            BOOL,
            &subject,
            |terms| total(scope.has_heads(&terms[0], &heads)),
            |values| Ok(heads.contains(values[0].head()).into()),
        );
        self.check(
            "cast",
            if sort == BOXED { EXP } else { sort },
            &subject,
            |terms| Partial { term: scope.cast(&terms[0], sort), defined: scope.has_sort(&terms[0], sort) },
            |values| {
                scope
                    .catalogue
                    .heads(sort)
                    .contains(values[0].head())
                    .then(|| values[0].clone())
                    .ok_or(Undefined::IllSorted)
            },
        );
        if let Some(&sort) = scope.signature().symbols[head].arguments.first() {
            self.check(
                "field",
                sort,
                &subject,
                |terms| Partial {
                    term: scope.field(&terms[0], head, 0),
                    defined: scope.has_head(&terms[0], head),
                },
                |values| {
                    (values[0].head() == head)
                        .then(|| values[0].fields()[0].clone())
                        .ok_or(Undefined::IllSorted)
                },
            );
        }
    }

    fn check(
        &mut self,
        name: &str,
        sort: SortId,
        arguments: &[Sample],
        build: impl Fn(&[Term]) -> Partial,
        run: impl Fn(&mut [Value]) -> Result<Value, Undefined>,
    ) {
        let mut values = Vec::new();
        for index in 0..self.assignments.values.len() {
            let inputs: Option<Vec<_>> =
                arguments.iter().map(|argument| argument.values[index].clone()).collect();
            match inputs.map(|mut inputs| run(&mut inputs)) {
                Some(Err(reason)) if is_exhaustion(reason) => return,
                outcome => values.push(outcome.and_then(Result::ok)),
            }
        }
        let terms: Vec<_> = arguments.iter().map(|argument| argument.partial.term.clone()).collect();
        let Partial { term, defined } = build(&terms);
        let defined = self
            .scope
            .all(arguments.iter().map(|argument| argument.partial.defined.clone()).chain([defined]));
        let sample = Sample { sort, partial: Partial { term, defined }, values };
        for index in 0..sample.values.len() {
            if let Err(fault) = self.verify(&sample, index) {
                let used: Vec<_> = terms
                    .iter()
                    .flat_map(Term::variables)
                    .map(|variable| (self.assignments.values[index][&variable].clone(), variable))
                    .collect();
                panic!(
                    "seed {}: {fault}\n{name}{terms:?}\ngives {:?}\nunder {used:?}\nand should be {:?}",
                    self.seed, sample.partial, sample.values[index]
                );
            }
        }
        let is_modest =
            |value: &Value| value.as_int().is_none_or(|number| number.as_sign_words().1.len() < 20);
        let is_useful =
            sample.values.iter().any(Option::is_some) && sample.values.iter().flatten().all(is_modest);
        if is_useful && sample.partial.term.size() < 300 {
            self.samples.push(sample);
        }
    }

    fn verify(&mut self, sample: &Sample, index: usize) -> Result<(), String> {
        let (assignments, Partial { term, defined }) = (self.assignments, &sample.partial);
        let expect = |condition: bool, fault: &str| condition.then_some(()).ok_or(fault.to_owned());
        expect(
            assignments.truth(index, defined) == Some(sample.values[index].is_some()),
            "wrong definedness",
        )?;
        let Some(value) = &sample.values[index] else { return Ok(()) };
        expect(assignments.evaluate(index, term).as_ref() == Some(value), "wrong value")?;
        expect(self.scope.heads(term).contains(value.head()), "wrong heads")?;
        expect(value.as_int().is_none_or(|number| self.scope.bounds(term).admit(&number)), "wrong bounds")?;

        let mut some = assignments.values[index].clone();
        some.retain(|variable, _| (variable.hash_code() ^ term.hash_code()) % 3 == 0);
        let instance = self.scope.substitute(term, &some);
        expect(
            assignments.evaluate(index, &instance).as_ref() == Some(value),
            &format!("wrong instance {instance:?}"),
        )?;
        let ground = self.scope.plain().substitute(&instance, &assignments.values[index]);
        expect(
            ground.has_call() || ground == self.scope.value(value),
            &format!("not its value when ground: {ground:?}"),
        )?;
        expect(
            !matches!(sample.sort, MAP | SET) || self.selects_rightly(term, value, index),
            "wrong selections",
        )
    }

    fn selects_rightly(&mut self, term: &Term, value: &Value, index: usize) -> bool {
        let (assignments, key) = (self.assignments, self.pick(ITEM, false));
        let evaluate = |term: &Term| assignments.evaluate(index, term);
        let held = |selections: Vec<crate::algebra::Selection>| {
            let held = selections
                .into_iter()
                .filter(|selection| assignments.truth(index, &selection.condition) != Some(false));
            held.map(|selection| evaluate(&selection.key).zip(evaluate(&selection.value)))
                .collect::<Option<Vec<_>>>()
        };
        let (named, unknown) = self.scope.each(term);
        let mut whole = unknown
            .map_or(Some(Value::constant(value.head())), |unknown| evaluate(&unknown))
            .unwrap_or_default();
        whole.as_map_mut().extend(held(named).unwrap_or_default());
        whole == *value
            && key.values[index].as_ref().is_none_or(|wanted| {
                let entry = value.as_map().get(wanted).map(|found| (wanted.clone(), found.clone()));
                held(self.scope.select(term, &key.partial.term)) == Some(Vec::from_iter(entry))
            })
    }
}

/// `KITE_TRIALS` asks for more.
#[test]
fn normal_forms_and_their_conditions_agree_with_the_builtins() {
    let algebra = &algebra();
    algebra.assume_ideal_hashes();
    let trials = std::env::var("KITE_TRIALS").map_or(800, |trials| trials.parse().unwrap());
    let (mut built, mut symbolic) = (0, 0);
    for seed in 0..trials {
        let mut random = Rng::with_seed(seed);
        let families = [FAMILIES[seed as usize % FAMILIES.len()], FAMILIES[random.usize(..FAMILIES.len())]];
        let names = |sort| ["A", "B", "C"].into_iter().take(if sort == INT { 3 } else { 2 });
        let variables: Vec<_> = SORTS
            .into_iter()
            .flat_map(|sort| names(sort).map(move |name| Term::variable(&format!("{name}{}", sort.0), sort)))
            .collect();
        let is_wild = families[0] == INTEGERS || families[0] == WORDS || families[0] == FIELDS;
        let values = (0..random.usize(1..6)).map(|_| {
            variables
                .iter()
                .map(|variable| {
                    (
                        variable.clone(),
                        algebra.value(&random_value(algebra, &mut random, variable.sort(), is_wild)),
                    )
                })
                .collect()
        });
        let assignments =
            &Assignments { algebra, values: values.collect(), candour: [0, 0, 2, 4][random.usize(..4)] };
        let mut trial =
            Trial { seed, random, assignments, scope: algebra.under(assignments), samples: Vec::new() };
        trial.samples =
            variables.iter().map(|variable| trial.leaf(variable.sort(), variable.clone())).collect();
        (0..80).for_each(|_| trial.step(families));

        let terms: Vec<_> = trial.samples.iter().map(|sample| sample.partial.term.clone()).collect();
        assert_eq!(algebra.load(&algebra.save(&terms)).as_ref(), Some(&terms), "seed {seed}");
        assert_eq!(algebra.export(&terms).terms.len(), terms.len());
        built += terms.len() - variables.len();
        symbolic += terms[variables.len()..].iter().filter(|term| !term.is_ground()).count();
    }
    assert!(built > 50 * trials as usize && 2 * symbolic > built, "{symbolic} of {built} terms are symbolic");
}
