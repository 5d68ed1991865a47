module EGG
  imports HEN
endmodule

module HEN
  imports EGG
endmodule
