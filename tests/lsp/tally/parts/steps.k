module TALLY-STEPS
  imports TALLY-SYNTAX
  imports INT
  imports BOOL

  configuration <k> $PGM:Commands </k>
                <total> 0 </total>
                <last-move> span(0, 0) </last-move>

  syntax KResult ::= Int
  syntax Span ::= span(start: Int, end: Int)
  syntax Int ::= twice(Int) [function]

  rule twice(N) => N +Int N
  rule A:Int plus B:Int => A +Int B
  rule A:Int times B:Int => A *Int B
  rule C:Command ; Rest:Commands => C ~> Rest
  rule .Commands => .K
  rule [add]: <k> add N:Int => .K ... </k> <total> Sum => Sum +Int N </total>
  rule <k> move from X to Y => .K ... </k>
       <last-move> span(... end: End) => span(X +Int End, twice(Y)) </last-move>
    requires isExp(X) /* never from nothing */
endmodule
