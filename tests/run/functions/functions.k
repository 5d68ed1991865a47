module FUNCTIONS
  imports BOOL
  imports INT
  imports K-EQUAL
  imports MAP

  configuration <k> $PGM:Job </k> <rate> 3 </rate>

  syntax Pair ::= pair(first: Int, second: Int)
  syntax Value ::= Int | Pair
  syntax Job ::= scale(Int) | swap(Pair) | bind(Int) | classify(Value) | narrow(Value) | rank(Int) | "rebind"

  syntax Int ::= rate() [function] | scaled(Int) [function]
  rule [[ rate() => Rate ]] <rate> Rate </rate>
  rule scaled(N) => #let Rate = rate() #in N *Int Rate
  rule <k> scale(N) => scaled(N) </k> <rate> _ => 0 </rate>

  rule swap(Pair) => #fun(pair(A => B, B => A))(Pair) ~> second(Pair)
  rule bind(N) => #let M = N +Int 1 #in #fun(pair(N, _) => N *Int M)(pair(M, 0))
  rule rebind => #let X = 1 #in #let X = pair(2, 3) #in X
  rule classify(Value) => isInt(Value) ~> pair(0, _) :=K Value ~> pair(_, 0) :/=K Value
  rule narrow(Value) => {Value}:>Int +Int 1

  rule rank(_) => 0 [owise]
  rule rank(N) => 1 requires N >Int 0
  rule rank(N) => 2 requires N >Int 9 [priority(10)]
endmodule
