//! What an author uses to see into a run or a proof, in any language.
//!
//! | module | job |
//! |---|---|
//! | `why` | why no rule applies, or why one does not |
//! | `debugger` | the commands of `kite debug`, on a run or on a proof |
//! | `proof` | a recorded proof, and its page |
//! | `view` | configurations, changes and source, as [`Text`] |

mod debugger;
mod part;
mod proof;
mod rules;
mod spelling;
mod text;
mod view;
mod why;

pub use debugger::{
    Debugger, Guide, Instruction, Pattern, Recording, Reply, SourceLine, Tape, Transfer, Vocabulary,
};
pub use part::{Part, Route};
pub use proof::{Page, Proof, Recorder, Summary};
pub use rules::find_executable;
pub use spelling::Speller;
pub use text::{Text, Tone};
pub use why::{Account, Explanation, Miss, Question, diagnose, explain, explain_run};
