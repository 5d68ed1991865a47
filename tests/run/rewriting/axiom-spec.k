requires "edges.k"

module AXIOM-SPEC
  imports EDGES
  syntax Int ::= natural(Int) [function, smtlib(natural)]
  rule natural(0) => 0
  rule natural(N) => 1 +Int natural(N -Int 1) requires N >Int 0
  rule natural(N) >=Int 0 => true [simplification, smt-lemma]
  rule natural(N) <=Int N => true [simplification, smt-lemma]

  claim [inside]: <k> show(natural(N)) => done(?M) </k> requires N >=Int 0 ensures ?M <=Int N +Int 1
  claim [outside]: <k> show(#if N >=Int 0 #then natural(N) #else -1 #fi) => done(?M) </k>
    ensures N >=Int 0 andBool ?M <=Int N +Int 1
endmodule
