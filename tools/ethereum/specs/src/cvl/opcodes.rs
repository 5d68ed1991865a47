//! Hooks on opcodes.

use super::lowering::{Checked, Lowering, Term};
use crate::form::{Event, Expression, Outgoing, Reply, Type, Value, Variable};

/// Those that run at the end of the handler of calls.
const CALLS: [(&str, u8); 3] = [
    ("CALL", Outgoing::CALL),
    ("STATICCALL", Outgoing::STATICCALL),
    ("DELEGATECALL", Outgoing::DELEGATECALL),
];

/// The others, with their operands and then their result: each an address, a number or a topic.
const OPCODES: [(&str, u8, &str); 24] = [
    ("ADDRESS", 0x30, "a"),
    ("BALANCE", 0x31, "an"),
    ("ORIGIN", 0x32, "a"),
    ("CALLER", 0x33, "a"),
    ("CALLVALUE", 0x34, "n"),
    ("CODESIZE", 0x38, "n"),
    ("CODECOPY", 0x39, "nnn"),
    ("GASPRICE", 0x3a, "n"),
    ("EXTCODESIZE", 0x3b, "an"),
    ("COINBASE", 0x41, "a"),
    ("TIMESTAMP", 0x42, "n"),
    ("NUMBER", 0x43, "n"),
    ("DIFFICULTY", 0x44, "n"),
    ("GASLIMIT", 0x45, "n"),
    ("CHAINID", 0x46, "n"),
    ("SELFBALANCE", 0x47, "n"),
    ("BASEFEE", 0x48, "n"),
    ("GAS", 0x5a, "n"),
    ("LOG0", 0xa0, "nn"),
    ("LOG1", 0xa1, "nnt"),
    ("LOG2", 0xa2, "nntt"),
    ("LOG3", 0xa3, "nnttt"),
    ("LOG4", 0xa4, "nntttt"),
    ("REVERT", 0xfd, "nn"),
];

/// A run that comes to one of these stays unknown, so a hook on it has nothing to do.
const UNMODELLED: [&str; 8] =
    ["CALLCODE", "CREATE1", "CREATE2", "SELFDESTRUCT", "EXTCODECOPY", "EXTCODEHASH", "BLOCKHASH", "BLOBHASH"];

impl Lowering<'_> {
    pub fn handle_opcodes(&mut self) -> Checked<()> {
        let (fact, mut handler) = (|number| Expression::from(Variable::Local(number)), Vec::new());
        for hook in self.specification.hooks.iter().filter(|hook| !hook.is_on_access()) {
            let name = hook.event.text.as_str();
            let Some((_, opcode, letters)) = OPCODES.into_iter().find(|it| it.0 == name) else {
                let what = format!("a hook on `{name}`");
                if UNMODELLED.contains(&name) {
                    self.apart(|this| this.unsupported_hook(hook, &what))?;
                } else if CALLS.iter().all(|it| it.0 != name) {
                    self.unsupported_hook(hook, &what)?;
                }
                continue;
            };
            let value = |(letter, number)| {
                let kind = match letter {
                    'a' => Type::Address,
                    't' => Type::FixedBytes(32),
                    _ => Type::WORD,
                };
                Value::new(kind.clone(), kind.from_word(fact(number)))
            };
            let bindings = self.bindings(hook, letters.chars().zip(2..).map(value).collect())?;
            let applies = fact(1).is(opcode).and(Expression::from(self.is_in_hook).negated());
            handler.extend(
                self.apart(|this| this.when(applies, |this| this.run_hook(hook, bindings, fact(0))))?.0,
            );
        }
        if !handler.is_empty() {
            self.out.handle(Event::Opcode, handler);
        }
        Ok(())
    }

    /// At the end of the handler of calls.
    pub fn after_call(&mut self, reply: Reply) -> Checked<()> {
        use Outgoing::{Amount, Caller, Gas, Input, InputOffset, Opcode, OutputOffset, OutputSize, To};
        for hook in &self.specification.hooks {
            let Some((_, opcode)) = CALLS.into_iter().find(|it| it.0 == hook.event.text) else { continue };
            let word = |fact| Value::new(Type::WORD, fact);
            let mut facts = vec![word(Gas.fact()), Value::new(Type::Address, To.fact())];
            facts.extend((opcode == Outgoing::CALL).then(|| word(Amount.fact())));
            let result = Expression::from(reply.succeeded).flag();
            facts.extend(
                [InputOffset.fact(), Input.fact().length(), OutputOffset.fact(), OutputSize.fact(), result]
                    .map(word),
            );
            let (bindings, known) = (self.bindings(hook, facts)?, self.context.len());
            let is_long = Expression::number(4).at_most(Input.fact().length());
            let selector =
                is_long.choosing(Input.fact().number_at(Expression::number(0), 4), Expression::number(0));
            self.context.push(("selector".to_owned(), Term::Value(Value::new(Type::Unsigned(32), selector))));
            let applies = Opcode.fact().is(opcode).and(Expression::from(self.is_in_hook).negated());
            self.when(applies, |this| this.run_hook(hook, bindings, Caller.fact()))?;
            self.context.truncate(known);
        }
        Ok(())
    }
}
