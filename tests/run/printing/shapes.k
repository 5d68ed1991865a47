module SHAPES-SYNTAX
  imports DOMAINS-SYNTAX

  syntax Exp ::= Int | Id | String
               | "[" Exp "]"             [bracket]
               | point(across: Exp, down: Exp)
               | call(Exp, Exps)
               | "begin" Exp "end"       [format(%1%i%n%2 %%%d%n%3)]
               > "-" Exp
               > Exp "^" Exp             [right]
               > Exp "*" Exp             [left, strict]
               > Exp "+" Exp             [left]
               > "let" Id "=" Exp "in" Exp
  syntax Exps ::= List{Exp, ","}
endmodule

module SHAPES
  imports SHAPES-SYNTAX
  imports DOMAINS

  syntax KResult ::= Int

  configuration <k> $PGM:Exp </k>
                <data> 10 |-> SetItem("b") SetItem("a") 9 |-> (1 |-> .List) true |-> ListItem(2) ListItem(1) </data>
                <workers>
                  <worker multiplicity="*" type="Map"> <id> 0 </id> <job> .K </job> </worker>
                </workers>

  rule <k> point(N:Int, _) => .K </k>
       (.Bag => <worker> <id> N </id> ... </worker> <worker> <id> 2 </id> <job> 1 ~> 2 </job> </worker>)
endmodule
