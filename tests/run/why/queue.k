// In a list of threads, a rule is for the first.

module QUEUE
  syntax KItem ::= "fork" | "idle" | "work"

  configuration <ts> <t multiplicity="*" type="List"> <k> $PGM:K </k> </t> </ts>

  rule <ts> <t> <k> fork => idle </k> </t> (.Bag => <t> <k> work </k> </t>) </ts>
  rule <k> work => .K </k>
endmodule
