requires "parts/grammar.md"
requires "parts/steps.k"

module TALLY
  imports TALLY-STEPS
endmodule
