module ORDER
  imports BOOL
  imports INT
  imports LIST

  configuration <k> $PGM:Exp </k> <trace> .List </trace> <eager> false </eager>

  context alias [eager]: <k> HERE ... </k> <eager> true </eager>

  syntax Exp ::= Int | say(Int) | "stuck" | "hurry"
               | both(Exp, Exp)     [seqstrict]
               | backward(Exp, Exp) [seqstrict(2, 1)]
               | cons(Exp, Exp)     [strict, hybrid]
               | lazy(Exp)          [strict(eager)]
               | even(Exp)          [strict, result(Even)]
               | place(Exp) | address(Exp) | increment(Exp)
  syntax KResult ::= Int

  syntax Bool ::= isEven(K) [function, total, symbol(isEven)]
  rule isEven(N:Int) => N %Int 2 ==Int 0
  rule isEven(_) => false [owise]

  context increment(HOLE => address(HOLE))
  rule address(place(N:Int) => N)
  rule increment(N:Int) => N +Int 1

  rule <k> say(N) => N ... </k> <trace> ... .List => ListItem(N) </trace>
  rule <k> hurry => 0 ... </k> <eager> _ => true </eager>
endmodule
