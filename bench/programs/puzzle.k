// Sliding tiles on a board of three columns. Tile 0 is the gap.
module PUZZLE
  imports INT
  imports LIST

  configuration <tiles> tiles(3 *Int $ROWS:Int) </tiles>
                <gap> 0 </gap>

  syntax List ::= tiles(Int) [function]
  rule tiles(0) => .List
  rule tiles(N) => tiles(N -Int 1) ListItem(N -Int 1) requires N >Int 0

  syntax List ::= slide(List, Int, Int) [function]
  rule slide(L, From, To) => L [ To <- L [ From ] ] [ From <- 0 ]

  rule <tiles> L => slide(L, G -Int 1, G) </tiles> <gap> G => G -Int 1 </gap> requires G %Int 3 >Int 0
  rule <tiles> L => slide(L, G +Int 1, G) </tiles> <gap> G => G +Int 1 </gap> requires G %Int 3 <Int 2
  rule <tiles> L => slide(L, G -Int 3, G) </tiles> <gap> G => G -Int 3 </gap> requires G >=Int 3
  rule <tiles> L => slide(L, G +Int 3, G) </tiles> <gap> G => G +Int 3 </gap> requires G +Int 3 <Int size(L)
endmodule
