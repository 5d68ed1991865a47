module URGENT
  imports DOMAINS

  syntax Task ::= "go" | share(Int) | halve(Int)
  syntax Int ::= half(Int) [function]
  configuration <k> $PGM:Task </k> <seen> SetItem(1) SetItem(2) </seen>

  rule [half]:  half(N) => N /Int 2 requires N >Int 1
  rule [first]: go => share(7) [priority(40)]
  rule [later]: go => .K
  rule [even]:  share(N) => .K requires half(N) *Int 2 ==Int N
  rule [known]: <k> share(N) => .K </k> <seen> ... SetItem(N) ... </seen>
  rule [ratio]: share(N) => .K requires N >Int 9 orBool 1 /Int (N -Int 7) >Int 0 [priority(60)]
  rule half(0) => 0
  rule halve(N) => half(N)
endmodule
