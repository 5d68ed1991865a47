requires "substitution.md"

module SORTS
  imports INT
  imports LIST
  imports STRING-BUFFER
  imports SUBSTITUTION

  syntax Exp ::= Int | KVar | wrap(Exp) | assign(KVar)
  syntax KVar ::= "x" [token]
  syntax Bool ::= first(List, Int) [function, hook(LIST.get)]
  syntax KItem ::= "substitute" | "fetch" | "buffer"
  configuration <k> $PGM:KItem </k>

  rule substitute => assign(x)[wrap(1) / x]
  rule fetch => first(ListItem(wrap(1)), 0)
  rule buffer => StringBuffer2String(.StringBuffer +String "a")
endmodule
