// The odd numbers add up to a square. No claim says what the loop keeps.

requires "../imp/imp.md"

module SQUARE-SPEC
  imports IMP
  syntax Id ::= "i" [token] | "n" [token] | "sum" [token]

  claim [square]:
    <k> while (i < n) { sum = sum + 2 * i + 1; i = i + 1; } => .K </k>
    <vars> n |-> N:Int i |-> (0 => N) sum |-> (0 => N *Int N) </vars>
    requires N >=Int 0
endmodule
