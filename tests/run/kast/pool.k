module POOL-SYNTAX
  imports DOMAINS-SYNTAX

  syntax Exp ::= Int | String | Id | twice(Exp) [macro, symbol(twice)] | Exp "+" Exp [left, seqstrict, symbol(plus)]
  syntax Exps ::= List{Exp, ","} [symbol(exps)]
endmodule

module POOL
  imports POOL-SYNTAX
  imports DOMAINS

  configuration <k> $PGM:Exps </k>
                <jobs> <job multiplicity="*" type="Map"> <id> 0 </id> <result> 0 </result> </job> </jobs>

  syntax KResult ::= Int
  rule twice(Term) => Term + Term
  rule One + Other => One +Int Other
  rule Term:Exp, Rest:Exps => Term ~> Rest
  rule <k> Result:Int ~> Rest:Exps => Rest </k>
       <jobs> ... .Bag => <job> <id> !_Id:Int </id> <result> Result </result> </job> </jobs>
endmodule
