// Ways in which a run ends with something in <k>, and yet with no work left.

module QUIET
  imports DOMAINS

  syntax Exp ::= Int | Bool | Id | Pair | "name" | "finish" | "twice" | "skip" | forgotten(Int)
  syntax Pair ::= pair(Exp, Exp) [strict, hybrid]
  syntax KItem ::= done(Int) | "frame"
  syntax KResult ::= Int | Bool

  configuration <k> $PGM:Exp </k>

  rule finish => done(0)
  rule name => #token("known", "Id")
  rule twice => 1 ~> true
  rule done(N) ~> frame => N
endmodule
