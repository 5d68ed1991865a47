//! The other solvers that may be installed, which read SMT-LIB in processes of their own.

use std::env;
use std::io::{self, Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};

use super::formulation::{Logic, Script, read_values};
use super::race::Report;

/// The variable that lists the solvers to use, if not all.
const CHOICE: &str = "KITE_SOLVERS";

/// Each solver's program, its arguments, and the logics that it is given.
const SOLVERS: [(&str, &[&str], &[Logic]); 3] = [
    ("bitwuzla", &[], &[Logic::Bits]),
    ("yices-smt2", &[], &[Logic::Bits, Logic::Linear, Logic::Nonlinear]),
    ("cvc5", &["--lang=smt2"], &[Logic::Bits, Logic::Linear, Logic::Nonlinear]),
];

/// How many bytes of a solver's output are read, and how many characters of it a warning quotes.
const LONGEST_OUTPUT: u64 = 1 << 24;
const QUOTED: usize = 80;

/// A solver that is installed, in one logic.
#[derive(Clone, PartialEq)]
pub(super) struct Rival {
    pub program: PathBuf,
    pub arguments: &'static [&'static str],
    pub logic: Logic,
}

impl Rival {
    /// Those on the `PATH`, and a warning for each that is asked for and is not there.
    pub fn installed() -> (Vec<Rival>, Vec<String>) {
        let choice = env::var(CHOICE).ok();
        let chosen: Option<Vec<&str>> = choice
            .as_ref()
            .map(|list| list.split(',').map(str::trim).filter(|name| !name.is_empty()).collect());
        let folders: Vec<PathBuf> = env::var_os("PATH").iter().flat_map(env::split_paths).collect();
        let find = |name: &str| {
            let folders = folders.iter().filter(|folder| folder.is_absolute());
            folders.map(|folder| folder.join(name)).find(|program| program.is_file())
        };
        let mut rivals = Vec::new();
        for (name, arguments, logics) in SOLVERS {
            if let Some(program) =
                find(name).filter(|_| chosen.as_ref().is_none_or(|names| names.contains(&name)))
            {
                rivals.extend(logics.iter().map(|&logic| Rival {
                    program: program.clone(),
                    arguments,
                    logic,
                }));
            }
        }
        let known = SOLVERS.map(|(name, ..)| name).join(", ");
        let missing =
            chosen.into_iter().flatten().filter(|name| !rivals.iter().any(|it| it.program.ends_with(name)));
        let warnings =
            missing.map(|name| format!("{CHOICE} names `{name}`, which is not one of {known} on the PATH"));
        let warnings = warnings.collect();
        (rivals, warnings)
    }

    pub fn warning(&self, fault: &str) -> String {
        format!("{} {fault} on a {} query, so it was ignored", self.program.display(), self.logic.name())
    }
}

/// A process group that ends with this value, or with Kite however that ends. Its leader is a shell that waits for a
/// pipe from Kite to close, and then kills the group, along with whatever the solvers have started.
pub(super) struct Group(Child);

impl Group {
    pub fn new() -> io::Result<Group> {
        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", "read -r line; kill -s KILL 0"]).process_group(0);
        leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Group)
    }

    pub fn start(&self, rival: &Rival, script: &Script) -> io::Result<Child> {
        let mut input = tempfile::tempfile()?;
        input.write_all(script.whole().as_bytes())?;
        input.rewind()?;
        let mut solver = Command::new(&rival.program);
        solver.args(rival.arguments).process_group(self.0.id().cast_signed());
        solver.stdin(input).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Waiting closes the pipe first.
        _ = self.0.wait();
    }
}

/// Waits for a solver to end.
pub(super) fn finish(mut solver: Child) -> Report {
    let mut output = Vec::new();
    let read = solver.stdout.take().map(|pipe| pipe.take(LONGEST_OUTPUT).read_to_end(&mut output));
    match read.transpose().and(solver.wait()) {
        Ok(status) => interpret(&String::from_utf8_lossy(&output), status),
        Err(error) => Report::Fault(format!("could not be read ({error})")),
    }
}

/// After `unsat` the request for a model fails, so what follows it, and the exit code, say nothing.
fn interpret(output: &str, status: ExitStatus) -> Report {
    let (answer, rest) = output.trim_start().split_once('\n').unwrap_or((output, ""));
    let rubbish = |text: &str| {
        let start: String = text.trim().chars().take_while(|letter| *letter != '\n').take(QUOTED).collect();
        Report::Fault(format!("printed {start:?}"))
    };
    match answer.trim() {
        "unsat" | "sat" | "unknown" | "" if status.code().is_none() => {
            Report::Fault(format!("crashed ({status})"))
        }
        "unsat" => Report::Unsat,
        "sat" => read_values(rest).map_or_else(|| rubbish(rest), Report::Sat),
        "unknown" => Report::Unknown,
        "" => Report::Fault(format!("printed no answer ({status})")),
        _ => rubbish(answer),
    }
}
