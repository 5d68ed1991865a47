module LISTS
  imports INT

  configuration <k> $PGM:Exp </k>

  syntax Val ::= Int
  syntax Exp ::= Val | double(Exp) [strict] | sum(Exps) [strict] | count(Exps) | join(Exp, Exp)
  syntax Vals ::= List{Val, ","} [overload(list)]
  syntax Exps ::= List{Exp, ","} [overload(list), strict]
  syntax Exps ::= Vals
  syntax KResult ::= Val | Vals

  syntax Int ::= total(Vals) [function] | length(Exps) [function]
  rule total(.Vals) => 0
  rule total(N:Int, Rest) => N +Int total(Rest)
  rule length(.Exps) => 0
  rule length(_:Exp, Rest:Exps) => 1 +Int length(Rest)

  rule double(N:Int) => 2 *Int N
  rule sum(Values:Vals) => total(Values)
  rule count(Items) => length(Items)
  rule join(join(A, B), C) => join(A, join(B, C)) [anywhere]
endmodule
