module UNUSED-SYNTAX
  imports INT-SYNTAX

  // Programs can write a `Type` as data, so it needs no rules.
  syntax Type ::= "int" | "bool"
  syntax Stmt ::= "declare" Type | "print" Int | "halt"
  // Neither a macro nor a rewrite inside a term makes it more than data.
  syntax Type ::= "word" [macro] | "byte" | "wide"
endmodule

module UNUSED
  imports UNUSED-SYNTAX
  imports DOMAINS

  syntax KItem ::= "#forgotten" | "#later" [unused] | "#proved"
  syntax Int ::= helper(Int) [function] | choose(Bool, Int, Int) [function]

  configuration <k> $PGM:Stmt </k> <count> 0 </count>

  rule <k> declare _Type => .K ... </k> <count> _ => !Next:Int </count>
  rule print Value => .K

  rule choose(True, A, _) => A

  rule word => wide
  rule declare (byte => wide)
endmodule

module UNUSED-LEMMAS [symbolic]
  imports UNUSED

  rule #proved => .K
endmodule
