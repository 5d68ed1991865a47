//! Writes HTML so that text stays text: only literals of this crate become markup.

pub type Attributes<'a> = &'a [(&'static str, &'a str)];

#[derive(Default)]
pub struct Markup(pub String);

impl Markup {
    pub fn raw(&mut self, markup: &'static str) {
        self.0.push_str(markup);
    }

    pub fn text(&mut self, text: &str) {
        for letter in text.chars() {
            match letter {
                '&' => self.raw("&amp;"),
                '<' => self.raw("&lt;"),
                '>' => self.raw("&gt;"),
                '"' => self.raw("&quot;"),
                _ => self.0.push(letter),
            }
        }
    }

    /// An attribute with an empty value is left out.
    pub fn open(&mut self, tag: &'static str, attributes: Attributes) {
        self.0.extend(["<", tag]);
        for (name, value) in attributes.iter().filter(|(_, value)| !value.is_empty()) {
            self.0.extend([" ", name, "=\""]);
            self.text(value);
            self.raw("\"");
        }
        self.raw(">");
    }

    pub fn close(&mut self, tag: &'static str) {
        self.0.extend(["</", tag, ">"]);
    }

    pub fn leaf(&mut self, tag: &'static str, attributes: Attributes, text: &str) {
        self.open(tag, attributes);
        self.text(text);
        self.close(tag);
    }
}
