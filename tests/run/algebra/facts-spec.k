// Ordinary facts, none of which needs a lemma.
requires "checks.k"

module FACTS-SPEC
  imports CHECKS

  // Maps
  claim <k> check(size(M:Map[K:Int <- 1]) >=Int 1) => ok </k>
  claim <k> check(size(M:Map[K:Int <- 1]) <=Int size(M) +Int 1) => ok </k>
  claim <k> check(size(M:Map) >Int 0) => ok </k>
    requires K:Int in_keys(M)
  claim <k> check(M:Map[A:Int <- 1][B:Int <- 2] ==K M[B <- 2][A <- 1]) => ok </k>
    requires A =/=Int B
  claim <k> check(M:Map[A:Int <- 1][B:Int <- 2][A] ==K 1) => ok </k>
    requires A <Int B
  claim <k> check(M:Map ==K .Map) => ok </k>
    requires size(M) ==Int 0
  claim <k> check(notBool K:Int in_keys(M:Map)) => ok </k>
    requires size(M) ==Int 0
  claim <k> check(M:Map[A:Int] ==K M[B:Int]) => ok </k>
    requires A in_keys(M) andBool A <=Int B andBool B <=Int A
  claim <k> check(M:Map[K:Int <- undef] ==K M) => ok </k>
    requires notBool K in_keys(M)
  claim <k> check(K:Int in_keys(N:Map)) => ok </k>
    requires M:Map <=Map N andBool K in_keys(M)
  claim <k> check(keys(M:Map[K:Int <- 0]) ==K keys(M)) => ok </k>
    requires K in_keys(M)
  claim <k> check(size(M:Map) >=Int 2) => ok </k>
    requires 1 in_keys(M) andBool 2 in_keys(M)
  claim <k> check(updateMap(M:Map, N:Map)[K:Int] ==K N[K]) => ok </k>
    requires K in_keys(N)

  // Sets
  claim <k> check(X:Int in (S:Set |Set T:Set)) => ok </k>
    requires X in S
  claim <k> check(X:Int in T:Set) => ok </k>
    requires S:Set <=Set T andBool X in S
  claim <k> check((S:Set -Set T:Set) <=Set S) => ok </k>
  claim <k> check(intersectSet(S:Set, T:Set) <=Set S) => ok </k>
  claim <k> check(size(S:Set SetItem(X:Int)) ==Int size(S) +Int 1) => ok </k>
    requires notBool X in S
  claim <k> check(notBool X:Int in T:Set) => ok </k>
    requires intersectSet(S:Set, T) ==K .Set andBool X in S
  claim <k> check(size(S:Set |Set T:Set) <=Int size(S) +Int size(T)) => ok </k>
  claim <k> check((S:Set -Set T:Set) |Set T ==K S |Set T) => ok </k>
  claim <k> check(choice(S:Set) in S) => ok </k>
    requires size(S) >Int 0

  // Lists
  claim <k> check((L:List ListItem(X:Int))[size(L) +Int 0] ==K X) => ok </k>
  claim <k> check((L:List[I:Int <- 5])[J:Int] ==K L[J]) => ok </k>
    requires 0 <=Int I andBool I <Int J andBool J <Int size(L)
  claim <k> check((L:List R:List)[I:Int] ==K L[I]) => ok </k>
    requires 0 <=Int I andBool I <Int size(L)
  claim <k> check(range(L:List, 0, size(L) -Int I:Int) range(L, I, 0) ==K L) => ok </k>
    requires 0 <=Int I andBool I <=Int size(L)
  claim <k> check(ListItem(L:List[0]) range(L, 1, 0) ==K L) => ok </k>
    requires size(L) >Int 0
  claim <k> check(L:List[I:Int <- L[I]] ==K L) => ok </k>
    requires 0 <=Int I andBool I <Int size(L)
  claim <k> check(L:List[I:Int] in L) => ok </k>
    requires 0 <=Int I andBool I <Int size(L)
  claim <k> check(L:List ==K .List) => ok </k>
    requires size(L) ==Int 0
  claim <k> check(L:List[I:Int <- 1][J:Int <- 2] ==K L[J <- 2][I <- 1]) => ok </k>
    requires 0 <=Int I andBool I <Int J andBool J <Int size(L)

  // Bytes
  claim <k> check(Bytes2Int(substrBytes(replaceAtBytes(B:Bytes, I:Int, Int2Bytes(32, X:Int, BE)), I, I +Int 32), BE, Unsigned) ==Int X) => ok </k>
    requires 0 <=Int I andBool I +Int 32 <=Int lengthBytes(B) andBool 0 <=Int X andBool X <Int 2 ^Int 256
  claim <k> check(substrBytes(replaceAtBytes(B:Bytes, I:Int, S:Bytes), J:Int, J +Int 32) ==K substrBytes(B, J, J +Int 32)) => ok </k>
    requires 0 <=Int J andBool J +Int 32 <=Int I andBool I +Int lengthBytes(S) <=Int lengthBytes(B)
  claim <k> check(substrBytes(A:Bytes +Bytes B:Bytes, 0, lengthBytes(A)) ==K A) => ok </k>
  claim <k> check(substrBytes(A:Bytes +Bytes B:Bytes, 4, 36) ==K B) => ok </k>
    requires lengthBytes(A) ==Int 4 andBool lengthBytes(B) ==Int 32
  claim <k> check(Int2Bytes(32, Bytes2Int(B:Bytes, BE, Unsigned), BE) ==K B) => ok </k>
    requires lengthBytes(B) ==Int 32
  claim <k> check(Bytes2Int(B:Bytes, BE, Unsigned) <Int 2 ^Int 256) => ok </k>
    requires lengthBytes(B) ==Int 32
  claim <k> check(lengthBytes(padRightBytes(B:Bytes, 32, 0)) ==Int 32) => ok </k>
    requires lengthBytes(B) <=Int 32
  claim <k> check(replaceAtBytes(B:Bytes, I:Int, substrBytes(B, I, I +Int 2)) ==K B) => ok </k>
    requires 0 <=Int I andBool I +Int 2 <=Int lengthBytes(B)
  claim <k> check(X:Int ==Int Y:Int) => ok </k>
    requires Int2Bytes(32,X,BE) ==K Int2Bytes(32,Y,BE) andBool 0 <=Int X andBool X <Int 1000 andBool 0 <=Int Y andBool Y <Int 1000
  claim <k> check(reverseBytes(B:Bytes)[0] ==Int B[lengthBytes(B) -Int 1]) => ok </k>
    requires lengthBytes(B) >Int 0
  claim <k> check(Bytes2Int(substrBytes(Int2Bytes(4,S:Int,BE) +Bytes Int2Bytes(32,X:Int,BE), 0, 32),BE,Unsigned) >>Int 224 ==Int S) => ok </k>
    requires 0 <=Int S andBool S <Int 2 ^Int 32
  claim <k> check(B:Bytes[I:Int <- 7][J:Int] ==Int B[J]) => ok </k>
    requires 0 <=Int I andBool I <Int lengthBytes(B) andBool 0 <=Int J andBool J <Int lengthBytes(B) andBool I =/=Int J
  claim <k> check(replaceAtBytes(replaceAtBytes(B:Bytes, I:Int, Int2Bytes(2,X:Int,BE)), I +Int 2, Int2Bytes(2,Y:Int,BE)) ==K replaceAtBytes(replaceAtBytes(B, I +Int 2, Int2Bytes(2,Y,BE)), I, Int2Bytes(2,X,BE))) => ok </k>
    requires 0 <=Int I andBool I +Int 4 <=Int lengthBytes(B)
  claim <k> check(substrBytes(replaceAtBytes(replaceAtBytes(B:Bytes, I:Int, Int2Bytes(2, X:Int, BE)), J:Int, b"ab"), I, I +Int 2) ==K Int2Bytes(2, X, BE)) => ok </k>
    requires 0 <=Int minInt(I, J) andBool maxInt(I, J) +Int 2 <=Int lengthBytes(B) andBool (I +Int 2 <=Int J orBool J +Int 2 <=Int I)

  // Integers
  claim <k> check((X:Int /Int Y:Int) *Int Y +Int X %Int Y ==Int X) => ok </k>
    requires Y =/=Int 0
  claim <k> check((X:Int &Int Y:Int) <=Int X) => ok </k>
    requires X >=Int 0
  claim <k> check(2 ^Int (N:Int +Int 1) ==Int 2 *Int 2 ^Int N) => ok </k>
    requires N >=Int 0
  claim <k> check(2 *Int 2 ^Int (N:Int -Int 1) ==Int 2 ^Int N) => ok </k>
    requires N >Int 0
  claim <k> check((X:Int xorInt Y:Int) xorInt Y ==Int X) => ok </k>
  claim <k> check(1 <<Int N:Int ==Int 2 ^Int N) => ok </k>
    requires N >=Int 0
  claim <k> check(((X:Int <<Int 8) |Int Y:Int) &Int 255 ==Int Y) => ok </k>
    requires 0 <=Int Y andBool Y <Int 256
  claim <k> check((X:Int |Int Y:Int) <Int 256) => ok </k>
    requires 0 <=Int Y andBool Y <Int 256 andBool 0 <=Int X andBool X <Int 256

  // Strings
  claim <k> check(lengthString(A:String +String B:String) >=Int lengthString(A)) => ok </k>
  claim <k> check(A:String +String "x" =/=String B:String +String "y") => ok </k>
  claim <k> check(A:String ==String "") => ok </k>
    requires lengthString(A) ==Int 0

  // Words
  claim <k> check((X:MInt{256} +MInt Y:MInt{256}) -MInt Y ==MInt X) => ok </k>
  claim <k> check((X:MInt{256} xorMInt Y:MInt{256}) xorMInt Y ==MInt X) => ok </k>
  claim <k> check(Bytes2MInt(substrBytes(replaceAtBytes(B:Bytes, I:MInt{256}, MInt2Bytes(X:MInt{256})), I, I +MInt 32p256)) ==MInt X) => ok </k>
    requires I <uMInt 1000p256 andBool lengthBytes(B) >=Int 2000
endmodule
