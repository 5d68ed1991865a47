//! Transcripts: shell commands, each after `$ `, with what they print and any failing exit status.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use tempfile::TempDir;

/// Where one case's commands run: its folder, with an empty cache and scratch folder of its own.
pub struct Session {
    folder: PathBuf,
    scratch: TempDir,
}

impl Session {
    pub fn new(folder: &Path) -> io::Result<Session> {
        Ok(Session { folder: folder.to_owned(), scratch: TempDir::new()? })
    }

    /// Runs the commands of `transcript`, and returns the transcript of what they did now.
    pub fn replay(&self, transcript: &str) -> io::Result<String> {
        let mut replayed = String::new();
        for line in transcript.lines() {
            if let Some(command) = line.strip_prefix("$ ") {
                replayed += &format!("{line}\n{}", self.run(command)?);
            } else if line.starts_with("## ") {
                replayed += &format!("{line}\n");
            }
        }
        Ok(replayed)
    }

    /// Does the same for each `console` block of a Markdown page, and writes out each block that names a file.
    pub fn replay_page(&mut self, page: &str) -> io::Result<String> {
        let (mut replayed, mut rest) = (String::new(), page);
        while let Some(start) = rest.find("\n```") {
            let (prose, opening) = rest.split_at(start + 1);
            let info = opening.trim_start_matches('`');
            let fence = &opening[..opening.len() - info.len()];
            let unclosed = || io::Error::other("unclosed block");
            let end = info.find(&format!("\n{fence}\n")).ok_or_else(unclosed)?;
            rest = &info[end + 1 + fence.len()..];
            let (info, block) = info[..=end].split_once('\n').ok_or_else(unclosed)?;
            if let Some((_, name)) = info.split_once(" file=") {
                self.write(name, block)?;
            }
            let block = if info == "console" { &self.replay(block)? } else { block };
            replayed += &format!("{prose}{fence}{info}\n{block}{fence}");
        }
        Ok(replayed + rest)
    }

    /// Writes a file as the page's reader would, in a folder of their own, where later commands then run.
    fn write(&mut self, name: &str, text: &str) -> io::Result<()> {
        self.folder = self.scratch.path().join("reader");
        fs::create_dir_all(&self.folder)?;
        fs::write(self.folder.join(name), text)
    }

    fn run(&self, command: &str) -> io::Result<String> {
        let output = Command::new("sh")
            .args(["-c", &format!("exec 2>&1; PATH=\"${{0%/*}}:$PATH\"; {command}")])
            .arg(env!("CARGO_BIN_EXE_kite"))
            .current_dir(&self.folder)
            .env("KITE_CACHE", self.scratch.path().join("cache"))
            .env("SCRATCH", self.scratch.path())
            .env_remove("KITE_BACKEND")
            .stdin(Stdio::null())
            .output()?;
        let scratch = self.scratch.path().to_string_lossy();
        let mut printed = String::from_utf8_lossy(&output.stdout).replace(&*scratch, "$SCRATCH");
        if !printed.is_empty() && !printed.ends_with('\n') {
            printed += "[no newline]\n";
        }
        match output.status.code() {
            Some(0) => Ok(printed),
            Some(code) => Ok(format!("{printed}[exit {code}]\n")),
            None => Err(io::Error::other(format!("`{command}` ended with {}:\n{printed}", output.status))),
        }
    }
}
