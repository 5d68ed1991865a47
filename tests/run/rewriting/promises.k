module PROMISES
  imports INT
  syntax Int ::= gap(Int) [function, total]
  syntax KItem ::= check(Int) | use(Int) | result(Int) | "yes" | "no"
  configuration <k> $PGM:KItem </k>

  rule gap(N) => 1 requires N >Int 0
  rule check(N) => yes ensures 1 /Int N >Int 0
  rule use(N) => result(gap(N))
endmodule
