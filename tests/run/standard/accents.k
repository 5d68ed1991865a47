// Reads each character of a long string by its position.
module ACCENTS
  imports DOMAINS

  configuration <k> count(double("aé", $DOUBLINGS:Int), 0, 0) </k>

  syntax String ::= double(String, Int) [function]
  rule double(Text, 0) => Text
  rule double(Text, Times) => double(Text +String Text, Times -Int 1) [owise]

  syntax Int ::= count(String, Int, Int) [function]
  rule count(Text, At, Found) => Found requires At ==Int lengthString(Text)
  rule count(Text, At, Found)
    => count(Text, At +Int 1, Found +Int #if substrString(Text, At, At +Int 1) ==String "é" #then 1 #else 0 #fi) [owise]
endmodule
