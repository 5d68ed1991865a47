module OVERLAPPING-RULES
  imports DOMAINS

  syntax Int ::= factorial(Int) [function]
  rule factorial(0) => 1
  rule factorial(N) => N *Int factorial(N -Int 1) requires N >Int 0

  // These disagree.
  syntax Int ::= fee(Int) [function]
  rule fee(N) => 0 requires N <=Int 100
  rule fee(N) => N /Int 10 requires N >=Int 100

  syntax Bool ::= same(Bool, Bool) [function]
  rule same(B, B) => true
  rule same(_, _) => false

  // These overlap, but agree or have priorities.
  syntax Int ::= larger(Int, Int) [function]
  rule larger(A, B) => A requires A >=Int B
  rule larger(A, B) => B requires B >=Int A

  syntax Bool ::= isZero(Int) [function]
  rule isZero(0) => true
  rule isZero(_) => false [owise]

  syntax Int ::= clamp(Int) [function]
  rule clamp(0) => 0 [priority(40)]
  rule clamp(N) => 1 requires N >=Int 0
  rule clamp(N) => -1 requires N <=Int 0

  // An evaluation that is huge, or does not end, is given up.
  syntax Int ::= tower(Int) [function]
  rule tower(N) => 5 ^Int N requires N >Int 50000000
  rule tower(N) => 3 ^Int N requires N >Int 40000000 andBool 7 ^Int N =/=Int 0
  rule tower(N) => 6 ^Int N requires N >Int 30000000

  syntax Int ::= spin(Int) [function]
  rule spin(0) => 0
  rule spin(N) => spin(N -Int 1) +Int spin(N -Int 2)
endmodule
