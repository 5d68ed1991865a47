// Rules at the edges of symbolic rewriting: each kind of test, met by a value that does not decide it.
module EDGES
  imports DOMAINS

  syntax Color ::= "red" | "green" | mix(Color, Color)
  syntax Job ::= show(Int) | test(Bool) | paint(Color) | guarded(Int) | early(Int) | late(Int) | pick(Set) | first(List)
               | assume(Bool) | "any" | "spin" | count(Int) | "coin" | "yes" | "no" | done(Int) | wrap(Int)
               | drain(Set)
  syntax Int ::= sum(Int)     [function, total]
               | inverse(Int) [function]
               | cases(Int)   [function, total]
               | overlap(Int) [function, total]
               | runaway(Int) [function]
               | endless(Int) [function]
               | half(Int)    [function]
               | some(Set)    [function]
               | total(Set)   [function]
  syntax Bool ::= positive(List) [function, total]
  configuration <k> $PGM:Job </k>

  rule sum(N) => #if N <=Int 0 #then 0 #else N +Int sum(N -Int 1) #fi
  rule inverse(N) => 100 /Int N
  rule cases(N) => 100 /Int N requires N >=Int 0
  rule cases(_) => 0 [owise]
  rule overlap(0) => 1
  rule overlap(_) => 2
  rule runaway(N) => 1 +Int runaway(N +Int 1)
  rule endless(N) => #if N ==Int 0 #then 1 +Int endless(N) #else 0 #fi
  rule half(N) => N /Int 2 requires N %Int 2 ==Int 0
  rule some(SetItem(N:Int) _) => N
  rule total(.Set) => 0
  rule total(SetItem(N:Int) S) => N +Int total(S)
  rule positive(.List) => true
  rule positive(ListItem(N:Int) L) => N >Int 0 andBool positive(L)
  rule positive(_) => false [owise]

  rule show(N) => done(N)
  rule test(true) => yes
  rule test(false) => no
  rule paint(red) => yes
  rule paint(mix(red, _)) => yes
  rule paint(_) => no [owise]
  rule guarded(N) => yes requires N =/=Int 0 andBool 10 /Int N >=Int -10
  rule guarded(0) => yes
  rule early(0) => yes [priority(10)]
  rule early(N) => yes requires 10 /Int N >=Int -10
  rule late(0) => yes [owise]
  rule late(N) => yes requires 10 /Int N >=Int -10
  rule pick(SetItem(N:Int) _) => done(N)
  rule first(ListItem(N:Int) _) => done(N)
  rule drain(SetItem(_) S) => drain(S)
  rule drain(.Set) => yes
  rule assume(B) => yes ensures B
  rule any => done(?N) ensures ?N >Int 0
  rule spin => spin
  rule count(N) => count(N -Int 1) requires N >Int 0
  rule count(N) => done(N) requires N <=Int 0
  rule coin => spin
  rule coin => no
  rule wrap(0) => wrap(1) [anywhere]
  rule <k> wrap(N) => done(N) </k>
endmodule
