module OUTER-SYNTAX
  syntax Quoted ::= 'single'
  syntax Unclosed ::= "open
  syntax Escaped ::= "\q"
  syntax Call ::= call(Quoted,)
  syntax Marked ::= "marked" [strict(1]
  syntax lower ::= "case"
  syntax Fine ::= "fine"
