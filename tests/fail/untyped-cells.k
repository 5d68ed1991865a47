module UNTYPED-CELLS
  imports INT

  syntax KItem ::= add(Int) | "read" | "bump" | "drop" | "both" | "only"

  configuration <k> $PGM:K </k> <bags> <bag multiplicity="*"> 0 </bag> </bags>

  rule <k> add(N) => .K </k> (.Bag => <bag> N </bag>)
  rule <k> read => N </k> <bag> N </bag>

  rule <k> bump => .K </k> <bag> N => N +Int 1 </bag>
  rule <k> drop => .K </k> (<bag> _ </bag> => .Bag)
  rule <k> both => N </k> <bag> N </bag> <bag> N </bag>
  rule <k> only => N </k> <bags> <bag> N </bag> </bags>
endmodule
