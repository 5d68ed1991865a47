//! Variables in storage, found through solc's layout: places to read and write, and patterns of accesses.

use alloy_primitives::U256;
use kite_solidity::{Encoding, StorageLayout, StorageType};

use super::{Builder, Expression, Member, Operator, Statement, Type, Value, Variable, two_to};

const STRING_BITS: usize = 64;

/// The facts that the handler of accesses starts with. A key and a distance follow for each hash.
#[derive(Clone, Copy)]
pub enum Access {
    Account,
    IsStore,
    Slot,
    Old,
    New,
    /// How many lead to the slot, or -1 if that is not known.
    Hashes,
    /// The small slot that they start from.
    Root,
}

#[derive(Clone)]
pub struct Place<'s> {
    pub member: usize,
    layout: &'s StorageLayout,
    /// `None` for a whole word with no type of its own.
    kind: Option<&'s StorageType>,
    slot: Expression,
    /// In bytes, from the slot's least significant one.
    offset: Expression,
    is_alone: bool,
    pub is_transient: bool,
}

/// The accesses to a place with any keys, as conditions on the facts.
pub struct Pattern<'s> {
    /// Its slot counts from the last hash.
    pub place: Place<'s>,
    hashes: u32,
    /// What holds of the hashes before the last.
    earlier: Vec<Expression>,
    /// The slots of an item, if the last hash is an array's.
    stride: Option<U256>,
}

impl Access {
    pub fn fact(self) -> Expression {
        Variable::Local(self as u32).into()
    }
}

impl<'s> Place<'s> {
    fn origin(member: usize, layout: &'s StorageLayout, is_transient: bool) -> Place<'s> {
        let zero = Expression::number(0);
        Place { member, layout, kind: None, slot: zero.clone(), offset: zero, is_alone: true, is_transient }
    }

    fn typed(&self, id: Option<&String>) -> Option<&'s StorageType> {
        self.layout.type_of(id?)
    }

    fn at(&self, slot: Expression, kind: Option<&'s StorageType>) -> Place<'s> {
        Place { slot, kind, offset: Expression::number(0), is_alone: true, ..self.clone() }
    }

    fn among(&self, variables: &'s [kite_solidity::Variable], name: &str) -> Option<Place<'s>> {
        let found = variables.iter().find(|it| it.label == name)?;
        Some(Place {
            offset: Expression::number(found.offset),
            is_alone: variables.iter().filter(|it| it.slot == found.slot).count() == 1,
            ..self.at(self.slot.clone().plus(found.slot.into()), self.typed(Some(&found.type_id)))
        })
    }

    /// A member of a struct, or the `length` of an array.
    pub fn field(&self, name: &str) -> Option<Place<'s>> {
        match self.kind? {
            kind if kind.encoding == Encoding::DynamicArray && name == "length" => {
                Some(self.at(self.slot.clone(), None))
            }
            kind => self.among(&kind.members, name),
        }
    }

    /// Whether it has its slots to itself, as a struct or an array always does.
    pub fn is_alone(&self) -> bool {
        self.is_alone
    }

    /// Its type, as the source writes it.
    pub fn label(&self) -> &'s str {
        self.kind.map_or("uint256", |kind| &kind.label)
    }

    /// The word so many slots on.
    pub fn word_after(&self, slots: Expression) -> Place<'s> {
        self.at(self.slot.clone().plus(slots), None)
    }

    /// That of a mapping's keys, or of an array's indices.
    pub fn key_type(&self, builder: &Builder) -> Option<Type> {
        match self.kind?.key.as_ref() {
            Some(key) => self.at(self.slot.clone(), self.typed(Some(key))).declared(builder),
            None => self.kind?.base.as_ref().map(|_| Type::WORD),
        }
    }

    /// `key` is of the [key type](Place::key_type).
    pub fn index(&self, key: &Value) -> Option<Place<'s>> {
        let (kind, hash) = (self.kind?, |data| Operator::Hash.of([data]));
        if kind.encoding == Encoding::Mapping {
            let key = if key.kind.is_bytes() { key.single() } else { key.encoding() };
            return Some(
                self.at(hash(key.followed_by(self.slot.clone().word())), self.typed(kind.value.as_ref())),
            );
        }
        let item = self.typed(kind.base.as_ref())?;
        let is_dynamic = kind.encoding == Encoding::DynamicArray;
        let first = if is_dynamic { hash(self.slot.clone().word()) } else { self.slot.clone() };
        let Ok(size @ 1..=16) = usize::try_from(item.bytes) else {
            let distance = Operator::Multiply.of([key.single(), slots_of(item).into()]);
            return Some(self.at(first.plus(distance), Some(item)));
        };
        let offset = key.single().modulo(32 / size).times(size);
        Some(Place {
            offset,
            is_alone: false,
            ..self.at(first.plus(key.single().over(32 / size)), Some(item))
        })
    }

    fn declared(&self, builder: &Builder) -> Option<Type> {
        let Some(kind) = self.kind else { return Some(Type::WORD) };
        match kind.label.split_once(' ') {
            _ if kind.base.is_some() || kind.key.is_some() || !kind.members.is_empty() => None,
            Some(("contract" | "address", _)) => Some(Type::Address),
            Some(("enum", name)) => builder.scene.named(name).or(Some(Type::Unsigned(8))),
            _ => builder.scene.named(&kind.label),
        }
    }

    /// `None` unless it holds one number or truth value.
    pub fn value_type(&self, builder: &Builder) -> Option<Type> {
        self.declared(builder).filter(|kind| !kind.is_bytes())
    }

    /// How many values its bytes can have.
    fn modulus(&self) -> dashu_int::IBig {
        two_to(8 * self.kind.map_or(32, |kind| kind.bytes.saturating_to::<usize>().min(32)))
    }

    /// Its bytes, as a number, given the word of its slot.
    pub fn within(&self, word: Expression) -> Expression {
        let shifted = match &self.offset {
            Expression::Number(offset) if offset.is_zero() => word,
            offset => Operator::ShiftRight.of([word, offset.clone().times(8)]),
        };
        if self.modulus() == two_to(256) { shifted } else { shifted.modulo(self.modulus()) }
    }

    /// Its value, given the word of its slot.
    pub fn value(&self, kind: &Type, word: Expression) -> Value {
        Value::new(kind.clone(), kind.read(self.within(word)))
    }

    /// Its value in some storage.
    pub fn read(&self, kind: &Type, storage: Expression) -> Value {
        self.value(kind, storage.slot(self.slot.clone()))
    }
}

fn slots_of(kind: &StorageType) -> U256 {
    kind.bytes.div_ceil(U256::from(32))
}

impl<'s> Builder<'s> {
    /// Slot 0 of a member. `None` if the compiler gave no layout.
    pub fn origin(&self, member: usize) -> Option<Place<'s>> {
        Some(Place::origin(member, self.scene.members[member].contract.storage_layout()?, false))
    }

    pub fn transient_variable(&self, member: usize, name: &str) -> Option<Place<'s>> {
        let layout = self.scene.members[member].contract.transient_layout()?;
        Place::origin(member, layout, true).among(&layout.variables, name)
    }

    /// The storage or the transient storage that a place is in.
    pub fn slots(&mut self, place: &Place) -> Expression {
        match self.transient(place.member) {
            _ if !place.is_transient => self.storage(place.member),
            Some(slots) => slots.into(),
            None => {
                self.refuse("a transient variable that no code uses", None);
                Operator::Empty.of([])
            }
        }
    }

    /// Tells the handler of accesses where a member's own arrays and strings are.
    pub fn name_arrays(&mut self, member: usize) {
        let Some(layout) = self.scene.members[member].contract.storage_layout() else { return };
        for variable in &layout.variables {
            let encoding = layout.type_of(&variable.type_id).map(|it| it.encoding);
            if matches!(encoding, Some(Encoding::DynamicArray | Encoding::Bytes)) {
                self.emit(Statement::Array(variable.slot.into()));
            }
        }
    }

    /// In the handler of accesses: keeps a member's own strings so short that each of their slots has a path.
    pub fn bound_strings(&mut self, member: usize) {
        let Member { contract, address, .. } = &self.scene.members[member];
        let Some(layout) = contract.storage_layout() else { return };
        let is_string = |id| layout.type_of(id).is_some_and(|it| it.encoding == Encoding::Bytes);
        for variable in layout.variables.iter().filter(|it| is_string(&it.type_id)) {
            self.trust(format!("no string in storage has 2^{STRING_BITS} bytes or more"));
            let is_own = Access::Account.fact().equals((*address).into());
            // The slot of a long string holds twice its length, and 1.
            let word = Access::Old.fact();
            let is_short =
                word.clone().modulo(2).is(0).or(word.below(Expression::Number(two_to(STRING_BITS + 1))));
            self.when(is_own.and(Access::Slot.fact().equals(variable.slot.into())), |this| {
                this.assume(is_short)
            });
        }
    }

    pub fn variable(&self, member: usize, name: &str) -> Option<Place<'s>> {
        let origin = self.origin(member)?;
        origin.among(&origin.layout.variables, name)
    }

    /// No handler runs.
    pub fn write(&mut self, place: &Place, value: &Value) {
        let storage = self.slots(place);
        let (word, new) = (storage.clone().slot(place.slot.clone()), value.single());
        let new = if value.kind == Type::Bool { new.flag() } else { new.modulo(place.modulus()) };
        let shifted = |number| Operator::ShiftLeft.of([number, place.offset.clone().times(8)]);
        let word = word.clone().minus(shifted(place.within(word))).plus(shifted(new));
        let slots = Operator::WithSlot.of([storage, place.slot.clone(), word]);
        match self.transient(place.member) {
            Some(variable) if place.is_transient => self.assign(variable, slots),
            _ => self.set_storage(place.member, slots),
        }
    }
}

impl<'s> Pattern<'s> {
    pub fn new(place: Place<'s>) -> Pattern<'s> {
        Pattern { place, hashes: 0, earlier: Vec::new(), stride: None }
    }

    pub fn is_hashed(&self) -> bool {
        self.hashes > 0
    }

    /// How far the slot is after the last hash, or after 0.
    fn distance(&self) -> Expression {
        Variable::Local(Access::Root as u32 + 2 * self.hashes).into()
    }

    fn is_at_distance(&self) -> Expression {
        let distance = self
            .stride
            .into_iter()
            .fold(self.distance(), |it, stride| Operator::Modulo.of([it, stride.into()]));
        distance.equals(self.place.slot.clone())
    }

    /// Goes on to any entry or item, and gives its key. `None` for keys of any length, and arrays that are packed or
    /// of a fixed length.
    pub fn descend(&mut self, key_type: &Type) -> Option<Value> {
        let kind =
            self.place.kind.filter(|kind| kind.encoding != Encoding::Inplace && !key_type.is_bytes())?;
        let inner = self.place.typed(kind.value.as_ref().or(kind.base.as_ref()))?;
        let key = Expression::from(Variable::Local(Access::Root as u32 + 2 * self.hashes + 1));
        let is_array = kind.encoding == Encoding::DynamicArray;
        if is_array && inner.bytes <= U256::from(16) {
            return None;
        }
        self.earlier.extend([self.is_at_distance(), key.clone().is(-1).equals(Expression::Truth(is_array))]);
        self.hashes += 1;
        self.place = self.place.at(Expression::number(0), Some(inner));
        self.stride = is_array.then(|| slots_of(inner));
        let key = match (self.stride, key_type) {
            (Some(stride), _) => Operator::Quotient.of([self.distance(), stride.into()]),
            (_, Type::FixedBytes(size)) => key.over(two_to(8 * (32 - size))),
            _ => key_type.read(key),
        };
        Some(Value::new(key_type.clone(), key))
    }

    /// Each can be evaluated only where the one before holds.
    pub fn conditions(&self) -> [Expression; 2] {
        if !self.is_hashed() {
            return [Expression::Truth(true), Access::Slot.fact().equals(self.place.slot.clone())];
        }
        [
            Access::Hashes.fact().is(self.hashes),
            Expression::all(self.earlier.clone()).and(self.is_at_distance()),
        ]
    }
}
