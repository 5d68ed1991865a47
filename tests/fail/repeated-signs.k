module REPEATED-SIGNS
  imports INT

  rule <k> 1 => .K ..... </k>
endmodule
