module OUTER-AND-RULES
  imports INT

  syntax Exp ::= Int | Exp + Exp | twice(Exp,) | "skip" [strict(1] | half(Int)
  syntax Stmt ::= print Exp
  rul half(0) => 0

  // These need what is faulty, and wait.
  rule A + B => A +Int B
  rule twice(A) => A
  rule print _ => skip

  rule half(N) => N / 2
  rule haff(2) => 1
endmodule
