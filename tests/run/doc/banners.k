//==========================
// Banners
//==========================
// See https://example.com/a_b_(c). (Or http://example.org/x?y=1, but not xhttp://example.org or http:// alone.)
module BANNERS
  //########################
  // Under hashes
  //~~~~~~~~~~~~~~~~~~~~~~~~
  // and *not* code.
  syntax Thing ::= "one"

  /*************************
   * In a box of stars,    *
   * on two lines.         *
   *************************/
  syntax Thing ::= "two"
  //========================
endmodule
