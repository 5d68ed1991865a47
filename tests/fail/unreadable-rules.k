module HIDDEN
  syntax KItem ::= secret(K) [private]
endmodule

module UNREADABLE-RULES
  imports BOOL
  imports HIDDEN
  imports INT

  syntax Exp ::= Int | Bool | Exp "+" Exp | pair(first: Exp, second: Int)
  syntax Val ::= Int | Bool
  syntax KItem ::= both(Exp, Val)
  syntax Int ::= twice(Int) [function]

  configuration <k> $PGM:Exp </k> <count> 0 </count>

  rule <k> 1 => (2 ... </k>
  rule <k> 1 => 2 ... </k> <cuont> 0 </cuont>
  rule X:Integer => X
  rule 1 => secret(1)
  rule pair(... first: 1, first: 2) => 1

  rule A + B + C => A
  rule both(X, X) => 1

  rule 1 => 2 requires 3
  rule E::Exp => twice(E)
  rule X => 1 requires X andBool X >Int 0
  rule twice(_) => 1 + 1
endmodule
