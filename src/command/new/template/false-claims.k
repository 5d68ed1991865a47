// Each claim here must be refuted, which shows that its true twin says something.

requires "../{name}.md"

module {NAME}-FALSE-SPEC
  imports {NAME}

  claim [larger]: <k> if A:Int < B:Int then A else B => maxInt(A, B) </k>
endmodule
