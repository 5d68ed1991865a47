//! Where laid-out text goes: to indented lines, or to one line of limited length.

use std::io::{self, Write};

use super::tree::{Elements, Order};

pub const ELLIPSIS: &str = "…";

pub trait Page {
    /// Why no more can be written.
    type Stop;

    fn text(&mut self, text: &str, indentation: isize) -> Result<(), Self::Stop>;
    fn newline(&mut self) -> Result<(), Self::Stop>;
    /// How much of a collection can show. It also bounds the depth that can.
    fn elements(&self) -> Elements;
}

pub struct Lines<W> {
    out: W,
    at_start: bool,
}

impl<W> Lines<W> {
    pub fn new(out: W) -> Lines<W> {
        Lines { out, at_start: true }
    }
}

impl<W: Write> Page for Lines<W> {
    type Stop = io::Error;

    fn text(&mut self, text: &str, indentation: isize) -> io::Result<()> {
        if std::mem::take(&mut self.at_start) {
            (0..indentation).try_for_each(|_| self.out.write_all(b"  "))?;
        }
        self.out.write_all(text.as_bytes())
    }

    fn newline(&mut self) -> io::Result<()> {
        self.at_start = true;
        self.out.write_all(b"\n")
    }

    fn elements(&self) -> Elements {
        Elements::ALL
    }
}

pub struct Line {
    pub text: String,
    /// The characters that still fit.
    room: usize,
    elements: Elements,
}

pub struct Full;

impl Line {
    pub fn new(length: usize) -> Line {
        Line { text: String::new(), room: length, elements: Elements { most: length, order: Order::Sorted } }
    }

    /// A line to sort by, which so must do no sorting itself.
    pub fn key(length: usize) -> Line {
        Line { elements: Elements { most: length, order: Order::Stored }, ..Line::new(length) }
    }
}

impl Page for Line {
    type Stop = Full;

    fn text(&mut self, text: &str, _indentation: isize) -> Result<(), Full> {
        for character in text.chars() {
            if self.room == 0 {
                self.text += ELLIPSIS;
                return Err(Full);
            }
            self.room -= 1;
            self.text.push(if character.is_control() { ' ' } else { character });
        }
        Ok(())
    }

    fn newline(&mut self) -> Result<(), Full> {
        self.text(" ", 0)
    }

    fn elements(&self) -> Elements {
        self.elements
    }
}
