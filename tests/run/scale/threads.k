// Starts N workers and joins them, and then spins until another thread has had a turn.
module THREADS
  imports INT
  imports SET

  syntax KItem ::= spawn(Int) | work(Int) | join(Int) | "race" | "spin" | "signal"
  configuration
    <threads>
      <thread multiplicity="*" type="Map"> <id> 0 </id> <k> spawn($N:Int) ~> race </k> </thread>
    </threads>
    <done> .Set </done> <sum> 0 </sum> <flag> 0 </flag>

  rule <thread> <k> spawn(N) => spawn(N -Int 1) ~> join(N) ... </k> ... </thread>
       (.Bag => <thread> <id> N </id> <k> work(5000) </k> </thread>)
    requires N >Int 0
  // No thread ever comes to this, but it has to be ruled out for all of them before each step.
  rule <k> work(-1) => .K ... </k> [priority(40)]
  rule <k> spawn(0) => .K ... </k>
  rule <k> work(N) => work(N -Int 1) ... </k> <sum> S => S +Int 1 </sum> requires N >Int 0
  rule (<thread> <id> I </id> <k> work(0) </k> </thread> => .Bag) <done> ... .Set => SetItem(I) ... </done>
  rule <k> join(I) => .K ... </k> <done> ... SetItem(I) => .Set ... </done>

  rule <thread> <k> race => spin ... </k> ... </thread> (.Bag => <thread> <id> 1 </id> <k> signal </k> </thread>)
  rule <k> spin => spin ... </k> <flag> 0 </flag>
  rule <k> spin => .K ... </k> <flag> 1 </flag>
  rule (<thread> <k> signal </k> ... </thread> => .Bag) <flag> _ => 1 </flag>
endmodule
