module CHOICES-SYNTAX
  imports INT-SYNTAX

  syntax Job ::= "fork" | "ranked" | "pick" | "tag" | "gamble" | "flip" | "quote"
               | count(Int) | fan(Int) | divide(Int) | sign(Int) | Int
endmodule

module CHOICES
  imports CHOICES-SYNTAX
  imports DOMAINS

  configuration <k> $PGM:Job </k> <bag> SetItem(1) SetItem(2) SetItem(3) </bag>

  // Two ways to one state, of which the first is longer, and one to another.
  rule [long]:  fork => count(-2)
  rule [short]: fork => count(-1)
  rule [other]: fork => 7
  rule [up]:    count(N) => count(N +Int 1) requires N =/=Int 0

  // The condition of the last rule has no value, and must not be tried.
  rule ranked => 1 [priority(20)]
  rule ranked => 2 [priority(20)]
  rule ranked => 3
  rule <k> ranked => 4 </k> <bag> Bag </bag> requires 1 /Int (size(Bag) -Int 3) ==Int 0 [owise]

  rule <k> pick => A *Int 10 +Int B </k> <bag> ... SetItem(A:Int) SetItem(B:Int) => .Set ... </bag> requires A <Int B

  // These end alike, but for how many fresh values they have drawn.
  rule tag => 0 *Int !_:Int
  rule tag => 0

  rule gamble => randInt(6)

  rule [flip]: flip => 100
  rule [flop]: 100 => flip

  rule quote => "a \"b\" \\l &amp; <c>"

  // Endlessly many states, on two sides of one final state.
  rule fan(N) => fan(2 *Int N)
  rule fan(N) => fan(2 *Int N +Int 1)
  rule fan(5) => 5

  rule [lower]:  divide(N) => divide(N -Int 1) requires N >Int 0
  rule [divide]: divide(N) => 6 /Int N

  rule [positive]: sign(N) => 1  requires N >Int 0
  rule [small]:    sign(N) => -1 requires N <Int 5 andBool N =/=Int 0

  syntax Bool ::= "even" [function] | above(Int) [function] | "partial" [function]
  rule [[ even => N %Int 2 ==Int 0 ]] <k> count(N) </k>
  rule even => false [owise]
  rule [[ above(M) => N >Int M ]] <k> count(N) </k>
  rule above(_) => false [owise]
  rule [[ partial => true ]] <k> fork </k>
endmodule
