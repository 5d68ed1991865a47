module COUNTER
  imports INT

  configuration <counter> <count> $START:Int </count> <status exit=""> 0 </status> </counter>
endmodule

module COMPOSED
  imports COUNTER
  imports MAP

  configuration <machine> <k> $PGM:Command </k> <counter/> </machine>

  syntax Command ::= "tick" | "fail" | "reset"

  rule <k> tick => .K </k> <count> N => N +Int 1 </count>
  rule <k> fail => .K </k> <status> _ => 3 </status>
  rule <k> reset => .K </k> (<counter> _ </counter> => initCounterCell($START |-> 100))
endmodule
