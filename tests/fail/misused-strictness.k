module MISUSED-STRICTNESS
  imports INT

  syntax KResult ::= Int
  syntax Exp ::= Int
               | one(Exp) [strict(2)]
               | two(K) [strict]
               | three(Exp) [strict(nowhere)]
               | four(Exp) [strict, result(Value)]
               | five(Exp, Exp)
  context five(_, _)
  context five(HOLE, _ => 0)
endmodule
