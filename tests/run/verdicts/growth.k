module GROWTH
  imports INT
  imports STRING

  syntax Tree  ::= "leaf" | node(Tree, Tree)
  syntax KItem ::= start(KItem) | text(String) | tree(Tree) | square(Int) | "done"
  configuration <k> $PGM:KItem </k>

  rule start(Work) => Work
  rule text(S => S +String S)
  rule tree(T => node(T, T))
  rule square(N => N *Int N +Int 1)
endmodule
