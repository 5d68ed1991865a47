module THREADS
  imports INT
  imports LIST

  configuration
    <threads>
      <thread multiplicity="*" type="Map" initial="">
        <id> 0 </id>
        <k> $PGM:Jobs </k>
        <registers> <a> 1 </a> <b> 2 </b> <saved> .List </saved> </registers>
      </thread>
    </threads>
    <log> <entry multiplicity="*" type="List"> 0 </entry> </log>
    <seen> <mark multiplicity="*" type="Set"> 0 </mark> </seen>
    <box> <note multiplicity="?"> 0 </note> </box>

  syntax Jobs ::= List{Job, ";"}
  syntax Job ::= spawn(Int, Jobs) | "meet" | "quit" | "save" | "restore" | set(Int)
               | log(Int) | mark(Int) | note(Int) | "erase"

  rule Job:Job ; Jobs => Job ~> Jobs
  rule .Jobs => .K

  rule <thread> <k> spawn(Id, Jobs) => .K ... </k> ... </thread>
       (.Bag => <thread> <id> Id </id> <k> Jobs </k> ... </thread>)
  rule <k> meet => .K ... </k> <k> meet => .K ... </k>
  rule <thread> <k> quit ... </k> ... </thread> => .Bag

  syntax KItem ::= frame(RegistersCellFragment)
  rule <k> set(N) => .K ... </k> <a> _ => N </a> <b> _ => N </b>
  rule <k> save => .K ... </k> <registers> <saved> .List => ListItem(frame(Rest)) ... </saved> Rest </registers>
  rule <k> restore => .K ... </k>
       <registers> <saved> ListItem(frame(Rest)) => .List ... </saved> (_ => Rest) </registers>

  rule <k> log(N) => .K ... </k> <log> ... .Bag => <entry> N </entry> </log>
  rule <k> mark(N) => .K ... </k> (.Bag => <mark> N </mark>)
  rule <k> note(N) => .K ... </k> <box> .Bag => <note> N </note> </box>
  rule <k> erase => .K ... </k> <box> <note> _ </note> => .Bag </box>
endmodule
