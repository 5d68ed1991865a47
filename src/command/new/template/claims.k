// Each claim here must be proved, for all values of its variables.

requires "../{name}.md"

module {NAME}-SPEC
  imports {NAME}

  claim [larger]: <k> if A:Int < B:Int then B else A => maxInt(A, B) </k>
endmodule
