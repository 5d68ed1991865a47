//! `kite prove`: gives each claim of a specification a verdict, or checks its lemmas.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use kite::prove::{Plan, Specification};
use kite::{Cache, Replacement, Report};

use crate::definition::ModuleArguments;
use crate::limits::LimitArguments;
use crate::output;
use crate::progress::Progress;
use crate::sharding::ShardArguments;

const EXAMPLES: &str = "\
Examples:
  kite prove sum-spec.k --definition imp.k
  kite prove sum-spec.k --definition imp.k --claim loop --save proofs
  kite prove sum-spec.k --definition imp.k --html sum.html
  kite prove gcd-spec.k --definition imp.k --check-lemmas

The exit status is 0 if every claim is proved, 1 if any is not, and 2 after an error.";

/// Prove claims about a definition
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A `.k` or `.md` file of claims and lemmas
    spec: PathBuf,

    /// The K definition that they are about, or `evm` for the built-in EVM [default: that of kite.toml]
    #[arg(long, short)]
    definition: PathBuf,

    /// The module that holds the claims [default: FOO-SPEC, for foo-spec.k]
    #[arg(long, value_name = "MODULE")]
    spec_module: Option<String>,

    /// Prove only this claim and what it depends on, and assume no other (repeatable)
    #[arg(long = "claim", alias = "claims", value_name = "LABEL", value_delimiter = ',')]
    claims: Vec<String>,

    /// Count undefined paths and impossible preconditions as proved, as K does
    #[arg(long)]
    assume_defined: bool,

    /// Infer invariants for the loops whose rounds this rule starts (repeatable)
    #[arg(long = "loop-head", value_name = "LABEL", value_delimiter = ',')]
    loop_heads: Vec<String>,

    /// A cell that tells one loop from another, as the main cell does (repeatable)
    #[arg(long = "loop-cell", value_name = "CELL", value_delimiter = ',', requires = "loop_heads")]
    loop_cells: Vec<String>,

    /// Save proofs in this folder, skip those that are finished there, and resume the others
    #[arg(long, value_name = "FOLDER")]
    save: Option<PathBuf>,

    /// Prove no claims, but try each lemma on generated values and on the solver
    #[arg(long, conflicts_with_all = ["claims", "assume_defined", "save", "shard", "results"])]
    check_lemmas: bool,

    /// How many claims to work on at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// Write the report as JSON
    #[arg(long)]
    json: bool,

    /// Also write the report to this file, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// Also draw the proofs in this file, as one HTML page
    #[arg(long, value_name = "FILE", conflicts_with = "check_lemmas")]
    html: Option<PathBuf>,

    #[command(flatten)]
    sharding: ShardArguments,

    #[command(flatten)]
    limits: LimitArguments,

    #[command(flatten)]
    modules: ModuleArguments,
}

pub fn execute(arguments: Arguments) -> Result<ExitCode, Report> {
    let (options, module) = (arguments.modules.options(), arguments.spec_module.as_deref());
    let specification =
        Specification::load(&arguments.spec, &arguments.definition, &options, module, Cache::user())?;
    // Made first, so that a wrong path does not cost a long proof.
    let junit = arguments.junit.as_deref().map(|path| Replacement::of_report(path, "<?xml")).transpose()?;
    let html =
        arguments.html.as_deref().map(|path| Replacement::of_report(path, "<!DOCTYPE html>")).transpose()?;
    let (plan, results) = (arguments.plan(), arguments.sharding.reserve()?);
    let progress = Progress::new(plan.limits.time);
    let success = if arguments.check_lemmas {
        let lemmas = specification.check_lemmas(&plan, &progress)?;
        drop(progress);
        output::conclude(arguments.json, &lemmas, |out| lemmas.write(out))?;
        junit.map(|file| file.finish(|out| lemmas.write_junit(out))).transpose()?;
        !lemmas.any_false()
    } else {
        let progress = progress.stopping_on_signals()?;
        let proofs = specification.prove(&plan, &progress)?;
        let title = arguments.spec.display().to_string();
        let page =
            html.as_ref().map(|_| specification.page(&title, &plan, &proofs, &progress)).transpose()?;
        drop(progress);
        proofs.warnings.iter().for_each(|warning| output::diagnose(&warning.clone().into()));
        output::conclude(arguments.json, &proofs, |out| proofs.write(out))?;
        junit.map(|file| file.finish(|out| proofs.write_junit(out))).transpose()?;
        html.zip(page).map(|(file, page)| file.finish(|out| out.write_all(page.as_bytes()))).transpose()?;
        if let Some(file) = results {
            specification.results(&plan, &proofs)?.save(file)?;
        }
        proofs.all_proved()
    };
    Ok(output::answer(success))
}

impl Arguments {
    fn plan(&self) -> Plan {
        let default = Plan::default();
        Plan {
            claims: self.claims.clone(),
            assume_defined: self.assume_defined,
            loop_heads: self.loop_heads.clone(),
            loop_cells: self.loop_cells.clone(),
            limits: self.limits.limits(),
            jobs: self.jobs.unwrap_or(default.jobs),
            save: self.save.clone(),
            shard: self.sharding.shard,
        }
    }
}
