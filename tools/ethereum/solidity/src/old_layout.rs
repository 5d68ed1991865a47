//! Works out storage layouts from syntax trees, for solc before 0.5.13, which does not report them.

use std::collections::HashMap;

use alloy_primitives::U256;
use serde_json::{Map, Value, json};

const SLOT: U256 = U256::from_limbs([32, 0, 0, 0]);

/// Contracts, structs and enums, by their ids.
struct Declarations<'a>(HashMap<u64, &'a Value>);

/// Gives one to each contract of a compiler's output that has none, if all its variables are of known types.
pub(crate) fn complete(output: &mut Value) {
    let (sources, mut declarations) = (output["sources"].clone(), Declarations(HashMap::new()));
    let units = || sources.as_object().into_iter().flatten();
    for contract in units().flat_map(|(_, source)| items(&source["ast"]["nodes"])) {
        let nodes = items(&contract["nodes"]).chain([contract]);
        declarations.0.extend(nodes.filter_map(|node| Some((node["id"].as_u64()?, node))));
    }
    for (path, source) in units() {
        for contract in items(&source["ast"]["nodes"]).filter(|it| it["nodeType"] == "ContractDefinition") {
            let name = contract["name"].as_str().unwrap_or_default();
            if let Some(Value::Object(compiled)) =
                output["contracts"].get_mut(path).and_then(|it| it.get_mut(name))
                && !compiled.contains_key("storageLayout")
            {
                compiled.extend(declarations.layout(contract).map(|it| ("storageLayout".to_owned(), it)));
            }
        }
    }
}

fn items(list: &Value) -> impl DoubleEndedIterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Without a location.
fn label(kind: &Value) -> Option<String> {
    let text = kind["typeDescriptions"]["typeString"].as_str()?;
    Some(text.replace(" storage pointer", "").replace(" storage ref", ""))
}

impl Declarations<'_> {
    fn layout(&self, contract: &Value) -> Option<Value> {
        let bases = items(&contract["linearizedBaseContracts"]).rev().map(|id| self.0.get(&id.as_u64()?));
        let members = bases.collect::<Option<Vec<_>>>()?.into_iter().flat_map(|base| items(&base["nodes"]));
        let variables =
            members.filter(|it| it["nodeType"] == "VariableDeclaration" && it["constant"] != true);
        let (variables, mut types) = (Vec::from_iter(variables), Map::new());
        Some(json!({ "storage": self.describe_all(&variables, &mut types)?, "types": types }))
    }

    fn declaration(&self, kind: &Value) -> Option<&Value> {
        self.0.get(&kind["referencedDeclaration"].as_u64()?).copied()
    }

    /// Where each starts, in bytes, and where the last slot ends. None lies across two slots unless it fills them.
    fn offsets(&self, variables: &[&Value]) -> Option<(Vec<U256>, U256)> {
        let (mut offsets, mut end) = (Vec::new(), U256::ZERO);
        for variable in variables {
            let size = self.size(&variable["typeName"])?;
            let start = if size > SLOT - end % SLOT { end.checked_next_multiple_of(SLOT)? } else { end };
            offsets.push(start);
            end = start.checked_add(size)?;
        }
        Some((offsets, end.checked_next_multiple_of(SLOT)?))
    }

    fn size(&self, kind: &Value) -> Option<U256> {
        let (text, bytes) = (label(kind)?, |count: usize| Some(U256::from(count)));
        match (kind["nodeType"].as_str()?, self.declaration(kind)) {
            ("FunctionTypeName", _) => bytes(if kind["visibility"] == "external" { 24 } else { 8 }),
            ("ArrayTypeName", _) if !kind["length"].is_null() => {
                let length: U256 = text.rsplit('[').next()?.strip_suffix(']')?.parse().ok()?;
                match self.size(&kind["baseType"]).filter(|size| !size.is_zero())? {
                    size if size < SLOT => length.div_ceil(SLOT / size).checked_mul(SLOT),
                    size => length.checked_mul(size),
                }
            }
            ("Mapping" | "ArrayTypeName", _) => Some(SLOT),
            (_, Some(it)) if it["nodeType"] == "StructDefinition" => {
                Some(self.offsets(&Vec::from_iter(items(&it["members"])))?.1.max(SLOT))
            }
            (_, Some(it)) if it["nodeType"] == "EnumDefinition" => {
                bytes(if items(&it["members"]).count() > 256 { 2 } else { 1 })
            }
            _ if text.starts_with("address") || text.starts_with("contract ") => bytes(20),
            _ if text == "bool" => bytes(1),
            _ if text == "bytes" || text == "string" => Some(SLOT),
            _ if let Some(count) = text.strip_prefix("bytes") => bytes(count.parse().ok()?),
            _ => bytes(text.trim_start_matches('u').strip_prefix("int")?.parse::<usize>().ok()? / 8),
        }
    }

    fn describe_all(&self, variables: &[&Value], types: &mut Map<String, Value>) -> Option<Vec<Value>> {
        let describe = |(variable, at): (&&Value, U256)| {
            let (kind, slot, offset) =
                (self.describe(&variable["typeName"], types)?, at / SLOT, at.byte(0) % 32);
            Some(
                json!({ "label": variable["name"], "slot": slot.to_string(), "offset": offset, "type": kind }),
            )
        };
        variables.iter().zip(self.offsets(variables)?.0).map(describe).collect()
    }

    /// Its label serves as its id.
    fn describe(&self, kind: &Value, types: &mut Map<String, Value>) -> Option<String> {
        let label = label(kind)?;
        if types.contains_key(&label) {
            return Some(label);
        }
        let encoding = match kind["nodeType"].as_str()? {
            "Mapping" => "mapping",
            "ArrayTypeName" if kind["length"].is_null() => "dynamic_array",
            _ if label == "bytes" || label == "string" => "bytes",
            _ => "inplace",
        };
        let size = self.size(kind)?.to_string();
        types.insert(label.clone(), json!({ "label": label, "encoding": encoding, "numberOfBytes": size }));
        for (part, field) in [("key", "keyType"), ("value", "valueType"), ("base", "baseType")] {
            if !kind[field].is_null() {
                types[&label][part] = self.describe(&kind[field], types)?.into();
            }
        }
        if let Some(it) = self.declaration(kind).filter(|it| it["nodeType"] == "StructDefinition") {
            types[&label]["members"] =
                self.describe_all(&Vec::from_iter(items(&it["members"])), types)?.into();
        }
        Some(label)
    }
}
