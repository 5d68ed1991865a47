module CALLS
  imports INT
  imports BOOL
  imports LIST
  imports STRING-SYNTAX

  syntax Tree ::= "leaf" | node(Tree, Tree)

  syntax Int ::= half(Int) [function]
  rule half(N) => N /Int 2 requires N %Int 2 ==Int 0

  syntax Int ::= harmonic(Int) [function]
  rule harmonic(N) => 0                                   requires N <Int 0
  rule harmonic(N) => 60 /Int N +Int harmonic(N -Int 1)   requires N >=Int 0

  syntax Int ::= leaves(Tree) [function] | down(Int) [function] | up(Int) [function, total]
  rule leaves(leaf)       => 1
  rule leaves(node(A, B)) => leaves(A) +Int leaves(B)
  rule down(N) => 0                     requires N <=Int 0
  rule down(N) => N +Int down(N -Int 1) requires N >Int 0
  rule up(N)   => 0                     requires N <=Int 0
  rule up(N)   => N +Int up(N +Int 1)   requires N >Int 0

  syntax Int ::= even(Int) [function, total] | odd(Int) [function, total]
  rule even(N) => 1 requires N ==Int 0
  rule even(N) => odd(N -Int 1) [owise]
  rule odd(N)  => 0 requires N ==Int 0
  rule odd(N)  => even(N -Int 1) [owise]

  // Its own equations take every case, and one of them makes a call that may fail.
  syntax List ::= halved(Int) [function, total]
  rule halved(N) => ListItem(half(N)) requires N >Int 0
  rule halved(_) => .List [owise]

  syntax Int ::= sign(Int) [function, total]
  rule sign(N) => 1  requires N >Int 0
  rule sign(N) => -1 requires N <Int 0
  rule sign(_) => 0  [owise]

  syntax KItem ::= keep(KItem) | "kept" | apply(String, KItem) | check(Bool) | "ok"
  configuration <k> $PGM:KItem </k>

  rule apply("half", N)     => keep(half(N))
  rule apply("harmonic", N) => keep(harmonic(N))
  rule apply("leaves", T)   => keep(leaves(T))
  rule apply("down", N)     => keep(down(N))
  rule apply("up", N)       => keep(up(N))
  rule apply("even", N)     => keep(even(N))
  rule apply("halved", N)   => keep(halved(N))
  rule keep(_) => kept
  rule check(B) => ok requires B
endmodule
