module EGG
  imports IMPORT-CYCLE
endmodule

module IMPORT-CYCLE
  imports EGG
endmodule
