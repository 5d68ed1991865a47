//! What can go wrong in compiling or running a theory.

use kcore::{Diagnostic, Theory};

use crate::{Failure, LoadError};

#[derive(Debug)]
pub enum Error {
    /// A rule cannot be run, or a host passed something that the theory has no place for.
    Refused(Diagnostic),
    Load(LoadError),
    /// The run itself failed.
    Failed(Failure),
}

impl Error {
    pub fn diagnostic(&self, theory: &Theory) -> Diagnostic {
        match self {
            Error::Refused(diagnostic) => diagnostic.clone(),
            Error::Load(error) => Diagnostic::error(error.to_string()),
            Error::Failed(failure) => failure.diagnostic(theory),
        }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Error {
        Error::Refused(diagnostic)
    }
}

impl From<LoadError> for Error {
    fn from(error: LoadError) -> Error {
        Error::Load(error)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Error {
        Error::Failed(failure)
    }
}
