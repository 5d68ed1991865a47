requires "choice.k"

module CHOICE-SPEC
  imports CHOICE

  claim [some]: <k> start => goal </k> [one-path]
  claim [double]: twice(N) => 2 *Int N
  claim [never]: <k> start => goal </k> requires false
endmodule
