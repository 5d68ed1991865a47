module FAILURES
  imports INT
  imports MAP

  syntax Int ::= half(Int) [function]
               | away(Int) [function]
  syntax KItem ::= divide(Int) | halve(Int) | bind(Int) | find(Int) | flee(Int)
  configuration <k> $PGM:KItem </k> <map> 1 |-> 10 2 |-> 20 </map>

  rule half(N) => N /Int 2 requires N %Int 2 ==Int 0
  rule away(N) => 1 +Int away(N)

  rule [divide]: divide(N) => 10 /Int N
  rule halve(N) => half(N)
  rule <k> bind(N) => .K </k> <map> ... .Map => N |-> 0 ... </map>
  rule <k> find(N) => M[N] </k> <map> M </map>
  rule flee(N) => away(N)
endmodule
