//! Between JSON text and terms of the sort `JSON`. Neither way recurses.

use dashu_int::IBig;
use json_event_parser::WriterJsonSerializer;

use super::{Call, Outcome, Undefined, string};
use crate::json::{self, Event};
use crate::value::{Float, FloatFormat, View};
use crate::{Signature, SymbolId, Value};

/// The symbols of the standard module `JSON-SYNTAX`.
struct Symbols {
    null: SymbolId,
    array: SymbolId,
    object: SymbolId,
    member: SymbolId,
    more: SymbolId,
    end: SymbolId,
    float: SymbolId,
}

impl Symbols {
    fn find(signature: &Signature) -> Option<Symbols> {
        let find = |label, arity| {
            signature.find_symbol(label).filter(|&symbol| signature.symbols[symbol].arguments.len() == arity)
        };
        Some(Symbols {
            null: find("JSONnull", 0)?,
            array: find("JSONList", 1)?,
            object: find("JSONObject", 1)?,
            member: find("JSONEntry", 2)?,
            more: find("JSONs", 2)?,
            end: find(r#".List{"JSONs"}"#, 0)?,
            float: signature.sorts[signature.find_sort("Float")?].head?,
        })
    }

    fn list(&self, items: impl DoubleEndedIterator<Item = Value>) -> Value {
        items.rfold(Value::constant(self.end), |rest, item| Value::node(self.more, [item, rest]))
    }

    fn number(&self, text: &str) -> Outcome {
        let float = |value| Value::float(self.float, Float::new(FloatFormat::Binary64, value));
        (text.parse::<IBig>().map(Value::from))
            .or_else(|_| text.parse().map(float))
            .or(Err(Undefined::Malformed))
    }
}

pub fn read(call: &Call, text: &str) -> Outcome {
    let symbols = Symbols::find(call.context.signature()).ok_or(Undefined::MissingSymbol)?;
    // The keys and values so far, and where those of each open array or object start.
    let (mut done, mut starts) = (Vec::new(), Vec::new());
    for (_, event) in json::events(text) {
        let value = match event.or(Err(Undefined::Malformed))? {
            Event::StartArray | Event::StartObject => {
                starts.push(done.len());
                continue;
            }
            Event::Null => Value::constant(symbols.null),
            Event::Boolean(truth) => truth.into(),
            Event::Number(digits) => symbols.number(&digits)?,
            Event::String(text) | Event::ObjectKey(text) => Value::string(&text),
            Event::EndArray => {
                Value::node(symbols.array, [symbols.list(done.drain(starts.pop().unwrap_or(0)..))])
            }
            Event::EndObject => {
                let parts: Vec<Value> = done.split_off(starts.pop().unwrap_or(0));
                let members = parts.chunks(2).map(|pair| Value::node(symbols.member, pair.iter().cloned()));
                Value::node(symbols.object, [symbols.list(members)])
            }
        };
        done.push(value);
    }
    done.pop().ok_or(Undefined::Malformed)
}

enum Task<'v> {
    Term(&'v Value),
    Emit(Event<'v>),
}

pub fn write(call: &Call, term: &Value) -> Outcome {
    let signature = call.context.signature();
    let symbols = Symbols::find(signature).ok_or(Undefined::MissingSymbol)?;
    let (mut writer, mut tasks) = (WriterJsonSerializer::new(Vec::new()), vec![Task::Term(term)]);
    while let Some(task) = tasks.pop() {
        let event = match task {
            Task::Emit(event) => Some(event),
            Task::Term(term) => first_event(&symbols, term.view(signature), &mut tasks)?,
        };
        // The writer refuses a member in an array, and anything else in an object.
        event.map_or(Ok(()), |event| writer.serialize_event(event)).or(Err(Undefined::NotJson))?;
    }
    string::checked(&String::from_utf8_lossy(&writer.finish().or(Err(Undefined::NotJson))?))
}

/// What a term starts with. The rest of it is added to `tasks`.
fn first_event<'v>(
    symbols: &Symbols,
    term: View<'v>,
    tasks: &mut Vec<Task<'v>>,
) -> Outcome<Option<Event<'v>>> {
    Ok(Some(match term {
        View::Int(number) => Event::Number(number.to_string().into()),
        View::Float(float) if float.value().is_finite() => {
            Event::Number(format!("{:?}", float.value()).into())
        }
        View::String(text) => Event::String(text.into()),
        View::Apply(truth @ (SymbolId::TRUE | SymbolId::FALSE), _) => Event::Boolean(truth == SymbolId::TRUE),
        View::Apply(head, _) if head == symbols.null => Event::Null,
        View::Apply(head, [items]) if head == symbols.array => {
            tasks.extend([Task::Emit(Event::EndArray), Task::Term(items)]);
            Event::StartArray
        }
        View::Apply(head, [members]) if head == symbols.object => {
            tasks.extend([Task::Emit(Event::EndObject), Task::Term(members)]);
            Event::StartObject
        }
        View::Apply(head, [key, value]) if head == symbols.member => {
            tasks.push(Task::Term(value));
            Event::ObjectKey(key.as_str().ok_or(Undefined::NotJson)?.into())
        }
        View::Apply(head, parts) if head == symbols.more || head == symbols.end => {
            tasks.extend(parts.iter().rev().map(Task::Term));
            return Ok(None);
        }
        _ => return Err(Undefined::NotJson),
    }))
}
