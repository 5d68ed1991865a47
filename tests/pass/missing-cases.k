module MISSING-CASES
  imports DOMAINS

  syntax Colour ::= "red" | "green" | "blue" | "crimson" [macro]
  rule crimson => red

  syntax Tree ::= "leaf" | node(Tree, Colour, Tree)

  // Each of these lacks a case.
  syntax Int ::= sign(Int) [function, total]
  rule sign(N) => 1  requires N >Int 0
  rule sign(N) => -1 requires N <Int 0

  syntax Bool ::= isWarm(Tree) [function, total]
  rule isWarm(leaf) => false
  rule isWarm(node(_, red, _)) => true
  rule isWarm(node(_, green, _)) => false

  syntax KItem ::= first(List) [function, total]
  rule first(ListItem(X) _) => X

  // These do not: a macro is no case, and the conditions leave no gap.
  syntax Int ::= code(Colour) [function, total]
  rule code(red) => 0
  rule code(green) => 1
  rule code(blue) => 2

  syntax Int ::= half(Int) [function, total]
  rule half(N) => N /Int 2 requires N modInt 2 ==Int 0
  rule half(N) => (N -Int 1) /Int 2 requires N modInt 2 ==Int 1

  syntax Int ::= count(Map) [function, total]
  rule count(.Map) => 0
  rule count((_ |-> _) Rest) => 1 +Int count(Rest)

  // Nothing can be known of this one.
  syntax Bool ::= oracle(Int) [function, total, no-evaluators]
  syntax Int ::= ask(Int) [function, total]
  rule ask(N) => 1 requires oracle(N)
endmodule
