// A language that works. Each case in broken.out plants one fault in it.

module SHOP-SYNTAX
  imports DOMAINS-SYNTAX

  syntax Value ::= Int | Bool | String
  syntax Exp ::= Value | Id | "pop"
               | "(" Exp ")"   [bracket]
               > Exp "*" Exp   [seqstrict, left]
               > Exp "+" Exp   [seqstrict, left]
               > Exp "<" Exp   [seqstrict]

  syntax Stmt ::= "open" ";" | "close" ";"
                | "stock" Id Exp ";"  [strict(2)]
                | "sell" Id Exp ";"   [strict(2)]
                | "push" Exp ";"      [strict]
                | "check" Exp ";"     [strict]
                | Exp ";"             [strict]
                > Stmt Stmt           [right]
endmodule

module SHOP
  imports SHOP-SYNTAX
  imports DOMAINS

  syntax KResult ::= Int | Bool | String

  configuration <k> $PGM:Stmt </k> <door> "closed" </door> <shelf> .Map </shelf> <stack> .List </stack>

  rule [multiply]: A:Int * B:Int => A *Int B
  rule [add]:      A:Int + B:Int => A +Int B
  rule [join]:     A:String + B:String => A +String B
  rule [less]:     A:Int < B:Int => A <Int B
  rule [count]:    <k> X:Id => N ... </k> <shelf> ... X |-> N ... </shelf>
  rule [pop]:      <k> pop => V ... </k> <stack> ListItem(V) => .List ... </stack>

  rule [then]:     S:Stmt T:Stmt => S ~> T
  rule [discard]:  _:Value; => .K
  rule [check]:    check true; => .K
  rule [push]:     <k> push V:Value; => .K ... </k> <stack> .List => ListItem(V) ... </stack>
  rule [open]:     <k> open; => .K ... </k> <door> "closed" => "open" </door>
  rule [close]:    <k> close; => .K ... </k> <door> "open" => "closed" </door>
  rule [stock]:    <k> stock X N:Int; => .K ... </k> <shelf> Shelf => Shelf[X <- N] </shelf>
  rule [refuse]:   <k> sell _ _:Int; => .K ... </k> <door> "closed" </door>
  rule [sell]:     <k> sell X N:Int; => .K ... </k> <door> "open" </door>
                   <shelf> ... X |-> (Have => Have -Int N) ... </shelf>
    requires N >Int 0 andBool Have -Int N >=Int 0
endmodule
