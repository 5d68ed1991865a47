// Each stage finds one error, and none hides the next.
module INDEPENDENT-ERRORS
  imports INT

  syntax Exp ::= Int | Exp "+" Exp | negate(Exp) | keep(Exp)
               | wrap(Thing)
               | double(Exp) [strcit]
  syntax KResult ::= Int

  // These use the faulty productions, so they wait.
  rule wrap(T:Thing) => T
  rule double(N) => N + N + N

  rule negate(1) => negat(2)
  rule 1 + 2 + 3 => 6
  rule keep(1)
  rule keep(2) => Two
endmodule
