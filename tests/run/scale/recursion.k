module RECURSION
  imports INT

  syntax Nat ::= "z" | s(Nat) | nat(Int) [function]
  syntax Int ::= sum(Int) [function] | even(Int) [function] | odd(Int) [function]
  syntax KItem ::= compare(Nat, Nat) | "same" | "different"
  configuration <k> $PGM:KItem </k>

  rule nat(0) => z
  rule nat(N) => s(nat(N -Int 1)) [owise]
  rule sum(0) => 0
  rule sum(N) => N +Int sum(N -Int 1) [owise]
  rule even(0) => 1
  rule even(N) => odd(N -Int 1) [owise]
  rule odd(0) => 0
  rule odd(N) => even(N -Int 1) [owise]
  rule compare(N, N) => same
  rule compare(_, _) => different [owise]
endmodule
