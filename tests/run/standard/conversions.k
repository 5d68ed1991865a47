requires "json.md"
requires "rat.md"
requires "timer.md"

module CONVERSIONS-SYNTAX
  imports INT-SYNTAX
  imports STRING-SYNTAX

  syntax Job ::= read(String) | echo(String) | nest(Int) | "stray" | float(Int, Int) | kore(String) | "time" | lock(String)
endmodule

module CONVERSIONS
  imports CONVERSIONS-SYNTAX
  imports DOMAINS
  imports JSON
  imports K-REFLECTION
  imports RAT
  imports TIMER

  configuration <k> $PGM:Job </k>

  syntax String ::= repeat(String, Int) [function]
  rule repeat(_, 0) => ""
  rule repeat(Text, Times) => repeat(Text, Times -Int 1) +String Text [owise]

  rule read(Text) => String2JSON(Text)
  rule echo(Text) => #write(#stdout, JSON2String(String2JSON(Text)) +String "\n")
  rule nest(Depth) => lengthString(JSON2String(String2JSON(repeat("[", Depth) +String repeat("]", Depth))))
  rule stray => JSON2String([ "key" : 1, .JSONs ])

  rule float(Top, Bottom) => Rat2Float(Top /Rat Bottom, 24, 8) ~> Rat2Float(Top /Rat Bottom, 53, 11)
  rule kore(Text) => #unparseKORE(ListItem(read(Text)))
  rule time => timerStart() ~> timerStop()
  rule lock(Path) => #let File = {#open(Path, "w")}:>Int #in (#lock(File, 0) ~> #unlock(File, 0) ~> #lock(99, 0))
endmodule
