// A monitor with a cell, which emits an event of its own under the name of a shipped one.
module COUNTER
  imports EVM-EVENTS

  configuration <writes> 0 </writes>

  syntax Event ::= overflow(Int)

  rule <k> #next(SSTORE) => #emit(overflow(N +Int 1)) ~> #execute(SSTORE) ... </k>
       <writes> N => N +Int 1 </writes>
    [priority(40)]
endmodule
