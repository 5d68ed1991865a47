// The square of a sum is not the sum of the squares.

requires "../calc.md"

module CALC-FALSE-SPEC
  imports CALC

  claim [squares]: <k> (A:Int + B:Int) * (A + B) => A *Int A +Int B *Int B </k>
endmodule
