//! The contracts that a specification is about, and the types that their sources declare.

use std::collections::{BTreeMap, BTreeSet};

use alloy_dyn_abi::DynSolType;
use alloy_json_abi::Param;
use alloy_primitives::{Address, Bytes, U256};
use dashu_int::IBig;
use itertools::Itertools;
use kcore::Diagnostic;
use kite_solidity::{Contract, Project, Section};
use serde_json::Value as Json;

use super::Type;
use super::routines::Definition;

/// How many words a value of one type may have, not counting those in arrays of any length.
const MOST_LEAVES: usize = 256;
/// A struct may hold an array of itself.
const DEEPEST_TYPE: usize = 16;
const TLOAD: u8 = 0x5c;
const TSTORE: u8 = 0x5d;
const PUSH0: u8 = 0x5f;
const PUSH32: u8 = 0x7f;

pub struct Scene<'p> {
    pub project: &'p Project,
    /// The first is the one that is verified.
    pub members: Vec<Member<'p>>,
    pub libraries: BTreeMap<Address, Bytes>,
    pub links: Vec<Link>,
    /// Structs, enums, value types and state variables, by their ids.
    declarations: BTreeMap<u64, Json>,
    /// The ids of each contract and of its bases, by its file and its name.
    lineages: BTreeMap<(String, String), Vec<Json>>,
    /// The definitions of functions, without their bodies.
    pub(super) functions: Vec<Definition>,
    /// Each that some code has, and perhaps more.
    opcodes: BTreeSet<u8>,
}

pub struct Member<'p> {
    pub contract: &'p Contract,
    pub address: Address,
    pub init_code: Bytes,
    /// With zeros for the immutables.
    pub code: Bytes,
    /// The offsets in the code of each immutable.
    pub immutables: Vec<Vec<usize>>,
}

/// A variable of one member that holds the address of another.
pub struct Link {
    pub holder: usize,
    pub place: Linked,
    pub target: usize,
}

#[derive(Clone, Copy)]
pub enum Linked {
    Stored {
        slot: U256,
        offset: u8,
        is_alone: bool,
    },
    /// At this offset of the code.
    Immutable(usize),
}

impl<'p> Scene<'p> {
    pub fn new(project: &'p Project, names: &[String]) -> Result<Scene<'p>, Diagnostic> {
        let contracts: Vec<_> = names.iter().map(|name| project.contract(name)).try_collect()?;
        let mut scene =
            Scene::with_members(project, contracts.into_iter().unique_by(|it| (&it.path, &it.name)))?;
        let paths: BTreeSet<_> = project.contracts.iter().map(|contract| &contract.path).collect();
        let sources = scene.members.iter().flat_map(|member| member.contract.sources_of_build());
        let paths: BTreeSet<_> =
            paths.into_iter().cloned().chain(sources.map(|it| it.path.clone())).collect();
        for path in paths {
            if let Some(unit) = project.ast(&path)? {
                scene.declare(&path, &unit);
                scene.functions.extend(Definition::all_in(&path, &unit));
            }
        }
        Ok(scene)
    }

    /// One contract may be several members. The types that the sources declare are not read.
    pub fn with_members(
        project: &'p Project,
        contracts: impl IntoIterator<Item = &'p Contract>,
    ) -> Result<Scene<'p>, Diagnostic> {
        let (members, libraries, links, declarations, lineages, functions, opcodes) = Default::default();
        let mut scene =
            Scene { project, members, libraries, links, declarations, lineages, functions, opcodes };
        contracts.into_iter().try_for_each(|contract| scene.add(contract))?;
        Ok(scene)
    }

    fn add(&mut self, contract: &'p Contract) -> Result<(), Diagnostic> {
        let (init_code, code) = (contract.init_code()?, contract.runtime_code()?);
        if code.is_empty() {
            return Err(Diagnostic::error(format!(
                "`{}` is abstract or an interface, and has no code",
                contract.name
            )));
        }
        self.libraries
            .extend(self.project.libraries_of(contract)?.into_iter().map(|it| (it.address, it.code)));
        for code in self.libraries.values().chain([&init_code, &code]) {
            let mut at = 0;
            while let Some(&opcode) = code.get(at) {
                self.opcodes.insert(opcode);
                at += 1 + if (PUSH0..=PUSH32).contains(&opcode) { usize::from(opcode - PUSH0) } else { 0 };
            }
        }
        let immutables = contract.immutables()?.iter();
        let immutables = immutables.map(|it| it.places.iter().map(|place| place.start).collect()).collect();
        let number = (U256::from(0xc0de) << 144) + U256::from(self.members.len() + 1);
        let address = Address::from_word(U256::to_be_bytes::<32>(&number).into());
        self.members.push(Member { contract, address, init_code, code, immutables });
        Ok(())
    }

    fn declare(&mut self, path: &str, node: &Json) {
        if let (Some(name), Some(bases)) = (node["name"].as_str(), node["linearizedBaseContracts"].as_array())
        {
            self.lineages.insert((path.to_owned(), name.to_owned()), bases.clone());
        }
        if let (
            Some(
                "StructDefinition"
                | "EnumDefinition"
                | "UserDefinedValueTypeDefinition"
                | "VariableDeclaration",
            ),
            Some(id),
        ) = (node["nodeType"].as_str(), node["id"].as_u64())
        {
            self.declarations.insert(id, node.clone());
        }
        node["nodes"].as_array().into_iter().flatten().for_each(|inner| self.declare(path, inner));
    }

    pub fn link(&mut self, holder: &str, variable: &str, target: &str) -> Result<(), Diagnostic> {
        let member = |name| {
            self.member(name)
                .ok_or_else(|| Diagnostic::error(format!("the linked `{name}` is not among the contracts")))
        };
        let (holder, target) = (member(holder)?, member(target)?);
        self.check_unique(holder, variable)?;
        let contract = self.members[holder].contract;
        let variables = contract.storage_layout().map_or(&[][..], |layout| &layout.variables);
        let stored = variables.iter().find(|it| it.label == variable).map(|found| {
            let is_alone = variables.iter().filter(|it| it.slot == found.slot).count() == 1;
            Linked::Stored { slot: found.slot, offset: found.offset, is_alone }
        });
        let place = stored.or_else(|| self.immutable(holder, variable).map(Linked::Immutable));
        let missing = || Diagnostic::error(format!("`{}` has no `{variable}` to link", contract.name));
        self.links.push(Link { holder, place: place.ok_or_else(missing)?, target });
        Ok(())
    }

    /// That no two state variables of a member have this name, as private ones may.
    pub fn check_unique(&self, member: usize, name: &str) -> Result<(), Diagnostic> {
        let contract = self.members[member].contract;
        let lineage = self.lineages.get(&(contract.path.clone(), contract.name.clone()));
        let is_own =
            |it: &&Json| it["stateVariable"] == true && lineage.is_some_and(|ids| ids.contains(&it["scope"]));
        let declared = self.declarations.values().filter(is_own).filter(|it| it["name"] == name).count();
        let layouts = contract.storage_layout().into_iter().chain(contract.transient_layout());
        let stored = layouts.flat_map(|it| &it.variables).filter(|it| it.label == name).count();
        if declared.max(stored) > 1 {
            return Err(Diagnostic::error(format!("`{}` has several variables `{name}`", contract.name)));
        }
        Ok(())
    }

    /// How many contracts come before a base, in the order in which a contract looks for a function.
    pub fn distance(&self, contract: &Contract, path: &str, base: &str) -> Option<usize> {
        let lineage = |path: &str, name: &str| self.lineages.get(&(path.to_owned(), name.to_owned()));
        let id = lineage(path, base)?.first()?;
        lineage(&contract.path, &contract.name)?.iter().position(|it| it == id)
    }

    pub fn member(&self, name: &str) -> Option<usize> {
        self.members.iter().position(|member| member.contract.name == name)
    }

    pub fn has_opcode(&self, opcode: u8) -> bool {
        self.opcodes.contains(&opcode)
    }

    /// The data after a program may look like any opcode, so its source map is asked if it has one.
    pub fn uses_transient_storage(&self) -> bool {
        let may_use = |contract: &Contract, section| {
            let instructions = contract.source_map(section).map_or(&[][..], |map| &map.instructions);
            instructions.is_empty() || instructions.iter().any(|it| [TLOAD, TSTORE].contains(&it.opcode))
        };
        (self.has_opcode(TLOAD) || self.has_opcode(TSTORE))
            && self.codes().iter().any(|(it, _)| may_use(it, Section::Init) || may_use(it, Section::Runtime))
    }

    /// The members, and then the libraries that they call, each with its address.
    pub fn codes(&self) -> Vec<(&'p Contract, Address)> {
        let libraries = self.members.iter().flat_map(|it| self.project.libraries_of(it.contract)).flatten();
        let members = self.members.iter().map(|it| (it.contract, it.address));
        members.chain(libraries.map(|it| (it.contract, it.address))).unique_by(|it| it.1).collect()
    }

    /// The declaration of each of a member's immutables, with its offsets in the code.
    fn immutables(&self, member: usize) -> impl Iterator<Item = (&Json, impl Iterator<Item = usize>)> {
        self.members[member].contract.immutables().into_iter().flatten().filter_map(|it| {
            let declaration = self.declarations.get(&it.id.parse().ok()?)?;
            (declaration["mutability"] == "immutable")
                .then(|| (declaration, it.places.iter().map(|it| it.start)))
        })
    }

    /// An offset in a member's code of its one immutable of this name.
    pub fn immutable(&self, member: usize, name: &str) -> Option<usize> {
        self.immutables(member).filter(|(it, _)| it["name"] == name).exactly_one().ok()?.1.next()
    }

    /// That of the immutable at this offset of a member's code.
    pub fn immutable_type(&self, member: usize, offset: usize) -> Option<Type> {
        let found =
            self.immutables(member).find_map(|(it, mut offsets)| offsets.contains(&offset).then_some(it));
        self.written(&found?["typeName"], 0)
    }

    /// The greatest word that it can be, if that is known.
    pub(super) fn greatest_immutable(&self, member: usize, offset: usize) -> Option<IBig> {
        match self.immutable_type(member, offset)? {
            Type::Bool => Some(IBig::ONE),
            kind @ (Type::Unsigned(_) | Type::Address | Type::Enum(_)) => Some(kind.range()?.1),
            _ => None,
        }
    }

    /// A name such as `Bank.Account` also finds an `Account` that `Bank` inherits or imports. `None` if the name may
    /// mean types that differ, as those of two files can.
    fn declaration(&self, name: &str) -> Option<&Json> {
        let types = || self.declarations.values().filter(|node| node["nodeType"] != "VariableDeclaration");
        let mut found = types().filter(|node| node["canonicalName"] == name).collect_vec();
        if found.is_empty() {
            found.extend(types().filter(|node| node["name"].as_str() == name.rsplit('.').next()));
        }
        let meaning = |node: &&Json| {
            let members = node["members"].as_array().into_iter().flatten();
            (self.written(node, 0), members.map(|it| it["name"].clone()).collect_vec())
        };
        found.first().copied().filter(|_| found.len() == 1 || found.iter().map(meaning).all_equal())
    }

    /// The type of an immutable or transient variable of this name.
    pub fn outside_storage(&self, name: &str) -> Option<Type> {
        let is_outside =
            |node: &&Json| node["mutability"] == "immutable" || node["storageLocation"] == "transient";
        self.written(
            &self.declarations.values().filter(is_outside).find(|node| node["name"] == name)?["typeName"],
            0,
        )
    }

    pub fn enum_member(&self, name: &str, member: &str) -> Option<(Type, usize)> {
        let members = self.declaration(name)?["members"].as_array()?;
        let kind = self.named(name).filter(|kind| matches!(kind, Type::Enum(_)))?;
        Some((kind, members.iter().position(|it| it["name"] == member)?))
    }

    /// An elementary type, a contract, or a type that the sources declare.
    pub fn named(&self, name: &str) -> Option<Type> {
        let is_contract = self.project.contracts.iter().any(|contract| contract.name == name);
        (Type::elementary(name).or(is_contract.then_some(Type::Address)))
            .or_else(|| self.written(self.declaration(name)?, 0))
    }

    /// That of a declaration or of a type name, in a syntax tree.
    pub(super) fn written(&self, node: &Json, depth: usize) -> Option<Type> {
        let inner = |node| self.written(node, depth + 1);
        let text = node["typeDescriptions"]["typeString"].as_str().unwrap_or_default();
        match node["nodeType"].as_str().filter(|_| depth < DEEPEST_TYPE)? {
            "EnumDefinition" => Some(Type::Enum(node["members"].as_array()?.len())),
            "UserDefinedValueTypeDefinition" => inner(&node["underlyingType"]),
            "StructDefinition" => {
                let field = |it: &Json| {
                    Some((it["name"].as_str()?.to_owned(), self.written(&it["typeName"], depth + 1)?))
                };
                Type::Struct(node["members"].as_array()?.iter().map(field).collect::<Option<_>>()?).if_small()
            }
            "ElementaryTypeName" => Type::elementary(node["name"].as_str()?),
            "UserDefinedTypeName" => match self.declarations.get(&node["referencedDeclaration"].as_u64()?) {
                Some(declaration) => inner(declaration),
                None => Some(Type::Address),
            },
            "ArrayTypeName" => {
                let length = text.rsplit('[').next()?.split(']').next()?;
                inner(&node["baseType"])?.array(length.parse().ok())
            }
            _ => None,
        }
    }

    /// A tuple. `None` if one is too large, or of a kind that no specification has.
    pub fn parameters(&self, parameters: &[Param]) -> Option<Type> {
        let field = |parameter: &Param| {
            let kind = self.parameter(&DynSolType::parse(&parameter.selector_type()).ok()?, parameter)?;
            Some((parameter.name.clone(), kind))
        };
        Type::Struct(parameters.iter().map(field).collect::<Option<_>>()?).if_small()
    }

    /// `kind` is that of the parameter, or of its items.
    fn parameter(&self, kind: &DynSolType, parameter: &Param) -> Option<Type> {
        let as_enum =
            parameter.internal_type.as_ref().and_then(|it| it.as_enum()).and_then(|(owner, name)| {
                let name = name.split('[').next()?;
                self.named(&owner.map_or_else(|| name.to_owned(), |owner| format!("{owner}.{name}")))
            });
        match kind {
            DynSolType::Array(item) => self.parameter(item, parameter)?.array(None),
            DynSolType::FixedArray(item, length) => self.parameter(item, parameter)?.array(Some(*length)),
            DynSolType::Tuple(_) => self.parameters(&parameter.components),
            _ => as_enum.or_else(|| Type::elementary(&kind.sol_type_name())),
        }
    }
}

impl Type {
    pub fn elementary(name: &str) -> Option<Type> {
        // The parser takes any name with a dot for an enum's.
        Some(
            match DynSolType::parse(name.trim_end_matches(" payable")).ok().filter(|_| !name.contains('.'))? {
                DynSolType::Bool => Type::Bool,
                DynSolType::Address => Type::Address,
                DynSolType::Uint(bits) => Type::Unsigned(bits),
                DynSolType::Int(bits) => Type::Signed(bits),
                DynSolType::FixedBytes(size) => Type::FixedBytes(size),
                DynSolType::Bytes => Type::Bytes,
                DynSolType::String => Type::Text,
                _ => return None,
            },
        )
    }

    /// `None` if it would be too large.
    pub fn array(self, length: Option<usize>) -> Option<Type> {
        match length {
            None => Some(Type::Array(Box::new(self))),
            Some(length @ 1..=MOST_LEAVES) => Type::FixedArray(Box::new(self), length).if_small(),
            Some(_) => None,
        }
    }

    fn if_small(self) -> Option<Type> {
        (self.leaves().len() <= MOST_LEAVES).then_some(self)
    }
}
