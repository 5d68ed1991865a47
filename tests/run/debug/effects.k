module EFFECTS
  imports DOMAINS
  imports K-IO

  syntax Stmt ::= "say" Int ";" | "echo" ";" | "roll" ";" | "double" Int ";" | "shout" String ";"
                | "invert" Int ";" | "test" Int ";"
                > Stmt Stmt [right]
  syntax Int ::= twice(Int) [function]

  configuration <k> $PGM:Stmt </k> <in stream="stdin"> .List </in> <out stream="stdout"> .List </out>

  rule [twice]: twice(N) => 2 *Int N
  rule S:Stmt T:Stmt => S ~> T
  rule <k> say N; => .K ... </k> <out> ... .List => ListItem(N) ListItem("\n") </out>
  rule <k> shout S; => .K ... </k> <out> ... .List => ListItem(S) </out>
  rule <k> echo; => say N; ... </k> <in> ListItem(N:Int) => .List ... </in>
  rule roll; => say randInt(1000000);
  rule double N; => say twice(N);
  rule invert N; => say 100 /Int N;
  rule test N; => .K requires 100 /Int N >Int 0
endmodule
