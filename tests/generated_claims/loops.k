// Loops over words that wrap around, a memory, a store and a log. A program ends by noting which of some conditions hold.
module LOOPS-SYNTAX
  imports BOOL-SYNTAX
  imports INT-SYNTAX

  syntax Name ::= "a" | "b" | "i" | "n" | "x" | "at"

  syntax Exp ::= Int | Name | add(Exp, Exp) | sub(Exp, Exp) | mul(Exp, Exp) | load(Exp) | get(Exp)

  syntax Test ::= less(Exp, Exp) | same(Exp, Exp) | no(Test) | either(Test, Test)

  syntax Stmt ::= set(Name, Exp) | store(Exp, Exp) | put(Exp, Exp) | emit(Exp) | note(Test) | input(Name, Int)
                | when(Test, Stmt) | loop(Test, Stmt) | seq(Stmt, Stmt)
endmodule

module LOOPS
  imports LOOPS-SYNTAX
  imports BOOL
  imports BYTES
  imports INT
  imports K-EQUAL
  imports LIST
  imports MAP
  imports MINT

  syntax MInt{16}
  syntax Word = MInt{16}

  configuration <k> $PGM:Stmt </k>
                <vars> .Map </vars>
                <memory> padRightBytes(.Bytes, 1024, 0) </memory>
                <table> .Map </table>
                <log> .List </log>
                <held> .List </held>

  syntax Word ::= asWord(KItem) [function, total]
  rule asWord(X:Word) => X
  rule asWord(_)      => 0p16 [owise]

  syntax Int ::= offset(Word) [function, total]
  rule offset(X) => 2 *Int MInt2Unsigned(X)

  syntax Word ::= value(Exp, Map, Bytes, Map) [function]
  rule value(I:Int, _, _, _)     => Int2MInt(I)
  rule value(X:Name, V, _, _)    => asWord(V[X] orDefault 0p16)
  rule value(add(L, R), V, M, T) => value(L, V, M, T) +MInt value(R, V, M, T)
  rule value(sub(L, R), V, M, T) => value(L, V, M, T) -MInt value(R, V, M, T)
  rule value(mul(L, R), V, M, T) => value(L, V, M, T) *MInt value(R, V, M, T)
  rule value(get(E), V, M, T)    => asWord(T[value(E, V, M, T)] orDefault 0p16)
  rule value(load(E), V, M, T)   => fetch(M, offset(value(E, V, M, T)))

  syntax Word ::= fetch(Bytes, Int) [function]
  rule fetch(M, At) => #if At <Int 1024 #then Bytes2MInt(substrBytes(M, At, At +Int 2)) #else 0p16 #fi

  syntax Bool ::= truth(Test, Map, Bytes, Map) [function]
  rule truth(less(L, R), V, M, T)   => value(L, V, M, T) <uMInt value(R, V, M, T)
  rule truth(same(L, R), V, M, T)   => value(L, V, M, T) ==MInt value(R, V, M, T)
  rule truth(no(C), V, M, T)        => notBool truth(C, V, M, T)
  rule truth(either(C, D), V, M, T) => truth(C, V, M, T) orBool truth(D, V, M, T)

  rule <k> seq(S, R) => S ~> R ... </k>
  rule [head]: <k> loop(C, S) => when(C, seq(S, loop(C, S))) ... </k>

  syntax KItem ::= branch(Bool, Stmt) | write(Int, Word)
  rule <k> when(C, S) => branch(truth(C, V, M, T), S) ... </k> <vars> V </vars> <memory> M </memory> <table> T </table>
  rule <k> branch(B, S) => S  ... </k> requires B
  rule <k> branch(B, _) => .K ... </k> requires notBool B

  rule <k> input(X, I) => .K ... </k> <vars> V => V[X <- asWord(Int2MInt(I)::Word)] </vars>
  rule <k> set(X, E) => .K ... </k> <vars> V => V[X <- value(E, V, M, T)] </vars> <memory> M </memory> <table> T </table>
  rule <k> put(K, E) => .K ... </k>
       <vars> V </vars> <memory> M </memory> <table> T => T[value(K, V, M, T) <- value(E, V, M, T)] </table>
  rule <k> emit(E) => .K ... </k>
       <vars> V </vars> <memory> M </memory> <table> T </table> <log> L => L ListItem(value(E, V, M, T)) </log>
  rule <k> note(C) => .K ... </k>
       <vars> V </vars> <memory> M </memory> <table> T </table> <held> L => L ListItem(truth(C, V, M, T)) </held>

  rule <k> store(P, E) => write(offset(value(P, V, M, T)), value(E, V, M, T)) ... </k>
       <vars> V </vars> <memory> M </memory> <table> T </table>
  rule <k> write(At, X) => .K ... </k> <memory> M => replaceAtBytes(M, At, MInt2Bytes(X)) </memory> requires At <Int 1024
  rule <k> write(At, _) => .K ... </k> requires At >=Int 1024
endmodule
