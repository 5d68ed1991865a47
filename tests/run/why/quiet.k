// Ways in which a run ends with something in <k>, and yet with no work left.

module QUIET
  imports DOMAINS

  syntax Exp ::= Int | Bool | Pair | "finish" | "twice" | "skip" | forgotten(Int)
  syntax Pair ::= pair(Exp, Exp) [strict, hybrid]
  syntax KItem ::= done(Int) | "frame"
  syntax KResult ::= Int | Bool

  configuration <k> $PGM:Exp </k>

  rule finish => done(0)
  rule twice => 1 ~> true
  rule done(N) ~> frame => N
endmodule
