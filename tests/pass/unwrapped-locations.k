module UNWRAPPED-LOCATIONS
  syntax Exp [locations]
endmodule
