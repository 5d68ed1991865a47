requires "promises.k"

module PROMISES-SPEC
  imports PROMISES

  claim [true-ensures]:            <k> check(1) => yes </k>
  claim [false-undefined-ensures]: <k> check(0) => no </k>
  claim [true-if-total]:           <k> use(_) => result(?_) </k>
endmodule
