module TRACED-SYNTAX
  imports UNSIGNED-INT-SYNTAX

  syntax Exp [locations]
  syntax Exp ::= Int | Exp "+" Exp [left, strict]
endmodule

module TRACED
  imports TRACED-SYNTAX
  imports DOMAINS
  imports K-LOCATIONS

  configuration <k> $PGM:Exp </k> <seen> .List </seen>

  syntax KResult ::= Int
  syntax KItem ::= at(String, Int, Int, Int, Int)

  rule <k> #location(Term:Exp, File, Line, Column, LastLine, LastColumn) => Term ... </k>
       <seen> ... .List => ListItem(at(File, Line, Column, LastLine, LastColumn)) </seen>
  rule One + Other => One +Int Other
endmodule
