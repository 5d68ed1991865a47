// A left side says more than its normal form does: its builtins are defined, its sets do not overlap, and
// an `#as` variable is what it names.
requires "checks.k"

module LEMMAS
  imports CHECKS
  rule 0 <=Int lengthBytes(substrBytes(_B, _S:Int, _E:Int)) => true [simplification]
  rule count(SetItem(_) S) => count(S) +Int 1 [simplification]
  rule weight(count(_) #as N) => N [simplification]
  rule {X:KItem}:>Int *Int 0 ==Int 0 andBool isInt(X) => true [simplification]
endmodule

module LEFT-SIDES-SPEC
  imports LEMMAS
  claim [new]:     <k> check(count(S:Set |Set SetItem(X:Int)) >Int count(S)) => ok </k> requires notBool X in S
  claim [pattern]: <k> drop(X, SetItem(X) S) => rest(S) </k>
  claim [named]:   <k> check(weight(count(S:Set)) ==Int count(S)) => ok </k>
  claim [alias]:   <k> drop(X, (SetItem(X) S) #as _T) => rest(S) </k>
endmodule

module FALSE-SPEC
  imports LEMMAS
  claim [order]: <k> check(_X:Int <=Int _Y:Int) => ok </k>
  claim [old]:   <k> check(count(S:Set |Set SetItem(_X:Int)) >Int count(S)) => ok </k>
  claim [other]: <k> check(weight(X:Int) ==Int X) => ok </k>
  claim [union]: <k> check(count(S:Set SetItem(3)) ==Int count(S SetItem(3))) => ok </k> ensures notBool 3 in S
  claim [cast]:  <k> check(isInt(_X:KItem)) => ok </k>
endmodule
