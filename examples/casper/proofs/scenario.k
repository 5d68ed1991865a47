// What the claims share: the voters of two links, and what it is to vote honestly.

requires "../casper.md"

module SCENARIO
  imports CASPER

  syntax Id ::= "a" [token] | "a1" [token] | "b" [token] | "b1" [token] | "r" [token] | "s" [token] | "t" [token]

  // Any set of validators falls into four groups, by which of two sides they vote for. One validator stands for each
  // group, with a stake of any size.
  syntax Id ::= "both" [token] | "left" [token] | "right" [token] | "neither" [token]

  syntax Deposits ::= groups(Int, Int, Int, Int) [macro]
  rule groups(Both, Left, Right, Neither)
    => validator both stakes Both; validator left stakes Left; validator right stakes Right;
       validator neither stakes Neither; .Deposits

  syntax Bool ::= stakesAreSensible(Int, Int, Int, Int) [macro]
  rule stakesAreSensible(A, B, C, D) => A >=Int 0 andBool B >=Int 0 andBool C >=Int 0 andBool D >=Int 0

  // Whether no vote has a later source than this one, and each has an earlier target.
  syntax Bool ::= precede(Votes, source: Int, target: Int) [function, total]
  rule precede(none, _, _) => true
  rule precede(vote(_, S, T) : Rest, Source, Target)
    => S <=Int Source andBool T <Int Target andBool precede(Rest, Source, Target)
endmodule
