//! Runs a document's examples by rewriting. There is no code to compile first, and every limit holds, so
//! that no definition can make documenting it hang.

use std::io::{self, Write};
use std::time::Duration;

use kcore::{Diagnostic, SymbolId};
use kite_doc::Machine;
use kite_frontend::Compiled;
use kite_symbolic::rewrite::{Ground, Limits, Rules};

use crate::{Definition, Format, Value, World};

const STEPS: u64 = 1_000_000;
const TIME: Duration = Duration::from_secs(30);

/// The rules are arranged only once an example needs them.
type LazyRules<'e> = &'e dyn Fn() -> Result<&'e Rules<'e>, &'e Diagnostic>;

pub struct Examples<'e> {
    definition: &'e Definition,
    rules: LazyRules<'e>,
    /// What the calls of the current block share.
    calls: Option<Ground<'e>>,
}

impl<'e> Examples<'e> {
    pub fn new(definition: &'e Definition, rules: LazyRules<'e>) -> Examples<'e> {
        Examples { definition, rules, calls: None }
    }

    fn start(&self, world: World) -> Result<Ground<'e>, Diagnostic> {
        let limits = Limits { steps: STEPS, time: Some(TIME), ..Limits::default() };
        Ok(Ground::new((self.rules)().map_err(Diagnostic::clone)?, world, &limits))
    }
}

impl Machine for Examples<'_> {
    fn compiled(&self) -> &Compiled {
        self.definition.compiled()
    }

    fn restart(&mut self) {
        self.calls = None;
    }

    fn call(
        &mut self,
        function: SymbolId,
        arguments: &[Value],
    ) -> Result<Result<Value, Diagnostic>, Diagnostic> {
        let calls = self.calls.take().map_or_else(|| self.start(World::sealed()), Ok)?;
        self.calls.insert(calls).call(function, arguments)
    }

    fn run(&mut self, arguments: Vec<Value>, world: World) -> Result<Value, Diagnostic> {
        self.start(world)?.run(arguments)
    }

    fn cells(&self, configuration: &Value, name: &str) -> Result<Vec<Value>, Diagnostic> {
        kite_run::cells::contents(self.definition.theory(), configuration, name)
    }

    fn write(&self, value: &Value, mut out: &mut dyn Write) -> io::Result<()> {
        self.definition.write(value, Format::Pretty, &mut out)
    }
}
