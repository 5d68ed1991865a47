module MISSPELT-MODULES
  imports DOMIANS
  imports SUBSTITUTION
  imports HELPERS
endmodule

module FIRST
  rule 1 => 2

module HELPERS
endmodule
