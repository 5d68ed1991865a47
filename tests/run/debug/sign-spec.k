requires "../../../examples/imp/imp.md"

module SIGN-SPEC
  imports IMP
  syntax Id ::= "x" [token] | "n" [token]

  claim [sign]:
    <k> if (N:Int < 0) { x = -1; } else { x = 1; } => .K </k>
    <vars> x |-> (0 => ?X:Int) </vars>
    ensures ?X *Int N >=Int 0

  // It divides by zero where N is 3.
  claim [ratio]:
    <k> if (N:Int < 0) { x = 0; } else { x = 6 / (N - 3); } => .K </k>
    <vars> x |-> (0 => ?_) </vars>
    <printed> ListItem("<script>alert(1)</script> & \"so\" on") </printed>

  // Hundreds of steps without a choice, most of whose states are not kept.
  claim [long]:
    <k> while (0 < n) { x = x + X:Int; n = n - 1; } => .K </k>
    <vars> n |-> (20 => 0) x |-> (0 => 20 *Int X) </vars>
endmodule

module ENDLESS-SPEC
  imports IMP
  syntax Id ::= "n" [token]

  claim <k> n = n; while (0 < n) { n = n - 1; } => .K </k> <vars> n |-> (_:Int => ?_) </vars>
endmodule
