// Walks a graph from node 0. A program lists its edges, and which nodes have which labels.
module GRAPH-SYNTAX
  imports INT-SYNTAX

  syntax Fact ::= edge(Int, Int) | label(Int, Int)
  syntax Facts ::= List{Fact, ";"}
endmodule

module GRAPH
  imports GRAPH-SYNTAX
  imports BOOL
  imports INT
  imports SET

  configuration <k> 0 </k> <facts> collect($PGM:Facts) </facts>

  rule <k> From:Int => To </k> <facts> ... SetItem(edge(From, To)) ... </facts>

  syntax Set ::= collect(Facts) [function]
  rule collect(.Facts) => .Set
  rule collect(Fact ; Rest) => SetItem(Fact) |Set collect(Rest)

  syntax Bool ::= has(Int) [function]
  rule [[ has(Label) => label(Label, Node) in Facts ]] <k> Node:Int </k> <facts> Facts </facts>
endmodule
