module MISUSED-PRODUCTIONS
  imports INT

  syntax Name [token]
  syntax Exp ::= Int
               | size(Exp) [total]
               | Int "+" Int [left]
               | "fun" Exp Exp [binder]
               | show(Exp) [format(%1 %7)]
               | paint(Exp) [colors(red, blue)]
               | r"[a-z]+[!]"
               | first() [symbol(twice)]
               | second() [symbol(twice)]
               | isExp(Exp)
  syntax Int ::= "infinity"
  syntax Name ::= nameOf(Exp)
endmodule
