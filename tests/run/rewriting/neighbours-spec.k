requires "edges.k"

module NEIGHBOURS-SPEC
  imports EDGES
  claim [counts-down]: <k> count(2) => done(0) </k>
  claim [misleads]: <k> count(1) => no </k>
endmodule
