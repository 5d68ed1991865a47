module WRONG-SORTS
  imports DOMAINS

  syntax Value ::= number(Int)
  syntax Exp ::= Int | negate(Exp)
  syntax Int ::= size(Exp) [function]

  configuration <k> $PGM:Exp </k> <log> .List </log>

  rule 0 => negate(number(1))
  rule size(_) => true
  rule size(0) => negate(0)
  rule 1 => "a" +Int "b"
  rule <k> 2 => .K </k> <log> _ => 2 </log>
  rule negate(E::Exp) => 0 -Int E
  rule negate(X) => 0 requires X >Int 0 andBool X
endmodule
