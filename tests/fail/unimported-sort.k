module UNIMPORTED-SORT-SYNTAX
  syntax Exp ::= negate(Int) | add(Int, Int)
endmodule

module UNIMPORTED-SORT
  imports UNIMPORTED-SORT-SYNTAX

  syntax KItem ::= lookUp(Map, Int) | evaluate(Expr)
endmodule
