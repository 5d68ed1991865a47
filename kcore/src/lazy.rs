//! A part of a cached definition that is decoded only if it is used. A run on cached code needs few of them.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

/// Room for the recursion on the most deeply nested rule, whichever thread asks first.
const STACK_SIZE: usize = 64 << 20;

#[derive(Clone)]
pub struct Lazy<T> {
    /// It is empty only until `encoded` has been read.
    content: OnceLock<T>,
    encoded: Box<[u8]>,
}

impl<T> From<T> for Lazy<T> {
    fn from(content: T) -> Self {
        Lazy { content: content.into(), encoded: Box::default() }
    }
}

impl<T: DeserializeOwned> Deref for Lazy<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        let decode = || postcard::from_bytes(&self.encoded).expect("this build wrote it, under a checksum");
        self.content.get_or_init(|| stacker::grow(STACK_SIZE, decode))
    }
}

impl<T: DeserializeOwned> DerefMut for Lazy<T> {
    fn deref_mut(&mut self) -> &mut T {
        let _: &T = self;
        self.content.get_mut().expect("it has just been decoded")
    }
}

impl<T: DeserializeOwned + fmt::Debug> fmt::Debug for Lazy<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        T::fmt(self, formatter)
    }
}

impl<T: Serialize> Serialize for Lazy<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.content.get() {
            Some(content) => {
                serializer.serialize_bytes(&postcard::to_stdvec(content).map_err(ser::Error::custom)?)
            }
            None => serializer.serialize_bytes(&self.encoded),
        }
    }
}

impl<'de, T> Deserialize<'de> for Lazy<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(deserializer)
            .map(|bytes| Lazy { content: OnceLock::new(), encoded: bytes.into() })
    }
}
