module SEVERAL-SYNTAX
  imports INT-SYNTAX

  syntax #Layout ::= r"[ \\n]+" | r"#[^\\n]*"
endmodule

module SEVERAL [group(cells)]
  imports SEVERAL-SYNTAX
  imports INT

  configuration <machine> <k> $PGM:Int </k> <frame> <local> 0 </local> </frame> <global> 0 </global> </machine>
  configuration <spare> 0 </spare>

  rule <k> N:Int => .K </k> <frame> <local> _ => N </local> <global> _ => N </global> </frame>
endmodule
