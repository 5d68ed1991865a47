requires "unification.k"

module INSPECT
  imports INT
  imports UNIFICATION

  syntax Shape ::= "dot" | pair(Shape, Shape) | sized(Int) | MetaVariable
  syntax KItem ::= meet(Shape, Shape) | unknowns(KItem) | scheme(Shape, Shape) | twice(Shape, Set) | hide(Int)

  configuration <k> $PGM:KItem </k>

  rule meet(A, B) => #unifiable(A, B)
  rule unknowns(T) => #variables(T) ~> #metaKVariables(T)
  rule scheme(T, Kept) => twice(#freezeKVariables(T, Kept), #metaKVariables(T) -Set #metaKVariables(Kept))
  rule twice(T, Names) => #variables(T) ~> #renameMetaKVariables(T, Names) ~> #renameMetaKVariables(T, Names)
  rule hide(N) => #freezeKVariables(N, .K)
endmodule
