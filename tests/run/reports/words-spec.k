requires "words.k"

module WORDS-SPEC
  imports WORDS

  claim [ends]: <k> greet => .K </k> <said> "" => ?_ </said>
  claim [silent]: <k> greet => .K </k> <said> "" </said>

  rule [unit]: S +String "" => S [simplification]
  rule [wrong]: S +String "&" => S [simplification]
endmodule
