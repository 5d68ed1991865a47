//! Transcripts: shell commands, each after `$ `, with what they print and any failing exit status.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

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

    /// Does the same for each `console` block of a Markdown page.
    pub fn replay_page(&self, page: &str) -> io::Result<String> {
        const FENCE: &str = "```console\n";
        let mut parts = page.split(FENCE);
        let mut replayed = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (block, prose) = part.split_once("```\n").ok_or(io::Error::other("unclosed block"))?;
            replayed += &format!("{FENCE}{}```\n{prose}", self.replay(block)?);
        }
        Ok(replayed)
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
