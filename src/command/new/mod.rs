//! `kite new`: starts a project, with a small language that already runs, is tested and is documented.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use kite::{Diagnostic, Report};

use crate::output;

const EXAMPLES: &str = "\
Examples:
  kite new lambda && cd lambda && kite test

The folder may exist, but no file is ever overwritten. A .gitignore is added to.";

/// In paths and in texts, `{name}` stands for the language's name and `{NAME}` for that of its module.
const TEMPLATE: [(&str, &str); 7] = [
    ("kite.toml", include_str!("template/manifest.toml")),
    ("{name}.md", include_str!("template/definition.md")),
    ("tests/larger.{name}", include_str!("template/program")),
    ("tests/larger.{name}.out", include_str!("template/program.out")),
    ("proofs/{name}-spec.k", include_str!("template/claims.k")),
    ("proofs/{name}-false-spec.k", include_str!("template/false-claims.k")),
    ("proofs/saved/.gitignore", "*\n!.gitignore\n"),
];

/// What goes into the folder's `.gitignore`.
const IGNORED: [&str; 2] = ["/lcov.info", "/site/"];

/// The name is also the extension of programs, and a part of the names of the other files.
const EXTENSIONS: [&str; 4] = ["k", "md", "in", "out"];
const ENDINGS: [&str; 2] = ["-spec", "-false"];

/// Start a language that already runs, tests, proves and documents
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The folder to make, whose last part names the language
    #[arg(value_name = "NAME")]
    folder: PathBuf,
}

pub fn execute(Arguments { folder }: Arguments) -> Result<ExitCode, Report> {
    let name = name(&folder)?;
    let fill = |text: &str| text.replace("{name}", &name).replace("{NAME}", &name.to_uppercase());
    let files = TEMPLATE.map(|(path, text)| (folder.join(fill(path)), fill(text)));
    let parts = files.iter().flat_map(|(path, _)| {
        let is_taken = path.symlink_metadata().is_ok().then_some(path.as_path());
        path.ancestors().skip(1).filter(|it| it.symlink_metadata().is_ok() && !it.is_dir()).chain(is_taken)
    });
    let ignore = folder.join(".gitignore");
    let is_special = ignore.symlink_metadata().is_ok_and(|metadata| !metadata.is_file());
    if let Some(obstacle) = parts.chain(is_special.then_some(ignore.as_path())).min() {
        let error = Diagnostic::error(format!("`{}` is in the way", obstacle.display()));
        return Err(error.note("nothing was written; move it, or choose another name").into());
    }
    for (path, text) in &files {
        // A file that has appeared since is still not overwritten.
        fs::create_dir_all(path.parent().unwrap_or(path))
            .and_then(|()| File::create_new(path)?.write_all(text.as_bytes()))
            .map_err(|error| unwritable(path, error))?;
    }
    add_ignored(&ignore).map_err(|error| unwritable(&ignore, error))?;
    output::print(|out| {
        writeln!(out, "wrote {}, with a test and a proof; in that folder, try", files[1].0.display())?;
        writeln!(out, "  kite run tests/larger.{name}\n  kite test\n  kite prove\n  kite doc --serve")
    })?;
    Ok(ExitCode::SUCCESS)
}

/// Adds the lines that the file lacks, and makes it if there is none.
fn add_ignored(path: &Path) -> io::Result<()> {
    let (mut file, mut old) = (File::options().read(true).append(true).create(true).open(path)?, Vec::new());
    file.read_to_end(&mut old)?;
    let old = String::from_utf8_lossy(&old);
    let missing = IGNORED.iter().filter(|&&line| old.lines().all(|other| other != line));
    let new: String = missing.map(|line| format!("{line}\n")).collect();
    let is_unended = !new.is_empty() && !old.is_empty() && !old.ends_with('\n');
    write!(file, "{}{new}", if is_unended { "\n" } else { "" })
}

fn unwritable(path: &Path, error: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write `{}`: {error}", path.display()))
}

fn name(folder: &Path) -> Result<String, Diagnostic> {
    let real = folder.file_name().map_or_else(|| folder.canonicalize().unwrap_or_default(), PathBuf::from);
    let name = real.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_word =
        |word: &str| !word.is_empty() && word.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    let module = name.to_uppercase();
    let reason = if !name.starts_with(|it: char| it.is_ascii_alphabetic()) || !name.split('-').all(is_word) {
        "a name starts with a letter, and has only letters, digits, `_` and single `-` within".to_owned()
    } else if EXTENSIONS.contains(&name.as_str()) || ENDINGS.iter().any(|ending| name.ends_with(ending)) {
        "its files would be taken for claims, definitions or the outputs of tests".to_owned()
    } else if let Some(taken) =
        [format!("{module}-SYNTAX"), module].into_iter().rfind(|it| kite::is_standard_module(it))
    {
        format!("`{taken}` is a standard module")
    } else {
        return Ok(name);
    };
    Err(Diagnostic::error(format!("a language cannot be named `{name}`")).note(reason))
}
