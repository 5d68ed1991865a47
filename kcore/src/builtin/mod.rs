//! The builtin functions that `hook` attributes name.

/// Makes [`Hook`] from the rows of the table.
macro_rules! hooks {
    ($($variant:ident $name:literal $module:ident::$function:ident $([$call:ident])? ($($passing:ident),*) $($impure:ident)?;)*) => {
        /// A builtin function.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub enum Hook {
            $($variant,)*
        }

        impl Hook {
            pub const ALL: &[Hook] = &[$(Hook::$variant,)*];

            /// The builtin that `hook(name)` means.
            pub fn from_name(name: &str) -> Option<Hook> {
                match name {
                    $($name => Some(Hook::$variant),)*
                    _ => None,
                }
            }

            pub const fn name(self) -> &'static str {
                match self {
                    $(Hook::$variant => $name,)*
                }
            }

            /// How each argument is passed.
            pub const fn parameters(self) -> &'static [super::Passing] {
                match self {
                    $(Hook::$variant => &[$(super::Passing::$passing),*],)*
                }
            }

            /// Whether a call has no effect, and the same result whenever the arguments are the same.
            pub const fn is_pure(self) -> bool {
                match self {
                    $(Hook::$variant => <[&str]>::is_empty(&[$(stringify!($impure))?]),)*
                }
            }
        }
    };
}

mod table;

pub use table::Hook;

/// How a builtin uses an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// It only borrows it.
    Read,
    /// It consumes it, if it succeeds, and leaves the integer 0 in its place.
    Take,
}

impl Hook {
    pub const fn arity(self) -> usize {
        self.parameters().len()
    }
}
