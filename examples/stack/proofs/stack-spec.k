requires "../stack.md"

module STACK-SPEC
  imports STACK

  // These seven instructions replace two numbers by the larger.
  claim [larger]:
        <k> run => .K </k> <pc> 0 => ?_ </pc>
        <code> 0 |-> store X  1 |-> dup  2 |-> load X  3 |-> less  4 |-> jumpz L  5 |-> drop  6 |-> load X </code>
        <labels> L |-> 7 </labels> <variables> .Map => ?_ </variables>
        <stack> B : A : S => maxInt(A, B) : S </stack>
endmodule
