requires "tally.k"

module SUM-SPEC
  imports TALLY

  claim [right]: <k> count N => .K </k> <total> T => T +Int N </total> requires N >=Int 0
  claim [wrong]: <k> exit N => .K </k> <status> _ => N +Int 1 </status>
endmodule
