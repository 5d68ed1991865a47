requires "../stack.md"

module STACK-FALSE-SPEC
  imports STACK

  // It is not the smaller that is left.
  claim [smaller]:
        <k> run => .K </k> <pc> 0 => ?_ </pc>
        <code> 0 |-> store X  1 |-> dup  2 |-> load X  3 |-> less  4 |-> jumpz L  5 |-> drop  6 |-> load X </code>
        <labels> L |-> 7 </labels> <variables> .Map => ?_ </variables>
        <stack> B : A : S => minInt(A, B) : S </stack>
endmodule
