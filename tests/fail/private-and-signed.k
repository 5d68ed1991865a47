module HIDDEN
  syntax KItem ::= "secret" [private]
endmodule

module PRIVATE-AND-SIGNED
  imports HIDDEN
  imports INT

  syntax Exp ::= Int | "two" | Exp "+" Exp
  syntax Int ::= next(Int) [function]

  rule two => secret
  rule secret => two
  rule two => 1+1
  rule next(N) => N+1
endmodule
