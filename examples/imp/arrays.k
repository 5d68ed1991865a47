// IMP with sequences of integers, which a program can index as arrays or take apart as lists.

requires "imp.md"

module ARRAYS-SYNTAX
  imports IMP-SYNTAX

  syntax Ints ::= "nil"
                | Int ":" Ints
  syntax Value ::= Ints

  syntax Exp ::= "at" "(" Exp "," Exp ")"   [seqstrict]
               | "len" "(" Exp ")"          [strict]
               | "cons" "(" Exp "," Exp ")" [seqstrict]
               | "head" "(" Exp ")"         [strict]
               | "tail" "(" Exp ")"         [strict]
               | "empty" "(" Exp ")"        [strict]
endmodule

module ARRAYS
  imports ARRAYS-SYNTAX
  imports IMP

  // An index that is out of bounds has no rule, and nor has the head of `nil`: the program gets stuck.
  rule at(A:Ints, I:Int)   => element(A, I) requires 0 <=Int I andBool I <Int length(A)
  rule len(A:Ints)         => length(A)
  rule cons(X:Int, A:Ints) => X : A
  rule head(X : _)         => X
  rule tail(_ : A)         => A
  rule empty(nil)          => true
  rule empty(_ : _)        => false

  syntax Int ::= length(Ints) [function, total]
  rule length(nil)   => 0
  rule length(_ : A) => 1 +Int length(A)

  syntax Int ::= element(Ints, Int) [function, total]
  rule element(nil, _)   => 0
  rule element(X : _, I) => X                    requires I <=Int 0
  rule element(_ : A, I) => element(A, I -Int 1) requires I >Int 0
endmodule
