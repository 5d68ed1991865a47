// Rules look for the end of a continuation, and deep into it, just after most of it has been captured.
module REFILL
  imports INT

  syntax KItem ::= fill(Int) | "save" | "a" | "b" | "done"
  configuration <k> fill(100) ~> b </k> <saved> .K </saved> <seen> 0 </seen>

  rule <k> fill(N) => fill(N -Int 1) ~> a ... </k> requires N >Int 0
  rule <k> fill(0) => save ... </k>
  rule <k> save ~> K => K </k> <saved> _ => K </saved>
  rule <k> a ~> a ~> b => done </k> [priority(40)]
  rule <k> (a ~> a ~> a ~> a ~> a ~> a ~> a ~> a ~> a ~> b ~> _) #as _ </k> <seen> 0 => 1 </seen> [priority(40)]
  rule <k> a => .K ... </k>
  rule <k> done </k> <saved> a ~> _ => .K </saved>
endmodule
