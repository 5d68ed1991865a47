//! Follows names, members and indices to the words that hold them: through the ABI for arguments, solc's layout for
//! storage, and the stack and memory for a loop's own variables.

use alloy_dyn_abi::{DynSolType, Specifier};
use alloy_json_abi::Param;
use alloy_primitives::{Address, address};
use dashu_int::{IBig, UBig};
use kcore::{Diagnostic, Hook, Span};
use kite_solidity::{Contract, Encoding, StorageLayout, StorageType, Variable};

use super::check::{Checker, Clause};
use super::formula::Node;
use super::syntax::{Expression, Word};
use crate::abi::SELECTOR;
use crate::words::{WORD, integer};

/// Where forge puts a test contract.
const TEST_CONTRACT: Address = address!("7FA9385bE102ac3EAc297483Dd6233D62b3e1496");

pub enum Meaning<'a> {
    Number(Node),
    Truth(Node),
    /// A word of the stack, whose type is not known.
    Local(Node),
    Contract {
        contract: &'a Contract,
        address: Node,
    },
    /// An array, string or struct among the arguments, and where its encoding starts.
    Encoded {
        kind: DynSolType,
        fields: &'a [Param],
        start: Node,
    },
    /// The same in storage, or a mapping.
    Stored {
        home: Home<'a>,
        kind: &'a StorageType,
        slot: Node,
    },
}

/// The account that something is stored in.
pub struct Home<'a> {
    layout: &'a StorageLayout,
    address: Node,
}

impl Meaning<'_> {
    pub fn what(&self) -> String {
        match self {
            Meaning::Number(_) | Meaning::Local(_) => "a number".to_owned(),
            Meaning::Truth(_) => "a condition".to_owned(),
            Meaning::Contract { contract, .. } => format!("a `{}`", contract.name),
            Meaning::Encoded { kind, .. } => format!("a `{kind}`"),
            Meaning::Stored { kind, .. } => format!("a `{}`", kind.label),
        }
    }
}

fn is_word(kind: &DynSolType) -> bool {
    use DynSolType::*;
    matches!(kind, Bool | Int(_) | Uint(_) | FixedBytes(_) | Address | Function)
}

fn head_size(kind: &DynSolType) -> usize {
    if kind.is_dynamic() { WORD } else { WORD.saturating_mul(kind.minimum_words()) }
}

/// What a word of this type means. Fixed bytes are a number without the zeros that follow them.
fn scalar<'a>(kind: &DynSolType, word: Node) -> Meaning<'a> {
    match kind {
        DynSolType::Bool => Meaning::Truth(word.nonzero()),
        DynSolType::Int(_) => Meaning::Number(word.cut(8 * WORD, true)),
        DynSolType::FixedBytes(size) => Meaning::Number(word.with(Hook::IntShr, 8 * (WORD - size))),
        _ => Meaning::Number(word),
    }
}

/// The value whose head is at `head`, among those whose encoding starts at `start`.
fn encoded<'a>(kind: DynSolType, fields: &'a [Param], start: Node, head: Node) -> Meaning<'a> {
    match (is_word(&kind), kind.is_dynamic()) {
        (true, _) => scalar(&kind, Node::Input(head.into())),
        (_, true) => Meaning::Encoded { kind, fields, start: start.plus(Node::Input(head.into())) },
        (_, false) => Meaning::Encoded { kind, fields, start: head },
    }
}

/// The parameter or field of this name, with the offset of its head.
fn field<'a>(fields: &'a [Param], name: &str) -> Option<(DynSolType, &'a [Param], usize)> {
    let index = fields.iter().position(|field| field.name == name)?;
    let kinds: Vec<DynSolType> = fields.iter().map(|field| field.resolve().ok()).collect::<Option<_>>()?;
    let offset = kinds[..index].iter().map(head_size).fold(0, usize::saturating_add);
    Some((kinds[index].clone(), &fields[index].components, offset))
}

impl<'a> Checker<'a> {
    pub(super) fn name(&mut self, name: &str, span: Span) -> Result<Meaning<'a>, Diagnostic> {
        if let Some((kind, fields, offset)) = field(&self.function.inputs, name) {
            let head = Node::number(SELECTOR).plus(Node::number(offset));
            return Ok(match is_word(&kind) && self.clause.is_of_loop() {
                true => scalar(&kind, self.local(name, Some(Node::Input(head.into())))),
                false => encoded(kind, fields, Node::number(SELECTOR), head),
            });
        }
        let outputs = &self.function.outputs;
        let index = outputs.iter().position(|it| it.name == name || name == "result" && outputs.len() == 1);
        if let Some(index) = index.filter(|_| self.clause == Clause::Ensures)
            && let Ok(kind) = outputs[index].resolve()
        {
            return Ok(scalar(&kind, Node::Output(index)));
        }
        if self.clause == Clause::Invariant {
            let own = Node::Constant(UBig::from_be_bytes(TEST_CONTRACT.as_slice()).into());
            match (self.variable(self.contract, own.clone(), name), self.project.contract(name)) {
                _ if name == "this" => {
                    return Ok(Meaning::Contract { contract: self.contract, address: own });
                }
                (Some(meaning), _) => return Ok(meaning),
                (_, Ok(contract)) => return Ok(Meaning::Contract { contract, address: Node::Running }),
                _ => {}
            }
        }
        let is_written = |text: &str| {
            text.split(|it: char| !it.is_alphanumeric() && it != '_' && it != '$').any(|it| it == name)
        };
        match self.clause.is_of_loop() {
            true if self.contract.sources_of_build().iter().any(|file| is_written(&file.text)) => {
                Ok(Meaning::Local(self.local(name, None)))
            }
            true => {
                Err(Diagnostic::error(format!("no source of the project has the name `{name}`")).at(span))
            }
            false => Err(Diagnostic::error(format!("`{}` has no parameter `{name}`", self.function.name))
                .at(span)
                .note("`ensures` can also name what is returned, as `result` or by its own name")),
        }
    }

    fn variable(&self, contract: &'a Contract, address: Node, name: &str) -> Option<Meaning<'a>> {
        let layout = contract.storage_layout()?;
        self.stored_field(Home { layout, address }, &layout.variables, Node::number(0), name)
    }

    fn stored_field(
        &self,
        home: Home<'a>,
        fields: &[Variable],
        slot: Node,
        name: &str,
    ) -> Option<Meaning<'a>> {
        let field = fields.iter().find(|field| field.label == name)?;
        self.stored(
            home,
            &field.type_id,
            slot.plus(Node::Constant(integer(field.slot))),
            usize::from(field.offset),
        )
    }

    /// `offset` is in bytes, from the low end of the slot.
    fn stored(&self, home: Home<'a>, type_id: &str, slot: Node, offset: usize) -> Option<Meaning<'a>> {
        let kind = home.layout.type_of(type_id)?;
        if kind.encoding != Encoding::Inplace || kind.base.is_some() || !kind.members.is_empty() {
            return Some(Meaning::Stored { home, kind, slot });
        }
        let word = Node::Slot(home.address.into(), slot.into()).with(Hook::IntShr, 8 * offset);
        let bits = 8 * kind.bytes.saturating_to::<usize>().clamp(1, WORD);
        let value = word.cut(bits, matches!(kind.label.parse(), Ok(DynSolType::Int(_))));
        Some(match kind.label.strip_prefix("contract ").and_then(|name| self.project.contract(name).ok()) {
            Some(contract) => Meaning::Contract { contract, address: value },
            None if kind.label == "bool" => Meaning::Truth(value.nonzero()),
            None => Meaning::Number(value),
        })
    }

    pub(super) fn member(&mut self, whole: Meaning<'a>, member: Word) -> Result<Meaning<'a>, Diagnostic> {
        let mut error =
            Diagnostic::error(format!("{} has no member `{}`", whole.what(), member.text)).at(member.span);
        let is_length = member.text == "length";
        let found = match whole {
            Meaning::Local(pointer) if is_length => Some(Meaning::Number(Node::Memory(pointer.into()))),
            Meaning::Contract { contract, address } => {
                if contract.storage_layout().is_none() {
                    error = error.note(
                        "its layout is not known: put `extra_output = [\"storageLayout\"]` in foundry.toml",
                    );
                }
                self.variable(contract, address, member.text)
            }
            Meaning::Encoded { kind: DynSolType::Tuple(_), fields, start } => {
                field(fields, member.text).map(|(kind, fields, offset)| {
                    encoded(kind, fields, start.clone(), start.plus(Node::number(offset)))
                })
            }
            Meaning::Encoded { kind: DynSolType::FixedArray(_, length), .. } if is_length => {
                Some(Meaning::Number(Node::number(length)))
            }
            Meaning::Encoded { start, .. } if is_length => Some(Meaning::Number(Node::Input(start.into()))),
            Meaning::Stored { home, kind, slot } if is_length && kind.encoding == Encoding::DynamicArray => {
                Some(Meaning::Number(Node::Slot(home.address.into(), slot.into())))
            }
            Meaning::Stored { home, kind, slot } => self.stored_field(home, &kind.members, slot, member.text),
            _ => None,
        };
        found.ok_or(error)
    }

    pub(super) fn index(
        &mut self,
        whole: Meaning<'a>,
        index: &Expression,
        span: Span,
    ) -> Result<Meaning<'a>, Diagnostic> {
        let error = Diagnostic::error(format!("an annotation cannot index {}", whole.what())).at(span);
        let index = self.number(index)?;
        let after_length = |start: Node| start.plus(Node::number(WORD));
        let item = |kind: DynSolType, fields, start: Node| {
            let head = start.clone().plus(index.clone().with(Hook::IntMul, head_size(&kind)));
            Some(encoded(kind, fields, start, head))
        };
        let found = match whole {
            Meaning::Local(pointer) => Some(Meaning::Local(Node::Memory(
                after_length(pointer).plus(index.with(Hook::IntMul, WORD)).into(),
            ))),
            Meaning::Encoded { kind: DynSolType::Array(kind), fields, start } => {
                item(*kind, fields, after_length(start))
            }
            Meaning::Encoded { kind: DynSolType::FixedArray(kind, _), fields, start } => {
                item(*kind, fields, start)
            }
            Meaning::Stored { home, kind, slot } => self.stored_item(home, kind, slot, index),
            _ => None,
        };
        found.ok_or(error)
    }

    /// `None` for keys that are no numbers, and for items that share slots.
    fn stored_item(
        &self,
        home: Home<'a>,
        kind: &StorageType,
        slot: Node,
        index: Node,
    ) -> Option<Meaning<'a>> {
        if let Some((key, value)) = kind.key.as_ref().zip(kind.value.as_ref()) {
            let key = home.layout.type_of(key).filter(|key| key.encoding == Encoding::Inplace)?;
            let index = match key.label.parse() {
                Ok(DynSolType::FixedBytes(size)) => index.with(Hook::IntShl, 8 * (WORD - size)),
                _ => index,
            };
            return self.stored(home, value, Node::Hash(vec![index, slot]), 0);
        }
        let base = kind.base.as_ref()?;
        let size = home.layout.type_of(base)?.bytes.saturating_to::<usize>();
        let start = if kind.encoding == Encoding::DynamicArray { Node::Hash(vec![slot]) } else { slot };
        let slot = start.plus(index.with(Hook::IntMul, IBig::from(size.div_ceil(WORD))));
        (size > WORD / 2).then(|| self.stored(home, base, slot, 0))?
    }
}
