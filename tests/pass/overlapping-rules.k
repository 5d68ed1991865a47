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

  // An evaluation that does not end proves nothing.
  syntax Int ::= spin(Int) [function]
  rule spin(0) => 0
  rule spin(N) => spin(N -Int 1) +Int spin(N -Int 2)
endmodule
