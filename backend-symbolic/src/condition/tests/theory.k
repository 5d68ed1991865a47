// The sorts and functions that the tests of the solver draw on.
module THEORY
  imports INT
  imports BOOL
  imports STRING
  imports BYTES
  imports MAP
  imports SET
  imports LIST
  imports MINT
  imports K-EQUAL

  syntax MInt{8}
  syntax MInt{64}
  syntax MInt{256}

  syntax Name ::= r"[a-z][0-9]+" [token]
  syntax Leaf ::= "nil" [symbol(nil)] | "void" [symbol(void)] | Int | Name
  syntax Tree ::= Leaf
                | wrap(Tree)            [symbol(wrap)]
                | pair(Tree, Tree)      [symbol(pair)]
                | cell(Int, Bool, Leaf) [symbol(cell)]

  syntax Int ::= scramble(Int)    [function, total, symbol(scramble)]
               | weigh(Tree)      [function, total, symbol(weigh)]
               | root(Int)        [function, symbol(root)]
               | larger(Int, Int) [function, total, symbol(larger), smt-hook((ite (< #1 #2) #2 #1))]
               | rogue(Int)       [function, total, symbol(rogue), smt-hook((+ #1 1) (assert false))]

  configuration <k> $PGM:Tree </k>
endmodule
