//! Sorts, which are the same in every module that uses their name.

use std::ops::Index;

use indexmap::IndexMap;
use kcore::{Id, Span, id};
use serde::{Deserialize, Serialize};

use super::Attributes;

id!(pub SortId);

/// The sorts that every definition starts with.
impl SortId {
    /// Above every sort of terms.
    pub const K: SortId = SortId(0);
    /// Above every sort of terms but `K`.
    pub const KITEM: SortId = SortId(1);
    pub const BOOL: SortId = SortId(2);
    pub const INT: SortId = SortId(3);
    pub const MAP: SortId = SortId(4);
    /// Any cells side by side.
    pub const BAG: SortId = SortId(5);
    /// Any one cell or cell fragment.
    pub const CELL: SortId = SortId(6);
    pub const CONFIGURATION_VARIABLE: SortId = SortId(7);
    /// The grammar's name for what can stand at any sort, such as a variable. No term has it.
    pub const BOTTOM: SortId = SortId(8);

    const NAMES: [&str; 9] = ["K", "KItem", "Bool", "Int", "Map", "Bag", "Cell", "KConfigVar", "KBott"];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SortShape {
    Plain,
    /// The `8` of `MInt{8}`.
    Width(u32),
    /// The parameter at this position in a parametric production.
    Parameter(usize),
    /// `MInt{W}`, where `W` is a width or a parameter. K has no other parametric sort.
    MInt(SortId),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sort {
    /// With any parameter, as in `MInt{8}`.
    pub name: String,
    pub shape: SortShape,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sorts {
    /// Keyed by name. A parameter's key also has its position.
    table: IndexMap<String, Sort, rustc_hash::FxBuildHasher>,
}

impl Default for Sorts {
    fn default() -> Self {
        let mut sorts = Sorts { table: IndexMap::default() };
        for name in SortId::NAMES {
            sorts.intern(name, SortShape::Plain);
        }
        sorts
    }
}

impl Index<SortId> for Sorts {
    type Output = Sort;

    fn index(&self, id: SortId) -> &Sort {
        &self.table[id.index()]
    }
}

impl Sorts {
    pub fn find(&self, name: &str) -> Option<SortId> {
        self.table.get_index_of(name).map(SortId::new)
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = SortId> + use<> {
        (0..self.table.len()).map(SortId::new)
    }

    pub fn intern(&mut self, name: &str, shape: SortShape) -> SortId {
        let key = match self.parameter_in(shape) {
            Some(position) => &format!("{name}/{position}"),
            None => name,
        };
        self.find(key).unwrap_or_else(|| {
            SortId::new(self.table.insert_full(key.to_owned(), Sort { name: name.to_owned(), shape }).0)
        })
    }

    /// The position of the production's parameter that `sort` is or mentions.
    pub fn parameter(&self, sort: SortId) -> Option<usize> {
        self.parameter_in(self[sort].shape)
    }

    fn parameter_in(&self, shape: SortShape) -> Option<usize> {
        match shape {
            SortShape::Parameter(position) => Some(position),
            SortShape::MInt(width) => self.parameter(width),
            SortShape::Plain | SortShape::Width(_) => None,
        }
    }

    /// `sort` with its production's parameters replaced. `None` if no such `MInt` is declared.
    pub fn instantiate(&self, sort: SortId, parameters: &[SortId]) -> Option<SortId> {
        let Some(position) = self.parameter(sort) else { return Some(sort) };
        let argument = *parameters.get(position)?;
        match self[sort].shape {
            SortShape::MInt(_) => self.find(&format!("MInt{{{}}}", self[argument].name)),
            _ => Some(argument),
        }
    }

    /// The number of bits in a sort such as `MInt{8}`.
    pub fn width(&self, sort: SortId) -> Option<u32> {
        let SortShape::MInt(width) = self[sort].shape else { return None };
        let SortShape::Width(bits) = self[width].shape else { return None };
        Some(bits)
    }

    /// Whether only the grammar uses `sort`, as with `#Layout`, `KLabel`, widths and parameters.
    pub fn is_auxiliary(&self, sort: SortId) -> bool {
        let Sort { name, shape } = &self[sort];
        name.starts_with('#')
            || matches!(name.as_str(), "KBott" | "KLabel" | "KList" | "KString")
            || matches!(shape, SortShape::Width(_))
            || self.parameter(sort).is_some()
    }
}

/// `syntax Name [attributes]`, written or generated from a cell.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SortDeclaration {
    pub sort: SortId,
    pub attributes: Attributes,
    pub span: Span,
}

/// `syntax Name = Sort`. Productions and terms mention only the sort.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Synonym {
    pub name: String,
    pub sort: SortId,
    pub span: Span,
}
