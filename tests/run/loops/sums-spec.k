// Claims about loops, of which only the first holds. The second is right for 20 rounds.

requires "../../../examples/imp/imp.md"

module SUMS-SPEC
  imports IMP
  syntax Id ::= "i" [token] | "n" [token] | "sum" [token]

  claim [right]:
    <k> while (0 < n) { sum = sum + n; n = n - 1; } => .K </k>
    <vars> n |-> (N:Int => 0) sum |-> (0 => N *Int (N +Int 1) /Int 2) </vars>
    requires N >=Int 0

  claim [wrong]:
    <k> while (i < n) { if (i == 20) { } else { sum = sum + 2 * i + 1; } i = i + 1; } => .K </k>
    <vars> n |-> N:Int i |-> (0 => N) sum |-> (0 => N *Int N) </vars>
    requires N >=Int 0
endmodule
