//! Lines of text in a few tones, which a terminal shows as colours and a page as classes.

use std::{fmt, io};

use termcolor::{Color, ColorSpec, WriteColor};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Faint,
    Strong,
    Cell,
    Good,
    Doubtful,
    Bad,
}

/// It holds no control characters, so a program's text cannot drive the terminal.
#[derive(Clone, Debug, Default)]
pub struct Text(Vec<Line>);

#[derive(Clone, Debug, Default)]
pub struct Line(Vec<(Tone, String)>);

impl Tone {
    fn style(self) -> ColorSpec {
        let mut style = ColorSpec::new();
        match self {
            Tone::Plain => &mut style,
            Tone::Faint => style.set_dimmed(true),
            Tone::Strong => style.set_bold(true),
            Tone::Cell => style.set_fg(Some(Color::Cyan)),
            Tone::Good => style.set_fg(Some(Color::Green)),
            Tone::Doubtful => style.set_fg(Some(Color::Yellow)),
            Tone::Bad => style.set_fg(Some(Color::Red)),
        };
        style
    }
}

impl Line {
    pub fn add(&mut self, tone: Tone, text: impl fmt::Display) -> &mut Line {
        let mut shown = String::new();
        for character in text.to_string().chars() {
            match character {
                '\t' => shown += "    ",
                _ if character.is_control() => shown.extend(character.escape_default()),
                _ => shown.push(character),
            }
        }
        self.0.push((tone, shown));
        self
    }

    pub fn spans(&self) -> &[(Tone, String)] {
        &self.0
    }

    fn clip(&mut self, mut room: usize) {
        let fits = |(_, text): &mut (Tone, String)| {
            let (length, was_full) = (text.chars().count(), room == 0);
            if length >= room {
                *text = clipped(text, room.saturating_sub(1));
            }
            room = room.saturating_sub(length);
            !was_full
        };
        self.0.retain_mut(fits);
    }
}

impl Text {
    /// A text of one line.
    pub fn of(tone: Tone, text: impl fmt::Display) -> Text {
        let mut whole = Text::default();
        whole.line(0).add(tone, text);
        whole
    }

    /// Starts a line, at this level of indentation.
    pub fn line(&mut self, level: usize) -> &mut Line {
        self.0.push_mut(Line(vec![(Tone::Plain, "  ".repeat(level))]))
    }

    pub fn append(&mut self, level: usize, other: Text) {
        for line in other.0 {
            self.line(level).0.extend(line.0);
        }
    }

    pub fn lines(&self) -> &[Line] {
        &self.0
    }

    /// With no line of more than `width` characters.
    pub fn clipped(mut self, width: usize) -> Text {
        self.0.iter_mut().for_each(|line| line.clip(width));
        self
    }

    /// Writes it, in colour if `out` has that.
    pub fn write(&self, out: &mut impl WriteColor) -> io::Result<()> {
        for line in &self.0 {
            for (tone, text) in &line.0 {
                if *tone == Tone::Plain {
                    out.write_all(text.as_bytes())?;
                } else {
                    out.set_color(&tone.style())?;
                    out.write_all(text.as_bytes())?;
                    out.reset()?;
                }
            }
            writeln!(out)?;
        }
        Ok(())
    }
}

impl fmt::Display for Line {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|(_, text)| formatter.write_str(text))
    }
}

/// The first `most` characters, and `…` if there are more.
pub fn clipped(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// As in `1 step` and `2 steps`.
pub fn counted(count: impl fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}
