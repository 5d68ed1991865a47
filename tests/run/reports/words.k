module WORDS
  imports STRING

  syntax KItem ::= "greet"
  configuration <k> $PGM:K </k> <said> "" </said>

  rule <k> greet => .K ... </k> <said> _ => "<b>\"Zoë\" & ]]></b>" </said> // <![CDATA[
endmodule
