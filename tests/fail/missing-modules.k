module TWICE
endmodule

module TWICE
endmodule

module MISSING-MODULES
  imports NOWHERE
endmodule
