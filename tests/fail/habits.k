module HABITS
  imports DOMAINS

  syntax Exp ::= Int | Exp "+" Exp [left] | negate(Exp) | "stop"
  syntax Int ::= size(Exp) [function] | power(Int, Int) [function]

  configuration <k> $PGM:Exp </k> <names> .Map </names> <log> .List </log>

  // Operators without their sorts.
  rule size(_) => 1 + 2
  rule power(B, N) => B * power(B, N -1) requires N > 0
  rule power(_, N) => 1 requires N != 1 && N <=Int 1

  // Variables in lower case.
  rule negate(negate(e)) => e

  // The notation of other languages.
  rule negate(0) -> 0
  rule negate(N:Int) => N when N >Int 0
  rule <k> stop => .K .. </k>
  rule <k> stop ... </k> <log> . => ListItem(1) </log>
endmodule
