module MISUSED-CELLS
  imports INT

  configuration
    <threads> <thread multiplicity="*" type="Map"> <id> 0 </id> <k> $PGM:K </k> </thread> </threads>
    <state> <a> 0 </a> <b> 0 </b> </state>

  rule <k> 0 => 1 </k> <state> <a> 0 </a> </state>
  rule <k> 1 => 2 </k> <state> <id> 0 </id> ... </state>
  rule <k> 2 => 3 </k> <a> 0 ... </a>
  rule <k> 3 => 4 </k> <k> 3 </k> <id> 0 </id>
  rule <k> 4 => 5 </k> <state> <a> 0 </a> <a> 1 </a> ... </state>
  rule <k> 5 => 6 </k> (<a> 0 </a> => .Bag)
  rule <k> 6 => 7 </k> <state> _Rest ... </state>
  rule <a> 7 => 8 </a> (.Bag => <thread> <id> 1 </id> ... </thread>)
endmodule
