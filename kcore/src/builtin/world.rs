//! Everything outside the term that a builtin can touch: streams, files, processes and chance.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, IsTerminal, Read, Seek, SeekFrom, Write};
use std::time::{Duration, Instant};

use tempfile::TempPath;

use crate::{Diagnostic, Value};

/// Output is sent on at once, unless there have been more than `PROMPT_WRITES` writes in a `PERIOD`.
const PROMPT_WRITES: u32 = 64;
const PERIOD: Duration = Duration::from_millis(50);

const SEALED_SEED: u64 = 0;

const INPUT: usize = 0;
const OUTPUT: usize = 1;
pub(super) const ERROR: usize = 2;

enum Stream {
    Input(BufReader<Box<dyn Read>>),
    Output(BufWriter<Box<dyn Write>>),
    /// Writes are not buffered, so that other descriptors and processes see them.
    File(BufReader<File>),
    Closed,
}

type Observer = Box<dyn FnMut(&Value)>;

/// What one run sees of the outside. Dropping it flushes its output and deletes its temporary files.
pub struct World {
    /// Indexed by descriptor.
    streams: Vec<Stream>,
    /// Whether files, processes and the environment are out of reach.
    pub(super) is_sealed: bool,
    /// Whether a person reads the output as it comes.
    is_watched: bool,
    period_start: Instant,
    writes_in_period: u32,
    pub(super) temporary_files: Vec<TempPath>,
    pub(super) random: fastrand::Rng,
    /// How many numbers for fresh values have been drawn.
    pub(super) fresh: i64,
    pub(super) observer: Option<Observer>,
    /// When the stopwatch was started.
    pub(super) timer: Instant,
}

/// What a world has handed out, so that another can go on from there.
#[derive(Clone)]
pub struct Supplies {
    random: fastrand::Rng,
    fresh: i64,
    /// How many bytes have been taken from the input, and not yet read by the run.
    pub read_ahead: usize,
}

impl World {
    /// The process's own streams, and all that it may reach.
    pub fn standard() -> World {
        let is_watched = io::stdout().is_terminal();
        World { is_watched, ..World::with_streams(io::stdin(), io::stdout(), io::stderr()) }
    }

    /// No input, output that goes nowhere, and [sealed](World::seal).
    pub fn sealed() -> World {
        World::with_streams(io::empty(), io::sink(), io::sink()).seal()
    }

    /// A host's streams in place of the standard ones.
    pub fn with_streams(
        input: impl Read + 'static,
        output: impl Write + 'static,
        error: impl Write + 'static,
    ) -> World {
        World {
            streams: vec![
                Stream::Input(BufReader::new(Box::new(input))),
                Stream::Output(BufWriter::new(Box::new(output))),
                Stream::Output(BufWriter::new(Box::new(error))),
            ],
            is_sealed: false,
            is_watched: false,
            period_start: Instant::now(),
            writes_in_period: 0,
            temporary_files: Vec::new(),
            random: fastrand::Rng::new(),
            fresh: 0,
            observer: None,
            timer: Instant::now(),
        }
    }

    /// Makes the builtins that touch files, processes or the environment fail, and chance repeatable.
    pub fn seal(self) -> World {
        World { is_sealed: true, random: fastrand::Rng::with_seed(SEALED_SEED), ..self }
    }

    /// Hands the terms that rules `#trace` to the host, instead of printing them.
    pub fn observed_by(self, observer: impl FnMut(&Value) + 'static) -> World {
        World { observer: Some(Box::new(observer)), ..self }
    }

    /// Sets the number that the next fresh value is made from, and returns what it was.
    pub fn replace_fresh(&mut self, next: i64) -> i64 {
        std::mem::replace(&mut self.fresh, next)
    }

    /// Whether a sealed world has given a random number.
    pub fn has_drawn_at_random(&self) -> bool {
        self.random.get_seed() != SEALED_SEED
    }

    /// What a search says then.
    pub fn refusal_of_chance() -> Diagnostic {
        Diagnostic::error("a search cannot follow a random number")
            .note("write the choice as several rules, and it will try them all")
    }

    pub fn supplies(&self) -> Supplies {
        let read_ahead =
            if let Stream::Input(input) = &self.streams[INPUT] { input.buffer().len() } else { 0 };
        Supplies { random: self.random.clone(), fresh: self.fresh, read_ahead }
    }

    /// Draws the random and fresh numbers that the world with these supplies would have drawn next.
    pub fn supplied_with(self, supplies: &Supplies) -> World {
        World { random: supplies.random.clone(), fresh: supplies.fresh, ..self }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        match &mut self.streams[OUTPUT] {
            Stream::Output(output) => output.flush(),
            _ => Ok(()),
        }
    }

    /// Gives a file the lowest free descriptor above the standard ones.
    pub(super) fn adopt(&mut self, file: File) -> usize {
        let free =
            (ERROR + 1..self.streams.len()).find(|index| matches!(self.streams[*index], Stream::Closed));
        let descriptor = free.unwrap_or_else(|| {
            self.streams.push(Stream::Closed);
            self.streams.len() - 1
        });
        self.streams[descriptor] = Stream::File(BufReader::new(file));
        descriptor
    }

    pub(super) fn close(&mut self, descriptor: usize) -> io::Result<()> {
        self.flush()?;
        *self.stream(descriptor)? = Stream::Closed;
        Ok(())
    }

    pub(super) fn reader(&mut self, descriptor: usize) -> io::Result<&mut dyn BufRead> {
        // A prompt has to show before the program waits for the answer. If it cannot, a write will say so.
        if descriptor == INPUT
            && matches!(&self.streams[INPUT], Stream::Input(input) if input.buffer().is_empty())
        {
            self.flush().ok();
        }
        match self.stream(descriptor)? {
            Stream::Input(input) => Ok(input),
            Stream::File(file) => Ok(file),
            Stream::Output(_) | Stream::Closed => Err(io::Error::from_raw_os_error(libc::EBADF)),
        }
    }

    pub(super) fn seeker(&mut self, descriptor: usize) -> io::Result<&mut dyn Seek> {
        match self.stream(descriptor)? {
            Stream::File(file) => Ok(file),
            _ => Err(io::Error::from_raw_os_error(libc::ESPIPE)),
        }
    }

    /// An open file, at the position that the program has reached.
    pub(super) fn file(&mut self, descriptor: usize) -> io::Result<&mut File> {
        let Stream::File(file) = self.stream(descriptor)? else {
            return Err(io::Error::from_raw_os_error(libc::EBADF));
        };
        if !file.buffer().is_empty() {
            // This gives back what was read ahead.
            let position = file.stream_position()?;
            file.seek(SeekFrom::Start(position))?;
        }
        Ok(file.get_mut())
    }

    pub(super) fn write(&mut self, descriptor: usize, bytes: &[u8]) -> io::Result<()> {
        if descriptor == ERROR {
            self.flush().ok();
        }
        let is_prompt = descriptor != OUTPUT || self.is_watched || self.is_quiet();
        match self.stream(descriptor)? {
            Stream::Output(output) => {
                output.write_all(bytes)?;
                if is_prompt { output.flush() } else { Ok(()) }
            }
            Stream::File(_) => self.file(descriptor)?.write_all(bytes),
            Stream::Input(_) | Stream::Closed => Err(io::Error::from_raw_os_error(libc::EBADF)),
        }
    }

    /// Counts a write, and says whether there have been few lately.
    fn is_quiet(&mut self) -> bool {
        if self.period_start.elapsed() > PERIOD {
            (self.period_start, self.writes_in_period) = (Instant::now(), 0);
        }
        self.writes_in_period += 1;
        self.writes_in_period <= PROMPT_WRITES
    }

    fn stream(&mut self, descriptor: usize) -> io::Result<&mut Stream> {
        let stream = self.streams.get_mut(descriptor).filter(|stream| !matches!(stream, Stream::Closed));
        stream.ok_or_else(|| io::Error::from_raw_os_error(libc::EBADF))
    }
}
