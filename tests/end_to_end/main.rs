//! Runs the `kite` command on the cases in `tests/` and `examples/`, and on the manual's examples.
//! `tests/README.md` says how to add a case.

mod transcript;

use std::path::{Path, PathBuf};
use std::{env, fs};

use libtest_mimic::{Arguments, Failed, Trial};
use similar::TextDiff;

use transcript::Session;

#[derive(Clone, Copy)]
enum Case {
    /// A definition that `kite check` accepts.
    Pass,
    /// A definition that `kite check` rejects.
    Fail,
    Transcript,
    Page,
}

const CASES: [(&str, Case); 9] = [
    ("tests/pass/*.k", Case::Pass),
    ("tests/pass/*.md", Case::Pass),
    ("tests/fail/*.k", Case::Fail),
    ("tests/fail/*.md", Case::Fail),
    ("tests/run/**/*.out", Case::Transcript),
    ("examples/**/*.out", Case::Transcript),
    ("README.md", Case::Page),
    ("examples/README.md", Case::Page),
    ("docs/*.md", Case::Page),
];

fn main() {
    let mut trials = Vec::new();
    for (pattern, case) in CASES {
        for path in glob::glob(pattern).expect("a valid pattern") {
            let path = path.expect("a readable folder");
            // A name like `sum.imp.out` is that of a program's expected output, which `kite test` checks.
            if path.with_extension("").extension().is_none() {
                trials.push(Trial::test(path.display().to_string(), move || test(path, case)));
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn test(path: PathBuf, case: Case) -> Result<(), Failed> {
    let folder = path.parent().ok_or("no folder")?;
    match case {
        Case::Pass | Case::Fail => {
            let name = path.file_name().ok_or("no name")?.display();
            let actual = Session::new(folder)?.replay(&format!("$ kite check {name}"))?;
            match (case, actual.lines().last().filter(|line| line.starts_with("[exit "))) {
                (Case::Pass, None) | (Case::Fail, Some("[exit 2]")) => {
                    compare(&path.with_extension("out"), &actual)
                }
                _ => Err(format!("the wrong exit status for this folder:\n{actual}").into()),
            }
        }
        Case::Transcript => match Session::new(folder)?.replay(&fs::read_to_string(&path)?)? {
            actual if actual.is_empty() => Err("a transcript needs a line that starts with `$ `".into()),
            actual => compare(&path, &actual),
        },
        Case::Page => {
            compare(&path, &Session::new(Path::new("."))?.replay_page(&fs::read_to_string(&path)?)?)
        }
    }
}

fn compare(path: &Path, actual: &str) -> Result<(), Failed> {
    let expected = fs::read_to_string(path).unwrap_or_default();
    if expected == actual {
        Ok(())
    } else if env::var_os("KITE_UPDATE").is_some() {
        Ok(fs::write(path, actual)?)
    } else {
        let difference = TextDiff::from_lines(expected.as_str(), actual).unified_diff().to_string();
        Err(format!("{difference}\nIf the new output is right, run again with KITE_UPDATE=1.").into())
    }
}
