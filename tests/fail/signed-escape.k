module SIGNED-ESCAPE
  syntax Sign ::= "\x+1"
endmodule
