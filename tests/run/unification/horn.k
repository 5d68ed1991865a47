// Resolution on Horn clauses. A goal is solved by any clause whose head unifies with it.

requires "unification.k"

module HORN-COMMON
  syntax Name [token]
  syntax Term ::= Name | Name "[" Term "," Term "]"
  syntax Goals ::= List{Term, "&"}
  syntax Clause ::= Term "if" Goals ";"
  syntax Script ::= "ask" Goals | Clause Script
endmodule

module HORN-SYNTAX
  imports HORN-COMMON

  syntax Name ::= r"[a-z]+" [token]
  syntax #KVariable ::= r"[A-Z_][a-z]*" [token]
  syntax Term ::= #KVariable [klabel(#SemanticCastToTerm)]
endmodule

module HORN
  imports HORN-COMMON
  imports UNIFICATION

  configuration <k> $PGM:Script </k> <facts> <fact multiplicity="*"> .K </fact> </facts> <answer> .K </answer>

  rule <k> Known:Clause Rest => Rest </k> (.Bag => <fact> #renameVariables(Known) </fact>)
  rule <k> ask Goals => Goals </k> <answer> _ => #variablesMap(Goals) </answer>
  rule Goal:Term & Goals => Goal ~> Goals
  rule .Goals => .K
  rule <k> (.K => #renameVariables(Head if Body;)) ~> Goal:Term ... </k> <fact> Head if Body; </fact>
    requires #unifiable(Goal, Head)
  rule Goal if Body; ~> Goal => Body
endmodule
