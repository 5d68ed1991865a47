module SIGNS
  imports INT-SYNTAX

  syntax Exp ::= Int | Exp "+" Exp
endmodule
