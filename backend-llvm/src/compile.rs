//! From a theory to an [`Image`]: translates what is reachable, groups it into units, and has LLVM compile
//! the units that the cache lacks, in parallel.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{LazyLock, Once};

use inkwell::OptimizationLevel;
use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{
    CodeModel, FileType, InitializationConfig, RelocMode, Target, TargetMachine, TargetTriple,
};
use kcore::matching::{Node, NodeId, Tree};
use kcore::{Diagnostic, Id, SymbolId, SymbolKind, Theory};
use kite_runtime::{CodeCache, DispatchTable, Goal, Image, Layout, Unit, digest, processor};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::emit::{self, Effort};
use crate::ir::{Function, FunctionId};
use crate::plan::{Choices, Plan, Steps};
use crate::translate::{self, Stepping};

/// The instructions that a unit holds on average.
const UNIT_SIZE: usize = 1200;

/// The translator has already inlined and shared; these tidy up after the inlined fast paths.
const PASSES: &str =
    "function(simplifycfg,early-cse,instcombine<no-verify-fixpoint>,jump-threading,simplifycfg)";

/// An image before LLVM has seen it.
pub struct Translation {
    pub functions: Vec<Function>,
    tables: Vec<DispatchTable>,
    layout: Layout,
    effort: Effort,
}

/// Room to recurse on the most deeply nested rule.
pub const STACK_BYTES: usize = 256 << 20;

/// Runs `work`, and all that it does in parallel, with that room.
pub fn with_room<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<ThreadPool> = LazyLock::new(|| {
        ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().expect("threads can be started")
    });
    POOL.install(work)
}

pub fn table_name(switch: NodeId) -> String {
    format!("table.{}", switch.0)
}

/// The symbols that a host can call in the image that steps.
pub fn entries(theory: &Theory) -> Vec<SymbolId> {
    let anywhere = theory.signature.symbols.iter().filter(|(_, symbol)| symbol.kind == SymbolKind::Anywhere);
    anywhere.map(|(id, _)| id).chain([theory.configuration.initializer]).collect()
}

impl Translation {
    pub fn new(theory: &Theory, goal: Goal, effort: Effort) -> Result<Translation, Diagnostic> {
        let mut plan = Plan::new(theory);
        let (mut steps, mut query, mut wanted) = (None, None, Vec::new());
        let mut choices = Vec::new();
        let calls = match goal {
            Goal::Steps(stepping) => {
                plan.is_observed = stepping == Stepping::Observed;
                steps = Some((plan.steps()?, stepping));
                wanted.push(FunctionId::Run);
                entries(theory)
            }
            Goal::Successors => {
                choices = plan.choices()?;
                wanted.push(FunctionId::Query);
                entries(theory)
            }
            Goal::Calls(symbols) => symbols.to_vec(),
            Goal::ObservedCalls(symbols) => {
                plan.is_observed = true;
                symbols.to_vec()
            }
            Goal::Query(pattern) => {
                let tree = query.insert(Tree::query(theory, &plan.heads, pattern)?);
                plan.reach(plan.called_in(tree))?;
                wanted.push(FunctionId::Query);
                Vec::new()
            }
        };
        wanted.extend(calls.iter().map(|&symbol| FunctionId::Call(symbol)));
        plan.reach(calls)?;

        let steps = steps.as_ref().map(|(steps, stepping)| (steps, *stepping));
        let source = Source { plan: &plan, steps, query: query.as_ref(), choices: &choices, effort };
        Ok(source.translation(wanted.par_iter().map(|&id| source.translate(id)).collect(), |_| false))
    }

    /// Specialised functions, with all that they call and that is not among the `general` ones.
    pub fn around(plan: &Plan, steps: &Steps, segments: Vec<Function>, general: &[String]) -> Translation {
        let general: FxHashSet<&str> = general.iter().map(String::as_str).collect();
        let steps = Some((steps, Stepping::Fused));
        let source = Source { plan, steps, query: None, choices: &[], effort: Effort::Optimised };
        source.translation(segments, |id| general.contains(&*id.name()))
    }

    pub fn compile(self, cache: Option<&dyn CodeCache>) -> Image {
        let effort = self.effort;
        // Where a unit ends depends only on the function there, so an edit leaves the other units as they were.
        let ends_unit = |function: &Function| {
            let lot = u16::from_le_bytes(
                *blake3::hash(function.id.name().as_bytes()).as_bytes().first_chunk().unwrap_or(&[0; 2]),
            );
            usize::from(lot) % UNIT_SIZE < function.size()
        };
        let mut groups: Vec<&[Function]> = self.functions.split_inclusive(ends_unit).collect();
        groups.sort_by_key(|group| std::cmp::Reverse(group.iter().map(Function::size).sum::<usize>()));
        let mut units: Vec<(usize, Unit)> = (groups.into_iter().enumerate().par_bridge())
            .map(|(index, group)| (index, cached(cache, &("unit", group, effort), || unit(group, effort))))
            .collect();
        units.sort_by_key(|(index, _)| *index);
        Image {
            units: units.into_iter().map(|(_, unit)| unit).collect(),
            tables: self.tables,
            layout: self.layout,
        }
    }

    /// The LLVM assembly, after optimisation.
    pub fn assembly(&self) -> String {
        let context = Context::create();
        let (module, _) = emit::module(&context, &self.functions, self.effort);
        prepare(&module, self.effort);
        module.print_to_string().to_string()
    }
}

/// All that functions are translated from.
struct Source<'p> {
    plan: &'p Plan<'p>,
    steps: Option<(&'p Steps, Stepping)>,
    query: Option<&'p Tree>,
    choices: &'p [Choices],
    effort: Effort,
}

impl Source<'_> {
    fn translate(&self, id: FunctionId) -> Function {
        let Source { plan, choices, effort, .. } = *self;
        match (id, self.steps, self.query) {
            (FunctionId::Equations(symbol), ..) => {
                translate::equations(plan, symbol, effort == Effort::Quick && !plan.is_observed)
            }
            (FunctionId::Call(symbol), ..) => translate::host_call(plan, symbol),
            (FunctionId::Piece(start), Some((steps, stepping)), _) => {
                translate::piece(plan, steps, stepping, start)
            }
            (FunctionId::Handler(node, byte), Some((steps, _)), _) => {
                translate::handler(plan, steps, node, byte)
            }
            (FunctionId::Fallback(node), Some((steps, _)), _) => translate::fallback(plan, steps, node),
            (FunctionId::Enter, Some((steps, _)), _) => translate::enter(plan, steps),
            (FunctionId::Refill, Some((steps, _)), _) => translate::refill(plan, steps),
            (FunctionId::EndStep, Some((steps, _)), _) => translate::end_step(plan, steps),
            (FunctionId::Run, Some((steps, _)), _) => translate::run(plan, steps),
            (FunctionId::Query, _, Some(tree)) => translate::query(plan, tree),
            (FunctionId::Query, _, None) => translate::successors(plan, choices),
            (FunctionId::Choice(level, start), ..) => {
                translate::choice(plan, &choices[level as usize], level, start)
            }
            _ => unreachable!("only the goal leads to pieces or to a query"),
        }
    }

    /// `wave`, and all that it leads to that is not `elsewhere`.
    fn translation(&self, mut wave: Vec<Function>, elsewhere: impl Fn(FunctionId) -> bool) -> Translation {
        let steps = self.steps.map(|(steps, _)| steps);
        let (mut functions, mut switches) = (BTreeMap::new(), BTreeSet::new());
        while !wave.is_empty() {
            let mut next: BTreeSet<FunctionId> = wave.iter().flat_map(Function::callees).collect();
            for switch in wave.iter().flat_map(Function::dispatches).filter(|&switch| switches.insert(switch))
            {
                next.extend(steps.iter().flat_map(|steps| targets(steps, switch)));
            }
            functions.extend(wave.into_iter().map(|function| (function.id, function)));
            next.retain(|&id| !functions.contains_key(&id) && !elsewhere(id));
            wave = next.into_par_iter().map(|id| self.translate(id)).collect();
        }
        let tables =
            switches.into_iter().filter_map(|switch| Some(table(self.plan.theory, steps?, switch))).collect();
        let (layout, effort) = (self.plan.layout.clone(), self.effort);
        Translation { functions: functions.into_values().collect(), tables, layout, effort }
    }
}

/// The functions in the table of a switch, or of a rule that decodes a byte.
fn targets(steps: &Steps, node: NodeId) -> Vec<FunctionId> {
    match &steps.tree.nodes[node] {
        switch @ Node::Switch { .. } => switch.successors().into_iter().map(FunctionId::Piece).collect(),
        _ => (0..=u8::MAX).map(|byte| FunctionId::Handler(node, byte)).collect(),
    }
}

fn table(theory: &Theory, steps: &Steps, node: NodeId) -> DispatchTable {
    let functions: Vec<String> = targets(steps, node).into_iter().map(FunctionId::name).collect();
    let entries = match &steps.tree.nodes[node] {
        Node::Switch { cases, .. } => {
            let mut entries = vec![cases.len(); theory.signature.symbols.len()];
            for (index, (heads, _)) in cases.iter().enumerate() {
                heads.iter().for_each(|head| entries[head.index()] = index);
            }
            entries
        }
        _ => (0..functions.len()).collect(),
    };
    DispatchTable { name: table_name(node), functions, entries }
}

pub fn lookup<T: serde::de::DeserializeOwned>(cache: &dyn CodeCache, key: &impl Serialize) -> Option<T> {
    postcard::from_bytes(&cache.get(&digest(&(key, processor())))?).ok()
}

pub fn remember<T: Serialize>(cache: &dyn CodeCache, key: &impl Serialize, content: T) -> T {
    cache.put(&digest(&(key, processor())), &postcard::to_stdvec(&content).expect("code is plain data"));
    content
}

fn cached<T: Serialize + serde::de::DeserializeOwned>(
    cache: Option<&dyn CodeCache>,
    key: &impl Serialize,
    make: impl FnOnce() -> T,
) -> T {
    let Some(cache) = cache else { return make() };
    lookup(cache, key).unwrap_or_else(|| remember(cache, key, make()))
}

pub fn unit(functions: &[Function], effort: Effort) -> Unit {
    crate::shutdown::uninterrupted(|| {
        let context = Context::create();
        let (module, constants) = emit::module(&context, functions, effort);
        let object = prepare(&module, effort).write_to_memory_buffer(&module, FileType::Object);
        Unit { object: object.expect("LLVM can write x86-64 objects").as_slice().to_vec(), constants }
    })
}

/// Optimises `module`, and returns the machine to compile it for.
fn prepare(module: &Module, effort: Effort) -> TargetMachine {
    static INITIALISE: Once = Once::new();
    INITIALISE.call_once(|| Target::initialize_x86(&InitializationConfig::default()));
    let level = if effort == Effort::Quick { OptimizationLevel::None } else { OptimizationLevel::Less };
    let triple = TargetTriple::create("x86_64-unknown-linux-gnu");
    let target = Target::from_triple(&triple).ok();
    let machine = target.and_then(|t| {
        t.create_target_machine(&triple, processor(), "", level, RelocMode::PIC, CodeModel::Small)
    });
    let machine = machine.expect("LLVM has its x86 target");
    module.set_triple(&triple);
    module.set_data_layout(&machine.get_target_data().get_data_layout());
    debug_assert_eq!(module.verify().map_err(|error| error.to_string()), Ok(()));
    if effort == Effort::Optimised {
        module.run_passes(PASSES, &machine, PassBuilderOptions::create()).expect("LLVM has these passes");
    }
    machine
}
