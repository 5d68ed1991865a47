// The difference of two squares, for all integers.

requires "../calc.md"

module CALC-SPEC
  imports CALC

  claim [squares]: <k> (A:Int + B:Int) * (A - B) => A *Int A -Int B *Int B </k>
endmodule
