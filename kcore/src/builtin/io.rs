//! Input, output, files and processes. What the operating system refuses is a value of the sort `IOError`.
//!
//! Text is read and written as UTF-8. A byte that is not part of a character is read as the character with
//! its code.

use std::borrow::Cow;
use std::fs::{self, OpenOptions};
use std::io::{self, BufRead, SeekFrom, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{self, Command, Stdio};
use std::time::{Instant, UNIX_EPOCH};

use dashu_int::IBig;

use super::call::Argument;
use super::term::construct;
use super::undefined::BYTES_LIMIT;
use super::world::ERROR;
use super::{Call, Outcome, Undefined, World, int, require, string};
use crate::print::{Format, Printer};
use crate::value::List;
use crate::{SymbolId, Value};

macro_rules! error_labels {
    ($($name:ident)*) => { &[$((libc::$name, concat!("#", stringify!($name)))),*] };
}

const ERROR_LABELS: &[(i32, &str)] = error_labels! {
    E2BIG EACCES EADDRINUSE EADDRNOTAVAIL EAFNOSUPPORT EAGAIN EALREADY EBADF EBUSY ECHILD ECONNABORTED
    ECONNREFUSED ECONNRESET EDEADLK EDESTADDRREQ EDOM EEXIST EFAULT EFBIG EHOSTDOWN EHOSTUNREACH
    EINPROGRESS EINTR EINVAL EIO EISCONN EISDIR ELOOP EMFILE EMLINK EMSGSIZE ENAMETOOLONG ENETDOWN
    ENETRESET ENETUNREACH ENFILE ENOBUFS ENODEV ENOENT ENOEXEC ENOLCK ENOMEM ENOPROTOOPT ENOSPC ENOSYS
    ENOTCONN ENOTDIR ENOTEMPTY ENOTSOCK ENOTTY ENXIO EOPNOTSUPP EOVERFLOW EPERM EPFNOSUPPORT EPIPE
    EPROTONOSUPPORT EPROTOTYPE ERANGE EROFS ESHUTDOWN ESOCKTNOSUPPORT ESPIPE ESRCH ETIMEDOUT ETOOMANYREFS
    EWOULDBLOCK EXDEV
};

/// A file descriptor. A negative one is as bad as any other that is not open.
pub struct Descriptor(usize);

impl Argument<'_> for Descriptor {
    fn read(value: &Value) -> Outcome<Descriptor> {
        Ok(Descriptor(usize::read(value).unwrap_or(usize::MAX)))
    }
}

/// The world, for a builtin that reaches beyond its streams.
fn unsealed<'c>(call: &'c mut Call) -> Outcome<&'c mut World> {
    let world = call.context.world();
    require(!world.is_sealed, Undefined::Sealed).map(|()| world)
}

fn error_value(call: &Call, error: &io::Error) -> Outcome {
    let fallback = if error.kind() == io::ErrorKind::NotFound { libc::ENOENT } else { libc::EINVAL };
    let number = error.raw_os_error().unwrap_or(fallback);
    match ERROR_LABELS.iter().find(|(known, _)| *known == number) {
        Some((_, label)) => construct(call, label, []),
        None => construct(call, "#unknownIOError", [number.into()]),
    }
}

fn value_or_error(call: &Call, result: io::Result<impl Into<Value>>) -> Outcome {
    result.map(Into::into).or_else(|error| error_value(call, &error))
}

/// The empty sequence, or a sequence of one error.
fn nothing_or_error<T>(call: &Call, result: io::Result<T>) -> Outcome {
    let error = result.err().map(|error| error_value(call, &error)).transpose()?;
    Ok(Value::sequence(error))
}

fn invalid() -> io::Error {
    io::Error::from_raw_os_error(libc::EINVAL)
}

fn text(bytes: &[u8]) -> Outcome {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().copied().map(char::from));
    }
    string::checked(&text)
}

/// What a mode of C's `fopen` asks for.
fn open_options(mode: &str) -> io::Result<OpenOptions> {
    let (mut options, both) = (OpenOptions::new(), mode.contains('+'));
    match mode.chars().next() {
        Some('r') => options.read(true).write(both),
        Some('w') => {
            options.read(both).write(true).create(true).truncate(true).create_new(mode.contains('x'))
        }
        Some('a') => options.read(both).append(true).create(true).create_new(mode.contains('x')),
        _ => return Err(invalid()),
    };
    Ok(options)
}

pub fn open(call: &mut Call, path: &str, mode: &str) -> Outcome {
    let world = unsealed(call)?;
    let descriptor = open_options(mode).and_then(|options| options.open(path)).map(|file| world.adopt(file));
    value_or_error(call, descriptor)
}

pub fn close(call: &mut Call, descriptor: Descriptor) -> Outcome {
    let result = call.context.world().close(descriptor.0);
    nothing_or_error(call, result)
}

pub fn tell(call: &mut Call, descriptor: Descriptor) -> Outcome {
    let position = call.context.world().seeker(descriptor.0).and_then(|file| file.stream_position());
    value_or_error(call, position.map(IBig::from))
}

pub fn seek(call: &mut Call, descriptor: Descriptor, offset: Cow<IBig>) -> Outcome {
    move_to(call, descriptor, (&*offset).try_into().ok().map(SeekFrom::Start))
}

pub fn seek_from_end(call: &mut Call, descriptor: Descriptor, offset: Cow<IBig>) -> Outcome {
    move_to(call, descriptor, (&*offset).try_into().ok().map(SeekFrom::End))
}

fn move_to(call: &mut Call, descriptor: Descriptor, position: Option<SeekFrom>) -> Outcome {
    let file = call.context.world().seeker(descriptor.0);
    let result = file.and_then(|file| file.seek(position.ok_or_else(invalid)?));
    nothing_or_error(call, result)
}

/// Waits for the sole right to the next `length` bytes of a file, or to all the rest if that is 0.
pub fn lock(call: &mut Call, descriptor: Descriptor, length: Cow<IBig>) -> Outcome {
    set_lock(call, descriptor, &length, libc::F_LOCK)
}

pub fn unlock(call: &mut Call, descriptor: Descriptor, length: Cow<IBig>) -> Outcome {
    set_lock(call, descriptor, &length, libc::F_ULOCK)
}

fn set_lock(call: &mut Call, descriptor: Descriptor, length: &IBig, command: i32) -> Outcome {
    let result = call.context.world().file(descriptor.0).and_then(|file| {
        let length = length.try_into().map_err(|_| invalid())?;
        // SAFETY: the call takes no pointer, and the file is open throughout.
        let status = unsafe { libc::lockf(file.as_raw_fd(), command, length) };
        if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    });
    nothing_or_error(call, result)
}

pub fn read_byte(call: &mut Call, descriptor: Descriptor) -> Outcome {
    let byte = call.context.world().reader(descriptor.0).and_then(|reader| next_byte_if(reader, |_| true));
    match byte.transpose() {
        Some(byte) => value_or_error(call, byte.map(usize::from)),
        None => construct(call, "#EOF", []),
    }
}

fn next_byte_if(reader: &mut dyn BufRead, wanted: impl FnOnce(&u8) -> bool) -> io::Result<Option<u8>> {
    let byte = reader.fill_buf()?.first().copied().filter(wanted);
    reader.consume(byte.is_some().into());
    Ok(byte)
}

/// Reads up to `length` bytes, and the rest of a character that they end in. A stream gives only what has
/// arrived.
pub fn read(call: &mut Call, descriptor: Descriptor, length: usize) -> Outcome {
    let world = call.context.world();
    let is_regular = world.seeker(descriptor.0).is_ok_and(|file| file.stream_position().is_ok());
    let mut bytes = Vec::new();
    let result = world.reader(descriptor.0).and_then(|reader| {
        while bytes.len() < length.min(BYTES_LIMIT / 4) && (is_regular || bytes.is_empty()) {
            let available = reader.fill_buf()?;
            let taken = available.len().min(length - bytes.len());
            if taken == 0 {
                break;
            }
            bytes.extend_from_slice(&available[..taken]);
            reader.consume(taken);
        }
        while ends_within_character(&bytes)
            && let Some(byte) = next_byte_if(reader, |byte| byte.leading_ones() == 1)?
        {
            bytes.push(byte);
        }
        Ok(())
    });
    result.map_or_else(|error| error_value(call, &error), |()| text(&bytes))
}

fn ends_within_character(bytes: &[u8]) -> bool {
    let last = bytes[bytes.len().saturating_sub(3)..].utf8_chunks().last();
    last.is_some_and(|last| str::from_utf8(last.invalid()).is_err_and(|error| error.error_len().is_none()))
}

/// Writes the number's low byte.
pub fn write_byte(call: &mut Call, descriptor: Descriptor, number: Cow<IBig>) -> Outcome {
    let byte = int::low_bits(&number, 8).try_into().unwrap_or_default();
    let result = call.context.world().write(descriptor.0, &[byte]);
    nothing_or_error(call, result)
}

pub fn write(call: &mut Call, descriptor: Descriptor, text: &str) -> Outcome {
    let result = call.context.world().write(descriptor.0, text.as_bytes());
    nothing_or_error(call, result)
}

pub fn log(call: &mut Call, text: &str) -> Outcome {
    write(call, Descriptor(ERROR), &format!("{text}\n"))
}

/// Logs a term in the user's syntax.
pub fn trace(call: &mut Call, term: &Value) -> Outcome {
    if let Some(observer) = &mut call.context.world().observer {
        observer(term);
        return nothing_or_error(call, Ok(()));
    }
    let mut printed = Vec::new();
    let result =
        Printer::new(call.context.signature()).write(term, Format::Pretty, &mut printed).and_then(|()| {
            printed.truncate(printed.trim_ascii_end().len());
            printed.push(b'\n');
            call.context.world().write(ERROR, &printed)
        });
    nothing_or_error(call, result)
}

/// Appends to a file beside `path`, whose name is that of `path` after this process's id.
pub fn log_to_file(call: &mut Call, path: &str, text: &str) -> Outcome {
    unsealed(call)?;
    let name = Path::new(path).file_name().unwrap_or_default().display();
    let path = Path::new(path).with_file_name(format!("{}_{name}", process::id()));
    let file = OpenOptions::new().append(true).create(true).open(path);
    nothing_or_error(call, file.and_then(|mut file| file.write_all(text.as_bytes())))
}

pub fn remove(call: &mut Call, path: &str) -> Outcome {
    unsealed(call)?;
    nothing_or_error(call, fs::remove_file(path))
}

/// The template ends in `XXXXXX`, for which random characters are put.
pub fn temporary_file(call: &mut Call, template: &str) -> Outcome {
    let world = unsealed(call)?;
    let file = template.strip_suffix("XXXXXX").ok_or_else(invalid).and_then(|stem| {
        let (folder, prefix) = stem.split_at(stem.rfind('/').map_or(0, |slash| slash + 1));
        tempfile::Builder::new().prefix(prefix).rand_bytes(6).tempfile_in(folder)
    });
    match file.map(tempfile::NamedTempFile::into_parts) {
        Ok((file, path)) => {
            let parts = [Value::string(&path.to_string_lossy()), world.adopt(file).into()];
            world.temporary_files.push(path);
            construct(call, "#tempFile", parts)
        }
        Err(error) => error_value(call, &error),
    }
}

/// Runs a shell command. One that a signal ends has the status that a shell would report.
pub fn system(call: &mut Call, command: &str) -> Outcome {
    unsealed(call)?.flush().ok();
    match Command::new("/bin/sh").args(["-c", command]).stdin(Stdio::inherit()).output() {
        Ok(output) => {
            let status = output.status.code().unwrap_or(128 + output.status.signal().unwrap_or_default());
            construct(call, "#systemResult", [status.into(), text(&output.stdout)?, text(&output.stderr)?])
        }
        Err(error) => error_value(call, &error),
    }
}

/// A sequence of the variable's text, or an empty one if it is not set.
pub fn environment_variable(call: &mut Call, name: &str) -> Outcome {
    unsealed(call)?;
    match std::env::var_os(name) {
        Some(value) => Ok(Value::sequence([text(value.as_encoded_bytes())?])),
        None => Ok(Value::constant(SymbolId::EMPTY)),
    }
}

/// The words of the command that started this process.
pub fn command_line(call: &mut Call) -> Outcome<List> {
    unsealed(call)?;
    let words = std::env::args_os().map(|word| text(word.as_encoded_bytes()));
    Ok(List::from_items(call.result_head()?, words.collect::<Outcome<Vec<_>>>()?))
}

pub fn start_timer(call: &mut Call) -> Value {
    call.context.world().timer = Instant::now();
    Value::constant(SymbolId::EMPTY)
}

pub fn stop_timer(call: &mut Call) -> Outcome {
    let elapsed = call.context.world().timer.elapsed();
    log(call, &format!("timer: {:.6} s", elapsed.as_secs_f64()))
}

/// In seconds since 1970 began.
pub fn time() -> IBig {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().into()
}
