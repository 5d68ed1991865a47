//! The tokens of a file of annotations.

use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"[ \t\r\n\u{feff}]+")]
#[logos(skip r"//[^\n]*")]
#[logos(skip r"/\*([^*]|\*+[^*/])*\*+/")]
pub enum Token<'s> {
    #[regex(r"[A-Za-z_$][A-Za-z0-9_$]*")]
    Name(&'s str),
    #[regex(r"[0-9][0-9_]*|0[xX][0-9a-fA-F][0-9a-fA-F_]*")]
    Number(&'s str),
    #[regex(r"==>|==|!=|<=|>=|&&|\|\||<<|>>|\*\*|[-+*/%<>!&|^?:;.(){}\[\]]")]
    Mark(&'s str),
}
