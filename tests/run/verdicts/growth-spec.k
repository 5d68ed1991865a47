requires "growth.k"

module GROWTH-SPEC
  imports GROWTH

  claim <k> start(text(_)) => done </k>
  claim <k> start(tree(_)) => done </k>
  claim <k> start(square(_)) => done </k>
endmodule
