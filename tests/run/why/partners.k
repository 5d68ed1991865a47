// Threads in a map, with rules that need one that is not there.

module PARTNERS
  imports INT

  syntax KItem ::= "first" | "wait" | "send" | "receive" | "fork"

  configuration <ts> <t multiplicity="*" type="Map"> <id> 0 </id> <k> $PGM:K </k> </t> </ts>

  rule <t> <id> 1 </id> <k> first => .K ... </k> </t>
  rule <t> <id> 1 </id> <k> .K </k> </t> <t> <k> wait => .K ... </k> ... </t>
  rule <t> <k> send => .K ... </k> ... </t> <t> <k> receive => .K ... </k> ... </t>
  rule <k> fork => first </k> (.Bag => <t> <id> 2 </id> <k> first </k> </t>)
endmodule
