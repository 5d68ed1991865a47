module INTRUDER-SPEC
  imports INTRUDER

  rule touch("from-lemma") => false [simplification]

  claim [reaches]: <k> start => done </k>
endmodule
