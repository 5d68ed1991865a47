//! Tests of a term's head and sort, and the fields and casts that they allow.

use kcore::matching::Heads;
use kcore::{SortId, SymbolId, SymbolKind};

use super::Algebra;
use super::logic::modest_choice;
use crate::term::{Operator, Term};

/// The head of an overloaded term is spelled out by the sorts of its arguments only below this size,
/// because each overload asks about them anew.
const SMALL_OVERLOADED: u32 = 32;

impl Algebra {
    /// Whether the only equations of this `anywhere` symbol move it to its overloads. A call of it has its
    /// arguments as its fields, and one of those overloads, or itself, as its head.
    pub fn is_only_overloaded(&self, symbol: SymbolId) -> bool {
        self.catalogue.only_overloaded.contains(&symbol)
    }

    /// The symbol of a term whose arguments are its fields.
    pub(super) fn shape(&self, term: &Term) -> Option<SymbolId> {
        match term.operator() {
            Operator::Constructor(symbol) => Some(symbol),
            Operator::Call(symbol) if self.is_only_overloaded(symbol) => Some(symbol),
            _ => None,
        }
    }

    /// Whether `lesser` is `greater` or one of its overloads.
    pub(super) fn is_overload(&self, lesser: SymbolId, greater: SymbolId) -> bool {
        lesser == greater || self.signature().symbols[greater].overloads.contains(&lesser)
    }

    /// The heads that its values can have.
    pub fn heads(&self, term: &Term) -> Heads {
        let signature = self.signature();
        match (term.head(), self.shape(term), term.operator()) {
            (Some(head), ..) => Heads::new(signature, [head]),
            (_, Some(symbol), _) => {
                Heads::new(signature, signature.symbols[symbol].overloads.iter().copied().chain([symbol]))
            }
            (.., Operator::Builtin(kcore::Hook::KAppend)) if super::sequence::has_item(term) => {
                Heads::new(signature, [SymbolId::THEN])
            }
            _ => self.catalogue.heads(term.sort()).clone(),
        }
    }

    pub fn has_head(&self, term: &Term, head: SymbolId) -> Term {
        match term.head() {
            Some(known) => Term::from(known == head),
            None => self.has_heads(term, &Heads::new(self.signature(), [head])),
        }
    }

    pub fn has_sort(&self, term: &Term, sort: SortId) -> Term {
        match self.signature().is_subsort(term.sort(), sort) {
            true => Term::TRUE,
            false => self.has_heads(term, self.catalogue.heads(sort)),
        }
    }

    pub fn has_heads(&self, term: &Term, heads: &Heads) -> Term {
        if let Some(head) = term.head() {
            return heads.contains(head).into();
        }
        let possible = self.heads(term);
        let (wanted, unwanted) = (possible.intersection(heads), possible.difference(heads));
        if wanted.is_empty() || unwanted.is_empty() {
            return Term::from(!wanted.is_empty());
        }
        if let Some([inner]) = term.operands(Operator::Cast) {
            return self.has_heads(inner, &wanted);
        }
        self.in_branches(term, |branch| self.has_heads(branch, heads))
            .or_else(|| self.overload_is_among(term, heads))
            .or_else(|| self.simple_test(term, &possible, &wanted, &unwanted))
            .unwrap_or_else(|| match wanted.len() <= unwanted.len() {
                true => self.compound_test(term, &possible, wanted),
                false => self.not(&self.compound_test(term, &possible, unwanted)),
            })
    }

    /// The constructor that a symbol which is only overloaded becomes, if the sorts of its arguments tell.
    pub(super) fn resolved_overload(&self, symbol: SymbolId, arguments: &[Term]) -> Option<Term> {
        self.is_only_overloaded(symbol).then_some(())?;
        for &overload in &self.signature().symbols[symbol].overloads {
            if self.fits(overload, arguments).as_bool()? {
                return Some(self.construct(overload, arguments));
            }
        }
        Some(self.construct(symbol, arguments))
    }

    fn fits(&self, symbol: SymbolId, arguments: &[Term]) -> Term {
        let places = arguments.iter().zip(&self.signature().symbols[symbol].arguments);
        self.all(places.map(|(argument, &sort)| self.has_sort(argument, sort)))
    }

    /// An overloaded symbol moves to the first overload that its arguments fit.
    fn overload_is_among(&self, term: &Term, heads: &Heads) -> Option<Term> {
        let symbol = self.shape(term).filter(|_| term.size() < SMALL_OVERLOADED)?;
        let symbols = &self.signature().symbols;
        Some(symbols[symbol].overloads.iter().rfold(heads.contains(symbol).into(), |otherwise, &overload| {
            let fits = self.fits(overload, term.arguments());
            self.if_then_else(&fits, &heads.contains(overload).into(), &otherwise)
        }))
    }

    /// One atom, or its negation, that tells `wanted` from `unwanted`.
    fn simple_test(&self, term: &Term, possible: &Heads, wanted: &Heads, unwanted: &Heads) -> Option<Term> {
        let is_constant = |heads: &Heads| Some(self.equal(term, &self.constant(heads.single()?)?));
        let is_of_sort = |heads: &Heads| {
            let fits = |&sort: &SortId| self.catalogue.heads(sort).intersection(possible) == *heads;
            let sort = self
                .signature()
                .sorts
                .ids()
                .filter(fits)
                .min_by_key(|&sort| self.catalogue.heads(sort).len())?;
            Some(self.test(Operator::HasSort(sort), term))
        };
        // Both sides of a test get the same atom, whichever is asked about.
        let either = |test: &dyn Fn(&Heads) -> Option<Term>| {
            let denied = || Some(self.not(&test(unwanted)?));
            match wanted.iter().next() < unwanted.iter().next() {
                true => test(wanted).or_else(denied),
                false => denied().or_else(|| test(wanted)),
            }
        };
        either(&is_constant).or_else(|| either(&is_of_sort))
    }

    /// A disjunction of whole sorts, the largest first, and of single heads.
    fn compound_test(&self, term: &Term, possible: &Heads, mut wanted: Heads) -> Term {
        let sorts = self
            .signature()
            .sorts
            .ids()
            .map(|sort| (self.catalogue.heads(sort).intersection(possible), sort));
        let mut sorts: Vec<_> =
            sorts.filter(|(heads, _)| !heads.is_empty() && heads.is_subset(&wanted)).collect();
        sorts
            .sort_by_key(|(heads, sort)| (std::cmp::Reverse(heads.len()), self.catalogue.heads(*sort).len()));
        let mut tests = Vec::new();
        for (heads, sort) in sorts {
            if !heads.is_disjoint(&wanted) {
                wanted = wanted.difference(&heads);
                tests.push(self.test(Operator::HasSort(sort), term));
            }
        }
        tests.extend(wanted.iter().map(|head| match self.constant(head) {
            Some(constant) => self.equal(term, &constant),
            None => self.test(Operator::HasHead(head), term),
        }));
        self.any(tests)
    }

    fn test(&self, operator: Operator, term: &Term) -> Term {
        self.node(operator, SortId::BOOL, std::slice::from_ref(term))
    }

    /// The only value with this head, if there is only one.
    fn constant(&self, head: SymbolId) -> Option<Term> {
        let symbol = &self.signature().symbols[head];
        let is_constant = symbol.arguments.is_empty() && !matches!(symbol.kind, SymbolKind::Head(_));
        is_constant.then(|| self.construct(head, &[]))
    }

    /// Right where the head of `term` is this one, or one of its overloads.
    pub fn field(&self, term: &Term, head: SymbolId, index: usize) -> Term {
        let is_akin = |&symbol: &SymbolId| self.is_overload(symbol, head) || self.is_overload(head, symbol);
        if let Some(field) = self.shape(term).filter(is_akin).and_then(|_| term.arguments().get(index)) {
            return self.cast(field, self.signature().symbols[head].arguments[index]);
        }
        let is_out = |branch: &Term| branch.head().is_some_and(|other| !is_akin(&other));
        self.in_possible_branches(term, is_out, |branch| self.field(branch, head, index)).unwrap_or_else(
            || {
                let sort = self.signature().symbols[head].arguments[index];
                self.node(Operator::Field(head, index as u16), sort, std::slice::from_ref(uncast(term)))
            },
        )
    }

    /// The term whose fields these are, if its sort has no other head than this.
    #[cold]
    pub(super) fn reassembled<'t>(&self, head: SymbolId, fields: &'t [Term]) -> Option<&'t Term> {
        let whole = fields.first()?.arguments().first()?;
        let is_own = |(field, index): (&Term, u16)| {
            field.operands(Operator::Field(head, index)) == Some(std::slice::from_ref(whole))
        };
        (self.catalogue.heads(whole.sort()).single() == Some(head) && fields.iter().zip(0..).all(is_own))
            .then_some(whole)
    }

    /// Right where `term` is of this sort.
    #[inline]
    pub fn cast(&self, term: &Term, sort: SortId) -> Term {
        if self.signature().is_subsort(term.sort(), sort) {
            return term.clone();
        }
        let is_out = |branch: &Term| self.has_sort(branch, sort).is_false();
        self.in_possible_branches(term, is_out, |branch| self.cast(branch, sort))
            .unwrap_or_else(|| self.node(Operator::Cast, sort, std::slice::from_ref(uncast(term))))
    }

    /// Moves a partial operation into an if-then-else, and drops a branch that is outside its domain.
    fn in_possible_branches(
        &self,
        term: &Term,
        is_out: impl Fn(&Term) -> bool,
        operation: impl Fn(&Term) -> Term,
    ) -> Option<Term> {
        match modest_choice(term)? {
            [_, out, branch] if is_out(out) => Some(operation(branch)),
            [_, branch, out] if is_out(out) => Some(operation(branch)),
            _ => self.in_branches(term, operation),
        }
    }

    /// One of the smallest sorts above both.
    pub(super) fn least_common_supersort(&self, one: SortId, other: SortId) -> SortId {
        let signature = self.signature();
        let above = signature
            .sorts
            .ids()
            .filter(|&sort| signature.is_subsort(one, sort) && signature.is_subsort(other, sort));
        above
            .reduce(|least, sort| if signature.is_subsort(sort, least) { sort } else { least })
            .unwrap_or(SortId::K)
    }
}

pub(super) fn uncast(term: &Term) -> &Term {
    term.operands(Operator::Cast).map_or(term, |arguments| &arguments[0])
}
