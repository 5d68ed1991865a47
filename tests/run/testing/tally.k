module TALLY-SYNTAX
  imports INT-SYNTAX

  syntax Job ::= "count" Int | "share" Int | "exit" Int | "echo" | "spin" | "flood" | "intrude"
endmodule

module TALLY
  imports TALLY-SYNTAX
  imports DOMAINS
  imports BYTES

  configuration <k> $PGM:Job </k>
                <total> double($START:Int) </total>
                <status exit=""> 0 </status>
                <in stream="stdin"> .List </in>
                <out stream="stdout"> .List </out>

  syntax Int ::= double(Int) [function]
  rule double(N) => N *Int 2

  rule [count]: <k> count (N => N -Int 1) </k> <total> T => T +Int 1 </total> requires N >Int 0
  rule [done]:  count 0 => .K
  rule [share]: <k> share N => .K </k> <total> T => T /Int N </total>
  rule [exit]:  <k> exit N => .K </k> <status> _ => N </status>
  rule [echo]:  <k> echo => .K </k> <in> ListItem(N:Int) => .List ... </in> <out> ... .List => ListItem(N) </out>
  rule [spin]:  spin => spin
  rule [flood]: <k> flood </k> <out> ... .List => ListItem(Bytes2String(padRightBytes(.Bytes, 1000000, 120))) </out>
  rule intrude => #system("touch intruded")
endmodule
